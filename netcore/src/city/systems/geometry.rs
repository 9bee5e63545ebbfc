pub(super) use crate::replication::pose::{along, difference, length_squared};

#[inline]
pub(super) fn are_within(one: [f32; 3], other: [f32; 3], distance_m: f32) -> bool {
    length_squared(difference(one, other)) <= distance_m * distance_m
}

/// The level direction that a yaw faces.
pub(super) fn heading(yaw_degrees: f32) -> [f32; 3] {
    let (east, north) = yaw_degrees.to_radians().sin_cos();
    [east, 0.0, north]
}
