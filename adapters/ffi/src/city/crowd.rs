//! What the engine tells the city's server: traffic, pedestrians and lights.

use netcore::city::{CityError, CityServer, PedestrianId, TrafficLightId, VehicleId};

use super::mirror::{Mirror, records_from};
use super::payloads::*;
use super::server::with_city;
use crate::arguments::{Cursor, each, inputs, map};
use crate::handle::with;
use crate::replication::entity_number;
use crate::service::Service;
use crate::{NcService, NcStatus};

/// Hands the city each of the game's items, as the core's type.
unsafe fn apply<C: Copy, T: Mirror<C>>(
    service: *mut NcService,
    items: *const C,
    count: usize,
    mut change: impl FnMut(&mut CityServer, T) -> Result<(), CityError>,
) -> NcStatus {
    with_city(service, |city| {
        each(inputs(items, count, "items")?, |&item| Ok(change(city, T::from_c(item)?)?))
    })
}

/// Says where all of the engine's vehicles are now. Rising ids are fastest.
///
/// A new id spawns, with the model at its index in `models`, and one that is missing despawns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_set_traffic(
    service: *mut NcService,
    vehicles: *const NcVehicleSnapshot,
    models: *const u16,
    count: usize,
) -> NcStatus {
    with(service, |Service { systems, scratch, .. }| {
        scratch.reset();
        let (plain, models) =
            (inputs(vehicles, count, "vehicles")?, inputs(models, count, "models")?);
        let mut plain = Cursor::new(plain);
        let model_of = |id: VehicleId| {
            plain.find(|vehicle| vehicle.id == id.0).map_or(0, |(index, _)| models[index])
        };
        Ok(systems.city_server()?.set_traffic(records_from(vehicles, count, scratch)?, model_of)?)
    })
}

/// Ends vehicles, even those that are driven or parked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_despawn_vehicles(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
) -> NcStatus {
    apply(service, ids, count, CityServer::despawn_vehicle)
}

/// Gives parked vehicles back to traffic, which must list them from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_return_to_traffic(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
) -> NcStatus {
    apply(service, ids, count, CityServer::return_to_traffic)
}

/// Gives each vehicle's entity, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_vehicle_entities(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
    out: *mut u64,
) -> NcStatus {
    with_city(service, |city| {
        map(ids, count, out, |id| entity_number(city.vehicle_entity(VehicleId(id))))
    })
}

/// Makes pedestrians, under ids that the engine chooses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_spawn_pedestrians(
    service: *mut NcService,
    spawns: *const NcPedestrianSpawn,
    count: usize,
) -> NcStatus {
    apply(service, spawns, count, CityServer::spawn_pedestrian_as)
}

/// Says where all of the engine's pedestrians are now. One that is missing despawns, unless it is new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_set_pedestrians(
    service: *mut NcService,
    transforms: *const NcPedestrianTransform,
    count: usize,
) -> NcStatus {
    with(service, |Service { systems, scratch, .. }| {
        scratch.reset();
        inputs(transforms, count, "transforms")?;
        Ok(systems.city_server()?.set_pedestrians(records_from(transforms, count, scratch)?)?)
    })
}

/// Ends pedestrians now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_despawn_pedestrians(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
) -> NcStatus {
    apply(service, ids, count, CityServer::despawn_pedestrian)
}

/// Sets what pedestrians are doing. Only what has changed is sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_set_pedestrian_states(
    service: *mut NcService,
    states: *const NcPedestrianState,
    count: usize,
) -> NcStatus {
    apply(service, states, count, CityServer::set_pedestrian_state)
}

/// Sets who is in charge of pedestrians' animations. Only what has changed is sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_set_custom_anims(
    service: *mut NcService,
    anims: *const NcPedestrianCustomAnim,
    count: usize,
) -> NcStatus {
    apply(service, anims, count, CityServer::set_custom_anim)
}

/// Knocks pedestrians down. A client that comes later finds them fallen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_ragdoll(
    service: *mut NcService,
    hits: *const NcPedestrianRagdoll,
    count: usize,
) -> NcStatus {
    with(service, |Service { network, systems, .. }| {
        let city = systems.city_server()?;
        each(inputs(hits, count, "hits")?, |&hit| Ok(city.ragdoll(network, Mirror::from_c(hit)?)?))
    })
}

/// Gets fallen pedestrians back on their feet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_stand_up(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
) -> NcStatus {
    apply(service, ids, count, CityServer::stand_up)
}

/// Gives each pedestrian's entity, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_pedestrian_entities(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
    out: *mut u64,
) -> NcStatus {
    with_city(service, |city| {
        map(ids, count, out, |id| entity_number(city.pedestrian_entity(PedestrianId(id))))
    })
}

/// Says what any of the lights show. Only changes are sent, and a late joiner gets them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_set_lights(
    service: *mut NcService,
    lights: *const NcTrafficLightSnapshot,
    count: usize,
) -> NcStatus {
    with_city(service, |city| {
        let lights = inputs(lights, count, "lights")?.iter();
        Ok(city.set_lights(lights.flat_map(|&light| Mirror::from_c(light)))?)
    })
}

/// Removes those of the lights that are there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_remove_lights(
    service: *mut NcService,
    ids: *const u32,
    count: usize,
) -> NcStatus {
    apply(service, ids, count, |city, id: TrafficLightId| {
        city.remove_light(id);
        Ok(())
    })
}
