//! The server's threads: its own, and a pool that lives across ticks.

use std::sync::Arc;
use std::time::Duration;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::clock::thread_cpu_time;

/// Clones share one pool.
#[derive(Clone, Debug)]
pub(crate) struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    /// The calling thread counts as one.
    pub(crate) fn start(thread_count: usize) -> Result<Self> {
        let pool = (thread_count > 1).then(|| {
            let builder = ThreadPoolBuilder::new().num_threads(thread_count - 1);
            builder.thread_name(|index| format!("worker {index}")).build().map(Arc::new)
        });
        Ok(Self(pool.transpose().map_err(|error| format!("cannot start the threads: {error}"))?))
    }

    pub(crate) fn thread_count(&self) -> usize {
        1 + self.0.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// Runs the first task on this thread and the others in the pool, and waits for them all.
    pub(crate) fn run(&self, mut tasks: impl Iterator<Item = impl FnOnce() + Send>) {
        let Some(pool) = &self.0 else { return tasks.for_each(|task| task()) };
        pool.in_place_scope(|scope| {
            let Some(own_task) = tasks.next() else { return };
            tasks.for_each(|task| scope.spawn(|_| task()));
            own_task();
        });
    }

    /// The processor time of this thread and the pool so far, if the system tells it.
    pub(crate) fn cpu_time(&self) -> Option<Duration> {
        let pooled = self.0.iter().flat_map(|pool| pool.broadcast(|_| thread_cpu_time()));
        pooled.chain([thread_cpu_time()]).sum()
    }
}
