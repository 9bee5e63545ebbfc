//! Three walled yards in a row: a shooting range, one with a turntable in its floor, and a pit.
//!
//! A real game would ask its physics engine.

use netcore::character::Contact;
use netcore::character::shooter::Surface;
use netcore::hit::Ray;

/// How far east the middle of each yard is.
pub(crate) const RANGE_M: f32 = -40.0;
pub(crate) const FAIR_M: f32 = 0.0;
pub(crate) const PIT_M: f32 = 40.0;
pub(crate) const TURNTABLE_RADIUS_M: f32 = 8.0;

const HALF_YARD_M: f32 = 15.0;
const BODY_RADIUS_M: f32 = 0.3;

/// The middle of the yard that a point is in.
pub(crate) fn middle([east, ..]: [f32; 3]) -> [f32; 3] {
    [(east / PIT_M).round() * PIT_M, 0.0, 0.0]
}

/// Moves a character's feet as far as the walls and the floor allow.
pub(crate) fn slide(from: [f32; 3], motion: [f32; 3]) -> Contact {
    let (mut contact, middle) = (Contact::on_floor(from, motion, 0.0), middle(from));
    let reach_m = HALF_YARD_M - BODY_RADIUS_M;
    for axis in [0, 2] {
        let part = &mut contact.position[axis];
        *part = part.clamp(middle[axis] - reach_m, middle[axis] + reach_m);
    }
    contact
}

/// The first wall or floor along a ray.
pub(crate) fn cast(from: [f32; 3], direction: [f32; 3], range_m: f32) -> Option<Surface> {
    let middle = middle(from);
    let ahead = (0..3).filter(|&axis| direction[axis] != 0.0).filter_map(|axis| {
        let sign = direction[axis].signum();
        let plane_m = match axis {
            1 if sign > 0.0 => return None,
            1 => 0.0,
            _ => middle[axis] + sign * HALF_YARD_M,
        };
        let mut normal = [0.0; 3];
        normal[axis] = -sign;
        Some(Surface::new(((plane_m - from[axis]) / direction[axis]).max(0.0), normal))
    });
    let nearest = ahead.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    nearest.filter(|surface| surface.distance_m <= range_m)
}

pub(crate) fn distance(from: [f32; 3], direction: [f32; 3], range_m: f32) -> Option<f32> {
    cast(from, direction, range_m).map(|surface| surface.distance_m)
}

/// The same, as hit queries ask.
pub(crate) fn blocks(ray: &Ray) -> Option<f32> {
    distance(ray.origin, ray.direction, ray.range_m)
}
