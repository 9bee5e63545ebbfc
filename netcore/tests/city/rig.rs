//! A server and its clients, and a game that checks what the receivers promise.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore::city::*;
use netcore::transport::{LinkConditions, MemoryNetwork, MemoryTransport, Simulated};
use netcore::{
    ClientConfig, Event, Instant, Message, NetworkService, Party, Protocol, Seed, ServerConfig,
    Tick,
};

pub(crate) const FRAME: Duration = Duration::from_millis(10);

pub(crate) fn bad_link() -> LinkConditions {
    LinkConditions::default()
        .with_loss(0.1)
        .with_duplication(0.05)
        .with_delay(Duration::from_millis(50))
        .with_jitter(Duration::from_millis(10))
        .with_reordering(0.1, Duration::from_millis(120))
}

/// What a client knows of one entity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Seen {
    pub(crate) model: u16,
    pub(crate) position: [f32; 3],
    pub(crate) moved_at: Option<Tick>,
    pub(crate) action: u8,
    pub(crate) custom_animation: bool,
    pub(crate) ragdolls: u32,
}

/// Indexed by id, so that the game itself never allocates once warm.
#[derive(Debug, Default)]
pub(crate) struct Crowd(Vec<Option<Seen>>);

impl Crowd {
    pub(crate) fn get(&self, id: u32) -> Option<Seen> {
        *self.0.get(id as usize)?
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, Seen)> {
        self.0.iter().zip(0..).filter_map(|(seen, id)| Some((id, (*seen)?)))
    }

    fn spawn(&mut self, id: u32, model: u16, position: [f32; 3]) {
        self.0.resize(self.0.len().max(id as usize + 1), None);
        let earlier = self.0[id as usize].replace(Seen { model, position, ..Seen::default() });
        assert_eq!(earlier, None, "{id} was spawned twice");
    }

    fn live(&mut self, id: u32) -> &mut Seen {
        self.0[id as usize].as_mut().expect("news of an entity that is not live")
    }

    fn move_to(&mut self, id: u32, tick: Tick, position: [f32; 3]) {
        let seen = self.live(id);
        assert!(seen.moved_at.is_none_or(|last| tick.is_after(last)), "{id} went back in time");
        (seen.moved_at, seen.position) = (Some(tick), position);
    }

    fn despawn(&mut self, id: u32) {
        self.0[id as usize].take().expect("a despawn of an entity that is not live");
    }
}

#[derive(Debug, Default)]
pub(crate) struct Game {
    pub(crate) city: CityBroadcaster,
    pub(crate) traffic: TrafficReceiver,
    pub(crate) walkers: PedestrianReceiver,
    pub(crate) lights: TrafficLightReceiver,
    pub(crate) vehicles: Crowd,
    pub(crate) pedestrians: Crowd,
    pub(crate) light_changes: u32,
}

fn on_vehicle(game: &mut Game, tick: Tick, update: VehicleUpdate) {
    let crowd = &mut game.vehicles;
    match update {
        VehicleUpdate::Spawned(spawn) => crowd.spawn(spawn.id.0, spawn.model, spawn.position),
        VehicleUpdate::Moved(snapshot) => crowd.move_to(snapshot.id.0, tick, snapshot.position),
        VehicleUpdate::Despawned(id) => crowd.despawn(id.0),
        _ => unreachable!(),
    }
}

fn on_pedestrian(game: &mut Game, tick: Tick, update: PedestrianUpdate) {
    let crowd = &mut game.pedestrians;
    match update {
        PedestrianUpdate::Spawned(spawn) => crowd.spawn(spawn.id.0, spawn.skin, spawn.position),
        PedestrianUpdate::Moved(pose) => crowd.move_to(pose.id.0, tick, pose.position),
        PedestrianUpdate::State(state) => crowd.live(state.id.0).action = state.action,
        PedestrianUpdate::CustomAnim(set) => {
            crowd.live(set.id.0).custom_animation = set.custom_animation;
        }
        PedestrianUpdate::Ragdoll(hit) => crowd.live(hit.id.0).ragdolls += 1,
        PedestrianUpdate::Despawned(id) => crowd.despawn(id.0),
        _ => unreachable!(),
    }
}

