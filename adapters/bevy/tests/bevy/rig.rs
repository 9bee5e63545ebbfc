//! A server's app and its clients', which share one small game.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use netcore::replication::{Motion, OwnerLeaves, Prefab, PrefabId, Replicated};
use netcore::transport::{MemoryNetwork, Simulated};
use netcore::{ClientId, ServerConfig};
use netcore_bevy::*;
pub(crate) use netcore_test_support::{distant, ms, secs, with};

pub(crate) const BOX: PrefabId = PrefabId::new(1);
pub(crate) const DRONE: PrefabId = PrefabId::new(2);

#[derive(Component, Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 1)]
pub(crate) struct Health(#[replicated(min = 0, max = 100)] pub u8);

#[derive(Component, Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 2, interpolated)]
pub(crate) struct Level(pub f32);

#[derive(Component, Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 3, owner_authoritative)]
pub(crate) struct Paint(pub u8);

#[derive(netcore::Message, Clone, Debug, PartialEq)]
#[message(id = 1)]
pub(crate) struct Chat(pub String);

/// Every message of one type since the start.
#[derive(Resource)]
pub(crate) struct Log<M: Message>(pub Vec<M>);

pub(crate) struct Rig {
    pub server: App,
    pub clients: Vec<App>,
    pub network: MemoryNetwork,
    now: Duration,
    extend: fn(&mut App),
}

fn keep_log<M: Message + Clone>(app: &mut App) {
    let note = |mut messages: MessageReader<M>, mut log: ResMut<Log<M>>| {
        log.0.extend(messages.read().cloned())
    };
    app.insert_resource(Log::<M>(Vec::new())).add_systems(Update, note);
}

fn app(seed: u64, extend: fn(&mut App)) -> App {
    let mut drone = Prefab::new(DRONE, "drone").with_motion(Motion::Full);
    drone.owner_leaves = OwnerLeaves::Release;
    let mut app = App::new();
    app.add_plugins(with(|plugin: &mut NetcorePlugin| plugin.insecure_seed = Some(seed)));
    app.add_prefab(Prefab::new(BOX, "box")).add_prefab(drone).add_network_message::<Chat>();
    app.replicate::<Health>().replicate::<Level>().replicate::<Paint>();
    for keep in [
        keep_log::<Connection>,
        keep_log::<Received<Chat>>,
        keep_log::<Failure>,
        keep_log::<Proposal>,
    ] {
        keep(&mut app);
    }
    extend(&mut app);
    app.finish();
    app
}

impl Rig {
    /// A server, or a host, with two clients that lose a twentieth of their packets.
    pub(crate) fn new(is_host: bool, extend: fn(&mut App)) -> Self {
        let (network, mut server) = (MemoryNetwork::new(), app(0, extend));
        let config = with(|config: &mut ServerConfig| config.grace_period = secs(30));
        let started = match is_host {
            true => {
                net(&mut server).network().start_host(network.server(), config, Default::default())
            }
            false => net(&mut server).network().start_server(network.server(), config),
        };
        started.unwrap();
        let mut rig = Self { server, clients: Vec::new(), network, now: Duration::ZERO, extend };
        (0..2).for_each(|_| rig.join());
        rig.run(secs(2));
        rig
    }

    pub(crate) fn join(&mut self) {
        let seed = self.clients.len() as u64 + 1;
        let (mut client, link) = (app(seed, self.extend), distant().with_loss(0.05));
        let transport = Simulated::new(self.network.client(), link, seed);
        net(&mut client).network().start_client(transport, Default::default()).unwrap();
        self.clients.push(client);
    }

    pub(crate) fn id(&self, client: usize) -> ClientId {
        self.clients[client].world().resource::<ConnectionState>().client.unwrap()
    }

    pub(crate) fn frame(&mut self) {
        self.now += ms(10);
        for app in std::iter::once(&mut self.server).chain(&mut self.clients) {
            app.insert_resource(Clock::Virtual(self.now)).update();
        }
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        (0..duration.as_millis() / 10).for_each(|_| self.frame());
    }

    pub(crate) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.server.world_mut().spawn(bundle).id()
    }

    pub(crate) fn original(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.server.world_mut().entity_mut(entity)
    }

    /// A client's copy of one of the server's entities.
    pub(crate) fn replica(&self, client: usize, original: Entity) -> EntityRef<'_> {
        let (id, world) =
            (self.server.world().get::<NetId>(original).unwrap(), self.clients[client].world());
        world.entity(world.resource::<Net>().replica(id.get()).unwrap())
    }
}

pub(crate) fn net(app: &mut App) -> &mut Net {
    app.world_mut().resource_mut::<Net>().into_inner()
}

pub(crate) fn log<M: Message>(app: &App) -> &[M] {
    &app.world().resource::<Log<M>>().0
}

pub(crate) fn find<F: QueryFilter>(app: &mut App) -> Vec<Entity> {
    app.world_mut().query_filtered::<Entity, F>().iter(app.world()).collect()
}

#[track_caller]
pub(crate) fn assert_near<const N: usize>(actual: [f32; N], expected: [f32; N], tolerance: f32) {
    assert!(
        actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{actual:?}, not {expected:?}"
    );
}
