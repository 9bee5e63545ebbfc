//! Random crowds and attacks, against the model.

use std::array::from_fn;
use std::collections::BTreeMap;

use netcore::Tick;
use netcore::hit::{Attack, HitWorld, Hitbox, Ray, Splash};
use netcore::replication::{EntityId, Pose};
use netcore::time::TickTime;
use netcore_test_support::Dice;

use crate::model::{Figure, Placed, add, wide};
use crate::range::{damage, empty, id, open};

const TOLERANCE_M: f64 = 1e-3;
/// So that the ticks wrap in the middle of each game.
const FIRST: Tick = Tick::new(u32::MAX - 70);

struct Game {
    dice: Dice,
    world: HitWorld,
    figures: BTreeMap<EntityId, Figure>,
    max_rewind_ticks: u32,
}

fn point(dice: &mut Dice, around: [f32; 3], spread_m: f32) -> [f32; 3] {
    around.map(|part| part + dice.within(spread_m))
}

fn pose(dice: &mut Dice, around: [f32; 3], spread_m: f32) -> Pose {
    let position = point(dice, around, spread_m);
    if dice.chance(0.5) {
        Pose::with_yaw(position, dice.within(720.0))
    } else {
        Pose::with_quaternion(position, from_fn(|_| dice.within(2.0)))
    }
}

fn hitboxes(dice: &mut Dice) -> Vec<Hitbox> {
    let hitbox = |part| {
        let size_m: [f32; 3] = from_fn(|_| 0.05 + dice.within(1.0).abs());
        let pill =
            Hitbox::capsule(point(dice, [0.0; 3], 1.0), point(dice, [0.0; 3], 1.0), size_m[0]);
        let hitbox = dice.pick(&[Hitbox::sphere(size_m[0]), pill, Hitbox::cuboid(size_m)]);
        hitbox
            .with_offset(pose(dice, [0.0; 3], 1.5))
            .with_part(part)
            .with_layers(1 << dice.below(2))
    };
    (0..3).map(hitbox).collect()
}

impl Game {
    /// Calls `check` each tick with an attack, the hitboxes that it can meet, and a point near one.
    fn play(mut check: impl FnMut(&mut Self, Attack, &[(EntityId, Placed)], [f32; 3], &str)) {
        for (seed, max_rewind_ticks) in (0..).zip([36, 63, 5, 1, 0].repeat(6)) {
            let world = empty(|config| config.max_rewind_ticks = max_rewind_ticks);
            let (dice, figures) = (Dice::new(seed), BTreeMap::new());
            let mut game = Self { dice, world, figures, max_rewind_ticks };
            for tick in 0..150 {
                game.step(tick);
                let (attack, scene) = game.attack(tick);
                if let Some((_, placed)) = scene.get(game.dice.below(scene.len().max(1))) {
                    let aim = point(&mut game.dice, placed.middle(), 1.2);
                    check(&mut game, attack, &scene, aim, &format!("seed {seed}, tick {tick}"));
                }
            }
        }
    }

    fn step(&mut self, number: usize) {
        let (Self { dice, world, figures, .. }, tick) = (self, FIRST + number as u32);
        // These ids all have the same index, as those of different servers may.
        for entity in (1..=10).map(|number| id(number << 32)) {
            if dice.chance(0.01) {
                assert_eq!(world.remove(entity), figures.remove(&entity).is_some());
                continue;
            }
            let figure = figures.entry(entity).or_default();
            let mut stance = figure.stances.last().cloned().unwrap_or_default();
            if figure.poses.is_empty() {
                (figure.born, stance) = (number, hitboxes(dice));
                world.insert(entity, &stance).unwrap();
            } else if dice.chance(0.05) {
                stance = hitboxes(dice);
                world.reshape(tick, entity, &stance).unwrap();
            }
            let last = figure.poses.last().filter(|_| dice.chance(0.98));
            let pose = match last {
                Some((last, _)) => pose(dice, last.position, 2.0),
                None => pose(dice, [0.0; 3], 20.0),
            };
            let record = if last.is_some() { HitWorld::record } else { HitWorld::teleport };
            record(world, tick, entity, pose).unwrap();
            figure.poses.push((pose, last.is_none()));
            figure.stances.push(stance);
        }
    }

