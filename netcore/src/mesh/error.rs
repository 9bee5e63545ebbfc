use super::NodeId;
use crate::replication::ReplicationError;
use crate::service::{ProtocolError, SendError, ServiceError};

/// Why a call to a worker or a gateway did nothing, or why the node has given up.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// An argument or a setting breaks the stated rule.
    #[error("{0}")]
    Invalid(&'static str),
    /// The stated limit has been reached.
    #[error("{0}")]
    Full(&'static str),
    /// There is no connection to the node that the message must go to.
    #[error("{0} cannot be reached")]
    Unreachable(NodeId),
    /// A running node has another key, atlas, registry, protocol, tick rate, tolerance or margin.
    #[error("{0} runs with other settings than this node")]
    Mismatch(NodeId),
    /// What the directory holds under this key is damaged, or was written by a later release.
    #[error("the directory's `{key}` cannot be read: {reason}")]
    Unreadable {
        /// The key.
        key: String,
        /// What is wrong with its value.
        reason: String,
    },
    /// The world refused.
    #[error(transparent)]
    Replication(#[from] ReplicationError),
    /// The game's protocol has no room for the mesh's messages.
    #[error(transparent)]
    Protocol(#[from] ProtocolError),
    /// The transport cannot carry a mesh.
    #[error(transparent)]
    Service(#[from] ServiceError),
    /// The message cannot be sent.
    #[error(transparent)]
    Send(#[from] SendError),
}

impl MeshError {
    pub(super) fn unless(holds: bool, rule: &'static str) -> Result<(), Self> {
        holds.then_some(()).ok_or(Self::Invalid(rule))
    }
}
