//! Poses, as closely as the game asks for.

use netcore::replication::{Axis, Pose, PrefabId, ReplicationConfig, Rotation};
use netcore::time::TickRate;
use netcore::{ServerConfig, Tick};
use netcore_test_support::Dice;

use crate::game::*;
use crate::rig::*;

/// A winding road over hills, at about 12 m/s.
fn road(seconds: f64, up: Axis, offset_m: f32) -> Pose {
    let level = [12.0 * seconds + 3.0 * seconds.sin(), 20.0 * (seconds / 3.0).sin()];
    let mut position = level.map(|part| part as f32 + offset_m).to_vec();
    position.insert(up as usize, 6.0 * (seconds / 2.0).cos() as f32);
    Pose::with_yaw(position.try_into().unwrap(), 200.0 * (seconds / 4.0).sin() as f32)
}

struct Drive {
    config: ReplicationConfig,
    service: ServerConfig,
    prefab: PrefabId,
}

impl Default for Drive {
    fn default() -> Self {
        Self { config: Default::default(), service: Default::default(), prefab: CAR }
    }
}

impl Drive {
    /// Checks every frame against the truth at the time on display. Returns the records it took.
    #[track_caller]
    fn check(self, truth: impl Fn(f64) -> Pose) -> u64 {
        let Self { config, service, prefab } = self;
        let (hertz, first) = (f64::from(service.tick_rate.hertz()), service.first_tick);
        let mut rig = Rig::new(registry(), config.clone(), service).joined([distant()]);
        let entity = rig.server.spawn(prefab).unwrap();
        let at_tick = |ticks: f64| truth(ticks / hertz);
        let (mut worst_m, mut worst_degrees) = (0f32, 0f32);
        for frame in 0..2000 {
            rig.step_with(|server, tick| {
                server.set_pose(entity, at_tick(tick.since(first).into())).unwrap()
            });
            if frame < 100 {
                continue;
            }
            // Between ticks the server knows nothing, so there the truth is the straight line.
            let time = rig.clients[0].display_time().unwrap().since(first.into());
            let [from, to] =
                [time.floor(), time.floor() + 1.0].map(|ticks| at_tick(ticks).position);
            let position = std::array::from_fn(|axis| {
                from[axis] + (to[axis] - from[axis]) * time.fract() as f32
            });
            let shown = rig.clients[0].pose(entity).unwrap();
            assert_eq!(matches!(shown.rotation, Rotation::Quaternion(_)), prefab == DRONE);
            let [a, b] = [shown, at_tick(time)].map(|pose| pose.rotation.to_quaternion(config.up));
            worst_m = worst_m.max(distance(shown.position, position));
            worst_degrees = worst_degrees.max(degrees_between(a, b));
        }
        assert!(worst_m <= config.tolerance_m * 1.02, "{worst_m} m");
        assert!(worst_degrees <= config.tolerance_degrees * 1.02, "{worst_degrees}°");
        rig.server.stats(rig.clients[0].id()).unwrap().records
    }
}

#[test]
fn motion_over_hills_stays_within_the_tolerance_and_a_coarser_one_costs_less() {
    let records = [(0.01, 1.0), (0.1, 5.0), (1.0, 30.0)].map(|(metres, degrees)| {
        with(|drive: &mut Drive| {
            (drive.config.tolerance_m, drive.config.tolerance_degrees) = (metres, degrees)
        })
        .check(|seconds| road(seconds, Axis::Y, 0.0))
    });
    assert!(records[0] > records[1] && records[1] > 2 * records[2], "{records:?}");
}

#[test]
fn motion_is_as_close_far_from_the_origin() {
    for offset_m in [-30_000.0, 30_000.0] {
        Drive::default().check(|seconds| road(seconds, Axis::Y, offset_m));
    }
}

#[test]
fn any_axis_can_be_up() {
    for up in [Axis::X, Axis::Y, Axis::Z] {
        with(|drive: &mut Drive| drive.config.up = up).check(|seconds| road(seconds, up, 0.0));
    }
}

#[test]
fn a_full_rotation_stays_within_the_tolerance() {
    with(|drive: &mut Drive| drive.prefab = DRONE).check(|seconds| {
        let parts = [0.3, 0.5, 0.7, 0.2].map(|pace| (seconds * pace + pace * 9.0).sin() as f32);
        Pose::with_quaternion(road(seconds, Axis::Y, 0.0).position, parts)
    });
}

