//! What the directory says of the mesh as a whole, and the keys that it says it under.

use std::collections::BTreeMap;

use crate::Wire;
use crate::mesh::atlas::MAX_REGIONS;
use crate::mesh::directory::{Change, Entry};
use crate::mesh::framing::Pen;
use crate::mesh::{MeshError, NodeId, RegionId};
use crate::wire::{self, Decode, Encode};

/// The first byte of every stored value.
pub(in crate::mesh) const FORMAT_VERSION: u8 = 1;
pub(super) const PREFIX: &str = "live/";
pub(super) const JOINS_KEY: &str = "live/joins";
pub(in crate::mesh) const PLAN_KEY: &str = "live/plan";
pub(in crate::mesh) const SETTLED_KEY: &str = "live/settled";
const MEMBER_PREFIX: &str = "live/member/";
const HEAD_PREFIX: &str = "live/head/";
pub(in crate::mesh) const MAX_ADDRESS_BYTES: usize = 1024;

pub(in crate::mesh) fn member_key(node: NodeId) -> String {
    format!("{MEMBER_PREFIX}{:08x}", node.get())
}

pub(in crate::mesh) fn head_key(node: NodeId) -> String {
    format!("{HEAD_PREFIX}{:08x}", node.get())
}

/// A node that holds a lease, with which this goes.
#[derive(Wire, Clone, Debug, PartialEq, Eq)]
pub(in crate::mesh) struct Member {
    pub(super) lease: u64,
    pub(super) charter: u64,
    /// A gateway has none.
    pub(in crate::mesh) door: Option<Door>,
}

/// Where a worker listens.
#[derive(Wire, Clone, Debug, PartialEq, Eq)]
pub(in crate::mesh) struct Door {
    #[wire(max_len = MAX_ADDRESS_BYTES)]
    pub(in crate::mesh) address: String,
    pub(in crate::mesh) public_key: [u8; 32],
}

/// Names a worker's latest checkpoint. It outlives the worker, until its entities are recovered.
#[derive(Wire, Clone, Debug, Default, PartialEq)]
pub(in crate::mesh) struct Head {
    /// 0 for a worker that has written none.
    #[wire(varint)]
    pub(in crate::mesh) serial: u64,
    /// Those of the ledger and of the entities.
    #[wire(varint)]
    pub(in crate::mesh) section_bytes: [u64; 2],
    /// How many nodes it knew to be dead, and no longer listened to.
    #[wire(varint)]
    pub(in crate::mesh) deaths: u32,
    pub(in crate::mesh) is_draining: bool,
    #[wire(max_len = MAX_REGIONS)]
    pub(in crate::mesh) loads: Vec<Load>,
}

/// The work that a worker does for one region.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub(in crate::mesh) struct Load {
    pub(in crate::mesh) region: RegionId,
    pub(in crate::mesh) amount: f32,
}

/// Who holds which region.
#[derive(Wire, Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::mesh) struct Plan {
    #[wire(max_len = MAX_REGIONS)]
    pub(in crate::mesh) holdings: Vec<Holding>,
}

#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::mesh) struct Holding {
    pub(in crate::mesh) region: RegionId,
    pub(in crate::mesh) holder: NodeId,
    /// The one that populates it.
    pub(in crate::mesh) first_holder: NodeId,
}

/// The dead workers of the latest recovery.
#[derive(Wire, Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::mesh) struct Settled {
    #[wire(max_len = 65_536)]
    pub(in crate::mesh) workers: Vec<NodeId>,
}

/// A value, and the revision at which it was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::mesh) struct Stored<T> {
    pub(in crate::mesh) value: T,
    pub(in crate::mesh) revision: u64,
}

/// The directory at one moment.
#[derive(Debug, Default)]
pub(in crate::mesh) struct Roster {
    pub(super) joins: Stored<u32>,
    pub(in crate::mesh) members: BTreeMap<NodeId, Stored<Member>>,
    pub(in crate::mesh) heads: BTreeMap<NodeId, Stored<Head>>,
    pub(in crate::mesh) plan: Stored<Plan>,
    settled: Settled,
}

