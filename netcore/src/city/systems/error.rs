use crate::city::{PedestrianId, VehicleId};
use crate::replication::{ReplicationError, SchemaError};
use crate::service::{ClientId, SendError};

/// Why a call to a city's server or client failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CityError {
    /// No vehicle has the id.
    #[error("there is no vehicle {0}")]
    NoVehicle(VehicleId),
    /// No pedestrian has the id.
    #[error("there is no pedestrian {0}")]
    NoPedestrian(PedestrianId),
    /// A pedestrian has the id already.
    #[error("there is a pedestrian {0} already")]
    PedestrianExists(PedestrianId),
    /// The client has no player.
    #[error("{0} has no player")]
    NoPlayer(ClientId),
    /// This client's player has not been spawned.
    #[error("this client has no player yet")]
    NoLocalPlayer,
    /// An argument or a setting breaks the stated rule.
    #[error("{0}")]
    Invalid(&'static str),
    /// One of the game's components or prefabs has an id of the city's.
    #[error(transparent)]
    Schema(#[from] SchemaError),
    /// Replication or prediction refused something, such as a position that is not finite.
    #[error(transparent)]
    Replication(#[from] ReplicationError),
    /// A message could not be sent.
    #[error(transparent)]
    Send(#[from] SendError),
}
