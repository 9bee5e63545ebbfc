//! The time on display, and how smoothly things move in it.

use std::time::Duration;

use netcore::replication::{DisplayConfig, EntityId, Pose};
use netcore::transport::LinkConditions;

use crate::game::*;
use crate::rig::*;

/// Round a circle at 10 m/s. Returns the position on display after each frame.
fn drive(rig: &mut Rig, car: EntityId, duration: Duration) -> Vec<[f32; 3]> {
    let frames = duration.as_micros() / rig.frame.as_micros();
    Vec::from_iter((0..frames).filter_map(|_| {
        rig.step_with(|server, tick| {
            let (sine, cosine) = (tick.get() as f32 / 100.0).sin_cos();
            server.set_pose(car, Pose::with_yaw([50.0 * sine, 0.0, 50.0 * cosine], 0.0)).unwrap();
        });
        rig.clients[0].pose(car).map(|pose| pose.position)
    }))
}

fn warmed_up(link: LinkConditions, frame: Duration) -> (Rig, EntityId) {
    let mut rig = Rig::playing([link]);
    let car = rig.server.spawn(CAR).unwrap();
    rig.frame = frame;
    drive(&mut rig, car, secs(4));
    (rig, car)
}

fn delay_ms(rig: &Rig) -> f64 {
    rig.server.service.server_time().unwrap().since(rig.clients[0].display_time().unwrap()) * 50.0
}

#[test]
fn the_display_is_behind_by_the_way_there_and_the_buffer() {
    assert_eq!(DisplayConfig::default().buffer, ms(100));
    for (buffer_ms, expected_ms) in [(100, 150.0), (300, 350.0), (0, 100.0)] {
        let mut rig = Rig::serving(|_| {});
        rig.join_as(
            &registry(),
            with(|config: &mut DisplayConfig| config.buffer = ms(buffer_ms)),
            distant(),
        );
        rig.run(secs(5));
        assert!((delay_ms(&rig) - expected_ms).abs() < 15.0, "{}", delay_ms(&rig));
        assert!((rig.clients[0].stats().delay.as_secs_f64() * 1000.0 - expected_ms).abs() < 15.0);
    }
}

#[test]
fn the_buffer_grows_with_jitter_and_shrinks_again_without_a_jump() {
    let mut rig = Rig::playing([perfect().with_delay(ms(150))]);
    let mut play = |link| {
        rig.clients[0].link().set_conditions(link);
        let (mut before, mut dry_frames) = (rig.clients[0].time(), 0);
        for frame in 0..2000 {
            rig.step();
            let pace = (rig.clients[0].time()
                - std::mem::replace(&mut before, rig.clients[0].time()))
                * 5.0;
            assert!((0.8..1.2).contains(&pace), "{pace}");
            dry_frames += u32::from(frame >= 1000 && rig.clients[0].stats().is_extrapolating);
        }
        assert!(dry_frames < 10, "{dry_frames}");
        delay_ms(&rig)
    };
    let calm = perfect().with_delay(ms(150));
    let delays = [play(calm), play(calm.with_jitter(ms(140))), play(calm)];
    assert!(delays[1] > delays[0] + 40.0 && (delays[2] - delays[0]).abs() < 15.0, "{delays:?}");
}

#[test]
fn motion_is_smooth_at_any_frame_rate() {
    for frame in [ms(2), Duration::from_micros(6944), ms(33), ms(120)] {
        let (mut rig, car) = warmed_up(distant().with_jitter(ms(5)), frame);
        for pair in drive(&mut rig, car, secs(6)).windows(2) {
            let speed = distance(pair[0], pair[1]) / frame.as_secs_f32();
            assert!((8.0..12.0).contains(&speed), "{frame:?}: {speed} m/s");
        }
    }
}

#[test]
fn a_correction_that_comes_late_is_blended() {
    let slow = perfect().with_delay(ms(150));
    let mut rig = Rig::playing([slow]);
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    rig.settle();
    rig.server.set_pose(car, at(0.15)).unwrap();
    let [tick, ..] = [(); 4].map(|()| rig.tick_through(perfect().with_loss(1.0), slow));
    let mut path = Vec::new();
    rig.watch(secs(1), |rig| {
        path.push((rig.clients[0].time(), rig.clients[0].pose(car).unwrap().position[0]))
    });
    assert!(path.iter().any(|&(time, x)| time > tick + 1.0 && x == 0.0));
    assert!(path.last().unwrap().1 > 0.05, "{path:?}");
    assert!(path.windows(2).all(|pair| (pair[1].1 - pair[0].1).abs() < 0.1), "{path:?}");
}

#[test]
fn when_the_stream_stops_entities_go_on_for_a_while_then_wait_then_catch_up() {
    let (mut rig, car) = warmed_up(distant(), ms(10));
    rig.clients[0].link().set_incoming(perfect().with_loss(1.0));
    let path = drive(&mut rig, car, secs(3));
    let newest = f64::from(rig.clients[0].service.last_received_tick().unwrap().get());
    assert!(rig.clients[0].stats().is_extrapolating);
    assert_eq!((rig.clients[0].time() - newest, path[50]), (5.0, path[299]));
    assert!(distance(path[15], path[50]) > 1.5);

    rig.clients[0].link().set_incoming(distant());
    let shown = *drive(&mut rig, car, secs(2)).last().unwrap();
    assert!(!rig.clients[0].stats().is_extrapolating);
    assert!(distance(shown, rig.server.pose(car).unwrap().position) < 2.0);
}

#[test]
fn a_game_can_show_whole_ticks_but_never_an_earlier_time() {
    let (mut rig, car) = warmed_up(distant(), ms(10));
    rig.clients[0].is_minimised = true;
    drive(&mut rig, car, ms(500));
    let Client { world, service, .. } = &mut rig.clients[0];
    let tick = world.steer(service).unwrap().tick();
    world.show(tick.into());
    world.show(netcore::time::TickTime::from(tick).offset_by(-3.0));
    assert_eq!(world.display_time(), Some(tick.into()));
    let (sine, cosine) = (tick.get() as f32 / 100.0).sin_cos();
    assert!(distance(world.pose(car).unwrap().position, [50.0 * sine, 0.0, 50.0 * cosine]) <= 0.1);
}
