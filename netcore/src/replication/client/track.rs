//! Turns an entity's segments into the path that is shown.
//!
//! The path runs straight from tick to tick. It lies on the segments, except that half of a small
//! correction is made in the tick before, and that a teleport is never crossed.

use crate::replication::pose::{along, difference, length_squared, slerp, turn_degrees};
use crate::replication::stream::{CLIENT_SEGMENTS, Scale, Segment};
use crate::replication::{Pose, Rotation};

/// So that an `f32` of ticks stays exact enough.
const MAX_PIECE_TICKS: i64 = 1024;

/// An entity's newest segments, in the order of their starts.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(super) struct Ring {
    newest: u8,
    count: u8,
    segments: [Segment; CLIENT_SEGMENTS],
}

/// A straight stretch of the path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Piece {
    start: f64,
    /// The position, then the yaw in degrees.
    origin: [f32; 4],
    change_per_tick: [f32; 4],
}

/// What a piece was made from.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Source {
    segment_start: i64,
    /// For a full rotation: where it turns from and to, and in how many ticks.
    turn: ([f32; 4], [f32; 4], f32),
}

/// The path at one moment.
#[derive(Clone, Copy, Debug)]
struct Point {
    position: [f32; 3],
    yaw_degrees: f32,
    quaternion: [f32; 4],
}

impl Ring {
    #[inline]
    fn back(&self, steps: usize) -> &Segment {
        &self.segments[usize::from(self.newest).wrapping_sub(steps) % CLIENT_SEGMENTS]
    }

    /// How many steps back the newest segment is that starts at or before `tick`.
    #[inline]
    fn steps_to(&self, tick: i64) -> Option<usize> {
        (0..self.count.into()).find(|&steps| self.back(steps).start <= tick)
    }

    #[inline]
    pub(super) fn newest_start(&self) -> Option<i64> {
        (self.count > 0).then(|| self.back(0).start)
    }

    #[inline]
    pub(super) fn newest_before(&self, tick: i64) -> Option<&Segment> {
        self.steps_to(tick.saturating_sub(1)).map(|steps| self.back(steps))
    }

    /// Returns whether it was news. One that is older than all of a full ring is not.
    #[inline]
    pub(super) fn insert(&mut self, segment: Segment) -> bool {
        let steps = self.steps_to(segment.start);
        if steps.is_some_and(|steps| self.back(steps).start == segment.start) {
            return false;
        }
        let newer = steps.unwrap_or(self.count.into());
        if newer == CLIENT_SEGMENTS {
            return false;
        }
        self.newest = self.newest.wrapping_add(1);
        self.count = (self.count + 1).min(CLIENT_SEGMENTS as u8);
        let place = |steps: usize| usize::from(self.newest).wrapping_sub(steps) % CLIENT_SEGMENTS;
        for steps in 0..newer {
            self.segments[place(steps)] = self.segments[place(steps + 1)];
        }
        self.segments[place(newer)] = segment;
        true
    }
}

impl Piece {
    #[inline]
    pub(super) fn pose(&self, time: f64) -> Pose {
        let [x, y, z, yaw_degrees] = self.at(time);
        Pose::with_yaw([x, y, z], yaw_degrees)
    }

    pub(super) fn full_pose(&self, source: &Source, time: f64) -> Pose {
        Pose { rotation: Rotation::Quaternion(self.quaternion(source, time)), ..self.pose(time) }
    }

    #[inline]
    fn at(&self, time: f64) -> [f32; 4] {
        let ticks = (time - self.start) as f32;
        std::array::from_fn(|part| self.origin[part] + self.change_per_tick[part] * ticks)
    }

    fn quaternion(&self, source: &Source, time: f64) -> [f32; 4] {
        let (from, to, ticks) = source.turn;
        if from == to {
            from
        } else {
            slerp(from, to, ((time - self.start) as f32 / ticks).clamp(0.0, 1.0))
        }
    }
}

/// One entity's segments, with what it takes to read them.
pub(super) struct Path<'a> {
    pub(super) ring: &'a Ring,
    pub(super) scale: &'a Scale,
    pub(super) is_full: bool,
}

