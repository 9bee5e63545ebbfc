use crate::replication::{EntityId, Pose};
use crate::time::Tick;

/// Why a call to a hit world or a pose history did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HitError {
    /// The entity was never inserted, or has been removed.
    #[error("{0} is not in the hit world")]
    NoEntity(EntityId),
    /// An entity's poses, and its changes of shape, must come in the order of their ticks.
    #[error("tick {tick} is before tick {newest}, which is recorded already")]
    OutOfOrder {
        /// The tick that was given.
        tick: Tick,
        /// The newest on record.
        newest: Tick,
    },
    /// An argument or a setting breaks the stated rule.
    #[error("{0}")]
    Invalid(&'static str),
    /// The stated limit has been reached.
    #[error("{0}")]
    Full(&'static str),
}

pub(super) fn require(holds: bool, rule: &'static str) -> Result<(), HitError> {
    holds.then_some(()).ok_or(HitError::Invalid(rule))
}

pub(super) fn require_order(tick: Tick, newest: Option<Tick>) -> Result<(), HitError> {
    match newest {
        Some(newest) if newest.is_after(tick) => Err(HitError::OutOfOrder { tick, newest }),
        _ => Ok(()),
    }
}

// With these limits no product in the geometry, or in a damage, overflows an `f32`.

pub(super) fn is_amount(value: f32) -> bool {
    (0.0..=1e9).contains(&value)
}

pub(super) fn is_point(point: [f32; 3]) -> bool {
    point.iter().all(|part| is_amount(part.abs()))
}

pub(super) fn is_pose(pose: &Pose) -> bool {
    pose.is_finite() && is_point(pose.position)
}

pub(super) fn is_size(size_m: f32) -> bool {
    (0.0..=1e6).contains(&size_m)
}
