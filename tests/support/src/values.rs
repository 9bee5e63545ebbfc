//! Making values and comparing them.

/// The default, changed.
pub fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut value = T::default();
    change(&mut value);
    value
}

/// The distance between two points.
pub fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

/// The angle between two unit quaternions.
pub fn degrees_between(a: [f32; 4], b: [f32; 4]) -> f32 {
    let cosine: f64 = a.iter().zip(b).map(|(&a, b)| f64::from(a) * f64::from(b)).sum();
    2.0 * cosine.abs().min(1.0).acos().to_degrees() as f32
}
