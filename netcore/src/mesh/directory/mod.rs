//! Where a mesh keeps its membership, leases and checkpoints.
//!
//! A [`Directory`] is a store of keys with leases and transactions, as etcd is. All agreement
//! between nodes comes from it. `netcore-etcd` has the one for production, and [`MemoryDirectory`]
//! serves tests and single processes.
//!
//! ```
//! use netcore::Instant;
//! use netcore::mesh::directory::{Change, Directory, MemoryDirectory, Reply, Request};
//!
//! let mut directory = MemoryDirectory::new().client();
//! let changes = vec![Change::Put { key: "greeting".into(), value: b"hello".into(), lease: None }];
//! directory.submit(Instant::ZERO, 7, Request::Commit { conditions: Vec::new(), changes });
//! assert!(matches!(directory.poll(Instant::ZERO), Some((7, Reply::Committed { .. }))));
//! ```

mod memory;

use std::time::Duration;

pub use memory::MemoryDirectory;

use crate::time::Instant;

/// A linearizable store, reached without blocking.
///
/// Requests may be carried out late, in any order, or never, but each at most once. A node gives up on
/// an answer by itself. It has at most a handful waiting, and none is larger than 1 MiB.
pub trait Directory: Send + 'static {
    /// Starts a request. A large one must not hold up a [`Renew`](Request::Renew).
    fn submit(&mut self, now: Instant, token: u64, request: Request);

    /// The next answer that has arrived, with its request's token.
    fn poll(&mut self, now: Instant) -> Option<(u64, Reply)>;
}

impl Directory for Box<dyn Directory> {
    fn submit(&mut self, now: Instant, token: u64, request: Request) {
        (**self).submit(now, token, request);
    }

    fn poll(&mut self, now: Instant) -> Option<(u64, Reply)> {
        (**self).poll(now)
    }
}

/// Names a lease. The directory chooses the number, and never the same twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LeaseId(pub u64);

/// What a node asks of a [`Directory`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// Makes a lease that lasts at least this long. The answer is [`Reply::Leased`].
    Grant(Duration),
    /// Starts a lease's time again. The answer is [`Reply::Leased`] or [`Reply::NoLease`].
    Renew(LeaseId),
    /// Ends a lease now. The answer is [`Reply::NoLease`].
    Revoke(LeaseId),
    /// Reads every key with this prefix, at one moment. The answer is [`Reply::Listed`].
    List(String),
    /// Makes all the changes at once if all the conditions hold, and otherwise none.
    Commit {
        /// What must hold.
        conditions: Vec<Condition>,
        /// At most 100, of which no two touch the same key.
        changes: Vec<Change>,
    },
}

/// That a key was last written at this revision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The key.
    pub key: String,
    /// The revision, or 0 for a key that must not be there.
    pub revision: u64,
}

/// One part of a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Sets a key.
    Put {
        /// The key.
        key: String,
        /// Its value.
        value: Vec<u8>,
        /// The lease with whose end the key is deleted.
        lease: Option<LeaseId>,
    },
    /// Deletes the keys from `first` up to `end`, in the order of their bytes.
    Delete {
        /// The lowest key to delete.
        first: String,
        /// The lowest key above those.
        end: String,
    },
}

/// What a [`Directory`] answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The lease lasts at least this long from when it was asked for.
    Leased(LeaseId, Duration),
    /// The lease has ended.
    NoLease,
    /// The entries, in the order of their keys.
    Listed(Vec<Entry>),
    /// The changes are made.
    Committed {
        /// The revision of the keys that it set.
        revision: u64,
    },
    /// A condition did not hold.
    Conflict,
    /// The request may or may not have been carried out.
    Failed(String),
}

/// A key and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The key.
    pub key: String,
    /// The value.
    pub value: Vec<u8>,
    /// When it was last written. Each commit has a higher revision than any before it.
    pub revision: u64,
}
