//! A driver whose client is the authority.

use super::driving::{hijack, lenient};
use super::rig::*;

const LIMIT_M_S: f32 = 40.0;

fn take_the_wheel(rig: &mut Rig) {
    rig.law().limit_m_s = Some(LIMIT_M_S);
    rig.add_car();
    rig.get_in(ACTOR, CAR, Seat::DRIVER);
    rig.clear_logs();
    assert!(rig[ACTOR].has_vehicle_authority() && !rig[WATCHER].has_vehicle_authority());
}

fn see_everything(config: &mut CityServerConfig) {
    lenient(config);
    config.sight.radius_m = f32::INFINITY;
}

#[test]
fn an_honest_driver_near_the_limit_is_followed_smoothly_and_never_corrected() {
    in_each_mode_with(see_everything, |rig| {
        take_the_wheel(rig);
        rig[ACTOR].press(1.0, 0.0);
        rig.watch(secs(10), |rig| {
            let body = rig[ACTOR].body.unwrap();
            assert_eq!(rig[ACTOR].correction(CAR, body.pose()), Some(Correction::None));
        });
        for (least, most) in rig.shown_speeds(secs(3)) {
            assert!(least > 30.0 && most < 40.0, "{least} to {most}");
        }
        assert!(distance(rig.obstacles().next().unwrap().velocity, [0.0, 0.0, 35.0]) < 1.0);

        rig[ACTOR].set_driving(Controls { handbrake: 1.0, ..Default::default() }).unwrap();
        rig[ACTOR].pedals = VehicleInput { handbrake: true, steering: 100, throttle: 0 };
        rig.run(secs(3));
        let (late, body) = (rig.join(), rig[ACTOR].body.unwrap());
        for shown in [WATCHER, late].map(|client| rig[client].vehicle(CAR).unwrap()) {
            assert!(shown.handbrake && distance(shown.pose.position, body.position) < 0.15);
            assert!(
                (shown.pose.rotation.to_yaw_degrees(Axis::Y) - body.yaw.to_degrees()).abs() < 5.1
            );
        }
        assert!(!rig.log.iter().any(|event| matches!(event, CityServerEvent::Speeding(_))));
    });
}

#[test]
fn an_honest_driver_whose_input_is_lost_for_a_moment_is_not_called_speeding() {
    in_each_mode_with(see_everything, |rig| {
        rig.law().limit_m_s = Some(LIMIT_M_S);
        let (late, ()) = (rig.join(), rig.add_car());
        rig.get_in(late, CAR, Seat::DRIVER);
        rig[late].press(0.8, 0.0);
        rig.run(secs(5));
        rig.clear_logs();
        let missed = |rig: &Rig| rig.prediction().stats(rig[late].id()).unwrap().missed_ticks;
        let before = missed(rig);
        rig[late].link().unwrap().set_outgoing(perfect().with_loss(1.0));
        rig.run_until(|rig| missed(rig) > before);
        rig[late].link().unwrap().set_outgoing(perfect().with_delay(ms(75)));
        rig.settle();
        assert_eq!(rig.log, []);
    });
}

#[test]
fn a_fast_vehicle_neither_stops_nor_jumps_as_its_driver_becomes_the_authority() {
    in_each_mode_with(lenient, |rig| {
        rig.law().limit_m_s = Some(LIMIT_M_S);
        hijack(rig);
        let [_, other] = rig.shown_speeds(secs(5));
        assert!(other.0 > 3.0 && other.1 < 26.0, "{other:?}");
        assert!(distance(rig[ACTOR].body.unwrap().position, rig[ACTOR].position_of(CAR)) < 2.0);
        assert!(!rig.log.iter().any(|event| matches!(event, CityServerEvent::Speeding(_))));
    });
}

#[test]
fn a_speeding_driver_is_reported_held_to_the_limit_and_corrected() {
    in_each_mode_with(see_everything, |rig| {
        take_the_wheel(rig);
        rig[ACTOR].press(1.0, 0.0);
        rig[ACTOR].cheat = 5.0;
        let (start, mut corrections) = (rig.position_of(CAR), 0);
        rig.watch(secs(5), |rig| {
            let correction = rig[ACTOR].correction(CAR, rig[ACTOR].body.unwrap().pose());
            corrections += usize::from(correction != Some(Correction::None));
        });
        let way_m = distance(start, rig.position_of(CAR));
        assert!((150.0..LIMIT_M_S * 5.25).contains(&way_m), "{way_m}");
        assert!(
            rig.log.contains(&CityServerEvent::Speeding(rig[ACTOR].me().id)) && corrections > 50
        );
    });
}

#[test]
fn a_teleport_by_the_server_is_not_undone_by_claims_on_their_way() {
    in_each_mode_with(see_everything, |rig| {
        take_the_wheel(rig);
        rig.teleport_vehicle(CAR, at(200.0, 0.0)).unwrap();
        rig.watch(secs(2), |rig| assert!(distance(rig.position_of(CAR), [200.0, 0.0, 0.0]) < 0.05));
        rig[ACTOR].press(0.2, 0.0);
        rig.settle();
        assert!(rig.position_of(CAR)[2] > 5.0);
        assert_eq!(rig.log, []);
    });
}

#[test]
fn a_claim_about_one_vehicle_does_not_move_the_next() {
    in_each_mode_with(lenient, |rig| {
        take_the_wheel(rig);
        let next = VehicleId(8);
        rig.engine.traffic.push(car(next, [-30.0, 0.0, 0.0], 0.0));
        rig.get_out(ACTOR);
        assert!(rig[ACTOR].claim_vehicle_pose(at(0.0, 0.0)).is_err());
        rig[ACTOR].ask_in(next, Seat::DRIVER);
        rig.watch(secs(3), |rig| assert!(distance(rig.position_of(next), [-30.0, 0.0, 0.0]) < 0.1));
        assert!(rig[ACTOR].has_vehicle_authority());
        assert!(rig[ACTOR].claim_vehicle_pose(at(f32::NAN, 0.0)).is_err());
    });
}

#[test]
fn a_limit_that_is_not_a_number_allows_no_movement() {
    in_each_mode(|rig| {
        rig.law().limit_m_s = Some(f32::NAN);
        rig.add_car();
        rig[ACTOR].press(1.0, 0.0);
        rig.get_in(ACTOR, CAR, Seat::DRIVER);
        assert_eq!(rig.position_of(CAR), [3.0, 0.0, 0.0]);
    });
}
