//! Enabling the city's client, its frame, and its player's controls.

use std::ptr::null;

use netcore::city::{CityClient, CityClientConfig, Controls, Seat, VehicleId};

use super::mirror::Mirror;
use super::rules::Engine;
use super::{NcCityRules, NcCullPoint};
use crate::arguments::{
    self, input, milliseconds, tagged_structs, to_milliseconds, write_defaults,
};
use crate::handle::with;
use crate::prediction::prediction_config;
use crate::replication::{Display, display_config, entity};
use crate::service::{Held, Service, Systems};
use crate::status::Result;
use crate::{NcDisplayConfig, NcPose, NcPredictionConfig, NcService, NcStatus, NcWalkInput};

/// How a city's client works. Start from `nc_city_client_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCityClientConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How often the server is told of the camera. Default: 200.
    pub camera_interval_ms: u32,
    /// For the display beneath it, or null.
    pub display: *const NcDisplayConfig,
    /// For the prediction beneath it, or null.
    pub prediction: *const NcPredictionConfig,
    /// A vehicle under the engine's own physics is pulled beyond this error. Default: 0.5.
    pub soft_m: f32,
    /// The same for its yaw. Default: 10.
    pub soft_degrees: f32,
    /// It is teleported beyond this. Default: 5.
    pub teleport_m: f32,
    /// The same for its yaw. Default: 90.
    pub teleport_degrees: f32,
    /// The pull's rate, as a multiple of the error. Default: 4.
    pub pull_per_s: f32,
}

/// A driver's controls.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcControls {
    /// From -1, to brake or reverse, to 1.
    pub throttle: f32,
    /// From -1 for left to 1 for right.
    pub steering: f32,
    /// From 0 to 1.
    pub handbrake: f32,
    /// Whether the horn is held.
    pub horn: u8,
}

tagged_structs! {
    NcCityClientConfig..=pull_per_s = {
        let core = CityClientConfig::default();
        Self {
            struct_size: 0,
            camera_interval_ms: to_milliseconds(core.camera_interval),
            display: null(),
            prediction: null(),
            soft_m: core.correction.soft_m,
            soft_degrees: core.correction.soft_degrees,
            teleport_m: core.correction.teleport_m,
            teleport_degrees: core.correction.teleport_degrees,
            pull_per_s: core.correction.pull_per_s,
        }
    };
}

unsafe fn city_config(config: *const NcCityClientConfig) -> Result<CityClientConfig> {
    let (given, mut core) = (arguments::config(config)?, CityClientConfig::default());
    (core.display, core.prediction) =
        (display_config(given.display)?, prediction_config(given.prediction)?);
    core.camera_interval = milliseconds(given.camera_interval_ms);
    let limits = &mut core.correction;
    (limits.soft_m, limits.soft_degrees) = (given.soft_m, given.soft_degrees);
    (limits.teleport_m, limits.teleport_degrees) = (given.teleport_m, given.teleport_degrees);
    limits.pull_per_s = given.pull_per_s;
    Ok(core)
}

pub(super) fn city_of(display: Result<&mut Display>) -> Result<&mut CityClient> {
    let missing = |_| NcStatus::InvalidState.because("call `nc_city_client_enable` first");
    display.and_then(|display| display.client.city()).map_err(missing)
}

impl Systems {
    fn city_client(&mut self) -> Result<&mut CityClient> {
        city_of(self.display.get())
    }
}

/// Runs the body of an exported function on the city alone.
pub(super) unsafe fn with_city(
    service: *mut NcService,
    body: impl FnOnce(&mut CityClient) -> Result,
) -> NcStatus {
    with(service, |service| body(service.systems.city_client()?))
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_config_default(
    out: *mut NcCityClientConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Gives a stopped service a city, in place of `nc_display_enable` and `nc_prediction_enable`.
///
/// `config` may be null. The calls that read the display and the prediction serve the game's own entities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_enable(
    service: *mut NcService,
    config: *const NcCityClientConfig,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, .. }| {
        systems.display.enable(|| {
            let city = CityClient::new(&definitions.registry, city_config(config)?)?;
            network.add_module(city.module(|systems: &mut Systems| {
                systems.city_client().expect("it comes with its module")
            }))?;
            Ok(Display::new(Held::InCity(Box::new(city))))
        })
    })
}

/// Tells the server that the level has loaded, so that it spawns this client's player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_ready(service: *mut NcService) -> NcStatus {
    with(service, |Service { network, systems, .. }| Ok(systems.city_client()?.ready(network)?))
}

/// Asks for the whole city afresh, as after reloading a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_request_initial_state(service: *mut NcService) -> NcStatus {
    with_city(service, |city| {
        city.request_initial_state();
        Ok(())
    })
}

/// Runs a frame, after polling: sends the controls, predicts, and moves the display on. `rules` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_update(
    service: *mut NcService,
    rules: *const NcCityRules,
) -> NcStatus {
    with(service, |service| {
        let (network, systems, tools) = service.split();
        Ok(systems.city_client()?.update(network, &mut Engine::new(rules, tools)?)?)
    })
}

/// Sets the camera, which is sampled now and then. With matrices of zeros it sees all round.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_set_camera(
    service: *mut NcService,
    camera: *const NcCullPoint,
) -> NcStatus {
    with_city(service, |city| Ok(city.set_camera(Mirror::from_c(*input(camera, "camera")?)?)?))
}

/// Samples an entity's position in place of a camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_follow(service: *mut NcService, target: u64) -> NcStatus {
    with_city(service, |city| entity(target).map(|target| city.follow(target)))
}

/// Sets the controls on foot, until they are set again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_set_walking(
    service: *mut NcService,
    controls: *const NcWalkInput,
) -> NcStatus {
    with_city(service, |city| Ok(city.set_walking(&input(controls, "controls")?.to_core())?))
}

/// Sets the controls at the wheel, until they are set again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_set_driving(
    service: *mut NcService,
    controls: *const NcControls,
) -> NcStatus {
    with_city(service, |city| {
        let &NcControls { throttle, steering, handbrake, horn } = input(controls, "controls")?;
        Ok(city.set_driving(Controls { throttle, steering, handbrake, horn: horn != 0 })?)
    })
}

/// Asks for a seat. An event answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_request_enter(
    service: *mut NcService,
    vehicle: u32,
    seat: u8,
) -> NcStatus {
    with(service, |Service { network, systems, .. }| {
        Ok(systems.city_client()?.request_enter(network, VehicleId(vehicle), Seat(seat))?)
    })
}

/// Asks to get out. An event answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_request_exit(service: *mut NcService) -> NcStatus {
    with(service, |Service { network, systems, .. }| {
        Ok(systems.city_client()?.request_exit(network)?)
    })
}

/// As the authority of the vehicle that it drives, says where the engine has that. Call it each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_claim_vehicle_pose(
    service: *mut NcService,
    pose: *const NcPose,
) -> NcStatus {
    with_city(service, |city| Ok(city.claim_vehicle_pose((*input(pose, "pose")?).into())?))
}
