//! Starts the nodes, hears them, and does to them what the run asks.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use netcore::Instant;
use netcore::mesh::directory::{Change, Directory, MemoryDirectory, Request};
use netcore_etcd::EtcdDirectory;

use super::node::{Bulletin, Launch};
use super::options::{MeshOptions, NodeOptions, Role};
use super::processes::{Process, open_directory};
use super::threads::Thread;
use crate::Result;
use crate::clock::Clock;

/// With more unread, the nodes wait.
const MAX_BULLETINS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Run,
    Freeze,
    Die,
}

/// The thread or the process of one node.
pub(super) trait Host {
    fn obey(&mut self, order: Order) -> Result;
}

/// Takes one node's bulletins to the run. Dropping it says that the node has ended.
pub(super) struct Post {
    index: usize,
    clock: Clock,
    sender: SyncSender<(usize, Instant, Bulletin)>,
}

impl Post {
    pub(super) fn send(&self, bulletin: Bulletin) -> Result {
        self.sender.send((self.index, self.clock.now(), bulletin)).or(Err("the run is over".into()))
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        self.send(Bulletin::Failed("it has ended".into())).ok();
    }
}

/// The workers, and after them the gateway. Dropping it ends them, and clears their keys from etcd.
pub(super) struct Fleet {
    hosts: Vec<(Box<dyn Host>, Order)>,
    pub(super) bulletins: Receiver<(usize, Instant, Bulletin)>,
    etcd: Option<EtcdDirectory>,
}

impl Fleet {
    pub(super) fn start(options: &MeshOptions, clock: Clock) -> Result<Self> {
        let (shape, mut secret) = (options.shape, [0; 32]);
        getrandom::fill(&mut secret).map_err(|error| error.to_string())?;
        // Each run is a new world, even in an etcd where another is running.
        let prefix = format!("city/{:016x}/", getrandom::u64().map_err(|error| error.to_string())?);
        let mut node =
            NodeOptions { role: Role::Worker, shape, etcd: options.etcd.clone(), prefix };
        let etcd = (!node.etcd.is_empty()).then(|| open_directory(&node)).transpose()?;
        etcd.iter().try_for_each(EtcdDirectory::check)?;

        let (memory, (sender, bulletins)) =
            (MemoryDirectory::new(), mpsc::sync_channel(MAX_BULLETINS));
        let mut fleet = Self { hosts: Vec::new(), bulletins, etcd };
        for role in std::iter::repeat_n(Role::Worker, shape.workers as usize).chain([Role::Gateway])
        {
            let post = Post { index: fleet.hosts.len(), clock, sender: sender.clone() };
            let host: Box<dyn Host> = if fleet.etcd.is_some() {
                node.role = role;
                Box::new(Process::start(&node, secret, post)?)
            } else {
                let directory = Box::new(memory.client());
                Box::new(Thread::start(Launch { role, shape, secret, directory, clock }, post)?)
            };
            fleet.hosts.push((host, Order::Run));
        }
        Ok(fleet)
    }

    pub(super) fn order(&mut self, index: usize, order: Order) -> Result {
        let (host, latest) = &mut self.hosts[index];
        *latest = order;
        host.obey(order)
    }

    pub(super) fn is_killed(&self, index: usize) -> bool {
        self.hosts[index].1 == Order::Die
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        for (host, _) in &mut self.hosts {
            host.obey(Order::Die).ok();
        }
        if let Some(etcd) = &mut self.etcd {
            let changes = vec![Change::Delete { first: String::new(), end: char::MAX.into() }];
            etcd.submit(Instant::ZERO, 0, Request::Commit { conditions: Vec::new(), changes });
            // Every request is answered within its timeout.
            while etcd.poll(Instant::ZERO).is_none() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }
}