pub(crate) struct Node {
    pub(crate) service: NetworkService<Game>,
    pub(crate) game: Game,
}

impl Node {
    /// One with the combined broadcaster, or with its three parts each plugged in by itself.
    pub(crate) fn new(seed: u64, combined: bool) -> Self {
        let mut service = NetworkService::<Game>::new(Protocol::new(), Seed::insecure(seed));
        let added = if combined {
            service.add_module(CityBroadcaster::module(|game: &mut Game| &mut game.city))
        } else {
            let traffic = TrafficBroadcaster::module(|game: &mut Game| &mut game.city.traffic);
            let walkers =
                PedestrianBroadcaster::module(|game: &mut Game| &mut game.city.pedestrians);
            let lights = TrafficLightBroadcaster::module(|game: &mut Game| &mut game.city.lights);
            service
                .add_module(traffic)
                .and(service.add_module(walkers))
                .and(service.add_module(lights))
        };
        added.unwrap();
        let traffic = TrafficReceiver::module(|game: &mut Game| &mut game.traffic, on_vehicle);
        let walkers =
            PedestrianReceiver::module(|game: &mut Game| &mut game.walkers, on_pedestrian);
        let lights = TrafficLightReceiver::module(
            |game: &mut Game| &mut game.lights,
            |game, _, _| game.light_changes += 1,
        );
        service.add_module(traffic).unwrap();
        service.add_module(walkers).unwrap();
        service.add_module(lights).unwrap();
        Self { service, game: Game::default() }
    }

    pub(crate) fn ask(&mut self) {
        self.game.pedestrians = Crowd::default();
        self.game.walkers.request_initial_state(&mut self.service).unwrap();
    }

    pub(crate) fn set_link(&mut self, link: LinkConditions) {
        self.service.transport_mut::<Simulated<MemoryTransport>>().unwrap().set_conditions(link);
    }

    /// How many messages of this type have come from the server.
    pub(crate) fn received<T: Message>(&self) -> u64 {
        let mut traffic = self.service.message_traffic(Party::Server);
        traffic.find(|kind| kind.id == T::ID).unwrap().received.count
    }

    fn receive(&mut self, now: Instant) {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut self.game) {
            assert!(!matches!(event, Event::Message(_)), "a message had no receiver");
        }
    }
}

/// The server's own bookkeeping. Each id stands for a vehicle and for a pedestrian.
#[derive(Default)]
pub(crate) struct Town {
    pub(crate) vehicles: Vec<VehicleSnapshot>,
    pub(crate) pedestrians: Vec<PedestrianTransform>,
    pub(crate) lights: Vec<u8>,
}

