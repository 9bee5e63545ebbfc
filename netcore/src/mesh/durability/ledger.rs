//! A worker's account of its handovers with each other worker.

use std::collections::{BTreeMap, VecDeque};

use crate::mesh::NodeId;
use crate::mesh::messages::{Marks, Stamp};
use crate::time::Tick;

/// With this much that a taker has not saved, or this many handovers that it keeps receipts for,
/// entities stay where they are.
const MAX_ESCROW_BYTES: usize = 32 << 20;
const MAX_UNFORGOTTEN: u64 = 1 << 20;

pub(in crate::mesh) type Ledger = BTreeMap<NodeId, Account>;

/// Handovers are numbered from 1 in each direction.
#[derive(Debug, Default)]
pub(in crate::mesh) struct Account {
    /// What this worker tells the other.
    pub(in crate::mesh) marks: Marks,
    given: u64,
    acknowledged: u64,
    pub(super) escrow: VecDeque<Escrow>,
    escrow_bytes: usize,
    pub(super) receipts: VecDeque<(u64, Stamp)>,
}

/// A handover that the taker has not saved yet.
#[derive(Debug)]
pub(in crate::mesh) struct Escrow {
    pub(in crate::mesh) number: u64,
    pub(in crate::mesh) tick: Tick,
    pub(in crate::mesh) parcels: Vec<u8>,
}

impl Account {
    pub(in crate::mesh) fn has_room(&self) -> bool {
        self.escrow_bytes < MAX_ESCROW_BYTES && self.given - self.marks.forgotten < MAX_UNFORGOTTEN
    }

    pub(in crate::mesh) fn give(&mut self, tick: Tick, parcels: Vec<u8>) {
        self.given += 1;
        self.escrow_bytes += parcels.len();
        self.escrow.push_back(Escrow { number: self.given, tick, parcels });
    }

    pub(in crate::mesh) fn unacknowledged(&self) -> impl Iterator<Item = &Escrow> {
        self.escrow
            .range(self.escrow.partition_point(|escrow| escrow.number <= self.acknowledged)..)
    }

    pub(in crate::mesh) fn take(&mut self, stamps: impl Iterator<Item = Stamp>) {
        self.marks.received += 1;
        self.receipts.extend(stamps.map(|stamp| (self.marks.received, stamp)));
    }

    pub(in crate::mesh) fn hear(&mut self, theirs: Marks) {
        self.acknowledged = self.acknowledged.max(theirs.received);
        while let Some(escrow) = self.escrow.pop_front_if(|escrow| escrow.number <= theirs.saved) {
            self.escrow_bytes -= escrow.parcels.len();
        }
        while self.receipts.pop_front_if(|receipt| receipt.0 <= theirs.forgotten).is_some() {}
    }

    /// What may be said once a checkpoint of this moment is in the directory.
    pub(super) fn marks_if_saved(&self) -> Marks {
        Marks {
            saved: self.marks.received,
            forgotten: self.given - self.escrow.len() as u64,
            ..self.marks
        }
    }

    pub(super) fn note_saved(&mut self, Marks { saved, forgotten, .. }: Marks) {
        (self.marks.saved, self.marks.forgotten) = (saved, forgotten);
    }
}
