//! A frame: what runs when.

use bevy_app::{App, PostUpdate, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use netcore::replication::ServerEvent;
use netcore::{Event, Side, State};

use crate::net::unlocked;
use crate::server::{Adopt, Mirror, Prune};
use crate::{Clock, Connection, ConnectionState, Net, Proposal};

/// The plugin's systems. The first four run in this order in `PreUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NetworkSet {
    /// Takes in what has arrived, and writes Bevy's messages.
    Receive,
    /// For the game's systems that set input. Replicas are still as they were last drawn.
    Input,
    /// Runs [`ServerTick`] and [`PredictedStep`], as often as they are due.
    Simulate,
    /// Moves the display on, and brings the replicas up to it.
    Show,
    /// In `PostUpdate`: sends what has been queued.
    Send,
}

/// Runs on the server once for each tick, before [`PredictedStep`]. What it changes goes out in that tick.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ServerTick;

/// Runs on the server once for each tick, and on a client for each tick that it predicts or replays.
///
/// Its systems work through [`Simulation`](crate::Simulation), and must give the same result each time.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PredictedStep;

/// A run condition: a server or a host is running.
pub fn is_serving(state: Res<ConnectionState>) -> bool {
    state.state == State::Serving
}

/// A run condition: this side's client is in, as a host's is too.
pub fn is_connected(state: Res<ConnectionState>) -> bool {
    state.client.is_some()
}

pub(crate) fn add_to(app: &mut App) {
    use NetworkSet::{Input, Receive, Send, Show, Simulate};
    app.init_schedule(ServerTick).init_schedule(PredictedStep);
    app.configure_sets(PreUpdate, (Receive, Input, Simulate, Show).chain());
    app.add_systems(
        PreUpdate,
        (receive.in_set(Receive), (serve, predict).chain().in_set(Simulate)),
    );
    app.add_systems(PostUpdate, flush.in_set(Send));
}

fn receive(world: &mut World) {
    let now = world.resource::<Clock>().now();
    world.resource_scope(|world, net: Mut<Net>| {
        let Net { service, halves, mailboxes, originals, .. } = net.into_inner();
        let service = unlocked(service);
        service.receive(now);
        while let Some(event) = service.poll(halves) {
            match event {
                Event::Message(message) => {
                    mailboxes.deliver(
                        world,
                        (message.sender(), None),
                        (message.id(), message.payload()),
                    );
                }
                event => {
                    if let Event::Disconnected(_) = event {
                        halves.display.clear();
                    }
                    Connection::of(event).map(|change| world.write_message(change));
                }
            }
        }
        while let Some(event) = halves.server.poll(service) {
            match event {
                ServerEvent::Call { client, entity, payload } => {
                    let from = (client.into(), originals.get(entity).copied());
                    mailboxes.deliver(world, from, (payload.id(), payload.bytes()));
                }
                ServerEvent::OwnerWrite(write) => {
                    let entity = originals.get(write.entity()).copied();
                    entity.map(|entity| world.write_message(Proposal { entity, write }));
                }
                ServerEvent::OwnerLeft { entity, .. } => {
                    let found = originals
                        .get(entity)
                        .copied()
                        .and_then(|entity| world.get_entity_mut(entity).ok());
                    found.map(|mut entity| entity.remove::<crate::Owner>().id());
                }
                _ => {}
            }
        }
        let state = ConnectionState { state: service.state(), client: service.client_id() };
        world.resource_mut::<ConnectionState>().set_if_neq(state);
    });
}

fn serve(world: &mut World) {
    // Bevy remembers a removal for two frames, and the next tick may be further off.
    world.run_schedule(Prune);
    while world.resource_mut::<Net>().split().0.next_tick().is_some() {
        world.run_schedule(ServerTick);
        world.run_schedule(Prune);
        world.run_schedule(Mirror);
        // This takes the tick's inputs, even if no system asks for them.
        let (service, halves) = world.resource_mut::<Net>().into_inner().split();
        if halves.inputs.step(service, &mut halves.server).is_ok() {
            run_step(world, Side::Server);
        }
        world.run_schedule(Adopt);
        let (service, halves) = world.resource_mut::<Net>().into_inner().split();
        halves.inputs.send(service, &mut halves.server);
        halves.server.send(service);
    }
}

fn predict(world: &mut World) {
    loop {
        let (service, halves) = world.resource_mut::<Net>().into_inner().split();
        if halves.own.next_step(service, &halves.display).is_none() {
            return;
        }
        run_step(world, Side::Client);
    }
}

fn run_step(world: &mut World, side: Side) {
    world.resource_mut::<Net>().stepping = Some(side);
    world.run_schedule(PredictedStep);
    world.resource_mut::<Net>().stepping = None;
}

fn flush(mut net: ResMut<Net>, clock: Res<Clock>) {
    net.split().0.flush(clock.now());
}
