//! A replicating server and its clients, each client behind a simulated link of its own.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use netcore::replication::{
    ClientEvent, DisplayConfig, EntityId, Registry, ReplicationClient, ReplicationConfig,
    ReplicationServer, ServerEvent,
};
use netcore::transport::{LinkConditions, MemoryNetwork, MemoryTransport, Simulated};
use netcore::{
    ClientConfig, ClientId, Instant, NetworkService, Seed, ServerConfig, State, Tick, Transport,
};
pub(crate) use netcore_test_support::{
    awful, degrees_between, distance, distant, ms, perfect, secs, with,
};

use crate::game::{protocol, registry};

pub(crate) struct Server {
    pub service: NetworkService<ReplicationServer>,
    pub world: ReplicationServer,
    pub log: Vec<ServerEvent>,
}

pub(crate) struct Client {
    pub service: NetworkService<ReplicationClient>,
    pub world: ReplicationClient,
    /// Each event, with the time on display at its update.
    pub log: Vec<(f64, ClientEvent)>,
    /// What a game that follows the events has built.
    objects: BTreeSet<EntityId>,
    /// It polls its service, but does not move its display on.
    pub is_minimised: bool,
}

impl Client {
    pub(crate) fn new(registry: &Registry, config: DisplayConfig, seed: u64) -> Self {
        let world = ReplicationClient::new(registry, config).unwrap();
        let mut service = NetworkService::new(protocol(), Seed::insecure(seed));
        service.add_module(world.module(|world| world)).unwrap();
        Self { service, world, log: Vec::new(), objects: BTreeSet::new(), is_minimised: false }
    }

    pub(crate) fn id(&self) -> ClientId {
        self.service.client_id().unwrap_or_else(|| panic!("{:?}", self.service.disconnect_reason()))
    }

    pub(crate) fn link(&mut self) -> &mut Simulated<MemoryTransport> {
        self.service.transport_mut().unwrap()
    }

    /// The time on display, in ticks since tick 0.
    pub(crate) fn time(&self) -> f64 {
        self.display_time().map_or(f64::NAN, |time| time.since(Tick::new(0).into()))
    }

    pub(crate) fn shown(&self) -> BTreeSet<EntityId> {
        self.entities().collect()
    }

    pub(crate) fn take_events(&mut self) -> Vec<ClientEvent> {
        self.log.drain(..).map(|(_, event)| event).collect()
    }

    pub(crate) fn count(&self, wanted: &ClientEvent) -> usize {
        self.log.iter().filter(|(_, event)| event == wanted).count()
    }

    /// Runs a frame, and checks that its events tell the truth about which entities there are.
    pub(crate) fn frame(&mut self, now: Instant) {
        self.service.receive(now);
        while self.service.poll(&mut self.world).is_some() {}
        if !self.is_minimised {
            self.world.update(&self.service);
            self.follow_events();
        }
        self.service.flush(now);
    }

    /// Moves the display on, out of turn.
    pub(crate) fn show_tick(&mut self, tick: Tick) {
        self.world.show(tick.into());
        self.follow_events();
    }

    fn follow_events(&mut self) {
        let time = self.time();
        for event in self.world.events() {
            match *event {
                ClientEvent::Spawned { entity, .. } => assert!(self.objects.insert(entity)),
                ClientEvent::Despawned { entity, .. } => assert!(self.objects.remove(&entity)),
                ClientEvent::ComponentAdded(entity, _)
                | ClientEvent::ComponentChanged(entity, _)
                | ClientEvent::ComponentRemoved(entity, _)
                | ClientEvent::OwnerChanged(entity, _)
                | ClientEvent::ParentChanged(entity) => assert!(self.objects.contains(&entity)),
                _ => {}
            }
            self.log.push((time, event.clone()));
        }
        assert_eq!(self.objects.len(), self.world.entity_count());
    }
}

pub(crate) struct Rig {
    pub now: Instant,
    pub frame: Duration,
    pub network: MemoryNetwork,
    pub registry: Registry,
    pub server: Server,
    pub clients: Vec<Client>,
    pub seed: u64,
}

impl Rig {
    pub(crate) fn new(
        registry: Registry,
        config: ReplicationConfig,
        service: ServerConfig,
    ) -> Self {
        let world = ReplicationServer::new(&registry, config).unwrap();
        let mut server = Server {
            service: NetworkService::new(protocol(), Seed::insecure(0)),
            world,
            log: Vec::new(),
        };
        let network = MemoryNetwork::new();
        server.service.add_module(server.world.module(|world| world)).unwrap();
        server.service.start_server(network.server(), service).unwrap();
        let (now, frame) = (Instant::ZERO, ms(10));
        Self { now, frame, network, registry, server, clients: Vec::new(), seed: 0 }
    }

    /// The test game's server, without clients.
    pub(crate) fn serving(change: impl FnOnce(&mut ReplicationConfig)) -> Self {
        Self::new(registry(), with(change), ServerConfig::default())
    }

