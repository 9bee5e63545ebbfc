//! The built-in city, and traces.

mod city;
mod districts;
mod meddling;
mod rules;
mod traces;

use netcore_city::{City, CityConfig, Frame, World};

fn city_of(entities: u32, seed: u64) -> City {
    City::new(CityConfig::default().with_entities(entities).with_seed(seed)).unwrap()
}

fn frames(world: &mut impl World, count: usize) -> Vec<Frame> {
    std::iter::from_fn(|| world.next_frame().unwrap().cloned()).take(count).collect()
}

/// Shows `look` each frame beside the one before it.
fn watch(city: &mut City, ticks: u32, mut look: impl FnMut(&Frame, &Frame)) {
    let mut before = city.next_frame().unwrap().unwrap().clone();
    for _ in 0..ticks {
        let now = city.next_frame().unwrap().unwrap();
        look(&before, now);
        before.copy_from(now);
    }
}

/// How far `point` lies ahead of and to the right of something at `origin` that faces `yaw_degrees`.
fn relative(origin: [f32; 3], yaw_degrees: f32, point: [f32; 3]) -> (f32, f32) {
    let (sin, cos) = yaw_degrees.to_radians().sin_cos();
    let (east, north) = (point[0] - origin[0], point[2] - origin[2]);
    (east * sin + north * cos, east * cos - north * sin)
}

fn is_within(metres: f32, a: [f32; 3], b: [f32; 3]) -> bool {
    (a[0] - b[0]).abs() < metres && (a[2] - b[2]).abs() < metres
}
