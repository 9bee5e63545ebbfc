use crate::replication::pose::{difference, dot, length_squared};

/// An entity that is seen stays seen this much further, as a share of the radius.
const HYSTERESIS: f32 = 0.05;

/// A place from which a client sees: its camera, its character, a mirror, a second player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub(super) position: [f32; 3],
    pub(super) radius_m: f32,
    frustum: Option<(Frustum, f32)>,
}

impl Viewpoint {
    /// Sees the whole room.
    pub const EVERYTHING: Self = Self::new([0.0; 3], f32::INFINITY);

    /// Sees what comes within the radius, until it is 5% further away.
    ///
    /// With an infinite radius it sees the whole room, and its position still says what comes first.
    pub const fn new(position: [f32; 3], radius_m: f32) -> Self {
        Self { position, radius_m, frustum: None }
    }

    /// Sees only what is in the frustum or within `all_round_m`, so that turning shows no void.
    ///
    /// The frustum is widened by a quarter of `all_round_m`, and by half for what is already seen.
    #[must_use]
    pub const fn with_frustum(self, frustum: Frustum, all_round_m: f32) -> Self {
        Self { frustum: Some((frustum, all_round_m)), ..self }
    }

    pub(super) fn is_valid(&self) -> bool {
        let all_round_is_valid =
            self.frustum.is_none_or(|(_, metres)| (0.0..f32::INFINITY).contains(&metres));
        self.position.iter().all(|part| part.is_finite())
            && self.radius_m >= 0.0
            && all_round_is_valid
    }

    pub(super) fn sees_everything(&self) -> bool {
        self.radius_m == f32::INFINITY && self.frustum.is_none()
    }

    /// Whether going from `earlier` to this may change much of what is seen.
    pub(super) fn differs_much(&self, earlier: &Self) -> bool {
        let moved_squared = length_squared(difference(self.position, earlier.position));
        (self.radius_m, self.frustum) != (earlier.radius_m, earlier.frustum)
            || moved_squared > (self.radius_m * HYSTERESIS / 2.0).powi(2)
    }

    /// Whether the position is within the radius: a first test, without a branch.
    #[inline]
    pub(super) fn reaches(&self, position: [f32; 3]) -> bool {
        length_squared(difference(position, self.position)) <= self.radius_m.powi(2)
    }

    #[inline]
    pub(super) fn covers(&self, position: [f32; 3], is_seen: bool) -> bool {
        let (reach, margin) = if is_seen { (1.0 + HYSTERESIS, 0.5) } else { (1.0, 0.25) };
        let distance_squared = length_squared(difference(position, self.position));
        let is_within = distance_squared <= (self.radius_m * reach).powi(2);
        let Some((frustum, all_round_m)) = &self.frustum else { return is_within };
        is_within
            && (distance_squared <= (all_round_m * reach).powi(2)
                || frustum.contains(position, all_round_m * margin))
    }
}

/// The four sides of what a camera sees. A viewpoint's radius stands in for its far end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    planes: [[f32; 4]; 4],
}

impl Frustum {
    /// From the product of projection and view, column by column. Any depth convention will do.
    ///
    /// A side that the matrix does not define hides nothing.
    pub fn from_view_projection(columns: [[f32; 4]; 4]) -> Self {
        let planes = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)].map(|(row, sign)| {
            let plane = columns.map(|column| column[3] + sign * column[row]);
            let length = length_squared([plane[0], plane[1], plane[2]]).sqrt();
            let plane = plane.map(|part| part / length);
            if plane.iter().all(|part| part.is_finite()) { plane } else { [0.0; 4] }
        });
        Self { planes }
    }

    fn contains(&self, [x, y, z]: [f32; 3], margin_m: f32) -> bool {
        self.planes.iter().all(|&plane| dot(plane, [x, y, z, 1.0]) >= -margin_m)
    }
}
