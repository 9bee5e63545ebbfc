//! The threads that wait for etcd, so that a node need not.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::{fmt, thread, time};

use netcore::Instant;
use netcore::mesh::directory::{Directory, Reply, Request};

use crate::cluster::Cluster;
use crate::{EtcdConfig, EtcdError, calls};

/// The second takes the next renewal while the first waits for a silent member.
const LEASE_THREADS: usize = 2;
/// One for each of a node's other errands.
const STORE_THREADS: usize = 4;
pub(crate) const THREADS: usize = LEASE_THREADS + STORE_THREADS;
const MAX_QUEUED: usize = 16;
const MAX_UNPOLLED: usize = 256;

/// A [`Directory`] in etcd.
///
/// Requests about leases have threads and a queue of their own, so they never wait behind a
/// checkpoint. Each queue holds 16 requests, and one more fails at once. So does one that has waited
/// there for its whole timeout. Dropping the directory does not block, and its threads end soon after.
pub struct EtcdDirectory {
    cluster: Arc<Cluster>,
    leases: SyncSender<Job>,
    store: SyncSender<Job>,
    answer: SyncSender<(u64, Reply)>,
    answers: Receiver<(u64, Reply)>,
}

struct Job {
    token: u64,
    request: Request,
    queued_at: time::Instant,
}

impl EtcdDirectory {
    /// Starts the threads. It sends nothing yet, so etcd may be away.
    pub fn new(config: EtcdConfig) -> Result<Self, EtcdError> {
        config.check()?;
        let cluster = Arc::new(Cluster::new(config));
        let (answer, answers) = mpsc::sync_channel(MAX_UNPOLLED);
        let start = |threads| {
            let (queue, jobs) = mpsc::sync_channel(MAX_QUEUED);
            let jobs = Arc::new(Mutex::new(jobs));
            for _ in 0..threads {
                let (cluster, jobs, answer) = (cluster.clone(), jobs.clone(), answer.clone());
                let thread = thread::Builder::new().name("netcore-etcd".into());
                thread.spawn(move || serve(&cluster, &jobs, &answer)).map_err(EtcdError::Thread)?;
            }
            Ok(queue)
        };
        let (leases, store) = (start(LEASE_THREADS)?, start(STORE_THREADS)?);
        Ok(Self { cluster, leases, store, answer, answers })
    }

    /// Blocks until etcd has let it read under its prefix, or has not.
    ///
    /// A node tries for ever and only logs why, so call this first to stop on a wrong address or password.
    pub fn check(&self) -> Result<(), EtcdError> {
        match calls::carry_out(&self.cluster, &Request::List("check/".into())) {
            Reply::Failed(reason) => Err(EtcdError::Unusable(reason)),
            _ => Ok(()),
        }
    }
}

impl Directory for EtcdDirectory {
    fn submit(&mut self, _: Instant, token: u64, request: Request) {
        let queue = if calls::is_about_lease(&request) { &self.leases } else { &self.store };
        if queue.try_send(Job { token, request, queued_at: time::Instant::now() }).is_err() {
            // With no room for this either, the node gives up on the request by itself.
            self.answer.try_send((token, Reply::Failed("too many requests wait".into()))).ok();
        }
    }

    fn poll(&mut self, _: Instant) -> Option<(u64, Reply)> {
        self.answers.try_recv().ok()
    }
}

impl fmt::Debug for EtcdDirectory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("EtcdDirectory").field(&self.cluster.config).finish()
    }
}

/// Returns once the directory is dropped.
fn serve(
    cluster: &Cluster,
    jobs: &Mutex<Receiver<Job>>,
    answer: &SyncSender<(u64, Reply)>,
) -> Option<()> {
    loop {
        let Job { token, request, queued_at } = jobs.lock().ok()?.recv().ok()?;
        let reply = if queued_at.elapsed() < calls::timeout(&cluster.config, &request) {
            calls::carry_out(cluster, &request)
        } else {
            Reply::Failed("the request waited too long to be sent".into())
        };
        answer.send((token, reply)).ok()?;
    }
}
