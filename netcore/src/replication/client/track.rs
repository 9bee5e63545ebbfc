//! Turns an entity's segments into the path that is shown.
//!
//! The path runs straight from tick to tick. It lies on the segments, except that half of a small
//! correction is made in the tick before, and that a teleport is never crossed.

use super::ring::Ring;
use crate::replication::pose::{difference, length_squared, slerp, turn_degrees};
use crate::replication::stream::{Scale, Segment};
use crate::replication::{Pose, Rotation};

/// So that an `f32` of ticks stays exact enough.
const MAX_PIECE_TICKS: i64 = 1024;

/// A position, then a yaw in degrees.
type Point = [f32; 4];

/// A straight stretch of the path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Piece {
    start: f64,
    origin: Point,
    change_per_tick: Point,
}

/// A piece, and what else there is to know about it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub(super) piece: Piece,
    pub(super) end: i64,
    /// The starts of the segments that it comes from and goes to.
    pub(super) segment_starts: (i64, i64),
}

/// How a full rotation changes along a piece.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turn {
    from: [f32; 4],
    to: [f32; 4],
    start: f64,
    end: f64,
}

impl Piece {
    #[inline]
    pub(super) fn pose(&self, time: f64) -> Pose {
        let [x, y, z, yaw_degrees] = self.at(time);
        Pose::with_yaw([x, y, z], yaw_degrees)
    }

    pub(super) fn full_pose(&self, turn: &Turn, time: f64) -> Pose {
        Pose { rotation: Rotation::Quaternion(turn.at(time)), ..self.pose(time) }
    }

    #[inline]
    fn at(&self, time: f64) -> Point {
        step(self.origin, self.change_per_tick, (time - self.start) as f32)
    }

    #[inline]
    fn between(from: Point, start: f64, to: Point, end: i64) -> Self {
        let per_tick = 1.0 / (end as f64 - start) as f32;
        Self { start, origin: from, change_per_tick: way(from, to).map(|part| part * per_tick) }
    }
}

impl Turn {
    fn at(&self, time: f64) -> [f32; 4] {
        let fraction = ((time - self.start) / (self.end - self.start)).clamp(0.0, 1.0);
        if self.from == self.to { self.from } else { slerp(self.from, self.to, fraction as f32) }
    }
}

/// One entity's segments, with what it takes to read them.
pub(super) struct Path<'a> {
    pub(super) ring: Ring<'a>,
    pub(super) units: &'a Units,
    pub(super) is_full: bool,
}

/// A scale, with its divisions done.
pub(super) struct Units {
    scale: Scale,
    velocity_step_m: f32,
    yaw_step_degrees: f32,
}

impl Units {
    pub(super) fn new(scale: Scale) -> Self {
        Self {
            scale,
            velocity_step_m: scale.velocity_step_m(),
            yaw_step_degrees: scale.yaw_step_degrees(),
        }
    }
}

