//! Whose each entity is, and what it is attached to.

use super::ReplicationServer;
use crate::replication::schema::builtin::{Owner, Parent};
use crate::replication::{EntityId, Replicated, ReplicationError, RoomId};
use crate::service::ClientId;

/// So that a client's walk up from a child is short, whatever a server sends.
pub(crate) const MAX_ANCESTORS: usize = 16;

/// Owners and parents.
impl ReplicationServer {
    /// Gives an entity to a connected client, or takes it away.
    ///
    /// The server stays its authority. The owner's input reaches it only once prediction's
    /// `set_control` says so.
    pub fn set_owner(
        &mut self,
        entity: EntityId,
        owner: Option<ClientId>,
    ) -> Result<(), ReplicationError> {
        self.assign(entity, owner.map(|client| Owner { client, is_player: false }))
    }

    /// Gives an entity to a client as its player, which that client knows as a local player.
    ///
    /// As with [`set_owner`](Self::set_owner), input needs prediction's `set_control` too.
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

    pub(super) fn check_can_move(
        &self,
        handle: usize,
        room: RoomId,
    ) -> Result<(), ReplicationError> {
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
