//! Crashes, freezes and partitions, one at a time.

use netcore::State;
use netcore::mesh::directory::{Change, Reply, Request};
use netcore::mesh::{MeshError, MeshEvent, NodeState};
use netcore::replication::{EntityId, Prefab, Registry, Replicated};
use netcore_test_support::{distance, distant, ms, perfect, secs};

use crate::game::{self, BUS, CAR, Hat, PASSENGER, Paint, Tow, Walker, at};
use crate::rig::{FIRST_GATEWAY, Rig};

fn traffic(rig: &mut Rig) -> Vec<EntityId> {
    let spawn =
        |index: usize| rig.spawn(0, CAR, at(5.0 * index as f32, 100.0), [index as f32 - 20.0, 7.0]);
    let cars = (0..40).map(spawn).collect();
    rig.run(secs(3));
    cars
}

fn are_all_simulated(rig: &Rig, entities: &[EntityId]) -> bool {
    entities.iter().all(|&entity| rig.authority(entity).is_some())
}

/// Runs until a checkpoint of the worker's is in the directory, and the next is most of a second away.
fn await_checkpoint(rig: &mut Rig, host: usize) {
    let count = rig.hosts[host].worker.stats().checkpoints;
    rig.until(secs(3), |rig| rig.hosts[host].worker.stats().checkpoints > count);
}

#[test]
fn a_crashed_workers_entities_come_back_within_the_lease_and_a_second() {
    for victim in 0..3 {
        let mut rig = Rig::new(game::config([3, 2]), 3);
        let viewer = rig.add_client(0, None, distant());
        let cars = traffic(&mut rig);
        let its_own: Vec<_> = rig.hosts[victim]
            .worker
            .own_entities()
            .map(|car| rig.gates[0].gateway.identity(car).unwrap())
            .collect();
        rig.crash(victim);

        rig.run(ms(1200));
        let shown =
            |rig: &Rig| rig.players[viewer].screen.view.pose(its_own[0].id).unwrap().position;
        let halted_at = shown(&rig);
        rig.run(ms(800));
        assert_eq!((shown(&rig), rig.gates[0].gateway.is_whole()), (halted_at, false));

        rig.until(secs(2), |rig| are_all_simulated(rig, &cars) && rig.gates[0].gateway.is_whole());
        rig.run(secs(3));
        assert!(
            its_own.iter().all(
                |before| rig.gates[0].gateway.identity(before.id).unwrap().epoch > before.epoch
            )
        );
        assert_eq!(rig.running().map(|(_, host)| host.garage.courses.len()).sum::<usize>(), 40);
        assert_eq!(
            rig.running().map(|(_, host)| host.worker.regions().count()).collect::<Vec<_>>(),
            [3, 3]
        );
        assert_eq!(
            (rig.players[viewer].despawns(), rig.players[viewer].service.state()),
            (0, State::Connected)
        );
        assert_eq!(rig.keys("live/head/").len(), 2);
        assert_eq!(rig.keys(&format!("data/{:08x}", victim + 1)), [""; 0]);
    }
}

#[test]
fn a_crash_undoes_just_what_its_worker_did_since_its_checkpoint() {
    let mut rig = Rig::halves();
    let viewer = rig.add_client(0, None, perfect());
    let [painted, scrapped, emigrant] =
        [150.0, 160.0, 110.0].map(|x| rig.spawn(1, CAR, at(x, 50.0), [0.0; 2]));
    let immigrant = rig.spawn(0, CAR, at(90.0, 50.0), [0.0; 2]);
    rig.run(secs(2));
    await_checkpoint(&mut rig, 1);
    let newcomer = rig.spawn(1, CAR, at(170.0, 50.0), [0.0; 2]);
    let east = rig.hosts[1].worker.world_mut();
    east.set(painted, &Paint(1)).unwrap();
    east.despawn(scrapped).unwrap();
    east.set_pose(emigrant, at(50.0, 50.0)).unwrap();
    rig.hosts[0].worker.world_mut().set_pose(immigrant, at(120.0, 50.0)).unwrap();
    rig.run(ms(300));
    assert_eq!([emigrant, immigrant].map(|car| rig.authority(car)), [Some(0), Some(1)]);
    // Its checkpoint still has this one, which is now the west's to end.
    rig.hosts[0].worker.world_mut().despawn(emigrant).unwrap();
    rig.crash(1);
    rig.run(secs(6));

    let entities = [painted, scrapped, immigrant, emigrant, newcomer];
    assert_eq!(entities.map(|car| rig.authority(car)), [Some(0), Some(0), Some(0), None, None]);
    let view = &rig.players[viewer].screen.view;
    assert_eq!(
        (entities.map(|car| view.is_spawned(car)), view.get::<Paint>(painted)),
        ([true, true, true, false, false], None)
    );
    let lost: Vec<_> = rig.gates[0]
        .events
        .iter()
        .filter(|event| matches!(event, MeshEvent::Lost { .. }))
        .collect();
    assert_eq!(lost, [&MeshEvent::Lost { entity: newcomer, owner: None }]);
}