#[test]
fn motion_is_as_close_at_other_tick_rates() {
    for hertz in [5, 30, 64, 128] {
        with(|drive: &mut Drive| drive.service.tick_rate = TickRate::new(hertz).unwrap())
            .check(|seconds| road(seconds, Axis::Y, 0.0));
    }
}

#[test]
fn the_tick_wrapping_changes_nothing() {
    let records = [0, u32::MAX - 200].map(|first| {
        with(|drive: &mut Drive| drive.service.first_tick = Tick::new(first))
            .check(|seconds| road(seconds, Axis::Y, 0.0))
    });
    assert_eq!(records[0], records[1]);
}

#[test]
fn standing_still_or_going_straight_costs_almost_nothing() {
    assert_eq!(Drive::default().check(|_| at(5.0)), 1);
    assert!(Drive::default().check(|seconds| at(seconds as f32 * 10.0)) <= 6);
}

/// How many records it takes to go so far in metres by each time in seconds, and for how many seconds.
fn records_along(metres: impl Fn(f64) -> f64) -> (f64, f64) {
    let end_s = std::cell::Cell::new(0f64);
    let records = Drive::default().check(|seconds| {
        end_s.set(end_s.get().max(seconds));
        at(metres(seconds) as f32)
    });
    (records as f64, end_s.get())
}

#[test]
fn a_line_leads_a_steady_acceleration_and_so_outlasts_a_tangent() {
    let (records, seconds) = records_along(|seconds| seconds * seconds / 2.0);
    // At 1 m/s², a tangent is 10 cm off after this long.
    let tangent_s = 0.2f64.sqrt();
    assert!(records < 0.8 * seconds / tangent_s, "{records} in {seconds} s");
}

#[test]
fn a_pace_that_wavers_is_averaged() {
    let waver_m = |seconds: f64| Dice::new((seconds * 20.0).round() as u64).within(0.006);
    let (records, seconds) = records_along(|seconds| 1.4 * seconds + f64::from(waver_m(seconds)));
    assert!(records < 2.0 + seconds / 5.0, "{records} in {seconds} s");
}

#[test]
fn a_sudden_step_takes_one_record_and_a_dash_two() {
    let (records, seconds) = records_along(|seconds| 2.0 * seconds + 0.5 * seconds.floor());
    assert!(records < 4.0 + seconds, "{records} in {seconds} s");
    let dashed_s = |seconds: f64| 0.25 * seconds.floor() + (seconds.fract() - 0.75).max(0.0);
    let (records, seconds) = records_along(|seconds| 2.0 * seconds + 10.0 * dashed_s(seconds));
    assert!(records < 4.0 + 2.0 * seconds, "{records} in {seconds} s");
}

#[test]
fn a_yaw_that_is_most_of_the_tolerance_off_does_not_stay_so() {
    let mut rig = Rig::playing([perfect()]);
    let entity = spawn_at(&mut rig.server, CAR, 0.0);
    rig.settle();
    rig.server.set_pose(entity, Pose::with_yaw([0.0; 3], 4.0)).unwrap();
    rig.watch(secs(2), |_| {});
    let shown = rig.clients[0].pose(entity).unwrap().rotation.to_yaw_degrees(Axis::Y);
    assert!((shown - 4.0).abs() < 1.5, "{shown}°");
}

#[test]
fn a_repeated_change_of_course_hides_a_lost_packet() {
    let errors = [CAR, BALL].map(|prefab| {
        let mut rig = Rig::playing([perfect().with_delay(ms(125))]);
        let entity = spawn_at(&mut rig.server, prefab, 0.0);
        rig.settle();
        rig.server.teleport(entity, at(10.0)).unwrap();
        let tick = rig.tick_through(perfect().with_loss(1.0), perfect().with_delay(ms(125)));
        rig.run_until(|rig| rig.clients[0].time() >= tick);
        distance(rig.clients[0].pose(entity).unwrap().position, at(10.0).position)
    });
    assert!(errors[0] > 9.0 && errors[1] < 0.1, "{errors:?}");
}
