//! The components that tie a Bevy entity to a networked one.

use bevy_ecs::prelude::*;
use netcore::ClientId;
use netcore::replication::{EntityId, PrefabId};

/// Insert it on the server, and clients get the entity as this prefab, from the next tick on.
///
/// Its registered components, its [`NetPose`](crate::NetPose), its [`Owner`] and a replicated
/// parent go with it. Removing this, or despawning the entity, ends it and its children for them.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct Replicate(pub PrefabId);

/// Marks a client's copy of a server's entity. Add its looks when this is `Added`.
///
/// A host has both the original, with [`Replicate`], and its own client's copy.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[non_exhaustive]
pub struct Replica {
    /// Its kind.
    pub prefab: PrefabId,
}

/// The entity's id on the network, which the plugin inserts on both sides.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
pub struct NetId(pub(crate) EntityId);

impl NetId {
    /// The id, for messages and for netcore's own calls.
    pub fn get(self) -> EntityId {
        self.0
    }
}

/// Insert it on the server to give an entity to a connected client.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owner {
    /// The client.
    pub client: ClientId,
    /// Whether the entity is that client's player.
    pub is_player: bool,
    /// Whether that client's input goes to it. A client controls one entity at a time.
    pub is_controlled: bool,
}

impl Owner {
    /// An owner and no more.
    pub fn new(client: ClientId) -> Self {
        Self { client, is_player: false, is_controlled: false }
    }

    /// For the client's player, which its input goes to.
    pub fn player(client: ClientId) -> Self {
        Self { client, is_player: true, is_controlled: true }
    }

    /// For something else that its input goes to, such as a vehicle.
    pub fn controller(client: ClientId) -> Self {
        Self { is_controlled: true, ..Self::new(client) }
    }
}

/// Marks the replicas that this client owns.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Owned;

/// Marks the replica that is this client's player.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct LocalPlayer;

/// Marks the replicas that this client predicts now.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Predicted;
