//! What the city allocates, on both sides together.

use netcore::character::WalkInput;
use netcore::wire::Angle16;
use netcore_test_support::{allocations_during, live_bytes};

use super::rig::*;

/// One frame of a busy city. Returns how many entries the watcher saw in it.
fn bustle(rig: &mut Rig, frame: u32) -> usize {
    let turn = frame as usize / 8;
    if frame.is_multiple_of(8) {
        let position = [(turn % 50) as f32 * 5.0, 0.0, 20.0];
        rig.engine.traffic[1 + turn % 100] = car(VehicleId(1000 + turn as u32), position, 10.0);
        rig.engine.walkers.remove(0);
        rig.add_walker(position);
        let [fallen, falling] = [40, 50].map(|index| rig.engine.walkers[index].id);
        rig.knock_down(hit(falling, 1)).unwrap();
        rig.stand_up(fallen).unwrap();
        rig.set_pedestrian_state(PedestrianState { id: fallen, action: 1, ..Default::default() })
            .unwrap();
        rig.engine.lights[turn % 20].state ^= 1;
    }
    let camera_yaw = Angle16::from_degrees(frame as f32 * 3.0);
    for client in [ACTOR, WATCHER] {
        let jump = frame.is_multiple_of(100);
        rig[client]
            .set_walking(&WalkInput { forward: 1.0, camera_yaw, jump, ..Default::default() })
            .unwrap();
        rig[client].set_camera(CullPoint::default()).unwrap();
    }
    let controls =
        Controls { throttle: 0.12, steering: 1.0, handbrake: 0.0, horn: frame % 60 < 20 };
    rig[ACTOR].set_driving(controls).unwrap();
    rig[ACTOR].pedals = VehicleInput { throttle: 15, steering: 127, handbrake: false };
    rig.law().limit_m_s = (frame % 800 < 400).then_some(40.0);
    match frame % 400 {
        0 => rig[ACTOR].ask_in(CAR, Seat::DRIVER),
        100 => rig[WATCHER].ask_in(CAR, Seat::DRIVER),
        250 => rig[ACTOR].ask_out(),
        _ => {}
    }
    rig.frame();
    assert!(rig[WATCHER].vehicles().count() > 80 && rig[WATCHER].pedestrians().count() > 80);
    rig[WATCHER]
        .events()
        .iter()
        .filter(|event| matches!(event, CityClientEvent::Entered(..)))
        .count()
}

#[test]
fn a_warm_tick_allocates_nothing_on_either_side() {
    in_each_mode_with(
        |config| (config.reach_m, config.max_exit_speed_m_s) = (500.0, 50.0),
        |rig| {
            rig.engine
                .traffic
                .extend((0..=100).map(|id| car(VehicleId(7 + id), [3.0, 0.0, 0.0], 0.0)));
            rig.engine.lights.extend(
                (0..20).map(|id| TrafficLightSnapshot { id: TrafficLightId(id), state: 0 }),
            );
            (0..100).for_each(|_| _ = rig.add_walker([0.0; 3]));
            rig.engine.walking_m_s = 1.0;
            rig.settle();
            rig.is_recording = false;
            // A queue stops growing once it has seen its peak, and loss bunches things up.
            let set_links = |rig: &mut Rig, conditions| {
                (0..2).for_each(|client| {
                    rig[client].link().into_iter().for_each(|link| link.set_conditions(conditions))
                });
            };
            let id = rig.engine.walkers[0].id;
            (0..64).for_each(|_| rig.knock_down(hit(id, 0)).unwrap());
            for frame in 0..4000 {
                set_links(
                    rig,
                    if frame % 400 / 50 == 6 { perfect().with_delay(ms(400)) } else { bad_link() },
                );
                bustle(rig, frame);
            }
            (4000..4800).for_each(|frame| _ = bustle(rig, frame));
            let mut entries = 0;
            let allocations =
                allocations_during(|| entries = (4800..6400).map(|frame| bustle(rig, frame)).sum());
            assert_eq!((allocations, entries), (0, 4));
        },
    );
}

#[test]
fn drivers_who_disconnect_and_vehicles_that_despawn_leave_no_memory_behind() {
    in_each_mode(|rig| {
        let mut visit = |round: u32| {
            let vehicle = VehicleId(round);
            rig.engine.traffic = vec![car(vehicle, [3.0, 0.0, 0.0], 0.0)];
            let visitor = rig.join();
            rig[visitor].set_camera(CullPoint::default()).unwrap();
            rig.get_in(visitor, vehicle, Seat::DRIVER);
            rig.engine.traffic.clear();
            if round.is_multiple_of(2) {
                rig.despawn_vehicle(vehicle).unwrap();
            }
            rig.leave(visitor);
            assert_eq!(rig.despawn_vehicle(vehicle).is_ok(), !round.is_multiple_of(2));
            rig.drop_last_client();
            rig.settle();
            rig.clear_logs();
            live_bytes()
        };
        let bytes = Vec::from_iter((0..40).map(&mut visit));
        // A queue may meet a new peak now and then, but a leak would show in every visit.
        let growths = bytes[10..].windows(3).filter(|three| three[2] > three[0]).count();
        assert!(growths < 10 && bytes[39] - bytes[10] < 16 << 10, "{bytes:?}");
    });
}
