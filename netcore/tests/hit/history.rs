//! A pose history by itself.

use netcore::Tick;
use netcore::hit::{HistoryConfig, HitError, PoseHistory};
use netcore::replication::{Axis, Pose, Rotation};
use netcore_test_support::{degrees_between, with};

use crate::range::{in_lane, time};

fn history(lanes: impl IntoIterator<Item = (u32, f32)>) -> PoseHistory {
    let mut history = PoseHistory::new(HistoryConfig::default()).unwrap();
    lanes.into_iter().for_each(|(tick, x)| history.record(Tick::new(tick), in_lane(x)).unwrap());
    history
}

fn lanes<const N: usize>(history: &PoseHistory, times: [f64; N]) -> [Option<f32>; N] {
    times.map(|ticks| history.at(time(ticks)).map(|pose| pose.position[0]))
}

#[test]
fn it_is_read_at_a_tick_between_two_and_after_the_last() {
    let history = history([(10, 0.0), (11, 4.0), (12, 2.0)]);
    let found = lanes(&history, [10.0, 10.25, 11.0, 11.5, 12.0, 12.5, 1e6]);
    assert_eq!(found, [0.0, 1.0, 4.0, 3.0, 2.0, 2.0, 2.0].map(Some));
}

#[test]
fn it_keeps_64_ticks_and_the_oldest_reaches_four_further() {
    let history = history((0..200).map(|tick| (tick, tick as f32)));
    assert_eq!(history.oldest(), Some((Tick::new(136), in_lane(136.0))));
    assert_eq!(history.newest(), Some((Tick::new(199), in_lane(199.0))));
    let found = lanes(&history, [136.5, 135.5, 132.0, 131.99]);
    assert_eq!(found, [Some(136.5), Some(136.0), Some(136.0), None]);
}

#[test]
fn a_short_gap_is_crossed_and_in_a_long_one_the_entity_stood_still() {
    let history = history([(0, 0.0), (5, 10.0), (11, 20.0)]);
    assert_eq!(lanes(&history, [2.5, 6.0, 10.0, 10.5]), [5.0, 10.0, 10.0, 15.0].map(Some));
}

#[test]
fn a_teleport_is_never_crossed_even_if_its_pose_is_replaced() {
    let mut history = history([(0, 0.0)]);
    history.teleport(Tick::new(1), in_lane(50.0)).unwrap();
    history.record(Tick::new(1), in_lane(100.0)).unwrap();
    history.record(Tick::new(2), in_lane(102.0)).unwrap();
    assert_eq!(lanes(&history, [0.5, 0.999, 1.0, 1.5]), [0.0, 0.0, 100.0, 101.0].map(Some));
}

#[test]
fn ticks_wrap_round() {
    let history = history([(u32::MAX - 1, 0.0), (u32::MAX, 2.0), (0, 4.0), (1, 6.0)]);
    let found = lanes(&history, [-7.0, -3.0, -1.5, -0.5, 0.5]);
    assert_eq!(found, [None, Some(0.0), Some(1.0), Some(3.0), Some(5.0)]);
}

#[test]
fn rotations_turn_steadily_the_shorter_way() {
    let yaw = Rotation::YawDegrees;
    let quaternion = |degrees| yaw(degrees).to_quaternion(Axis::Z);
    let negated = Rotation::Quaternion(quaternion(160.0).map(|part| part * -3.0));
    for (from, to, expected) in [
        (yaw(350.0), yaw(30.0), 0.0),
        (yaw(-720.0), yaw(36_040.0), 10.0),
        (Rotation::Quaternion(quaternion(0.0)), negated, 40.0),
        (yaw(80.0), negated, 100.0),
    ] {
        let mut history = PoseHistory::new(with(|c: &mut HistoryConfig| c.up = Axis::Z)).unwrap();
        history.record(Tick::new(0), Pose { rotation: from, ..Pose::default() }).unwrap();
        history.record(Tick::new(1), Pose { rotation: to, ..Pose::default() }).unwrap();
        let found = history.at(time(0.25)).unwrap().rotation.to_quaternion(Axis::Z);
        assert!(degrees_between(found, quaternion(expected)) < 0.1, "{from:?} to {to:?}");
    }
}

#[test]
fn an_earlier_tick_is_refused_until_it_is_cleared() {
    let mut history = history([(5, 1.0)]);
    let (tick, newest) = (Tick::new(4), Tick::new(5));
    assert_eq!(history.record(tick, in_lane(2.0)), Err(HitError::OutOfOrder { tick, newest }));
    assert_eq!(history.at(tick), Some(in_lane(1.0)));
    history.clear();
    assert_eq!(history.at(newest), None);
    history.record(tick, in_lane(2.0)).unwrap();
}
