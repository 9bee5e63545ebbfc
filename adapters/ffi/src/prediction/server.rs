use std::ffi::c_void;

use netcore::prediction::{InputConfig, PredictionServer};
use netcore::replication::EntityId;
use netcore::{ClientId, Side};

use super::NcStep;
use crate::arguments::{
    self, milliseconds, tagged_structs, to_milliseconds, write_defaults, write_tagged,
};
use crate::handle::{answer_tagged, with};
use crate::replication::{Writing, each_entity, entity_number};
use crate::service::{Service, System, Systems};
use crate::status::Result;
use crate::{NcService, NcStatus};

/// How a server takes input. Start from `nc_input_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcInputConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How far from the current tick an input may be stamped, from 2 to 1,024. Default: 64.
    pub buffer_ticks: u32,
    /// How long the newest input stands in for missing ones. Default: 250.
    pub repeat_ms: u32,
    /// How many packets of input a client may send for each tick. Default: 4.
    pub max_packets_per_tick: u32,
}

/// How one client's input is doing. All is zero until it has controlled or predicted something.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcInputStats {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Entities that it should predict but does not, because their state fits no datagram.
    pub unpredicted_entities: u32,
    /// The entity that its input goes to, or 0.
    pub controlled: u64,
    /// How long before its tick the latest packet came.
    pub lead_ticks: f64,
    /// Ticks that had their own input in time.
    pub timely_ticks: u64,
    /// Ticks for which an earlier input stood in.
    pub missed_ticks: u64,
    /// Ticks whose input the validator turned down.
    pub rejected_ticks: u64,
    /// Packets that were stamped too far ahead or behind.
    pub untimely_packets: u64,
    /// Packets for an entity that the client does not control.
    pub foreign_packets: u64,
    /// Packets over the rate limit.
    pub rate_limited_packets: u64,
    /// Packets that could not be read.
    pub malformed_packets: u64,
}

tagged_structs! {
    NcInputConfig..=max_packets_per_tick = {
        let core = InputConfig::default();
        Self {
            struct_size: 0,
            buffer_ticks: core.buffer_ticks,
            repeat_ms: to_milliseconds(core.repeat),
            max_packets_per_tick: core.max_packets_per_tick,
        }
    };
    NcInputStats..=malformed_packets;
}

impl System for PredictionServer {
    const ENABLER: &'static str = "nc_input_enable";
}

pub(crate) unsafe fn input_config(config: *const NcInputConfig) -> Result<InputConfig> {
    let (given, mut core) = (arguments::config(config)?, InputConfig::default());
    (core.buffer_ticks, core.repeat) = (given.buffer_ticks, milliseconds(given.repeat_ms));
    core.max_packets_per_tick = given.max_packets_per_tick;
    Ok(core)
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_config_default(out: *mut NcInputConfig, size: usize) -> NcStatus {
    write_defaults(out, size)
}

/// Gives a stopped service that has a world the server's side of prediction. `config` may be null.
///
/// In each tick call `nc_input_step`, the game's step, `nc_input_send` and `nc_world_send`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_enable(
    service: *mut NcService,
    config: *const NcInputConfig,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, .. }| {
        let core = input_config(config)?;
        systems.world.get()?.server.alone()?;
        systems.input.enable(|| {
            let server = PredictionServer::new(&definitions.registry, core)?;
            network.add_module(server.module(|systems: &mut Systems| systems.input.enabled()))?;
            Ok(server)
        })
    })
}

/// Sends a client's input to an entity that it owns, or with 0 to none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_set_control(
    service: *mut NcService,
    client: u64,
    entity: u64,
) -> NcStatus {
    with(service, |Service { systems, .. }| {
        let (server, world) = systems.input_and_world()?;
        Ok(server.set_control(world, ClientId::new(client), EntityId::from_bits(entity))?)
    })
}

/// Sets an input of entities that the server drives, such as bots. It stays, but for its presses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_drive(
    service: *mut NcService,
    input: u32,
    entities: *const u64,
    count: usize,
    values: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { systems, definitions, scratch, .. }| {
        let (server, input) = (systems.any_input()?, definitions.component(input)?);
        let writing = Writing { entities, count, values, size };
        writing.to(input, scratch, |entity, values| server.drive_values(entity, input.id, values))
    })
}

/// Leaves entities without input, whether a client controlled them or the server drove them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_release(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
) -> NcStatus {
    with(service, |service| {
        let server = service.systems.any_input()?;
        each_entity(entities, count, |entity| {
            server.release(entity);
            Ok(())
        })
    })
}

/// Begins the step that makes the server's current tick, in a struct of `size` bytes. `nc_input_send` ends it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_step(
    service: *mut NcService,
    out: *mut NcStep,
    size: usize,
) -> NcStatus {
    answer_tagged(service, out, size, |Service { network, systems, .. }| {
        let step = NcStep::of(&mut systems.server_step(network)?, service);
        systems.stepping = Some(Side::Server);
        Ok(step)
    })
}

/// Queues each client's state of the current tick. Call it before `nc_world_send`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_send(service: *mut NcService) -> NcStatus {
    with(service, |Service { network, systems, .. }| {
        if systems.node().is_none() {
            systems.input.get()?.send(network, &mut systems.world.get()?.server);
        }
        systems.stepping = None;
        Ok(())
    })
}

/// Fills a struct of `size` bytes with how a client's input is doing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_input_stats(
    service: *mut NcService,
    client: u64,
    out: *mut NcInputStats,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let (server, client) = (service.systems.any_input()?, ClientId::new(client));
        let core = server.stats(client).unwrap_or_default();
        let stats = NcInputStats {
            struct_size: 0,
            unpredicted_entities: core.unpredicted_entities as u32,
            controlled: entity_number(server.controlled(client)),
            lead_ticks: core.lead_ticks,
            timely_ticks: core.timely_ticks,
            missed_ticks: core.missed_ticks,
            rejected_ticks: core.rejected_ticks,
            untimely_packets: core.untimely_packets,
            foreign_packets: core.foreign_packets,
            rate_limited_packets: core.rate_limited_packets,
            malformed_packets: core.malformed_packets,
        };
        write_tagged(stats, out, size)
    })
}
