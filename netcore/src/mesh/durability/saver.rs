//! Writes a worker's checkpoints to the directory.

use std::collections::VecDeque;
use std::time::Duration;

use super::checkpoint::{self, Checkpoint, PIECE_BYTES};
use super::ledger::Ledger;
use crate::mesh::NodeId;
use crate::mesh::directory::{Change, Condition, Reply};
use crate::mesh::membership::roster::{self, Head};
use crate::mesh::membership::{Errand, Membership};
use crate::mesh::messages::Marks;
use crate::time::Instant;

/// Even what cannot wait is not saved more often, nor tried again sooner.
const MIN_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub(in crate::mesh) struct Saver {
    serial: u64,
    began_at: Option<Instant>,
    job: Option<Job>,
    head_revision: u64,
    /// Something has happened that should be saved at once.
    pub(in crate::mesh) is_urgent: bool,
    /// How many deaths the directory's checkpoint knows of.
    pub(in crate::mesh) saved_deaths: u32,
}

#[derive(Debug)]
struct Job {
    /// The last has the head, and so makes the others count.
    commits: VecDeque<Vec<Change>>,
    marks: Vec<(NodeId, Marks)>,
    head: Head,
}

impl Saver {
    pub(in crate::mesh) fn is_due(&self, now: Instant, interval: Duration) -> bool {
        let interval = if self.is_urgent { MIN_INTERVAL } else { interval.max(MIN_INTERVAL) };
        !self.is_busy() && self.began_at.is_none_or(|at| now - at >= interval)
    }

    pub(in crate::mesh) fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Starts saving a checkpoint of this very moment. `also` is committed with its head.
    pub(in crate::mesh) fn begin(
        &mut self,
        (own, membership): (NodeId, &mut Membership),
        (checkpoint, head): (&Checkpoint, Head),
        ledger: &Ledger,
        also: Option<Change>,
    ) {
        self.serial += 1;
        (self.began_at, self.is_urgent) = (Some(membership.desk.now), false);
        let deaths = membership.roster.deaths();
        let head =
            Head { serial: self.serial, section_bytes: checkpoint.section_bytes(), deaths, ..head };
        let (mut commits, mut changes, mut bytes) = (VecDeque::new(), Vec::new(), 0);
        for (change, piece_bytes) in checkpoint.pieces(own, self.serial) {
            if bytes + piece_bytes > PIECE_BYTES {
                commits.push_back(std::mem::take(&mut changes));
                bytes = 0;
            }
            changes.push(change);
            bytes += piece_bytes;
        }
        changes.extend([
            roster::put(roster::head_key(own), &head),
            checkpoint::delete_before(own, self.serial),
        ]);
        changes.extend(also);
        commits.push_back(changes);
        let marks =
            ledger.iter().map(|(&peer, account)| (peer, account.marks_if_saved())).collect();
        self.job = Some(Job { commits, marks, head });
        self.submit(own, membership);
    }

    /// Goes on with the checkpoint that is under way, and returns its size once it is saved.
    pub(in crate::mesh) fn update(
        &mut self,
        own: NodeId,
        membership: &mut Membership,
        ledger: &mut Ledger,
    ) -> Option<u64> {
        let Reply::Committed { revision } = membership.desk.answer(Errand::Checkpoint)? else {
            (self.job, self.is_urgent) = (None, true);
            return None;
        };
        let Some(job) = self.job.take_if(|job| job.commits.is_empty()) else {
            self.submit(own, membership);
            return None;
        };
        (self.head_revision, self.saved_deaths) = (revision, job.head.deaths);
        for (peer, marks) in job.marks {
            ledger.entry(peer).and_modify(|account| account.note_saved(marks));
        }
        Some(job.head.section_bytes.iter().sum())
    }

    fn submit(&mut self, own: NodeId, membership: &mut Membership) {
        let Some(changes) = self.job.as_mut().and_then(|job| job.commits.pop_front()) else {
            return;
        };
        // A commit that was given up on may still land. It must not do so on top of a later one.
        let listed = membership.roster.heads.get(&own).map_or(0, |head| head.revision);
        let unchanged =
            Condition { key: roster::head_key(own), revision: self.head_revision.max(listed) };
        let request = membership.commit(Some(unchanged), changes);
        membership.desk.ask(Errand::Checkpoint, request);
    }
}
