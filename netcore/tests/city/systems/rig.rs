//! A city's server, which it dereferences to, and its clients, which it is indexed by.

use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::time::Duration;

pub(crate) use netcore::city::*;
pub(crate) use netcore::replication::{Axis, Pose};
use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
use netcore::{Instant, NetworkService, State};
pub(crate) use netcore_test_support::{distance, ms, perfect, secs, with};

pub(crate) use super::engine::*;
pub(crate) use super::node::*;

/// The two clients that are there from the start.
pub(crate) const ACTOR: usize = 0;
pub(crate) const WATCHER: usize = 1;
pub(crate) const CAR: VehicleId = VehicleId(7);
pub(crate) const AT_THE_WHEEL: Occupancy = Occupancy { vehicle: CAR, seat: Seat::DRIVER };

pub(crate) fn bad_link() -> LinkConditions {
    perfect().with_delay(ms(75)).with_loss(0.1)
}

pub(crate) fn at(east_m: f32, north_m: f32) -> Pose {
    Pose::with_yaw([east_m, 0.0, north_m], 0.0)
}

/// Runs a test on a dedicated server, on a host that acts, and on a host that watches.
pub(crate) fn in_each_mode(test: impl Fn(&mut Rig)) {
    in_each_mode_with(|_| {}, test);
}

pub(crate) fn in_each_mode_with(
    change: impl FnOnce(&mut CityServerConfig),
    test: impl Fn(&mut Rig),
) {
    let config = with(change);
    for (seed, host) in (1..).zip([None, Some(ACTOR), Some(WATCHER)]) {
        println!("seed {seed}, hosted by {host:?}");
        let mut rig = Rig::new(config.clone(), host, seed);
        test(&mut rig);
        assert_eq!(rig.errors, []);
    }
}

pub(crate) struct Rig {
    pub now: Instant,
    pub seed: u64,
    pub engine: Engine,
    /// The server's.
    pub log: Vec<CityServerEvent>,
    pub errors: Vec<CityError>,
    /// Logs allocate.
    pub is_recording: bool,
    /// The client that shares the server's node.
    pub host: Option<usize>,
    /// The server's comes first.
    nodes: Vec<Node>,
    network: MemoryNetwork,
    config: CityServerConfig,
}

impl Rig {
    fn new(config: CityServerConfig, host: Option<usize>, seed: u64) -> Self {
        let server = Node::new(&config, seed).serving();
        let mut rig = Self {
            now: Instant::ZERO,
            seed: seed * 1000,
            engine: Engine::default(),
            log: Vec::new(),
            errors: Vec::new(),
            is_recording: true,
            host,
            nodes: vec![if host.is_some() { server.playing() } else { server }],
            network: MemoryNetwork::new(),
            config,
        };
        rig.start_server();
        for client in [ACTOR, WATCHER] {
            if host != Some(client) {
                rig.dial();
            }
            rig.get_ready(client);
        }
        rig.settle();
        rig.clear_logs();
        rig
    }

    pub(crate) fn start_server(&mut self) {
        self.network = MemoryNetwork::new();
        let (service, transport) = (&mut self.nodes[0].service, self.network.server());
        match self.host {
            Some(_) => service.start_host(transport, Default::default(), Default::default()),
            None => service.start_server(transport, Default::default()),
        }
        .unwrap();
    }

    /// Adds a client that is connecting.
    pub(crate) fn dial(&mut self) -> usize {
        self.nodes.push(Node::new(&self.config, self.seed + 1).playing());
        let client = (0..).find(|&client| self.place_of(client) == self.nodes.len() - 1).unwrap();
        self.redial(client);
        client
    }

    pub(crate) fn redial(&mut self, client: usize) {
        self.seed += 1;
        let link = Simulated::new(self.network.client(), bad_link(), self.seed);
        self[client].service.start_client(link, Default::default()).unwrap();
    }

    pub(crate) fn get_ready(&mut self, client: usize) {
        self[client].signal_ready();
        self.run_until(|rig| {
            let mut events = rig[client].events().iter();
            events.any(|event| matches!(event, CityClientEvent::LocalPlayerSpawned(_)))
        });
    }

    /// Adds a client with a player, and waits until it has what is round that.
    pub(crate) fn join(&mut self) -> usize {
        let client = self.dial();
        self.get_ready(client);
        self.settle();
        client
    }

    pub(crate) fn leave(&mut self, client: usize) {
        self[client].service.stop("");
        self.run_until(|rig| rig[client].service.state() == State::Stopped);
        self.settle();
    }

    pub(crate) fn drop_last_client(&mut self) {
        self.nodes.pop();
    }

    pub(crate) fn service(&mut self) -> &mut NetworkService<Game> {
        &mut self.nodes[0].service
    }

    /// The server's rules, which are a host's physics too.
    pub(crate) fn law(&mut self) -> &mut Law {
        &mut self.nodes[0].law
    }

