//! Engine and horn sounds, for every vehicle in sight.

use std::collections::BTreeMap;

use netcore::city::{EngineModel, VehicleAudio, VehicleId};

use super::client::city_of;
use crate::arguments::{fill, output, outputs, tagged, tagged_structs, write_defaults};
use crate::handle::with;
use crate::service::Systems;
use crate::status::invalid;
use crate::{NcService, NcStatus};

/// One kind of engine and gearbox. Start from `nc_engine_model_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcEngineModel {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How many gears it has, up to 12. Default: 5.
    pub gear_count: u32,
    /// Turns of the engine for one of the wheels, from first gear up. Default: from 13 to 3.2.
    pub gear_ratios: [f32; 12],
    /// Default: 0.32.
    pub wheel_radius_m: f32,
    /// Default: 800.
    pub idle_rpm: f32,
    /// Default: 6,500.
    pub max_rpm: f32,
    /// Where it shifts up without throttle. Default: 2,800.
    pub shift_rpm: f32,
    /// The pitch at `idle_rpm`. Default: 0.7.
    pub idle_pitch: f32,
    /// The pitch at `max_rpm`. Default: 2.2.
    pub max_pitch: f32,
    /// The volume at idle. Default: 0.3.
    pub idle_volume: f32,
}

/// How to play a vehicle's two loops now. A volume of 0 means that the loop may stop.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcSound {
    /// Which vehicle.
    pub vehicle: u32,
    /// From 0.
    pub gear: u32,
    /// As a multiple of the recording's.
    pub engine_pitch: f32,
    /// From 0 to 1.
    pub engine_volume: f32,
    /// From 0 to 1.
    pub horn_volume: f32,
}

tagged_structs! {
    NcEngineModel..=idle_volume = {
        let core = EngineModel::default();
        Self {
            struct_size: 0,
            gear_count: core.gear_ratios.len() as u32,
            gear_ratios: std::array::from_fn(|gear| core.gear_ratios.get(gear).copied().unwrap_or(0.0)),
            wheel_radius_m: core.wheel_radius_m,
            idle_rpm: core.idle_rpm,
            max_rpm: core.max_rpm,
            shift_rpm: core.shift_rpm,
            idle_pitch: core.idle_pitch,
            max_pitch: core.max_pitch,
            idle_volume: core.idle_volume,
        }
    };
}

#[derive(Default)]
pub(crate) struct Sounds {
    usual: EngineModel,
    engines: BTreeMap<u16, EngineModel>,
    /// In rising order of id: those of the latest frame, and room for the next.
    playing: [Vec<(VehicleId, VehicleAudio)>; 2],
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_engine_model_default(out: *mut NcEngineModel, size: usize) -> NcStatus {
    write_defaults(out, size)
}

/// Gives the vehicles of one model another engine than the default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_set_engine(
    service: *mut NcService,
    model: u16,
    engine: *const NcEngineModel,
) -> NcStatus {
    with(service, |service| {
        let (given, mut core) = (tagged(engine)?, EngineModel::default());
        let ratios = given.gear_ratios.get(..given.gear_count as usize);
        core.gear_ratios = ratios.ok_or_else(|| invalid("there are at most 12 gears"))?.to_vec();
        (core.wheel_radius_m, core.idle_volume) = (given.wheel_radius_m, given.idle_volume);
        (core.idle_rpm, core.max_rpm, core.shift_rpm) =
            (given.idle_rpm, given.max_rpm, given.shift_rpm);
        (core.idle_pitch, core.max_pitch) = (given.idle_pitch, given.max_pitch);
        service.systems.sounds.engines.insert(model, core);
        Ok(())
    })
}

/// Moves the sounds on by a frame of this length, and lists them as `nc_city_client_vehicles` does.
///
/// They move on even if `out` lacks room, so repeat such a call with 0 seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_sounds(
    service: *mut NcService,
    seconds: f32,
    out: *mut NcSound,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        let Systems { display, sounds: Sounds { usual, engines, playing }, .. } =
            &mut service.systems;
        let city = city_of(display.get())?;
        outputs(out, capacity, "out").and(output(count, "count"))?;
        playing.swap(0, 1);
        let [now, before] = playing;
        let mut before = before.drain(..).peekable();
        let sounds = city.vehicles().map(|vehicle| {
            while before.next_if(|&(id, _)| id < vehicle.id).is_some() {}
            let (_, mut audio) = before.next_if(|&(id, _)| id == vehicle.id).unwrap_or_default();
            let sound =
                audio.follow(engines.get(&vehicle.model).unwrap_or(usual), &vehicle, seconds);
            now.push((vehicle.id, audio));
            NcSound {
                vehicle: vehicle.id.0,
                gear: sound.gear as u32,
                engine_pitch: sound.engine_pitch,
                engine_volume: sound.engine_volume,
                horn_volume: sound.horn_volume,
            }
        });
        fill(sounds, out, capacity, count)
    })
}