#[test]
fn a_frozen_worker_does_not_act_again_and_joins_as_a_new_node() {
    let mut rig = Rig::new(game::config([3, 2]), 3);
    let cars = traffic(&mut rig);
    let (old_id, steps) = (rig.hosts[0].worker.id(), rig.hosts[0].garage.courses.clone());
    rig.freeze(0, secs(5));
    rig.until(secs(6), |rig| rig.hosts[0].frozen_until.is_none());
    assert_eq!(
        (rig.hosts[0].worker.state(), &rig.hosts[0].garage.courses),
        (NodeState::Suspended, &steps)
    );
    rig.until(secs(2), |rig| {
        are_all_simulated(rig, &cars) && rig.hosts[0].events.contains(&MeshEvent::Expelled)
    });
    assert!(rig.hosts[0].worker.id() > old_id);
    assert!(!cars.contains(&rig.spawn(0, CAR, at(0.0, 0.0), [0.0; 2])));
}

#[test]
fn a_worker_that_is_cut_off_from_the_directory_stops_before_its_successor_starts() {
    let mut rig = Rig::halves();
    let car = rig.spawn(1, CAR, at(150.0, 50.0), [0.0; 2]);
    rig.run(secs(3));
    rig.wiring.board().isolated.insert(1);
    rig.until(secs(3), |rig| rig.authority(car).is_none());
    assert!(rig.until(secs(2), |rig| rig.authority(car) == Some(0)) >= ms(250));
}

#[test]
fn a_short_absence_of_the_directory_goes_unnoticed_and_a_long_one_pauses_the_world() {
    let mut rig = Rig::halves();
    let viewer = rig.add_client(0, None, perfect());
    let cars = traffic(&mut rig);
    let steps = |rig: &Rig| {
        rig.hosts
            .iter()
            .flat_map(|host| host.garage.courses.get(&cars[20]))
            .map(|course| course.steps)
            .max()
    };
    let before = steps(&rig).unwrap();
    assert_eq!(rig.hosts[0].worker.stats().directory_failures, 0);
    rig.wiring.board().isolated.extend([0, 1, FIRST_GATEWAY]);
    rig.run(ms(1200));
    rig.heal();
    rig.run(ms(1800));
    assert_eq!(steps(&rig), Some(before + 60));

    rig.wiring.board().isolated.extend([0, 1, FIRST_GATEWAY]);
    rig.run(secs(3));
    let paused = steps(&rig);
    rig.run(secs(12));
    assert_eq!((steps(&rig), rig.hosts[0].worker.state()), (paused, NodeState::Suspended));
    assert!(rig.hosts[0].worker.stats().directory_failures > 0);
    // This directory has ended every lease meanwhile, so all comes from the checkpoints.
    rig.heal();
    rig.until(secs(4), |rig| are_all_simulated(rig, &cars) && rig.gates[0].gateway.is_whole());
    rig.run(secs(2));
    assert_eq!(
        (rig.players[viewer].despawns(), rig.players[viewer].service.state()),
        (0, State::Connected)
    );
}

#[test]
fn workers_that_stall_in_the_same_tick_do_not_wait_for_each_other_for_ever() {
    let mut rig = Rig::halves();
    let car = rig.spawn(0, CAR, at(90.0, 50.0), [20.0, 0.0]);
    (0..2).for_each(|host| rig.freeze(host, secs(1)));
    rig.until(secs(2), |rig| rig.authority(car) == Some(1));
}

