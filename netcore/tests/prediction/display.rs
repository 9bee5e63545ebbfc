//! Where entities are drawn.

use std::time::Duration;

use netcore::prediction::PredictionEvent;
use netcore::replication::{EntityId, Pose};

use crate::rig::*;

/// How far the first client's picture of the entity moves in each frame.
fn strides(rig: &mut Rig, entity: EntityId, duration: Duration) -> Vec<f32> {
    let (mut last, mut strides) = (rig.clients[0].x(entity), Vec::new());
    rig.watch(duration, |rig| {
        let x = rig.clients[0].x(entity);
        strides.push(x - std::mem::replace(&mut last, x));
    });
    strides
}

#[track_caller]
fn assert_all_within(strides: &[f32], least: f32, most: f32) {
    assert!(strides.iter().all(|stride| (least..=most).contains(stride)), "{strides:?}");
}

#[test]
fn between_steps_the_owner_is_smoothed_and_the_rest_interpolated_once() {
    let (mut rig, runner) =
        Rig::playing(|setup| (setup.service.tick_rate, setup.frames_per_second) = (hertz(20), 200));
    let bot = rig.add_runner();
    rig.server.game.inputs.drive(bot, &Stick::pushing(20)).unwrap();
    rig.clients[0].stick = Some(Stick::pushing(20));
    rig.run(secs(1));
    assert_all_within(&strides(&mut rig, runner, secs(1)), 0.094, 0.106);
    rig.watch(secs(1), |rig| {
        let Game { view, own, .. } = &rig.clients[0].game;
        assert_eq!(own.pose(view, bot), view.pose(bot));
        let smoothed = own.smoothed::<Body>(runner).unwrap().place[0];
        assert!((smoothed - rig.clients[0].x(runner)).abs() < 1e-3);
        let mut poses = Vec::from_iter(own.poses(view));
        poses.sort_by_key(|&(entity, _)| entity);
        assert_eq!(poses, [runner, bot].map(|entity| (entity, own.pose(view, entity).unwrap())));
        assert_eq!(
            rig.server.game.world.pose(runner).unwrap().position[0],
            rig.body(runner).place[0]
        );
    });
}

#[test]
fn a_correction_takes_effect_at_once_and_fades_from_the_display() {
    let (mut rig, runner) = Rig::playing(|_| {});
    rig.disturb(runner, |body| body.place[0] = 1.0);
    rig.run_until(|rig| rig.stats().corrections == 1);
    assert_eq!(rig.own().get::<Body>(runner).unwrap().place[0], 1.0);
    assert!(rig.clients[0].x(runner) < 0.2);
    assert_all_within(&strides(&mut rig, runner, ms(60)), 0.01, 0.2);
    assert!((0.6..0.7).contains(&rig.clients[0].x(runner)));
    assert_all_within(&strides(&mut rig, runner, secs(1)), 0.0, 0.1);
    assert_eq!(rig.clients[0].x(runner), 1.0);
}

#[test]
fn a_correction_is_shown_at_once_if_it_is_large_or_smoothing_is_off() {
    for (smoothing_ms, jump_m) in [(80, 3.5), (0, 1.0)] {
        let (mut rig, runner) = Rig::playing(|setup| setup.prediction.smoothing = ms(smoothing_ms));
        rig.disturb(runner, |body| body.place[0] = jump_m);
        let mut strides = strides(&mut rig, runner, secs(1));
        strides.retain(|&stride| stride != 0.0);
        assert_eq!(strides, [jump_m]);
    }
}

#[test]
fn rollbacks_that_leave_the_pose_alone_do_not_show() {
    let (mut rig, runner) =
        Rig::playing(|setup| (setup.link, setup.frames_per_second) = (poor(), 120));
    rig.clients[0].stick = Some(Stick::pushing(12));
    rig.run(secs(1));
    for _ in 0..100 {
        rig.disturb(runner, |body| body.range += 1);
        assert_all_within(&strides(&mut rig, runner, ms(20)), 0.094, 0.106);
    }
    assert!(rig.stats().corrections > 50);
}

