use super::Character;
use super::vector::{UP, add, scale, subtract};
use crate::replication::{Pose, Rotation};
use crate::wire::Angle16;

/// Where an eye or a camera is, and which way it looks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EyeRay {
    /// In metres.
    pub origin: [f32; 3],
    /// Clockwise from north.
    pub yaw: Angle16,
    /// Above the level.
    pub pitch: Angle16,
}

impl EyeRay {
    /// The ray from one point through another, as a bot aims.
    pub fn towards(origin: [f32; 3], target: [f32; 3]) -> Self {
        let [east, up, north] = subtract(target, origin);
        let (yaw, pitch) = (east.atan2(north), up.atan2(east.hypot(north)));
        Self { origin, yaw: Angle16::from_radians(yaw), pitch: Angle16::from_radians(pitch) }
    }

    /// Of length 1.
    pub fn direction(&self) -> [f32; 3] {
        let (east, north) = self.yaw.to_radians().sin_cos();
        let (up, level) = self.pitch.to_radians().sin_cos();
        [east * level, up, north * level]
    }

    /// The point that lies this far along it.
    pub fn point_at(&self, distance_m: f32) -> [f32; 3] {
        add(self.origin, scale(self.direction(), distance_m))
    }

    /// The pose of a camera that looks along its own +z, and does not roll.
    pub fn pose(&self) -> Pose {
        let (sine, cosine) = (self.pitch.to_radians() / 2.0).sin_cos();
        let raised = Rotation::Quaternion([-sine, 0.0, 0.0, cosine]);
        let rotation = Rotation::YawDegrees(self.yaw.to_degrees()).after(raised, UP);
        Pose { position: self.origin, rotation }
    }
}

impl Character {
    /// What it sees in first person, from this far above its feet.
    pub fn eye_ray(&self, eye_height_m: f32) -> EyeRay {
        let origin = add(self.position, [0.0, eye_height_m, 0.0]);
        EyeRay { origin, yaw: self.yaw, pitch: self.view_pitch }
    }
}
