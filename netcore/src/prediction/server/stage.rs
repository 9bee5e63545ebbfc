//! The server's side of a step, which works on the replicated world itself.

use super::PredictionServer;
use super::control::find_control;
use crate::prediction::format::{Format, Write};
use crate::prediction::step::{KEY_IN_USE, Stage};
use crate::replication::schema::Census;
use crate::replication::{
    ComponentId, EntityId, FieldReader, Pose, PrefabId, ReplicationError, ReplicationServer,
};
use crate::service::ClientId;

/// An entity that its owner has predicted, and knows by an id of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spawn {
    pub(super) entity: EntityId,
    pub(super) local_id: EntityId,
    pub(super) owner: ClientId,
    /// Whether the owner's latest state had room for it.
    pub(super) was_sent: bool,
}

pub(super) fn find_spawn(spawns: &[Spawn], entity: EntityId) -> Result<usize, usize> {
    spawns.binary_search_by_key(&entity, |spawn| spawn.entity)
}

pub(in crate::prediction) struct ServerStage<'a> {
    pub(super) server: &'a mut PredictionServer,
    pub(in crate::prediction) world: &'a mut ReplicationServer,
}

impl Stage for ServerStage<'_> {
    fn format(&self) -> &Format {
        &self.server.format
    }

    fn frame(&self, entity: EntityId) -> Option<(&[u64], &dyn Census)> {
        let control = &self.server.controls[find_control(&self.server.controls, entity).ok()?];
        Some((control.input()?, self.world.census()))
    }

    fn append_entities(&mut self, place: usize) {
        let (PredictionServer { list, spawns, .. }, world) = (&mut *self.server, &*self.world);
        let has_it = |&entity: &EntityId| world.predicted_rows(entity).any(|row| row.0 == place);
        let first = list.len();
        list.extend(world.predicted_entities().iter().copied().filter(has_it));
        // A client goes by its own ids for what it has spawned.
        list[first..].sort_unstable_by_key(|&entity| {
            find_spawn(spawns, entity).map_or(entity, |index| spawns[index].local_id)
        });
    }

    fn list(&mut self) -> &mut Vec<EntityId> {
        &mut self.server.list
    }

    fn prefab(&self, entity: EntityId) -> Option<PrefabId> {
        self.world.prefab(entity)
    }

    fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>> {
        self.world.values(entity, component)
    }

    fn store(
        &mut self,
        entity: EntityId,
        place: usize,
        write: Write<'_>,
    ) -> Result<(), ReplicationError> {
        self.world.store(entity, self.server.format.registry.components[place].id, write)
    }

    fn remove(&mut self, entity: EntityId, place: usize) -> Result<bool, ReplicationError> {
        self.world.remove(entity, self.server.format.registry.components[place].id)
    }

    fn place(
        &mut self,
        entity: EntityId,
        pose: Pose,
        is_teleport: bool,
    ) -> Result<(), ReplicationError> {
        match (self.world.parent(entity), is_teleport) {
            (Some(_), _) => Err(ReplicationError::Invalid("a step cannot move a child")),
            (None, true) => self.world.teleport(entity, pose),
            (None, false) => self.world.set_pose(entity, pose),
        }
    }

    fn is_predicted_spawn(&self, entity: EntityId) -> bool {
        find_spawn(&self.server.spawns, entity).is_ok()
    }

    fn spawn(
        &mut self,
        prefab: PrefabId,
        by: EntityId,
        local_id: EntityId,
    ) -> Result<EntityId, ReplicationError> {
        let (spawns, world) = (&mut self.server.spawns, &mut *self.world);
        let (room, owner) =
            (world.room(by).ok_or(ReplicationError::NoEntity(by))?, world.owner(by));
        let clashes = |spawn: &Spawn| {
            (spawn.local_id, Some(spawn.owner)) == (local_id, owner)
                && world.is_spawned(spawn.entity)
        };
        if spawns.iter().any(clashes) {
            return Err(KEY_IN_USE);
        }
        let entity = world.spawn(prefab)?;
        world.set_room(entity, room)?;
        if let Some(owner) = owner {
            world.set_owner(entity, Some(owner))?;
            world.withhold_from_owner(entity, true);
            let index = spawns.partition_point(|spawn| spawn.entity < entity);
            spawns.insert(index, Spawn { entity, local_id, owner, was_sent: false });
        }
        Ok(entity)
    }

    fn despawn(&mut self, entity: EntityId) -> Result<(), ReplicationError> {
        self.world.despawn(entity)
    }
}
