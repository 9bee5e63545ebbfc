//! The server's entities, their poses, owners and parents.

use netcore::ClientId;
use netcore::replication::{EntityId, PrefabId, RoomId};

use super::entity::{each_entity, entity, entity_number};
use super::world::with_world;
use super::{NcEntityInfo, NcEntityPose};
use crate::arguments::{each, fill, inputs, map, outputs};
use crate::service::{client_number, client_or_none};
use crate::{NcService, NcStatus};

/// Makes `count` entities at the origin of room 0. Where one cannot be made, `out` gets 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_spawn(
    service: *mut NcService,
    prefab: u16,
    out: *mut u64,
    count: usize,
) -> NcStatus {
    with_world(service, |server| {
        each(outputs(out, count, "out")?, |slot| {
            let slot = slot.write(0);
            *slot = server.spawn(PrefabId::new(prefab))?.to_bits();
            Ok(())
        })
    })
}

/// Makes an entity for each of a level's own objects, which clients bind and do not build.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_bind(
    service: *mut NcService,
    prefab: u16,
    room: u32,
    placements: *const u64,
    count: usize,
    out: *mut u64,
) -> NcStatus {
    with_world(service, |server| {
        let pairs =
            inputs(placements, count, "placements")?.iter().zip(outputs(out, count, "out")?);
        each(pairs, |(&placement, slot)| {
            let slot = slot.write(0);
            *slot = server.bind(PrefabId::new(prefab), RoomId::new(room), placement)?.to_bits();
            Ok(())
        })
    })
}

/// Finds the entity that is bound to each placement, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_placed(
    service: *mut NcService,
    room: u32,
    placements: *const u64,
    count: usize,
    out: *mut u64,
) -> NcStatus {
    with_world(service, |server| {
        map(placements, count, out, |placement| {
            entity_number(server.placed(RoomId::new(room), placement))
        })
    })
}

/// Ends entities, and all their descendants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_despawn(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
) -> NcStatus {
    with_world(service, |server| each_entity(entities, count, |entity| Ok(server.despawn(entity)?)))
}

/// Lists the entities, in no particular order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_entities(
    service: *mut NcService,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_world(service, |server| {
        fill(server.entities().map(EntityId::to_bits), out, capacity, count)
    })
}

/// Describes each entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_describe(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    out: *mut NcEntityInfo,
) -> NcStatus {
    with_world(service, |server| {
        let describe = |entity: EntityId| {
            Some(NcEntityInfo {
                entity: entity.to_bits(),
                prefab: server.prefab(entity)?.get(),
                owner: client_number(server.owner(entity)),
                parent: entity_number(server.parent(entity)),
                local_pose: server.pose(entity).unwrap_or_default().into(),
                room: server.room(entity)?.get(),
                ..NcEntityInfo::default()
            })
        };
        map(entities, count, out, |bits| {
            EntityId::from_bits(bits).and_then(describe).unwrap_or_default()
        })
    })
}

/// Says where entities are now. Until it is told otherwise, each stands still there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_poses(
    service: *mut NcService,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with_world(service, |server| {
        each(inputs(poses, count, "poses")?, |item| {
            Ok(server.set_pose(entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// As `nc_world_set_poses`, but clients show them nowhere between the old place and the new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_teleport(
    service: *mut NcService,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with_world(service, |server| {
        each(inputs(poses, count, "poses")?, |item| {
            Ok(server.teleport(entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// Moves entities and their descendants to another room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_room(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    room: u32,
) -> NcStatus {
    with_world(service, |server| {
        each_entity(entities, count, |entity| Ok(server.set_room(entity, RoomId::new(room))?))
    })
}

/// Gives entities to a connected client, or with 0 to nobody.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_owner(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    client: u64,
) -> NcStatus {
    with_world(service, |server| {
        each_entity(entities, count, |entity| Ok(server.set_owner(entity, client_or_none(client))?))
    })
}

/// Gives an entity to a client as its player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_player(
    service: *mut NcService,
    player: u64,
    client: u64,
) -> NcStatus {
    with_world(service, |server| Ok(server.set_player(entity(player)?, ClientId::new(client))?))
}

/// Attaches entities to another, or with 0 frees them. Set their poses in the same tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_parent(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    parent: u64,
) -> NcStatus {
    with_world(service, |server| {
        each_entity(entities, count, |entity| {
            Ok(server.set_parent(entity, EntityId::from_bits(parent))?)
        })
    })
}
