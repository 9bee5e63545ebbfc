//! Enabling the city's server, stepping it, and what its clients may see.

use std::ptr::null;

use netcore::ClientId;
use netcore::city::{CityServer, CityServerConfig, Sight};

use super::mirror::Mirror;
use super::rules::Engine;
use super::{NcCityRules, NcCullPoint};
use crate::arguments::{self, fill, inputs, tagged_structs, write_defaults};
use crate::handle::with;
use crate::prediction::input_config;
use crate::replication::{World, replication_config};
use crate::service::{Held, Service, Systems};
use crate::status::Result;
use crate::{NcInputConfig, NcPose, NcReplicationConfig, NcService, NcStatus};

/// The prefab of the city's vehicles. The city takes the ids from 60 to 63.
pub const NC_PREFAB_VEHICLE: u16 = 60;
/// That of its pedestrians.
pub const NC_PREFAB_PEDESTRIAN: u16 = 61;
/// That of its traffic lights.
pub const NC_PREFAB_TRAFFIC_LIGHT: u16 = 62;
/// That of a player, unless the rules choose another.
pub const NC_PREFAB_PLAYER: u16 = 63;

const _: () = assert!(
    NC_PREFAB_VEHICLE == netcore::city::VEHICLE.get()
        && NC_PREFAB_PLAYER == netcore::city::PLAYER.get()
);

/// What a client may see. Start from `nc_sight_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcSight {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How far it sees from its camera or its player. Infinity is the whole city. Default: 300.
    pub radius_m: f32,
    /// How far it sees outside its camera's frustum. Default: 60.
    pub all_round_m: f32,
    /// A camera further than this from the player is ignored. Infinity frees it. Default: 50.
    pub max_camera_distance_m: f32,
    /// Stands in for the player while there is none, as for a spectator.
    pub anchor: [f32; 3],
    /// Whether that is set.
    pub has_anchor: u8,
}

/// How a city's server works. Start from `nc_city_server_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCityServerConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// What a client sees, until it is given its own, or null.
    pub sight: *const NcSight,
    /// For the replication beneath it, or null. Its `up` must stay y.
    pub replication: *const NcReplicationConfig,
    /// For the input beneath it, or null.
    pub input: *const NcInputConfig,
    /// Where players appear, taken in turn. Default: none, for the origin.
    pub spawn_points: *const NcPose,
    /// Their number.
    pub spawn_point_count: usize,
    /// How far from a vehicle a player may be, to get in. Default: 6.
    pub reach_m: f32,
    /// How fast a vehicle may be going when a player gets out. Default: 5.
    pub max_exit_speed_m_s: f32,
    /// A vehicle that moves faster than this is taken to have teleported. Default: 100.
    pub top_vehicle_speed_m_s: f32,
    /// The same for a pedestrian. Default: 20.
    pub top_pedestrian_speed_m_s: f32,
}

/// A client's latest camera.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcClientCamera {
    /// The client.
    pub client: u64,
    /// Its camera.
    pub camera: NcCullPoint,
}

tagged_structs! {
    NcSight..=has_anchor = {
        let Sight { radius_m, all_round_m, max_camera_distance_m, .. } = Sight::default();
        Self { struct_size: 0, radius_m, all_round_m, max_camera_distance_m, anchor: [0.0; 3], has_anchor: 0 }
    };
    NcCityServerConfig..=top_pedestrian_speed_m_s = {
        let core = CityServerConfig::default();
        Self {
            struct_size: 0,
            sight: null(),
            replication: null(),
            input: null(),
            spawn_points: null(),
            spawn_point_count: 0,
            reach_m: core.reach_m,
            max_exit_speed_m_s: core.max_exit_speed_m_s,
            top_vehicle_speed_m_s: core.top_vehicle_speed_m_s,
            top_pedestrian_speed_m_s: core.top_pedestrian_speed_m_s,
        }
    };
}

impl NcSight {
    fn to_core(self) -> Sight {
        let mut core = Sight::default();
        (core.radius_m, core.all_round_m) = (self.radius_m, self.all_round_m);
        core.max_camera_distance_m = self.max_camera_distance_m;
        core.anchor = (self.has_anchor != 0).then_some(self.anchor);
        core
    }
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_sight_default(out: *mut NcSight, size: usize) -> NcStatus {
    write_defaults(out, size)
}

unsafe fn city_config(config: *const NcCityServerConfig) -> Result<CityServerConfig> {
    let (given, mut core) = (arguments::config(config)?, CityServerConfig::default());
    (core.replication, core.input) =
        (replication_config(given.replication)?, input_config(given.input)?);
    (core.sight, core.reach_m) = (arguments::config(given.sight)?.to_core(), given.reach_m);
    core.max_exit_speed_m_s = given.max_exit_speed_m_s;
    core.top_vehicle_speed_m_s = given.top_vehicle_speed_m_s;
    core.top_pedestrian_speed_m_s = given.top_pedestrian_speed_m_s;
    if let places @ [_, ..] = inputs(given.spawn_points, given.spawn_point_count, "spawn_points")? {
        core.spawn_points = places.iter().map(|&place| place.into()).collect();
    }
    Ok(core)
}

impl Systems {
    pub(super) fn city_server(&mut self) -> Result<&mut CityServer> {
        let missing = |_| NcStatus::InvalidState.because("call `nc_city_server_enable` first");
        self.world.get().and_then(|world| world.server.city()).map_err(missing)
    }
}

/// Runs the body of an exported function on the city alone.
pub(super) unsafe fn with_city(
    service: *mut NcService,
    body: impl FnOnce(&mut CityServer) -> Result,
) -> NcStatus {
    with(service, |service| body(service.systems.city_server()?))
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_config_default(
    out: *mut NcCityServerConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Gives a stopped service a city, in place of `nc_world_enable` and `nc_input_enable`. `config` may be null.
///
/// In each tick, tell it the crowd, and call `nc_city_server_step` and `nc_world_send`. The `nc_world_`
/// calls serve the game's own entities, and its own components on the city's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_enable(
    service: *mut NcService,
    config: *const NcCityServerConfig,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, .. }| {
        systems.world.enable(|| {
            let city = CityServer::new(&definitions.registry, city_config(config)?)?;
            network.add_module(city.module(|systems: &mut Systems| {
                systems.city_server().expect("it comes with its module")
            }))?;
            Ok(World::new(Held::InCity(Box::new(city))))
        })
    })
}

/// Answers the clients' requests, and moves the players and their vehicles by a tick. `rules` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_step(
    service: *mut NcService,
    rules: *const NcCityRules,
) -> NcStatus {
    with(service, |service| {
        let (network, systems, tools) = service.split();
        Ok(systems.city_server()?.step(network, &mut Engine::new(rules, tools)?)?)
    })
}

/// Sets what one client may see, in place of the configuration's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_set_sight(
    service: *mut NcService,
    client: u64,
    sight: *const NcSight,
) -> NcStatus {
    with_city(service, |city| {
        Ok(city.set_sight(ClientId::new(client), arguments::tagged(sight)?.to_core())?)
    })
}

/// Lists the clients' cameras, for the game's own culling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_cameras(
    service: *mut NcService,
    out: *mut NcClientCamera,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| {
        let cameras = city
            .cull_points()
            .map(|(client, point)| NcClientCamera { client: client.get(), camera: point.to_c() });
        fill(cameras, out, capacity, count)
    })
}
