//! Spawns players, and knows whose they are.

use super::guests::{Body, Guest};
use super::{CityServer, CityServerEvent, Rules};
use crate::character::Character;
use crate::city::systems::schema::Avatar;
use crate::city::{CityError, Player, PlayerId};
use crate::replication::{Axis, EntityId, Pose};
use crate::service::ClientId;

/// Players.
impl CityServer {
    /// A client's player.
    pub fn player(&self, client: ClientId) -> Option<Player> {
        self.player_of(self.guests.get(client)?)
    }

    /// Every player, in the order of their clients.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.guests.0.iter().filter_map(|guest| self.player_of(guest))
    }

    /// Puts a client's player on its feet at `place`, out of any vehicle.
    pub fn teleport_player(&mut self, client: ClientId, place: Pose) -> Result<(), CityError> {
        let entity = self.guests.body(client)?.entity;
        if !place.is_finite() {
            return Err(CityError::Invalid("a pose must be finite"));
        }
        self.unseat(client)?;
        self.stand(client, entity, place)
    }

    /// Ends a client's player, which first leaves its seat. The client's next ready signal spawns another.
    pub fn despawn_player(&mut self, client: ClientId) -> Result<(), CityError> {
        let Body { id: player, entity, .. } = self.guests.body(client)?;
        let unseated = self.unseat(client);
        self.guests.get_mut(client)?.body = None;
        // The game may have despawned it already.
        self.world.despawn(entity).ok();
        self.later_events.push(CityServerEvent::PlayerDespawned { client, player });
        unseated
    }

    pub(super) fn spawn_player(
        &mut self,
        client: ClientId,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<(), CityError> {
        if self.guests.body(client).is_ok() {
            return Ok(());
        }
        let mut place = self.config.spawn_points[self.next_spawn_point];
        let Some(entity) = rules.spawn_player(&mut self.world, client, &mut place) else {
            return Ok(());
        };
        let id = PlayerId(self.next_player);
        let mut set_up = || {
            self.world.set(entity, &Avatar(id))?;
            self.world.set_player(entity, client)?;
            self.stand(client, entity, place)
        };
        set_up().inspect_err(|_| _ = self.world.despawn(entity))?;
        self.next_player = self.next_player.wrapping_add(1);
        self.next_spawn_point = (self.next_spawn_point + 1) % self.config.spawn_points.len();
        self.guests.get_mut(client)?.body = Some(Body { id, entity, seat: None });
        self.later_events.push(CityServerEvent::PlayerSpawned { client, player: id, entity });
        Ok(())
    }

    /// Makes an entity without a parent walk, under its client's control.
    pub(super) fn stand(
        &mut self,
        client: ClientId,
        entity: EntityId,
        place: Pose,
    ) -> Result<(), CityError> {
        self.world.teleport(entity, place)?;
        self.world
            .set(entity, &Character::at(place.position, place.rotation.to_yaw_degrees(Axis::Y)))?;
        Ok(self.inputs.set_control(&self.world, client, Some(entity))?)
    }

    /// Forgets the players whose entities the game has despawned behind the city's back.
    pub(super) fn drop_lost_players(&mut self) -> Result<(), CityError> {
        let mut outcome = Ok(());
        for index in 0..self.guests.0.len() {
            let Guest { client, body, .. } = self.guests.0[index];
            if body.is_some_and(|body| !self.world.is_spawned(body.entity)) {
                outcome = outcome.and(self.despawn_player(client));
            }
        }
        outcome
    }

    pub(super) fn player_of(&self, guest: &Guest) -> Option<Player> {
        let Body { id, entity, seat } = guest.body?;
        let pose = self.world.pose(seat.map_or(entity, |(_, vehicle)| vehicle))?;
        Some(Player {
            id,
            entity,
            client: guest.client,
            pose,
            occupancy: seat.map(|(place, _)| place),
        })
    }
}
