//! One world on several processes: a service becomes a worker or a gateway.

mod events;
mod node;
mod query;
mod settings;
mod worker;

use netcore::mesh::MeshError;

pub use events::*;
pub use node::*;
pub(crate) use node::{Node, Role};
pub use query::*;
pub use settings::*;
pub use worker::*;

use crate::NcStatus;
use crate::status::Error;

impl From<MeshError> for Error {
    fn from(error: MeshError) -> Self {
        match error {
            MeshError::Replication(cause) => cause.into(),
            MeshError::Send(cause) => cause.into(),
            MeshError::Full(_) => NcStatus::Full.because(error),
            MeshError::Unreachable(_) | MeshError::Mismatch(_) => {
                NcStatus::InvalidState.because(error)
            }
            MeshError::Unreadable { .. } => NcStatus::Malformed.because(error),
            _ => NcStatus::InvalidArgument.because(error),
        }
    }
}
