//! What a game is told.

use crate::replication::EntityId;

/// Where a shot ended, and on what.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// How far it went: to an entity, to the environment, or its whole range.
    pub distance_m: f32,
    /// The point on the ray at that distance, which for a sphere cast is the sphere's centre.
    pub end: [f32; 3],
    /// Whether the environment stopped it. If so, it hit no entity.
    pub is_blocked: bool,
    /// The entity that stopped it.
    pub hit: Option<Hit>,
}

/// Where an attack met an entity, as that was at the view time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Who was hit.
    pub entity: EntityId,
    /// The hitbox's part number.
    pub part: u16,
    /// The hitbox's multiplier.
    pub multiplier: f32,
    /// The point of contact, in the world.
    pub point: [f32; 3],
    /// Out of the surface, of length 1. For a shot that began in the hitbox, back along the ray.
    pub normal: [f32; 3],
}

/// Harm done to an entity, for the game to apply.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Damage {
    /// Who was hit.
    pub entity: EntityId,
    /// The hitbox's part number.
    pub part: u16,
    /// The attack's damage, after a shot's multiplier or a splash's falloff.
    pub amount: f32,
    /// What did it.
    pub kind: DamageKind,
    /// The attack's attacker.
    pub attacker: Option<EntityId>,
    /// The attack's tag.
    pub tag: u64,
    /// The point of contact, in the world as it was at the view time.
    pub point: [f32; 3],
    /// The way that the blow travelled, of length 1.
    pub direction: [f32; 3],
    /// How far it travelled.
    pub distance_m: f32,
}

/// What did a [`Damage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DamageKind {
    /// A ray or a sphere cast.
    Shot,
    /// A splash.
    Splash,
}

/// What a hit world has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HitStats {
    /// Rays and sphere casts that were run.
    pub shots: u64,
    /// Those that hit an entity.
    pub hits: u64,
    /// Splashes that were run.
    pub splashes: u64,
    /// Attacks whose view time was further back than the cap.
    pub clamped_to_cap: u64,
    /// Attacks whose view time was after the newest recorded tick.
    pub clamped_to_present: u64,
    /// Hitboxes that passed the bounding tests, and so cost exact geometry.
    pub exact_tests: u64,
}
