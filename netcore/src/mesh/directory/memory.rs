use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::{Change, Condition, Directory, Entry, LeaseId, Reply, Request};
use crate::time::Instant;

/// etcd's defaults, so that what works here works there.
const MAX_COMMIT_BYTES: usize = 3 << 19;
const MAX_CHANGES: usize = 128;

/// A [`Directory`] in this process, which answers at once. Give each node a [`client`](Self::client).
///
/// Its clients must count their time from the same origin.
#[derive(Debug, Default)]
pub struct MemoryDirectory {
    store: Arc<Mutex<Store>>,
    replies: VecDeque<(u64, Reply)>,
}

#[derive(Debug, Default)]
struct Store {
    values: BTreeMap<String, Value>,
    leases: BTreeMap<LeaseId, (Duration, Instant)>,
    revision: u64,
    now: Instant,
}

#[derive(Debug)]
struct Value {
    bytes: Vec<u8>,
    revision: u64,
    lease: Option<LeaseId>,
}

impl MemoryDirectory {
    /// An empty directory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Another way into the same directory.
    pub fn client(&self) -> Self {
        Self { store: self.store.clone(), replies: VecDeque::new() }
    }
}

impl Directory for MemoryDirectory {
    fn submit(&mut self, now: Instant, token: u64, request: Request) {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.now = store.now.max(now);
        let has_ended =
            |(&lease, &(_, end)): (&LeaseId, &(Duration, Instant))| (end < now).then_some(lease);
        while let Some(lease) = store.leases.iter().find_map(has_ended) {
            store.revoke(lease);
        }
        self.replies.push_back((token, store.answer(request)));
    }

    fn poll(&mut self, _: Instant) -> Option<(u64, Reply)> {
        self.replies.pop_front()
    }
}

impl Store {
    fn answer(&mut self, request: Request) -> Reply {
        match request {
            Request::Grant(duration) => {
                self.revision += 1;
                self.leases.insert(LeaseId(self.revision), (duration, self.now + duration));
                Reply::Leased(LeaseId(self.revision), duration)
            }
            Request::Renew(lease) => {
                self.leases.get_mut(&lease).map_or(Reply::NoLease, |(duration, end)| {
                    *end = self.now + *duration;
                    Reply::Leased(lease, *duration)
                })
            }
            Request::Revoke(lease) => {
                self.revoke(lease);
                Reply::NoLease
            }
            Request::List(prefix) => {
                let found = self
                    .values
                    .range(prefix.clone()..)
                    .take_while(|(key, _)| key.starts_with(&prefix));
                let entry = |(key, value): (&String, &Value)| Entry {
                    key: key.clone(),
                    value: value.bytes.clone(),
                    revision: value.revision,
                };
                Reply::Listed(found.map(entry).collect())
            }
            Request::Commit { conditions, changes } => self.commit(&conditions, changes),
        }
    }

    fn commit(&mut self, conditions: &[Condition], changes: Vec<Change>) -> Reply {
        let mut bytes = 0;
        for change in &changes {
            let Change::Put { key, value, lease } = change else { continue };
            if lease.is_some_and(|lease| !self.leases.contains_key(&lease)) {
                return Reply::NoLease;
            }
            bytes += key.len() + value.len();
        }
        if bytes > MAX_COMMIT_BYTES || changes.len() > MAX_CHANGES {
            return Reply::Failed("the commit is too large".into());
        }
        let revision_of = |key: &String| self.values.get(key).map_or(0, |value| value.revision);
        if conditions.iter().any(|condition| revision_of(&condition.key) != condition.revision) {
            return Reply::Conflict;
        }
        self.revision += 1;
        for change in changes {
            match change {
                Change::Put { key, value, lease } => {
                    self.values.insert(key, Value { bytes: value, revision: self.revision, lease });
                }
                Change::Delete { first, end } => {
                    self.values.retain(|key, _| !(&first..&end).contains(&key))
                }
            }
        }
        Reply::Committed { revision: self.revision }
    }

    fn revoke(&mut self, lease: LeaseId) {
        self.leases.remove(&lease);
        self.values.retain(|_, value| value.lease != Some(lease));
    }
}
