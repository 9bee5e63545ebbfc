//! The server's tick.

mod lives;

use netcore::character::shooter::{Abilities, Effects, Item, Player};
use netcore::character::{OrbitCamera, Platform};
use netcore::prediction::{InputReview, PredictionServer};
use netcore::replication::{EntityId, Pose, ReplicationServer};
use netcore::time::TickRate;
use netcore::{ClientId, Instant, NetworkService, Protocol, Seed, ServerConfig, Transport};

use crate::bots::{Bot, Part, Role, Senses};
use crate::combat::Combat;
use crate::figures::Figures;
use crate::rules::{self, Buttons, Rival};
use crate::{Result, level};

pub(crate) struct Server {
    service: NetworkService<Game>,
    game: Game,
}

struct Game {
    world: ReplicationServer,
    inputs: PredictionServer,
    effects: Effects,
    combat: Combat,
    /// In the order of the cast.
    members: Vec<Member>,
}

struct Member {
    part: Part,
    client: Option<ClientId>,
    /// For one that has no client.
    bot: Option<Bot>,
    player: EntityId,
    body: EntityId,
    weapon: Option<EntityId>,
    /// While it is dead.
    camera: Option<EntityId>,
}

impl Server {
    pub(crate) fn start(transport: impl Transport, seed: u64, compensates: bool) -> Result<Self> {
        let registry = rules::registry()?;
        let mut game = Game {
            world: ReplicationServer::new(&registry, Default::default())?,
            inputs: PredictionServer::new(&registry, Default::default())?,
            effects: Effects::new(&rules::POOLS)?,
            combat: Combat::new(compensates)?,
            members: Vec::new(),
        };
        game.inputs.set_validator(holds_what_it_fires);
        let turntable = game.world.spawn(rules::TURNTABLE)?;
        game.world.set(turntable, &Platform::at(Pose::with_yaw([level::FAIR_M, 0.0, 0.0], 0.0)))?;

        let mut service = NetworkService::new(Protocol::new(), Seed::insecure(seed));
        service.add_module(game.world.module(|game: &mut Game| &mut game.world))?;
        service.add_module(game.inputs.module(|game: &mut Game| &mut game.inputs))?;
        service.add_module(game.effects.module(|game: &mut Game| &mut game.effects))?;
        let mut config = ServerConfig::default();
        config.tick_rate = TickRate::new(rules::HERTZ).ok_or("no such tick rate")?;
        service.start_server(transport, config)?;
        Ok(Self { service, game })
    }

    /// A client learns its id a little before the server counts it as joined.
    pub(crate) fn knows(&self, client: ClientId) -> bool {
        self.game.world.client_room(client).is_some()
    }

    /// Gives the next part of the cast a player and a body, for a client or else for a bot.
    pub(crate) fn admit(&mut self, part: Part, client: Option<ClientId>, seed: u64) -> Result {
        let Game { world, members, .. } = &mut self.game;
        let player =
            Player::spawn(world, rules::PLAYER, client, &format!("bot {}", members.len()))?;
        let is_skater = matches!(part.role, Role::Skater { .. });
        let body = world.spawn(if is_skater { rules::SKATER } else { rules::SOLDIER })?;
        if is_skater {
            world.set(body, &OrbitCamera::default())?;
        }
        let item = match part.role {
            Role::Marksman => Some(Item::new(rules::RIFLE, 30)),
            Role::Brawler => Some(Item::new(rules::LAUNCHER, 0)),
            Role::Target | Role::Skater { .. } => None,
        };
        let weapon = item.map(|_| world.spawn(rules::WEAPON)).transpose()?;
        if let Some((weapon, item)) = weapon.zip(item) {
            world.set(weapon, &item)?;
            world.set(body, &Abilities::default())?;
        }
        let (bot, place) = (client.is_none().then(|| Bot::new(part, seed)), members.len());
        members.push(Member { part, client, bot, player, body, weapon, camera: None });
        self.game.bring_to_life(place)
    }

    /// Tells everyone whom to aim at, once all are there.
    pub(crate) fn name_rivals(&mut self) -> Result {
        let Game { world, members, .. } = &mut self.game;
        for member in &*members {
            world.set(member.body, &Rival(member.part.rival.map(|rival| members[rival].body)))?;
        }
        Ok(())
    }

    pub(crate) fn frame(&mut self, now: Instant, is_on: bool, figures: &mut Figures) -> Result {
        let Self { service, game } = self;
        service.receive(now);
        while service.poll(game).is_some() {}
        while let Some(tick) = service.next_tick() {
            game.drive_bots(is_on)?;
            let mut step = game.inputs.step(service, &mut game.world)?;
            rules::simulate(&mut step, &mut game.effects, &mut game.combat)?;
            for (member, presses) in game.members.iter().zip(&mut figures.presses) {
                presses.note_applied(tick, step.input(member.body).zip(step.input(member.body)));
            }

            game.combat.resolve(tick, &mut game.world, &mut game.effects)?;
            while let Some(damage) = game.combat.hits.poll() {
                game.hurt(tick, &damage, figures)?;
            }
            game.respawn(tick)?;

            game.effects.send(service, &game.world);
            game.inputs.send(service, &mut game.world);
            game.world.send(service);
        }
        service.flush(now);
        Ok(())
    }

    /// How many ticks' input the validator has turned down.
    pub(crate) fn rejected_ticks(&self) -> u64 {
        let clients = self.game.members.iter().filter_map(|member| member.client);
        clients.filter_map(|id| self.game.inputs.stats(id)).map(|it| it.rejected_ticks).sum()
    }
}

/// The validator: no trigger may be pulled of a weapon that is not in the character's hands.
fn holds_what_it_fires(review: &mut InputReview<'_>) -> bool {
    let buttons: Buttons = review.get().unwrap_or_default();
    let held = Item::equipped(review.world(), review.entity()).map(|(_, item)| item.kind);
    (!buttons.shoot || held == Some(rules::RIFLE))
        && (!buttons.launch || held == Some(rules::LAUNCHER))
}

impl Game {
    fn drive_bots(&mut self, may_press: bool) -> Result {
        let Self { world, inputs, members, .. } = self;
        for Member { bot, body: entity, .. } in members {
            let (Some(bot), Some(body)) = (bot, world.get(*entity)) else { continue };
            let rival = world.get(*entity).and_then(|Rival(rival)| world.pose(rival?));
            let footing = world.get(*entity).unwrap_or_default();
            let (walk, buttons) = bot.decide(&Senses { body, footing, rival, may_press });
            inputs.drive(*entity, &walk)?;
            // The validator sees only clients' input.
            inputs.drive(*entity, &Buttons { shoot: false, ..buttons })?;
        }
        Ok(())
    }
}
