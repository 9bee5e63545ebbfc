//! Characters on what moves.

use std::ffi::c_void;
use std::mem::offset_of;

use netcore::character::{Character, Contact, Footing, Platform, WalkInput};
use netcore::replication::EntityId;

use super::stage::with_step;
use super::{NcGait, NcStep};
use crate::arguments::{Cursor, config, inputs};
use crate::handle::with;
use crate::protocol::Definitions;
use crate::replication::each_entity;
use crate::service::{Service, instant};
use crate::status::{Result, invalid};
use crate::{NcEntityPose, NcService, NcStatus, NcType};

/// The predicted component `NcPlatform`.
pub const NC_COMPONENT_PLATFORM: u32 = 0x8006;
/// The predicted component `NcFooting`.
pub const NC_COMPONENT_FOOTING: u32 = 0x8007;

/// Something that moves and carries characters. Its prefab must be predicted by all.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPlatform {
    /// Where it is.
    pub position: [f32; 3],
    /// A quaternion. All zeros stands for no rotation.
    pub rotation: [f32; 4],
    /// Where it was a step ago. At rest it is the same.
    pub previous_position: [f32; 3],
    /// How it was turned then.
    pub previous_rotation: [f32; 4],
}

/// A character's tie to a platform. It gets one when it first lands on one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcFooting {
    /// The platform that it stands on, or in the air last stood on, or 0.
    pub parent: u64,
    /// Its feet in that platform's space.
    pub anchor: [f32; 3],
    /// Its yaw, less that platform's.
    pub local_yaw_degrees: f32,
    /// The anchor's, in metres a second.
    pub parent_velocity: [f32; 3],
    /// All that platforms have turned it, which the game adds to its camera.
    pub carried_yaw_degrees: f32,
    /// For the library alone.
    pub parity: f32,
}

/// As `NcCollisionQuery`, for a character's entity. If a platform stopped it, it writes that to `platform`.
pub type NcPlatformQuery = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        character: u64,
        position: *mut f32,
        motion: *const f32,
        platform: *mut u64,
    ) -> u8,
>;

pub(super) fn add_components(definitions: &mut Definitions) -> Result {
    use NcType::{Angle, Entity, F32};
    definitions.add_library_component::<Platform, NcPlatform>(&[
        (F32, offset_of!(NcPlatform, position), 3),
        (F32, offset_of!(NcPlatform, rotation), 4),
        (F32, offset_of!(NcPlatform, previous_position), 3),
        (F32, offset_of!(NcPlatform, previous_rotation), 4),
    ])?;
    definitions.add_library_component::<Footing, NcFooting>(&[
        (Entity, offset_of!(NcFooting, parent), 0),
        (F32, offset_of!(NcFooting, anchor), 3),
        (Angle, offset_of!(NcFooting, local_yaw_degrees), 0),
        (F32, offset_of!(NcFooting, parent_velocity), 3),
        (Angle, offset_of!(NcFooting, carried_yaw_degrees), 0),
        (F32, offset_of!(NcFooting, parity), 0),
    ])
}

/// Moves the platforms, once in each step and before any character. One that is not listed stands still.
///
/// They are found fastest in the order of `nc_step_entities`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_move_platforms(
    step: *const NcStep,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with_step(step, |step| {
        let mut poses = Cursor::new(inputs(poses, count, "poses")?);
        Ok(Platform::move_all(step, |_, entity, present| {
            poses
                .find(|item| item.entity == entity.to_bits())
                .map_or(present, |(_, item)| item.pose.into())
        })?)
    })
}

/// Walks these characters by their input in a world with platforms, and sets their state and poses.
///
/// `gait` may be null. The query cannot use the step, so read the platforms beforehand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_step_walk_on_platforms(
    step: *const NcStep,
    entities: *const u64,
    count: usize,
    gait: *const NcGait,
    query: NcPlatformQuery,
    user: *mut c_void,
) -> NcStatus {
    with_step(step, |step| {
        let (gait, query) =
            (config(gait)?.to_core(), query.ok_or_else(|| invalid("`query` is null"))?);
        each_entity(entities, count, |entity| {
            let missing = || NcStatus::NotFound.because("it is no character");
            let (mut character, input) = (
                step.get::<Character>(entity).ok_or_else(missing)?,
                step.input::<WalkInput>(entity),
            );
            character.walk_on_platforms(
                step,
                entity,
                input.as_ref(),
                &gait,
                |_, mut position, motion| {
                    let mut platform = 0;
                    let is_grounded = query(
                        user,
                        entity.to_bits(),
                        position.as_mut_ptr(),
                        motion.as_ptr(),
                        &raw mut platform,
                    ) != 0;
                    (Contact::new(position, is_grounded), EntityId::from_bits(platform))
                },
            )?;
            step.set(entity, &character)?;
            Ok(step.set_pose(entity, character.pose())?)
        })
    })
}

/// Has the prediction's poses show other players where they stand on a platform, not trailing it.
///
/// Call it after each update of the display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_prediction_update_riders(
    service: *mut NcService,
    now_ns: u64,
) -> NcStatus {
    with(service, |Service { systems, riders, .. }| {
        let (client, display) = systems.prediction_and_display()?;
        riders.get_or_insert_default().update(instant(now_ns), client, display);
        Ok(())
    })
}
