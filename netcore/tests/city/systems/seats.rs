//! Who gets which seat, and why not.

use super::rig::*;

fn is_refusal(event: &CityClientEvent) -> bool {
    matches!(event, CityClientEvent::EnterRefused(..) | CityClientEvent::ExitRefused(..))
}

/// Waits for the answer to a request, and checks that it is this and that nothing else happened.
#[track_caller]
fn expect_refusal(rig: &mut Rig, client: usize, refusal: CityClientEvent) {
    rig.clear_logs();
    rig.run_until(|rig| !rig[client].heard(is_refusal).is_empty());
    assert_eq!(rig[client].heard(is_refusal), [refusal]);
    assert_eq!(rig.log, []);
}

#[track_caller]
fn expect_kept_out(
    rig: &mut Rig,
    client: usize,
    (vehicle, seat): (VehicleId, Seat),
    reason: RefusalReason,
) {
    rig[client].ask_in(vehicle, seat);
    expect_refusal(rig, client, CityClientEvent::EnterRefused(vehicle, reason));
}

#[test]
fn a_request_to_get_in_is_refused_with_its_reason() {
    in_each_mode(|rig| {
        let (far, missing) = (VehicleId(8), VehicleId(9));
        rig.engine.traffic.push(car(far, [6.1, 0.0, 0.0], 0.0));
        rig.add_car();
        expect_kept_out(rig, ACTOR, (missing, Seat::DRIVER), RefusalReason::NO_SUCH_VEHICLE);
        expect_kept_out(rig, ACTOR, (far, Seat::DRIVER), RefusalReason::TOO_FAR);
        expect_kept_out(rig, ACTOR, (CAR, Seat(4)), RefusalReason::OCCUPIED);
        for reason in [RefusalReason::LOCKED, RefusalReason(200)] {
            rig.law().entry_refusal = Some(reason);
            expect_kept_out(rig, ACTOR, (CAR, Seat::DRIVER), reason);
        }
        rig.law().entry_refusal = None;
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        expect_kept_out(rig, ACTOR, (CAR, Seat(1)), RefusalReason::ALREADY_INSIDE);
        let late = rig.join();
        expect_kept_out(rig, late, (CAR, Seat::DRIVER), RefusalReason::OCCUPIED);
    });
}

#[test]
fn a_request_to_get_out_is_refused_with_its_reason() {
    in_each_mode(|rig| {
        rig.add_car();
        let player = rig[ACTOR].me().id;
        rig[ACTOR].service.send_to_server(&VehicleExitRequest { vehicle: CAR, player }).unwrap();
        expect_refusal(rig, ACTOR, CityClientEvent::ExitRefused(CAR, RefusalReason::NOT_INSIDE));

        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        let vehicle = VehicleId(8);
        rig[ACTOR].service.send_to_server(&VehicleExitRequest { vehicle, player }).unwrap();
        expect_refusal(
            rig,
            ACTOR,
            CityClientEvent::ExitRefused(vehicle, RefusalReason::NOT_INSIDE),
        );

        rig.law().exit = Some(Err(RefusalReason(130)));
        rig[ACTOR].ask_out();
        expect_refusal(rig, ACTOR, CityClientEvent::ExitRefused(CAR, RefusalReason(130)));

        rig[ACTOR].press(0.2, 0.0);
        rig.settle();
        rig[ACTOR].ask_out();
        expect_refusal(rig, ACTOR, CityClientEvent::ExitRefused(CAR, RefusalReason::MOVING));
    });
}

#[test]
fn a_request_in_another_players_name_is_refused() {
    in_each_mode(|rig| {
        rig.add_car();
        let (vehicle, player, reason) = (CAR, rig[WATCHER].me().id, RefusalReason::UNSPECIFIED);
        let without_player = rig.dial();
        for forger in [ACTOR, without_player] {
            rig[forger].service.send_to_server(&VehicleEnterRequest { vehicle, player }).unwrap();
            expect_refusal(rig, forger, CityClientEvent::EnterRefused(CAR, reason));
        }
        // From its own player, the same request is for the driver's seat.
        rig[WATCHER].service.send_to_server(&VehicleEnterRequest { vehicle, player }).unwrap();
        rig.settle();
        rig[ACTOR].service.send_to_server(&VehicleExitRequest { vehicle, player }).unwrap();
        expect_refusal(rig, ACTOR, CityClientEvent::ExitRefused(CAR, reason));
        assert_eq!(rig.player_of(WATCHER).occupancy, Some(AT_THE_WHEEL));
    });
}

