use std::collections::VecDeque;

use super::error::{is_pose, require, require_order};
use super::{HistoryConfig, HitError};
use crate::replication::{Pose, Rotation};
use crate::time::{Tick, TickTime};

/// One entity's recent poses, readable at any tick or between two. It allocates only when it is made.
///
/// ```
/// use netcore::hit::{HistoryConfig, PoseHistory};
/// use netcore::{Tick, replication::Pose, time::TickTime};
///
/// let mut history = PoseHistory::new(HistoryConfig::default())?;
/// history.record(Tick::new(10), Pose::with_yaw([0.0, 0.0, 0.0], 0.0))?;
/// history.record(Tick::new(11), Pose::with_yaw([2.0, 0.0, 0.0], 90.0))?;
/// let halfway = TickTime::from(Tick::new(10)).offset_by(0.5);
/// assert_eq!(history.at(halfway), Some(Pose::with_yaw([1.0, 0.0, 0.0], 45.0)));
/// assert_eq!(history.at(Tick::new(0)), None);
/// # Ok::<(), netcore::hit::HitError>(())
/// ```
#[derive(Clone, Debug)]
pub struct PoseHistory {
    config: HistoryConfig,
    /// Oldest first.
    samples: VecDeque<Sample>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    tick: Tick,
    pose: Pose,
    is_teleport: bool,
}

impl PoseHistory {
    /// An empty history.
    pub fn new(config: HistoryConfig) -> Result<Self, HitError> {
        config.check()?;
        Ok(Self { config, samples: VecDeque::with_capacity(config.ticks as usize) })
    }

    /// Says where the entity is at the end of `tick`. A second pose for the newest tick replaces the
    /// first, and one for an earlier tick is refused.
    #[inline]
    pub fn record(&mut self, tick: Tick, pose: Pose) -> Result<(), HitError> {
        self.push(tick, pose, false)
    }

    /// As [`record`](Self::record), but the entity was nowhere between its last pose and this one.
    pub fn teleport(&mut self, tick: Tick, pose: Pose) -> Result<(), HitError> {
        self.push(tick, pose, true)
    }

    /// The pose at a tick, or between two.
    ///
    /// After its newest pose the entity stands still, and so it does before a teleport and in a gap
    /// of more than [`reach_ticks`](HistoryConfig::reach_ticks). A time before the oldest pose gives
    /// that pose if it is within reach, and otherwise none.
    pub fn at(&self, time: impl Into<TickTime>) -> Option<Pose> {
        let time = time.into();
        let ticks_until = |sample: &Sample| TickTime::from(sample.tick).since(time);
        let reach_ticks = self.config.reach_ticks;
        let passed = self.samples.partition_point(|sample| !sample.tick.is_after(time.tick()));
        let Some(before) = passed.checked_sub(1).map(|index| &self.samples[index]) else {
            let oldest = self.samples.front()?;
            return (ticks_until(oldest) <= f64::from(reach_ticks)).then_some(oldest.pose);
        };
        let Some(after) = self.samples.get(passed).filter(|after| !after.is_teleport) else {
            return Some(before.pose);
        };
        let apart_ticks = after.tick.since(before.tick).unsigned_abs();
        let moving_ticks = if apart_ticks <= reach_ticks + 1 { apart_ticks } else { 1 };
        let fraction = (1.0 - ticks_until(after) / f64::from(moving_ticks)) as f32;
        Some(if fraction > 0.0 {
            before.pose.interpolate(after.pose, fraction, self.config.up)
        } else {
            before.pose
        })
    }

    /// The oldest pose that is kept, and its tick.
    pub fn oldest(&self) -> Option<(Tick, Pose)> {
        self.samples.front().map(|sample| (sample.tick, sample.pose))
    }

    /// The newest pose, and its tick.
    #[inline]
    pub fn newest(&self) -> Option<(Tick, Pose)> {
        self.samples.back().map(|sample| (sample.tick, sample.pose))
    }

    /// Forgets every pose, so that any tick may come next.
    pub fn clear(&mut self) {
        self.samples.clear();
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        tick: Tick,
        mut pose: Pose,
        is_teleport: bool,
    ) -> Result<(), HitError> {
        require(is_pose(&pose), "a pose must be finite, with no coordinate beyond 1e9")?;
        require_order(tick, self.samples.back().map(|newest| newest.tick))?;
        // Many whole turns would cost the interpolation its precision, or overflow it.
        if let Rotation::YawDegrees(degrees) = &mut pose.rotation
            && degrees.abs() >= 3600.0
        {
            *degrees %= 360.0;
        }
        let replaced = self.samples.pop_back_if(|newest| newest.tick == tick);
        if self.samples.len() == self.config.ticks as usize {
            self.samples.pop_front();
        }
        let is_teleport = is_teleport || replaced.is_some_and(|replaced| replaced.is_teleport);
        self.samples.push_back(Sample { tick, pose, is_teleport });
        Ok(())
    }
}
