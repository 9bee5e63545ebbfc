//! What a handover carries, and that nobody sees it.

use netcore::mesh::{Container, MeshError, MeshEvent, RegionId};
use netcore::prediction::PredictionEvent;
use netcore::replication::{ComponentId, Pose, ReplicationError};
use netcore_test_support::{distance, distant, ms, perfect, secs};

use crate::game::{
    self, CAR, COURSE, Course, DRONE, PLAYER, Paint, SCOREBOARD, Stick, Tow, Walker, at,
};
use crate::rig::{FRAME, Rig};

#[test]
fn authority_passes_a_margin_past_the_border_with_all_that_an_entity_is() {
    let mut rig = Rig::halves();
    let (car, far_away) =
        (rig.spawn(0, CAR, at(90.0, 50.0), [10.0, 0.0]), rig.spawn(0, CAR, at(5.0, 5.0), [0.0; 2]));
    let tow = Tow { target: Some(car), note: "to the yard".into() };
    let west = &mut rig.hosts[0].worker;
    west.world_mut().set(car, &tow).unwrap();
    west.set_bot(car, true).unwrap();
    let before = west.identity(car).unwrap();
    assert_eq!(
        (Some(before.authority), before.container),
        (west.id(), Container::Region(RegionId::new(0)))
    );

    rig.until(secs(2), |rig| rig.authority(car) == Some(1));
    let (west, east) = (&rig.hosts[0], &rig.hosts[1]);
    let after = east.worker.identity(car).unwrap();
    assert!(after.epoch > before.epoch && after.is_bot && after.is_server_driven);
    assert_eq!(
        (after.prefab, after.velocity_m_s, Some(after.authority)),
        (CAR, [10.0, 0.0, 0.0], east.worker.id())
    );
    assert_eq!(east.worker.world().get(car), Some(tow));
    // It left at the first step past 102 m, and has been stepped once in every tick.
    assert_eq!(east.worker.world().pose(car), Some(at(103.0, 50.0)));
    assert_eq!(east.garage.courses[&car].steps, west.garage.courses[&far_away].steps);
    let moved =
        MeshEvent::ContainerChanged { entity: car, from: before.container, to: after.container };
    assert!(
        west.events.ends_with(&[
            moved.clone(),
            MeshEvent::HandedOver { entity: car, to: after.authority }
        ])
    );
    assert!(
        east.events.ends_with(&[moved, MeshEvent::Gained { entity: car, is_recovered: false }])
    );
}

#[test]
fn an_entity_that_dithers_on_the_border_stays_with_its_worker() {
    let mut rig = Rig::halves();
    let car = rig.spawn(0, CAR, at(99.0, 50.0), [0.0; 2]);
    rig.run(ms(100));
    for frame in 0..400 {
        rig.hosts[0]
            .worker
            .world_mut()
            .set_pose(car, at(100.0 + 1.9 * (frame as f32 / 20.0).sin(), 50.0))
            .unwrap();
        rig.frame();
    }
    assert_eq!(rig.hosts[0].worker.stats().handovers_sent, 0);
}

#[test]
fn a_client_gets_the_same_segments_as_if_there_were_no_border() {
    let trace = |cells| {
        let mut rig = Rig::new(game::config(cells), cells[0] as usize);
        rig.until(secs(20), |rig| rig.now.since_origin() >= secs(3));
        let viewer = rig.add_client(0, None, distant());
        rig.until(secs(20), |rig| rig.now.since_origin() >= secs(6));
        let car = rig.spawn(0, CAR, at(10.0, 20.0), [31.3, 17.7]);
        rig.run(secs(1));
        let records =
            |rig: &Rig| rig.gates[0].gateway.world().stats(rig.client_id(viewer)).unwrap().records;
        let (before, mut positions) = (records(&rig), Vec::new());
        for _ in 0..4000 {
            rig.frame();
            positions.push(rig.players[viewer].screen.view.pose(car).unwrap().position);
        }
        assert_eq!(rig.players[viewer].despawns(), 0);
        (records(&rig) - before, positions, rig.hosts[0].worker.stats().handovers_received)
    };
    let ((alone, _, _), (meshed, positions, handovers)) = (trace([1, 1]), trace([4, 1]));
    assert!(handovers >= 1);
    assert_eq!(meshed, alone);
    // The display's clock may run a twentieth fast.
    let longest_step_m = 31.3f32.hypot(17.7) * FRAME.as_secs_f32() * 1.2;
    assert!(positions.windows(2).all(|pair| distance(pair[0], pair[1]) < longest_step_m));
}

