//! Vehicles that the engine moves.

use netcore::wire::PackedYaw;

use super::rig::*;

const SPAWNED: CityClientEvent = CityClientEvent::VehicleSpawned { vehicle: CAR, model: 107 };

#[test]
fn a_vehicle_spawns_with_its_model_when_it_is_listed_and_despawns_when_it_is_not() {
    in_each_mode(|rig| {
        rig.add_car();
        let late = rig.join();
        assert_eq!(rig[late].vehicle(CAR).unwrap().model, 107);
        rig.engine.traffic.clear();
        rig.settle();
        for client in [ACTOR, WATCHER, late] {
            assert_eq!(rig[client].count(SPAWNED), 1);
            assert_eq!(rig[client].count(CityClientEvent::VehicleDespawned(CAR)), 1);
            assert_eq!(rig[client].vehicle(CAR), None);
        }
        assert_eq!((rig.vehicle_count(), rig.vehicle_entity(CAR)), (0, None));
    });
}

#[test]
fn a_client_spawns_a_vehicle_only_on_first_sight() {
    in_each_mode(|rig| {
        rig.engine.traffic.push(car(CAR, [0.0, 0.0, -400.0], 40.0));
        rig.settle();
        assert_eq!((rig.vehicle_count(), rig[ACTOR].count(SPAWNED)), (1, 0));
        rig.run_until(|rig| rig[ACTOR].count(SPAWNED) == 1);
        // The display is a little behind the server, which looks five times a second.
        let north_m = rig[ACTOR].position_of(CAR)[2];
        assert!((-310.0..-250.0).contains(&north_m), "{north_m}");
    });
}

#[test]
fn a_vehicle_is_shown_smoothly_and_a_little_behind() {
    in_each_mode(|rig| {
        rig.engine.traffic.push(car(CAR, [0.0; 3], 20.0));
        rig.settle();
        for (least, most) in rig.shown_speeds(secs(5)) {
            assert!(least > 17.0 && most < 23.0, "{least} to {most}");
        }
        let late = rig.join();
        for client in [ACTOR, WATCHER, late] {
            let behind_m = rig.position_of(CAR)[2] - rig[client].position_of(CAR)[2];
            assert!((0.0..6.0).contains(&behind_m), "{behind_m}");
            assert!(distance(rig[client].vehicle(CAR).unwrap().velocity, [0.0, 0.0, 20.0]) < 0.5);
        }
    });
}

#[test]
fn yaw_inputs_and_flags_reach_every_client() {
    in_each_mode(|rig| {
        rig.add_car();
        let flags = VehicleStateFlags::PHYSICS | VehicleStateFlags::HORN;
        let listed = &mut rig.engine.traffic[0];
        (listed.yaw, listed.flags) = (PackedYaw::from_degrees(90.0), flags);
        (listed.throttle, listed.steering) = (-128, 55);
        rig.settle();
        let late = rig.join();
        for client in [ACTOR, WATCHER, late] {
            let shown = rig[client].vehicle(CAR).unwrap();
            assert_eq!((shown.throttle, shown.steering, shown.flags), (-128, 55, flags));
            assert!((shown.pose.rotation.to_yaw_degrees(Axis::Y) - 90.0).abs() < 5.0);
            assert_eq!(
                rig[client].count(CityClientEvent::HornStarted(CAR)),
                usize::from(client != late)
            );
        }
        rig.engine.traffic[0].flags = VehicleStateFlags::NONE;
        rig.settle();
        assert_eq!(rig[late].count(CityClientEvent::HornStopped(CAR)), 1);
    });
}

#[test]
fn a_vehicle_that_the_engine_puts_elsewhere_is_shown_nowhere_between() {
    in_each_mode(|rig| {
        rig.add_car();
        rig.engine.traffic[0].position[0] = 103.0;
        rig.watch(secs(2), |rig| {
            let east_m = rig[WATCHER].position_of(CAR)[0];
            assert!(!(4.0..102.0).contains(&east_m), "{east_m}");
        });
        assert!(rig[WATCHER].position_of(CAR)[0] > 102.0);
    });
}

#[test]
fn an_id_that_is_used_again_is_a_new_vehicle_each_time() {
    in_each_mode(|rig| {
        rig.add_car();
        for round in 1..=40 {
            rig.despawn_vehicle(CAR).unwrap();
            rig.engine.traffic[0].position[0] = round as f32;
            (0..=round % 4).for_each(|_| rig.tick());
        }
        rig.settle();
        for client in [ACTOR, WATCHER] {
            let shown = rig[client].vehicle(CAR).unwrap();
            assert_eq!(Some(shown.entity), rig.vehicle_entity(CAR));
            assert!(distance(shown.pose.position, [40.0, 0.0, 0.0]) < 0.15);
            assert!(rig[client].count(SPAWNED) > 20);
        }
    });
}

#[test]
fn a_body_under_local_physics_is_left_alone_then_pulled_then_teleported() {
    in_each_mode(|rig| {
        rig.add_car();
        let late = rig.join();
        for client in [ACTOR, late] {
            let shown = rig[client].vehicle(CAR).unwrap().pose;
            let off_by = |east_m: f32, degrees| {
                let [east, up, north] = shown.position;
                rig[client]
                    .correction(CAR, Pose::with_yaw([east + east_m, up, north], degrees))
                    .unwrap()
            };
            assert_eq!(off_by(0.45, 9.0), Correction::None);
            let Correction::Soft { velocity, yaw_rate_degrees_s } = off_by(2.0, 340.0) else {
                panic!("it is not pulled");
            };
            assert!(distance(velocity, [-8.0, 0.0, 0.0]) < 0.01);
            assert!((yaw_rate_degrees_s - 80.0).abs() < 0.1);
            assert!(matches!(off_by(0.0, 11.0), Correction::Soft { .. }));
            for (east_m, degrees) in [(5.1, 0.0), (0.0, 100.0), (f32::NAN, 0.0), (0.0, f32::NAN)] {
                assert_eq!(off_by(east_m, degrees), Correction::Teleport(shown));
            }
            assert_eq!(rig[client].correction(VehicleId(8), shown), None);
        }
    });
}

#[test]
fn a_body_that_obeys_its_corrections_keeps_up_with_a_moving_vehicle() {
    in_each_mode(|rig| {
        rig.engine.traffic.push(car(CAR, [0.0; 3], 20.0));
        rig.settle();
        let mut body = rig[ACTOR].vehicle(CAR).unwrap().pose;
        rig.watch(secs(5), |rig| {
            // Its own physics is a tenth too slow.
            body.position[2] += 18.0 * FRAME_S;
            match rig[ACTOR].correction(CAR, body).unwrap() {
                Correction::None => {}
                Correction::Soft { velocity, .. } => body.position[2] += velocity[2] * FRAME_S,
                Correction::Teleport(_) => panic!("it fell behind"),
            }
            assert!(distance(body.position, rig[ACTOR].position_of(CAR)) < 1.0);
        });
    });
}
