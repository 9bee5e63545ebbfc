//! What things are called in a mesh.

use std::fmt;

use crate::Wire;
use crate::replication::{EntityId, PrefabId};
use crate::service::ClientId;

/// Names one worker or gateway, from its joining to the end of its lease. No number comes twice.
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(#[wire(varint)] u32);

impl NodeId {
    /// An entity's id has room for no more.
    pub(super) const MAX: u32 = (1 << 24) - 1;

    /// The id with this number.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The id's number. A mesh counts from 1, in the order of joining.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "node {}", self.0)
    }
}

/// Rises with every change of an entity's authority.
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(#[wire(varint)] u64);

impl Epoch {
    pub(super) const FIRST: Self = Self(1);
    const HANDOVER_BITS: u32 = 40;

    /// The epoch as a number, which compares as the epoch does.
    pub const fn get(self) -> u64 {
        self.0
    }

    pub(super) const fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// Above any that a dead worker can have reached unseen, since each recovery follows more deaths.
    pub(super) const fn of_recovery(deaths: u32) -> Self {
        Self((deaths as u64) << Self::HANDOVER_BITS)
    }
}

/// The number that a game gives a [`Region`](super::Region).
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(#[wire(varint)] u32);

impl RegionId {
    /// The id with this number.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The id's number.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for RegionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "region {}", self.0)
    }
}

/// What an entity is in. Whoever holds the container becomes the entity's authority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Container {
    /// A fixed part of the world. The game sees poses in world space.
    Region(RegionId),
    /// Its parent, such as a bus, in whose space its pose is.
    Entity(EntityId),
}

impl Container {
    pub(super) fn parent(self) -> Option<EntityId> {
        if let Self::Entity(parent) = self { Some(parent) } else { None }
    }
}

/// Who and where an entity is, as far as one node knows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// Its id, which is the same on every worker, gateway and client.
    pub id: EntityId,
    /// Its kind.
    pub prefab: PrefabId,
    /// The client that owns it.
    pub owner: Option<ClientId>,
    /// Whether whoever plays it is a [bot](super::Worker::set_bot).
    pub is_bot: bool,
    /// Whether no client's input drives it.
    pub is_server_driven: bool,
    /// In the space of its pose.
    pub velocity_m_s: [f32; 3],
    /// What it is in.
    pub container: Container,
    /// The worker that simulates it.
    pub authority: NodeId,
    /// The epoch of that authority.
    pub epoch: Epoch,
}