    /// The test game, with a client on each link.
    pub(crate) fn playing<const N: usize>(links: [LinkConditions; N]) -> Self {
        Self::serving(|_| {}).joined(links)
    }

    /// Adds clients, waits until they are filled in, and empties their logs.
    pub(crate) fn joined<const N: usize>(mut self, links: [LinkConditions; N]) -> Self {
        links.into_iter().for_each(|link| _ = self.join(link));
        self.run_until(|rig| rig.clients.iter().all(|client| client.is_complete()));
        self.run(ms(500));
        self.clients.iter_mut().for_each(|client| client.log.clear());
        self
    }

    pub(crate) fn join(&mut self, link: LinkConditions) -> ClientId {
        self.join_as(&self.registry.clone(), DisplayConfig::default(), link)
    }

    /// Returns once the server has the client, and before it has sent it anything.
    pub(crate) fn join_as(
        &mut self,
        registry: &Registry,
        config: DisplayConfig,
        link: LinkConditions,
    ) -> ClientId {
        self.dial(registry, config, Simulated::new(self.network.client(), link, self.seed));
        loop {
            let client = &self.clients.last().unwrap().service;
            assert_ne!(client.state(), State::Stopped, "{:?}", client.disconnect_reason());
            let id = client.client_id();
            self.server.read(self.now);
            match id.filter(|&id| self.server.stats(id).is_some()) {
                Some(id) => return id,
                None => self.step(),
            };
        }
    }

    pub(crate) fn dial(
        &mut self,
        registry: &Registry,
        config: DisplayConfig,
        link: impl Transport,
    ) {
        self.seed += 1;
        let mut client = Client::new(registry, config, self.seed);
        client.service.start_client(link, ClientConfig::default()).unwrap();
        self.clients.push(client);
    }

    pub(crate) fn ids<const N: usize>(&self) -> [ClientId; N] {
        std::array::from_fn(|index| self.clients[index].id())
    }

    /// Plays one frame, with `simulate` as the whole of each tick.
    pub(crate) fn step_raw(&mut self, mut simulate: impl FnMut(&mut Server, Tick)) -> Option<Tick> {
        self.now += self.frame;
        self.server.read(self.now);
        let mut latest = None;
        while let Some(tick) = self.server.service.next_tick() {
            simulate(&mut self.server, tick);
            latest = Some(tick);
        }
        self.server.service.flush(self.now);
        self.clients.iter_mut().for_each(|client| client.frame(self.now));
        latest
    }

    /// Plays one frame, and calls `simulate` before each tick's sending.
    pub(crate) fn step_with(
        &mut self,
        mut simulate: impl FnMut(&mut Server, Tick),
    ) -> Option<Tick> {
        self.step_raw(|server, tick| {
            simulate(server, tick);
            server.world.send(&mut server.service);
        })
    }

    pub(crate) fn step(&mut self) -> Option<Tick> {
        self.step_with(|_, _| {})
    }

    /// Plays until what the test has changed is sent. Returns that tick, as a time on display.
    pub(crate) fn tick(&mut self) -> f64 {
        std::iter::repeat_with(|| self.step()).flatten().next().unwrap().get().into()
    }

    /// Plays a tick whose packets meet `fate` on their way to the first client.
    pub(crate) fn tick_through(&mut self, fate: LinkConditions, afterwards: LinkConditions) -> f64 {
        self.clients[0].link().set_incoming(fate);
        let tick = self.tick();
        self.clients[0].link().set_incoming(afterwards);
        tick
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        self.watch(duration, |_| {});
    }

    /// Calls `each_frame` after each frame.
    pub(crate) fn watch(&mut self, duration: Duration, mut each_frame: impl FnMut(&mut Self)) {
        let end = self.now + duration;
        while self.now < end {
            self.step();
            each_frame(self);
        }
    }

    /// Long enough for a change to show on any but the worst link.
    pub(crate) fn settle(&mut self) {
        self.run(secs(1));
    }

    /// Returns how long it took.
    #[track_caller]
    pub(crate) fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> Duration {
        let began = self.now;
        while !done(self) {
            assert!(self.now - began < secs(120), "it never happened");
            self.step();
        }
        self.now - began
    }
}

impl Server {
    pub(crate) fn read(&mut self, now: Instant) {
        self.service.receive(now);
        while self.service.poll(&mut self.world).is_some() {}
        self.log.extend(std::iter::from_fn(|| self.world.poll(&mut self.service)));
    }
}

macro_rules! deref_to_world {
    ($($node:ty => $world:ty),*) => {$(
        impl Deref for $node {
            type Target = $world;

            fn deref(&self) -> &$world {
                &self.world
            }
        }

        impl DerefMut for $node {
            fn deref_mut(&mut self) -> &mut $world {
                &mut self.world
            }
        }
    )*};
}

deref_to_world!(Server => ReplicationServer, Client => ReplicationClient);
