//! The size and seed of a built-in city.

/// The most entities that a built-in city holds.
pub(super) const MAX_ENTITIES: u64 = 200_000;

/// The size and seed of a [`City`](crate::City). The map grows with the crowd, at a constant density.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct CityConfig {
    /// 1,000 by default.
    pub vehicles: u32,
    /// 4,000 by default.
    pub pedestrians: u32,
    /// The same seed and counts give the same frames on one platform.
    pub seed: u64,
}

impl Default for CityConfig {
    fn default() -> Self {
        Self { vehicles: 1000, pedestrians: 4000, seed: 1 }
    }
}

impl CityConfig {
    /// This many entities in all, a fifth of them vehicles.
    pub const fn with_entities(self, entities: u32) -> Self {
        self.with_counts(entities / 5, entities - entities / 5)
    }

    /// Sets [`vehicles`](Self::vehicles) and [`pedestrians`](Self::pedestrians).
    pub const fn with_counts(self, vehicles: u32, pedestrians: u32) -> Self {
        Self { vehicles, pedestrians, ..self }
    }

    /// Sets [`seed`](Self::seed).
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn entities(&self) -> u64 {
        u64::from(self.vehicles) + u64::from(self.pedestrians)
    }
}

/// More entities were asked for than a built-in city holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the built-in city holds at most {MAX_ENTITIES} entities, not {0}")]
pub struct CityTooLarge(pub(super) u64);
