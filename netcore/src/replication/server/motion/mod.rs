//! Watches each entity for straying from the line that its clients follow.

#[cfg(feature = "mesh")]
mod borrowed;
mod fit;

use super::ReplicationConfig;
use crate::replication::pose::{along, difference, dot, length_squared, turn_degrees};
use crate::replication::stream::{SERVER_SEGMENTS, Scale, Segment};
use crate::replication::{Axis, EntityId, Motion, Pose, Rotation};

/// A segment that has lasted so many horizons has measured a velocity better than a tick can.
const SETTLED_HORIZONS: f32 = 2.0;

/// An entity as the game last set it. It is small, because a tick goes through them all thrice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    /// Set while the entity lives.
    pub(super) id: Option<EntityId>,
    pub(super) motion: Motion,
    pub(super) source: Source,
    forced: Option<Cut>,
    /// Wraps round. Unlike `forced`, it tells of a teleport both before and after the sending.
    pub(super) teleports: u16,
    pub(super) position: [f32; 3],
    yaw_degrees: f32,
}

/// Who says what becomes of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "mesh"), expect(dead_code))]
pub(crate) enum Source {
    /// This server's game.
    Own,
    /// Another worker, since the end of this tick.
    Departed,
    /// Another worker, whose last word is of the tick before.
    Ghost,
    /// A worker, whose segments this gateway passes on.
    Relayed,
}

/// How an entity has been moving. Velocities are in metres a tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trail {
    last_position: [f32; 3],
    /// Newest first.
    recent_velocities: [[f32; 3]; 3],
    line: Line,
}

/// The newest segment, as a client computes it.
#[derive(Clone, Copy, Debug, Default)]
struct Line {
    origin: [f32; 3],
    velocity: [f32; 3],
    yaw_degrees: f32,
    age_ticks: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cut {
    First,
    Teleport,
}

/// What is read only when an entity changes course, or has a full rotation.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(super) struct History {
    /// The number of the newest segment. Each lies at its number, round the ring.
    pub(super) version: u16,
    /// How many of the ring's segments are this entity's.
    pub(super) count: u8,
    bursts: fit::Bursts,
    segments: [Segment; SERVER_SEGMENTS],
    quaternion: [f32; 4],
    shown_quaternion: [f32; 4],
}

/// One tick's check.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    tick: i64,
    elapsed_ticks: f32,
    per_tick: f32,
    settled_ticks: f32,
    tolerance_m_squared: f32,
    tolerance_degrees: f32,
    /// The dot product of two quaternions that are just the tolerance apart.
    least_alignment: f32,
    scale: Scale,
}

impl Check {
    pub(super) fn new(
        tick: i64,
        elapsed_ticks: u32,
        config: &ReplicationConfig,
        scale: Scale,
    ) -> Self {
        Self {
            tick,
            elapsed_ticks: elapsed_ticks as f32,
            per_tick: 1.0 / elapsed_ticks as f32,
            settled_ticks: SETTLED_HORIZONS * scale.horizon_ticks(),
            tolerance_m_squared: config.tolerance_m * config.tolerance_m,
            tolerance_degrees: config.tolerance_degrees,
            least_alignment: (config.tolerance_degrees.to_radians() / 2.0).cos(),
            scale,
        }
    }
}

impl History {
    /// The segment this many before the newest.
    #[inline]
    pub(super) fn back(&self, steps: u16) -> &Segment {
        &self.segments[usize::from(self.version.wrapping_sub(steps)) % SERVER_SEGMENTS]
    }

    /// Reads the newest segment and the next one's place, to get them into the cache.
    #[inline]
    pub(super) fn touch(&self) -> u32 {
        self.back(0).start as u32 ^ self.back(u16::MAX).since_teleport_ticks
    }

    /// The same for the two newest segments.
    #[inline]
    pub(super) fn touch_past(&self) -> u32 {
        self.back(1).start as u32 ^ self.back(0).since_teleport_ticks
    }

    /// That segment and the start of its successor, if the ring still has it.
    #[inline]
    pub(super) fn base(&self, steps: u16) -> Option<(&Segment, i64)> {
        (1..self.count.into())
            .contains(&steps)
            .then(|| (self.back(steps), self.back(steps - 1).start))
    }
}

impl Mover {
    pub(super) fn new(id: Option<EntityId>, motion: Motion) -> Self {
        Self {
            id,
            motion,
            source: Source::Own,
            forced: Some(Cut::First),
            teleports: 0,
            position: [0.0; 3],
            yaw_degrees: 0.0,
        }
    }

