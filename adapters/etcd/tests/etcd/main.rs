//! The directory against stand-ins, and against etcd itself. `tests/mesh.sh` runs the latter.

mod access;
mod contract;
mod faults;
mod server;
mod settings;

use std::time::Duration;

use netcore::mesh::directory::{Change, Directory, Reply, Request};
use netcore_etcd::{EtcdConfig, EtcdDirectory};

const PATIENCE: Duration = Duration::from_secs(30);

/// With a timeout that a busy machine keeps.
fn config(endpoints: &[&str]) -> EtcdConfig {
    EtcdConfig::new(endpoints.iter().copied(), "test/").with_timeout(Duration::from_secs(5))
}

fn open(config: EtcdConfig) -> EtcdDirectory {
    EtcdDirectory::new(config).unwrap()
}

fn now() -> netcore::Instant {
    static ORIGIN: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    ORIGIN.get_or_init(std::time::Instant::now).elapsed().into()
}

#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(now() - began < PATIENCE, "it did not happen");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn ask(directory: &mut impl Directory, request: Request) -> Reply {
    directory.submit(now(), 7, request);
    let (token, reply) = eventually(|| directory.poll(now()));
    assert_eq!(token, 7);
    reply
}

fn put(key: &str, value: &[u8]) -> Change {
    Change::Put { key: key.into(), value: value.into(), lease: None }
}

fn commit(changes: impl Into<Vec<Change>>) -> Request {
    Request::Commit { conditions: Vec::new(), changes: changes.into() }
}

fn list_all() -> Request {
    Request::List(String::new())
}