#[test]
fn of_two_requests_for_one_seat_in_one_tick_one_wins_and_the_other_is_told_why() {
    in_each_mode(|rig| {
        rig.add_car();
        let rivals = [rig.join(), rig.join()];
        rig.tick();
        for rival in rivals {
            rig[rival].link().unwrap().set_outgoing(perfect());
            rig[rival].ask_in(CAR, Seat::DRIVER);
        }
        let received = |rig: &mut Rig, rival: usize| {
            let client = rig[rival].id();
            let mut traffic = rig.service().message_traffic(client);
            traffic.any(|each| {
                each.id == <VehicleSeatRequest as netcore::Message>::ID && each.received.count == 1
            })
        };
        rig.clear_logs();
        rig.tick();
        assert!(rivals.iter().all(|&rival| received(rig, rival)) && rig.log.len() == 2);
        rig.settle();
        let mut outcomes =
            rivals.map(|rival| (rig[rival].me().occupancy, rig[rival].heard(is_refusal)));
        outcomes.sort_by_key(|outcome| outcome.1.len());
        let refusal = CityClientEvent::EnterRefused(CAR, RefusalReason::OCCUPIED);
        assert_eq!(outcomes, [(Some(AT_THE_WHEEL), vec![]), (None, vec![refusal])]);
    });
}

#[test]
fn a_flood_of_requests_gets_one_seat_and_an_answer_to_each() {
    in_each_mode(|rig| {
        rig.add_car();
        (0..40).for_each(|_| rig[ACTOR].ask_in(CAR, Seat::ANY_PASSENGER));
        rig.settle();
        assert_eq!((rig.log.len(), rig[ACTOR].heard(is_refusal).len()), (1, 39));
        assert!(
            rig[ACTOR].count(CityClientEvent::EnterRefused(CAR, RefusalReason::UNSPECIFIED)) > 0
        );
    });
}

#[test]
fn passengers_take_the_other_seats_ride_along_and_steer_nothing() {
    in_each_mode(|rig| {
        rig.law().seat_count = Some(3);
        rig.add_car();
        let [third, fourth] = [rig.join(), rig.join()];
        rig.get_in(WATCHER, CAR, Seat(2));
        rig.get_in(third, CAR, Seat::ANY_PASSENGER);
        expect_kept_out(rig, fourth, (CAR, Seat::ANY_PASSENGER), RefusalReason::OCCUPIED);
        assert_eq!(rig.obstacles().count(), 0);

        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        rig[WATCHER].press(-1.0, 1.0);
        rig[ACTOR].press(0.1, 0.0);
        let late = rig.join();
        assert!(rig.position_of(CAR)[0] == 3.0 && rig.position_of(CAR)[2] > 5.0);
        for (rider, seat) in [(ACTOR, 0), (third, 1), (WATCHER, 2)] {
            for client in [rider, late] {
                let shown = rig[client].player(rig[rider].me().id).unwrap();
                assert_eq!(shown.occupancy, Some(Occupancy { vehicle: CAR, seat: Seat(seat) }));
                assert!(distance(shown.pose.position, rig[client].position_of(CAR)) < 0.01);
            }
        }

        rig.get_out(third);
        assert_eq!(rig.player_of(third).pose.position[0], 5.0);
        assert_eq!(rig.obstacles().next().unwrap().driver, Some(rig[ACTOR].me().id));
    });
}

#[test]
fn a_passenger_rides_in_traffic() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.get_in(ACTOR, CAR, Seat::ANY_PASSENGER);
        rig.engine.traffic[0] = car(CAR, [3.0, 0.0, 0.0], 80.0);
        rig.run(secs(6));
        assert!(rig[ACTOR].me().pose.position[2] > 450.0);
        assert_eq!((rig[WATCHER].vehicle(CAR), rig[WATCHER].players().count()), (None, 1));
    });
}
