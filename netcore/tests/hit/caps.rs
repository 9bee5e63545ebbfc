//! Full queues and bad input.

use std::fmt::Debug;

use netcore::Tick;
use netcore::hit::{Attack, HitConfig, HitError, HitWorld, Hitbox, Ray, Splash};
use netcore::replication::Pose;
use netcore_test_support::with;

use crate::range::*;

const HURT: Attack = Attack::new(1.0);
const WILD: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e10];
const AROUND_TARGET: Splash = Splash::new([0.0, 0.0, 9.0], 5.0);

#[track_caller]
fn assert_refused(outcome: Result<impl Debug, HitError>, word: &str) {
    let error = outcome.unwrap_err();
    assert!(error.to_string().contains(word), "\"{error}\" does not name {word}");
}

#[test]
fn entities_and_queued_attacks_have_caps() {
    let mut world = empty(|config| (config.max_entities, config.max_queued) = (1, 1));
    world.insert(TARGET, &BALL).unwrap();
    assert_refused(world.insert(OTHER, &BALL), "max_entities");
    assert_eq!(world.record(Tick::new(0), OTHER, in_lane(0.0)), Err(HitError::NoEntity(OTHER)));
    world.insert(TARGET, &BALL).unwrap();
    world.remove(TARGET);
    world.insert(OTHER, &BALL).unwrap();

    world.queue_shot(down_lane(0.0), HURT).unwrap();
    assert_refused(world.queue_shot(down_lane(0.0), HURT), "max_queued");
    assert_refused(world.queue_splash(AROUND_TARGET, HURT), "max_queued");
    world.resolve(open, |_, _, _| {}).unwrap();
    world.queue_splash(AROUND_TARGET, HURT).unwrap();
}

#[test]
fn attacks_wait_while_the_damage_events_are_full_and_none_is_lost() {
    let mut world = empty(|config| config.max_damage_events = 2);
    (1..=3).for_each(|number| place(&mut world, id(number), &BALL, in_lane(number as f32)));
    world.queue_shot(down_lane(1.0), HURT).unwrap();
    world.queue_splash(AROUND_TARGET, HURT).unwrap();
    world.queue_shot(down_lane(2.0), HURT).unwrap();
    assert_refused(world.resolve(open, |_, _, _| {}), "max_damage_events");
    assert_refused(world.shoot(down_lane(1.0), HURT, open), "max_damage_events");
    assert_refused(world.explode(AROUND_TARGET, HURT, open), "max_damage_events");
    assert_eq!(victim(&mut world, down_lane(1.0), LOOK), Some(TARGET));
    assert_eq!(damage(&mut world).len(), 4);
    world.resolve(open, |_, _, _| {}).unwrap();
    assert_eq!((world.poll().unwrap().entity, world.poll()), (OTHER, None));
}

#[test]
fn a_bad_config_is_refused() {
    let build = |change: fn(&mut HitConfig)| HitWorld::new(with(change));
    assert_refused(build(|config| config.history.ticks = 1), "from 2 to 4096");
    assert_refused(build(|config| config.history.ticks = 4097), "from 2 to 4096");
    assert_refused(build(|config| config.history.reach_ticks = 65), "reach_ticks");
    assert_refused(build(|config| config.max_rewind_ticks = 64), "max_rewind_ticks");
    assert_refused(build(|config| config.max_damage_events = 0), "max_damage_events");
}

#[test]
fn a_bad_hitbox_or_pose_is_refused_and_changes_nothing() {
    let (mut world, tick) = (standing(&BALL, in_lane(0.0)), Tick::new(1));
    for bad in WILD.into_iter().chain([0.0, -1.0]) {
        assert_refused(world.insert(TARGET, &[BALL[0], Hitbox::sphere(bad)]), "radius");
        assert_refused(world.insert(TARGET, &[Hitbox::capsule(AHEAD, BACK, bad)]), "radius");
        assert_refused(world.reshape(tick, TARGET, &[Hitbox::cuboid([1.0, bad, 1.0])]), "extents");
    }
    for bad in WILD {
        assert_refused(world.insert(TARGET, &[Hitbox::capsule(AHEAD, [bad; 3], 1.0)]), "ends");
        assert_refused(world.insert(TARGET, &[BALL[0].at([0.0, 0.0, bad])]), "offset");
        assert_refused(world.insert(TARGET, &[BALL[0].with_multiplier(bad)]), "multiplier");
        assert_refused(world.record(tick, TARGET, in_lane(bad)), "pose");
    }
    let spun = Pose::with_quaternion([0.0; 3], [f32::NAN; 4]);
    assert_refused(world.teleport(tick, TARGET, spun), "pose");
    assert_refused(world.insert(TARGET, &[BALL[0].with_offset(spun)]), "offset");
    assert_refused(world.insert(TARGET, &[BALL[0]; 257]), "256");
    assert_eq!(victim(&mut world, down_lane(0.0), LOOK), Some(TARGET));
}