    fn attack(&mut self, now: usize) -> (Attack, Vec<(EntityId, Placed)>) {
        let (now, cap) = (now as f64, f64::from(self.max_rewind_ticks));
        let seen = now + 2.0 - f64::from(self.dice.within(1.0).abs()) * (cap + 4.0);
        let (attacker, layers) =
            (id((1 + self.dice.bits() % 10) << 32), self.dice.pick(&[1, 2, 3]));
        let attack = Attack::new(1.0).seen_at(TickTime::from(FIRST).offset_by(seen));
        let others = self.figures.iter().filter(|(entity, _)| **entity != attacker);
        let scene = others.flat_map(|(&entity, figure)| {
            figure.at(seen.clamp(now - cap, now)).into_iter().map(move |placed| (entity, placed))
        });
        let scene = scene.filter(|(_, placed)| placed.hitbox.layers & layers != 0);
        (attack.by(attacker).with_layers(layers), scene.collect())
    }
}

#[test]
fn a_shot_ends_on_the_first_surface_in_its_way() {
    let (mut hits, mut others) = (0, 0);
    Game::play(|Game { dice, world, .. }, attack, scene, aim, case| {
        let spread_m = dice.pick(&[2.0, 30.0]);
        let origin = point(dice, aim, spread_m);
        let ray = Ray::new(origin, from_fn(|i| aim[i] - origin[i]), dice.within(90.0).abs());
        let ray = ray.with_radius(dice.pick(&[0.0, 0.0, 0.01, 0.6]));
        let wall_m = dice.chance(0.3).then(|| dice.within(60.0).abs());
        let impact = world.shoot(ray, attack, |_| wall_m).unwrap();

        let limit_m = ray.range_m.min(wall_m.unwrap_or(f32::MAX));
        for (_, placed) in scene.iter().filter(|_| impact.distance_m > 0.0) {
            let gap_m = placed.least_gap_m(&ray, impact.distance_m.into());
            assert!(gap_m > -TOLERANCE_M, "{case}: {impact:?} passed through {:?}", placed.hitbox);
        }
        let Some(hit) = impact.hit else {
            assert_eq!((impact.distance_m, impact.is_blocked), (limit_m, limit_m < ray.range_m));
            return others += 1;
        };
        hits += 1;
        let named = scene.iter().find(|(id, it)| (*id, it.hitbox.part) == (hit.entity, hit.part));
        let (_, placed) = named.unwrap_or_else(|| panic!("{case}: {hit:?} is not there"));
        let gap_m = placed.distance_m(wide(impact.end)) - f64::from(ray.radius_m);
        assert!(impact.distance_m <= limit_m && gap_m < TOLERANCE_M, "{case}: {impact:?}");
        for out_m in [0.0, 1.0].into_iter().filter(|_| impact.distance_m > 0.0) {
            let found_m = placed.distance_m(add(wide(hit.point), wide(hit.normal), out_m));
            assert!((found_m - out_m).abs() < TOLERANCE_M, "{case}: {hit:?} is off the surface");
        }
    });
    assert!(hits > 1000 && others > 1000, "{hits} hits and {others} others");
}

#[test]
fn a_splash_hurts_each_entity_by_its_nearest_surface() {
    let mut hurt = 0;
    Game::play(|Game { dice, world, .. }, attack, scene, aim, case| {
        let splash = Splash::new(point(dice, aim, 3.0), 1.0 + dice.within(15.0).abs());
        world.explode(splash, attack, open).unwrap();
        let (events, radius_m) = (damage(world), f64::from(splash.radius_m));
        assert!(events.is_sorted_by_key(|event| event.distance_m), "{case}");

        let mut nearest = BTreeMap::new();
        for (entity, placed) in scene {
            let least_m = nearest.entry(*entity).or_insert(f64::MAX);
            *least_m = placed.distance_m(wide(splash.center)).max(0.0).min(*least_m);
        }
        for event in &events {
            let expected_m = nearest.remove(&event.entity).expect(case);
            assert!((f64::from(event.distance_m) - expected_m).abs() < TOLERANCE_M, "{case}");
            assert!(
                (f64::from(event.amount) - (1.0 - expected_m / radius_m)).abs() < 1e-3,
                "{case}"
            );
            assert!(expected_m < radius_m + TOLERANCE_M, "{case}");
        }
        assert!(nearest.values().all(|&spared_m| spared_m > radius_m - TOLERANCE_M), "{case}");
        hurt += events.len();
    });
    assert!(hurt > 3000, "{hurt} were hurt");
}