    pub(crate) fn clear_logs(&mut self) {
        self.log.clear();
        self.nodes.iter_mut().for_each(|node| node.log.clear());
    }

    pub(crate) fn add_walker(&mut self, position: [f32; 3]) -> PedestrianId {
        self.engine.add_walker(&mut self.nodes[0].game.server, position)
    }

    pub(crate) fn knock_down(&mut self, hit: PedestrianRagdoll) -> Result<(), CityError> {
        let Node { game, service, .. } = &mut self.nodes[0];
        game.server.ragdoll(service, hit)
    }

    /// Stands [`CAR`] beside the spawn point, and waits until it is seen.
    pub(crate) fn add_car(&mut self) {
        self.engine.traffic.push(car(CAR, [3.0, 0.0, 0.0], 0.0));
        self.settle();
    }

    pub(crate) fn get_in(&mut self, client: usize, vehicle: VehicleId, seat: Seat) {
        self[client].ask_in(vehicle, seat);
        self.run_until(|rig| rig[client].local_player().is_some_and(|me| me.occupancy.is_some()));
        self.settle();
    }

    pub(crate) fn get_out(&mut self, client: usize) {
        self[client].ask_out();
        self.run_until(|rig| rig[client].local_player().is_some_and(|me| me.occupancy.is_none()));
        self.settle();
    }

    /// A client's player, as the server has it.
    pub(crate) fn player_of(&self, client: usize) -> Player {
        self.player(self[client].id()).unwrap()
    }

    /// Where the server has a vehicle.
    pub(crate) fn position_of(&self, vehicle: VehicleId) -> [f32; 3] {
        self.replication().pose(self.vehicle_entity(vehicle).unwrap()).unwrap().position
    }

    /// Plays one frame, and returns whether it had a tick.
    pub(crate) fn frame(&mut self) -> bool {
        self.now += ms(16);
        let mut has_ticked = false;
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.service.receive(self.now);
            while node.service.poll(&mut node.game).is_some() {}
            while node.service.next_tick().is_some() {
                let city = &mut node.game.server;
                self.errors.extend(self.engine.advance(city).err());
                self.errors.extend(city.step(&mut node.service, &mut node.law).err());
                self.log.extend(city.events().iter().filter(|_| self.is_recording));
                city.send(&mut node.service);
                has_ticked = true;
            }
            if index > 0 || self.host.is_some() {
                self.errors.extend(node.play().err());
            }
            if self.is_recording {
                node.record();
            }
            node.service.flush(self.now);
        }
        has_ticked
    }

    pub(crate) fn tick(&mut self) {
        while !self.frame() {}
    }

    /// Calls `each_frame` after each frame.
    pub(crate) fn watch(&mut self, duration: Duration, mut each_frame: impl FnMut(&mut Self)) {
        let end = self.now + duration;
        while self.now < end {
            self.frame();
            each_frame(self);
        }
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        self.watch(duration, |_| {});
    }

    /// Long enough for a request and its answer, even if each is lost twice.
    pub(crate) fn settle(&mut self) {
        self.run(secs(2));
    }

    #[track_caller]
    pub(crate) fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let end = self.now + secs(30);
        while !is_done(self) {
            assert!(self.now < end, "it never happened");
            self.frame();
        }
    }

    /// For each of two clients, the least and the most that it shows [`CAR`] go north in one frame,
    /// in metres a second.
    pub(crate) fn shown_speeds(&mut self, duration: Duration) -> [(f32, f32); 2] {
        let north = |rig: &Self| [ACTOR, WATCHER].map(|client| rig[client].position_of(CAR)[2]);
        let (mut before, mut ranges) = (north(self), [(f32::MAX, f32::MIN); 2]);
        self.watch(duration, |rig| {
            for ((least, most), (now, then)) in ranges.iter_mut().zip(north(rig).iter().zip(before))
            {
                (*least, *most) =
                    (least.min((now - then) / FRAME_S), most.max((now - then) / FRAME_S));
            }
            before = north(rig);
        });
        ranges
    }

    fn place_of(&self, client: usize) -> usize {
        match self.host {
            Some(host) if client == host => 0,
            Some(host) if client > host => client,
            _ => client + 1,
        }
    }
}

impl Index<usize> for Rig {
    type Output = Node;

    fn index(&self, client: usize) -> &Node {
        &self.nodes[self.place_of(client)]
    }
}

impl IndexMut<usize> for Rig {
    fn index_mut(&mut self, client: usize) -> &mut Node {
        let place = self.place_of(client);
        &mut self.nodes[place]
    }
}

impl Deref for Rig {
    type Target = CityServer;

    fn deref(&self) -> &CityServer {
        &self.nodes[0].game.server
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut CityServer {
        &mut self.nodes[0].game.server
    }
}
