use super::HitError;
use super::error::require;
use crate::replication::Axis;

/// How poses are kept. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HistoryConfig {
    /// How many ticks' poses are kept, from 2 to 4,096. Default: 64.
    pub ticks: u32,
    /// How far a pose reaches into ticks that have none: back from the oldest pose, and across a gap
    /// between two. Default: 4.
    pub reach_ticks: u32,
    /// The axis that yaw turns about. It must be replication's. Default: [`Axis::Y`].
    pub up: Axis,
}

impl Default for HistoryConfig {
    fn default() -> Self {
        Self { ticks: 64, reach_ticks: 4, up: Axis::Y }
    }
}

impl HistoryConfig {
    pub(super) fn check(&self) -> Result<(), HitError> {
        require((2..=4096).contains(&self.ticks), "a history's ticks must be from 2 to 4096")?;
        require(self.reach_ticks <= self.ticks, "reach_ticks must be at most the history's ticks")
    }
}

/// A hit world's limits. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitConfig {
    /// Each entity's history.
    pub history: HistoryConfig,
    /// How far before the newest recorded tick an attack may look. It must be less than the history's
    /// ticks, and 0 turns compensation off. Default: 36, which is 600 ms at 60 Hz.
    pub max_rewind_ticks: u32,
    /// How many entities there may be. Default: 65,536.
    pub max_entities: usize,
    /// How many shots and splashes may be queued. Default: 4,096.
    pub max_queued: usize,
    /// While this many damage events wait, no attack that does damage is run. A splash is never cut
    /// short, so one may pass the cap. Default: 16,384.
    pub max_damage_events: usize,
}

impl Default for HitConfig {
    fn default() -> Self {
        Self {
            history: HistoryConfig::default(),
            max_rewind_ticks: 36,
            max_entities: 1 << 16,
            max_queued: 1 << 12,
            max_damage_events: 1 << 14,
        }
    }
}

impl HitConfig {
    pub(super) fn check(&self) -> Result<(), HitError> {
        self.history.check()?;
        require(
            self.max_rewind_ticks < self.history.ticks,
            "max_rewind_ticks must be less than the history's ticks",
        )?;
        require(self.max_damage_events > 0, "max_damage_events must be at least 1")
    }
}
