//! What a game tells the server about its entities.

use super::ReplicationServer;
use crate::replication::schema::Census;
use crate::replication::schema::builtin::{Owner, Parent};
use crate::replication::{
    ComponentId, EntityId, FieldReader, FieldWriter, Motion, Pose, PrefabId, Relevance, Replicated,
    ReplicationError, RoomId, Value, ValueError,
};
use crate::service::ClientId;

/// So that a client's walk up from a child is short, whatever a server sends.
pub(crate) const MAX_ANCESTORS: usize = 16;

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

    fn discard(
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

/// Owners and parents.
impl ReplicationServer {
    /// Gives an entity to a connected client, or takes it away.
    ///
    /// The owner is the client whose input drives it. The server stays its authority.
    pub fn set_owner(
        &mut self,
        entity: EntityId,
        owner: Option<ClientId>,
    ) -> Result<(), ReplicationError> {
        self.assign(entity, owner.map(|client| Owner { client, is_player: false }))
    }

    /// Gives an entity to a client as its player, which that client knows as a local player.
    pub fn set_player(
        &mut self,
        entity: EntityId,
        client: ClientId,
    ) -> Result<(), ReplicationError> {
        self.assign(entity, Some(Owner { client, is_player: true }))
    }

    /// The entity's owner.
    pub fn owner(&self, entity: EntityId) -> Option<ClientId> {
        self.world.presences[self.world.find(entity).ok()?].owner
    }

    /// Attaches an entity to another, or frees it. Set its pose in the same tick.
    ///
    /// A child's pose is in its parent's space. It is seen from where its topmost ancestor is, is in
    /// that one's room, and is despawned with its parent. An entity has at most 16 ancestors.
    pub fn set_parent(
        &mut self,
        entity: EntityId,
        parent: Option<EntityId>,
    ) -> Result<(), ReplicationError> {
        let handle = self.world.find_own(entity)?;
        let above = parent.map(|parent| self.world.find(parent)).transpose()?;
        if self.world.entities[handle].parent.map(|old| old as usize) == above {
            return Ok(());
        }
        let root = self.root_under(handle, above)?;
        let room = self.world.presences[root].room;
        self.check_can_move(handle, room)?;

        match parent {
            Some(_) => self.set(entity, &Parent { entity: parent })?,
            None => drop(self.discard(entity, Parent::ID)?),
        }
        let world = &mut self.world;
        world.set_parent(handle, above.map(|above| above as u32));
        // Its pose is in another space now, and nothing lies between the two.
        world.movers[handle].teleport();
        self.resettle(handle, root, room);
        Ok(())
    }

    /// The entity's parent.
    pub fn parent(&self, entity: EntityId) -> Option<EntityId> {
        self.get::<Parent>(entity)?.entity
    }

    /// The entity's children.
    pub fn children(&self, entity: EntityId) -> impl Iterator<Item = EntityId> {
        let handles =
            self.world.find(entity).into_iter().flat_map(|handle| self.world.children_of(handle));
        handles.filter_map(|child| self.world.movers[child].id)
    }

    fn assign(&mut self, entity: EntityId, owner: Option<Owner>) -> Result<(), ReplicationError> {
        match owner {
            Some(owner) if self.has_client(owner.client) => self.set(entity, &owner)?,
            Some(owner) => return Err(ReplicationError::NoClient(owner.client)),
            None => drop(self.discard(entity, Owner::ID)?),
        }
        let handle = self.world.find(entity)?;
        self.world.presences[handle].owner = owner.map(|owner| owner.client);
        self.world.touch(handle);
        Ok(())
    }

    /// The topmost ancestor that an entity would have with this parent, if it can have that parent.
    pub(super) fn root_under(
        &self,
        handle: usize,
        above: Option<usize>,
    ) -> Result<usize, ReplicationError> {
        let ancestors = std::iter::successors(above, |&each| {
            self.world.entities[each].parent.map(|up| up as usize)
        });
        if ancestors.clone().any(|ancestor| ancestor == handle) {
            return Err(ReplicationError::Invalid("an entity cannot be its own ancestor"));
        }
        if ancestors.clone().count() + self.generations_below(handle) > MAX_ANCESTORS {
            return Err(ReplicationError::Invalid("an entity has at most 16 ancestors"));
        }
        Ok(ancestors.last().unwrap_or(handle))
    }

    /// Makes an entity a root, and leaves its components as they are.
    pub(super) fn unlink(&mut self, handle: usize) {
        self.world.set_parent(handle, None);
        self.resettle(handle, handle, self.world.presences[handle].room);
    }

    fn generations_below(&self, handle: usize) -> usize {
        self.world
            .children_of(handle)
            .map(|child| 1 + self.generations_below(child))
            .max()
            .unwrap_or(0)
    }

    fn check_can_move(&self, handle: usize, room: RoomId) -> Result<(), ReplicationError> {
        if self.world.entities[handle].placement.is_some()
            && self.world.presences[handle].room != room
        {
            return Err(ReplicationError::Invalid(
                "a placed entity stays in the room of its level",
            ));
        }
        self.world.children_of(handle).try_for_each(|child| self.check_can_move(child, room))
    }

    pub(super) fn resettle(&mut self, handle: usize, root: usize, room: RoomId) {
        let presence = &mut self.world.presences[handle];
        (presence.root, presence.room) = (root as u32, room);
        self.world.touch(handle);
        let mut first = 0;
        while let Some(child) = { self.world.children_from(handle, first).next() } {
            self.resettle(child, root, room);
            first = child + 1;
        }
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
