//! One program's frame, whether it serves, plays or does both.

use netcore::prediction::{PredictionClient, PredictionEvent, PredictionServer};
use netcore::replication::{EntityId, ReplicationClient, ReplicationServer};
use netcore::{ClientId, Instant, NetworkService, Protocol, Seed};

use crate::game::*;
use crate::rig::{Setup, Simulate};

/// Either side's state. A host uses all of it.
pub(crate) struct Game {
    pub world: ReplicationServer,
    pub inputs: PredictionServer,
    pub view: ReplicationClient,
    pub own: PredictionClient,
}

pub(crate) struct Node {
    pub service: NetworkService<Game>,
    pub game: Game,
    pub simulate: Simulate,
    pub turns: Vec<Turn>,
    /// What the player holds. Its presses last for one frame.
    pub stick: Option<Stick>,
    pub events: Vec<PredictionEvent>,
    pub is_stalled: bool,
    /// How fast its clock runs.
    pub pace: f64,
    /// What a game that follows the events takes to be predicted.
    predicted: Vec<EntityId>,
}

impl Node {
    pub(crate) fn new(setup: &Setup, seed: u64) -> Self {
        let game = Game {
            world: ReplicationServer::new(&setup.registry, Default::default()).unwrap(),
            inputs: PredictionServer::new(&setup.registry, setup.input.clone()).unwrap(),
            view: ReplicationClient::new(&setup.registry, Default::default()).unwrap(),
            own: PredictionClient::new(&setup.registry, setup.prediction.clone()).unwrap(),
        };
        let mut service = NetworkService::<Game>::new(Protocol::new(), Seed::insecure(seed));
        service.add_module(game.world.module(|game: &mut Game| &mut game.world)).unwrap();
        service.add_module(game.inputs.module(|game: &mut Game| &mut game.inputs)).unwrap();
        service.add_module(game.view.module(|game: &mut Game| &mut game.view)).unwrap();
        service.add_module(game.own.module(|game: &mut Game| &mut game.own)).unwrap();
        let (turns, events, predicted) = Default::default();
        let (simulate, stick) = (setup.simulate.clone(), None);
        Self {
            service,
            game,
            simulate,
            turns,
            stick,
            events,
            is_stalled: false,
            pace: 1.0,
            predicted,
        }
    }

    pub(crate) fn id(&self) -> ClientId {
        self.service.client_id().unwrap()
    }

    pub(crate) fn hold(&mut self) -> &mut Stick {
        self.stick.get_or_insert_default()
    }

    /// Where the entity is drawn on the first axis.
    pub(crate) fn x(&self, entity: EntityId) -> f32 {
        self.game.own.pose(&self.game.view, entity).unwrap().position[0]
    }

    pub(crate) fn count(&self, is_wanted: impl Fn(&PredictionEvent) -> bool) -> usize {
        self.events.iter().filter(|event| is_wanted(event)).count()
    }

    /// The taps that would have made a sound.
    pub(crate) fn taps_heard(&self) -> usize {
        let fresh = self.turns.iter().filter(|turn| !turn.is_replay);
        fresh.filter(|turn| turn.stick.is_some_and(|stick| stick.tap)).count()
    }

    pub(crate) fn frame(&mut self, now: Instant) {
        if self.is_stalled {
            return;
        }
        let now = Instant::from((now - Instant::ZERO).mul_f64(self.pace));
        self.service.receive(now);
        while self.service.poll(&mut self.game).is_some() {}
        let Game { world, inputs, .. } = &mut self.game;
        while self.service.next_tick().is_some() {
            (self.simulate)(&mut inputs.step(&self.service, world).unwrap(), &mut self.turns)
                .unwrap();
            inputs.send(&mut self.service, world);
            world.send(&mut self.service);
        }
        self.predict();
        self.service.flush(now);
    }

    /// Also checks that time goes forwards, and that the events tell the truth.
    fn predict(&mut self) {
        let Game { view, own, .. } = &mut self.game;
        if let Some(stick) = &mut self.stick {
            own.set_input(stick).unwrap();
            (stick.tap, stick.fire, stick.blink) = (false, false, false);
        }
        let before = own.time();
        while let Some(mut step) = own.next_step(&mut self.service, view) {
            (self.simulate)(&mut step, &mut self.turns).unwrap();
        }
        view.update(&self.service);
        assert!(before.zip(own.time()).is_none_or(|(before, now)| now.since(before) >= 0.0));
        for event in own.events() {
            match *event {
                PredictionEvent::Started(entity) | PredictionEvent::Spawned { entity, .. } => self
                    .predicted
                    .insert(self.predicted.binary_search(&entity).unwrap_err(), entity),
                PredictionEvent::Stopped(entity) | PredictionEvent::Despawned(entity) => {
                    self.predicted.remove(self.predicted.binary_search(&entity).unwrap());
                }
                _ => {}
            }
        }
        assert!(own.entities().eq(self.predicted.iter().copied()));
        self.events.extend_from_slice(own.events());
    }
}
