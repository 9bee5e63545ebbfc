//! Players: spawning, walking and the interact caster.

use netcore::character::WalkInput;
use netcore::wire::Angle16;

use super::rig::*;

fn is_spawn(event: &CityClientEvent) -> bool {
    matches!(event, CityClientEvent::PlayerSpawned(_) | CityClientEvent::LocalPlayerSpawned(_))
}

#[test]
fn a_player_spawns_only_after_the_ready_signal_and_only_once() {
    in_each_mode(|rig| {
        let late = rig.dial();
        rig.run(secs(4));
        let client = rig[late].id();
        assert_eq!((rig.player(client), rig[late].local_player()), (None, None));

        (0..20).for_each(|_| rig[late].signal_ready());
        rig.settle();
        rig[late].signal_ready();
        rig.settle();
        let Player { id, entity, .. } = rig.player(client).unwrap();
        assert_eq!(rig.log, [CityServerEvent::PlayerSpawned { client, player: id, entity }]);
        for other in [ACTOR, WATCHER] {
            assert_eq!(rig[other].heard(is_spawn), [CityClientEvent::PlayerSpawned(id)]);
        }
        assert_eq!(rig[late].heard(is_spawn).len(), 4);
        assert_eq!(rig[late].count(CityClientEvent::LocalPlayerSpawned(id)), 1);
    });
}

#[test]
fn spawn_points_are_taken_in_turn_and_both_sides_know_whose_each_player_is() {
    in_each_mode_with(
        |config| config.spawn_points = vec![at(10.0, 0.0), Pose::with_yaw([20.0, 0.0, 0.0], 90.0)],
        |rig| {
            let late = rig.join();
            for (client, east_m, degrees) in
                [(ACTOR, 10.0, 0.0), (WATCHER, 20.0, 90.0), (late, 10.0, 0.0)]
            {
                let player = rig.player_of(client);
                assert_eq!(player.pose, Pose::with_yaw([east_m, 0.0, 0.0], degrees));
                assert_eq!(
                    (player.id, player.entity),
                    (rig[client].me().id, rig[client].me().entity)
                );
                let shown = rig[late].player(player.id).unwrap();
                assert_eq!(shown.client, rig[client].id());
                assert!(shown.is_drawn() && shown.is_colliding());
                assert!(distance(shown.pose.position, player.pose.position) < 0.1);
            }
            assert_eq!((rig.players().count(), rig[ACTOR].players().count()), (3, 3));
        },
    );
}

#[test]
fn the_games_strategy_may_hold_a_player_back_and_choose_its_prefab() {
    in_each_mode(|rig| {
        rig.law().spawns_nobody = true;
        let late = rig.dial();
        rig[late].signal_ready();
        rig.run(secs(4));
        assert_eq!(rig.players().count(), 2);
        (rig.law().spawns_nobody, rig.law().player_prefab) = (false, Some(HERO));
        rig.get_ready(late);
        assert_eq!(rig[late].replication().prefab(rig[late].me().entity), Some(HERO));
    });
}

#[test]
fn a_player_that_is_despawned_comes_back_on_the_next_signal() {
    in_each_mode(|rig| {
        let old = rig.player_of(ACTOR);
        rig.despawn_player(old.client).unwrap();
        rig.settle();
        assert_eq!(rig[ACTOR].local_player(), None);
        assert_eq!(rig[WATCHER].log, [CityClientEvent::PlayerDespawned(old.id)]);
        rig.get_ready(ACTOR);
        assert_ne!(rig[ACTOR].me().id, old.id);
    });
}

