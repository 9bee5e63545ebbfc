//! Whatever the schemas, the changes and the network do, every client ends equal to the server.
//!
//! `PROPTEST_CASES=5000` runs it for longer.

mod replays;
mod schemas;
mod script;
mod soak;

use netcore::ServerConfig;
use netcore::replication::{Audience, Axis, DisplayConfig, ReplicationConfig, Value};
use netcore::time::TickRate;
use netcore::transport::LinkConditions;
use netcore_test_support::Dice;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::*;
use schemas::blank;
use script::Script;

fn faulty_link(dice: &mut Dice, rig: &Rig, datagram_bytes: usize) -> LinkConditions {
    let link = perfect()
        .with_max_datagram_bytes(datagram_bytes)
        .with_delay(ms(dice.pick(&[0, 20, 50, 200])))
        .with_jitter(ms(dice.pick(&[0, 10, 80])))
        .with_loss(dice.pick(&[0.0, 0.05, 0.3]))
        .with_duplication(dice.pick(&[0.0, 0.2]))
        .with_reordering(dice.pick(&[0.0, 0.2]), ms(dice.pick(&[60, 300, 1200])));
    match dice.below(4) {
        0 => link.with_blackout(rig.now + ms(dice.below(500) as u64), ms(dice.pick(&[300, 3000]))),
        1 => link.with_bandwidth(dice.pick(&[100_000, 500_000]), 8000),
        _ => link,
    }
}

/// The first way in which a client differs from the server.
fn difference(
    rig: &Rig,
    script: &Script,
    config: &ReplicationConfig,
    index: usize,
) -> Option<String> {
    let (server, client) = (&rig.server, &rig.clients[index]);
    let id = client.id();
    if client.room() != server.client_room(id) || !client.is_complete() {
        return Some("the room".into());
    }
    if let Some(entity) = client.entities().find(|&entity| !server.is_spawned(entity)) {
        return Some(format!("{entity} is left over"));
    }
    for entity in server.entities() {
        let is_shown = client.is_spawned(entity);
        let is_meant = script.must_see(server, id, entity);
        if is_shown != server.sees(id, entity) || is_meant.is_some_and(|meant| meant != is_shown) {
            return Some(format!("{entity} is shown: {is_shown}"));
        }
        if !is_shown {
            continue;
        }
        let parent = server.parent(entity).filter(|&parent| client.is_spawned(parent));
        if (client.prefab(entity), client.owner(entity), client.parent(entity))
            != (server.prefab(entity), server.owner(entity), parent)
        {
            return Some(format!("the identity of {entity}"));
        }
        let is_close = match (client.local_pose(entity), server.pose(entity)) {
            (Some(shown), Some(truth)) => {
                let [a, b] = [shown, truth].map(|pose| pose.rotation.to_quaternion(config.up));
                // The margins are for the rounding of this arithmetic.
                distance(shown.position, truth.position) <= config.tolerance_m + 1e-4
                    && degrees_between(a, b) <= config.tolerance_degrees + 0.05
            }
            (shown, truth) => shown == truth,
        };
        if !is_close {
            return Some(format!(
                "{entity}: {:?}, {:?}",
                client.local_pose(entity),
                server.pose(entity)
            ));
        }
        let hidden = if client.is_owner(entity) { Audience::Others } else { Audience::Owner };
        for (component, fields) in &script.components {
            let truth = server.values(entity, *component).map(|values| {
                Vec::from_iter(values.zip(fields).map(|(value, &(kind, audience))| match value {
                    _ if audience == hidden => blank(kind),
                    Value::Entity(to) => Value::Entity(to.filter(|&to| client.is_spawned(to))),
                    value => value,
                }))
            });
            let shown = client.values(entity, *component).map(Vec::from_iter);
            if shown != truth {
                return Some(format!("{entity}, {component}: {shown:.20?}, {truth:.20?}"));
            }
        }
    }
    None
}

fn play(seed: u64, is_recorded: bool) {
    let mut recorders = is_recorded.then(|| replays::Recorders::new(seed));
    let dice = &mut Dice::new(seed);
    let (registry, components) = schemas::random_registry(dice);
    let config = with(|config: &mut ReplicationConfig| {
        config.tolerance_m = dice.pick(&[0.01, 0.1, 1.0]);
        config.tolerance_degrees = dice.pick(&[0.5, 5.0, 40.0]);
        config.up = dice.pick(&[Axis::X, Axis::Y, Axis::Z]);
        config.max_bytes_per_tick = dice.pick(&[64, 300, 16 << 10]);
        config.cell_m = dice.pick(&[5.0, 50.0]);
        config.origin = dice.pick(&[0, 65_535]);
    });
    let hertz = dice.pick(&[10, 20, 20, 100]);
    let service = with(|service: &mut ServerConfig| {
        service.tick_rate = TickRate::new(hertz).unwrap();
        service.first_tick = netcore::Tick::new(dice.pick(&[0, u32::MAX - 50]));
        service.connection.timeout = secs(60);
    });
    let mut rig = Rig::new(registry.clone(), config.clone(), service);
    (rig.seed, rig.frame) = (seed >> 8, ms((1000 / u64::from(hertz)).min(25)));
    let mut script = Script::new(components);
    let mut datagram_bytes = Vec::new();

    for phase in 0..6 {
        if phase == 0 || (rig.clients.len() < 3 && dice.chance(0.5)) {
            datagram_bytes.push(dice.pick(&[380, 1200]));
            let link = perfect().with_max_datagram_bytes(*datagram_bytes.last().unwrap());
            let display =
                with(|display: &mut DisplayConfig| display.buffer = ms(dice.pick(&[0, 100, 400])));
            script.clients.push(rig.join_as(&registry, display, link));
        }
        if let Some(recorders) = &mut recorders {
            recorders.begin_phase(phase, &mut rig);
        }
        for (index, &bytes) in datagram_bytes.iter().enumerate() {
            let link = faulty_link(dice, &rig, bytes);
            rig.clients[index].link().set_conditions(link);
        }
        let actions = dice.pick(&[0, 2, 6, 20]);
        for _ in 0..dice.pick(&[3, 15, 40]) {
            (0..dice.below(actions + 1)).for_each(|_| script.act(dice, &mut rig.server));
            script.advance(dice, &mut rig.server);
            rig.tick();
        }
        rig.run(ms(dice.pick(&[0, 0, 500, 3000])));
        // Two blackouts in a row would be a timeout, which is not what is tested here.
        rig.clients.iter_mut().for_each(|client| client.link().set_conditions(perfect()));
        rig.run(ms(dice.pick(&[100, 400])));
    }

    await_equality(&mut rig, &script, &config);
    if let Some(recorders) = recorders {
        recorders.replay(&mut rig, |rig, index| difference(rig, &script, &config, index));
    }
}

fn await_equality(rig: &mut Rig, script: &Script, config: &ReplicationConfig) {
    let first_difference =
        |rig: &Rig| (0..rig.clients.len()).find_map(|index| difference(rig, script, config, index));
    let deadline = rig.now + secs(90);
    rig.run(secs(2));
    while let Some(difference) = first_difference(rig) {
        assert!(rig.now < deadline, "{difference}");
        rig.run(secs(2));
    }
    assert!(rig.clients.iter().all(|client| client.stats().unusable_packets == 0));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(128, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_client_ends_equal_to_the_server(seed: u64) {
        play(seed, false);
    }

    #[test]
    fn every_replay_ends_equal_to_the_server(seed: u64) {
        play(seed, true);
    }
}