impl Roster {
    pub(super) fn read(entries: &[Entry]) -> Result<Self, MeshError> {
        let mut roster = Self::default();
        for entry in entries {
            let node_after = |prefix| {
                u32::from_str_radix(entry.key.strip_prefix(prefix)?, 16).ok().map(NodeId::new)
            };
            match entry.key.as_str() {
                JOINS_KEY => roster.joins = read(entry)?,
                PLAN_KEY => roster.plan = read(entry)?,
                SETTLED_KEY => roster.settled = read(entry)?.value,
                _ if let Some(node) = node_after(MEMBER_PREFIX) => {
                    drop(roster.members.insert(node, read(entry)?))
                }
                _ if let Some(node) = node_after(HEAD_PREFIX) => {
                    drop(roster.heads.insert(node, read(entry)?))
                }
                _ => {}
            }
        }
        Ok(roster)
    }

    /// It only ever rises, so it says which of two rosters knows of more.
    pub(in crate::mesh) fn deaths(&self) -> u32 {
        self.joins.value.saturating_sub(self.members.len() as u32)
    }

    pub(in crate::mesh) fn is_dead(&self, node: NodeId) -> bool {
        node.get() <= self.joins.value && !self.members.contains_key(&node)
    }

    /// The living workers, oldest first.
    pub(in crate::mesh) fn workers(&self) -> impl Iterator<Item = NodeId> {
        self.members.iter().filter(|(_, member)| member.value.door.is_some()).map(|(&node, _)| node)
    }

    /// Those that are not draining.
    pub(in crate::mesh) fn staying_workers(&self) -> impl Iterator<Item = NodeId> {
        self.workers()
            .filter(|node| self.heads.get(node).is_some_and(|head| !head.value.is_draining))
    }

    /// The dead workers whose entities have yet to be recovered.
    pub(in crate::mesh) fn estates(&self) -> impl Iterator<Item = NodeId> {
        self.heads.keys().copied().filter(|&node| self.is_estate(node))
    }

    pub(in crate::mesh) fn is_estate(&self, node: NodeId) -> bool {
        self.is_dead(node)
            && self.heads.contains_key(&node)
            && !self.settled.workers.contains(&node)
    }

    /// The dead workers whose checkpoints are no longer needed.
    pub(in crate::mesh) fn litter(&self) -> impl Iterator<Item = NodeId> {
        self.settled.workers.iter().copied().filter(|node| self.heads.contains_key(node))
    }
}

pub(in crate::mesh) fn put(key: impl Into<String>, value: &impl Encode) -> Change {
    Change::Put { key: key.into(), value: to_stored(value), lease: None }
}

pub(super) fn to_stored(value: &impl Encode) -> Vec<u8> {
    [&[FORMAT_VERSION], Pen::default().encode(value)].concat()
}

/// A stored value without its version, if that is one that this release reads.
pub(in crate::mesh) fn content(entry: &Entry) -> Result<&[u8], MeshError> {
    match entry.value.split_first() {
        Some((&FORMAT_VERSION, content)) => Ok(content),
        Some((version, _)) => {
            Err(unreadable(&entry.key, format!("its format version is {version}")))
        }
        None => Err(unreadable(&entry.key, "it is empty")),
    }
}

pub(in crate::mesh) fn unreadable(key: &str, reason: impl ToString) -> MeshError {
    MeshError::Unreadable { key: key.to_owned(), reason: reason.to_string() }
}

fn read<T: for<'a> Decode<'a>>(entry: &Entry) -> Result<Stored<T>, MeshError> {
    let value = wire::decode(content(entry)?).map_err(|error| unreadable(&entry.key, error))?;
    Ok(Stored { value, revision: entry.revision })
}
