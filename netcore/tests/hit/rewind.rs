//! Which time an attack looks at.

use netcore::Tick;
use netcore::hit::{Attack, HitWorld, Hitbox};
use netcore::time::{TickRate, TickTime};
use netcore_test_support::ms;

use crate::range::*;

/// A target that has run one lane a tick, from lane 0 at `first` to lane 100.
fn running(mut world: HitWorld, first: Tick) -> HitWorld {
    world.insert(TARGET, &BALL).unwrap();
    (0..=100).for_each(|step| world.record(first + step, TARGET, in_lane(step as f32)).unwrap());
    world
}

fn hits(world: &mut HitWorld, x: f32, view_time: impl Into<TickTime>) -> bool {
    victim(world, down_lane(x), LOOK.seen_at(view_time)).is_some()
}

fn clamps(world: &HitWorld) -> (u64, u64) {
    (world.stats().clamped_to_cap, world.stats().clamped_to_present)
}

#[test]
fn a_shot_meets_the_target_only_where_it_was_seen_also_as_ticks_wrap() {
    for first in [Tick::new(0), Tick::new(0) - 80, Tick::new(1 << 31) - 80] {
        let mut world = running(empty(|_| {}), first);
        for x in (128..=200).map(|halves| halves as f32 / 2.0) {
            let seen = TickTime::from(first).offset_by(x.into());
            let found = [x - 0.4, x, x + 0.4].map(|x| hits(&mut world, x, seen));
            assert_eq!(found, [false, true, false], "{x} ticks after {first}");
        }
        assert_eq!(victim(&mut world, down_lane(100.0), LOOK), Some(TARGET));
        assert_eq!(clamps(&world), (0, 0));
    }
}

#[test]
fn the_default_cap_admits_a_slow_link_at_60_hz() {
    let back_ticks = TickRate::new(60).unwrap().ticks_in(ms(250) + ms(100) + ms(150));
    let mut world = running(empty(|_| {}), Tick::new(0));
    assert!(hits(&mut world, 70.0, time(100.0 - back_ticks)));
    assert_eq!(clamps(&world), (0, 0));
}

#[test]
fn a_view_time_beyond_the_cap_or_in_the_future_is_clamped_and_counted() {
    let mut world = running(empty(|_| {}), Tick::new(0));
    assert!(!hits(&mut world, 63.0, time(63.0)));
    assert!([63.9, 0.0, -2e9].into_iter().all(|ticks| hits(&mut world, 64.0, time(ticks))));
    assert_eq!(clamps(&world), (4, 0));
    assert!([100.1, 2e9].into_iter().all(|ticks| hits(&mut world, 100.0, time(ticks))));
    assert_eq!(clamps(&world), (4, 2));
}

#[test]
fn a_cap_of_zero_turns_compensation_off() {
    let mut world = running(empty(|config| config.max_rewind_ticks = 0), Tick::new(0));
    assert_eq!([99.0, 100.0].map(|x| hits(&mut world, x, time(99.0))), [false, true]);
}

#[test]
fn a_respawned_entity_has_no_past_and_a_removed_one_no_present_either() {
    let mut world = running(empty(|_| {}), Tick::new(0));
    world.insert(TARGET, &BALL).unwrap();
    assert!(!hits(&mut world, 90.0, time(90.0)));
    world.record(Tick::new(101), TARGET, in_lane(0.0)).unwrap();
    assert_eq!([96.9, 97.0].map(|ticks| hits(&mut world, 0.0, time(ticks))), [false, true]);
    assert_eq!([world.remove(TARGET), world.remove(TARGET)], [true, false]);
    assert!(!hits(&mut world, 0.0, time(101.0)));
}

#[test]
fn a_shot_meets_the_hitboxes_of_its_view_time() {
    let mut world = standing(&[Hitbox::sphere(2.0)], in_lane(0.0));
    world.reshape(Tick::new(10), TARGET, &[Hitbox::sphere(5.0)]).unwrap();
    world.reshape(Tick::new(10), TARGET, &BALL).unwrap();
    world.reshape(Tick::new(20), TARGET, &[]).unwrap();
    let found = [9.9, 10.0, 20.0].map(|ticks| [0.0, 1.0].map(|x| hits(&mut world, x, time(ticks))));
    assert_eq!(found, [[true, true], [true, false], [false, false]]);
    assert!(world.reshape(Tick::new(19), TARGET, &BALL).is_err());
}

#[test]
fn ticks_can_begin_again() {
    let mut world = running(empty(|_| {}), Tick::new(0));
    world.reshape(Tick::new(100), TARGET, &[Hitbox::sphere(2.0)]).unwrap();
    assert!(world.record(Tick::new(0), TARGET, in_lane(-9.0)).is_err());
    world.forget_past();
    world.record(Tick::new(0), TARGET, in_lane(-9.0)).unwrap();
    assert!(hits(&mut world, -7.5, time(0.0)));
    assert_eq!(clamps(&world), (0, 0));
}

#[test]
fn queued_attacks_run_in_order_against_what_is_recorded_by_then() {
    let mut world = running(empty(|_| {}), Tick::new(0));
    world.queue_shot(down_lane(101.0), Attack::new(1.0).with_tag(1)).unwrap();
    world.queue_shot(down_lane(0.0), Attack::new(1.0).with_tag(2)).unwrap();
    let splash = netcore::hit::Splash::new([80.0, 0.0, 10.0], 1.0);
    world.queue_splash(splash, Attack::new(1.0).with_tag(3).seen_at(time(80.0))).unwrap();
    world.queue_shot(down_lane(90.0), Attack::new(1.0).with_tag(4).seen_at(time(90.0))).unwrap();
    assert_eq!(world.poll(), None);

    world.record(Tick::new(101), TARGET, in_lane(101.0)).unwrap();
    let mut shots = Vec::new();
    world
        .resolve(open, |_, attack, impact| shots.push((attack.tag, impact.hit.is_some())))
        .unwrap();
    assert_eq!(shots, [(1, true), (2, false), (4, true)]);
    assert_eq!(Vec::from_iter(damage(&mut world).iter().map(|damage| damage.tag)), [1, 3, 4]);
    world.resolve(open, |_, _, _| panic!("a shot ran twice")).unwrap();
}
