//! What prediction reads of the world: the exact codes of predicted components.

use super::ReplicationServer;
use super::observer::Observer;
use crate::replication::schema::Census;
use crate::replication::{EntityId, Prefab, Relevance, Strategy};
use crate::service::ClientId;

impl ReplicationServer {
    /// The entities that have a predicted component, in order.
    pub(crate) fn predicted_entities(&self) -> &[EntityId] {
        &self.world.predicted
    }

    /// A living entity's predicted components: each one's place in the registry, and its codes.
    pub(crate) fn predicted_rows(&self, entity: EntityId) -> impl Iterator<Item = (usize, &[u64])> {
        let world = &self.world;
        let rows = world.entities[self.living_handle(entity)].components.iter();
        rows.filter(|&(place, _)| world.registry.components[place].strategy == Strategy::Predicted)
            .map(|(place, row)| (place, world.columns[place].column.row(row).codes))
    }

    /// Whether the entity is spawned, and is no copy of another server's.
    pub(crate) fn is_own(&self, entity: EntityId) -> bool {
        self.world.find_own(entity).is_ok()
    }

    pub(crate) fn census(&self) -> &dyn Census {
        &self.world
    }

    /// A living entity's prefab.
    pub(crate) fn prefab_of(&self, entity: EntityId) -> &Prefab {
        self.world.prefab(self.living_handle(entity))
    }

    fn living_handle(&self, entity: EntityId) -> usize {
        self.world.find(entity).expect("prediction asks only about the living")
    }

    /// Whether a client that does not own the entity has it, and the game has not hidden it since.
    pub(crate) fn still_sees(&self, client: ClientId, entity: EntityId) -> bool {
        let Ok(Observer { interest, .. }) = self.observer(client) else { return false };
        self.sees(client, entity) && {
            let handle = self.living_handle(entity);
            let presence = &self.world.presences[handle];
            let is_usually_seen = presence.relevance != Relevance::Private;
            presence.room == interest.room && interest.is_shown(handle).unwrap_or(is_usually_seen)
        }
    }

    /// Keeps the entity out of its owner's stream, or lets it in again.
    pub(crate) fn withhold_from_owner(&mut self, entity: EntityId, is_withheld: bool) {
        if let Ok(handle) = self.world.find(entity) {
            self.world.presences[handle].is_withheld = is_withheld;
            self.world.touch(handle);
        }
    }
}
