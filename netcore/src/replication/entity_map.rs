//! Tables by entity.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::EntityId;

/// Hashes an id with one multiplication. Ids come from servers, so nobody picks them to collide.
pub(crate) type IdMap<V> = HashMap<EntityId, V, BuildHasherDefault<IdHasher>>;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, bits: u64) {
        let product = u128::from(self.0 ^ bits) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// A game's own data for each entity. The entities of a single server are found without hashing.
///
/// ```
/// use netcore::replication::{EntityId, EntityMap};
///
/// let [car, van] = [1 << 20, 2 << 20].map(|bits| EntityId::from_bits(bits).unwrap());
/// let mut models = EntityMap::new();
/// models.insert(car, "taxi");
/// models.insert(van, "ambulance");
/// assert_eq!(models.iter().count(), 2);
/// assert_eq!(models.get(car), Some(&"taxi"));
/// ```
#[derive(Clone, Debug)]
pub struct EntityMap<V> {
    by_index: Vec<Option<(EntityId, V)>>,
    /// Those whose place was taken, by an entity of another worker or by their forerunner.
    others: IdMap<V>,
}

impl<V> EntityMap<V> {
    /// An empty map.
    pub fn new() -> Self {
        Self { by_index: Vec::new(), others: IdMap::default() }
    }

    /// Every entity with its value, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &V)> {
        let listed = self.by_index.iter().flatten().map(|(entity, value)| (*entity, value));
        listed.chain(self.others.iter().map(|(entity, value)| (*entity, value)))
    }

    /// The entity's value.
    #[inline]
    pub fn get(&self, entity: EntityId) -> Option<&V> {
        match self.by_index.get(entity.index())? {
            Some((listed, value)) if *listed == entity => Some(value),
            _ => self.others.get(&entity),
        }
    }

    /// The entity's value, to change.
    #[inline]
    pub fn get_mut(&mut self, entity: EntityId) -> Option<&mut V> {
        match self.by_index.get_mut(entity.index())? {
            Some((listed, value)) if *listed == entity => Some(value),
            _ => self.others.get_mut(&entity),
        }
    }

    /// Sets the entity's value, and returns the one that it had.
    pub fn insert(&mut self, entity: EntityId, value: V) -> Option<V> {
        let old = self.remove(entity);
        self.by_index.resize_with(self.by_index.len().max(entity.index() + 1), || None);
        match &mut self.by_index[entity.index()] {
            place @ None if !entity.is_local() => *place = Some((entity, value)),
            _ => drop(self.others.insert(entity, value)),
        }
        old
    }

    /// Takes the entity's value out.
    pub fn remove(&mut self, entity: EntityId) -> Option<V> {
        let listed = self.by_index.get_mut(entity.index())?.take_if(|entry| entry.0 == entity);
        listed.map(|entry| entry.1).or_else(|| self.others.remove(&entity))
    }

    /// Removes every value, and keeps the room.
    pub fn clear(&mut self) {
        self.by_index.clear();
        self.others.clear();
    }
}

impl<V> Default for EntityMap<V> {
    fn default() -> Self {
        Self::new()
    }
}
