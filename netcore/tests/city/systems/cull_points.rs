//! Cameras, and what they let a client see.

use netcore::Message;

use super::rig::*;

/// A camera that looks north, a quarter of a turn wide.
fn camera(position @ [east, up, north]: [f32; 3]) -> CullPoint {
    let view = [
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [-east, -up, -north, 1.0],
    ];
    let projection =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0], [0.0, 0.0, -0.1, 0.0]];
    CullPoint { position, view, projection }
}

/// Stands vehicles 0, 1 and so on this far north.
fn line_up(rig: &mut Rig, north_m: impl IntoIterator<Item = f32>) {
    let cars = (0..).zip(north_m).map(|(id, north)| car(VehicleId(id), [0.0, 0.0, north], 0.0));
    rig.engine.traffic.extend(cars);
}

fn seen(rig: &Rig, client: usize) -> Vec<u32> {
    rig[client].vehicles().map(|shown| shown.id.0).collect()
}

#[test]
fn the_camera_is_sampled_at_its_interval_handed_to_the_game_and_dropped_on_disconnect() {
    in_each_mode(|rig| {
        let (late, mut height_m) = (rig.join(), 0.0);
        rig.watch(secs(4), |rig| {
            height_m += 0.1;
            [ACTOR, late]
                .into_iter()
                .for_each(|client| rig[client].set_camera(camera([0.0, height_m, 0.0])).unwrap());
        });
        for client in [ACTOR, late] {
            let mut traffic = rig[client].service.message_traffic(netcore::Party::Server);
            let sent = traffic.find(|each| each.id == CullPoint::ID).unwrap().sent.count;
            assert!((19..=21).contains(&sent), "{sent}");
        }
        rig.settle();
        let [actor, watcher, leaver] = [ACTOR, WATCHER, late].map(|client| rig[client].id());
        assert_eq!(rig.cull_point(leaver), Some(&camera([0.0, height_m, 0.0])));
        assert_eq!(rig.cull_point(watcher), None);
        rig.leave(late);
        assert!(rig.cull_points().map(|(client, _)| client).eq([actor]));
    });
}

#[test]
fn a_camera_sees_far_ahead_and_only_a_little_behind() {
    in_each_mode(|rig| {
        line_up(rig, [-200.0, -50.0, 200.0, 330.0, 400.0]);
        let late = rig.join();
        rig[ACTOR].set_camera(camera([0.0, 2.0, 40.0])).unwrap();
        rig.settle();
        assert_eq!(seen(rig, ACTOR), [1, 2, 3]);
        assert_eq!(seen(rig, late), [0, 1, 2]);
    });
}

#[test]
fn a_camera_that_follows_an_entity_sees_all_round_it() {
    in_each_mode(|rig| {
        line_up(rig, [-290.0, -200.0, 40.0, 330.0]);
        rig.settle();
        let entity = rig[ACTOR].vehicle(VehicleId(2)).unwrap().entity;
        rig[ACTOR].follow(entity);
        rig.settle();
        assert_eq!(seen(rig, ACTOR), [1, 2, 3]);
        rig.engine.traffic[2].position[2] = 45.0;
        rig.settle();
        assert!(
            distance(rig.cull_point(rig[ACTOR].id()).unwrap().position, [0.0, 0.0, 45.0]) < 0.1
        );
    });
}

#[test]
fn a_camera_too_far_from_its_player_reveals_nothing() {
    in_each_mode(|rig| {
        line_up(rig, [10.0, 340.0, 2000.0]);
        let without_player = rig.dial();
        for north_m in [51.0, 1990.0, f32::MAX] {
            for client in [ACTOR, without_player] {
                rig[client].set_camera(camera([0.0, 0.0, north_m])).unwrap();
            }
            rig.settle();
            assert_eq!(rig.cull_points().count(), 0);
        }
        assert_eq!(
            rig[ACTOR].log,
            [CityClientEvent::VehicleSpawned { vehicle: VehicleId(0), model: 100 }]
        );
        assert_eq!(rig[without_player].log, [CityClientEvent::Complete]);
    });
}

#[test]
fn a_camera_stops_counting_once_its_player_has_left_it_behind() {
    in_each_mode(|rig| {
        line_up(rig, [10.0, 1000.0]);
        rig[ACTOR].set_camera(camera([0.0; 3])).unwrap();
        rig.settle();
        let client = rig[ACTOR].id();
        rig.teleport_player(client, at(0.0, 1100.0)).unwrap();
        rig.settle();
        assert_eq!((seen(rig, ACTOR), rig.cull_point(client)), (vec![1], None));
    });
}

#[test]
fn the_game_can_give_a_spectator_an_anchor_a_free_camera_or_the_whole_city() {
    in_each_mode(|rig| {
        line_up(rig, [0.0, 1000.0, 2000.0]);
        let spectator = rig.dial();
        rig.run(secs(4));
        let client = rig[spectator].id();
        let mut sees = |change: fn(&mut Sight), north_m| {
            rig.set_sight(client, with(change)).unwrap();
            rig[spectator].set_camera(camera([0.0, 0.0, north_m])).unwrap();
            rig.settle();
            seen(rig, spectator)
        };
        assert_eq!(sees(|sight| sight.anchor = Some([0.0, 0.0, 900.0]), 1900.0), [1]);
        assert_eq!(sees(|sight| sight.max_camera_distance_m = f32::INFINITY, 1900.0), [2]);
        assert_eq!(sees(|sight| sight.max_camera_distance_m = f32::INFINITY, f32::MAX), [0; 0]);
        assert_eq!(sees(|sight| sight.radius_m = f32::INFINITY, 1900.0), [0, 1, 2]);
    });
}

#[test]
fn what_is_near_the_camera_comes_first_when_the_budget_is_short() {
    in_each_mode_with(
        |config| {
            config.replication.max_bytes_per_tick = 200;
            (config.sight.radius_m, config.sight.max_camera_distance_m) =
                (f32::INFINITY, f32::INFINITY);
        },
        |rig| {
            rig[ACTOR].set_camera(camera([0.0, 0.0, 2000.0])).unwrap();
            rig.settle();
            line_up(rig, (0..400).map(|number| number as f32 * 5.0));
            rig.run_until(|rig| seen(rig, ACTOR).len() > 30 && seen(rig, WATCHER).len() > 30);
            assert!(seen(rig, ACTOR).iter().all(|&id| id > 200), "{:?}", seen(rig, ACTOR));
            assert!(seen(rig, WATCHER).iter().all(|&id| id < 200));
        },
    );
}
