use std::collections::BTreeMap;
use std::fmt;

use super::{EntityId, PrefabId};

/// What one process is to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Role {
    /// The server, which simulates it.
    Server,
    /// The client that owns it.
    Owner,
    /// Any other client.
    Remote,
}

type Build<G, O> = Box<dyn FnMut(&mut G, EntityId) -> O + Send>;

/// Builds a game's object, an `O`, for each prefab and [`Role`], with the game's state `G` at hand.
///
/// ```
/// use netcore::replication::{EntityId, Factories, PrefabId, Role};
///
/// const PLAYER: PrefabId = PrefabId::new(1);
/// let mut factories = Factories::<(), &str>::new();
/// factories.add(PLAYER, Role::Server, |_, _| "capsule").add(PLAYER, Role::Remote, |_, _| "body");
///
/// let entity = EntityId::from_bits(1).unwrap();
/// assert_eq!(factories.build(&mut (), PLAYER, Role::Owner, entity), Some("body"));
/// factories.add(PLAYER, Role::Owner, |_, _| "arms and camera");
/// assert_eq!(factories.build(&mut (), PLAYER, Role::Owner, entity), Some("arms and camera"));
/// ```
pub struct Factories<G, O> {
    builders: BTreeMap<(PrefabId, Role), Build<G, O>>,
}

impl<G, O> Factories<G, O> {
    /// No factories.
    pub fn new() -> Self {
        Self { builders: BTreeMap::new() }
    }

    /// Sets the factory for a prefab in a role.
    pub fn add(
        &mut self,
        prefab: PrefabId,
        role: Role,
        build: impl FnMut(&mut G, EntityId) -> O + Send + 'static,
    ) -> &mut Self {
        self.builders.insert((prefab, role), Box::new(build));
        self
    }

    /// Runs the factory, if there is one. An owner without its own gets the remote one.
    pub fn build(
        &mut self,
        game: &mut G,
        prefab: PrefabId,
        role: Role,
        entity: EntityId,
    ) -> Option<O> {
        let falls_back = role == Role::Owner && !self.builders.contains_key(&(prefab, role));
        let role = if falls_back { Role::Remote } else { role };
        self.builders.get_mut(&(prefab, role)).map(|build| build(game, entity))
    }
}

impl<G, O> Default for Factories<G, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G, O> fmt::Debug for Factories<G, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.builders.keys()).finish()
    }
}
