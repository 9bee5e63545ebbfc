//! Taking a vehicle from traffic, driving it and leaving it.

use netcore::character::WalkInput;

use super::rig::*;

pub(crate) fn lenient(config: &mut CityServerConfig) {
    (config.reach_m, config.max_exit_speed_m_s) = (100.0, 100.0);
}

/// The actor asks for a vehicle that passes at 20 m/s, and will hold that speed.
pub(crate) fn hijack(rig: &mut Rig) {
    rig.engine.traffic.push(car(CAR, [3.0, 0.0, -40.0], 20.0));
    rig.settle();
    rig[ACTOR].press(20.0 / 35.0, 0.0);
    rig[ACTOR].ask_in(CAR, Seat::DRIVER);
}

#[test]
fn on_entry_the_vehicle_becomes_the_players_under_the_same_id() {
    in_each_mode(|rig| {
        rig.add_car();
        let (entity, player) = (rig.vehicle_entity(CAR).unwrap(), rig.player_of(ACTOR));
        rig.clear_logs();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        let entered = CityServerEvent::Entered(player.id, AT_THE_WHEEL);
        assert_eq!(rig.log, [entered, CityServerEvent::TakenFromTraffic(CAR)]);
        for client in [ACTOR, WATCHER] {
            assert_eq!(rig[client].log, [CityClientEvent::Entered(player.id, AT_THE_WHEEL)]);
        }

        let late = rig.join();
        for client in [ACTOR, WATCHER, late] {
            let (vehicle, driver) =
                (rig[client].vehicle(CAR).unwrap(), rig[client].player(player.id).unwrap());
            assert_eq!((vehicle.entity, vehicle.driver), (entity, Some(player.id)));
            assert_eq!(rig[client].replication().owner(entity), Some(player.client));
            assert_eq!(rig[client].replication().parent(player.entity), Some(entity));
            assert_eq!(driver.driven_vehicle(), Some(CAR));
            assert!(!driver.is_drawn() && !driver.is_colliding());
            assert_eq!(rig[client].prediction().is_predicted(entity), client == ACTOR);
        }
    });
}

#[test]
fn walking_stops_in_a_seat_and_driving_answers_at_once() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig[ACTOR]
            .set_walking(&WalkInput { forward: 1.0, jump: true, ..Default::default() })
            .unwrap();
        rig.settle();
        assert_eq!(rig.player_of(ACTOR).pose.position, [3.0, 0.0, 0.0]);

        let corrections = rig[ACTOR].prediction().stats().corrections;
        rig[ACTOR].press(1.0, 0.3);
        rig.run(ms(100));
        assert!(rig[ACTOR].vehicle(CAR).unwrap().velocity[2] > 0.3);
        assert_eq!(rig[WATCHER].vehicle(CAR).unwrap().throttle, 0);
        let id = rig[ACTOR].me().id;
        rig.watch(secs(4), |rig| {
            for client in [ACTOR, WATCHER] {
                let seat = rig[client].player(id).unwrap().pose.position;
                assert!(distance(seat, rig[client].position_of(CAR)) < 0.01);
            }
        });
        assert!(rig.position_of(CAR)[0] > 10.0 && rig.position_of(CAR)[2] > 20.0);
        assert_eq!(rig[ACTOR].prediction().stats().corrections, corrections);
    });
}

#[test]
fn a_fast_vehicle_moves_exactly_once_in_the_tick_that_it_changes_hands() {
    in_each_mode_with(lenient, |rig| {
        hijack(rig);
        for _ in 0..40 {
            let before = rig.position_of(CAR);
            rig.tick();
            let speed_m_s = distance(before, rig.position_of(CAR)) / TICK_S;
            assert!((19.0..20.5).contains(&speed_m_s), "{speed_m_s}");
        }
        assert_eq!(rig.obstacles().count(), 1);
    });
}

#[test]
fn nobody_sees_a_jump_when_a_fast_vehicle_is_entered() {
    in_each_mode_with(lenient, |rig| {
        hijack(rig);
        let [driver, other] = rig.shown_speeds(secs(4));
        // The driver's picture has to catch up with its prediction.
        assert!(driver.0 > 15.0 && driver.1 < 40.0, "{driver:?}");
        assert!(other.0 > 15.0 && other.1 < 25.0, "{other:?}");
        assert_eq!(rig[WATCHER].vehicle(CAR).unwrap().driver, Some(rig[ACTOR].me().id));
    });
}

#[test]
fn nobody_sees_a_jump_when_a_fast_vehicle_is_left() {
    in_each_mode_with(lenient, |rig| {
        hijack(rig);
        rig.run(secs(4));
        rig[ACTOR].ask_out();
        // It brakes, and its driver's picture falls back from the prediction to the stream.
        for (least, most) in rig.shown_speeds(secs(4)) {
            assert!(least > -5.0 && most < 25.0, "{least} to {most}");
        }
        assert!(rig.log.contains(&CityServerEvent::Parked(CAR)));
        assert!(
            (0..2).all(|client| distance(rig[client].position_of(CAR), rig.position_of(CAR)) < 0.2)
        );
    });
}