#[test]
fn a_predicted_player_is_never_corrected_and_loses_no_press() {
    let rig = Rig::empty(game::config([4, 4]), 1);
    rig.wiring.board().conditions = perfect().with_delay(ms(1)).with_jitter(ms(1)).with_loss(0.005);
    let mut rig = rig.started(4);
    let player = rig.add_client(0, Some([20, 20]), distant());
    rig.run(secs(3));
    let (entity, settled) = (
        rig.players[player].screen.own.controlled().unwrap(),
        rig.players[player].screen.own.stats(),
    );
    let mut presses = 0;
    // The count of ticks wraps round meanwhile.
    for frame in 0..6000 {
        let push = [(60.0 + 50.0 * (frame as f32 / 70.0).sin()) as i8, (frame / 40 % 30) as i8];
        rig.players[player].stick = Stick { push, jump: frame % 23 == 0, ..Stick::default() };
        presses += u16::from(frame % 23 == 0);
        rig.frame();
    }
    rig.players[player].stick = Stick::default();
    rig.run(secs(1));

    assert!(rig.hosts.iter().all(|host| host.worker.stats().handovers_received >= 8));
    let stats = rig.players[player].screen.own.stats();
    assert_eq!((stats.corrections, stats.rollbacks), (settled.corrections, settled.rollbacks));
    let worker = &rig.hosts[rig.authority(entity).unwrap()].worker;
    assert_eq!(worker.world().get::<Walker>(entity).unwrap().jumps, presses);
    assert!(!worker.identity(entity).unwrap().is_server_driven);
    assert!(rig.hosts.iter().map(|host| host.worker.stats().forwarded_messages).sum::<u64>() > 0);
    assert_eq!(rig.players[player].despawns(), 0);
}

#[test]
fn a_predicted_spawn_crosses_the_border_under_its_local_id() {
    let mut rig = Rig::halves();
    let (thrower, viewer) =
        (rig.add_client(0, Some([85, 50]), distant()), rig.add_client(0, None, perfect()));
    rig.run(secs(3));
    let corrections = rig.players[thrower].screen.own.stats().corrections;
    rig.players[thrower].predictions.clear();
    rig.players[thrower].stick.throw = true;
    rig.run(ms(1500));
    let [PredictionEvent::Spawned { entity, .. }, PredictionEvent::Confirmed { server_id, .. }] =
        rig.players[thrower].predictions[..]
    else {
        panic!("{:?}", rig.players[thrower].predictions);
    };
    assert_eq!(rig.authority(server_id), Some(1));
    assert!(
        rig.players[viewer].screen.view.is_spawned(server_id)
            && !rig.players[thrower].screen.view.is_spawned(server_id)
    );
    rig.run(secs(2));
    assert_eq!(rig.players[thrower].predictions[2..], [PredictionEvent::Despawned(entity)]);
    assert_eq!(rig.players[thrower].screen.own.stats().corrections, corrections);
}

#[test]
fn a_bot_keeps_the_input_that_the_server_holds_for_it() {
    let mut rig = Rig::halves();
    let (prediction, world) = rig.hosts[0].worker.prediction_mut();
    let bot = world.spawn(PLAYER).unwrap();
    world.set(bot, &Walker { place: [95.0, 50.0], ..Walker::default() }).unwrap();
    prediction.drive(bot, &Stick { push: [20, 0], jump: true, ..Stick::default() }).unwrap();
    rig.run(secs(1));
    let walker = rig.hosts[1].worker.world().get::<Walker>(bot).unwrap();
    assert_eq!((rig.authority(bot), walker.place, walker.jumps), (Some(1), [115.0, 50.0], 1));
}