    #[inline]
    pub(super) fn is_own(&self) -> bool {
        self.source == Source::Own
    }

    pub(super) fn is_ghost(&self) -> bool {
        matches!(self.source, Source::Departed | Source::Ghost)
    }

    #[inline]
    pub(super) fn set_pose(&mut self, pose: Pose, history: &mut History, up: Axis) {
        self.position = pose.position;
        if self.motion == Motion::Full {
            history.quaternion = pose.rotation.to_quaternion(up);
        } else {
            let degrees = pose.rotation.to_yaw_degrees(up);
            self.yaw_degrees = if degrees.abs() < 3600.0 { degrees } else { degrees % 360.0 };
        }
    }

    pub(super) fn pose(&self, history: &History) -> Pose {
        match self.motion {
            Motion::Full => Pose::with_quaternion(self.position, history.quaternion),
            _ => Pose::with_yaw(self.position, self.yaw_degrees),
        }
    }

    pub(super) fn teleport(&mut self) {
        self.forced.get_or_insert(Cut::Teleport);
        self.teleports = self.teleports.wrapping_add(1);
    }

    /// Makes the next segment the first, as when the units change.
    pub(super) fn forget(&mut self) {
        self.forced = Some(Cut::First);
    }

    /// Moves on to the check's tick. Returns whether it now needs a [`cut`](Self::cut).
    #[inline]
    pub(super) fn strays(&self, trail: &mut Trail, history: &History, check: &Check) -> bool {
        trail.line.age_ticks += check.elapsed_ticks;
        let error = along(
            difference(trail.line.origin, self.position),
            trail.line.velocity,
            trail.line.age_ticks,
        );
        let has_turned = if self.motion == Motion::Full {
            dot(history.quaternion, history.shown_quaternion).abs() < check.least_alignment
        } else {
            // On a line that lasts, a yaw that is a little off would otherwise stay so.
            let is_settled = trail.line.age_ticks >= check.settled_ticks;
            let allowed = check.tolerance_degrees * [1.0, 0.5][usize::from(is_settled)];
            turn_degrees(trail.line.yaw_degrees, self.yaw_degrees).abs() > allowed
        };
        let velocity =
            difference(self.position, trail.last_position).map(|part| part * check.per_tick);
        let [last, earlier, _] = trail.recent_velocities;
        (trail.last_position, trail.recent_velocities) = (self.position, [velocity, last, earlier]);
        (length_squared(error) > check.tolerance_m_squared) | has_turned | self.forced.is_some()
    }

    /// Begins a segment at the check's tick.
    pub(super) fn cut(&mut self, trail: &mut Trail, history: &mut History, check: &Check) {
        let (scale, forced) = (&check.scale, self.forced.take());
        let expected = if forced.is_some() {
            [0.0; 3]
        } else {
            fit::velocity(trail, &mut history.bursts, check)
        };
        let is_full = self.motion == Motion::Full;
        let rotation = if is_full {
            Rotation::Quaternion(history.quaternion)
        } else {
            Rotation::YawDegrees(self.yaw_degrees)
        };
        let segment = Segment {
            start: check.tick,
            position: Scale::quantize(self.position, scale.step_m),
            velocity: Scale::quantize(expected, scale.velocity_step_m()),
            rotation: scale.quantize_rotation(rotation),
            since_teleport_ticks: match forced {
                Some(Cut::First) => Segment::NEVER,
                Some(Cut::Teleport) => 0,
                None => history.back(0).since_teleport_at(check.tick),
            },
        };
        if forced == Some(Cut::First) {
            (history.count, history.bursts) = (0, fit::Bursts::default());
        }
        self.follow(segment, 0.0, (trail, history), scale);
    }

    /// Makes a segment that began so many ticks ago the newest.
    #[inline]
    fn follow(
        &self,
        segment: Segment,
        age_ticks: f32,
        (trail, history): (&mut Trail, &mut History),
        scale: &Scale,
    ) {
        history.version = history.version.wrapping_add(1);
        history.count = (history.count + 1).min(SERVER_SEGMENTS as u8);
        history.segments[usize::from(history.version) % SERVER_SEGMENTS] = segment;
        if self.motion == Motion::Full {
            history.shown_quaternion = scale.quaternion(segment.rotation);
        }
        trail.line = Line {
            origin: segment.position_m(0.0, scale),
            velocity: segment.velocity_m(scale),
            yaw_degrees: segment.rotation as f32 * scale.yaw_step_degrees(),
            age_ticks,
        };
    }
}
