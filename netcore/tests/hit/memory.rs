//! What a crowd costs, in things that can be counted.

use netcore::Tick;
use netcore::hit::{Attack, HitWorld, Hitbox, PoseHistory, Splash};
use netcore_test_support::{allocations_during, live_bytes};

use crate::range::*;

const FIGURE: [Hitbox; 3] = [
    Hitbox::capsule([0.0, -0.6, 0.0], [0.0, 0.4, 0.0], 0.3),
    Hitbox::sphere(0.15).at([0.0, 0.8, 0.0]),
    Hitbox::cuboid([0.2; 3]).at([0.0, 0.2, 0.3]),
];

fn lane(number: u64, tick: u32) -> f32 {
    number as f32 * 3.0 + (tick % 40) as f32 * 0.1
}

fn crowd(size: u64) -> HitWorld {
    let mut world = empty(|_| {});
    (1..=size).for_each(|number| world.insert(id(number), &FIGURE).unwrap());
    world
}

fn record(world: &mut HitWorld, tick: u32) {
    for number in 1..=world.entity_count() as u64 {
        world.record(Tick::new(tick), id(number), in_lane(lane(number, tick))).unwrap();
    }
}

#[test]
fn a_warm_tick_allocates_nothing() {
    let (mut world, mut events) = (crowd(100), 0);
    let mut play = |tick: u32| {
        let respawned = id(50 + u64::from(tick % 50));
        world.remove(respawned);
        world.insert(respawned, &FIGURE).unwrap();
        world.reshape(Tick::new(tick), TARGET, &FIGURE[..1 + tick as usize % 3]).unwrap();
        record(&mut world, tick);
        let attack = Attack::new(1.0).seen_at(Tick::new(tick - 10));
        for number in 1..=10 {
            let ray = down_lane(lane(number, tick - 10));
            world.shoot(ray, attack, open).unwrap();
            world.queue_shot(ray.with_radius(0.2), attack).unwrap();
        }
        world.queue_splash(Splash::new([-20.0, 0.0, 10.0], 100.0), attack).unwrap();
        world.resolve(open, |_, _, _| {}).unwrap();
        events += std::iter::from_fn(|| world.poll()).count();
    };
    (100..200).for_each(&mut play);
    assert_eq!(allocations_during(|| (200..500).for_each(&mut play)), 0);
    assert!(events > 390 * 45, "{events} events");
}

#[test]
fn a_history_takes_40_bytes_a_tick_when_it_is_made_and_no_more() {
    let before = live_bytes();
    let mut history = PoseHistory::new(Default::default()).unwrap();
    assert_eq!(live_bytes() - before, 64 * 40);
    let record = |tick| history.record(Tick::new(tick), in_lane(0.0)).unwrap();
    assert_eq!(allocations_during(|| (0..200).for_each(record)), 0);
}

#[test]
fn in_a_crowd_only_those_in_the_way_cost_exact_geometry() {
    let mut world = crowd(5000);
    (0..64).for_each(|tick| record(&mut world, tick));
    let attack = LOOK.seen_at(Tick::new(35));
    assert_eq!(victim(&mut world, down_lane(lane(2500, 35)), attack), Some(id(2500)));
    assert_eq!(world.stats().exact_tests, 3);
    let splash = Splash::new([lane(100, 35), 0.0, 10.0], 4.0);
    assert_eq!(world.explode(splash, attack, open), Ok(3));
    assert_eq!(world.stats().exact_tests, 3 + 9);
}
