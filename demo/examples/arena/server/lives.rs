//! Damage, death and respawning.

use netcore::Tick;
use netcore::character::Character;
use netcore::character::shooter::{Item, Player, Ragdoll, Spectator};
use netcore::hit::{Damage, DamageKind, Hitbox};
use netcore::replication::{Pose, Replicated};

use super::{Game, Member};
use crate::Result;
use crate::bots::Role;
use crate::figures::Figures;
use crate::rules::{self, CHEST_HEIGHT_M, Health};

const RESPAWN_TICKS: f64 = 120.0;
const GRIP: Pose = Pose::with_yaw([0.2, 1.3, 0.3], 0.0);
const BALL: [Hitbox; 1] = [Hitbox::sphere(0.3).at([0.0, CHEST_HEIGHT_M, 0.0])];
const FIGURE: [Hitbox; 3] = [
    Hitbox::cuboid([0.25, 0.4, 0.15]).at([0.0, 0.4, 0.0]),
    Hitbox::capsule([0.0, 0.9, 0.0], [0.0, 1.3, 0.0], 0.25).with_part(1),
    Hitbox::sphere(0.15).at([0.0, 1.65, 0.0]).with_part(2).with_multiplier(2.0),
];

impl Game {
    pub(super) fn hurt(&mut self, tick: Tick, damage: &Damage, figures: &mut Figures) -> Result {
        let place_of = |body| self.members.iter().position(|member| Some(member.body) == body);
        let (Some(victim), Some(attacker)) =
            (place_of(Some(damage.entity)), place_of(damage.attacker))
        else {
            return Ok(());
        };
        let is_aimed_at = self.members[attacker].part.rival == Some(victim);
        figures.hits += u64::from(damage.kind == DamageKind::Shot && is_aimed_at);
        let Some(Health(health)) = self.world.get(damage.entity) else { return Ok(()) };
        if health > damage.amount {
            return Ok(self.world.set(damage.entity, &Health(health - damage.amount))?);
        }
        figures.deaths += 1;
        let player = self.members[attacker].player;
        let mut state: Player = self.world.get(player).unwrap_or_default();
        state.score += if attacker == victim { -1 } else { 1 };
        state.funds += 100;
        self.world.set(player, &state)?;
        self.kill(
            victim,
            Ragdoll::new(tick, damage.part, damage.direction.map(|part| part * 300.0)),
        )
    }

    /// Its body goes limp and drops its weapon, and its player looks on through a camera.
    fn kill(&mut self, place: usize, blow: Ragdoll) -> Result {
        let Self { world, inputs, combat, members, .. } = self;
        let Member { client, player, body, weapon, .. } = members[place];
        let character: Character = world.get(body).unwrap_or_default();
        world.set(body, &blow)?;
        world.remove(body, Health::ID)?;
        combat.hits.remove(body);
        if let Some(weapon) = weapon {
            Item::put_down(world, weapon, character.pose())?;
        }
        if client.is_some() {
            let camera = *members[place].camera.insert(world.spawn(rules::CAMERA)?);
            world.set(camera, &Spectator::at(character.eye_ray(rules::EYE_HEIGHT_M)))?;
            Player::possess(world, inputs, player, camera)?;
        }
        Ok(())
    }

    pub(super) fn respawn(&mut self, tick: Tick) -> Result {
        for place in 0..self.members.len() {
            let blow = self.world.get::<Ragdoll>(self.members[place].body);
            if blow.is_some_and(|blow| blow.age_ticks(tick) >= RESPAWN_TICKS) {
                self.bring_to_life(place)?;
            }
        }
        Ok(())
    }

    pub(super) fn bring_to_life(&mut self, place: usize) -> Result {
        let Self { world, inputs, combat, members, .. } = self;
        let Member { part, player, body, weapon, .. } = members[place];
        let character = Character::at(part.start, 0.0);
        world.set(body, &character)?;
        world.teleport(body, character.pose())?;
        world.remove(body, Ragdoll::ID)?;
        if part.role == Role::Brawler {
            world.set(body, &Health(100.0))?;
        }
        combat.hits.insert(body, if part.role == Role::Target { &BALL } else { &FIGURE })?;
        Player::possess(world, inputs, player, body)?;
        if let Some(weapon) = weapon {
            Item::give(world, weapon, body, GRIP)?;
            Item::equip(world, weapon)?;
        }
        Ok(members[place].camera.take().map_or(Ok(()), |camera| world.despawn(camera))?)
    }
}