#[test]
fn walking_is_relative_to_the_camera_answers_at_once_and_needs_no_correction() {
    in_each_mode(|rig| {
        let corrections = rig[ACTOR].prediction().stats().corrections;
        let camera_yaw = Angle16::from_degrees(90.0);
        rig[ACTOR]
            .set_walking(&WalkInput { forward: 1.0, camera_yaw, ..Default::default() })
            .unwrap();
        rig.run(ms(100));
        assert!(rig[ACTOR].me().pose.position[0] > 0.1);
        rig.run(ms(1900));
        rig[ACTOR].set_walking(&WalkInput::default()).unwrap();
        let (late, player) = (rig.join(), rig.player_of(ACTOR));
        assert!(distance(player.pose.position, [10.0, 0.0, 0.0]) < 0.6, "{player:?}");
        for client in [ACTOR, WATCHER, late] {
            let pose = rig[client].player(player.id).unwrap().pose;
            assert!(distance(pose.position, player.pose.position) < 0.11);
            assert!((pose.rotation.to_yaw_degrees(Axis::Y) - 90.0).abs() < 5.0);
        }
        assert_eq!(rig[ACTOR].prediction().stats().corrections, corrections);
    });
}

#[test]
fn a_jump_goes_up_once_and_gravity_ends_it() {
    in_each_mode(|rig| {
        let (id, mut peaks_m) = (rig[ACTOR].me().id, [0.0_f32; 2]);
        rig[ACTOR].set_walking(&WalkInput { jump: true, ..Default::default() }).unwrap();
        let height_m = |rig: &Rig, client: usize| rig[client].player(id).unwrap().pose.position[1];
        rig.watch(secs(2), |rig| {
            (0..2).for_each(|client| peaks_m[client] = peaks_m[client].max(height_m(rig, client)))
        });
        assert!(peaks_m.iter().all(|peak_m| (0.5..1.1).contains(peak_m)), "{peaks_m:?}");
        rig.watch(secs(1), |rig| assert!((0..2).all(|client| height_m(rig, client).abs() < 0.11)));
    });
}

#[test]
fn the_servers_walls_hold_a_client_that_knows_none() {
    in_each_mode(|rig| {
        let late = rig.join();
        rig.law().wall_north_m = Some(2.0);
        rig[late].set_walking(&WalkInput { forward: 1.0, ..Default::default() }).unwrap();
        rig.settle();
        rig[late].set_walking(&WalkInput::default()).unwrap();
        rig.settle();
        assert_eq!(rig.player_of(late).pose.position, [0.0, 0.0, 2.0]);
        assert!(distance(rig[late].me().pose.position, [0.0, 0.0, 2.0]) < 0.01);
    });
}

#[test]
fn the_caster_casts_forwards_at_its_rate_and_reports_each_new_target() {
    in_each_mode(|rig| {
        rig.engine.traffic.push(car(CAR, [5.0, 0.0, 0.0], 0.0));
        let late = rig.join();
        let camera_yaw = Angle16::from_degrees(90.0);
        rig[late]
            .set_walking(&WalkInput { forward: 1.0, camera_yaw, ..Default::default() })
            .unwrap();
        let (mut caster, mut casts, mut changes) =
            (InteractCaster::new(ms(100), 2.0), 0, Vec::new());
        rig.watch(secs(3), |rig| {
            let eye = Some(rig[late].me().pose);
            changes.extend(caster.update(rig.now, eye, |origin, direction, reach_m| {
                casts += 1;
                let tip = std::array::from_fn(|axis| origin[axis] + direction[axis] * reach_m);
                let is_hit = |shown: &ShownVehicle| distance(shown.pose.position, tip) < 1.0;
                let found = rig[late].vehicles().find(is_hit).map(|shown| shown.id);
                assert!(found.is_none() || origin[0] < 4.1);
                found
            }));
        });
        assert_eq!(casts, 30);
        let expected = [(None, Some(CAR)), (Some(CAR), None)];
        assert_eq!(changes, expected.map(|(from, to)| TargetChange { from, to }));
    });
}

#[test]
fn the_caster_drops_its_target_at_once_without_an_eye() {
    let (mut caster, now) = (InteractCaster::new(secs(1), 2.0), netcore::Instant::ZERO);
    caster.update(now, Some(Pose::default()), |_, _, _| Some(CAR));
    assert_eq!(caster.target(), Some(&CAR));
    let change = caster.update(now, None, |_, _, _| panic!("it has nowhere to cast from"));
    assert_eq!(change, Some(TargetChange { from: Some(CAR), to: None }));
}
