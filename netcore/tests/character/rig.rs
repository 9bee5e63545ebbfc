//! A server and its clients at 60 Hz, which run one step function over simulated links.

pub(crate) use netcore::Instant;
pub(crate) use netcore::character::shooter::*;
pub(crate) use netcore::character::*;
pub(crate) use netcore::prediction::*;
pub(crate) use netcore::replication::*;
use netcore::time::TickRate;
use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
pub(crate) use netcore::wire::Angle16;
use netcore::{ClientId, NetworkService, Protocol, Seed, ServerConfig};
pub(crate) use netcore_test_support::*;

pub(crate) type Outcome<T = ()> = Result<T, ReplicationError>;
pub(crate) type Rules = fn(&mut Step<'_>, &mut Effects) -> Outcome;

pub(crate) const TICK_S: f32 = 1.0 / 60.0;
pub(crate) const BODY: PrefabId = PrefabId::new(1);
pub(crate) const DECK: PrefabId = PrefabId::new(2);
pub(crate) const THING: PrefabId = PrefabId::new(3);
pub(crate) const PLAYER: PrefabId = PrefabId::new(4);
pub(crate) const CAMERA: PrefabId = PrefabId::new(5);

/// The first has room for all that a test fires, and the second has not.
pub(crate) const POOLS: [Pool; 2] = [Pool::new(64, ms(200)), Pool::new(2, secs(1))];

#[derive(Replicated, Default)]
#[replicated(id = 1, input)]
pub(crate) struct Trigger(#[replicated(press)] pub(crate) bool);

pub(crate) fn registry() -> Registry {
    let (mut registry, mut deck) = (Registry::new(), Prefab::new(DECK, "deck"));
    deck.predicted_by_all = true;
    shooter::register(&mut registry).unwrap().add::<Trigger>().unwrap();
    let [body, thing] = [(BODY, "body"), (THING, "thing")]
        .map(|(id, name)| Prefab::new(id, name).with_motion(Motion::Full));
    for prefab in [body, deck, thing, Player::prefab(PLAYER), Spectator::prefab(CAMERA)] {
        registry.add_prefab(prefab).unwrap();
    }
    registry
}

pub(crate) struct Server {
    pub(crate) world: ReplicationServer,
    pub(crate) inputs: PredictionServer,
    pub(crate) effects: Effects,
}

pub(crate) struct Screen {
    pub(crate) display: ReplicationClient,
    pub(crate) own: PredictionClient,
    pub(crate) riders: Riders,
    pub(crate) effects: Effects,
    /// All of them, since the start.
    pub(crate) events: Vec<PredictionEvent>,
    pub(crate) started: Vec<Playing>,
}

impl Screen {
    pub(crate) fn pose(&self, entity: EntityId) -> Pose {
        self.riders.pose(&self.own, &self.display, entity).unwrap()
    }
}

pub(crate) struct Rig {
    pub(crate) service: NetworkService<Server>,
    pub(crate) server: Server,
    pub(crate) clients: Vec<NetworkService<Screen>>,
    pub(crate) screens: Vec<Screen>,
    rules: Rules,
    frames: u64,
}

impl Rig {
    /// All its clients have joined.
    pub(crate) fn new(rules: Rules, link: LinkConditions, client_count: u64) -> Self {
        Self::with_config(rules, link, client_count, Default::default())
    }

    pub(crate) fn with_config(
        rules: Rules,
        link: LinkConditions,
        client_count: u64,
        config: PredictionConfig,
    ) -> Self {
        let (registry, network) = (registry(), MemoryNetwork::new());
        let server = Server {
            world: ReplicationServer::new(&registry, Default::default()).unwrap(),
            inputs: PredictionServer::new(&registry, Default::default()).unwrap(),
            effects: Effects::new(&POOLS).unwrap(),
        };
        let mut service = NetworkService::new(Protocol::new(), Seed::insecure(0));
        service.add_module(server.world.module(|game: &mut Server| &mut game.world)).unwrap();
        service.add_module(server.inputs.module(|game: &mut Server| &mut game.inputs)).unwrap();
        service.add_module(server.effects.module(|game: &mut Server| &mut game.effects)).unwrap();
        let rate = with(|config: &mut ServerConfig| config.tick_rate = TickRate::new(60).unwrap());
        service.start_server(network.server(), rate).unwrap();

        let mut rig = Self { service, server, clients: vec![], screens: vec![], rules, frames: 0 };
        for seed in 1..=client_count {
            let screen = Screen {
                display: ReplicationClient::new(&registry, Default::default()).unwrap(),
                own: PredictionClient::new(&registry, config.clone()).unwrap(),
                riders: Riders::new(),
                effects: Effects::new(&POOLS).unwrap(),
                events: Vec::new(),
                started: Vec::new(),
            };
            let mut client = NetworkService::new(Protocol::new(), Seed::insecure(seed));
            client.add_module(screen.display.module(|it: &mut Screen| &mut it.display)).unwrap();
            client.add_module(screen.own.module(|it: &mut Screen| &mut it.own)).unwrap();
            client.add_module(screen.effects.module(|it: &mut Screen| &mut it.effects)).unwrap();
            let transport = Simulated::new(network.client(), link, seed);
            client.start_client(transport, Default::default()).unwrap();
            rig.clients.push(client);
            rig.screens.push(screen);
        }
        rig.run(120);
        rig
    }

    pub(crate) fn now(&self) -> Instant {
        // Rounded up, so that no frame comes just before its tick.
        std::time::Duration::from_nanos(16_666_667 * self.frames).into()
    }

    pub(crate) fn id(&self, client: usize) -> ClientId {
        self.clients[client].client_id().unwrap()
    }

    /// A character with abilities, which the client controls if there is one.
    pub(crate) fn spawn(&mut self, client: Option<usize>, position: [f32; 3]) -> EntityId {
        let client = client.map(|client| self.id(client));
        let Server { world, inputs, .. } = &mut self.server;
        let body = world.spawn(BODY).unwrap();
        world.set(body, &Character::at(position, 0.0)).unwrap();
        world.set(body, &Abilities::default()).unwrap();
        if let Some(client) = client {
            world.set_owner(body, Some(client)).unwrap();
            inputs.set_control(world, client, Some(body)).unwrap();
        }
        body
    }

    /// One of the server's components.
    pub(crate) fn get<T: Replicated>(&self, entity: EntityId) -> T {
        self.server.world.get(entity).unwrap()
    }

    pub(crate) fn input<I: Replicated>(&mut self, client: usize, input: I) {
        self.screens[client].own.set_input(&input).unwrap();
    }

    pub(crate) fn corrections(&self, client: usize) -> u64 {
        self.screens[client].own.stats().corrections
    }

    pub(crate) fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(|_, _| {}));
    }

    /// One frame, which is one tick. `during` runs on the server, after the step.
    pub(crate) fn frame(&mut self, mut during: impl FnMut(&mut Server, netcore::Tick)) {
        self.frames += 1;
        let now = self.now();
        let Self { service, server, rules, .. } = self;
        service.receive(now);
        while service.poll(server).is_some() {}
        while let Some(tick) = service.next_tick() {
            let mut step = server.inputs.step(service, &mut server.world).unwrap();
            rules(&mut step, &mut server.effects).unwrap();
            during(server, tick);
            server.effects.send(service, &server.world);
            server.inputs.send(service, &mut server.world);
            server.world.send(service);
        }
        service.flush(now);

        for (client, screen) in self.clients.iter_mut().zip(&mut self.screens) {
            client.receive(now);
            while client.poll(screen).is_some() {}
            while let Some(mut step) = screen.own.next_step(client, &screen.display) {
                rules(&mut step, &mut screen.effects).unwrap();
            }
            screen.display.update(client);
            screen.riders.update(now, &screen.own, &screen.display);
            screen.effects.update(now, &screen.display);
            screen.events.extend_from_slice(screen.own.events());
            screen.started.extend(screen.effects.playing().filter(|playing| playing.is_new));
            client.flush(now);
        }
    }
}

