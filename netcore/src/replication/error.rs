use super::{ComponentId, EntityId, PrefabId};
use crate::service::{ClientId, SendError};
use crate::wire::{DecodeError, EncodeError};

/// Why a component or a prefab could not be defined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// Two different components, or two different prefabs, have one id.
    #[error("`{added}` and `{existing}` have the same id")]
    IdTaken {
        /// The one that was being added.
        added: String,
        /// The one that has the id.
        existing: String,
    },
    /// A field's options do not fit its type or each other.
    #[error("`{component}.{field}`: {reason}")]
    Field {
        /// The component's name.
        component: String,
        /// The field's name.
        field: String,
        /// What is wrong.
        reason: &'static str,
    },
    /// A prefab's priority is not a positive number.
    #[error("the priority of `{0}` must be finite and above zero")]
    Priority(String),
}

/// Why a value and a component's fields do not go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ValueError {
    /// There are too many or too few values, or one is of the wrong kind.
    #[error("the values do not match the component's fields")]
    Mismatch,
    /// The field cannot hold the value.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// The field's bytes are no value of the type.
    #[error(transparent)]
    Decode(#[from] DecodeError),
}

/// Why a call to a replication server or client did nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplicationError {
    /// The entity was despawned, or this client does not show it.
    #[error("{0} does not exist here")]
    NoEntity(EntityId),
    /// The client is not connected.
    #[error("{0} is not connected")]
    NoClient(ClientId),
    /// The component was never added to the registry.
    #[error("{0} is not in the registry")]
    UnknownComponent(ComponentId),
    /// The prefab was never added to the registry.
    #[error("{0} is not in the registry")]
    UnknownPrefab(PrefabId),
    /// The component's value was refused whole.
    #[error("{0}: {1}")]
    Value(ComponentId, ValueError),
    /// The entity's prefab has [`Motion::None`](super::Motion::None).
    #[error("{0} has no pose")]
    NoMotion(EntityId),
    /// The client does not own the entity, or its owner may not write this.
    #[error("this client has no authority over that part of {0}")]
    NoAuthority(EntityId),
    /// The entity is a copy of one that another worker of a mesh simulates.
    #[error("{0} is a read-only copy")]
    ReadOnly(EntityId),
    /// An argument or a setting breaks the stated rule.
    #[error("{0}")]
    Invalid(&'static str),
    /// The stated limit has been reached.
    #[error("{0}")]
    Full(&'static str),
    /// The message could not be sent.
    #[error(transparent)]
    Send(#[from] SendError),
}

impl ReplicationError {
    /// Fails with the first of these rules that does not hold.
    pub(crate) fn unless<const N: usize>(rules: [(bool, &'static str); N]) -> Result<(), Self> {
        rules
            .into_iter()
            .try_for_each(|(holds, rule)| holds.then_some(()).ok_or(Self::Invalid(rule)))
    }
}
