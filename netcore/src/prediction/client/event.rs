use crate::prediction::Mismatch;
use crate::replication::{EntityId, PrefabId};

/// Something that a frame's steps brought about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PredictionEvent {
    /// The client's input now goes to this entity, or to none.
    ControlChanged(Option<EntityId>),
    /// A replicated entity is predicted from now on. The display may not have spawned it yet.
    Started(EntityId),
    /// It is interpolated again, if it is still there.
    Stopped(EntityId),
    /// A step has [spawned](crate::prediction::Step::spawn) an entity. Replication never reports it here.
    Spawned {
        /// Its local id, which lasts through rollbacks and confirmation.
        entity: EntityId,
        /// Its kind.
        prefab: PrefabId,
    },
    /// The server has made that spawn too.
    Confirmed {
        /// Its local id.
        entity: EntityId,
        /// What the server and other clients call it.
        server_id: EntityId,
    },
    /// That spawn has ended, or the server never made it.
    Despawned(EntityId),
    /// The server's state differed from the prediction, which was made again from it.
    Corrected(Mismatch),
    /// A forced rollback gave another result from the same state and input: the step function
    /// depends on something else.
    Diverged(Mismatch),
}
