//! What a game asks: where an attack goes, and whose it is.

use super::HitError;
use super::error::{is_amount, is_point, is_size, require};
use crate::replication::EntityId;
use crate::replication::pose::along;
use crate::time::TickTime;

/// The path of a shot: a ray, or with a radius a sphere cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// Of any length but zero. In a ray that the environment is given, its length is 1.
    pub direction: [f32; 3],
    /// How far it goes.
    pub range_m: f32,
    /// The radius of the sphere that is swept along it. Default: 0.
    pub radius_m: f32,
}

impl Ray {
    /// A ray without thickness.
    pub const fn new(origin: [f32; 3], direction: [f32; 3], range_m: f32) -> Self {
        Self { origin, direction, range_m, radius_m: 0.0 }
    }

    /// Makes it a sphere cast.
    #[must_use]
    pub const fn with_radius(self, radius_m: f32) -> Self {
        Self { radius_m, ..self }
    }

    /// The same ray with a direction of length 1, if it is a valid one.
    pub(super) fn checked(self) -> Result<Self, HitError> {
        let length = self.direction.iter().map(|&part| f64::from(part).powi(2)).sum::<f64>().sqrt();
        require(
            is_point(self.origin),
            "a ray's origin must be finite, with no coordinate beyond 1e9",
        )?;
        require(
            length > 0.0 && length.is_finite(),
            "a ray's direction must be finite and not zero",
        )?;
        require(is_amount(self.range_m), "a ray's range must be from 0 to 1e9")?;
        require(is_size(self.radius_m), "a ray's radius must be from 0 to 1e6")?;
        Ok(Self { direction: self.direction.map(|part| (f64::from(part) / length) as f32), ..self })
    }

    pub(super) fn point_at(&self, distance_m: f32) -> [f32; 3] {
        along(self.origin, self.direction, distance_m)
    }
}

/// A blast, whose damage falls off in a straight line from its inner radius to its edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splash {
    /// Where it goes off. Keep it a little clear of the floor, which could otherwise shield everyone.
    pub center: [f32; 3],
    /// How far it reaches.
    pub radius_m: f32,
    /// Within this distance the damage is whole. Default: 0.
    pub inner_radius_m: f32,
    /// The share of the damage that is left at the edge, from 0 to 1. Default: 0.
    pub edge_share: f32,
}

impl Splash {
    /// A splash that falls off from its centre to nothing.
    pub const fn new(center: [f32; 3], radius_m: f32) -> Self {
        Self { center, radius_m, inner_radius_m: 0.0, edge_share: 0.0 }
    }

    /// Sets [`inner_radius_m`](Self::inner_radius_m) and [`edge_share`](Self::edge_share).
    #[must_use]
    pub const fn with_falloff(self, inner_radius_m: f32, edge_share: f32) -> Self {
        Self { inner_radius_m, edge_share, ..self }
    }

    pub(super) fn check(&self) -> Result<(), HitError> {
        require(
            is_point(self.center),
            "a splash's centre must be finite, with no coordinate beyond 1e9",
        )?;
        require(
            self.radius_m > 0.0 && is_size(self.radius_m),
            "a splash's radius must be above 0 and at most 1e6",
        )?;
        require(
            (0.0..=self.radius_m).contains(&self.inner_radius_m),
            "a splash's inner radius must be from 0 to its radius",
        )?;
        require((0.0..=1.0).contains(&self.edge_share), "a splash's edge share must be from 0 to 1")
    }

    /// The share of the damage at a distance within the radius.
    pub(super) fn share_at(&self, distance_m: f32) -> f32 {
        if distance_m <= self.inner_radius_m {
            return 1.0;
        }
        let way_out = (distance_m - self.inner_radius_m) / (self.radius_m - self.inner_radius_m);
        1.0 - way_out * (1.0 - self.edge_share)
    }
}

/// Whose a shot or a splash is, when it looks, what it can hit, and how hard.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attack {
    /// Before a multiplier or a falloff. With 0 it is only a query, and makes no damage event.
    pub damage: f32,
    /// The time that the attacker had on display. Default: none, for the newest recorded tick.
    pub view_time: Option<TickTime>,
    /// Who is named in the damage events. Default: nobody.
    pub attacker: Option<EntityId>,
    /// Whether the attacker can be hit, as by their own grenade. Default: no.
    pub hits_attacker: bool,
    /// Another entity that cannot be hit, such as the attacker's vehicle. Default: none.
    pub ignored: Option<EntityId>,
    /// A bit for each layer that it hits. Default: all.
    pub layers: u32,
    /// The game's own number, such as a weapon's, which comes back with the results. Default: 0.
    pub tag: u64,
}

impl Attack {
    /// An attack by nobody, on the present.
    pub const fn new(damage: f32) -> Self {
        Self {
            damage,
            view_time: None,
            attacker: None,
            hits_attacker: false,
            ignored: None,
            layers: u32::MAX,
            tag: 0,
        }
    }

    /// Sets [`view_time`](Self::view_time).
    #[must_use]
    pub fn seen_at(self, view_time: impl Into<TickTime>) -> Self {
        Self { view_time: Some(view_time.into()), ..self }
    }

    /// Sets [`attacker`](Self::attacker).
    #[must_use]
    pub const fn by(self, attacker: EntityId) -> Self {
        Self { attacker: Some(attacker), ..self }
    }

    /// Sets [`hits_attacker`](Self::hits_attacker).
    #[must_use]
    pub const fn hitting_attacker(self) -> Self {
        Self { hits_attacker: true, ..self }
    }

    /// Sets [`ignored`](Self::ignored).
    #[must_use]
    pub const fn ignoring(self, entity: EntityId) -> Self {
        Self { ignored: Some(entity), ..self }
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`tag`](Self::tag).
    #[must_use]
    pub const fn with_tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    pub(super) fn check(&self) -> Result<(), HitError> {
        require(is_amount(self.damage), "an attack's damage must be from 0 to 1e9")
    }

    pub(super) fn spares(&self, entity: EntityId) -> bool {
        self.ignored == Some(entity) || (self.attacker == Some(entity) && !self.hits_attacker)
    }
}
