//! The library's walking character.

use std::ffi::c_void;
use std::mem::{MaybeUninit, offset_of};

use netcore::character::{Character, Contact, Gait, WalkInput};
use netcore::wire::Angle16;

use crate::arguments::{self, inputs, outputs, tagged_structs, write_defaults};
use crate::handle::with;
use crate::status::{Result, guard};
use crate::{NcProtocol, NcStatus, NcType};

/// The predicted component `NcCharacter`.
pub const NC_COMPONENT_CHARACTER: u32 = 0x8002;
/// The input `NcWalkInput`.
pub const NC_COMPONENT_WALK_INPUT: u32 = 0x8003;

/// Where a character is and how it moves. Others get its place from its pose.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcCharacter {
    /// Its feet, in metres.
    pub position: [f32; 3],
    /// In metres a second.
    pub velocity: [f32; 3],
    /// Which way its body faces.
    pub yaw_degrees: f32,
    /// How far above the level it looks, in first person.
    pub view_pitch_degrees: f32,
    /// Whether it stands on something.
    pub is_grounded: u8,
}

/// A player's controls on foot.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcWalkInput {
    /// To the camera's right, from -1 to 1.
    pub right: f32,
    /// Away from the camera, from -1 to 1.
    pub forward: f32,
    /// Which way the camera looks.
    pub camera_yaw_degrees: f32,
    /// How far above the level it looks.
    pub camera_pitch_degrees: f32,
    /// The jump button has just gone down.
    pub jump: u8,
}

/// How a character walks. Both sides must use the same. Start from `nc_gait_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcGait {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// At full input. Default: 5.
    pub speed_m_s: f32,
    /// On the ground. Default: 50.
    pub acceleration_m_s2: f32,
    /// In the air. Default: 10.
    pub air_acceleration_m_s2: f32,
    /// How fast it turns to where it walks. Default: 720.
    pub turn_degrees_s: f32,
    /// Upwards, as it leaves the ground. Default: 5.
    pub jump_speed_m_s: f32,
    /// Downwards. Default: 15.
    pub gravity_m_s2: f32,
    /// The height of a level floor, for a game without a collision query.
    pub floor_height_m: f32,
    /// Whether the body looks where the camera does, as in first person.
    pub faces_camera: u8,
}

tagged_structs! {
    NcGait..=faces_camera = {
        let core = Gait::default();
        Self {
            struct_size: 0,
            speed_m_s: core.speed_m_s,
            acceleration_m_s2: core.acceleration_m_s2,
            air_acceleration_m_s2: core.air_acceleration_m_s2,
            turn_degrees_s: core.turn_degrees_s,
            jump_speed_m_s: core.jump_speed_m_s,
            gravity_m_s2: core.gravity_m_s2,
            floor_height_m: 0.0,
            faces_camera: core.faces_camera.into(),
        }
    };
}

/// The game's collision query for a character: its index, or in a city its entity. It moves `position` by as much of
/// `motion` as walls and ground allow, and returns whether ground stopped it. Both are three floats.
pub type NcCollisionQuery = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        character: u64,
        position: *mut f32,
        motion: *const f32,
    ) -> u8,
>;

/// Adds `NC_COMPONENT_CHARACTER` and `NC_COMPONENT_WALK_INPUT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_add_character(protocol: *mut NcProtocol) -> NcStatus {
    use NcType::{Angle, Bool, F32};
    with(protocol, |builder| {
        builder.definitions.add_library_component::<Character, NcCharacter>(&[
            (F32, offset_of!(NcCharacter, position), 3),
            (F32, offset_of!(NcCharacter, velocity), 3),
            (Angle, offset_of!(NcCharacter, yaw_degrees), 0),
            (Angle, offset_of!(NcCharacter, view_pitch_degrees), 0),
            (Bool, offset_of!(NcCharacter, is_grounded), 0),
        ])?;
        builder.definitions.add_library_component::<WalkInput, NcWalkInput>(&[
            (F32, offset_of!(NcWalkInput, right), 0),
            (F32, offset_of!(NcWalkInput, forward), 0),
            (Angle, offset_of!(NcWalkInput, camera_yaw_degrees), 0),
            (Angle, offset_of!(NcWalkInput, camera_pitch_degrees), 0),
            (Bool, offset_of!(NcWalkInput, jump), 0),
        ])
    })
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_gait_default(out: *mut NcGait, size: usize) -> NcStatus {
    write_defaults(out, size)
}

