//! Runs a mesh frame by frame.

use std::time::Duration;

use netcore::mesh::directory::{Directory, Reply, Request};
use netcore::mesh::{Gateway, MeshConfig, MeshEvent, NodeState, Worker};
use netcore::prediction::{PredictionClient, PredictionEvent};
use netcore::replication::{ClientEvent, EntityId, Pose, PrefabId, ReplicationClient};
use netcore::transport::{LinkConditions, Simulated};
use netcore::{ClientConfig, ClientId, Event, Instant, NetworkService, Tick};
use netcore_test_support::{ms, secs, with};

use crate::game::{self, Garage, Honk, Stick};
use crate::wiring::Wiring;

pub(crate) const FRAME: Duration = ms(5);
/// Gateways' machines are numbered from here, and their clients' networks from twice that.
pub(crate) const FIRST_GATEWAY: usize = 1000;

pub(crate) struct Rig {
    pub(crate) config: MeshConfig,
    pub(crate) wiring: Wiring,
    pub(crate) now: Instant,
    pub(crate) hosts: Vec<Host>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) players: Vec<Player>,
}

/// A worker's process.
pub(crate) struct Host {
    pub(crate) worker: Worker,
    pub(crate) garage: Garage,
    pub(crate) events: Vec<MeshEvent>,
    /// It runs no frame before this. A crashed one never does.
    pub(crate) frozen_until: Option<Instant>,
}

/// A gateway's process.
pub(crate) struct Gate {
    pub(crate) gateway: Gateway,
    pub(crate) service: NetworkService<Gateway>,
    pub(crate) events: Vec<MeshEvent>,
    pub(crate) is_running: bool,
}

pub(crate) struct Player {
    pub(crate) service: NetworkService<Screen>,
    pub(crate) screen: Screen,
    pub(crate) stick: Stick,
    pub(crate) events: Vec<ClientEvent>,
    pub(crate) predictions: Vec<PredictionEvent>,
    pub(crate) honks: Vec<u32>,
}

pub(crate) struct Screen {
    pub(crate) view: ReplicationClient,
    pub(crate) own: PredictionClient,
}

impl Rig {
    /// A mesh without nodes.
    pub(crate) fn empty(config: MeshConfig, seed: u64) -> Self {
        let (hosts, gates, players) = Default::default();
        Self { config, wiring: Wiring::new(seed), now: Instant::ZERO, hosts, gates, players }
    }

    /// A running mesh with one gateway. Its workers hold runs of regions, in their own order.
    pub(crate) fn new(config: MeshConfig, workers: usize) -> Self {
        Self::empty(config, 1).started(workers)
    }

    /// Two workers, which meet at x = 100.
    pub(crate) fn halves() -> Self {
        Self::new(game::config([2, 1]), 2)
    }

    pub(crate) fn started(mut self, workers: usize) -> Self {
        self.config.min_workers = workers;
        for _ in 0..workers {
            let host = self.add_worker();
            self.until(secs(20), |rig| rig.hosts[host].worker.state() == NodeState::Active);
        }
        self.add_gateway();
        let is_dealt = |host: &Host| host.worker.regions().next().is_some();
        self.until(secs(20), |rig| {
            rig.hosts.iter().all(is_dealt) && rig.gates[0].gateway.is_whole()
        });
        self.run(ms(500));
        self
    }

    pub(crate) fn add_worker(&mut self) -> usize {
        let machine = self.hosts.len();
        let (setup, transport) =
            (self.wiring.setup(machine), self.wiring.network(machine).server());
        let worker =
            Worker::new(self.config.clone(), setup, transport, &machine.to_string()).unwrap();
        self.hosts.push(Host {
            worker,
            garage: Garage::default(),
            events: Vec::new(),
            frozen_until: None,
        });
        machine
    }

    pub(crate) fn add_gateway(&mut self) -> usize {
        let machine = FIRST_GATEWAY + self.gates.len();
        let gateway = Gateway::new(self.config.clone(), self.wiring.setup(machine)).unwrap();
        let mut service = NetworkService::new(game::protocol(), self.wiring.seed());
        service.add_module(gateway.module(|gateway: &mut Gateway| gateway)).unwrap();
        service
            .start_server(self.wiring.network(FIRST_GATEWAY + machine).server(), Default::default())
            .unwrap();
        self.gates.push(Gate { gateway, service, events: Vec::new(), is_running: true });
        self.gates.len() - 1
    }

    /// Connects a client, which gets a player if it names a place.
    pub(crate) fn add_client(
        &mut self,
        gate: usize,
        place: Option<[u8; 2]>,
        link: LinkConditions,
    ) -> usize {
        let index = self.dial(gate, place, link);
        let is_in = |screen: &Screen| {
            screen.view.is_complete() && (place.is_none() || screen.own.controlled().is_some())
        };
        self.until(secs(20), |rig| is_in(&rig.players[index].screen));
        index
    }

    pub(crate) fn dial(
        &mut self,
        gate: usize,
        place: Option<[u8; 2]>,
        link: LinkConditions,
    ) -> usize {
        let registry = &self.config.registry;
        let screen = Screen {
            view: ReplicationClient::new(registry, Default::default()).unwrap(),
            own: PredictionClient::new(registry, Default::default()).unwrap(),
        };
        let mut service = NetworkService::new(game::protocol(), self.wiring.seed());
        service.add_module(screen.view.module(|screen: &mut Screen| &mut screen.view)).unwrap();
        service.add_module(screen.own.module(|screen: &mut Screen| &mut screen.own)).unwrap();
        let transport =
            Simulated::new(self.wiring.network(2 * FIRST_GATEWAY + gate).client(), link, 1);
        let config = with(|config: &mut ClientConfig| {
            config.join_data = place.map_or(Vec::new(), Vec::from)
        });
        service.start_client(transport, config).unwrap();
        let (stick, events, predictions, honks) = Default::default();
        self.players.push(Player { service, screen, stick, events, predictions, honks });
        self.players.len() - 1
    }

