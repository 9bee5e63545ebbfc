//! Falloff and shelter.

use netcore::hit::{Attack, DamageKind, HitWorld, Hitbox, Ray, Splash};

use crate::range::*;

const BLAST: Attack = Attack::new(100.0);

fn amounts(world: &mut HitWorld) -> Vec<(u64, f32)> {
    let rounded = |amount: f32| (amount * 100.0).round() / 100.0;
    damage(world).iter().map(|damage| (damage.entity.to_bits(), rounded(damage.amount))).collect()
}

/// Across the third axis.
fn wall(z: f32, height_m: f32) -> impl Fn(&Ray) -> Option<f32> {
    move |ray| {
        let distance_m = (z - ray.origin[2]) / ray.direction[2];
        let y = ray.origin[1] + ray.direction[1] * distance_m;
        (distance_m >= 0.0 && y <= height_m).then_some(distance_m)
    }
}

#[test]
fn damage_falls_off_with_the_distance_to_the_surface_nearest_first() {
    let mut world = empty(|_| {});
    for (number, z) in [(1, 11.0), (2, 7.0), (3, 0.5), (4, -3.0), (5, 11.1)] {
        place(&mut world, id(number), &[Hitbox::cuboid([1.0; 3])], at([0.0, 0.0, z]));
    }
    let splash = Splash::new([0.0; 3], 10.0);
    assert_eq!(world.explode(splash, BLAST, open), Ok(4));
    assert_eq!(amounts(&mut world), [(3, 100.0), (4, 80.0), (2, 40.0), (1, 0.0)]);
    world.explode(splash.with_falloff(2.0, 0.2), BLAST, open).unwrap();
    assert_eq!(amounts(&mut world), [(3, 100.0), (4, 100.0), (2, 60.0), (1, 20.0)]);
    world.explode(splash.with_falloff(10.0, 0.0), BLAST, open).unwrap();
    assert_eq!(amounts(&mut world), [3, 4, 2, 1].map(|number| (number, 100.0)));
    assert_eq!((world.explode(splash, LOOK, open), world.poll()), (Ok(4), None));
    assert_eq!(world.stats().splashes, 4);
}

#[test]
fn an_entity_is_hurt_once_at_its_nearest_part_without_the_multiplier() {
    let head = Hitbox::sphere(1.0).at([0.0, 0.0, -4.0]).with_part(1).with_multiplier(4.0);
    let mut world = standing(&[BALL[0], head, BALL[0]], in_lane(0.0));
    world.explode(Splash::new([0.0; 3], 20.0), BLAST.by(OTHER).with_tag(5), open).unwrap();
    let [hurt] = damage(&mut world)[..] else { panic!("not one event") };
    assert_eq!((hurt.part, hurt.amount, hurt.kind), (1, 75.0, DamageKind::Splash));
    assert_eq!((hurt.attacker, hurt.tag, hurt.distance_m), (Some(OTHER), 5, 5.0));
    assert_eq!((hurt.point, hurt.direction), ([0.0, 0.0, 5.0], AHEAD));
}

#[test]
fn the_attacker_is_hurt_only_if_the_attack_says_so_and_is_then_thrown_up() {
    let (mut world, splash) = (standing(&BALL, at([0.0; 3])), Splash::new([0.0; 3], 5.0));
    assert_eq!(world.explode(splash, BLAST.by(TARGET), open), Ok(0));
    assert_eq!(world.explode(splash, BLAST.with_layers(2), open), Ok(0));
    assert_eq!(world.explode(splash, BLAST.by(TARGET).hitting_attacker(), |_| Some(0.0)), Ok(1));
    assert_eq!(world.poll().unwrap().direction, [0.0, 1.0, 0.0]);
}

#[test]
fn a_wall_shelters_what_it_hides_and_a_kerb_does_not() {
    let body = Hitbox::capsule([0.0; 3], [0.0, 2.0, 0.0], 0.5).with_part(1);
    let head = Hitbox::sphere(0.2).at([0.0, 3.0, 0.0]).with_part(2);
    let mut world = standing(&[body, head], in_lane(0.0));
    for (z, height_m, part) in
        [(9.0, 9.0, None), (9.0, 2.0, Some(2)), (9.0, 0.2, Some(1)), (9.5, 9.0, Some(1))]
    {
        world.explode(Splash::new([0.0; 3], 20.0), BLAST, wall(z, height_m)).unwrap();
        assert_eq!(world.poll().map(|damage| damage.part), part, "{height_m} m high at {z}");
    }
}