impl Path<'_> {
    /// The stretch that begins at `tick`.
    #[inline]
    pub(super) fn stretch_from(&self, tick: i64) -> Stretch {
        let steps = self.ring.steps_at(tick);
        let segment = self.ring.back(steps);
        let (origin, velocity) = (self.on(segment, tick), self.velocity(segment));
        let straight = |end: i64| Stretch {
            piece: Piece { start: tick as f64, origin, change_per_tick: velocity },
            end: end.min(tick + MAX_PIECE_TICKS),
            segment_starts: (segment.start, segment.start),
        };
        let Some(next) = steps.checked_sub(1).map(|steps| self.ring.back(steps)) else {
            return straight(i64::MAX);
        };
        if next.jumped_since(segment.start) {
            return straight(next.start);
        }
        if next.start > tick + 2 {
            return straight(next.start - 2);
        }

        let target = self.on(next, next.start);
        let correction = way(step(origin, velocity, (next.start - tick) as f32), target);
        let (early, is_even) = self.early_part(segment, next, correction);
        let (from, to, end) = match next.start - tick {
            1 => (step(origin, early, 1.0), target, next.start),
            _ if is_even => (origin, target, next.start),
            _ => (origin, step(step(origin, velocity, 1.0), early, 1.0), tick + 1),
        };
        let reached = if end == next.start { next } else { segment };
        Stretch {
            piece: Piece::between(from, tick as f64, to, end),
            end,
            segment_starts: (segment.start, reached.start),
        }
    }

    /// A stretch from what was shown at `shown` back to the path, after a segment came late.
    ///
    /// There is none if the entity has teleported since the segment that `piece` came from.
    pub(super) fn stretch_to_rejoin(
        &self,
        piece: &Piece,
        segment_start: i64,
        shown: f64,
    ) -> Option<Stretch> {
        let (from, tick) = (piece.at(shown), shown.floor() as i64);
        let [x, y, z, _] = way(from, self.stretch_from(tick).piece.at(shown));
        let is_far = length_squared([x, y, z]) > (self.units.scale.tolerance_m() / 2.0).powi(2);
        let end = tick + 1 + i64::from(is_far || shown - tick as f64 > 0.5);
        let reached = self.ring.back(self.ring.steps_at(end));
        (!reached.jumped_since(segment_start)).then(|| Stretch {
            piece: Piece::between(from, shown, self.stretch_from(end).piece.origin, end),
            end,
            segment_starts: (segment_start, reached.start),
        })
    }

    /// How a full rotation goes along `stretch`, from where `before` had got to if it rejoins.
    pub(super) fn turn(&self, stretch: &Stretch, before: Option<&Turn>) -> Turn {
        let quaternion =
            |start| self.units.scale.quaternion(self.ring.back(self.ring.steps_at(start)).rotation);
        let ((from, to), start) = (stretch.segment_starts, stretch.piece.start);
        let from = before.map_or_else(|| quaternion(from), |turn| turn.at(start));
        Turn { from, to: quaternion(to), start, end: stretch.end as f64 }
    }

    /// The part of a correction that is made a tick early, and whether that is half of all of it.
    #[inline]
    fn early_part(
        &self,
        segment: &Segment,
        next: &Segment,
        [x, y, z, turn]: Point,
    ) -> (Point, bool) {
        // A larger one is a real swerve, which did not begin early. Nor did one right after another.
        let has_time = segment.start < next.start - 1;
        let moves =
            has_time && length_squared([x, y, z]) < (2.0 * self.units.scale.tolerance_m()).powi(2);
        let turns = has_time && turn.abs() <= 4.0 * self.units.yaw_step_degrees;
        let (of_way, of_turn) =
            (f32::from(u8::from(moves)) / 2.0, f32::from(u8::from(turns)) / 2.0);
        ([x * of_way, y * of_way, z * of_way, turn * of_turn], moves && turns && !self.is_full)
    }

    #[inline]
    fn on(&self, segment: &Segment, tick: i64) -> Point {
        let [x, y, z] = segment.position_m((tick - segment.start) as f64, &self.units.scale);
        [
            x,
            y,
            z,
            if self.is_full { 0.0 } else { segment.rotation as f32 * self.units.yaw_step_degrees },
        ]
    }

    #[inline]
    fn velocity(&self, segment: &Segment) -> Point {
        let [x, y, z] = segment.velocity.map(|units| units as f32 * self.units.velocity_step_m);
        [x, y, z, 0.0]
    }
}

#[inline]
fn step(from: Point, change: Point, times: f32) -> Point {
    std::array::from_fn(|part| from[part] + change[part] * times)
}

/// What must be added to get from one point to another, turning the shorter way.
#[inline]
fn way(from: Point, to: Point) -> Point {
    let [x, y, z] = difference([to[0], to[1], to[2]], [from[0], from[1], from[2]]);
    [x, y, z, turn_degrees(from[3], to[3])]
}
