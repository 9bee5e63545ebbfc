//! Drivers who disconnect, vehicles that despawn, and servers that stop.

use netcore::State;

use super::rig::*;

/// Checks that these clients' players are on foot, and that they are all that is left beside `vehicles`.
#[track_caller]
fn expect_only_walkers(rig: &Rig, clients: &[usize], vehicles: usize) {
    assert_eq!(rig.replication().entity_count(), clients.len() + vehicles);
    for &client in clients {
        let player = rig.player_of(client);
        assert_eq!((player.occupancy, rig.replication().parent(player.entity)), (None, None));
        assert_eq!(rig.prediction().controlled(player.client), Some(player.entity));
        assert!(rig[client].prediction().entities().eq([player.entity]));
        assert_eq!(rig[client].replication().entity_count(), clients.len() + vehicles);
        assert_eq!(rig[client].players().filter(Player::is_drawn).count(), clients.len());
        assert!(rig[client].vehicles().all(|shown| shown.driver.is_none()));
    }
}

#[test]
fn a_driver_who_disconnects_leaves_a_silent_parked_vehicle_that_another_can_take() {
    for (says_goodbye, limit_m_s) in [(true, None), (false, Some(40.0))] {
        in_each_mode(|rig| {
            rig.law().limit_m_s = limit_m_s;
            rig.add_car();
            let leaver = rig.join();
            rig.get_in(leaver, CAR, Seat::DRIVER);
            rig[leaver]
                .set_driving(Controls { horn: true, steering: 1.0, ..Default::default() })
                .unwrap();
            rig.settle();
            rig.clear_logs();
            let Player { id: player, client, .. } = rig.player_of(leaver);
            if says_goodbye {
                rig.leave(leaver);
            } else {
                rig[leaver].link().unwrap().set_conditions(perfect().with_loss(1.0));
                rig.run_until(|rig| rig.players().count() == 2);
                rig.settle();
            }
            let expected = [
                CityServerEvent::Exited(player, AT_THE_WHEEL),
                CityServerEvent::Parked(CAR),
                CityServerEvent::PlayerDespawned { client, player },
            ];
            assert_eq!(rig.log, expected);
            expect_only_walkers(rig, &[ACTOR, WATCHER], 1);
            let shown = rig[WATCHER].vehicle(CAR).unwrap();
            assert_eq!((shown.flags, shown.steering), (VehicleStateFlags::SOUND, 0));
            assert_eq!((rig.sight(client), rig.prediction().stats(client)), (None, None));

            rig.law().limit_m_s = None;
            rig[ACTOR].press(1.0, 0.0);
            rig.get_in(ACTOR, CAR, Seat::DRIVER);
            assert!(rig.position_of(CAR)[2] > 5.0 && !rig[ACTOR].has_vehicle_authority());
        });
    }
}

#[test]
fn a_passenger_stays_seated_when_the_driver_disconnects() {
    in_each_mode(|rig| {
        rig.add_car();
        let leaver = rig.join();
        rig.get_in(leaver, CAR, Seat::DRIVER);
        rig.get_in(ACTOR, CAR, Seat(1));
        rig.leave(leaver);
        assert_eq!(rig[ACTOR].me().occupancy, Some(Occupancy { vehicle: CAR, seat: Seat(1) }));
        rig.get_out(ACTOR);
        expect_only_walkers(rig, &[ACTOR, WATCHER], 1);
    });
}

#[test]
fn a_vehicle_that_despawns_lets_everyone_out_even_if_the_game_finds_no_safe_place() {
    for exit in [None, Some(Err(RefusalReason::LOCKED)), Some(Ok([f32::NAN; 3]))] {
        in_each_mode(|rig| {
            rig.add_car();
            rig.get_in(ACTOR, CAR, Seat::DRIVER);
            rig.get_in(WATCHER, CAR, Seat(1));
            rig.law().exit = exit;
            rig.engine.traffic.clear();
            rig.despawn_vehicle(CAR).unwrap();
            let late = rig.join();
            expect_only_walkers(rig, &[ACTOR, WATCHER, late], 0);
            assert_eq!(rig.obstacles().count(), 0);
            assert_eq!(
                rig[WATCHER].count(CityClientEvent::Exited(rig[ACTOR].me().id, AT_THE_WHEEL)),
                1
            );
            let east_m = [ACTOR, WATCHER].map(|client| rig.player_of(client).pose.position[0]);
            assert_eq!(east_m, if exit.is_none() { [1.0, 5.0] } else { [3.0; 2] });
        });
    }
}

