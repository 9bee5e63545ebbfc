//! What a game tells the server about its entities.

use super::ReplicationServer;
use crate::replication::schema::Census;
use crate::replication::schema::builtin::{Owner, Parent};
use crate::replication::{
    ComponentId, EntityId, FieldReader, FieldWriter, Motion, Pose, PrefabId, Relevance, Replicated,
    ReplicationError, RoomId, Value, ValueError,
};

/// Entities.
impl ReplicationServer {
    /// A new entity at the origin of the default room, without components.
    pub fn spawn(&mut self, prefab: PrefabId) -> Result<EntityId, ReplicationError> {
        self.world.spawn(self.world.registry.prefab_place(prefab)?)
    }

    /// A new entity for an object that a room's level already has, under a number that never changes.
    ///
    /// Clients are told to bind their own copy of the object, and not to build one.
    pub fn bind(
        &mut self,
        prefab: PrefabId,
        room: RoomId,
        placement: u64,
    ) -> Result<EntityId, ReplicationError> {
        if self.placed(room, placement).is_some() {
            return Err(ReplicationError::Invalid("a placement is bound to one entity at a time"));
        }
        let entity = self.spawn(prefab)?;
        self.world.presences[entity.index()].room = room;
        self.world.entities[entity.index()].placement = Some(placement);
        self.world.placed.insert((room, placement), entity);
        Ok(entity)
    }

    /// The entity that is bound to a placement.
    pub fn placed(&self, room: RoomId, placement: u64) -> Option<EntityId> {
        self.world.placed.get(&(room, placement)).copied()
    }

    /// Ends an entity and all its descendants. References to them read as `None` from now on.
    pub fn despawn(&mut self, entity: EntityId) -> Result<(), ReplicationError> {
        self.despawn_family(self.world.find_own(entity)?);
        Ok(())
    }

    /// Whether the entity is spawned. In a mesh, it may be a copy.
    pub fn is_spawned(&self, entity: EntityId) -> bool {
        self.world.exists(entity)
    }

    /// How many entities are spawned.
    pub fn entity_count(&self) -> usize {
        self.world.living
    }

    /// The spawned entities, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.world.movers.iter().filter_map(|mover| mover.id)
    }

    /// The entity's kind.
    pub fn prefab(&self, entity: EntityId) -> Option<PrefabId> {
        Some(self.world.prefab(self.world.find(entity).ok()?).id)
    }

    /// Moves an entity and its descendants to another room. A child or a placed entity cannot move.
    pub fn set_room(&mut self, entity: EntityId, room: RoomId) -> Result<(), ReplicationError> {
        let handle = self.world.find_own(entity)?;
        if self.world.entities[handle].parent.is_some() {
            return Err(ReplicationError::Invalid("a child is always in its parent's room"));
        }
        self.check_can_move(handle, room)?;
        self.resettle(handle, handle, room);
        Ok(())
    }

    /// The entity's room.
    pub fn room(&self, entity: EntityId) -> Option<RoomId> {
        Some(self.world.presences[self.world.find(entity).ok()?].room)
    }

    /// Gives one entity another relevance than its prefab's.
    pub fn set_relevance(
        &mut self,
        entity: EntityId,
        relevance: Relevance,
    ) -> Result<(), ReplicationError> {
        let handle = self.world.find_own(entity)?;
        self.world.presences[handle].relevance = relevance;
        self.world.touch(handle);
        Ok(())
    }

    pub(super) fn despawn_family(&mut self, handle: usize) {
        while let Some(child) = { self.world.children_of(handle).next() } {
            if self.world.movers[child].is_own() {
                self.despawn_family(child);
            } else {
                self.unlink(child);
            }
        }
        self.world.despawn(handle);
    }
}

/// Poses.
impl ReplicationServer {
    /// Says where an entity is now. Until it is told otherwise, it stands still there.
    #[inline]
    pub fn set_pose(&mut self, entity: EntityId, pose: Pose) -> Result<(), ReplicationError> {
        let handle = self.world.find_own(entity)?;
        let mover = &mut self.world.movers[handle];
        if mover.motion == Motion::None {
            return Err(ReplicationError::NoMotion(entity));
        }
        if !pose.is_finite() {
            return Err(ReplicationError::Invalid("a pose must be finite"));
        }
        mover.set_pose(pose, &mut self.world.histories[handle], self.world.config.up);
        Ok(())
    }

