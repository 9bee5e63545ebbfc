//! What can be hit, and where it was.

use std::mem::MaybeUninit;

use netcore::Tick;
use netcore::hit::{Hitbox, Shape};

use super::{Hits, NcHitWorld};
use crate::arguments::{choose, each, inputs, map};
use crate::handle::{borrow, with};
use crate::replication::{each_entity, entity};
use crate::status::{Result, invalid};
use crate::{NcEntityPose, NcPose, NcService, NcStatus, NcTickTime};

/// A solid, in its own space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcShape {
    /// A ball of `radius_m` about the origin.
    Sphere,
    /// All within `radius_m` of the line from `from` to `to`.
    Capsule,
    /// A box of `half_extents_m` about the origin.
    Cuboid,
}

/// One of the shapes in which an entity can be hit.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcHitbox {
    /// Its form.
    pub shape: MaybeUninit<NcShape>,
    /// A sphere's or a capsule's radius.
    pub radius_m: f32,
    /// The centre of one end of a capsule.
    pub from: [f32; 3],
    /// The centre of the other.
    pub to: [f32; 3],
    /// Half of each side of a box.
    pub half_extents_m: [f32; 3],
    /// Where the shape is, in the entity's space.
    pub offset: NcPose,
    /// What a shot's damage is multiplied by. With 0 it stops shots and takes no harm.
    pub multiplier: f32,
    /// A bit for each layer that it is on. 0 stands for the lowest.
    pub layers: u32,
    /// The game's number for it, which a hit reports.
    pub part: u16,
}

unsafe fn convert(given: *const NcHitbox, count: usize, hitboxes: &mut Vec<Hitbox>) -> Result {
    hitboxes.clear();
    each(inputs(given, count, "hitboxes")?, |given| {
        let &NcHitbox { radius_m, from, to, half_extents_m, .. } = given;
        let shapes = [
            (NcShape::Sphere, Shape::Sphere { radius_m }),
            (NcShape::Capsule, Shape::Capsule { from, to, radius_m }),
            (NcShape::Cuboid, Shape::Cuboid { half_extents_m }),
        ];
        let hitbox =
            Hitbox::new(choose(given.shape, "shape", &shapes)?).with_offset(given.offset.into());
        hitboxes.push(
            hitbox
                .with_part(given.part)
                .with_multiplier(given.multiplier)
                .with_layers(given.layers.max(1)),
        );
        Ok(())
    })
}

/// Adds entities that all have these hitboxes. One that is there starts afresh, without a past.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_insert(
    hits: *mut NcHitWorld,
    entities: *const u64,
    count: usize,
    hitboxes: *const NcHitbox,
    hitbox_count: usize,
) -> NcStatus {
    with(hits, |hits| {
        convert(hitboxes, hitbox_count, &mut hits.hitboxes)?;
        each_entity(entities, count, |entity| Ok(hits.world.insert(entity, &hits.hitboxes)?))
    })
}

/// Gives entities other hitboxes from `tick` on. An attack that looks further back meets the old ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_reshape(
    hits: *mut NcHitWorld,
    tick: u32,
    entities: *const u64,
    count: usize,
    hitboxes: *const NcHitbox,
    hitbox_count: usize,
) -> NcStatus {
    with(hits, |hits| {
        convert(hitboxes, hitbox_count, &mut hits.hitboxes)?;
        each_entity(entities, count, |entity| {
            Ok(hits.world.reshape(Tick::new(tick), entity, &hits.hitboxes)?)
        })
    })
}

/// Removes those of the entities that are there, from the past too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_remove(
    hits: *mut NcHitWorld,
    entities: *const u64,
    count: usize,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        each_entity(entities, count, |entity| {
            world.remove(entity);
            Ok(())
        })
    })
}

/// Says where entities are in the world at the end of `tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_record(
    hits: *mut NcHitWorld,
    tick: u32,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        each(inputs(poses, count, "poses")?, |item| {
            Ok(world.record(Tick::new(tick), entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// As `nc_hits_record`, but they can be hit nowhere between the old place and the new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_teleport(
    hits: *mut NcHitWorld,
    tick: u32,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        each(inputs(poses, count, "poses")?, |item| {
            Ok(world.teleport(Tick::new(tick), entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// Records every pose as a server's world has it in the current tick, and removes what is despawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_record_world(
    hits: *mut NcHitWorld,
    service: *mut NcService,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        borrow(service, |service| {
            let tick = service
                .tick()
                .ok_or_else(|| NcStatus::InvalidState.because("no server is running"))?;
            Ok(world.record_all(tick, &service.systems.world.get()?.server)?)
        })
    })
}

/// Gives each entity's pose at a past time. For one that had none, all is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_poses_at(
    hits: *mut NcHitWorld,
    time: *const NcTickTime,
    entities: *const u64,
    count: usize,
    out: *mut NcEntityPose,
) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        let time = crate::arguments::input(time, "time")?
            .get()?
            .ok_or_else(|| invalid("`time` is not set"))?;
        map(entities, count, out, |bits| {
            NcEntityPose::of(bits, |entity| world.history(entity)?.at(time))
        })
    })
}

/// Forgets all poses and earlier hitboxes, for a server whose ticks begin again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_hits_forget_past(hits: *mut NcHitWorld) -> NcStatus {
    with(hits, |Hits { world, .. }| {
        world.forget_past();
        Ok(())
    })
}
