//! A client's entities, as of the time on display.

use std::ffi::c_void;

use bumpalo::Bump;
use netcore::city::CityClient;
use netcore::replication::{DisplayConfig, EntityId, ReplicationClient};

use super::entity::{Reading, entity_number};
use super::{NcEntityInfo, NcEntityPose};
use crate::arguments::{
    self, fill, map, milliseconds, tagged_structs, to_milliseconds, write_defaults, write_tagged,
};
use crate::handle::with;
use crate::protocol::arena;
use crate::service::{Held, Service, System, Systems, client_number};
use crate::status::Result;
use crate::{NcService, NcStatus};

/// How a client shows what it gets. Start from `nc_display_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcDisplayConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How long after it usually arrives a tick is shown. Default: 100.
    pub buffer_ms: u32,
    /// How far past the newest tick entities move on when the stream stops. Default: 250.
    pub max_extrapolation_ms: u32,
    /// The most entities to hold. A client that is sent more leaves. Default: 262,144.
    pub max_entities: u32,
}

/// A display at one moment.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcDisplayInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// The tick on display.
    pub tick: u32,
    /// How much of that tick has passed, from 0 up to 1.
    pub tick_fraction: f64,
    /// How far the display runs behind the server.
    pub delay_ms: f64,
    /// Ticks of which every packet arrived before the next tick's.
    pub whole_ticks: u64,
    /// Ticks in which the server's budget kept something back.
    pub cut_ticks: u64,
    /// Packets that could not be used, and made the client ask for everything afresh.
    pub unusable_packets: u64,
    /// Entities' events that were dropped.
    pub dropped_events: u64,
    /// How many entities are shown.
    pub entities: u32,
    /// The client's room.
    pub room: u32,
    /// Whether the stream has begun, so that it has a tick and a room.
    pub has_begun: u8,
    /// Whether it has all that there was when it entered the room.
    pub is_complete: u8,
    /// Whether it is past the newest tick that has arrived.
    pub is_extrapolating: u8,
}

tagged_structs! {
    NcDisplayConfig..=max_entities = {
        let core = DisplayConfig::default();
        Self {
            struct_size: 0,
            buffer_ms: to_milliseconds(core.buffer),
            max_extrapolation_ms: to_milliseconds(core.max_extrapolation),
            max_entities: core.max_entities as u32,
        }
    };
    NcDisplayInfo..=is_extrapolating;
}

pub(crate) struct Display {
    pub(crate) client: Held<ReplicationClient, CityClient>,
    /// What the latest events point to.
    pub(super) arena: Bump,
}

impl Display {
    pub(crate) fn new(client: Held<ReplicationClient, CityClient>) -> Self {
        Self { client, arena: arena() }
    }
}

impl System for Display {
    const ENABLER: &'static str = "nc_display_enable";
}

/// Runs the body of an exported function on the display alone.
#[inline]
pub(super) unsafe fn with_display(
    service: *mut NcService,
    body: impl FnOnce(&mut ReplicationClient) -> Result,
) -> NcStatus {
    with(service, |service| body(&mut service.systems.display.get()?.client))
}

pub(crate) unsafe fn display_config(config: *const NcDisplayConfig) -> Result<DisplayConfig> {
    let (given, mut core) = (arguments::config(config)?, DisplayConfig::default());
    core.buffer = milliseconds(given.buffer_ms);
    core.max_extrapolation = milliseconds(given.max_extrapolation_ms);
    core.max_entities = given.max_entities as usize;
    Ok(core)
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_config_default(
    out: *mut NcDisplayConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Gives a stopped service the client's side of replication. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_enable(
    service: *mut NcService,
    config: *const NcDisplayConfig,
) -> NcStatus {
    with(service, |service| {
        let core = display_config(config)?;
        service.systems.display.enable(|| {
            let client = ReplicationClient::new(&service.definitions.registry, core)?;
            service.network.add_module(
                client.module(|systems: &mut Systems| &mut *systems.display.enabled().client),
            )?;
            Ok(Display::new(Held::Alone(client)))
        })
    })
}

/// Moves the display on to now. Call it once a frame, after polling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_update(service: *mut NcService) -> NcStatus {
    with(service, |service| {
        service.systems.display.get()?.client.alone()?.update(&service.network);
        Ok(())
    })
}