    pub(crate) fn client_id(&self, player: usize) -> ClientId {
        self.players[player].service.client_id().unwrap()
    }

    pub(crate) fn spawn(
        &mut self,
        host: usize,
        prefab: PrefabId,
        pose: Pose,
        velocity_m_s: [f32; 2],
    ) -> EntityId {
        let Host { worker, garage, .. } = &mut self.hosts[host];
        garage.spawn(worker, prefab, pose, velocity_m_s)
    }

    pub(crate) fn crash(&mut self, host: usize) {
        self.freeze(host, secs(1 << 30));
    }

    pub(crate) fn freeze(&mut self, host: usize, duration: Duration) {
        self.hosts[host].frozen_until = Some(self.now + duration);
    }

    pub(crate) fn cut(&mut self, a: usize, b: usize) {
        self.wiring.board().cuts.extend([(a, b), (b, a)]);
    }

    pub(crate) fn heal(&mut self) {
        let mut board = self.wiring.board();
        board.cuts.clear();
        board.isolated.clear();
    }

    pub(crate) fn ask(&self, request: Request) -> Reply {
        let directory = &mut self.wiring.board().directory;
        directory.submit(self.now, 0, request);
        directory.poll(self.now).unwrap().1
    }

    pub(crate) fn keys(&self, prefix: &str) -> Vec<String> {
        let Reply::Listed(entries) = self.ask(Request::List(prefix.into())) else { panic!() };
        entries.into_iter().map(|entry| entry.key).collect()
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = (usize, &Host)> {
        self.hosts.iter().enumerate().filter(|(_, host)| host.frozen_until.is_none())
    }

    /// The one running worker that is the entity's authority.
    pub(crate) fn authority(&self, entity: EntityId) -> Option<usize> {
        let mut all = self
            .running()
            .filter(|(_, host)| host.worker.is_authority(entity))
            .map(|(index, _)| index);
        all.next().inspect(|_| assert_eq!(all.next(), None, "{entity} has two authorities"))
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.now < end {
            self.frame();
        }
    }

    /// Returns how long it took.
    #[track_caller]
    pub(crate) fn until(
        &mut self,
        limit: Duration,
        mut is_done: impl FnMut(&Self) -> bool,
    ) -> Duration {
        let start = self.now;
        while !is_done(self) {
            assert!(self.now - start < limit, "it did not happen within {limit:?}");
            self.frame();
        }
        self.now - start
    }

    pub(crate) fn frame(&mut self) {
        self.frame_with(|_, _, _| {});
    }

    /// `on_tick` runs in each worker's tick, between the game's step and the sending.
    pub(crate) fn frame_with(&mut self, mut on_tick: impl FnMut(usize, &mut Host, Tick)) {
        self.now += FRAME;
        let now = self.now;
        for (index, host) in self.hosts.iter_mut().enumerate() {
            host.frozen_until.take_if(|until| *until <= now);
            if host.frozen_until.is_none() {
                host.frame(now, |host, tick| on_tick(index, host, tick));
            }
        }
        self.gates.iter_mut().filter(|gate| gate.is_running).for_each(|gate| gate.frame(now));
        self.players.iter_mut().for_each(|player| player.frame(now));
    }
}

impl Host {
    fn frame(&mut self, now: Instant, mut on_tick: impl FnMut(&mut Self, Tick)) {
        self.worker.receive(now);
        while let Some(tick) = self.worker.next_tick() {
            while let Some(event) = self.worker.poll() {
                self.garage.hear(&mut self.worker, &event);
                self.events.push(event);
            }
            self.garage.step(&mut self.worker);
            on_tick(self, tick);
            self.worker.send(|entity, data| self.garage.save(entity, data));
        }
        self.worker.flush(now);
    }
}

impl Gate {
    fn frame(&mut self, now: Instant) {
        let Self { gateway, service, events, .. } = self;
        gateway.receive(now);
        service.receive(now);
        while service.poll(gateway).is_some() {}
        while gateway.next_tick(service).is_some() {
            events.extend(std::iter::from_fn(|| gateway.poll()));
            gateway.send(service);
        }
        gateway.flush(now);
        service.flush(now);
    }
}

impl Player {
    fn frame(&mut self, now: Instant) {
        let Self { service, screen, stick, .. } = self;
        service.receive(now);
        while let Some(event) = service.poll(screen) {
            if let Event::Message(message) = event {
                self.honks.push(message.decode::<Honk>().unwrap().0);
            }
        }
        screen.own.set_input(stick).unwrap();
        (stick.jump, stick.throw) = (false, false);
        while let Some(mut step) = screen.own.next_step(service, &screen.view) {
            game::simulate(&mut step).unwrap();
        }
        screen.view.update(service);
        self.events.extend_from_slice(screen.view.events());
        self.predictions.extend_from_slice(screen.own.events());
        service.flush(now);
    }

    pub(crate) fn despawns(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, ClientEvent::Despawned { .. })).count()
    }
}
