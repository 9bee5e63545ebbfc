//! A checkpoint's format, and its place in the directory.
//!
//! It has two sections, each cut into pieces that fit a commit. The ledger is a run of [`Line`]s,
//! and the entities are a run of parcels.

use super::ledger::Ledger;
use crate::Wire;
use crate::mesh::atlas::MAX_REGIONS;
use crate::mesh::directory::{Change, Entry};
use crate::mesh::framing::Pen;
use crate::mesh::membership::roster::{self, FORMAT_VERSION, Head};
use crate::mesh::messages::{MAX_FRAME_BYTES, Stamp};
use crate::mesh::mirror::Mirror;
use crate::mesh::{MeshError, NodeId};
use crate::replication::server::meshed::Origin;

/// A third of what etcd takes in one request by default.
pub(super) const PIECE_BYTES: usize = 512 << 10;

#[derive(Wire, Clone, Debug)]
pub(super) enum Line<'a> {
    /// Comes first.
    Legend(Legend),
    Receipt(NodeId, Stamp),
    /// The parcels of a handover to this worker.
    Escrow(NodeId, #[wire(max_len = MAX_FRAME_BYTES)] &'a [u8]),
}

/// What it takes to read the parcels under another atlas or registry.
#[derive(Wire, Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::mesh) struct Legend {
    #[wire(max_len = MAX_REGIONS)]
    pub(in crate::mesh) origins: Vec<Origin>,
    #[wire(max_len = 65_536)]
    pub(in crate::mesh) components: Vec<ComponentLayout>,
}

#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::mesh) struct ComponentLayout {
    pub(in crate::mesh) id: u16,
    layout: u64,
}

#[derive(Debug, Default)]
pub(in crate::mesh) struct Checkpoint {
    pub(super) ledger: Vec<u8>,
    pub(in crate::mesh) entities: Vec<u8>,
}

impl Legend {
    pub(in crate::mesh) fn of(mirror: &Mirror) -> Self {
        let schemas = mirror.world.registry().components.iter();
        Self {
            origins: mirror.chart.origins.clone(),
            components: schemas
                .map(|schema| ComponentLayout { id: schema.id.0, layout: schema.layout.to_bits() })
                .collect(),
        }
    }
}

impl Checkpoint {
    /// One without entities so far.
    pub(in crate::mesh) fn new(legend: Legend, ledger: &Ledger, pen: &mut Pen) -> Self {
        let mut lines = Vec::new();
        pen.push(&mut lines, &Line::Legend(legend));
        for (&peer, account) in ledger {
            account
                .receipts
                .iter()
                .for_each(|&(_, stamp)| pen.push(&mut lines, &Line::Receipt(peer, stamp)));
            account
                .escrow
                .iter()
                .for_each(|escrow| pen.push(&mut lines, &Line::Escrow(peer, &escrow.parcels)));
        }
        Self { ledger: lines, entities: Vec::new() }
    }

    pub(super) fn section_bytes(&self) -> [u64; 2] {
        [self.ledger.len() as u64, self.entities.len() as u64]
    }

    /// Each piece's change, and its size.
    pub(super) fn pieces(
        &self,
        worker: NodeId,
        serial: u64,
    ) -> impl Iterator<Item = (Change, usize)> {
        [&self.ledger, &self.entities].into_iter().enumerate().flat_map(move |(section, bytes)| {
            bytes.chunks(PIECE_BYTES).enumerate().map(move |(number, piece)| {
                let key = format!("{}{section}/{number:08x}", prefix(worker, serial));
                (
                    Change::Put { key, value: [&[FORMAT_VERSION], piece].concat(), lease: None },
                    piece.len(),
                )
            })
        })
    }

    /// Joins the pieces that are listed under [`prefix`], or under that of the ledger alone.
    pub(super) fn read(
        worker: NodeId,
        head: &Head,
        entries: &[Entry],
        has_entities: bool,
    ) -> Result<Self, MeshError> {
        let (mut read, ledger_prefix) = (Self::default(), ledger_prefix(worker, head.serial));
        for entry in entries {
            let section = if entry.key.starts_with(&ledger_prefix) {
                &mut read.ledger
            } else {
                &mut read.entities
            };
            section.extend_from_slice(roster::content(entry)?);
        }
        let expected =
            [head.section_bytes[0], if has_entities { head.section_bytes[1] } else { 0 }];
        let is_whole = read.section_bytes() == expected;
        is_whole
            .then_some(read)
            .ok_or_else(|| roster::unreadable(&prefix(worker, head.serial), "pieces are missing"))
    }
}

pub(super) fn prefix(worker: NodeId, serial: u64) -> String {
    format!("data/{:08x}/{serial:016x}/", worker.get())
}

pub(super) fn ledger_prefix(worker: NodeId, serial: u64) -> String {
    prefix(worker, serial) + "0/"
}

/// Deletes a worker's checkpoints before this one.
pub(in crate::mesh) fn delete_before(worker: NodeId, serial: u64) -> Change {
    Change::Delete { first: prefix(worker, 0), end: prefix(worker, serial) }
}