pub(crate) struct Rig {
    pub(crate) server: Node,
    pub(crate) clients: Vec<Node>,
    pub(crate) town: Town,
    pub(crate) network: MemoryNetwork,
    pub(crate) combined: bool,
    /// Whether each tick moves the town and sends its poses.
    pub(crate) moving: bool,
    now: Instant,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(ServerConfig::default(), true)
    }

    pub(crate) fn with(config: ServerConfig, combined: bool) -> Self {
        let (mut server, network) = (Node::new(0, combined), MemoryNetwork::new());
        server.service.start_server(network.server(), config).unwrap();
        let (clients, town, now) = Default::default();
        Self { server, clients, town, network, combined, moving: true, now }
    }

    /// Adds a client that asks for the pedestrians at once.
    pub(crate) fn join(&mut self, link: LinkConditions) {
        self.join_with(link, ClientConfig::default()).ask();
    }

    pub(crate) fn join_with(&mut self, link: LinkConditions, config: ClientConfig) -> &mut Node {
        let seed = self.clients.len() as u64 + 1;
        let mut client = Node::new(seed, self.combined);
        let transport = Simulated::new(self.network.client(), link, seed);
        client.service.start_client(transport, config).unwrap();
        self.clients.push_mut(client)
    }

    pub(crate) fn spawn(&mut self, id: u32) {
        let Node { service, game } = &mut self.server;
        let (model, position) = (id as u16 % 7, [id as f32, 0.0, 0.0]);
        let vehicle = VehicleSpawn { id: VehicleId(id), model, position, ..Default::default() };
        game.city.traffic.spawn(service, vehicle).unwrap();
        self.town.vehicles.push(VehicleSnapshot { id: vehicle.id, position, ..Default::default() });
        let id = PedestrianId(id);
        let pedestrian = PedestrianSpawn { id, skin: model, position, ..Default::default() };
        game.city.pedestrians.spawn(service, pedestrian).unwrap();
        self.town.pedestrians.push(PedestrianTransform { id, position, ..Default::default() });
    }

    /// Despawns whoever is at this place in the town's lists, and returns the id.
    pub(crate) fn despawn_at(&mut self, place: usize) -> u32 {
        let Node { service, game } = &mut self.server;
        let id = self.town.vehicles.swap_remove(place).id;
        game.city.traffic.despawn(service, id).unwrap();
        let pedestrian = self.town.pedestrians.swap_remove(place).id;
        game.city.pedestrians.despawn(service, pedestrian).unwrap();
        id.0
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        self.run_with(ticks, |_| {});
    }

    /// Calls `change` in each tick, before the broadcast.
    pub(crate) fn run_with(&mut self, mut ticks: u32, mut change: impl FnMut(&mut Self)) {
        while ticks > 0 {
            self.frame(|rig| {
                while rig.server.service.next_tick().is_some() {
                    change(rig);
                    rig.broadcast();
                    ticks -= 1;
                }
            });
        }
    }

    pub(crate) fn frame(&mut self, act: impl FnOnce(&mut Self)) {
        self.now += FRAME;
        self.server.receive(self.now);
        act(self);
        self.server.service.flush(self.now);
        for client in &mut self.clients {
            client.receive(self.now);
            client.service.flush(self.now);
        }
    }

    fn broadcast(&mut self) {
        let (Node { service, game }, town) = (&mut self.server, &mut self.town);
        let (mut vehicles, mut pedestrians): (&[_], &[_]) = (&[], &[]);
        if self.moving {
            let north = (service.tick().unwrap().get() % 1000) as f32;
            town.vehicles.iter_mut().for_each(|vehicle| vehicle.position[2] = north);
            town.pedestrians.iter_mut().for_each(|pedestrian| pedestrian.position[2] = north);
            (vehicles, pedestrians) = (&town.vehicles, &town.pedestrians);
        }
        let lights = town.lights.iter().zip(0..);
        let lights =
            lights.map(|(&state, id)| TrafficLightSnapshot { id: TrafficLightId(id), state });
        if self.combined {
            game.city.broadcast(service, vehicles, pedestrians, lights).unwrap();
        } else {
            game.city.traffic.broadcast(service, vehicles).unwrap();
            game.city.pedestrians.broadcast(service, pedestrians).unwrap();
            game.city.lights.broadcast(service, lights).unwrap();
        }
    }

    /// Requires that this game holds exactly the town, with its latest positions.
    #[track_caller]
    pub(crate) fn assert_matches(&self, game: &Game) {
        let expect = |(id, position): (u32, [f32; 3])| (id, (id as u16 % 7, position));
        let vehicles = self.town.vehicles.iter().map(|each| (each.id.0, each.position));
        let pedestrians = self.town.pedestrians.iter().map(|each| (each.id.0, each.position));
        let truths: [BTreeMap<_, _>; 2] =
            [vehicles.map(expect).collect(), pedestrians.map(expect).collect()];
        for (crowd, truth) in [&game.vehicles, &game.pedestrians].into_iter().zip(truths) {
            assert_eq!(crowd.iter().count(), truth.len());
            for (id, seen) in crowd.iter() {
                assert_eq!(Some(&(seen.model, seen.position)), truth.get(&id), "entity {id}");
            }
        }
        assert_eq!(game.lights.count(), self.town.lights.len());
        for (&state, id) in self.town.lights.iter().zip(0..) {
            assert_eq!(game.lights.state(TrafficLightId(id)), Some(state), "light {id}");
        }
    }
}
