//! A shooting range: targets stand along the first axis, and shots go along the third.

use netcore::Tick;
use netcore::hit::{Attack, Damage, HitConfig, HitWorld, Hitbox, Ray};
use netcore::replication::{EntityId, Pose};
use netcore::time::TickTime;
use netcore_test_support::{distance, with};

pub(crate) const TARGET: EntityId = id(1);
pub(crate) const OTHER: EntityId = id(2);
pub(crate) const BALL: [Hitbox; 1] = [Hitbox::sphere(0.3)];
pub(crate) const LOOK: Attack = Attack::new(0.0);
pub(crate) const AHEAD: [f32; 3] = [0.0, 0.0, 1.0];
pub(crate) const BACK: [f32; 3] = [0.0, 0.0, -1.0];

pub(crate) const fn id(number: u64) -> EntityId {
    EntityId::from_bits(number).unwrap()
}

pub(crate) fn time(ticks: f64) -> TickTime {
    TickTime::default().offset_by(ticks)
}

pub(crate) fn at(position: [f32; 3]) -> Pose {
    Pose::with_yaw(position, 0.0)
}

/// Ten metres from the firing line.
pub(crate) fn in_lane(x: f32) -> Pose {
    at([x, 0.0, 10.0])
}

pub(crate) fn down_lane(x: f32) -> Ray {
    Ray::new([x, 0.0, 0.0], AHEAD, 100.0)
}

pub(crate) fn open(_: &Ray) -> Option<f32> {
    None
}

pub(crate) fn empty(change: impl FnOnce(&mut HitConfig)) -> HitWorld {
    HitWorld::new(with(change)).unwrap()
}

pub(crate) fn place(world: &mut HitWorld, entity: EntityId, hitboxes: &[Hitbox], pose: Pose) {
    world.insert(entity, hitboxes).unwrap();
    world.record(Tick::new(0), entity, pose).unwrap();
}

pub(crate) fn standing(hitboxes: &[Hitbox], pose: Pose) -> HitWorld {
    let mut world = empty(|_| {});
    place(&mut world, TARGET, hitboxes, pose);
    world
}

pub(crate) fn victim(world: &mut HitWorld, ray: Ray, attack: Attack) -> Option<EntityId> {
    world.shoot(ray, attack, open).unwrap().hit.map(|hit| hit.entity)
}

pub(crate) fn damage(world: &mut HitWorld) -> Vec<Damage> {
    std::iter::from_fn(|| world.poll()).collect()
}

#[track_caller]
pub(crate) fn assert_near(found: [f32; 3], expected: [f32; 3]) {
    assert!(distance(found, expected) < 1e-4, "{found:?} is not {expected:?}");
}
