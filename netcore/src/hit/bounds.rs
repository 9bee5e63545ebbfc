//! The cheap tests that spare most entities their history and their geometry.

use super::Ray;
use crate::replication::pose::{along, difference, dot, length_squared};
use crate::time::Tick;

/// A sphere that holds an entity.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bound {
    pub(super) center: [f32; 3],
    pub(super) radius_m: f32,
}

impl Bound {
    /// Whether a ray may touch what is inside. One without range asks that of a ball.
    #[inline]
    pub(super) fn may_meet(&self, ray: &Ray) -> bool {
        let offset = difference(self.center, ray.origin);
        let ahead_m = dot(offset, ray.direction).max(0.0).min(ray.range_m);
        // The slack is for rounding, which grows with the distance.
        let reach_m = (self.radius_m + ray.radius_m) * 1.001 + ahead_m * 1e-6;
        length_squared(along(offset, ray.direction, -ahead_m)) <= reach_m * reach_m
    }
}

/// Where an entity's origin has been, for at least as long as an attack can look back.
///
/// One box grows for that long and then takes the place of the other, so that no pose is read again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wake {
    growing: Extent,
    growing_since: Tick,
    older: Extent,
    last_position: [f32; 3],
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    low: [f32; 3],
    high: [f32; 3],
}

impl Wake {
    pub(super) fn new(tick: Tick, position: [f32; 3]) -> Self {
        let spot = Extent::of(position);
        Self { growing: spot, growing_since: tick, older: spot, last_position: position }
    }

    #[inline]
    pub(super) fn extend(&mut self, tick: Tick, position: [f32; 3], max_rewind_ticks: u32) {
        if tick.since(self.growing_since).unsigned_abs() > max_rewind_ticks {
            self.older = std::mem::replace(&mut self.growing, Extent::of(self.last_position));
            self.growing_since = tick;
        }
        self.growing = self.growing.joined(Extent::of(position));
        self.last_position = position;
    }

    /// The bound of an entity that reaches this far from its origin.
    #[inline]
    pub(super) fn bound(&self, reach_m: f32) -> Bound {
        let Extent { low, high } = self.growing.joined(self.older);
        let center = along(low, difference(high, low), 0.5);
        // Far from the world's origin, rounding may put the centre nearer to one corner.
        let half = std::array::from_fn(|i| (high[i] - center[i]).max(center[i] - low[i]));
        Bound { center, radius_m: length_squared(half).sqrt() + reach_m }
    }
}

impl Extent {
    #[inline]
    fn of(point: [f32; 3]) -> Self {
        Self { low: point, high: point }
    }

    #[inline]
    fn joined(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: std::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }
}
