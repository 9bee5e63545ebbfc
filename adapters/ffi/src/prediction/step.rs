//! What the game's step function can do, on either side.

use std::ffi::c_void;

use netcore::replication::{EntityId, PrefabId};

use super::stage::{NcStep, NcTickTime, Stage, Tools, with_stage, with_step};
use crate::arguments::{each, fill, inputs, map, output};
use crate::replication::{Reading, Writing, each_entity, entity};
use crate::{NcEntityPose, NcStatus};

/// Lists the entities that have a predicted component. Both sides get the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_entities(
    step: *const NcStep,
    component: u32,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_stage(step, |Stage { step, tools: Tools { definitions, scratch, .. } }| {
        scratch.reset();
        let mut entities = bumpalo::collections::Vec::new_in(scratch);
        step.each_entity(definitions.component(component)?.id, |_, entity| {
            entities.push(entity.to_bits());
            Ok(())
        })?;
        fill(entities.into_iter(), out, capacity, count)
    })
}

/// As `nc_world_get`. A client reads what it does not predict as it is on display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_get(
    step: *const NcStep,
    component: u32,
    entities: *const u64,
    count: usize,
    out: *mut c_void,
    size: usize,
    found: *mut u8,
) -> NcStatus {
    with_stage(step, |Stage { step, tools: Tools { definitions, value_arena, .. } }| {
        let component = definitions.component(component)?;
        let reading = Reading { entities, count, out, size, found };
        reading.from(component, value_arena, |entity| step.values(entity, component.id))
    })
}

/// As `nc_step_get`, for the entities' input. One that nothing controls has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_inputs(
    step: *const NcStep,
    input: u32,
    entities: *const u64,
    count: usize,
    out: *mut c_void,
    size: usize,
    found: *mut u8,
) -> NcStatus {
    with_stage(step, |Stage { step, tools: Tools { definitions, input_arena, .. } }| {
        let input = definitions.component(input)?;
        let reading = Reading { entities, count, out, size, found };
        reading.from(input, input_arena, |entity| step.input_values(entity, input.id))
    })
}

/// Gives the time at which each entity's player saw the world when giving this input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_view_times(
    step: *const NcStep,
    entities: *const u64,
    count: usize,
    out: *mut NcTickTime,
) -> NcStatus {
    with_step(step, |step| {
        map(entities, count, out, |bits| {
            NcTickTime::of(EntityId::from_bits(bits).and_then(|entity| step.view_time(entity)))
        })
    })
}

/// Gives each entity's prefab, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_prefabs(
    step: *const NcStep,
    entities: *const u64,
    count: usize,
    out: *mut i32,
) -> NcStatus {
    with_step(step, |step| {
        let prefab = |bits| step.prefab(EntityId::from_bits(bits)?);
        map(entities, count, out, |bits| prefab(bits).map_or(-1, |prefab| prefab.get().into()))
    })
}

/// Adds or replaces a predicted component of each entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_set(
    step: *const NcStep,
    component: u32,
    entities: *const u64,
    count: usize,
    values: *const c_void,
    size: usize,
) -> NcStatus {
    with_stage(step, |Stage { step, tools: Tools { definitions, scratch, .. } }| {
        let component = definitions.component(component)?;
        let writing = Writing { entities, count, values, size };
        writing
            .to(component, scratch, |entity, values| step.set_values(entity, component.id, values))
    })
}

/// Removes a predicted component from each entity that has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_remove(
    step: *const NcStep,
    component: u32,
    entities: *const u64,
    count: usize,
) -> NcStatus {
    with_stage(step, |Stage { step, tools: Tools { definitions, .. } }| {
        let id = definitions.component(component)?.id;
        each_entity(entities, count, |entity| Ok(step.remove(entity, id).map(drop)?))
    })
}

/// Says where entities without a parent are to be shown. Do it in every step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_set_poses(
    step: *const NcStep,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with_step(step, |step| {
        each(inputs(poses, count, "poses")?, |item| {
            Ok(step.set_pose(entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// As `nc_step_set_poses`, but they are shown nowhere between the old place and the new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_teleport(
    step: *const NcStep,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with_step(step, |step| {
        each(inputs(poses, count, "poses")?, |item| {
            Ok(step.teleport(entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// Makes an entity for the owner of `by`, who has it at once, under a local id.
///
/// `key` matches the client's spawn to the server's, so take it from predicted state, such as a count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_spawn(
    step: *const NcStep,
    prefab: u16,
    by: u64,
    key: u16,
    out: *mut u64,
) -> NcStatus {
    with_step(step, |step| {
        let out = output(out, "out")?;
        out.write(step.spawn(PrefabId::new(prefab), entity(by)?, key)?.to_bits());
        Ok(())
    })
}

/// Ends entities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_despawn(
    step: *const NcStep,
    entities: *const u64,
    count: usize,
) -> NcStatus {
    with_step(step, |step| each_entity(entities, count, |entity| Ok(step.despawn(entity)?)))
}
