use super::vector::{UP, scale, subtract, subtract_angles};
use crate::prediction::Step;
use crate::replication::{EntityId, Pose, Replicated, ReplicationError};
use crate::wire::Angle16;

/// Something that moves and carries characters: its transform, and that of the step before.
///
/// Its prefab must be [`predicted_by_all`](crate::replication::Prefab::predicted_by_all).
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 6, predicted)]
pub struct Platform {
    #[replicated(predictors_only)]
    current: Transform,
    #[replicated(predictors_only)]
    previous: Transform,
}

#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
struct Transform {
    #[replicated(min = -131_072, max = 131_071, precision = 1.0 / 1024.0, tolerance = 0.002)]
    position: [f32; 3],
    /// Finer than a packed rotation, whose steps would shake a rider at the rim by centimetres.
    #[replicated(min = -1, max = 1, precision = 1.0 / 65_535.0, tolerance = 0.00005)]
    rotation: [f32; 4],
}

impl Transform {
    fn of(pose: Pose) -> Self {
        Self { position: pose.position, rotation: pose.rotation.to_quaternion(UP) }
    }

    fn pose(self) -> Pose {
        Pose::with_quaternion(self.position, self.rotation)
    }
}

impl Platform {
    /// A platform at rest.
    pub fn at(pose: Pose) -> Self {
        Self { current: Transform::of(pose), previous: Transform::of(pose) }
    }

    /// Moves every platform to where `path` says, given where it is. Call it once in each step,
    /// before any character moves.
    pub fn move_all(
        step: &mut Step<'_>,
        mut path: impl FnMut(&mut Step<'_>, EntityId, Pose) -> Pose,
    ) -> Result<(), ReplicationError> {
        step.each(|step, entity, platform: &mut Self| {
            let pose = path(step, entity, platform.pose());
            *platform = Self { current: Transform::of(pose), previous: platform.current };
            step.set_pose(entity, pose)
        })
    }

    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.current.pose()
    }

    /// Where it was a step ago.
    pub fn previous_pose(&self) -> Pose {
        self.previous.pose()
    }

    /// A point of the world, in its space.
    pub fn to_local(&self, point: [f32; 3]) -> [f32; 3] {
        to_local(self.pose(), point)
    }

    /// A point of its space, in the world.
    pub fn to_world(&self, point: [f32; 3]) -> [f32; 3] {
        to_world(self.pose(), point)
    }

    /// How fast a point of its space has moved in the last step, which took this long.
    pub fn velocity_at(&self, point: [f32; 3], seconds: f32) -> [f32; 3] {
        scale(subtract(self.to_world(point), to_world(self.previous_pose(), point)), 1.0 / seconds)
    }

    /// How far it has turned about the up axis in the last step.
    pub(super) fn turn(&self) -> Angle16 {
        subtract_angles(heading(self.pose()), heading(self.previous_pose()))
    }
}

pub(super) fn heading(pose: Pose) -> Angle16 {
    Angle16::from_degrees(pose.rotation.to_yaw_degrees(UP))
}

pub(super) fn to_local(space: Pose, point: [f32; 3]) -> [f32; 3] {
    Pose::with_yaw(point, 0.0).relative_to(space, UP).position
}

pub(super) fn to_world(space: Pose, point: [f32; 3]) -> [f32; 3] {
    Pose::with_yaw(point, 0.0).within(space, UP).position
}