impl NcGait {
    pub(crate) unsafe fn contact(
        &self,
        slide: NcCollisionQuery,
        user: *mut c_void,
        character: u64,
        from: [f32; 3],
        motion: [f32; 3],
    ) -> Contact {
        let mut contact = Contact::on_floor(from, motion, self.floor_height_m);
        if let Some(slide) = slide {
            contact.position = from;
            contact.is_grounded =
                slide(user, character, contact.position.as_mut_ptr(), motion.as_ptr()) != 0;
        }
        contact
    }

    pub(crate) fn to_core(self) -> Gait {
        let mut core = Gait::default();
        (core.speed_m_s, core.acceleration_m_s2) = (self.speed_m_s, self.acceleration_m_s2);
        (core.air_acceleration_m_s2, core.gravity_m_s2) =
            (self.air_acceleration_m_s2, self.gravity_m_s2);
        (core.turn_degrees_s, core.jump_speed_m_s) = (self.turn_degrees_s, self.jump_speed_m_s);
        core.faces_camera = self.faces_camera != 0;
        core
    }
}

impl NcWalkInput {
    pub(crate) fn to_core(self) -> WalkInput {
        WalkInput {
            right: self.right,
            forward: self.forward,
            camera_yaw: Angle16::from_degrees(self.camera_yaw_degrees),
            camera_pitch: Angle16::from_degrees(self.camera_pitch_degrees),
            jump: self.jump != 0,
        }
    }
}

impl NcCharacter {
    pub(super) fn to_core(self) -> Character {
        let mut core = Character::at(self.position, self.yaw_degrees);
        (core.velocity, core.is_grounded) = (self.velocity, self.is_grounded != 0);
        core.view_pitch = Angle16::from_degrees(self.view_pitch_degrees);
        core
    }

    fn of(core: Character) -> Self {
        Self {
            position: core.position,
            velocity: core.velocity,
            yaw_degrees: core.yaw.to_degrees(),
            view_pitch_degrees: core.view_pitch.to_degrees(),
            is_grounded: core.is_grounded.into(),
        }
    }
}

/// Each input whose flag is set. Any other may never have been written, so it is not read.
pub(super) unsafe fn inputs_if(
    walk_inputs: *const NcWalkInput,
    has_input: *const u8,
    count: usize,
) -> Result<impl Iterator<Item = Option<WalkInput>>> {
    let walk_inputs = inputs(walk_inputs.cast::<MaybeUninit<NcWalkInput>>(), count, "walk_inputs")?;
    let pairs = walk_inputs.iter().zip(inputs(has_input, count, "has_input")?);
    Ok(pairs.map(|(input, &flag)| (flag != 0).then(|| input.assume_init().to_core())))
}

/// Walks each character for one step, with its input if its flag in `has_input` is set.
///
/// A null `gait` stands for the defaults, and a null `slide` for a level floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_characters_walk(
    characters: *mut NcCharacter,
    walk_inputs: *const NcWalkInput,
    has_input: *const u8,
    count: usize,
    gait: *const NcGait,
    seconds: f32,
    slide: NcCollisionQuery,
    user: *mut c_void,
) -> NcStatus {
    guard(|| {
        let (gait, characters) =
            (arguments::config(gait)?, outputs(characters, count, "characters")?.assume_init_mut());
        let core_gait = gait.to_core();
        for ((character, input), index) in
            characters.iter_mut().zip(inputs_if(walk_inputs, has_input, count)?).zip(0..)
        {
            let mut core = character.to_core();
            core.walk(input.as_ref(), &core_gait, seconds, |from, motion| {
                gait.contact(slide, user, index, from, motion)
            });
            *character = NcCharacter::of(core);
        }
        Ok(())
    })
}
