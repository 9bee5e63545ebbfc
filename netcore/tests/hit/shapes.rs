//! Cases whose answers can be worked out by hand.

use netcore::hit::{Attack, DamageKind, Hitbox, Ray};
use netcore::replication::{Axis, Pose};

use crate::range::*;

const PILL: Hitbox = Hitbox::capsule([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], 0.5);
const CRATE: Hitbox = Hitbox::cuboid([1.0, 2.0, 3.0]);

fn from(x: f32, y: f32) -> Ray {
    Ray::new([x, y, 0.0], AHEAD, 100.0)
}

#[track_caller]
fn assert_meets(hitbox: Hitbox, ray: Ray, distance_m: f32, point: [f32; 3], normal: [f32; 3]) {
    let impact = standing(&[hitbox], in_lane(0.0)).shoot(ray, LOOK, open).unwrap();
    let hit = impact.hit.expect("a hit");
    assert!((impact.distance_m - distance_m).abs() < 1e-4, "{impact:?}");
    assert_near(hit.point, point);
    assert_near(hit.normal, normal);
}

fn misses(hitbox: Hitbox, ray: Ray) -> bool {
    victim(&mut standing(&[hitbox], in_lane(0.0)), ray, LOOK).is_none()
}

#[test]
fn a_sphere() {
    let ball = Hitbox::sphere(0.5);
    assert_meets(ball, from(0.0, 0.0), 9.5, [0.0, 0.0, 9.5], BACK);
    assert_meets(ball, from(0.3, 0.0), 9.6, [0.3, 0.0, 9.6], [0.6, 0.0, -0.8]);
    assert_meets(ball, from(0.6, 0.0).with_radius(0.5), 9.2, [0.3, 0.0, 9.6], [0.6, 0.0, -0.8]);
    assert!(misses(ball, from(0.501, 0.0)));
    assert!(misses(ball, from(1.001, 0.0).with_radius(0.5)));
}

#[test]
fn a_capsule() {
    assert_meets(PILL, from(0.3, 0.9), 9.6, [0.3, 0.9, 9.6], [0.6, 0.0, -0.8]);
    assert_meets(PILL, from(0.0, 1.3), 9.6, [0.0, 1.3, 9.6], [0.0, 0.6, -0.8]);
    assert_meets(PILL, from(0.0, -1.6).with_radius(0.5), 9.2, [0.0, -1.3, 9.6], [0.0, -0.6, -0.8]);
    let along_axis = Ray::new([0.0, 5.0, 10.0], [0.0, -1.0, 0.0], 9.0);
    assert_meets(PILL, along_axis, 3.5, [0.0, 1.5, 10.0], [0.0, 1.0, 0.0]);
    assert!(misses(PILL, from(0.4, 1.4)));
}

#[test]
fn a_box_at_a_face_an_edge_and_a_corner() {
    assert_meets(CRATE, from(0.9, 1.9), 7.0, [0.9, 1.9, 7.0], BACK);
    assert_meets(CRATE, from(0.9, 1.9).with_radius(0.5), 6.5, [0.9, 1.9, 7.0], BACK);
    assert_meets(CRATE, from(1.3, 0.0).with_radius(0.5), 6.6, [1.0, 0.0, 7.0], [0.6, 0.0, -0.8]);
    let (corner, normal) = ([-1.0, 2.0, 7.0], [-2.0 / 7.0, 3.0 / 7.0, -6.0 / 7.0]);
    assert_meets(CRATE, from(-1.2, 2.3).with_radius(0.7), 6.4, corner, normal);
    assert!(misses(CRATE, from(1.001, 0.0)));
    assert!(misses(CRATE, from(1.4, 2.4).with_radius(0.5)));
}

#[test]
fn a_shot_from_inside_hits_at_once_and_one_from_beyond_misses() {
    for hitbox in [BALL[0], PILL, CRATE] {
        for radius_m in [0.0, 0.2] {
            let starting_at = |z| Ray::new([0.0, 0.0, z], AHEAD, 5.0).with_radius(radius_m);
            assert_meets(hitbox, starting_at(10.1), 0.0, [0.0, 0.0, 10.1], BACK);
            assert!(misses(hitbox, starting_at(13.3)));
        }
    }
}

#[test]
fn the_range_is_in_metres_whatever_the_directions_length() {
    for length in [1e-30, 3.0, 1e30] {
        let reaching = |range_m| Ray::new([0.0; 3], [0.0, 0.0, length], range_m);
        assert_meets(CRATE, reaching(7.0), 7.0, [0.0, 0.0, 7.0], BACK);
        assert!(misses(CRATE, reaching(6.99)));
    }
}

