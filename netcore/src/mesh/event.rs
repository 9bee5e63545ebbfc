//! What a node tells its game.

use super::{Container, MeshError, NodeId, RegionId};
use crate::connection::Ticket;
use crate::replication::{EntityId, OwnerLeaves, OwnerWrite, Payload, ServerEvent};
use crate::service::ClientId;

/// Something that happened on a worker or a gateway.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MeshEvent {
    /// Another node's entity is in this node's world now, as a read-only copy.
    Appeared(EntityId),
    /// A copy is gone: it was despawned, is too far away for a ghost, or is in no watched region.
    Vanished(EntityId),
    /// An entity, or a copy, is in another container. If either is an entity, its pose is in another space.
    ContainerChanged {
        /// The entity.
        entity: EntityId,
        /// What it was in.
        from: Container,
        /// What it is in.
        to: Container,
    },

    /// Worker: it is this copy's authority from this tick on. Read its [private data](super::Worker::private) now.
    Gained {
        /// The entity.
        entity: EntityId,
        /// Whether it comes from a checkpoint, and so is as it was a moment before a crash.
        is_recovered: bool,
    },
    /// Worker: the entity has gone to another worker, and is a ghost here.
    HandedOver {
        /// The entity.
        entity: EntityId,
        /// Its new authority.
        to: NodeId,
    },
    /// Worker: spawn what a region starts with. It comes once in a world's life, to one worker.
    Populate(RegionId),
    /// Worker: the region is leased to it.
    RegionGained(RegionId),
    /// Worker: the region is no longer leased to it. Its entities follow within a few ticks.
    RegionLost(RegionId),
    /// Worker: its lease ran out, so its world is empty now, and it joins again as a new node.
    Expelled,
    /// Worker: a client or a node calls on an entity of which it is the authority.
    Call {
        /// The client, if one calls.
        client: Option<ClientId>,
        /// What it calls on.
        entity: EntityId,
        /// What it says.
        payload: Payload,
    },
    /// Worker: an owner proposes a value. Set it, or [refuse](super::Worker::refuse) it.
    OwnerWrite(OwnerWrite),
    /// Worker: an entity's owner has left, and its prefab's rule has been applied.
    OwnerLeft {
        /// The entity.
        entity: EntityId,
        /// Its former owner.
        client: ClientId,
        /// What became of it.
        outcome: OwnerLeaves,
    },
    /// Worker: a client is connected to one of the gateways. Every worker hears of every client.
    ClientJoined(ClientId),
    /// Worker: spawn the client's player, anywhere. Only one worker is asked.
    Greet(ClientId),
    /// Worker: a client has left, or its gateway has been out of reach for the grace period.
    ClientLeft(ClientId),
    /// Worker: a dead worker's checkpoint cannot be read. It stays, and is tried again.
    RecoveryFailed(MeshError),

    /// Gateway: no worker has an entity any more. A crash took it, or it was despawned out of reach.
    /// An owner who is left without a player may need [greeting](super::Gateway::greet) again.
    Lost {
        /// The entity, which has vanished.
        entity: EntityId,
        /// Its owner.
        owner: Option<ClientId>,
    },
    /// Gateway: something about an entity that the gateway's own game has spawned.
    Local(ServerEvent),
}

/// What a worker knows about a client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RemoteClient {
    /// The gateway that it is connected to.
    pub gateway: NodeId,
    /// Its ticket, if the gateway demands tickets.
    pub ticket: Option<Ticket>,
    /// Its [`join_data`](crate::ClientConfig::join_data), which nobody vouches for.
    pub join_data: Vec<u8>,
}

/// Where a node stands with the directory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NodeState {
    /// It has no lease yet.
    Joining,
    /// It holds a lease.
    Active,
    /// Its lease may have run out. A worker does not tick until it knows; a gateway carries on.
    Suspended,
    /// It has drained, and may be dropped.
    Left,
    /// It has given up, for a reason that trying again would not mend.
    Failed(MeshError),
}

/// What a node has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshStats {
    /// Entities that it has handed to other workers.
    pub handovers_sent: u64,
    /// Entities that it has been handed.
    pub handovers_received: u64,
    /// Entities that it has brought back from dead workers' checkpoints.
    pub recovered: u64,
    /// Checkpoints that the directory has taken.
    pub checkpoints: u64,
    /// The size of the latest.
    pub checkpoint_bytes: u64,
    /// Records, calls and inputs that were dropped for a stale epoch.
    pub stale_messages: u64,
    /// Calls and inputs that it sent on after their entities.
    pub forwarded_messages: u64,
    /// Calls and inputs that ran out of hops, of room, or of a connection.
    pub dropped_messages: u64,
    /// Components and entities that it skipped, because its registry has no such thing.
    pub skipped_chunks: u64,
    /// Ticks that began without a worker's frame, after waiting for it.
    pub late_ticks: u64,
    /// Connections to other nodes that have ended.
    pub lost_links: u64,
    /// Requests that the directory failed or left unanswered. The log has the reasons.
    pub directory_failures: u64,
    /// Bytes of records that a worker has sent to other nodes.
    pub sent_bytes: u64,
}
