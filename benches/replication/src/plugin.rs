//! The same city through netcore's Bevy plugin, so that both libraries pay for an ECS.

use std::hint::black_box;
use std::time::Duration;

use netcore::replication::{Motion, Prefab, PrefabId};
use netcore::time::TickRate;
use netcore::transport::MemoryNetwork;
use netcore::{Network, ServerConfig};
use netcore_bevy::{Clock, Net, NetPose, NetcoreAppExt, NetcorePlugin, Replicate};
use netcore_city::Row;
use plugin_app::App;
use plugin_ecs::component::{Mutable, StorageType};
use plugin_ecs::prelude::*;

use crate::measure::{Cost, SETTLING_S, Samples, bytes_held_by, cpu_us};
use crate::ours::{Braking, Identity, Signal, wire_bytes};
use crate::script::{Script, Step};
use crate::tape::{Recording, Tape};

const MOVER: PrefabId = PrefabId::new(0);
const LIGHT: PrefabId = PrefabId::new(1);

/// The derive would name the peer's older version of Bevy.
macro_rules! components {
    ($($name:ty),*) => {$(
        impl Component for $name {
            const STORAGE_TYPE: StorageType = StorageType::Table;
            type Mutability = Mutable;
        }
    )*};
}
components!(Identity, Braking, Signal);

fn app(seed: u64) -> App {
    let (mut app, mut plugin) = (App::new(), NetcorePlugin::default());
    plugin.insecure_seed = Some(seed);
    app.add_plugins(plugin).replicate::<Identity>().replicate::<Braking>().replicate::<Signal>();
    app.add_prefab(Prefab::new(MOVER, "mover"));
    app.add_prefab(Prefab::new(LIGHT, "light").with_motion(Motion::None)).finish();
    app
}

fn network(app: &mut App) -> &mut Network {
    app.world_mut().resource_mut::<Net>().into_inner().network()
}

fn update(app: &mut App, now: Duration) {
    *app.world_mut().resource_mut() = Clock::Virtual(now);
    app.update();
}

fn net_pose(row: &Row) -> NetPose {
    let [east, up, north] = row.position;
    NetPose::from_yaw([east, up, -north], -row.yaw_degrees.to_radians())
}

struct Scene {
    movers: Vec<Entity>,
    lights: Vec<Entity>,
    net_poses: QueryState<&'static mut NetPose>,
}

impl Scene {
    fn play(&mut self, step: &Step, world: &mut World) {
        for row in &step.spawned {
            let mover = (Replicate(MOVER), Identity::of(row), Braking(row.braking), net_pose(row));
            self.movers[row.id as usize] = world.spawn(mover).id();
        }
        for &(index, state) in &step.light_changes {
            match self.lights.get(index) {
                Some(&light) => world.get_mut::<Signal>(light).unwrap().0 = state,
                None => self.lights.push(world.spawn((Replicate(LIGHT), Signal(state))).id()),
            }
        }
        let mover = |id: u32| self.movers[id as usize];
        step.despawned.iter().for_each(|&id| assert!(world.despawn(mover(id))));
        for &(id, is_on) in &step.braking_changes {
            *world.get_mut(mover(id)).unwrap() = Braking(is_on);
        }
        let mut net_poses = self.net_poses.query_mut(world);
        for row in &step.rows {
            net_poses.get_mut(mover(row.id)).unwrap().set_if_neq(net_pose(row));
        }
    }
}

/// Plays the script with one update a tick on every side.
pub fn cost(script: &Script, clients: usize) -> Cost {
    let (together, recording) = play(script, clients, None);
    let (alone, _) = play(script, clients, Some(recording));
    Cost::new(together, alone, clients, script.tick_rate_hz)
}

/// With a recording, that stands in for the clients.
fn play(
    script: &Script,
    client_count: usize,
    recording: Option<Recording>,
) -> (Samples, Recording) {
    let (memory, rate) = (MemoryNetwork::new(), TickRate::new(script.tick_rate_hz).unwrap());
    let (mut server, mut config) = (app(0), ServerConfig::default());
    (config.max_clients, config.tick_rate) = (client_count, rate);
    let seeds = (1..=client_count as u64).filter(|_| recording.is_none());
    let mut clients: Vec<_> = seeds
        .map(|seed| {
            let mut client = app(seed);
            network(&mut client).start_client(memory.client(), Default::default()).unwrap();
            (client.world_mut().query::<(Entity, &NetPose)>(), client)
        })
        .collect();
    network(&mut server).start_server(Tape::new(memory.server(), recording), config).unwrap();
    let mut times = (1..).map(|tick| rate.duration_of(tick));
    while network(&mut server).clients().count() < client_count {
        let now = times.next().unwrap();
        clients.iter_mut().for_each(|(_, client)| update(client, now));
        update(&mut server, now);
    }

    let (movers, net_poses) = (vec![Entity::PLACEHOLDER; script.ids], server.world_mut().query());
    let mut scene = Scene { movers, lights: Vec::new(), net_poses };
    let (mut samples, mut read) = (Samples::default(), Vec::new());
    for ((number, step), now) in script.ticks.iter().enumerate().zip(times) {
        let bytes_before = wire_bytes(network(&mut server));
        let server_us = cpu_us(|| {
            scene.play(step, server.world_mut());
            update(&mut server, now);
        });
        let client_us = cpu_us(|| {
            for (net_poses, client) in &mut clients {
                update(client, now);
                read.clear();
                net_poses.iter(client.world()).for_each(|(entity, net_pose)| {
                    read.push((entity, net_pose.translation(), net_pose.yaw_radians()));
                });
                black_box(&read);
            }
        });
        if number >= SETTLING_S * script.tick_rate_hz as usize {
            assert!(
                clients.is_empty() || read.len().abs_diff(step.rows.len()) < step.rows.len() / 50
            );
            samples.server_us.push(server_us);
            samples.client_us.push(client_us);
            samples.bytes += wire_bytes(network(&mut server)) - bytes_before;
        }
    }
    let recording =
        std::mem::take(&mut network(&mut server).transport_mut::<Tape>().unwrap().recording);
    (Samples { server_bytes_held: bytes_held_by(server), ..samples }, recording)
}
