//! An etcd of a test's own, on loopback. The demo's tests use this file too.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use netcore_etcd::{EtcdConfig, EtcdDirectory};
use tempfile::TempDir;

/// Dropping it ends the process.
pub(crate) struct Etcd {
    pub(crate) url: String,
    command: Command,
    process: Option<Child>,
    folder: TempDir,
}

impl Etcd {
    /// A cluster of one, which answers.
    pub(crate) fn running() -> Self {
        let mut etcd = Self::cluster(1, "http", &[]).remove(0);
        etcd.await_answer(EtcdConfig::new([&etcd.url], "ready/"));
        etcd
    }

    /// Members that have been started, on ports that the system picks.
    pub(crate) fn cluster(members: usize, scheme: &str, flags: &[String]) -> Vec<Self> {
        // etcd cannot be given port 0, since its gateway dials the address as it was given.
        let holders: Vec<_> =
            (0..2 * members).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let addresses: Vec<_> =
            holders.into_iter().map(|held| held.local_addr().unwrap()).collect();
        let peer_url = |index: usize| format!("http://{}", addresses[members + index]);
        let peers: Vec<_> =
            (0..members).map(|index| format!("m{index}={}", peer_url(index))).collect();
        let member = |index: usize| {
            let (url, folder) =
                (format!("{scheme}://{}", addresses[index]), TempDir::new().unwrap());
            let mut command = Command::new("etcd");
            command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            command.env("ETCD_UNSUPPORTED_ARCH", std::env::consts::ARCH.replace("aarch", "arm"));
            command.current_dir(&folder).args(flags).args([
                format!("--name=m{index}"),
                format!("--listen-client-urls={url}"),
                format!("--advertise-client-urls={url}"),
                format!("--listen-peer-urls={}", peer_url(index)),
                format!("--initial-advertise-peer-urls={}", peer_url(index)),
                format!("--initial-cluster={}", peers.join(",")),
            ]);
            command.args(["--auto-compaction-mode=revision", "--auto-compaction-retention=1000"]);
            command.stderr(File::create(folder.path().join("log")).unwrap());
            let mut etcd = Self { url, command, process: None, folder };
            etcd.start();
            etcd
        };
        (0..members).map(member).collect()
    }

    /// Starts it with the data that it had.
    pub(crate) fn start(&mut self) {
        self.process = Some(self.command.spawn().expect("etcd must be installed"));
    }

    pub(crate) fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).ok();
        }
    }

    pub(crate) fn await_answer(&mut self, config: EtcdConfig) {
        let (directory, began) = (EtcdDirectory::new(config).unwrap(), Instant::now());
        while let Err(error) = directory.check() {
            let runs = self.process.as_mut().is_some_and(|own| own.try_wait().unwrap().is_none());
            let log = || fs::read_to_string(self.folder.path().join("log")).unwrap();
            assert!(runs && began.elapsed().as_secs() < 30, "{error}\n{}", log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Etcd {
    fn drop(&mut self) {
        self.kill();
    }
}