#[test]
fn a_predicted_teleport_is_shown_nowhere_between_even_through_rollbacks() {
    let (mut rig, runner) = Rig::playing(|setup| setup.frames_per_second = 144);
    rig.clients[0].hold().blink = true;
    rig.watch(secs(1), |rig| {
        rig.disturb(runner, |body| body.range += 1);
        assert!([0.0, BLINK_M].contains(&rig.clients[0].x(runner)));
    });
    assert_eq!(rig.clients[0].x(runner), BLINK_M);
}

#[test]
fn a_fast_mover_changes_hands_in_both_directions_without_a_jump_or_a_step_back() {
    let mut rig = Rig::new(1, |setup| {
        setup.link = poor();
        setup.simulate = std::rc::Rc::new(|step, _| {
            step.each(|step, entity, body: &mut Body| {
                body.place[0] += 60.0 * step.seconds();
                step.set_pose(entity, at(body.place[0]))
            })
        });
    });
    let (car, client) = (rig.add_runner(), rig.clients[0].id());
    let gap_m =
        |rig: &Rig| rig.clients[0].x(car) - rig.clients[0].game.view.pose(car).unwrap().position[0];
    rig.run(secs(2));

    // It goes a metre a frame, and is some twenty frames further on when it is predicted.
    rig.world().set_owner(car, Some(client)).unwrap();
    assert_all_within(&strides(&mut rig, car, secs(6)), 0.0, 2.0);
    assert!(rig.own().is_predicted(car) && gap_m(&rig) > 15.0);
    rig.world().set_owner(car, None).unwrap();
    assert_all_within(&strides(&mut rig, car, secs(8)), 0.0, 1.2);
    assert_eq!(gap_m(&rig), 0.0);
    assert_eq!(
        rig.clients[0].events,
        [PredictionEvent::Started(car), PredictionEvent::Stopped(car)]
    );
}

#[test]
fn children_stay_with_a_predicted_parent() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let mut parent = runner;
    let family = [1.0, 2.0].map(|height| {
        let hat = rig.world().spawn(HAT).unwrap();
        rig.world().set_parent(hat, Some(std::mem::replace(&mut parent, hat))).unwrap();
        rig.world().set_pose(hat, Pose::with_yaw([0.0, 1.0, 0.0], 0.0)).unwrap();
        (hat, height)
    });
    rig.clients[0].stick = Some(Stick::pushing(30));
    rig.run(secs(1));
    rig.watch(secs(1), |rig| {
        rig.disturb(runner, |body| body.place[0] += 0.05);
        let Game { view, own, .. } = &rig.clients[0].game;
        for (hat, height) in family {
            let [x, y, _] = own.poses(view).find(|&(entity, _)| entity == hat).unwrap().1.position;
            assert!((x - rig.clients[0].x(runner)).abs() < 1e-3 && (y - height).abs() < 0.1);
        }
    });
}

#[test]
fn a_passenger_that_its_step_does_not_place_rides_with_its_vehicle() {
    let (mut rig, passenger) = Rig::playing(|_| {});
    let (car, client) = (rig.add_runner(), rig.clients[0].id());
    rig.disturb(passenger, |body| body.is_seated = true);
    rig.world().set_parent(passenger, Some(car)).unwrap();
    rig.hand(car, client);
    rig.clients[0].stick = Some(Stick::pushing(30));
    rig.run(secs(1));
    rig.watch(secs(1), |rig| {
        assert!((rig.clients[0].x(passenger) - rig.clients[0].x(car)).abs() < 0.1)
    });
    assert!(rig.own().is_predicted(passenger) && rig.clients[0].x(car) > 40.0);

    let place = rig.body(car).place;
    rig.world().set_parent(passenger, None).unwrap();
    rig.disturb(passenger, |body| (body.is_seated, body.place) = (false, place));
    rig.hand(passenger, client);
    rig.run(secs(1));
    rig.assert_converges(passenger);
}
