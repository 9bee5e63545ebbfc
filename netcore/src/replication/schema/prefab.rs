use crate::replication::PrefabId;
use crate::wire::Layout;

/// A kind of entity. Both sides must agree on its id, name and motion; the rest is the server's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prefab {
    /// Its number on the wire.
    pub id: PrefabId,
    /// Its name.
    pub name: String,
    /// What its pose consists of. Default: [`Motion::Yaw`].
    pub motion: Motion,
    /// Who sees it. Default: [`Relevance::Nearby`].
    pub relevance: Relevance,
    /// Its weight when the budget is short: at 2 it ranks with others half as far away. Default: 1.
    pub priority: f32,
    /// Sends each change of course three times, so that a lost packet seldom shows. For players and
    /// whatever else can be shot at. Default: no.
    pub repeats_motion: bool,
    /// Whether its owner may [propose](crate::replication::ReplicationClient::propose_pose) its pose. Default: no.
    pub owner_moves: bool,
    /// Whether every player who sees it predicts it, as for a moving platform. Default: no.
    pub predicted_by_all: bool,
    /// What becomes of it when its owner disconnects. Default: [`OwnerLeaves::Despawn`].
    pub owner_leaves: OwnerLeaves,
    /// Whether a peer that lacks this prefab may still connect, and not see it. Default: no.
    pub optional: bool,
}

impl Prefab {
    /// A prefab with the defaults.
    pub fn new(id: PrefabId, name: impl Into<String>) -> Self {
        Self {
            id,
            name: name.into(),
            motion: Motion::Yaw,
            relevance: Relevance::Nearby,
            priority: 1.0,
            repeats_motion: false,
            owner_moves: false,
            predicted_by_all: false,
            owner_leaves: OwnerLeaves::Despawn,
            optional: false,
        }
    }

    /// Sets [`motion`](Self::motion).
    #[must_use]
    pub fn with_motion(self, motion: Motion) -> Self {
        Self { motion, ..self }
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout::named("prefab").with_name(&self.name).with_number(self.motion as u64)
    }
}

/// What an entity's pose consists of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motion {
    /// It has no pose, like a scoreboard, and so is near to everyone in its room.
    None,
    /// A position, and an angle about the up axis.
    Yaw,
    /// A position and any rotation.
    Full,
}

/// Which clients in its room see an entity. Its owner always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relevance {
    /// Those with a [`Viewpoint`](crate::replication::Viewpoint) that covers it.
    Nearby,
    /// All of them.
    Always,
    /// Only those that it is [shown](crate::replication::ReplicationServer::set_visibility) to.
    Private,
}

/// What becomes of an entity when its owner disconnects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnerLeaves {
    /// It is despawned.
    Despawn,
    /// It stays, without an owner.
    Release,
}