#[test]
fn each_chunk_of_private_data_stands_alone() {
    let [short, long, unknown] = [1, 2, 3].map(ComponentId::game);
    let mut rig = Rig::halves();
    let car = rig.spawn(0, CAR, at(150.0, 50.0), [0.0; 2]);
    let course = Course { velocity_m_s: [0.0; 2], steps: 77 };
    let west = &mut rig.hosts[0].worker;
    while west.next_tick().is_none() {
        rig.now += FRAME;
        west.receive(rig.now);
    }
    west.send(|_, data| {
        data.put(short, &7u8).unwrap();
        data.put_bytes(unknown, &[0xff; 1000]).unwrap();
        data.put(long, &[1u32, 2, 3]).unwrap();
        data.put(COURSE, &course).unwrap();
        assert!(matches!(data.put(short, &8u8), Err(MeshError::Invalid(_))));
        assert!(matches!(
            data.put_bytes(ComponentId::game(4), &[0; 65_537]),
            Err(MeshError::Full(_))
        ));
    });
    let mut was_read = false;
    while !was_read {
        rig.frame_with(|index, host, _| {
            if index == 1
                && host.worker.is_authority(car)
                && !std::mem::replace(&mut was_read, true)
            {
                assert!(host.worker.private::<u64>(car, short).unwrap().is_err());
                assert_eq!(host.worker.private(car, long), Some(Ok(1u32)));
                assert_eq!(host.worker.private(car, COURSE), Some(Ok(course)));
                assert_eq!(host.worker.private_bytes(car, ComponentId::game(4)), None);
            }
        });
    }
    assert_eq!(rig.hosts[1].worker.private_bytes(car, COURSE), None);
}

#[test]
fn a_full_rotation_and_a_teleport_across_the_world_arrive_exactly() {
    let mut rig = Rig::new(game::config([4, 1]), 4);
    let viewer = rig.add_client(0, None, perfect());
    let drone = rig.spawn(0, DRONE, at(10.0, 10.0), [0.0; 2]);
    rig.run(secs(1));
    let pose = Pose::with_quaternion([180.123, 40.0, 7.5], [0.5, 0.5, -0.5, 0.5]);
    rig.hosts[0].worker.world_mut().teleport(drone, pose).unwrap();
    for _ in 0..200 {
        rig.frame();
        let [x, ..] = rig.players[viewer].screen.view.pose(drone).unwrap().position;
        assert!(!(11.0..180.0).contains(&x));
    }
    assert_eq!(rig.hosts[3].worker.world().pose(drone), Some(pose));
    assert!(
        distance(rig.players[viewer].screen.view.pose(drone).unwrap().position, pose.position)
            < 0.1
    );
    assert!(rig.hosts[..3].iter().all(|host| !host.worker.world().is_spawned(drone)));
}

#[test]
fn what_has_no_pose_stays_with_its_spawner_and_is_read_everywhere() {
    let mut rig = Rig::new(game::config([3, 1]), 3);
    let world = rig.hosts[2].worker.world_mut();
    let scoreboard = world.spawn(SCOREBOARD).unwrap();
    world.set(scoreboard, &Paint(3)).unwrap();
    rig.run(ms(200));
    assert_eq!(rig.authority(scoreboard), Some(2));
    let far = rig.hosts[0].worker.world_mut();
    assert_eq!(far.get(scoreboard), Some(Paint(3)));
    assert_eq!(far.set(scoreboard, &Paint(4)), Err(ReplicationError::ReadOnly(scoreboard)));
}

#[test]
fn a_handover_waits_with_its_giver_until_the_taker_has_room() {
    let mut rig = Rig::new(game::config([2, 1]), 1);
    (rig.config.replication.max_entities, rig.config.ghost_margin_m) = (1, 30.0);
    let cars = [10.0, 190.0, 190.0].map(|x| rig.spawn(0, CAR, at(x, 50.0), [0.0; 2]));
    rig.add_worker();
    rig.run(secs(1));
    rig.hosts[0].worker.drain();
    rig.run(secs(3));
    let holder = |rig: &Rig| cars.into_iter().find(|&car| rig.authority(car) == Some(1));
    assert_eq!(rig.gates[0].gateway.world().entity_count(), 3);
    for _ in cars {
        rig.until(secs(5), |rig| holder(rig).is_some());
        let car = holder(&rig).unwrap();
        rig.hosts[1].worker.world_mut().despawn(car).unwrap();
    }
}