#[test]
fn a_vehicle_that_is_left_at_speed_brakes_to_a_halt() {
    in_each_mode_with(lenient, |rig| {
        hijack(rig);
        rig.run(secs(2));
        let (client, left_at) = (rig[ACTOR].id(), rig.position_of(CAR));
        rig.despawn_player(client).unwrap();
        rig.run(ms(500));
        assert!((12.0..14.0).contains(&rig.obstacles().next().unwrap().velocity[2]));
        rig.settle();
        assert!((13.0..15.0).contains(&distance(left_at, rig.position_of(CAR))));
        assert_eq!(rig.obstacles().next().unwrap().velocity, [0.0; 3]);
        assert_eq!(rig.replication().get::<Chassis>(rig.vehicle_entity(CAR).unwrap()), None);
    });
}

#[test]
fn traffic_is_told_of_the_obstacle_and_no_longer_moves_it() {
    in_each_mode(|rig| {
        rig.add_car();
        assert_eq!(rig.obstacles().count(), 0);
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.engine.traffic[0].position = [90.0; 3];
        rig[ACTOR].press(0.2, 0.0);
        rig.settle();
        rig.engine.traffic.clear();
        rig.settle();
        let obstacle = rig.obstacles().next().unwrap();
        assert_eq!((obstacle.vehicle, obstacle.driver), (CAR, Some(rig[ACTOR].me().id)));
        assert!(distance(obstacle.velocity, [0.0, 0.0, 7.0]) < 0.2);
        assert!(distance(obstacle.pose.position, [3.0, 0.0, 23.0]) < 3.0, "{obstacle:?}");
    });
}

#[test]
fn controls_change_past_a_hundredth_reach_exact_rest_and_reach_the_others() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        let late = rig.join();
        // The steps to the end and to rest are within the dead band, and count all the same.
        let steps = [
            (0.009, 0),
            (0.5, 64),
            (0.491, 64),
            (0.488, 62),
            (0.995, 126),
            (1.0, 127),
            (0.015, 2),
            (0.008, 0),
        ];
        for (axis, code) in steps {
            let controls =
                Controls { throttle: -axis, steering: axis, handbrake: axis, horn: false };
            rig[ACTOR].set_driving(controls).unwrap();
            rig.settle();
            for client in [ACTOR, WATCHER, late] {
                let shown = rig[client].vehicle(CAR).unwrap();
                assert_eq!(
                    (shown.throttle, shown.steering, shown.handbrake),
                    (-code, code, code != 0)
                );
                assert_eq!(shown.flags.contains(VehicleStateFlags::BRAKING), code != 0);
            }
        }
    });
}

#[test]
fn the_horn_sounds_at_once_for_the_driver_and_falls_silent_when_it_gets_out() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig[ACTOR]
            .set_driving(Controls { horn: true, steering: 1.0, ..Default::default() })
            .unwrap();
        assert!(rig[ACTOR].vehicle(CAR).unwrap().flags.contains(VehicleStateFlags::HORN));
        rig.settle();
        rig.get_out(ACTOR);
        let is_horn = |event: &_| {
            matches!(event, CityClientEvent::HornStarted(_) | CityClientEvent::HornStopped(_))
        };
        for client in [ACTOR, WATCHER] {
            assert_eq!(
                rig[client].heard(is_horn),
                [CityClientEvent::HornStarted(CAR), CityClientEvent::HornStopped(CAR)]
            );
            assert_eq!(rig[client].vehicle(CAR).unwrap().steering, 0);
        }
    });
}

#[test]
fn on_exit_the_player_stands_where_the_game_says_and_walks_again() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.law().exit = Some(Ok([3.0, 0.0, -4.0]));
        rig.clear_logs();
        rig.get_out(ACTOR);
        let id = rig[ACTOR].me().id;
        assert_eq!(
            rig.log,
            [CityServerEvent::Exited(id, AT_THE_WHEEL), CityServerEvent::Parked(CAR)]
        );
        for client in [ACTOR, WATCHER] {
            assert_eq!(rig[client].log, [CityClientEvent::Exited(id, AT_THE_WHEEL)]);
            let shown = rig[client].player(id).unwrap();
            assert!(shown.is_drawn() && distance(shown.pose.position, [3.0, 0.0, -4.0]) < 0.1);
        }
        rig[ACTOR].press(1.0, 0.0);
        rig[ACTOR].set_walking(&WalkInput { right: 1.0, ..Default::default() }).unwrap();
        rig.settle();
        assert!(rig.player_of(ACTOR).pose.position[0] > 10.0);
        assert_eq!(rig.position_of(CAR), [3.0, 0.0, 0.0]);
    });
}

#[test]
fn a_vehicle_that_was_left_stays_parked_until_it_is_returned_to_traffic() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        assert!(rig.return_to_traffic(CAR).is_err());
        rig.engine.traffic.clear();
        rig.get_out(ACTOR);
        let late = rig.join();
        assert!(
            rig.obstacles()
                .map(|each| (each.vehicle, each.driver, each.velocity))
                .eq([(CAR, None, [0.0; 3])])
        );
        let shown = rig[late].vehicle(CAR).unwrap();
        assert_eq!((shown.driver, rig[late].replication().owner(shown.entity)), (None, None));

        rig.return_to_traffic(CAR).unwrap();
        rig.engine.traffic.push(car(CAR, [3.0, 0.0, 0.0], 5.0));
        rig.settle();
        assert_eq!((rig.obstacles().count(), rig.vehicle_entity(CAR)), (0, Some(shown.entity)));
        assert!([ACTOR, late].iter().all(|&client| rig[client].position_of(CAR)[2] > 8.0));
    });
}
