//! What prediction reads of the world: the exact codes of predicted components.

use super::ReplicationServer;
use crate::replication::schema::Census;
use crate::replication::{EntityId, Prefab, Strategy};

impl ReplicationServer {
    /// The entities that have a predicted component, in order.
    pub(crate) fn predicted_entities(&self) -> &[EntityId] {
        &self.world.predicted
    }

    /// A living entity's predicted components: each one's place in the registry, and its codes.
    pub(crate) fn predicted_rows(&self, entity: EntityId) -> impl Iterator<Item = (usize, &[u64])> {
        let world = &self.world;
        let rows = world.entities[entity.index()].components.iter();
        rows.filter(|&(place, _)| world.registry.components[place].strategy == Strategy::Predicted)
            .map(|(place, row)| (place, world.columns[place].column.row(row).codes))
    }

    pub(crate) fn census(&self) -> &dyn Census {
        &self.world
    }

    /// A living entity's prefab.
    pub(crate) fn prefab_of(&self, entity: EntityId) -> &Prefab {
        self.world.prefab(entity.index())
    }

    /// Keeps the entity out of its owner's stream, or lets it in again.
    pub(crate) fn withhold_from_owner(&mut self, entity: EntityId, is_withheld: bool) {
        if let Ok(handle) = self.world.find(entity) {
            self.world.presences[handle].is_withheld = is_withheld;
            self.world.touch(handle);
        }
    }
}
