use super::HitError;
use super::error::{is_amount, is_size, require};
use crate::replication::Pose;

/// A solid, in its own space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A ball about the origin.
    Sphere {
        /// Above zero.
        radius_m: f32,
    },
    /// All that lies within a radius of the line between two points.
    Capsule {
        /// The centre of one round end.
        from: [f32; 3],
        /// The centre of the other.
        to: [f32; 3],
        /// Above zero.
        radius_m: f32,
    },
    /// A box about the origin, along the axes.
    Cuboid {
        /// Half of each side, above zero.
        half_extents_m: [f32; 3],
    },
}

/// One of the shapes in which an entity can be hit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hitbox {
    /// Its form and size.
    pub shape: Shape,
    /// Where the shape is, in the entity's space. Default: at the origin, unturned.
    pub offset: Pose,
    /// The game's number for it, such as one for the head, which a hit reports. Default: 0.
    pub part: u16,
    /// What a shot's damage is multiplied by. Default: 1.
    pub multiplier: f32,
    /// A bit for each layer that it is on. An attack must share one. Default: the lowest.
    pub layers: u32,
}

impl Hitbox {
    /// A hitbox of any shape, with the defaults.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, offset: Pose::with_yaw([0.0; 3], 0.0), part: 0, multiplier: 1.0, layers: 1 }
    }

    /// A [`Shape::Sphere`].
    pub const fn sphere(radius_m: f32) -> Self {
        Self::new(Shape::Sphere { radius_m })
    }

    /// A [`Shape::Capsule`].
    pub const fn capsule(from: [f32; 3], to: [f32; 3], radius_m: f32) -> Self {
        Self::new(Shape::Capsule { from, to, radius_m })
    }

    /// A [`Shape::Cuboid`].
    pub const fn cuboid(half_extents_m: [f32; 3]) -> Self {
        Self::new(Shape::Cuboid { half_extents_m })
    }

    /// Sets the position of the [`offset`](Self::offset).
    #[must_use]
    pub const fn at(mut self, position: [f32; 3]) -> Self {
        self.offset.position = position;
        self
    }

    /// Sets [`offset`](Self::offset).
    #[must_use]
    pub const fn with_offset(self, offset: Pose) -> Self {
        Self { offset, ..self }
    }

    /// Sets [`part`](Self::part).
    #[must_use]
    pub const fn with_part(self, part: u16) -> Self {
        Self { part, ..self }
    }

    /// Sets [`multiplier`](Self::multiplier).
    #[must_use]
    pub const fn with_multiplier(self, multiplier: f32) -> Self {
        Self { multiplier, ..self }
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    pub(super) fn check_all(hitboxes: &[Self]) -> Result<(), HitError> {
        require(hitboxes.len() <= 256, "an entity has at most 256 hitboxes")?;
        hitboxes.iter().try_for_each(Self::check)
    }

    fn check(&self) -> Result<(), HitError> {
        let is_near = |point: [f32; 3]| point.iter().all(|part| is_size(part.abs()));
        let (sizes_m, has_near_ends) = match self.shape {
            Shape::Sphere { radius_m } => ([radius_m; 3], true),
            Shape::Capsule { from, to, radius_m } => ([radius_m; 3], is_near(from) && is_near(to)),
            Shape::Cuboid { half_extents_m } => (half_extents_m, true),
        };
        require(
            sizes_m.iter().all(|&size_m| size_m > 0.0 && is_size(size_m)),
            "a hitbox's radius or half extents must be above 0 and at most 1e6",
        )?;
        require(
            has_near_ends && self.offset.is_finite() && is_near(self.offset.position),
            "a hitbox's offset and ends must be finite, with no coordinate beyond 1e6",
        )?;
        require(is_amount(self.multiplier), "a hitbox's multiplier must be from 0 to 1e9")
    }
}