/// Despawns every entity, as after a connection has ended. The next update reports them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_clear(service: *mut NcService) -> NcStatus {
    with_display(service, |client| {
        client.clear();
        Ok(())
    })
}

/// Fills a struct of `size` bytes with how the display is doing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_info(
    service: *mut NcService,
    out: *mut NcDisplayInfo,
    size: usize,
) -> NcStatus {
    with_display(service, |client| {
        let (stats, time) = (client.stats(), client.display_time());
        let info = NcDisplayInfo {
            struct_size: 0,
            tick: time.map_or(0, |time| time.tick().get()),
            tick_fraction: time.map_or(0.0, |time| time.fraction()),
            delay_ms: stats.delay.as_secs_f64() * 1e3,
            whole_ticks: stats.whole_ticks,
            cut_ticks: stats.cut_ticks,
            unusable_packets: stats.unusable_packets,
            dropped_events: stats.dropped_events,
            entities: client.entity_count() as u32,
            room: client.room().unwrap_or_default().get(),
            has_begun: time.is_some().into(),
            is_complete: client.is_complete().into(),
            is_extrapolating: stats.is_extrapolating.into(),
        };
        write_tagged(info, out, size)
    })
}

/// Lists every pose, in world space. A child whose parent has not come has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_poses(
    service: *mut NcService,
    out: *mut NcEntityPose,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_display(service, |client| NcEntityPose::fill(client.poses(), out, capacity, count))
}

/// Gives the pose of each of these entities, in world space. For one that has none, all is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_poses_of(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    out: *mut NcEntityPose,
) -> NcStatus {
    with_display(service, |client| {
        map(entities, count, out, |bits| NcEntityPose::of(bits, |entity| client.pose(entity)))
    })
}

/// Lists the entities that are shown, in no particular order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_entities(
    service: *mut NcService,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_display(service, |client| {
        fill(client.entities().map(EntityId::to_bits), out, capacity, count)
    })
}

/// Describes each entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_describe(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    out: *mut NcEntityInfo,
) -> NcStatus {
    with_display(service, |client| {
        let describe = |entity: EntityId| {
            Some(NcEntityInfo {
                entity: entity.to_bits(),
                prefab: client.prefab(entity)?.get(),
                owner: client_number(client.owner(entity)),
                parent: entity_number(client.parent(entity)),
                local_pose: client.local_pose(entity).unwrap_or_default().into(),
                room: client.room().unwrap_or_default().get(),
                is_owner: client.is_owner(entity).into(),
                is_local_player: client.is_local_player(entity).into(),
            })
        };
        map(entities, count, out, |bits| {
            EntityId::from_bits(bits).and_then(describe).unwrap_or_default()
        })
    })
}

/// Finds the entity that is bound to each placement, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_placed(
    service: *mut NcService,
    placements: *const u64,
    count: usize,
    out: *mut u64,
) -> NcStatus {
    with_display(service, |client| {
        map(placements, count, out, |placement| entity_number(client.placed(placement)))
    })
}

/// As `nc_world_get`, at the time on display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_get(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
    out: *mut c_void,
    size: usize,
    found: *mut u8,
) -> NcStatus {
    with(service, |Service { systems, definitions, value_arena, .. }| {
        let (client, component) =
            (&systems.display.get()?.client, definitions.component(component)?);
        let reading = Reading { entities, count, out, size, found };
        reading.from(component, value_arena, |entity| client.values(entity, component.id))
    })
}
