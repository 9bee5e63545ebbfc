//! Puts riders into the cabins that they have entered, and lets out those that have left.

use super::Worker;
use crate::mesh::Cabin;
use crate::replication::{Axis, EntityId, Pose, ReplicationServer, RoomId};

/// An entity that has a cabin, be it a ghost or not.
struct Carrier<'a> {
    entity: EntityId,
    room: Option<RoomId>,
    pose: Pose,
    cabin: &'a Cabin,
}

impl Worker {
    pub(super) fn board_cabins(&mut self) {
        let (cabins, world, up) =
            (self.config.atlas.cabins(), &mut self.mirror.world, self.config.replication.up);
        if cabins.is_empty() {
            return;
        }
        let cabin_of =
            |world: &ReplicationServer, handle| self.config.atlas.cabin_of(world.prefab_at(handle));
        // Sorted along a level axis, so that a rider looks only at those that are abreast of it.
        let axis = usize::from(up == Axis::X);
        let carrier = |handle| {
            let (entity, cabin) = (world.id_at(handle)?, cabin_of(world, handle)?);
            Some(Carrier {
                entity,
                room: world.room(entity),
                pose: world.world_pose(entity)?.0,
                cabin,
            })
        };
        let mut carriers: Vec<_> = (0..world.handles()).filter_map(carrier).collect();
        carriers.sort_unstable_by(|a, b| a.pose.position[axis].total_cmp(&b.pose.position[axis]));
        let reach_m = cabins.iter().map(Cabin::reach_m).fold(0.0, f32::max);

        for handle in 0..world.handles() * usize::from(!carriers.is_empty()) {
            let (prefab, parent) = (world.prefab_at(handle), world.parent_at(handle));
            let rides = |cabin: &Cabin| cabin.riders.contains(&prefab);
            // A parent that the game has chosen for another reason is left alone.
            let is_free = parent.map_or(cabins.iter().any(rides), |parent| {
                cabin_of(world, parent).is_some_and(rides)
            });
            // A step cannot move a child.
            let is_predicted =
                |entity: &EntityId| world.predicted_entities().binary_search(entity).is_ok();
            let Some(entity) =
                world.own_id_at(handle).filter(|entity| is_free && !is_predicted(entity))
            else {
                continue;
            };
            let Some((pose, _)) = world.world_pose(entity) else { continue };
            let (current, room, along) = (
                parent.and_then(|parent| world.id_at(parent)),
                world.room(entity),
                pose.position[axis],
            );
            let first =
                carriers.partition_point(|carrier| carrier.pose.position[axis] < along - reach_m);
            let abreast = carriers[first..]
                .iter()
                .take_while(|carrier| carrier.pose.position[axis] <= along + reach_m);
            let holds = |carrier: &&Carrier<'_>| {
                let margin_m =
                    if current == Some(carrier.entity) { carrier.cabin.margin_m } else { 0.0 };
                let is_inside = || {
                    carrier
                        .cabin
                        .bounds
                        .contains(pose.relative_to(carrier.pose, up).position, margin_m)
                };
                carrier.entity != entity
                    && carrier.room == room
                    && rides(carrier.cabin)
                    && is_inside()
            };
            // The smallest, such as a bus on a ferry; and of equals, the one that it is in.
            let rank = |carrier: &&Carrier<'_>| {
                (carrier.cabin.reach_m().to_bits(), current != Some(carrier.entity))
            };
            let best = abreast.filter(holds).min_by_key(rank);
            let chosen = best.map(|carrier| carrier.entity);
            if chosen != current && world.set_parent(entity, chosen).is_ok() {
                world
                    .set_pose(
                        entity,
                        best.map_or(pose, |carrier| pose.relative_to(carrier.pose, up)),
                    )
                    .ok();
            }
        }
    }
}