#[test]
fn a_spell_of_late_answers_leaves_no_backlog_on_a_link() {
    let mut rig = Rig::halves();
    for index in 0..100 {
        rig.spawn(0, CAR, at(90.0, 2.0 * index as f32), [0.0, 5.0]);
    }
    let car = rig.spawn(0, CAR, at(80.0, 0.0), [0.0, 10.0]);
    for delay_ms in (0..150).step_by(3).chain([1; 10]) {
        rig.wiring.board().weather = Some(perfect().with_delay(ms(delay_ms)));
        rig.run(ms(50));
    }
    let [own, ghost] = [0, 1].map(|host| rig.hosts[host].worker.world().pose(car).unwrap());
    assert!(distance(own.position, ghost.position) < 1.1, "{own:?} {ghost:?}");
}

#[test]
fn between_workers_that_cannot_reach_each_other_entities_stay_and_none_is_lost() {
    let mut rig = Rig::halves();
    let viewer = rig.add_client(0, None, perfect());
    let [in_flight, late] = [101.9, 90.0].map(|x| rig.spawn(0, CAR, at(x - 5.0, 50.0), [0.0; 2]));
    rig.run(ms(200));
    rig.cut(0, 1);
    rig.hosts[0].worker.world_mut().set_pose(in_flight, at(110.0, 50.0)).unwrap();
    rig.run(secs(1));
    rig.hosts[0].worker.world_mut().set_pose(late, at(120.0, 50.0)).unwrap();
    rig.run(secs(15));
    assert_eq!([in_flight, late].map(|car| rig.authority(car)), [None, Some(0)]);
    rig.heal();
    rig.until(secs(3), |rig| [in_flight, late].map(|car| rig.authority(car)) == [Some(1); 2]);
    rig.run(secs(2));
    assert_eq!(
        (rig.players[viewer].despawns(), rig.hosts[1].worker.stats().handovers_received),
        (0, 2)
    );
}

#[test]
fn a_player_plays_on_after_its_worker_crashes() {
    let mut rig = Rig::halves();
    let player = rig.add_client(0, Some([150, 50]), distant());
    let entity = rig.players[player].screen.own.controlled().unwrap();
    rig.run(secs(2));
    await_checkpoint(&mut rig, 1);
    rig.players[player].stick.jump = true;
    rig.run(ms(500));
    rig.crash(1);
    rig.run(secs(5));
    assert_eq!([rig.hosts[1].garage.jumps.len(), rig.hosts[0].garage.jumps.len()], [1, 0]);
    rig.players[player].stick.jump = true;
    rig.run(secs(1));
    assert_eq!(rig.hosts[0].garage.jumps, [entity]);
    assert_eq!(
        rig.players[player].screen.own.get::<Walker>(entity),
        rig.hosts[0].worker.world().get(entity)
    );
}

#[test]
fn a_checkpoint_larger_than_one_commit_comes_back_whole_with_its_families() {
    let mut rig = Rig::halves();
    let tow = Tow { target: None, note: "x".repeat(50_000) };
    let cars: Vec<_> = (0..50).map(|_| rig.spawn(1, CAR, at(190.0, 50.0), [0.0; 2])).collect();
    cars.iter().for_each(|&car| rig.hosts[1].worker.world_mut().set(car, &tow).unwrap());
    let [passenger, bus] =
        [PASSENGER, BUS].map(|prefab| rig.spawn(1, prefab, at(170.0, 20.0), [0.0; 2]));
    rig.run(ms(2200));
    assert!(rig.hosts[1].worker.stats().checkpoint_bytes > 2_500_000);
    rig.crash(1);
    rig.until(secs(4), |rig| are_all_simulated(rig, &cars));
    let world = rig.hosts[0].worker.world();
    assert!(cars.iter().all(|&car| world.get(car).as_ref() == Some(&tow)));
    assert_eq!((world.parent(passenger), world.pose(bus)), (Some(bus), Some(at(170.0, 20.0))));
}

