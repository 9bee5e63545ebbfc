//! A node's requests to the directory: one at a time for each errand.

use std::time::Duration;

use crate::mesh::directory::{Directory, Reply, Request};
use crate::time::Instant;

/// How long a request that may be large is waited for.
const BULK_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub(in crate::mesh) enum Errand {
    Lease,
    Roster,
    Stewardship,
    Checkpoint,
    Recovery,
}

#[derive(Debug, Default)]
enum Slot {
    #[default]
    Idle,
    Waiting {
        token: u64,
        until: Instant,
    },
    Answered(Reply),
}

pub(in crate::mesh) struct Desk {
    directory: Box<dyn Directory>,
    slots: [Slot; 5],
    last_token: u64,
    /// For the small requests, which must be tried several times within a lease.
    timeout: Duration,
    pub(in crate::mesh) now: Instant,
    pub(in crate::mesh) failures: u64,
}

impl Desk {
    pub(super) fn new(directory: Box<dyn Directory>, lease: Duration) -> Self {
        Self {
            directory,
            slots: Default::default(),
            last_token: 0,
            timeout: lease / 4,
            now: Instant::ZERO,
            failures: 0,
        }
    }

    pub(super) fn collect(&mut self, now: Instant) {
        self.now = now;
        while let Some((answered, reply)) = self.directory.poll(now) {
            let is_its = |slot: &&mut Slot| matches!(slot, Slot::Waiting { token, .. } if *token == answered);
            if let Some(slot) = self.slots.iter_mut().find(is_its) {
                *slot = Slot::Answered(reply);
            }
        }
        for slot in &mut self.slots {
            if matches!(slot, Slot::Waiting { until, .. } if *until < now) {
                *slot = Slot::Answered(Reply::Failed("no answer".into()));
            }
        }
    }

    pub(in crate::mesh) fn is_idle(&self, errand: Errand) -> bool {
        matches!(self.slots[errand as usize], Slot::Idle)
    }

    /// The answer to an earlier request for the same errand is ignored.
    pub(in crate::mesh) fn ask(&mut self, errand: Errand, request: Request) {
        let timeout = match errand {
            Errand::Checkpoint | Errand::Recovery => BULK_TIMEOUT,
            _ => self.timeout,
        };
        self.last_token += 1;
        self.slots[errand as usize] =
            Slot::Waiting { token: self.last_token, until: self.now + timeout };
        self.directory.submit(self.now, self.last_token, request);
    }

    pub(in crate::mesh) fn answer(&mut self, errand: Errand) -> Option<Reply> {
        let slot = &mut self.slots[errand as usize];
        match std::mem::take(slot) {
            Slot::Answered(reply) => {
                if let Reply::Failed(reason) = &reply {
                    self.failures += 1;
                    tracing::warn!(?errand, reason, "a request to the directory failed");
                }
                return Some(reply);
            }
            other => *slot = other,
        }
        None
    }

    pub(super) fn forget_all(&mut self) {
        self.slots = Default::default();
    }
}
