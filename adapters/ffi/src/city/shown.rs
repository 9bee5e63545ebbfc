//! What a client draws. Each list is in rising order of id.

use netcore::city::{Correction, ShownPedestrian, ShownVehicle, VehicleId};

use super::client::with_city;
use super::mirror::Mirror;
use super::{NcPedestrianCustomAnim, NcPedestrianState, NcPlayer, NcTrafficLightSnapshot};
use crate::arguments::{fill, inputs, outputs, tagged_structs, write_tagged};
use crate::{NcPose, NcService, NcStatus};

/// A vehicle, as it is to be drawn and heard now.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcShownVehicle {
    /// Its entity, for the game's own components.
    pub entity: u64,
    /// Predicted if this client drives it, and interpolated if not.
    pub pose: NcPose,
    /// In metres a second.
    pub velocity: [f32; 3],
    /// Which vehicle.
    pub id: u32,
    /// The player who drives it.
    pub driver: u32,
    /// The game's number for its model.
    pub model: u16,
    /// Forwards if positive.
    pub throttle: i8,
    /// To the right if positive.
    pub steering: i8,
    /// Whether its driver pulls the handbrake.
    pub handbrake: u8,
    /// `NC_VEHICLE_` switches.
    pub flags: u8,
    /// Whether a player drives it.
    pub has_driver: u8,
}

/// A pedestrian, as it is to be drawn now.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcShownPedestrian {
    /// Its entity, for the game's own components.
    pub entity: u64,
    /// Interpolated.
    pub pose: NcPose,
    /// Which pedestrian.
    pub id: u32,
    /// 1 is their own pace.
    pub animation_speed: f32,
    /// What it is doing.
    pub state: NcPedestrianState,
    /// Who is in charge of its animation.
    pub custom_anim: NcPedestrianCustomAnim,
    /// How it was turned when it was knocked down, packed.
    pub fall_rotation: u32,
    /// The game's number for its looks.
    pub skin: u16,
    /// The game's number for what knocked it down.
    pub damage_type: u8,
    /// Whether it is down.
    pub is_fallen: u8,
}

/// A city's client at one moment.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCityClientInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Whether it has all that there was in sight when it joined.
    pub is_complete: u8,
    /// Whether it has a player.
    pub has_player: u8,
    /// Whether it is the authority of the vehicle that it drives.
    pub has_vehicle_authority: u8,
    /// Its own player.
    pub player: NcPlayer,
}

tagged_structs!(NcCityClientInfo..=player;);

/// What to do about a vehicle under the engine's own physics. All zeros is nothing.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcCorrection {
    /// Move it at this rate, on top of its own motion.
    pub velocity: [f32; 3],
    /// And turn it clockwise at this one.
    pub yaw_rate_degrees_s: f32,
    /// Where a teleport puts it.
    pub pose: NcPose,
    /// Whether it is too far off for a pull.
    pub is_teleport: u8,
}

#[inline]
fn vehicle(core: ShownVehicle) -> NcShownVehicle {
    NcShownVehicle {
        entity: core.entity.to_bits(),
        pose: core.pose.into(),
        velocity: core.velocity,
        id: core.id.0,
        driver: core.driver.map_or(0, |player| player.0),
        model: core.model,
        throttle: core.throttle,
        steering: core.steering,
        handbrake: core.handbrake.into(),
        flags: core.flags.to_bits(),
        has_driver: core.driver.is_some().into(),
    }
}

#[inline]
fn pedestrian(core: ShownPedestrian) -> NcShownPedestrian {
    NcShownPedestrian {
        entity: core.entity.to_bits(),
        pose: core.pose.into(),
        id: core.id.0,
        animation_speed: core.animation_speed,
        state: core.state.to_c(),
        custom_anim: core.custom_anim.to_c(),
        fall_rotation: core.fall.map_or(0, |fall| fall.rotation.to_bits()),
        skin: core.skin,
        damage_type: core.fall.map_or(0, |fall| fall.damage_type),
        is_fallen: core.fall.is_some().into(),
    }
}

/// Lists the vehicles in sight, in rising order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_vehicles(
    service: *mut NcService,
    out: *mut NcShownVehicle,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.vehicles().map(vehicle), out, capacity, count))
}

/// Lists the pedestrians in sight, in rising order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_pedestrians(
    service: *mut NcService,
    out: *mut NcShownPedestrian,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.pedestrians().map(pedestrian), out, capacity, count))
}

/// Lists every traffic light, in rising order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_lights(
    service: *mut NcService,
    out: *mut NcTrafficLightSnapshot,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.lights().map(Mirror::to_c), out, capacity, count))
}

/// Lists the players in sight, in rising order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_players(
    service: *mut NcService,
    out: *mut NcPlayer,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.players().map(NcPlayer::from), out, capacity, count))
}

/// Fills a struct of `size` bytes with the client's own player and standing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_info(
    service: *mut NcService,
    out: *mut NcCityClientInfo,
    size: usize,
) -> NcStatus {
    with_city(service, |city| {
        let player = city.local_player();
        let info = NcCityClientInfo {
            struct_size: 0,
            is_complete: city.is_complete().into(),
            has_player: player.is_some().into(),
            has_vehicle_authority: city.has_vehicle_authority().into(),
            player: player.map(NcPlayer::from).unwrap_or_default(),
        };
        write_tagged(info, out, size)
    })
}

/// Gives a correction for each of the vehicles, which the engine's own physics has at `poses`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_corrections(
    service: *mut NcService,
    vehicles: *const u32,
    poses: *const NcPose,
    count: usize,
    out: *mut NcCorrection,
) -> NcStatus {
    with_city(service, |city| {
        let bodies =
            inputs(vehicles, count, "vehicles")?.iter().zip(inputs(poses, count, "poses")?);
        for ((&id, &pose), slot) in bodies.zip(outputs(out, count, "out")?) {
            let none = NcCorrection::default();
            slot.write(match city.correction(VehicleId(id), pose.into()) {
                Some(Correction::Soft { velocity, yaw_rate_degrees_s }) => {
                    NcCorrection { velocity, yaw_rate_degrees_s, ..none }
                }
                Some(Correction::Teleport(pose)) => {
                    NcCorrection { pose: pose.into(), is_teleport: 1, ..none }
                }
                _ => none,
            });
        }
        Ok(())
    })
}