#[test]
fn a_world_comes_back_under_another_atlas_and_registry() {
    #[derive(Replicated)]
    #[replicated(id = 6)]
    struct WiderHat(u16);

    let mut rig = Rig::halves();
    let car = rig.spawn(1, CAR, at(150.0, 50.0), [0.0; 2]);
    rig.hosts[1].worker.world_mut().set(car, &Paint(9)).unwrap();
    rig.hosts[1].worker.world_mut().set(car, &Hat(1)).unwrap();
    rig.gates[0].is_running = false;
    rig.hosts.iter_mut().for_each(|host| host.worker.drain());
    rig.run(secs(4));
    assert!(rig.hosts.iter().all(|host| host.worker.state() == NodeState::Left));

    rig.config = game::config([1, 3]);
    rig.config.registry = Registry::new();
    rig.config.registry.add::<Paint>().unwrap().add::<WiderHat>().unwrap().add::<Walker>().unwrap();
    rig.config.registry.add::<game::Flight>().unwrap().add_prefab(Prefab::new(CAR, "car")).unwrap();
    let heir = rig.add_worker();
    rig.until(secs(2), |rig| rig.authority(car) == Some(heir));
    let worker = &rig.hosts[heir].worker;
    assert!(distance(worker.world().pose(car).unwrap().position, [150.0, 0.0, 50.0]) == 0.0);
    assert_eq!(
        (worker.world().get(car), worker.world().get::<WiderHat>(car).is_none()),
        (Some(Paint(9)), true)
    );
    assert_eq!(worker.stats().skipped_chunks, 1);
}

#[test]
fn a_checkpoint_of_a_later_format_is_reported_and_left_as_it_is() {
    let mut rig = Rig::halves();
    let car = rig.spawn(1, CAR, at(150.0, 50.0), [0.0; 2]);
    rig.run(secs(2));
    await_checkpoint(&mut rig, 1);
    rig.crash(1);
    let Reply::Listed(entries) = rig.ask(Request::List("data/00000002/".into())) else { panic!() };
    let rewrite = |rig: &Rig, version: u8| {
        let value = [&[version], &entries[0].value[1..]].concat();
        let changes = vec![Change::Put { key: entries[0].key.clone(), value, lease: None }];
        rig.ask(Request::Commit { conditions: Vec::new(), changes });
    };
    rewrite(&rig, 2);
    rig.run(secs(5));
    let error = MeshError::Unreadable {
        key: entries[0].key.clone(),
        reason: "its format version is 2".into(),
    };
    assert!(rig.hosts[0].events.contains(&MeshEvent::RecoveryFailed(error)));
    assert!(rig.authority(car).is_none() && rig.gates[0].gateway.world().is_spawned(car));
    rewrite(&rig, 1);
    rig.until(secs(6), |rig| rig.authority(car) == Some(0));
}

#[test]
fn a_recovered_avatar_does_not_take_control_from_a_later_one_that_lives() {
    for (later_host, is_later_kept) in [(0, true), (1, false)] {
        let mut rig = Rig::halves();
        let player = rig.add_client(0, Some([180, 50]), perfect());
        let (client, first) =
            (rig.client_id(player), rig.players[player].screen.own.controlled().unwrap());
        rig.run(secs(2));
        await_checkpoint(&mut rig, 1);
        let (prediction, world) = rig.hosts[later_host].worker.prediction_mut();
        let later = world.spawn(game::PLAYER).unwrap();
        world
            .set(later, &Walker { place: [[20.0, 180.0][later_host], 50.0], ..Walker::default() })
            .unwrap();
        world.set_owner(later, Some(client)).unwrap();
        prediction.set_control(world, client, Some(later)).unwrap();
        rig.run(ms(400));
        rig.crash(1);
        rig.run(secs(6));
        assert_eq!(
            rig.players[player].screen.own.controlled(),
            Some(if is_later_kept { later } else { first })
        );
    }
}

#[test]
fn a_client_whose_greeter_has_just_died_is_greeted_once_by_another() {
    let mut rig = Rig::halves();
    rig.crash(1);
    // The workers take turns, so one of the two goes to the dead.
    let players = [(); 2].map(|()| rig.dial(0, Some([20, 50]), perfect()));
    rig.run(secs(1));
    let playing = |rig: &Rig| {
        players
            .iter()
            .filter(|&&player| rig.players[player].screen.own.controlled().is_some())
            .count()
    };
    assert_eq!(playing(&rig), 1);
    rig.run(secs(6));
    assert_eq!((playing(&rig), rig.hosts[0].worker.world().entity_count()), (2, 2));
}
