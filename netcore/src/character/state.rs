use crate::replication::{Pose, Replicated};
use crate::wire::Angle16;

/// Where a character is and how it moves. Others get its place from its pose, which costs less.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 2, predicted)]
pub struct Character {
    /// Its feet, in metres, within 131 km of the origin.
    #[replicated(min = -131_072, max = 131_071, precision = 1.0 / 1024.0)]
    #[replicated(tolerance = 0.002, predictors_only)]
    pub position: [f32; 3],
    /// In metres a second, relative to what it stands on.
    #[replicated(min = -128, max = 127, precision = 1.0 / 256.0)]
    #[replicated(tolerance = 0.005, predictors_only)]
    pub velocity: [f32; 3],
    /// Which way its body faces.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub yaw: Angle16,
    /// How far above the level it looks, in first person.
    pub view_pitch: Angle16,
    /// Whether it stands on something.
    pub is_grounded: bool,
}

impl Character {
    /// A character at rest, which finds the ground in its first step.
    pub fn at(position: [f32; 3], yaw_degrees: f32) -> Self {
        Self { position, yaw: Angle16::from_degrees(yaw_degrees), ..Self::default() }
    }

    /// Its position and its yaw.
    pub fn pose(&self) -> Pose {
        Pose::with_yaw(self.position, self.yaw.to_degrees())
    }
}
