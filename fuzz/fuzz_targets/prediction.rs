//! Sends any bytes as input to a server, or as predicted state to a client, in mid-game.

#![no_main]

use std::marker::PhantomData;

use netcore::prediction::{PredictionClient, PredictionServer, Step};
use netcore::replication::{
    Axis, EntityId, Pose, Prefab, PrefabId, Registry, Replicated, ReplicationClient,
    ReplicationError, ReplicationServer,
};
use netcore::wire::{Angle16, PackedRotation};
use netcore_fuzz::pair::{Pair, Raw, pause_ms};
use netcore_fuzz::peer::steps;

const PREFAB: PrefabId = PrefabId::new(0);

#[derive(Replicated)]
#[replicated(id = 0, input)]
struct Stick {
    #[replicated(press)]
    fire: bool,
    #[replicated(min = -9, max = 9)]
    push: i8,
    yaw: Angle16,
    zoom: f32,
    aim: PackedRotation,
    target: Option<EntityId>,
}

#[derive(Replicated, Default)]
#[replicated(id = 1, predicted)]
struct Body {
    #[replicated(min = -9, max = 9, precision = 0.1, tolerance = 0.2)]
    x: f32,
    heat: f32,
    shots: u16,
    target: Option<EntityId>,
}

fn simulate(step: &mut Step<'_>) -> Result<(), ReplicationError> {
    step.each(|step, entity, body: &mut Body| {
        assert!(body.x.abs() <= 9.0 && body.heat.is_finite());
        if let Some(stick) = step.input::<Stick>(entity) {
            assert!(stick.push.abs() <= 9 && stick.zoom.is_finite());
            (body.x, body.heat) = (body.x + f32::from(stick.push), stick.zoom);
            body.target = stick.target;
            if stick.fire {
                body.shots = body.shots.wrapping_add(1);
                let shot = step.spawn(PREFAB, entity, body.shots)?;
                step.set(shot, &Body::default())?;
            }
        }
        step.set_pose(entity, Pose::with_yaw([body.x, 0.0, 0.0], 0.0))
    })
}

fn fuzz_server(registry: &Registry, input: &[u8]) {
    type Game = (ReplicationServer, PredictionServer);
    let world = ReplicationServer::new(registry, Default::default()).unwrap();
    let inputs = PredictionServer::new(registry, Default::default()).unwrap();
    let modules =
        (world.module(|game: &mut Game| &mut game.0), inputs.module(|game: &mut Game| &mut game.1));
    let mut pair = Pair::new((world, inputs)).with(modules.0).with(modules.1).start(true);
    let ((world, inputs), client) = (&mut pair.game, pair.fuzzer.client_id().unwrap());
    let [own, other] = [(); 2].map(|()| world.spawn(PREFAB).unwrap());
    [own, other].into_iter().for_each(|entity| world.set(entity, &Body::default()).unwrap());
    world.set_owner(own, Some(client)).unwrap();
    inputs.set_control(world, client, Some(own)).unwrap();
    for (choices, data) in steps(input) {
        // The server may have dropped a client that sends so much nonsense.
        _ = pair.fuzzer.send_to_server(&Raw::<u8, 5>(data, PhantomData));
        pair.step(pause_ms(choices));
        let (world, inputs) = &mut pair.game;
        let mut step = inputs.step(&pair.subject, world).unwrap();
        assert!(step.input::<Stick>(other).is_none());
        simulate(&mut step).unwrap();
        inputs.send(&mut pair.subject, world);
        world.send(&mut pair.subject);
    }
}

fn fuzz_client(registry: &Registry, input: &[u8]) {
    type Game = (ReplicationClient, PredictionClient);
    /// A state in which the client controls one entity, with a blank `Body`.
    const OPENING: &[u8] = &[0x0c, 0x08, 0x08, 0x08, 0x24, 0x40, 0x40, 0xa0, 0xa1, 0x0e, 0x00];

    let view = ReplicationClient::new(registry, Default::default()).unwrap();
    let own = PredictionClient::new(registry, Default::default()).unwrap();
    let modules =
        (view.module(|game: &mut Game| &mut game.0), own.module(|game: &mut Game| &mut game.1));
    let mut pair = Pair::new((view, own)).with(modules.0).with(modules.1).start(false);
    for (index, (choices, data)) in [(2, OPENING)].into_iter().chain(steps(input)).enumerate() {
        pair.fuzzer.broadcast_to_clients(&Raw::<u8, 6>(data, PhantomData)).unwrap();
        pair.step(pause_ms(choices));
        let (view, own) = &mut pair.game;
        let (yaw, aim) = Default::default();
        let stick = Stick { fire: choices & 4 != 0, push: 1, yaw, zoom: 0.0, aim, target: None };
        // Presses pile up, since this server applies none.
        _ = own.set_input(&stick);
        let mut step_count = 0;
        while let Some(mut step) = own.next_step(&mut pair.subject, view) {
            // The server may say that a key is taken, or that the spawner is not the client's.
            _ = simulate(&mut step);
            step_count += 1;
        }
        assert!(step_count <= 32 && own.entities().count() <= 256);
        assert!(index > 0 || step_count > 0, "the opening was not understood");
        for (_, pose) in own.poses(view) {
            let rotation = pose.rotation.to_quaternion(Axis::Y);
            assert!(pose.position.iter().chain(&rotation).all(|part| part.is_finite()));
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut registry = Registry::new();
    registry.add::<Stick>().unwrap().add::<Body>().unwrap();
    registry.add_prefab(Prefab::new(PREFAB, "prefab")).unwrap();
    match input {
        [side, input @ ..] if side & 1 == 0 => fuzz_server(&registry, input),
        [_, input @ ..] => fuzz_client(&registry, input),
        [] => {}
    }
});
