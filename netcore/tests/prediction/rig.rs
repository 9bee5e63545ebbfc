//! A server and its predicting clients. The link is simulated at the server, whose frames are short,
//! so that a client's frame rate adds no delay of its own.

use std::rc::Rc;
use std::time::Duration;

use netcore::prediction::{
    InputConfig, InputStats, PredictionClient, PredictionConfig, PredictionStats, Step,
};
use netcore::replication::{EntityId, Registry, ReplicationServer};
use netcore::time::TickRate;
use netcore::transport::{LinkConditions, MemoryNetwork, MemoryTransport, Simulated};
use netcore::{ClientId, Instant, ServerConfig, Tick};
use netcore_test_support::Dice;
pub(crate) use netcore_test_support::{awful, distant, ms, perfect, secs, with};

pub(crate) use crate::game::*;
pub(crate) use crate::node::{Game, Node};

pub(crate) type Simulate = Rc<dyn Fn(&mut Step<'_>, &mut Vec<Turn>) -> Outcome>;

/// A round trip of 150 ms, with 20 ms of jitter and 5% loss each way.
pub(crate) fn poor() -> LinkConditions {
    perfect().with_delay(ms(75)).with_jitter(ms(20)).with_loss(0.05)
}

pub(crate) fn dead() -> LinkConditions {
    perfect().with_loss(1.0)
}

pub(crate) struct Setup {
    pub registry: Registry,
    pub simulate: Simulate,
    pub service: ServerConfig,
    pub input: InputConfig,
    pub prediction: PredictionConfig,
    pub link: LinkConditions,
    pub frames_per_second: u32,
    pub seed: u64,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            registry: registry(),
            simulate: Rc::new(simulate),
            service: with(|service: &mut ServerConfig| service.tick_rate = hertz(60)),
            input: InputConfig::default(),
            prediction: PredictionConfig::default(),
            link: distant(),
            frames_per_second: 60,
            seed: 0,
        }
    }
}

pub(crate) fn hertz(rate: u32) -> TickRate {
    TickRate::new(rate).unwrap()
}

pub(crate) struct Rig {
    pub setup: Setup,
    pub now: Instant,
    pub network: MemoryNetwork,
    pub server: Node,
    pub server_frame: Duration,
    pub clients: Vec<Node>,
    pub dice: Dice,
    served_at: Instant,
}

impl Rig {
    /// A server with this many clients, who control nothing.
    pub(crate) fn new(clients: usize, change: impl FnOnce(&mut Setup)) -> Self {
        let setup = with(change);
        let mut rig = Self {
            now: Instant::ZERO,
            network: MemoryNetwork::new(),
            server: Node::new(&setup, 0),
            server_frame: Duration::from_micros(3900),
            clients: Vec::new(),
            dice: Dice::new(setup.seed),
            served_at: Instant::ZERO,
            setup,
        };
        rig.start_server();
        (0..clients).for_each(|_| rig.join());
        rig
    }

    /// One client, who has had its runner for long enough to have settled in.
    pub(crate) fn playing(change: impl FnOnce(&mut Setup)) -> (Self, EntityId) {
        let mut rig = Self::new(1, change);
        let runner = rig.add_player(0);
        rig.run(secs(3));
        rig.clear_logs();
        (rig, runner)
    }

    pub(crate) fn start_server(&mut self) {
        let link = Simulated::new(self.network.server(), self.setup.link, self.setup.seed);
        self.server.service.start_server(link, self.setup.service.clone()).unwrap();
    }

    pub(crate) fn join(&mut self) {
        self.clients.push(Node::new(&self.setup, self.dice.bits()));
        self.connect(self.clients.len() - 1);
    }

    pub(crate) fn connect(&mut self, index: usize) {
        self.clients[index]
            .service
            .start_client(self.network.client(), Default::default())
            .unwrap();
        self.run_until(|rig| {
            let id = rig.clients[index].service.client_id();
            id.is_some_and(|id| rig.server.game.world.stats(id).is_some())
        });
    }

