//! Chooses the velocity that should keep a new segment close for longest.
//!
//! A wrong guess costs one more segment. It never costs accuracy, since every tick is checked.

use super::{Check, Trail};
use crate::replication::pose::{along, difference, dot, length_squared};

/// How far a line runs ahead of a steady acceleration before that overtakes it, in tolerances.
const LEAD: f32 = 0.25;

/// What an entity's sudden bursts of speed have turned out to be.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bursts {
    /// They go on, as a dash does. If not, they are over in a tick, as a step up a kerb is.
    are_lasting: bool,
    began_newest_segment: bool,
}

/// The last three velocities, and the mean since the newest segment began. All are in metres a tick.
struct Evidence<'a> {
    latest: [f32; 3],
    last: [f32; 3],
    earlier: [f32; 3],
    change: [f32; 3],
    change_before: [f32; 3],
    mean: [f32; 3],
    age_ticks: f32,
    check: &'a Check,
}

/// In metres a tick.
pub(super) fn velocity(trail: &Trail, bursts: &mut Bursts, check: &Check) -> [f32; 3] {
    let seen = Evidence::of(trail, check);
    let is_burst = seen.is_burst();
    // A wrong guess about a burst shows in the very next tick.
    bursts.are_lasting ^= bursts.began_newest_segment && seen.age_ticks == 1.0;
    bursts.began_newest_segment = is_burst;

    if seen.latest == [0.0; 3] || (is_burst && bursts.are_lasting) {
        seen.latest
    } else if is_burst {
        if seen.agree(seen.last, trail.line.velocity) { trail.line.velocity } else { seen.last }
    } else if let Some(acceleration) = seen.steady_acceleration() {
        seen.ahead_of(acceleration)
    } else if seen.has_only_drifted() {
        seen.mean
    } else if seen.is_jitter() {
        std::array::from_fn(|axis| (seen.latest[axis] + seen.last[axis] + seen.earlier[axis]) / 3.0)
    } else {
        seen.latest
    }
}

impl<'a> Evidence<'a> {
    fn of(trail: &Trail, check: &'a Check) -> Self {
        let ([latest, last, earlier], age_ticks) = (trail.recent_velocities, trail.line.age_ticks);
        Self {
            latest,
            last,
            earlier,
            change: difference(latest, last),
            change_before: difference(last, earlier),
            mean: difference(trail.last_position, trail.line.origin).map(|part| part / age_ticks),
            age_ticks,
            check,
        }
    }

    /// Whether steady motion has more than doubled its speed in one tick, by enough to stray.
    fn is_burst(&self) -> bool {
        length_squared(self.change) > self.check.tolerance_m_squared
            && is_far_less(self.change_before, self.change)
            && length_squared(self.latest) > 4.0 * length_squared(self.last)
            && self.last != [0.0; 3]
    }

    /// The acceleration of the last three ticks, if it is smooth and explains the whole segment.
    fn steady_acceleration(&self) -> Option<[f32; 3]> {
        let recent = difference(self.latest, self.earlier).map(|part| part / 2.0);
        let jerk = difference(self.change, self.change_before);
        if self.age_ticks < 3.0 || length_squared(jerk) >= length_squared(recent) {
            return None;
        }
        let ticks_since_mean = (self.age_ticks - 1.0) / 2.0;
        let overall = difference(self.latest, self.mean).map(|part| part / ticks_since_mean);
        is_far_less(difference(recent, overall), overall).then_some(recent)
    }

    /// A velocity that the entity has yet to reach, unless that would show it backing up as it stops.
    fn ahead_of(&self, acceleration: [f32; 3]) -> [f32; 3] {
        let lead_m = LEAD * self.check.scale.tolerance_m();
        let ticks = (2.0 * lead_m / length_squared(acceleration).sqrt()).sqrt();
        let ahead = along(self.latest, acceleration, ticks);
        if dot(ahead, self.latest) > 0.0 { ahead } else { self.latest }
    }

    /// Whether a long segment ends with no real change of course.
    fn has_only_drifted(&self) -> bool {
        self.age_ticks >= self.check.settled_ticks && self.agree(self.latest, self.mean)
    }

    /// Whether the velocity went back and forth a little, as it does under a physics engine.
    fn is_jitter(&self) -> bool {
        let size = length_squared(self.change).max(length_squared(self.change_before));
        dot(self.change, self.change_before) < 0.0
            && size < self.check.tolerance_m_squared
            && !is_far_less(self.change, self.change_before)
            && !is_far_less(self.change_before, self.change)
    }

    /// Whether lines with these velocities stay within the tolerance of each other for a horizon.
    fn agree(&self, one: [f32; 3], other: [f32; 3]) -> bool {
        length_squared(difference(one, other)) * self.check.scale.horizon_ticks().powi(2)
            < self.check.tolerance_m_squared
    }
}

/// Whether one is under a third as long as the other.
fn is_far_less(one: [f32; 3], other: [f32; 3]) -> bool {
    9.0 * length_squared(one) < length_squared(other)
}