/// Characters walk on a level floor, unless they are ragdolls.
pub(crate) fn walk_on_floor(step: &mut Step<'_>, _: &mut Effects) -> Outcome {
    step.each(|step, entity, character: &mut Character| {
        let input = step.input(entity).filter(|_| step.get::<Ragdoll>(entity).is_none());
        character.walk(input.as_ref(), &Gait::default(), step.seconds(), floor);
        step.set_pose(entity, character.pose())
    })
}

pub(crate) fn floor(from: [f32; 3], motion: [f32; 3]) -> Contact {
    Contact::on_floor(from, motion, 0.0)
}

pub(crate) fn stick(right: f32, forward: f32, camera_degrees: f32) -> WalkInput {
    let camera_yaw = Angle16::from_degrees(camera_degrees);
    WalkInput { right, forward, camera_yaw, ..Default::default() }
}

pub(crate) fn jump() -> WalkInput {
    WalkInput { jump: true, ..Default::default() }
}

#[track_caller]
pub(crate) fn assert_near(actual: [f32; 3], expected: [f32; 3], within: f32) {
    assert!(distance(actual, expected) <= within, "{actual:?} is not {expected:?}");
}

/// How far apart two angles are, the shorter way round.
pub(crate) fn degrees_apart(a: f32, b: f32) -> f32 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}
