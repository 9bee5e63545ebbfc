//! The server's players, and the vehicles that they have taken from traffic.

use netcore::ClientId;
use netcore::city::{Obstacle, Player, VehicleId};

use super::server::with_city;
use crate::arguments::{fill, input};
use crate::{NcPose, NcService, NcStatus};

/// A player, as the server has it or as a client shows it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcPlayer {
    /// Its entity, for the game's own components.
    pub entity: u64,
    /// Whose it is.
    pub client: u64,
    /// Where it stands, or where its vehicle is.
    pub pose: NcPose,
    /// Which player.
    pub id: u32,
    /// The vehicle that it sits in.
    pub vehicle: u32,
    /// Its seat there.
    pub seat: u8,
    /// Whether it sits in a vehicle. If so, it is neither drawn nor collided with.
    pub is_seated: u8,
}

impl From<Player> for NcPlayer {
    fn from(core: Player) -> Self {
        Self {
            entity: core.entity.to_bits(),
            client: core.client.get(),
            pose: core.pose.into(),
            id: core.id.0,
            vehicle: core.occupancy.map_or(0, |place| place.vehicle.0),
            seat: core.occupancy.map_or(0, |place| place.seat.0),
            is_seated: core.occupancy.is_some().into(),
        }
    }
}

/// A vehicle that traffic must steer round, because a player drives it or has left it standing.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcObstacle {
    /// Which vehicle.
    pub vehicle: u32,
    /// Who drives it.
    pub driver: u32,
    /// Where it is, as of the latest step.
    pub pose: NcPose,
    /// In metres a second.
    pub velocity: [f32; 3],
    /// `NC_VEHICLE_` switches.
    pub flags: u8,
    /// Whether anyone drives it.
    pub has_driver: u8,
}

fn obstacle(core: Obstacle) -> NcObstacle {
    NcObstacle {
        vehicle: core.vehicle.0,
        driver: core.driver.map_or(0, |player| player.0),
        pose: core.pose.into(),
        velocity: core.velocity,
        flags: core.flags.to_bits(),
        has_driver: core.driver.is_some().into(),
    }
}

/// Lists the players, in the order of their clients.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_players(
    service: *mut NcService,
    out: *mut NcPlayer,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.players().map(NcPlayer::from), out, capacity, count))
}

/// Puts a client's player on its feet at `place`, out of any vehicle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_teleport_player(
    service: *mut NcService,
    client: u64,
    place: *const NcPose,
) -> NcStatus {
    with_city(service, |city| {
        Ok(city.teleport_player(ClientId::new(client), (*input(place, "place")?).into())?)
    })
}

/// Ends a client's player. The client's next ready signal spawns another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_despawn_player(
    service: *mut NcService,
    client: u64,
) -> NcStatus {
    with_city(service, |city| Ok(city.despawn_player(ClientId::new(client))?))
}

/// Lists the vehicles that players drive or have parked, in the order of their ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_obstacles(
    service: *mut NcService,
    out: *mut NcObstacle,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.obstacles().map(obstacle), out, capacity, count))
}

/// Puts a vehicle that is driven or parked at `place`, at rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_teleport_vehicle(
    service: *mut NcService,
    vehicle: u32,
    place: *const NcPose,
) -> NcStatus {
    with_city(service, |city| {
        Ok(city.teleport_vehicle(VehicleId(vehicle), (*input(place, "place")?).into())?)
    })
}
