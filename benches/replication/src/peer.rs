//! The same city on bevy_replicon: in memory, on one thread, without encryption or a transport.

use std::collections::BTreeMap;
use std::hint::black_box;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use netcore_city::Row;
use serde::{Deserialize, Serialize};

use crate::measure::{Cost, SETTLING_S, Samples, bytes_held_by, cpu_us};
use crate::script::{Script, Step};

/// Its serialiser writes these as varints.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct PositionCm([i32; 3]);

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Yaw(u8);

#[derive(Component, Serialize, Deserialize)]
struct Identity {
    id: u32,
    kind: u8,
    model: u8,
}

#[derive(Component, Serialize, Deserialize)]
struct Braking(bool);

#[derive(Component, Serialize, Deserialize)]
struct Signal(u8);

fn pose(row: &Row) -> (PositionCm, Yaw) {
    (
        PositionCm(row.position.map(|metres| (metres * 100.0).round() as i32)),
        Yaw((row.yaw_degrees / 360.0 * 256.0) as i32 as u8),
    )
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        StatesPlugin,
        RepliconPlugins.set(ServerPlugin::new(PostUpdate)),
    ));
    app.replicate::<PositionCm>()
        .replicate::<Yaw>()
        .replicate::<Identity>()
        .replicate::<Braking>()
        .replicate::<Signal>();
    app.finish();
    app
}

struct City {
    entities: Vec<Entity>,
    lights: Vec<Entity>,
    poses: QueryState<(&'static mut PositionCm, &'static mut Yaw)>,
}

impl City {
    fn play(&mut self, step: &Step, world: &mut World) {
        for row in &step.spawned {
            let identity = Identity { id: row.id, kind: row.kind as u8, model: row.model };
            self.entities[row.id as usize] =
                world.spawn((Replicated, identity, Braking(row.braking), pose(row))).id();
        }
        step.despawned.iter().for_each(|&id| assert!(world.despawn(self.entities[id as usize])));
        for &(id, braking) in &step.braking_changes {
            world.get_mut::<Braking>(self.entities[id as usize]).unwrap().0 = braking;
        }
        let mut poses = self.poses.query_mut(world);
        for row in &step.rows {
            let ((mut position, mut yaw), (new_position, new_yaw)) =
                (poses.get_mut(self.entities[row.id as usize]).unwrap(), pose(row));
            position.set_if_neq(new_position);
            yaw.set_if_neq(new_yaw);
        }
        for &(index, state) in &step.light_changes {
            if index == self.lights.len() {
                self.lights.push(world.spawn((Replicated, Signal(state))).id());
            }
            world.get_mut::<Signal>(self.lights[index]).unwrap().0 = state;
        }
    }
}

/// What the clients sent after each tick: who, on which channel, and what.
type Recording = Vec<Vec<(Entity, usize, Vec<u8>)>>;

/// Plays the script with one update a tick on every side. Moving messages between them is free.
pub fn cost(script: &Script, clients: usize) -> Cost {
    let mut recording = Recording::new();
    let together = play(script, clients, &mut recording);
    Cost::new(together, play(script, clients, &mut recording), clients, script.tick_rate_hz)
}

/// Fills an empty recording, or lets a full one stand in for the clients.
fn play(script: &Script, client_count: usize, recording: &mut Recording) -> Samples {
    let mut server = app();
    let mut clients = BTreeMap::new();
    for _ in 0..client_count {
        let mut client = app();
        server.connect_client(&mut client);
        let poses = client.world_mut().query::<(Entity, &PositionCm, &Yaw)>();
        clients.insert(**client.world().resource::<TestClientEntity>(), (client, poses));
    }
    clients.retain(|_, _| recording.is_empty());
    let poses = server.world_mut().query();
    let mut city =
        City { entities: vec![Entity::PLACEHOLDER; script.ids], lights: Vec::new(), poses };

    let (mut samples, mut read) = (Samples::default(), Vec::new());
    for (number, step) in script.ticks.iter().enumerate() {
        let server_us = cpu_us(|| {
            city.play(step, server.world_mut());
            server.update();
        });
        let (mut bytes, mut messages) = (0, server.world_mut().resource_mut::<ServerMessages>());
        for (receiver, channel, message) in messages.drain_sent() {
            bytes += message.len() as u64;
            if let Some((client, _)) = clients.get_mut(&receiver) {
                client
                    .world_mut()
                    .resource_mut::<ClientMessages>()
                    .insert_received(channel, message);
            }
        }
        let client_us = cpu_us(|| {
            for (client, poses) in clients.values_mut() {
                client.update();
                read.clear();
                poses
                    .iter(client.world())
                    .for_each(|(entity, position, yaw)| read.push((entity, *position, *yaw)));
                assert!(
                    number == 0 || black_box(&read).len() == step.rows.len(),
                    "the client has every entity"
                );
            }
        });
        recording.resize_with(recording.len().max(number + 1), Vec::new);
        for (&sender, (client, _)) in &mut clients {
            let mut sent = client.world_mut().resource_mut::<ClientMessages>();
            recording[number].extend(
                sent.drain_sent().map(|(channel, message)| (sender, channel, message.to_vec())),
            );
        }
        for (sender, channel, message) in &recording[number] {
            messages.insert_received(*sender, *channel, message.clone());
        }
        if number >= SETTLING_S * script.tick_rate_hz as usize {
            samples.server_us.push(server_us);
            samples.client_us.push(client_us);
            samples.bytes += bytes;
        }
    }
    Samples { server_bytes_held: bytes_held_by(server), ..samples }
}
