use std::ffi::c_void;

use super::entity::{Reading, Writing, each_entity};
use crate::handle::with;
use crate::service::Service;
use crate::{NcService, NcStatus};

/// Adds or replaces a component of each entity, from `count` structs of `size` bytes.
///
/// Only the fields whose quantised values have changed are sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
    values: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { systems, definitions, scratch, .. }| {
        let (server, component) =
            (&mut systems.world.get()?.server, definitions.component(component)?);
        let writing = Writing { entities, count, values, size };
        writing.to(component, scratch, |entity, values| {
            server.set_values(entity, component.id, values)
        })
    })
}

/// Reads a component of each entity, as it was quantised, into `count` structs of `size` bytes.
///
/// `found` gets a flag for each. If it is null, an entity without the component is an error. What
/// the structs point to lasts until the next call that reads components.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_get(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
    out: *mut c_void,
    size: usize,
    found: *mut u8,
) -> NcStatus {
    with(service, |Service { systems, definitions, value_arena, .. }| {
        let (server, component) = (&systems.world.get()?.server, definitions.component(component)?);
        let reading = Reading { entities, count, out, size, found };
        reading.from(component, value_arena, |entity| server.values(entity, component.id))
    })
}

/// Removes a component from each entity that has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_remove(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
) -> NcStatus {
    with(service, |Service { systems, definitions, .. }| {
        let (server, id) = (&mut systems.world.get()?.server, definitions.component(component)?.id);
        each_entity(entities, count, |entity| Ok(server.remove(entity, id).map(drop)?))
    })
}
