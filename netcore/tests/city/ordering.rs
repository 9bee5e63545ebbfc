//! Poses that arrive out of order with each other, and with spawns and despawns.

use netcore::city::*;
use netcore::transport::LinkConditions;
use netcore::wire::Records;
use netcore::{ServerConfig, Tick};

use crate::rig::{Rig, Seen};

/// A connected client that gets no poses but those that the test sends.
pub(crate) fn quiet_rig(first_tick: u32) -> Rig {
    let mut config = ServerConfig::default();
    config.first_tick = Tick::new(first_tick);
    let mut rig = Rig::with(config, true);
    rig.moving = false;
    rig.join(LinkConditions::default());
    rig.run(10);
    rig
}

/// Delivers a pose of both kinds from some ticks ago or ahead, as a reordering link would.
pub(crate) fn send_pose(rig: &mut Rig, id: u32, ticks_ahead: i32, east: f32) {
    let service = &mut rig.server.service;
    let (tick, position) = (service.tick().unwrap() + ticks_ahead as u32, [east, 0.0, 0.0]);
    let vehicles = [VehicleSnapshot { id: VehicleId(id), position, ..Default::default() }];
    service
        .broadcast_to_clients(&TrafficBatch { tick, vehicles: Records::new(&vehicles) })
        .unwrap();
    let poses = [PedestrianTransform { id: PedestrianId(id), position, ..Default::default() }];
    let batch = PedestrianTransformBatch { tick, transforms: Records::new(&poses) };
    service.broadcast_to_clients(&batch).unwrap();
    rig.frame(|_| {});
}

/// Where the client has this id, which must be the same for both kinds.
pub(crate) fn east_of(rig: &mut Rig, id: u32) -> Option<f32> {
    rig.frame(|_| {});
    let game = &rig.clients[0].game;
    let [vehicle, pedestrian] = [&game.vehicles, &game.pedestrians]
        .map(|crowd| crowd.get(id).map(|Seen { position, .. }| position[0]));
    assert_eq!(vehicle, pedestrian);
    vehicle
}

#[test]
fn an_older_pose_never_overwrites_a_newer_one_of_the_same_entity() {
    // The second start puts the wrap between the two poses.
    for first_tick in [0, u32::MAX - 18] {
        let mut rig = quiet_rig(first_tick);
        (1..=2).for_each(|id| rig.spawn(id));
        rig.run(10);
        send_pose(&mut rig, 1, 0, 50.0);
        send_pose(&mut rig, 1, -5, 40.0);
        send_pose(&mut rig, 2, -5, 30.0);
        assert_eq!((east_of(&mut rig, 1), east_of(&mut rig, 2)), (Some(50.0), Some(30.0)));
    }
}

#[test]
fn the_newest_pose_that_overtakes_a_spawn_follows_it() {
    let mut rig = quiet_rig(0);
    send_pose(&mut rig, 1, 2, 50.0);
    send_pose(&mut rig, 1, 1, 40.0);
    assert_eq!(east_of(&mut rig, 1), None);
    rig.spawn(1);
    assert_eq!(east_of(&mut rig, 1), Some(50.0));
}

#[test]
fn a_pose_behind_a_despawn_reaches_neither_that_life_nor_the_next() {
    let mut rig = quiet_rig(0);
    rig.spawn(1);
    rig.run(5);
    rig.despawn_at(0);
    rig.run(1);
    send_pose(&mut rig, 1, -2, 50.0);
    assert_eq!(east_of(&mut rig, 1), None);

    rig.spawn(1);
    assert_eq!(east_of(&mut rig, 1), Some(1.0));
    send_pose(&mut rig, 1, -1, 60.0);
    assert_eq!(east_of(&mut rig, 1), Some(1.0));
}

#[test]
fn a_pose_that_overtakes_both_a_despawn_and_the_id_s_next_spawn_is_kept() {
    let mut rig = quiet_rig(0);
    rig.spawn(1);
    rig.run(1);
    send_pose(&mut rig, 1, 3, 50.0);
    rig.despawn_at(0);
    rig.run(1);
    rig.spawn(1);
    assert_eq!(east_of(&mut rig, 1), Some(50.0));
}
