use std::ffi::c_void;

use netcore::Side;
use netcore::prediction::{PredictionClient, PredictionConfig};
use netcore::replication::EntityId;

use super::{NcStep, NcTickTime};
use crate::arguments::{
    self, fill, map, milliseconds, tagged_structs, to_milliseconds, write_defaults, write_tagged,
};
use crate::handle::{answer_tagged, with};
use crate::replication::{Reading, entity_number};
use crate::service::{Service, System, Systems};
use crate::status::Result;
use crate::{NcEntityPose, NcService, NcStatus};

/// How a client predicts. Start from `nc_prediction_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPredictionConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How many ticks of input are kept for replay, up to 1,024. Default: 64.
    pub buffer_ticks: u32,
    /// In how many packets each tick's input travels, from 1 to 32. Default: 6.
    pub redundancy: u32,
    /// How far prediction runs past the server's newest state. Default: 32.
    pub max_replay_ticks: u32,
    /// The time in which about two thirds of a correction fades from the display. Default: 80.
    pub smoothing_ms: u32,
    /// A correction larger than this is shown at once. Default: 3.
    pub snap_m: f32,
    /// For debugging: each frame runs this many ticks again, and reports a different result.
    pub forced_rollback_ticks: u32,
}

/// How a client's prediction is doing. Counts run from its start.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPredictionInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// The newest tick that has been simulated.
    pub tick: u32,
    /// The entity that this client's input goes to, or 0.
    pub controlled: u64,
    /// The time that input is stamped with.
    pub time: NcTickTime,
    /// How far that runs ahead of the server's clock.
    pub lead_ms: f64,
    /// Ticks that were simulated for the first time.
    pub ticks: u64,
    /// Ticks that were simulated again.
    pub replayed_ticks: u64,
    /// States from the server that showed a prediction to be wrong.
    pub corrections: u64,
    /// Those, and the others that had to be adopted.
    pub rollbacks: u64,
    /// Forced rollbacks that gave another result.
    pub divergences: u64,
    /// Frames in which `max_replay_ticks` held the prediction back.
    pub capped_frames: u64,
    /// States that could not be read.
    pub unusable_packets: u64,
}

tagged_structs! {
    NcPredictionConfig..=forced_rollback_ticks = {
        let core = PredictionConfig::default();
        Self {
            struct_size: 0,
            buffer_ticks: core.buffer_ticks,
            redundancy: core.redundancy,
            max_replay_ticks: core.max_replay_ticks,
            smoothing_ms: to_milliseconds(core.smoothing),
            snap_m: core.snap_m,
            forced_rollback_ticks: core.forced_rollback_ticks,
        }
    };
    NcPredictionInfo..=unusable_packets;
}

impl System for PredictionClient {
    const ENABLER: &'static str = "nc_prediction_enable";
}

pub(crate) unsafe fn prediction_config(
    config: *const NcPredictionConfig,
) -> Result<PredictionConfig> {
    let (given, mut core) = (arguments::config(config)?, PredictionConfig::default());
    (core.buffer_ticks, core.redundancy) = (given.buffer_ticks, given.redundancy);
    (core.smoothing, core.snap_m) = (milliseconds(given.smoothing_ms), given.snap_m);
    core.max_replay_ticks = given.max_replay_ticks;
    core.forced_rollback_ticks = given.forced_rollback_ticks;
    Ok(core)
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_config_default(
    out: *mut NcPredictionConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Gives a stopped service that has a display the client's side of prediction. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_enable(
    service: *mut NcService,
    config: *const NcPredictionConfig,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, .. }| {
        let core = prediction_config(config)?;
        systems.display.get()?.client.alone()?;
        systems.prediction.enable(|| {
            let client = PredictionClient::new(&definitions.registry, core)?;
            network
                .add_module(client.module(|systems: &mut Systems| systems.prediction.enabled()))?;
            Ok(client)
        })
    })
}

