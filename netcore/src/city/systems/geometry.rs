pub(super) fn difference(to: [f32; 3], from: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|axis| to[axis] - from[axis])
}

pub(super) fn along(from: [f32; 3], way: [f32; 3], times: f32) -> [f32; 3] {
    std::array::from_fn(|axis| from[axis] + way[axis] * times)
}

pub(super) fn length_squared(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum()
}

#[inline]
pub(super) fn are_within(one: [f32; 3], other: [f32; 3], distance_m: f32) -> bool {
    length_squared(difference(one, other)) <= distance_m * distance_m
}

/// The level direction that a yaw faces.
pub(super) fn heading(yaw_degrees: f32) -> [f32; 3] {
    let (east, north) = yaw_degrees.to_radians().sin_cos();
    [east, 0.0, north]
}
