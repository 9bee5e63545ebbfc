use super::builtin::{Owner, Parent};
use super::{Prefab, Replicated, Schema};
use crate::replication::stream::messages;
use crate::replication::{ComponentId, PrefabId, ReplicationError, SchemaError};
use crate::service::{Definition, Key, Protocol, ProtocolError};

/// The components and prefabs that a game replicates. Build it in one function that both sides call.
///
/// The order of adding does not matter. Two sides whose registries differ cannot connect, unless
/// each difference is something optional that one of them lacks.
#[derive(Clone, Debug)]
pub struct Registry {
    /// Both in the order of their ids.
    pub(crate) components: Vec<Schema>,
    pub(crate) prefabs: Vec<Prefab>,
    /// For each component id, its place in `components`, or a number beyond them.
    places: Vec<u16>,
}

impl Registry {
    /// A registry with nothing of the game's.
    pub fn new() -> Self {
        let mut registry = Self { components: Vec::new(), prefabs: Vec::new(), places: Vec::new() };
        registry
            .add::<Owner>()
            .and_then(Self::add::<Parent>)
            .expect("the library's own components are valid");
        registry
    }

    /// Adds a type of component. Adding the same one again does nothing.
    pub fn add<T: Replicated>(&mut self) -> Result<&mut Self, SchemaError> {
        self.add_schema(Schema::of::<T>()?)
    }

    /// Adds a type of component that was described at run time.
    pub fn add_schema(&mut self, schema: Schema) -> Result<&mut Self, SchemaError> {
        insert_once(&mut self.components, schema, |schema| (schema.id.0, &schema.name))?;
        self.places =
            vec![u16::MAX; self.components.last().map_or(0, |last| usize::from(last.id.0) + 1)];
        for (place, schema) in (0..).zip(&self.components) {
            self.places[usize::from(schema.id.0)] = place;
        }
        Ok(self)
    }

    /// Adds a prefab.
    pub fn add_prefab(&mut self, prefab: Prefab) -> Result<&mut Self, SchemaError> {
        if !(prefab.priority.is_finite() && prefab.priority > 0.0) {
            return Err(SchemaError::Priority(prefab.name));
        }
        insert_once(&mut self.prefabs, prefab, |prefab| (prefab.id.get(), &prefab.name))?;
        Ok(self)
    }

    #[inline]
    pub(crate) fn place(&self, id: ComponentId) -> Result<usize, ReplicationError> {
        let place = self.places.get(usize::from(id.0)).filter(|&&place| place != u16::MAX);
        place.map(|&place| place.into()).ok_or(ReplicationError::UnknownComponent(id))
    }

    pub(crate) fn prefab_place(&self, id: PrefabId) -> Result<usize, ReplicationError> {
        self.prefabs
            .binary_search_by_key(&id, |prefab| prefab.id)
            .map_err(|_| ReplicationError::UnknownPrefab(id))
    }

    /// The places of the components that a peer has too. The stream numbers them in this order.
    pub(crate) fn shared_places(&self, lacking: &[Key]) -> Vec<u16> {
        let shared = (0..)
            .zip(&self.components)
            .filter(|(_, schema)| !lacking.contains(&Key::component(schema.id.0)));
        shared.map(|(place, _)| place).collect()
    }

    /// Adds replication's messages and this registry to what the two sides compare.
    pub(crate) fn add_to(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_to(protocol)?;
        #[cfg(feature = "capture")]
        protocol.registry_entries.extend(self.describe());
        let components = self.components.iter().map(|schema| Definition {
            key: Key::component(schema.id.0),
            name: schema.name.clone(),
            layout: schema.layout,
            optional: schema.optional,
        });
        let prefabs = self.prefabs.iter().map(|prefab| Definition {
            key: Key::prefab(prefab.id.get()),
            name: prefab.name.clone(),
            layout: prefab.layout(),
            optional: prefab.optional,
        });
        components.chain(prefabs).try_for_each(|definition| protocol.define(definition))
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

fn insert_once<T: PartialEq>(
    list: &mut Vec<T>,
    added: T,
    identify: fn(&T) -> (u16, &String),
) -> Result<(), SchemaError> {
    match list.binary_search_by_key(&identify(&added).0, |item| identify(item).0) {
        Err(place) => list.insert(place, added),
        Ok(place) if list[place] == added => {}
        Ok(place) => {
            let (added, existing) = (identify(&added).1.clone(), identify(&list[place]).1.clone());
            return Err(SchemaError::IdTaken { added, existing });
        }
    }
    Ok(())
}
