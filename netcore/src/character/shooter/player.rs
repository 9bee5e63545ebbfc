use crate::character::Character;
use crate::prediction::PredictionServer;
use crate::replication::{
    EntityId, Motion, Prefab, PrefabId, Replicated, ReplicationError, ReplicationServer,
};
use crate::service::ClientId;

/// Someone in the match, who outlasts their characters. Add the game's own data to the same entity.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[replicated(library_id = 12)]
#[non_exhaustive]
pub struct Player {
    /// The game's number for their side.
    pub team: u8,
    /// For the scoreboard.
    pub score: i32,
    /// Their latest body, alive or not.
    pub character: Option<EntityId>,
    /// What their input goes to: that body, a vehicle or a camera. Only they are told.
    #[replicated(owner_only)]
    pub controlled: Option<EntityId>,
    /// What they can spend. Only they are told.
    #[replicated(owner_only)]
    pub funds: u32,
}

/// What a player is called, in up to 64 bytes. It is apart from [`Player`], since reading it allocates.
#[derive(Replicated, Clone, Debug, Default, PartialEq, Eq)]
#[replicated(library_id = 13)]
pub struct PlayerName(#[replicated(max_bytes = 64)] pub String);

impl Player {
    /// A prefab for players, which has no pose, so that the whole room sees them.
    pub fn prefab(id: PrefabId) -> Prefab {
        Prefab::new(id, "player").with_motion(Motion::None)
    }

    /// The player of a client, in its room, or without one that of a bot that the server drives.
    pub fn spawn(
        world: &mut ReplicationServer,
        prefab: PrefabId,
        client: Option<ClientId>,
        name: &str,
    ) -> Result<EntityId, ReplicationError> {
        let player = world.spawn(prefab)?;
        let mut fill = || {
            world.set(player, &Self::default())?;
            world.set(player, &PlayerName(name.to_owned()))?;
            let Some(client) = client else { return Ok(player) };
            world.set_player(player, client)?;
            world.set_room(player, world.client_room(client).unwrap_or_default()).map(|()| player)
        };
        fill().or_else(|error| world.despawn(player).and(Err(error)))
    }

    /// Gives an entity to a player, and sends their input there. What they had before stays theirs.
    pub fn possess(
        world: &mut ReplicationServer,
        inputs: &mut PredictionServer,
        player: EntityId,
        entity: EntityId,
    ) -> Result<(), ReplicationError> {
        let mut state: Self =
            world.get(player).ok_or(ReplicationError::Invalid("the entity is not a player"))?;
        let client = world.owner(player);
        world.set_owner(entity, client)?;
        if let Some(before) = state.controlled.replace(entity).filter(|&before| before != entity) {
            // It may have gone to another player since, whose control must stay.
            // What the client itself controls is handed over below, with its storage.
            let is_own = client.is_some_and(|client| inputs.controlled(client) == Some(before));
            if world.owner(before) == client && !is_own {
                inputs.release(before);
            }
        }
        if let Some(client) = client {
            inputs.set_control(world, client, Some(entity))?;
        }
        if world.values(entity, Character::ID).is_some() {
            state.character = Some(entity);
        }
        world.set(player, &state)
    }
}