#[test]
fn a_vehicle_that_is_dropped_from_the_list_lets_its_passenger_out() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat(1));
        rig.engine.traffic.clear();
        rig.settle();
        expect_only_walkers(rig, &[ACTOR, WATCHER], 0);
    });
}

#[test]
fn a_new_vehicle_with_the_id_of_a_despawned_one_has_none_of_its_occupants() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.despawn_vehicle(CAR).unwrap();
        rig.settle();
        expect_only_walkers(rig, &[ACTOR, WATCHER], 1);
        assert_eq!(rig.obstacles().count(), 0);
        rig.get_in(WATCHER, CAR, Seat::DRIVER);
    });
}

#[test]
fn the_game_can_move_a_driven_vehicle_and_take_its_driver_out() {
    in_each_mode(|rig| {
        rig.add_car();
        assert!(rig.teleport_vehicle(CAR, at(50.0, 0.0)).is_err());
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig.teleport_vehicle(CAR, at(50.0, 0.0)).unwrap();
        rig.settle();
        assert!(distance(rig[ACTOR].me().pose.position, [50.0, 0.0, 0.0]) < 0.01);
        let client = rig[ACTOR].id();
        rig.teleport_player(client, at(-50.0, 0.0)).unwrap();
        rig.settle();
        assert!(distance(rig[ACTOR].me().pose.position, [-50.0, 0.0, 0.0]) < 0.01);
        expect_only_walkers(rig, &[ACTOR, WATCHER], 1);
    });
}

#[test]
fn a_driver_who_reconnects_starts_afresh() {
    in_each_mode(|rig| {
        rig.add_car();
        let client = rig.join();
        rig.get_in(client, CAR, Seat::DRIVER);
        let old = rig[client].me().id;
        rig.leave(client);
        rig.redial(client);
        rig.run(secs(4));
        assert_eq!(
            (rig[client].local_player(), rig[client].count(CityClientEvent::PlayerDespawned(old))),
            (None, 1)
        );
        rig.get_ready(client);
        rig.settle();
        expect_only_walkers(rig, &[ACTOR, WATCHER, client], 1);
        rig[client].press(1.0, 0.0);
        rig.get_in(client, CAR, Seat::DRIVER);
        assert!(rig.position_of(CAR)[2] > 5.0);
    });
}

#[test]
fn the_city_outlives_a_restart_of_its_server_but_the_players_do_not() {
    for is_abrupt in [false, true] {
        in_each_mode(|rig| {
            rig.add_car();
            rig.get_in(ACTOR, CAR, Seat::DRIVER);
            rig.get_in(WATCHER, CAR, Seat(1));
            if is_abrupt {
                rig.service().abort()
            } else {
                rig.service().stop("")
            }
            rig.run_until(|rig| {
                let states = [
                    rig.service().state(),
                    rig[ACTOR].service.state(),
                    rig[WATCHER].service.state(),
                ];
                states == [State::Stopped; 3]
            });
            assert_eq!((rig.players().count(), rig.replication().entity_count()), (0, 1));

            rig.start_server();
            for client in [ACTOR, WATCHER] {
                if rig.host != Some(client) {
                    rig.redial(client);
                }
                rig.get_ready(client);
            }
            rig.settle();
            expect_only_walkers(rig, &[ACTOR, WATCHER], 1);
            rig[WATCHER].press(1.0, 0.0);
            rig.get_in(WATCHER, CAR, Seat::DRIVER);
            assert!(rig[ACTOR].position_of(CAR)[2] > 5.0);
        });
    }
}
