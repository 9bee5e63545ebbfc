//! A node that has the mesh's secret sends any records and notes, and dies leaving any checkpoint.

#![no_main]

#[path = "../../netcore/tests/mesh/stage.rs"]
mod stage;

use netcore::replication::{Motion, Pose, Prefab, PrefabId, Replicated};
use netcore_fuzz::peer::steps;
use stage::{CAR, FRAME, NOTE, Stage};

#[derive(Replicated)]
#[replicated(id = 3, interpolated)]
struct Sign(f32, String);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut config = stage::config();
    config.registry.add::<Sign>().unwrap();
    for (number, motion) in [(0, Motion::None), (2, Motion::Full)] {
        config
            .registry
            .add_prefab(Prefab::new(PrefabId::new(number), number.to_string()).with_motion(motion))
            .unwrap();
    }
    config.replication.max_entities = 8;
    let mut stage = Stage::new(config);
    stage.tick(|worker| {
        let car = worker.world_mut().spawn(CAR).unwrap();
        worker.world_mut().set_pose(car, Pose::with_yaw([99.0, 0.0, 0.0], 0.0)).unwrap();
    });
    let mut sections = [Vec::new(), Vec::new()];
    for (choices, data) in steps(input).take(24) {
        // With its length in front, so that the fuzzer need not find that.
        let item = [&[data.len().min(127) as u8], &data[..data.len().min(127)]].concat();
        let side = usize::from(choices & 1);
        match choices >> 1 & 3 {
            0 => stage.records[side].extend(item),
            1 => sections[side].extend(item),
            2 => stage.send(side, NOTE, data),
            _ => stage.send(2 * side, FRAME, data),
        }
        if choices & 8 != 0 {
            stage.tick(|_| {});
        }
    }
    stage.tick(|_| {});
    stage.die_leaving([&sections[0], &sections[1]]);
    (0..12).for_each(|_| _ = stage.tick(|_| {}));
    stage.expect_sanity();
});
