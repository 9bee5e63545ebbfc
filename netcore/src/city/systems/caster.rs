use std::time::Duration;

use super::geometry::heading;
use crate::replication::{Axis, Pose};
use crate::time::Instant;

/// Finds out, a few times a second, what a player could interact with.
///
/// `T` is whatever the game's cast finds, such as a [`VehicleId`](crate::city::VehicleId).
#[derive(Clone, Debug)]
pub struct InteractCaster<T> {
    interval: Duration,
    reach_m: f32,
    due: Option<Instant>,
    target: Option<T>,
}

/// What an [`InteractCaster`] found before, and finds now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetChange<T> {
    /// The old target.
    pub from: Option<T>,
    /// The new one.
    pub to: Option<T>,
}

impl<T: Clone + PartialEq> InteractCaster<T> {
    /// A caster without a target, which casts this often and this far.
    pub fn new(interval: Duration, reach_m: f32) -> Self {
        Self { interval, reach_m, due: None, target: None }
    }

    /// What the latest cast found.
    pub fn target(&self) -> Option<&T> {
        self.target.as_ref()
    }

    /// Casts forwards from `eye` if it is time to, and reports a new target. Call it each frame.
    ///
    /// `cast` gets an origin, a unit direction and the reach. With no eye, as while the player
    /// drives, the target is dropped at once.
    pub fn update(
        &mut self,
        now: Instant,
        eye: Option<Pose>,
        cast: impl FnOnce([f32; 3], [f32; 3], f32) -> Option<T>,
    ) -> Option<TargetChange<T>> {
        let to = match eye {
            Some(_) if self.due.is_some_and(|due| now < due) => return None,
            Some(eye) => {
                // Keeps the rate whatever the frames are, but makes up for no pause.
                let next = self.due.map(|due| due + self.interval).filter(|&next| next > now);
                self.due = Some(next.unwrap_or(now + self.interval));
                cast(eye.position, eye.rotation.rotate(heading(0.0), Axis::Y), self.reach_m)
            }
            None => None,
        };
        let from = std::mem::replace(&mut self.target, to.clone());
        (from != to).then_some(TargetChange { from, to })
    }
}
