use bevy_ecs::prelude::*;
use netcore::replication::EntityId;

/// Finds the Bevy entity of a networked one, without hashing.
#[derive(Debug, Default)]
pub(crate) struct Directory {
    by_index: Vec<Option<(EntityId, Entity)>>,
    /// Those whose place is taken: predicted spawns, and an entity whose forerunner is still shown.
    others: Vec<(EntityId, Entity)>,
}

impl Directory {
    #[inline]
    pub(crate) fn get(&self, id: EntityId) -> Option<Entity> {
        match self.by_index.get(id.index()) {
            Some(&Some((listed, entity))) if listed == id => Some(entity),
            _ => self.others.iter().find(|entry| entry.0 == id).map(|entry| entry.1),
        }
    }

    pub(crate) fn insert(&mut self, id: EntityId, entity: Entity) {
        self.by_index.resize(self.by_index.len().max(id.index() + 1), None);
        match &mut self.by_index[id.index()] {
            place @ None if !id.is_local() => *place = Some((id, entity)),
            _ => self.others.push((id, entity)),
        }
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Entity> {
        let listed = self.by_index.get_mut(id.index())?.take_if(|entry| entry.0 == id);
        listed
            .or_else(|| self.others.extract_if(.., |entry| entry.0 == id).next())
            .map(|entry| entry.1)
    }
}
