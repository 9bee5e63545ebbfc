//! A headless client: a bot that sees only what a player's screen would show.

use netcore::character::shooter::Effects;
use netcore::character::{Footing, Riders};
use netcore::prediction::{PredictionClient, PredictionEvent};
use netcore::replication::{EntityId, ReplicationClient};
use netcore::transport::{MemoryTransport, Simulated};
use netcore::{ClientId, Instant, NetworkService, Protocol, Seed};

use crate::Result;
use crate::bots::{Bot, Role, Senses};
use crate::figures::Figures;
use crate::rules::{self, Nobody, Rival};

pub(crate) type Link = Simulated<MemoryTransport>;

/// Of IPv4 and UDP.
const HEADER_BYTES: u64 = 28;

pub(crate) struct Client {
    service: NetworkService<Screen>,
    screen: Screen,
    bot: Bot,
    /// Its place in the cast.
    pub(crate) place: usize,
    /// The first entity that it controlled.
    body: Option<EntityId>,
    /// How many frames have been drawn without the jump that it has pressed.
    frames_without_jump: Option<u32>,
}

struct Screen {
    display: ReplicationClient,
    own: PredictionClient,
    riders: Riders,
    effects: Effects,
}

impl Client {
    pub(crate) fn start(link: Link, seed: u64, place: usize, bot: Bot) -> Result<Self> {
        let registry = rules::registry()?;
        let screen = Screen {
            display: ReplicationClient::new(&registry, Default::default())?,
            own: PredictionClient::new(&registry, Default::default())?,
            riders: Riders::new(),
            effects: Effects::new(&rules::POOLS)?,
        };
        let mut service = NetworkService::new(Protocol::new(), Seed::insecure(seed));
        service.add_module(screen.display.module(|screen: &mut Screen| &mut screen.display))?;
        service.add_module(screen.own.module(|screen: &mut Screen| &mut screen.own))?;
        service.add_module(screen.effects.module(|screen: &mut Screen| &mut screen.effects))?;
        service.start_client(link, Default::default())?;
        Ok(Self { service, screen, bot, place, body: None, frames_without_jump: None })
    }

    /// Set once it has joined.
    pub(crate) fn id(&self) -> Option<ClientId> {
        self.service.client_id()
    }

    /// All that it has put on the wire: input, acknowledgements and every header.
    pub(crate) fn sent_bytes(&mut self) -> u64 {
        let sent = self.service.transport_mut::<Link>().map(|link| link.outgoing_counters());
        sent.map_or(0, |sent| sent.offered_bytes + HEADER_BYTES * sent.offered_datagrams)
    }

    pub(crate) fn frame(&mut self, now: Instant, is_on: bool, figures: &mut Figures) -> Result {
        self.service.receive(now);
        while self.service.poll(&mut self.screen).is_some() {}
        if let Some(reason) = self.service.disconnect_reason() {
            return Err(format!("a client was disconnected: {reason}").into());
        }
        self.play(is_on, figures)?;

        let Screen { display, own, riders, effects } = &mut self.screen;
        let before = own.stats();
        while let Some(mut step) = own.next_step(&mut self.service, display) {
            rules::simulate(&mut step, effects, &mut Nobody)?;
        }
        display.update(&self.service);
        riders.update(now, own, display);
        effects.update(now, display);
        self.service.flush(now);

        // A game would draw `riders.poses(own, display)` and `effects.playing()` here.
        self.body = self.body.or(own.controlled());
        let footing = self.body.and_then(|body| own.get::<Footing>(body));
        let tally = match self.bot.part.role {
            Role::Brawler => &mut figures.brawling,
            _ if footing.is_some_and(|footing| footing.parent.is_some()) => &mut figures.riding,
            _ => &mut figures.walking,
        };
        tally.add(before, own.stats());
        self.watch(figures);
        Ok(())
    }

    /// Gives input, by the picture of the frame before.
    fn play(&mut self, may_press: bool, figures: &mut Figures) -> Result {
        let Screen { display, own, riders, .. } = &mut self.screen;
        let (Some(entity), Some(time)) = (self.body, own.time()) else { return Ok(()) };
        let Some(body) = own.get(entity) else { return Ok(()) };
        let rival = display.get(entity).and_then(|Rival(rival)| riders.pose(own, display, rival?));
        let footing = own.get(entity).unwrap_or_default();
        let (walk, buttons) = self.bot.decide(&Senses { body, footing, rival, may_press });
        own.set_input(&walk)?;
        own.set_input(&buttons)?;

        figures.presses[self.place].note_made(time.tick(), &walk, &buttons);
        figures.shots += u64::from(buttons.shoot && self.bot.part.role == Role::Marksman);
        if walk.jump && self.is_shown_on_floor() {
            self.frames_without_jump.get_or_insert(0);
        }
        Ok(())
    }

    /// Counts what this frame shows.
    fn watch(&mut self, figures: &mut Figures) {
        let Screen { own, effects, .. } = &self.screen;
        figures.effects += effects.playing().filter(|playing| playing.is_new).count() as u64;
        for event in own.events() {
            match event {
                PredictionEvent::Spawned { .. } => figures.rockets += 1,
                PredictionEvent::Confirmed { .. } => figures.matched_rockets += 1,
                _ => {}
            }
        }
        if let Some(frames) = self.frames_without_jump.take() {
            figures.input_delay_frames = figures.input_delay_frames.max(frames);
            self.frames_without_jump = self.is_shown_on_floor().then_some(frames + 1);
            figures.timed_jumps += u64::from(self.frames_without_jump.is_none());
        }
    }

    fn is_shown_on_floor(&self) -> bool {
        let Screen { display, own, riders, .. } = &self.screen;
        let pose = self.body.and_then(|body| riders.pose(own, display, body));
        pose.is_some_and(|pose| pose.position[1] == 0.0)
    }
}
