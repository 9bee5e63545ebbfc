//! A slow second opinion, in double precision. It keeps every pose, bounds nothing, and knows a shape
//! only by a point's distance from it.

use netcore::hit::{Hitbox, Ray, Shape};
use netcore::replication::{Pose, Rotation};

type Point = [f64; 3];

#[derive(Default)]
pub(crate) struct Figure {
    /// One for each tick from `born` on, with whether it is a teleport.
    pub poses: Vec<(Pose, bool)>,
    pub stances: Vec<Vec<Hitbox>>,
    pub born: usize,
}

/// A hitbox on an entity, at one time.
pub(crate) struct Placed {
    pub hitbox: Hitbox,
    position: Point,
    turn: [f64; 4],
}

impl Figure {
    pub(crate) fn at(&self, time: f64) -> Vec<Placed> {
        let age = time - self.born as f64;
        if age < -4.0 {
            return Vec::new();
        }
        let (index, fraction) = (age.max(0.0) as usize, age.max(0.0).fract());
        let from = self.poses[index].0;
        let to = self.poses.get(index + 1).filter(|next| !next.1).map_or(from, |next| next.0);
        let way = add(wide(to.position), wide(from.position), -1.0);
        let position = add(wide(from.position), way, fraction);
        let turn = turn_between(quaternion(from), quaternion(to), fraction);
        self.stances[index].iter().map(|&hitbox| Placed { hitbox, position, turn }).collect()
    }
}

impl Placed {
    pub(crate) fn middle(&self) -> [f32; 3] {
        let offset = rotate(wide(self.hitbox.offset.position), self.turn, 1.0);
        add(self.position, offset, 1.0).map(|part| part as f32)
    }

    /// From the surface: negative inside.
    pub(crate) fn distance_m(&self, point: Point) -> f64 {
        let (offset, point) = (self.hitbox.offset, add(point, self.position, -1.0));
        let point = add(rotate(point, self.turn, -1.0), wide(offset.position), -1.0);
        let point = rotate(point, quaternion(offset), -1.0);
        match self.hitbox.shape {
            Shape::Sphere { radius_m } => length(point) - f64::from(radius_m),
            Shape::Capsule { from, to, radius_m } => {
                let (axis, point) = (add(wide(to), wide(from), -1.0), add(point, wide(from), -1.0));
                let share = (dot(point, axis) / dot(axis, axis)).clamp(0.0, 1.0);
                length(add(point, axis, -share)) - f64::from(radius_m)
            }
            Shape::Cuboid { half_extents_m } => {
                let beyond = add(point.map(f64::abs), wide(half_extents_m), -1.0);
                let depth = beyond.into_iter().fold(f64::MIN, f64::max).min(0.0);
                length(beyond.map(|part| part.max(0.0))) + depth
            }
            _ => unreachable!(),
        }
    }

    /// The least gap between the shape and the ray's sphere, over its first `range_m`.
    pub(crate) fn least_gap_m(&self, ray: &Ray, range_m: f64) -> f64 {
        let direction = wide(ray.direction);
        let gap =
            |way_m| self.distance_m(add(wide(ray.origin), direction, way_m / length(direction)));
        // The distance from a convex shape has a single dip along a line.
        let (mut low, mut high) = (0.0, range_m);
        for _ in 0..40 {
            let third = (high - low) / 3.0;
            if gap(low + third) < gap(high - third) { high -= third } else { low += third }
        }
        gap(low) - f64::from(ray.radius_m)
    }
}

pub(crate) fn wide<const N: usize>(parts: [f32; N]) -> [f64; N] {
    parts.map(f64::from)
}

pub(crate) fn add<const N: usize>(a: [f64; N], b: [f64; N], times: f64) -> [f64; N] {
    std::array::from_fn(|part| a[part] + b[part] * times)
}

fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (0..N).map(|part| a[part] * b[part]).sum()
}

fn length<const N: usize>(a: [f64; N]) -> f64 {
    dot(a, a).sqrt()
}

fn unit(a: [f64; 4]) -> [f64; 4] {
    a.map(|part| part / length(a))
}

fn quaternion(pose: Pose) -> [f64; 4] {
    match pose.rotation {
        Rotation::Quaternion(parts) => unit(wide(parts)),
        Rotation::YawDegrees(degrees) => {
            let (sine, cosine) = f64::from(degrees / 2.0).to_radians().sin_cos();
            [0.0, sine, 0.0, cosine]
        }
    }
}

/// Halves the arc again and again.
fn turn_between(mut from: [f64; 4], to: [f64; 4], mut fraction: f64) -> [f64; 4] {
    let mut to = to.map(|part| part * dot(from, to).signum());
    for _ in 0..30 {
        let middle = unit(add(from, to, 1.0));
        *(if fraction < 0.5 { &mut to } else { &mut from }) = middle;
        fraction = (fraction * 2.0).fract();
    }
    from
}

/// Backwards if `sense` is -1.
fn rotate(point: Point, [x, y, z, w]: [f64; 4], sense: f64) -> Point {
    let across = |p: Point| [y * p[2] - z * p[1], z * p[0] - x * p[2], x * p[1] - y * p[0]];
    add(add(point, across(point), 2.0 * w * sense), across(across(point)), 2.0)
}
