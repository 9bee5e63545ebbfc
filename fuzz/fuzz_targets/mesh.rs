//! A node that has the mesh's secret sends any records and notes, and dies leaving any checkpoint.
//!
//! A valid handover is too long to guess, so half of the steps edit a golden vector.

#![no_main]

#[expect(dead_code, reason = "only the game's types and its step are needed")]
#[path = "../../netcore/tests/mesh/game.rs"]
mod game;
#[path = "../../netcore/tests/mesh/stage.rs"]
mod stage;

use std::sync::LazyLock;

use netcore::replication::{Motion, Pose, Prefab, PrefabId, Replicated};
use netcore::wire;
use netcore_fuzz::peer::steps;
use stage::{CAR, FRAME, Frame, NOTE, Stage};

#[derive(Replicated)]
#[replicated(id = 30, interpolated)]
struct Sign(f32, String);

/// Every run of records, note and section in the vectors.
static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let files = [
        include_str!("../../protocol/vectors/mesh-player.json"),
        include_str!("../../protocol/vectors/mesh.json"),
    ];
    let strings =
        files.iter().flat_map(|file| file.split('"')).filter_map(|text| hex::decode(text).ok());
    let mut samples: Vec<_> = strings
        .map(|bytes| {
            wire::decode::<Frame<'_>>(&bytes).map_or(bytes.clone(), |it| it.records.into())
        })
        .filter(|sample| sample.len() > 2)
        .collect();
    samples.dedup();
    samples
});

/// The first byte picks a sample. Each three that follow are a place in it, and bits to flip there.
fn edited(data: &[u8]) -> Vec<u8> {
    let [pick, edits @ ..] = data else { return Vec::new() };
    let mut sample = SAMPLES[usize::from(*pick) % SAMPLES.len()].clone();
    for &[low, high, flips] in edits.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([low, high])) % sample.len();
        sample[place] ^= flips;
    }
    sample
}

fn new_stage(has_players: bool) -> Stage {
    let mut config = stage::config();
    if has_players {
        (config.registry, config.protocol) = (game::registry(), game::protocol());
    }
    config.registry.add::<Sign>().unwrap();
    for (number, motion) in [(0, Motion::None), (30, Motion::Full)] {
        let prefab = Prefab::new(PrefabId::new(number), number.to_string()).with_motion(motion);
        config.registry.add_prefab(prefab).unwrap();
    }
    config.replication.max_entities = 8;
    Stage::new(config)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [setup, input @ ..] = input else { return };
    let has_players = setup & 3 != 0;
    let mut stage = new_stage(has_players);
    // The game's step may fail on what a peer has sent, which is for the game to handle.
    let tick = |stage: &mut Stage| {
        stage.tick(|worker| {
            _ = has_players.then(|| worker.step().map(|mut it| game::simulate(&mut it)))
        })
    };
    // Its id is that of the vectors' first entity, so they collide.
    if setup & 4 != 0 {
        stage.tick(|worker| {
            let car = worker.world_mut().spawn(CAR).unwrap();
            worker.world_mut().set_pose(car, Pose::with_yaw([99.0, 0.0, 0.0], 0.0)).unwrap();
        });
    }
    let mut sections = [Vec::new(), Vec::new()];
    for (choices, data) in steps(input).take(24) {
        // With its length in front, so that the fuzzer need not find that.
        let item = [&[data.len().min(127) as u8], &data[..data.len().min(127)]].concat();
        let side = usize::from(choices & 1);
        match choices >> 1 & 7 {
            0 => stage.records[side].extend(item),
            1 => sections[side].extend(item),
            2 => stage.send(side, NOTE, data),
            3 => stage.send(2 * side, FRAME, data),
            4 => stage.records[side].extend(edited(data)),
            5 => stage.records.iter_mut().for_each(|records| records.extend(edited(data))),
            6 => sections[side] = edited(data),
            _ => stage.send(side, NOTE, &edited(data)),
        }
        if choices & 16 != 0 {
            tick(&mut stage);
        }
    }
    tick(&mut stage);
    stage.die_leaving([&sections[0], &sections[1]]);
    (0..12).for_each(|_| _ = tick(&mut stage));
    stage.expect_sanity();
});