    pub(crate) fn add_runner(&mut self) -> EntityId {
        let runner = self.world().spawn(RUNNER).unwrap();
        self.world().set(runner, &Body { range: 60, ..Body::default() }).unwrap();
        runner
    }

    pub(crate) fn add_player(&mut self, index: usize) -> EntityId {
        let runner = self.add_runner();
        self.hand(runner, self.clients[index].id());
        runner
    }

    pub(crate) fn hand(&mut self, entity: EntityId, client: ClientId) {
        let Game { world, inputs, .. } = &mut self.server.game;
        world.set_player(entity, client).unwrap();
        inputs.set_control(world, client, Some(entity)).unwrap();
    }

    pub(crate) fn world(&mut self) -> &mut ReplicationServer {
        &mut self.server.game.world
    }

    pub(crate) fn link(&mut self) -> &mut Simulated<MemoryTransport> {
        self.server.service.transport_mut().unwrap()
    }

    /// The first client's.
    pub(crate) fn own(&self) -> &PredictionClient {
        &self.clients[0].game.own
    }

    pub(crate) fn stats(&self) -> PredictionStats {
        self.own().stats()
    }

    pub(crate) fn input_stats(&self) -> InputStats {
        self.server.game.inputs.stats(self.clients[0].id()).unwrap()
    }

    /// On the server.
    pub(crate) fn body(&self, entity: EntityId) -> Body {
        self.server.game.world.get(entity).unwrap()
    }

    /// Changes a body on the server, as no client could foresee.
    pub(crate) fn disturb(&mut self, entity: EntityId, change: impl FnOnce(&mut Body)) {
        let mut body = self.body(entity);
        change(&mut body);
        self.world().set(entity, &body).unwrap();
    }

    pub(crate) fn clear_logs(&mut self) {
        for node in self.clients.iter_mut().chain([&mut self.server]) {
            node.turns.clear();
            node.events.clear();
        }
    }

    /// The server's ticks whose result the first client first predicted otherwise.
    pub(crate) fn mispredicted_ticks(&self) -> Vec<Tick> {
        let fresh = self.clients[0].turns.iter().filter(|turn| !turn.is_replay);
        let differs = |ours: &&Turn| {
            let mut theirs = self.server.turns.iter();
            theirs.any(|turn| {
                (turn.tick, turn.entity) == (ours.tick, ours.entity) && turn.body != ours.body
            })
        };
        fresh.filter(differs).map(|turn| turn.tick).collect()
    }

    /// Plays one frame of the clients, and the server's up to it.
    pub(crate) fn frame(&mut self) {
        self.now += secs(1) / self.setup.frames_per_second;
        while self.served_at + self.server_frame <= self.now {
            self.served_at += self.server_frame;
            self.server.frame(self.served_at);
        }
        self.clients.iter_mut().for_each(|client| client.frame(self.now));
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        self.watch(duration, |_| {});
    }

    /// Calls `each_frame` after each frame.
    pub(crate) fn watch(&mut self, duration: Duration, mut each_frame: impl FnMut(&mut Self)) {
        let end = self.now + duration;
        while self.now < end {
            self.frame();
            each_frame(self);
        }
    }

    /// Plays with other input in every frame.
    pub(crate) fn wiggle(&mut self, duration: Duration) {
        self.watch(duration, |rig| rig.clients[0].hold().wiggle(&mut rig.dice));
    }

    /// Lets go, and checks that the first client ends with the server's state.
    #[track_caller]
    pub(crate) fn assert_converges(&mut self, entity: EntityId) {
        self.clients[0].hold().push = [0, 0];
        self.run(secs(3));
        assert_eq!(self.own().get(entity), Some(self.body(entity)));
        assert!((self.clients[0].x(entity) - self.body(entity).place[0]).abs() < 0.002);
        assert_eq!(self.stats().unusable_packets, 0);
    }

    /// Returns how long it took.
    #[track_caller]
    pub(crate) fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> Duration {
        let began = self.now;
        while !done(self) {
            assert!(self.now - began < secs(60), "it never happened");
            self.frame();
        }
        self.now - began
    }
}
