use super::Character;
use super::vector::{UP, length};
use crate::replication::{Pose, Replicated, Rotation};
use crate::wire::{Angle16, PackedRotation};

/// What a full rotation has beyond a character's yaw: the lean of its body, to about 0.1°.
///
/// Give the character's prefab [`Motion::Full`](crate::replication::Motion::Full), and set its
/// [`tilted_pose`](Character::tilted_pose). Walking and gravity stay level.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 4, predicted)]
pub struct Tilt {
    /// In the world's space, and applied after the yaw.
    #[replicated(tolerance = 0.3, predictors_only)]
    pub rotation: PackedRotation,
}

impl Tilt {
    /// The least lean that points the body's up this way, such as along the ground's normal.
    pub fn towards(up: [f32; 3]) -> Self {
        let [x, y, z] = up;
        let parts = match length(up) + y {
            // Straight down has no shortest way, so it goes head over heels.
            w if w <= 0.0 && y < 0.0 => [1.0, 0.0, 0.0, 0.0],
            w => [z, 0.0, -x, w],
        };
        Self { rotation: PackedRotation::new(Rotation::Quaternion(parts).to_quaternion(UP)) }
    }
}

impl Character {
    /// Its position and its full rotation.
    pub fn tilted_pose(&self, tilt: &Tilt) -> Pose {
        let Pose { position, rotation } = self.pose();
        let lean = Rotation::Quaternion(tilt.rotation.to_array());
        Pose { position, rotation: lean.after(rotation, UP) }
    }

    /// Takes its yaw from any rotation, and returns the rest.
    #[must_use]
    pub fn set_rotation(&mut self, rotation: Rotation) -> Tilt {
        self.yaw = Angle16::from_degrees(rotation.to_yaw_degrees(UP));
        let lean = rotation.after(self.pose().rotation.inverse(), UP);
        Tilt { rotation: PackedRotation::new(lean.to_quaternion(UP)) }
    }
}