#[test]
fn a_bad_attack_is_refused_at_once_and_when_it_is_queued() {
    let mut world = standing(&BALL, in_lane(0.0));
    for bad in WILD {
        for (ray, attack, word) in [
            (down_lane(bad), HURT, "origin"),
            (Ray::new([0.0; 3], [bad * 0.0; 3], 1.0), HURT, "direction"),
            (Ray::new([0.0; 3], AHEAD, bad), HURT, "range"),
            (down_lane(0.0).with_radius(bad), HURT, "radius"),
            (down_lane(0.0), Attack::new(bad), "damage"),
        ] {
            assert_refused(world.shoot(ray, attack, open), word);
            assert_refused(world.queue_shot(ray, attack), word);
        }
        for (splash, attack, word) in [
            (Splash::new([bad; 3], 1.0), HURT, "centre"),
            (Splash::new([0.0; 3], bad), HURT, "splash's radius"),
            (Splash::new([0.0; 3], 0.0), HURT, "splash's radius"),
            (AROUND_TARGET.with_falloff(bad, 0.0), HURT, "inner radius"),
            (AROUND_TARGET.with_falloff(0.0, bad), HURT, "edge share"),
            (AROUND_TARGET, Attack::new(-1.0), "damage"),
        ] {
            assert_refused(world.explode(splash, attack, open), word);
            assert_refused(world.queue_splash(splash, attack), word);
        }
    }
    world.resolve(open, |_, _, _| {}).unwrap();
    assert_eq!((world.poll(), world.stats()), (None, Default::default()));
}

#[test]
fn a_bad_answer_from_the_environment_undoes_only_its_own_attack() {
    let mut world = standing(&BALL, in_lane(0.0));
    place(&mut world, OTHER, &BALL, in_lane(1.0));
    assert_refused(world.shoot(down_lane(0.0), HURT, |_| Some(-1.0)), "environment");
    world.queue_splash(AROUND_TARGET, HURT).unwrap();
    world.queue_shot(down_lane(1.0), HURT).unwrap();
    let mut answers = [None, Some(f32::NAN)].into_iter();
    assert_refused(world.resolve(|_| answers.next().unwrap(), |_, _, _| {}), "environment");
    assert_eq!(world.poll(), None);
    world.resolve(open, |_, _, _| {}).unwrap();
    assert_eq!((world.poll().unwrap().entity, world.poll()), (OTHER, None));
}

#[test]
fn the_largest_and_smallest_valid_values_give_finite_answers() {
    let sizes = [f32::MIN_POSITIVE, 1e6];
    for (size_m, radius_m) in sizes.into_iter().flat_map(|a| sizes.map(|b| (a, b))) {
        let pill = Hitbox::capsule([-size_m, 0.0, size_m], [size_m, 0.0, -size_m], size_m);
        for hitbox in [Hitbox::sphere(size_m), pill, Hitbox::cuboid([size_m; 3])] {
            let mut world = standing(&[hitbox.with_multiplier(1e9)], in_lane(0.0));
            world.record(Tick::new(1), TARGET, Pose::with_yaw([0.0, 0.0, 10.0], 3e38)).unwrap();
            let ray = Ray::new([0.0, 0.0, -9e8], AHEAD, 1e9).with_radius(radius_m);
            let attack = Attack::new(1e9).seen_at(time(0.5));
            let impact = world.shoot(ray, attack, open).unwrap();
            assert_eq!(world.explode(Splash::new([0.0; 3], 1e6), attack, open), Ok(1));
            let printed = format!("{impact:?} {:?}", damage(&mut world));
            assert!(!printed.contains("NaN") && !printed.contains("inf"), "{printed}");
        }
    }
}
