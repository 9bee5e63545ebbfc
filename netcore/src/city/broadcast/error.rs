use crate::service::SendError;

/// Why a broadcaster refused a change. Nothing was sent, and it remembers what it did before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BroadcastError {
    /// A live entity of this kind already has the id.
    #[error("id {0} is already spawned")]
    AlreadySpawned(u32),
    /// No live entity of this kind has the id.
    #[error("id {0} is not spawned")]
    NotSpawned(u32),
    /// No server is running, or a value is not finite.
    #[error(transparent)]
    Send(#[from] SendError),
}
