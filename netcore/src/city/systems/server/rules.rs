use crate::city::{FlatGround, PLAYER, Physics, Player, RefusalReason, Seat, VehicleId};
use crate::replication::{Axis, EntityId, Pose, ReplicationServer};
use crate::service::ClientId;

/// Who decides where a player's vehicle is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DrivingAuthority {
    /// The server runs [`Physics::drive`], and the driver's client predicts it.
    Server,
    /// The driver's client [says](crate::city::CityClient::claim_vehicle_pose) where it is, for
    /// physics that cannot roll back. The vehicle follows, but no faster than this.
    Driver {
        /// Over any stretch of time, it covers at most this speed's distance, and a quarter of a
        /// second's more. Leave a margin over the top speed, to catch up after lost input.
        max_speed_m_s: f32,
    },
}

/// What only the server's game decides.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Rules: Physics {
    /// Makes the entity for a client that is ready, from a prefab with motion. The city then makes
    /// it that client's walking player at `place`, which is the next spawn point and may be changed.
    ///
    /// With `None` the client gets no player, until it signals again.
    fn spawn_player(
        &mut self,
        world: &mut ReplicationServer,
        client: ClientId,
        place: &mut Pose,
    ) -> Option<EntityId> {
        world.spawn(PLAYER).ok()
    }

    /// How many seats a model has, with the driver's. Default: 4.
    fn seat_count(&mut self, model: u16) -> u8 {
        4
    }

    /// The last check on a request to get in, after the city's own.
    fn may_enter(
        &mut self,
        player: &Player,
        vehicle: VehicleId,
        seat: Seat,
    ) -> Result<(), RefusalReason> {
        Ok(())
    }

    /// Who moves the vehicle while this player drives it. Default: the server.
    fn authority(&mut self, player: &Player, vehicle: VehicleId) -> DrivingAuthority {
        DrivingAuthority::Server
    }

    /// A safe place for a seated player to stand. The player's pose is the vehicle's.
    ///
    /// A refusal keeps the player inside, or if the vehicle is despawning, leaves it where that was.
    /// Default: 2 m to the left for an even seat, and to the right for an odd one.
    fn exit_position(&mut self, player: &Player) -> Result<[f32; 3], RefusalReason> {
        let is_left = player.occupancy.is_none_or(|place| place.seat.0 % 2 == 0);
        let door = Pose::with_yaw([if is_left { -2.0 } else { 2.0 }, 0.0, 0.0], 0.0);
        Ok(door.within(player.pose, Axis::Y).position)
    }
}

impl Rules for FlatGround {}