#[test]
fn a_head_five_kilometres_away_keeps_its_size() {
    let mut world = standing(&[Hitbox::sphere(0.1)], at([3000.0, 0.0, 4000.0]));
    for (height_m, expected) in [(0.095, Some(TARGET)), (0.105, None)] {
        let ray = Ray::new([0.0, height_m, 0.0], [3.0, 0.0, 4.0], 1e4);
        assert_eq!(victim(&mut world, ray, LOOK), expected);
    }
}

#[test]
fn a_hitbox_turns_with_its_offset_and_its_entity_about_the_up_axis() {
    let arm = Hitbox::cuboid([2.0, 0.1, 0.1]).with_offset(Pose::with_yaw([5.0, 0.0, 0.0], 90.0));
    for (up, start, direction, tip) in [
        (Axis::Y, [9.0, 0.0, -5.0], [-1.0, 0.0, 0.0], [2.0, 0.0, -5.0]),
        (Axis::Z, [9.0, 5.0, 0.0], [-1.0, 0.0, 0.0], [2.0, 5.0, 0.0]),
    ] {
        let mut world = empty(|config| config.history.up = up);
        place(&mut world, TARGET, &[arm], Pose::with_yaw([0.0; 3], 90.0));
        let impact = world.shoot(Ray::new(start, direction, 50.0), LOOK, open).unwrap();
        assert_near(impact.hit.unwrap().point, tip);
    }
}

#[test]
fn the_nearest_part_takes_the_damage_with_its_multiplier() {
    let head = Hitbox::sphere(0.25).at([0.0, 1.0, -0.5]).with_part(7).with_multiplier(3.0);
    let mut world = standing(&[PILL, head], in_lane(0.0));
    let attack = Attack::new(10.0).by(OTHER).with_tag(99);
    world.shoot(from(0.0, 1.0), attack, open).unwrap();
    world.shoot(from(0.0, 0.0), attack, open).unwrap();
    world.shoot(from(0.0, 0.0), LOOK, open).unwrap();
    let [first, second] = damage(&mut world)[..] else { panic!("not two events") };
    assert_eq!((first.part, first.amount, second.part, second.amount), (7, 30.0, 0, 10.0));
    assert_eq!((first.entity, first.attacker, first.tag), (TARGET, Some(OTHER), 99));
    assert_eq!((first.kind, first.distance_m), (DamageKind::Shot, 9.25));
    assert_eq!((first.point, first.direction), ([0.0, 1.0, 9.25], AHEAD));
}

#[test]
fn a_wall_in_front_stops_the_shot_and_one_behind_does_not() {
    let mut world = standing(&[CRATE], in_lane(0.0));
    for (x, wall_m, distance_m, is_blocked, is_hit) in [
        (0.0, 4.0, 4.0, true, false),
        (0.0, 7.0, 7.0, true, false),
        (0.0, 7.5, 7.0, false, true),
        (5.0, 50.0, 50.0, true, false),
        (5.0, f32::INFINITY, 100.0, false, false),
    ] {
        let environment = |asked: &Ray| {
            assert_eq!(*asked, down_lane(x));
            Some(wall_m)
        };
        let ray = Ray::new([x, 0.0, 0.0], [0.0, 0.0, 5.0], 100.0);
        let impact = world.shoot(ray, Attack::new(1.0), environment).unwrap();
        assert_eq!((impact.distance_m, impact.end), (distance_m, [x, 0.0, distance_m]));
        assert_eq!((impact.is_blocked, impact.hit.is_some()), (is_blocked, is_hit));
        assert_eq!(world.poll().is_some(), is_hit);
    }
    assert_eq!((world.stats().shots, world.stats().hits), (5, 1));
}

#[test]
fn a_shot_passes_the_shooter_the_ignored_and_other_layers() {
    let (mut world, shooter) = (standing(&BALL, in_lane(0.0)), id(3));
    place(&mut world, shooter, &BALL, at([0.0; 3]));
    place(&mut world, OTHER, &[BALL[0].with_layers(0b110)], at([0.0, 0.0, 5.0]));
    for (attack, expected) in [
        (LOOK, Some(shooter)),
        (LOOK.by(shooter).hitting_attacker(), Some(shooter)),
        (LOOK.by(shooter), Some(OTHER)),
        (LOOK.by(shooter).ignoring(OTHER), Some(TARGET)),
        (LOOK.by(shooter).with_layers(0b001), Some(TARGET)),
        (LOOK.with_layers(0b100), Some(OTHER)),
        (LOOK.with_layers(0b1000), None),
    ] {
        assert_eq!(victim(&mut world, down_lane(0.0), attack), expected, "{attack:?}");
    }
}

#[test]
fn a_tie_goes_to_the_lowest_id_in_any_order_of_insertion() {
    for entities in [[TARGET, OTHER], [OTHER, TARGET]] {
        let mut world = empty(|_| {});
        entities.into_iter().for_each(|entity| place(&mut world, entity, &BALL, in_lane(0.0)));
        assert_eq!(victim(&mut world, down_lane(0.0), LOOK), Some(TARGET));
    }
}
