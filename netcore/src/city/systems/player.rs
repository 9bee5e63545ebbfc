use crate::city::{PlayerId, Seat, VehicleId};
use crate::replication::{EntityId, Pose};
use crate::service::ClientId;

/// A player, as the server has it or as a client shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// The server gives these out in turn.
    pub id: PlayerId,
    /// Its entity, for the game's own components.
    pub entity: EntityId,
    /// Whose it is.
    pub client: ClientId,
    /// Where it stands, or where its vehicle is.
    pub pose: Pose,
    /// Where it sits, unless it is on foot.
    pub occupancy: Option<Occupancy>,
}

/// A seat in a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// Which vehicle.
    pub vehicle: VehicleId,
    /// Which of its seats.
    pub seat: Seat,
}

impl Player {
    /// Whether the engine should draw it: not while it is in a vehicle.
    pub fn is_drawn(&self) -> bool {
        self.occupancy.is_none()
    }

    /// Whether things should collide with it: not while it is in a vehicle.
    pub fn is_colliding(&self) -> bool {
        self.occupancy.is_none()
    }

    /// The vehicle that it drives.
    pub fn driven_vehicle(&self) -> Option<VehicleId> {
        self.occupancy.filter(|place| place.seat == Seat::DRIVER).map(|place| place.vehicle)
    }
}