    /// As [`set_pose`](Self::set_pose), but clients show it nowhere between the old place and the new.
    pub fn teleport(&mut self, entity: EntityId, pose: Pose) -> Result<(), ReplicationError> {
        self.set_pose(entity, pose)?;
        let handle = self.world.find(entity)?;
        self.world.movers[handle].teleport();
        Ok(())
    }

    /// Gives one entity another [`repeats_motion`](crate::replication::Prefab::repeats_motion) than its prefab's.
    pub fn set_repeats_motion(
        &mut self,
        entity: EntityId,
        repeats: bool,
    ) -> Result<(), ReplicationError> {
        let handle = self.world.find_own(entity)?;
        if std::mem::replace(&mut self.world.entities[handle].repeats_motion, repeats) != repeats {
            self.world.touch(handle);
        }
        Ok(())
    }

    /// The pose that was last set.
    pub fn pose(&self, entity: EntityId) -> Option<Pose> {
        let handle = self.world.find(entity).ok()?;
        let mover = &self.world.movers[handle];
        (mover.motion != Motion::None).then(|| mover.pose(&self.world.histories[handle]))
    }
}

/// Components.
impl ReplicationServer {
    /// Adds or replaces a component. Only the fields whose quantised values differ are sent.
    #[inline]
    pub fn set<T: Replicated>(
        &mut self,
        entity: EntityId,
        component: &T,
    ) -> Result<(), ReplicationError> {
        self.store(entity, T::ID, |out| component.write(out))
    }

    /// As [`set`](Self::set), with a value for each field of a schema.
    pub fn set_values(
        &mut self,
        entity: EntityId,
        component: ComponentId,
        values: &[Value<'_>],
    ) -> Result<(), ReplicationError> {
        check_is_games(component)?;
        self.store(entity, component, |out| values.iter().try_for_each(|&value| out.put(value)))
    }

    /// Removes a component, and returns whether the entity had it.
    pub fn remove(
        &mut self,
        entity: EntityId,
        component: ComponentId,
    ) -> Result<bool, ReplicationError> {
        check_is_games(component)?;
        self.discard(entity, component)
    }

    pub(super) fn discard(
        &mut self,
        entity: EntityId,
        component: ComponentId,
    ) -> Result<bool, ReplicationError> {
        Ok(self.world.discard(self.world.find_own(entity)?, self.world.registry.place(component)?))
    }

    /// A component as it was quantised, which is what clients end up with.
    pub fn get<T: Replicated>(&self, entity: EntityId) -> Option<T> {
        T::read(&mut self.values(entity, T::ID)?).ok()
    }

    /// As [`get`](Self::get), with a value for each field.
    pub fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>> {
        let world = &self.world;
        let place = world.registry.place(component).ok()?;
        let row = world.entities[world.find(entity).ok()?].components.row(place)?;
        Some(FieldReader::new(
            &world.registry.components[place],
            world.columns[place].column.row(row),
            None,
            world,
        ))
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        entity: EntityId,
        component: ComponentId,
        write: impl FnOnce(&mut FieldWriter<'_>) -> Result<(), ValueError>,
    ) -> Result<(), ReplicationError> {
        let (handle, place) = (self.world.find_own(entity)?, self.world.registry.place(component)?);
        FieldWriter::fill(&self.world.registry.components[place], &mut self.draft, write)
            .map_err(|error| ReplicationError::Value(component, error))?;
        self.world.store(handle, place, &self.draft);
        Ok(())
    }
}

fn check_is_games(component: ComponentId) -> Result<(), ReplicationError> {
    if [Owner::ID, Parent::ID].contains(&component) {
        return Err(ReplicationError::Invalid(
            "owners and parents change through set_owner and set_parent",
        ));
    }
    Ok(())
}