/// Sets one type of input for the ticks from now on. Each call in which a press is set is one press.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_set_input(
    service: *mut NcService,
    input: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { systems, definitions, scratch, .. }| {
        let (client, input) = (systems.any_prediction()?, definitions.component(input)?);
        input.with_values(value, size, scratch, |values| client.set_input_values(input.id, values))
    })
}

/// Ends a step and begins the next: those of a rollback, then the ticks that have come due.
///
/// Each frame, after polling and before `nc_display_update`, call it until `is_due` is 0. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_next_step(
    service: *mut NcService,
    out: *mut NcStep,
    size: usize,
) -> NcStatus {
    answer_tagged(service, out, size, |Service { network, systems, .. }| {
        let step = systems.prediction.get()?.next_step(network, &systems.display.get()?.client);
        systems.stepping = step.is_some().then_some(Side::Client);
        Ok(step.map(|mut step| NcStep::of(&mut step, service)).unwrap_or(NcStep::NONE))
    })
}

/// Fills a struct of `size` bytes with how prediction is doing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_info(
    service: *mut NcService,
    out: *mut NcPredictionInfo,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let client = service.systems.any_prediction()?;
        let stats = client.stats();
        let info = NcPredictionInfo {
            struct_size: 0,
            tick: client.tick().unwrap_or_default().get(),
            controlled: entity_number(client.controlled()),
            time: NcTickTime::of(client.time()),
            lead_ms: stats.lead.as_secs_f64() * 1e3,
            ticks: stats.ticks,
            replayed_ticks: stats.replayed_ticks,
            corrections: stats.corrections,
            rollbacks: stats.rollbacks,
            divergences: stats.divergences,
            capped_frames: stats.capped_frames,
            unusable_packets: stats.unusable_packets,
        };
        write_tagged(info, out, size)
    })
}

/// Lists the predicted entities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_entities(
    service: *mut NcService,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        fill(
            service.systems.any_prediction()?.entities().map(EntityId::to_bits),
            out,
            capacity,
            count,
        )
    })
}

/// As `nc_world_get`, for a predicted component as the newest step left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_get(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
    out: *mut c_void,
    size: usize,
    found: *mut u8,
) -> NcStatus {
    with(service, |Service { systems, definitions, value_arena, .. }| {
        let (client, component) = (&*systems.any_prediction()?, definitions.component(component)?);
        let reading = Reading { entities, count, out, size, found };
        reading.from(component, value_arena, |entity| client.values(entity, component.id))
    })
}

/// As `nc_prediction_get`, between the two newest steps, as poses are shown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_smoothed(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
    out: *mut c_void,
    size: usize,
    found: *mut u8,
) -> NcStatus {
    with(service, |Service { systems, definitions, value_arena, .. }| {
        let (client, component) = (&*systems.any_prediction()?, definitions.component(component)?);
        let reading = Reading { entities, count, out, size, found };
        reading.from(component, value_arena, |entity| client.smoothed_values(entity, component.id))
    })
}

/// Takes the place of `nc_display_poses`: predicted entities come from their steps, with corrections blended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_poses(
    service: *mut NcService,
    out: *mut NcEntityPose,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |Service { systems, riders, .. }| {
        let (client, display) = systems.prediction_and_display()?;
        match riders {
            Some(riders) => NcEntityPose::fill(riders.poses(client, display), out, capacity, count),
            None => NcEntityPose::fill(client.poses(display), out, capacity, count),
        }
    })
}

/// Takes the place of `nc_display_poses_of`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_poses_of(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    out: *mut NcEntityPose,
) -> NcStatus {
    with(service, |Service { systems, riders, .. }| {
        let (client, display) = systems.prediction_and_display()?;
        let pose = |entity| match &*riders {
            Some(riders) => riders.pose(client, display, entity),
            None => client.pose(display, entity),
        };
        map(entities, count, out, |bits| NcEntityPose::of(bits, pose))
    })
}
