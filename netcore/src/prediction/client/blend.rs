use crate::replication::pose::{along, difference, length_squared};
use crate::replication::{Axis, Pose, Rotation};

/// Below this an offset is taken to be gone: in metres, and as a share of where it began.
const FADED: f32 = 1e-3;

/// How far an entity is shown from where it is. It fades, so that a jump looks like a movement.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    position: [f32; 3],
    rotation: Rotation,
    /// The time in which it shrinks to 1/e.
    fade_s: f32,
    left: f32,
}

impl Offset {
    /// What shows something that is at `actual` at `shown`.
    pub(super) fn between(actual: Pose, shown: Pose, fade_s: f32, up: Axis) -> Self {
        Self {
            position: difference(shown.position, actual.position),
            rotation: shown.rotation.after(actual.rotation.inverse(), up),
            fade_s,
            left: 1.0,
        }
    }

    pub(super) fn fade_s(&self) -> f32 {
        self.fade_s
    }

    pub(super) fn is_within(&self, distance_m: f32) -> bool {
        length_squared(self.position) <= distance_m * distance_m
    }

    pub(super) fn apply(offset: Option<Self>, pose: Pose, up: Axis) -> Pose {
        offset.map_or(pose, |offset| Pose {
            position: along(pose.position, offset.position, 1.0),
            rotation: offset.rotation.after(pose.rotation, up),
        })
    }

    /// What is left of it after this long, if anything.
    pub(super) fn faded(self, seconds: f32, up: Axis) -> Option<Self> {
        let share = if self.fade_s > 0.0 { (-seconds / self.fade_s).exp() } else { 0.0 };
        let faded = Self {
            position: self.position.map(|part| part * share),
            rotation: Rotation::default().interpolate(self.rotation, share, up),
            left: self.left * share,
            ..self
        };
        (faded.left > FADED || !faded.is_within(FADED)).then_some(faded)
    }
}
