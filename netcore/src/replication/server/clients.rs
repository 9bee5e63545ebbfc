//! What a game tells the server about its clients.

use super::observer::Observer;
use super::{Candidate, ReplicationServer, ServerEvent, StreamStats, Viewpoint, Visibility};
use crate::replication::{EntityId, OwnerLeaves, ReplicationError, RoomId};
use crate::service::{ClientId, Network};

/// Who sees what.
impl ReplicationServer {
    /// Sets where a client sees from. With none, it sees only what needs no viewpoint.
    ///
    /// Entities that cross a viewpoint's edge by their own motion are noticed within 0.2 s.
    pub fn set_viewpoints(
        &mut self,
        client: ClientId,
        viewpoints: &[Viewpoint],
    ) -> Result<(), ReplicationError> {
        if !viewpoints.iter().all(Viewpoint::is_valid) {
            return Err(ReplicationError::Invalid(
                "a viewpoint needs a finite position, and radii of zero or more",
            ));
        }
        let own = &mut self.observer_mut(client)?.interest.viewpoints;
        own.clear();
        own.extend_from_slice(viewpoints);
        Ok(())
    }

    /// Moves a client to a room. From the next tick, nothing of its old room reaches it.
    pub fn set_client_room(
        &mut self,
        client: ClientId,
        room: RoomId,
    ) -> Result<(), ReplicationError> {
        self.observer_mut(client)?.interest.room = room;
        Ok(())
    }

    /// The client's room.
    pub fn client_room(&self, client: ClientId) -> Option<RoomId> {
        Some(self.observer(client).ok()?.interest.room)
    }

    /// Shows an entity to one client or hides it, until the entity is despawned.
    pub fn set_visibility(
        &mut self,
        entity: EntityId,
        client: ClientId,
        visibility: Visibility,
    ) -> Result<(), ReplicationError> {
        let handle = self.world.find(entity)?;
        self.observer_mut(client)?.interest.set_visibility((entity, handle), visibility);
        self.world.touch(handle);
        Ok(())
    }

    /// Sets the game's own rule, which may hide what relevance and viewpoints would show.
    ///
    /// It is asked about each such pair five times a second, on the threads that run the jobs.
    pub fn set_rule(&mut self, rule: impl Fn(&Candidate) -> bool + Send + Sync + 'static) {
        self.world.rule = Some(Box::new(rule));
    }

    /// Whether the client was meant to have the entity, as of the last tick.
    pub fn sees(&self, client: ClientId, entity: EntityId) -> bool {
        let pair = self.observer(client).ok().zip(self.world.find(entity).ok());
        pair.is_some_and(|(observer, handle)| observer.ledger.holds(handle))
    }

    /// Sends a client everything afresh, as it can also ask for. That happens at most once a second.
    pub fn resend(&mut self, client: ClientId) -> Result<(), ReplicationError> {
        self.observer_mut(client)?.wants_resend = true;
        Ok(())
    }

    /// How a client's stream is doing.
    pub fn stats(&self, client: ClientId) -> Option<StreamStats> {
        Some(self.observer(client).ok()?.stats)
    }

    pub(super) fn add_client(&mut self, client: ClientId, network: &Network) {
        if let Err(index) = self.observer_index(client) {
            self.clients.insert(index, client);
            self.observers
                .insert(index, Observer::new(client, network.lacking(client.into()), &self.world));
        }
    }

    pub(super) fn remove_client(&mut self, client: ClientId) {
        let Ok(index) = self.observer_index(client) else { return };
        self.observers.remove(index);
        self.clients.remove(index);
        self.disown(&[client]);
    }

    /// Whether the client is connected, here or to a gateway of this worker's mesh.
    pub(crate) fn has_client(&self, client: ClientId) -> bool {
        self.observer_index(client).is_ok() || self.remote_clients.contains(&client)
    }

    /// Applies their prefabs' rules to the entities of clients that have left, which are in order.
    pub(super) fn disown(&mut self, clients: &[ClientId]) {
        for handle in 0..self.world.used {
            let owner = self.world.presences[handle].owner;
            let Some(client) = owner.filter(|owner| clients.binary_search(owner).is_ok()) else {
                continue;
            };
            let mover = &self.world.movers[handle];
            let Some(entity) = mover.id.filter(|_| mover.is_own()) else { continue };
            let outcome = self.world.prefab(handle).owner_leaves;
            match outcome {
                OwnerLeaves::Despawn => self.despawn_family(handle),
                OwnerLeaves::Release => {
                    self.set_owner(entity, None).expect("the entity is spawned")
                }
            }
            self.inbox.push_own(ServerEvent::OwnerLeft { entity, client, outcome });
        }
    }

    pub(super) fn observer(&self, client: ClientId) -> Result<&Observer, ReplicationError> {
        self.observer_index(client)
            .map(|index| &self.observers[index])
            .or(Err(ReplicationError::NoClient(client)))
    }

    pub(super) fn observer_mut(
        &mut self,
        client: ClientId,
    ) -> Result<&mut Observer, ReplicationError> {
        self.observer_index(client)
            .map(|index| &mut self.observers[index])
            .or(Err(ReplicationError::NoClient(client)))
    }

    pub(super) fn observer_index(&self, client: ClientId) -> Result<usize, usize> {
        self.clients.binary_search(&client)
    }
}