impl Path<'_> {
    /// The piece that begins at `tick`, and the tick at which it ends.
    #[inline]
    pub(super) fn piece_from(&self, tick: i64) -> (Piece, Source, i64) {
        let steps = self.steps_at(tick);
        let segment = self.ring.back(steps);
        let next = steps.checked_sub(1).map(|steps| self.ring.back(steps));
        let (from, to, end) = match next {
            Some(next) if next.start <= tick + 2 && !next.jumped_since(segment.start) => {
                (self.point(steps, tick), self.point(self.steps_at(tick + 1), tick + 1), tick + 1)
            }
            _ => {
                let from = self.on(segment, tick);
                let end = next.map_or(i64::MAX, |next| {
                    next.start - if next.jumped_since(segment.start) { 0 } else { 2 }
                });
                let [x, y, z] = segment.velocity_m(self.scale);
                let piece = Piece {
                    start: tick as f64,
                    origin: from.parts(),
                    change_per_tick: [x, y, z, 0.0],
                };
                let source = Source {
                    segment_start: segment.start,
                    turn: (from.quaternion, from.quaternion, 1.0),
                };
                return (piece, source, end.min(tick + MAX_PIECE_TICKS));
            }
        };
        let (piece, source) = join(from, tick as f64, to, end, segment.start);
        (piece, source, end)
    }

    /// A piece from what was shown at `shown` back to the path, after a segment came late.
    ///
    /// There is none if the entity has teleported since.
    pub(super) fn piece_to_rejoin(
        &self,
        piece: &Piece,
        source: &Source,
        shown: f64,
    ) -> Option<(Piece, Source, i64)> {
        let [x, y, z, yaw_degrees] = piece.at(shown);
        let from =
            Point { position: [x, y, z], yaw_degrees, quaternion: piece.quaternion(source, shown) };
        let tick = shown.floor() as i64;
        let [x, y, z, _] = self.piece_from(tick).0.at(shown);
        let is_far = length_squared(difference(from.position, [x, y, z]))
            > (self.scale.tolerance_m() / 2.0).powi(2);
        let end = tick + 1 + i64::from(is_far || shown - tick as f64 > 0.5);
        let steps = self.steps_at(end);
        if self.ring.back(steps).jumped_since(source.segment_start) {
            return None;
        }
        let (piece, source) = join(from, shown, self.point(steps, end), end, source.segment_start);
        Some((piece, source, end))
    }

    /// Before the oldest segment, that one has to do.
    #[inline]
    fn steps_at(&self, tick: i64) -> usize {
        self.ring.steps_to(tick).unwrap_or(usize::from(self.ring.count).saturating_sub(1))
    }

    /// The path at a tick, which lies in the segment this many steps back.
    #[inline]
    fn point(&self, steps: usize, tick: i64) -> Point {
        let segment = self.ring.back(steps);
        let mut point = self.on(segment, tick);
        let next = steps.checked_sub(1).map(|steps| self.ring.back(steps));
        let corrects = |next: &&Segment| {
            next.start == tick + 1 && segment.start < tick && !next.jumped_since(segment.start)
        };
        let Some(next) = next.filter(corrects) else { return point };

        let target = self.on(next, tick + 1);
        let correction =
            difference(target.position, along(point.position, segment.velocity_m(self.scale), 1.0));
        // A larger one is a real swerve, which did not begin a tick early.
        if length_squared(correction) < (2.0 * self.scale.tolerance_m()).powi(2) {
            point.position = along(point.position, correction, 0.5);
        }
        let turn = turn_degrees(point.yaw_degrees, target.yaw_degrees);
        if turn.abs() <= 4.0 * self.scale.yaw_step_degrees() {
            point.yaw_degrees += turn / 2.0;
        }
        point
    }

    #[inline]
    fn on(&self, segment: &Segment, tick: i64) -> Point {
        let position = segment.position_m((tick - segment.start) as f64, self.scale);
        if self.is_full {
            Point {
                position,
                yaw_degrees: 0.0,
                quaternion: self.scale.quaternion(segment.rotation),
            }
        } else {
            Point {
                position,
                yaw_degrees: segment.rotation as f32 * self.scale.yaw_step_degrees(),
                quaternion: [0.0; 4],
            }
        }
    }
}

impl Point {
    #[inline]
    fn parts(&self) -> [f32; 4] {
        [self.position[0], self.position[1], self.position[2], self.yaw_degrees]
    }
}

#[inline]
fn join(from: Point, start: f64, to: Point, end: i64, segment_start: i64) -> (Piece, Source) {
    let ticks = (end as f64 - start) as f32;
    let ([x, y, z], turn) =
        (difference(to.position, from.position), turn_degrees(from.yaw_degrees, to.yaw_degrees));
    let piece = Piece {
        start,
        origin: from.parts(),
        change_per_tick: [x, y, z, turn].map(|part| part / ticks),
    };
    (piece, Source { segment_start, turn: (from.quaternion, to.quaternion, ticks) })
}
