//! Nodes as processes of their own, with the directory in etcd.
//!
//! A node reads the mesh's secret from its standard input, and ends when that does. It writes its
//! bulletins to its standard output, each after its length.

use std::io::{self, BufReader, Read, Write};
use std::ops::ControlFlow;
use std::process::{Child, Command, Stdio};
use std::thread;

use netcore::wire;
use netcore_etcd::{EtcdConfig, EtcdDirectory};

use super::fleet::{Host, Order, Post};
use super::node::{Bulletin, Launch};
use super::options::NodeOptions;
use crate::Result;
use crate::clock::Clock;

/// Room for a roll of the largest city.
const MAX_BULLETIN_BYTES: usize = 1 << 20;

pub(super) struct Process(Child);

impl Process {
    pub(super) fn start(options: &NodeOptions, secret: [u8; 32], post: Post) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["mesh-node", options.role.name(), "--prefix", &options.prefix]);
        command.args(options.etcd.iter().map(|url| format!("--etcd={url}")));
        command.args(options.shape.to_arguments()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        child.stdin.as_mut().expect("it is piped").write_all(&secret)?;
        let output = child.stdout.take().expect("it is piped");
        thread::Builder::new().spawn(move || relay(BufReader::new(output), &post))?;
        Ok(Self(child))
    }
}

impl Host for Process {
    fn obey(&mut self, order: Order) -> Result {
        match order {
            Order::Die => Ok(self.0.kill().and_then(|()| self.0.wait()).map(drop)?),
            _ => set_frozen(&self.0, order == Order::Freeze),
        }
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn set_frozen(child: &Child, is_frozen: bool) -> Result {
    use rustix::process::{Pid, Signal, kill_process};
    Ok(kill_process(Pid::from_child(child), if is_frozen { Signal::STOP } else { Signal::CONT })?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn set_frozen(_: &Child, _: bool) -> Result {
    Err("only Linux and macOS can freeze a process".into())
}

fn relay(mut output: impl Read, post: &Post) -> Result {
    let (mut length, mut buffer) = ([0; 4], vec![0; MAX_BULLETIN_BYTES]);
    loop {
        output.read_exact(&mut length)?;
        let bytes = buffer.get_mut(..u32::from_le_bytes(length) as usize).ok_or("too long")?;
        output.read_exact(bytes)?;
        post.send(wire::decode(bytes)?)?;
    }
}

pub(super) fn open_directory(options: &NodeOptions) -> Result<EtcdDirectory> {
    let config = EtcdConfig::new(&options.etcd, &options.prefix);
    Ok(EtcdDirectory::new(config.with_timeout(options.shape.lease() / 3))?)
}

/// The child's side.
pub(crate) fn run_node(options: &NodeOptions) -> Result {
    // A frozen process would not see its input end.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    let mut secret = [0; 32];
    io::stdin().read_exact(&mut secret)?;
    let input = thread::Builder::new().spawn(|| io::copy(&mut io::stdin(), &mut io::sink()))?;
    let (mut output, mut buffer) = (io::stdout().lock(), vec![0; MAX_BULLETIN_BYTES]);
    let tell = |bulletin: Bulletin| {
        let bytes = wire::encode(&bulletin, &mut buffer)?;
        output.write_all(&[&(bytes.len() as u32).to_le_bytes(), bytes].concat())?;
        Ok(output.flush()?)
    };
    let proceed =
        || if input.is_finished() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let (directory, clock) = (Box::new(open_directory(options)?), Clock::start());
    Launch { role: options.role, shape: options.shape, secret, directory, clock }.run(tell, proceed)
}
