//! The arithmetic that a game would take from its engine, beside what poses have.

use crate::replication::Axis;
pub(super) use crate::replication::pose::{difference as subtract, dot, turn_degrees};
use crate::wire::Angle16;

pub(super) const UP: Axis = Axis::Y;

pub(super) fn add(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

pub(super) fn scale(vector: [f32; 3], factor: f32) -> [f32; 3] {
    vector.map(|part| part * factor)
}

pub(super) fn length(vector: [f32; 3]) -> f32 {
    dot(vector, vector).sqrt()
}

/// The angle, kept between two signed ones.
pub(super) fn limit_angle(angle: Angle16, lowest_degrees: f32, highest_degrees: f32) -> Angle16 {
    let degrees = turn_degrees(0.0, angle.to_degrees());
    Angle16::from_degrees(degrees.max(lowest_degrees).min(highest_degrees))
}

/// Exact, so that any number of turns add up without drift.
pub(super) fn add_angles(a: Angle16, b: Angle16) -> Angle16 {
    Angle16::from_bits(a.to_bits().wrapping_add(b.to_bits()))
}

pub(super) fn subtract_angles(a: Angle16, b: Angle16) -> Angle16 {
    Angle16::from_bits(a.to_bits().wrapping_sub(b.to_bits()))
}
