use crate::city::{Occupancy, PlayerId, VehicleId};
use crate::replication::EntityId;
use crate::service::ClientId;

/// Something that the server's engine should know of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CityServerEvent {
    /// A client that is ready has its player.
    PlayerSpawned {
        /// The client.
        client: ClientId,
        /// Its player.
        player: PlayerId,
        /// That one's entity.
        entity: EntityId,
    },
    /// A player is gone, as when its client disconnects. It has left its seat before.
    PlayerDespawned {
        /// The client.
        client: ClientId,
        /// Its player.
        player: PlayerId,
    },
    /// A player has taken a seat.
    Entered(PlayerId, Occupancy),
    /// A player has left a seat.
    Exited(PlayerId, Occupancy),
    /// A player has taken the wheel. Stop moving the vehicle, and have traffic treat it as an
    /// [obstacle](super::CityServer::obstacles).
    TakenFromTraffic(VehicleId),
    /// Its driver has gone. It brakes, and stands until it is [returned](super::CityServer::return_to_traffic).
    Parked(VehicleId),
    /// A driver who is the authority has begun to claim more than the speed limit, and is held to it.
    Speeding(PlayerId),
}
