//! What both sides say about an entity.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use bumpalo::Bump;
use netcore::replication::{Axis, EntityId, FieldReader, Pose, ReplicationError, Rotation, Value};

use crate::NcStatus;
use crate::arguments::{choose, each, fill_with, inputs, outputs, put};
use crate::protocol::Component;
use crate::status::{Result, guard};

/// Where an entity is, in metres, and how it is turned. `docs/axes.md` has the conventions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcPose {
    /// In the world, or in the parent's space when the server sets a child's pose.
    pub position: [f32; 3],
    /// Its angle about the up axis, if `rotation` is all zeros.
    pub yaw_degrees: f32,
    /// A quaternion as x, y, z, w. A client gets the form of the entity's motion.
    pub rotation: [f32; 4],
}

/// An entity and its pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcEntityPose {
    /// The entity. No id is 0.
    pub entity: u64,
    /// Its pose.
    pub pose: NcPose,
}

/// This many low bits of an id are unique among a single server's living entities, so they can index arrays. In a mesh they are not.
pub const NC_ENTITY_INDEX_BITS: u32 = 20;

/// All that is known of an entity but its components. For one that is not there, all is zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcEntityInfo {
    /// The entity.
    pub entity: u64,
    /// The client that owns it, or 0.
    pub owner: u64,
    /// Its parent, or 0.
    pub parent: u64,
    /// Its pose in its parent's space, or without a parent in the world's.
    pub local_pose: NcPose,
    /// Its room.
    pub room: u32,
    /// Its kind.
    pub prefab: u16,
    /// On a client: whether that client owns it.
    pub is_owner: u8,
    /// On a client: whether it is that client's player.
    pub is_local_player: u8,
}

/// One of the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcAxis {
    /// The first coordinate.
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

pub(crate) unsafe fn axis(axis: MaybeUninit<NcAxis>) -> Result<Axis> {
    choose(axis, "up", &[(NcAxis::X, Axis::X), (NcAxis::Y, Axis::Y), (NcAxis::Z, Axis::Z)])
}

impl From<Pose> for NcPose {
    #[inline]
    fn from(Pose { position, rotation }: Pose) -> Self {
        match rotation {
            Rotation::YawDegrees(yaw_degrees) => Self { position, yaw_degrees, rotation: [0.0; 4] },
            Rotation::Quaternion(rotation) => Self { position, yaw_degrees: 0.0, rotation },
        }
    }
}

impl From<(EntityId, Pose)> for NcEntityPose {
    #[inline]
    fn from((entity, pose): (EntityId, Pose)) -> Self {
        Self { entity: entity.to_bits(), pose: pose.into() }
    }
}

impl NcEntityPose {
    /// Writes the poses to the caller's array, and their number to `count`.
    #[inline]
    pub(crate) unsafe fn fill(
        poses: impl Iterator<Item = (EntityId, Pose)>,
        out: *mut Self,
        capacity: usize,
        count: *mut usize,
    ) -> Result {
        fill_with(out, capacity, count, |room| {
            // With a path of its own, a pose that has only a yaw is three stores, straight from registers.
            poses.fold(0, |index, (entity, Pose { position, rotation })| {
                let mut put_turned = |yaw_degrees, rotation| {
                    let pose = NcPose { position, yaw_degrees, rotation };
                    put(room, index, Self { entity: entity.to_bits(), pose })
                };
                match rotation {
                    Rotation::YawDegrees(degrees) => put_turned(degrees, [0.0; 4]),
                    Rotation::Quaternion(parts) => {
                        std::hint::cold_path();
                        put_turned(0.0, parts)
                    }
                }
            })
        })
    }

    /// All zeros, unless `find` has a pose for the entity.
    #[inline]
    pub(crate) fn of(bits: u64, find: impl FnOnce(EntityId) -> Option<Pose>) -> Self {
        let found = EntityId::from_bits(bits).and_then(|entity| Some((entity, find(entity)?)));
        found.map(Self::from).unwrap_or_default()
    }
}

impl From<NcPose> for Pose {
    #[inline]
    fn from(NcPose { position, yaw_degrees, rotation }: NcPose) -> Self {
        if rotation == [0.0; 4] {
            Self::with_yaw(position, yaw_degrees)
        } else {
            Self::with_quaternion(position, rotation)
        }
    }
}

#[inline]
pub(crate) fn entity(bits: u64) -> Result<EntityId> {
    EntityId::from_bits(bits).ok_or_else(|| NcStatus::NotFound.because("no entity has id 0"))
}

pub(crate) fn entity_number(entity: Option<EntityId>) -> u64 {
    entity.map_or(0, EntityId::to_bits)
}

/// Applies a change to each of the game's entities.
pub(crate) unsafe fn each_entity(
    entities: *const u64,
    count: usize,
    mut apply: impl FnMut(EntityId) -> Result,
) -> Result {
    each(inputs(entities, count, "entities")?, |&bits| apply(entity(bits)?))
}

/// The arguments of a call that writes a component of many entities.
pub(crate) struct Writing {
    pub(crate) entities: *const u64,
    pub(crate) count: usize,
    pub(crate) values: *const c_void,
    pub(crate) size: usize,
}

impl Writing {
    #[inline]
    pub(crate) unsafe fn to(
        self,
        component: &Component,
        scratch: &mut Bump,
        mut set: impl FnMut(EntityId, &[Value<'_>]) -> std::result::Result<(), ReplicationError>,
    ) -> Result {
        let Self { entities, count, values, size } = self;
        let structs = component.structs(values, size, count)?;
        each(inputs(entities, count, "entities")?.iter().zip(structs), |(&bits, whole)| {
            let entity = entity(bits)?;
            component.with_values(whole.cast(), size, scratch, |values| set(entity, values))
        })
    }
}

/// The arguments of a call that reads a component of many entities.
pub(crate) struct Reading {
    pub(crate) entities: *const u64,
    pub(crate) count: usize,
    pub(crate) out: *mut c_void,
    pub(crate) size: usize,
    pub(crate) found: *mut u8,
}

impl Reading {
    pub(crate) unsafe fn from<'a>(
        self,
        component: &Component,
        arena: &mut Bump,
        values: impl Fn(EntityId) -> Option<FieldReader<'a>>,
    ) -> Result {
        let Self { entities, count, out, size, found } = self;
        let mut found =
            outputs(found, if found.is_null() { 0 } else { count }, "found")?.iter_mut();
        arena.reset();
        let pairs =
            inputs(entities, count, "entities")?.iter().zip(component.structs(out, size, count)?);
        each(pairs, |(&bits, whole)| {
            let values = EntityId::from_bits(bits).and_then(&values);
            let flag = found.next().map(|flag| flag.write(values.is_some().into()));
            match (values, flag) {
                (Some(values), _) => component.store(values, whole, arena),
                (None, Some(_)) => Ok(()),
                (None, None) => {
                    Err(NcStatus::NotFound.because(format_args!("it has no {}", component.id)))
                }
            }
        })
    }
}

/// Gives each pose both forms of its rotation, in place, for a world with this up axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_poses_complete(
    poses: *mut NcEntityPose,
    count: usize,
    up: MaybeUninit<NcAxis>,
) -> NcStatus {
    guard(|| {
        let up = axis(up)?;
        for NcEntityPose { pose, .. } in outputs(poses, count, "poses")?.assume_init_mut() {
            let rotation = Pose::from(*pose).rotation;
            (pose.yaw_degrees, pose.rotation) =
                (rotation.to_yaw_degrees(up), rotation.to_quaternion(up));
        }
        Ok(())
    })
}
