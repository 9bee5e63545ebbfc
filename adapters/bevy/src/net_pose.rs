//! Poses in Bevy's axes, whose z points the other way than netcore's.

use bevy_ecs::prelude::*;
use netcore::replication::{Axis, Pose, Rotation};

/// Where an entity is, in Bevy's axes. Copy it from or to a `Transform`.
///
/// On the server it is relative to a replicated parent. On a client it is always in world space.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct NetPose(Pose);

/// Insert it on the server along with a new [`NetPose`], and clients show the entity nowhere
/// between the two places. The next tick removes it.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(storage = "SparseSet")]
pub struct Teleported;

impl NetPose {
    /// From a translation, and a quaternion as `[x, y, z, w]`.
    #[inline]
    pub fn new(translation: impl Into<[f32; 3]>, rotation: impl Into<[f32; 4]>) -> Self {
        Self(Pose::with_quaternion(mirror(translation.into()), mirror_turn(rotation.into())))
    }

    /// From a translation, and an angle as `Quat::from_rotation_y` takes it.
    #[inline]
    pub fn from_yaw(translation: impl Into<[f32; 3]>, radians: f32) -> Self {
        Self(Pose::with_yaw(mirror(translation.into()), -radians.to_degrees()))
    }

    /// In metres.
    #[inline]
    pub fn translation(&self) -> [f32; 3] {
        mirror(self.0.position)
    }

    /// A unit quaternion, as `[x, y, z, w]`.
    #[inline]
    pub fn rotation(&self) -> [f32; 4] {
        mirror_turn(self.0.rotation.to_quaternion(Axis::Y))
    }

    /// The angle about y, as `Quat::from_rotation_y` takes it.
    #[inline]
    pub fn yaw_radians(&self) -> f32 {
        -Rotation::to_yaw_degrees(self.0.rotation, Axis::Y).to_radians()
    }
}

impl From<Pose> for NetPose {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self(pose)
    }
}

impl From<NetPose> for Pose {
    #[inline]
    fn from(net_pose: NetPose) -> Self {
        net_pose.0
    }
}

#[inline]
fn mirror([x, y, z]: [f32; 3]) -> [f32; 3] {
    [x, y, -z]
}

#[inline]
fn mirror_turn([x, y, z, w]: [f32; 4]) -> [f32; 4] {
    [-x, -y, z, w]
}
