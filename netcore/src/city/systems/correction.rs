//! Keeps a vehicle that the client's own physics moves near to where the server has it.

use super::geometry::{are_within, difference};
use crate::replication::pose::turn_degrees;
use crate::replication::{Axis, Pose};

/// What to do about a body under local physics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Correction {
    /// It is near enough.
    None,
    /// Move it at these rates, on top of its own motion.
    Soft {
        /// In metres a second.
        velocity: [f32; 3],
        /// Clockwise, in degrees a second.
        yaw_rate_degrees_s: f32,
    },
    /// Put it here.
    Teleport(Pose),
}

/// When a body is corrected, and how hard. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CorrectionLimits {
    /// Beyond this it is pulled. Default: 0.5.
    pub soft_m: f32,
    /// The same for its yaw. Default: 10.
    pub soft_degrees: f32,
    /// Beyond this it is teleported. Default: 5.
    pub teleport_m: f32,
    /// The same for its yaw. Default: 90.
    pub teleport_degrees: f32,
    /// The pull's rate, as a multiple of the error. Default: 4 a second.
    pub pull_per_s: f32,
}

impl Default for CorrectionLimits {
    fn default() -> Self {
        Self {
            soft_m: 0.5,
            soft_degrees: 10.0,
            teleport_m: 5.0,
            teleport_degrees: 90.0,
            pull_per_s: 4.0,
        }
    }
}

impl CorrectionLimits {
    /// The correction for a body at `local` that should be at `target`. One that is not finite is teleported.
    pub fn correct(&self, local: Pose, target: Pose) -> Correction {
        let turn = target.rotation.after(local.rotation.inverse(), Axis::Y);
        let turn_degrees = turn_degrees(0.0, turn.to_yaw_degrees(Axis::Y));
        let is_within = |metres, degrees| {
            are_within(local.position, target.position, metres) && turn_degrees.abs() <= degrees
        };
        if !is_within(self.teleport_m, self.teleport_degrees) {
            Correction::Teleport(target)
        } else if is_within(self.soft_m, self.soft_degrees) {
            Correction::None
        } else {
            let velocity =
                difference(target.position, local.position).map(|way| way * self.pull_per_s);
            Correction::Soft { velocity, yaw_rate_degrees_s: turn_degrees * self.pull_per_s }
        }
    }
}
