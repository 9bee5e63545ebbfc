//! How a character leans, and what it or its camera sees.

use std::ffi::c_void;
use std::mem::offset_of;

use netcore::character::{EyeRay, Orbit, OrbitCamera, Tilt};
use netcore::hit::Ray;
use netcore::wire::{Angle16, PackedRotation};

use super::character::inputs_if;
use super::{NcCharacter, NcWalkInput};
use crate::arguments::{config, inputs, map, outputs, tagged_structs, write_defaults};
use crate::handle::with;
use crate::hit::cast;
use crate::status::guard;
use crate::{NcEnvironment, NcPose, NcProtocol, NcStatus, NcType};

/// The predicted component `NcTilt`.
pub const NC_COMPONENT_TILT: u32 = 0x8004;
/// The predicted component `NcOrbitCamera`.
pub const NC_COMPONENT_ORBIT_CAMERA: u32 = 0x8005;

/// The lean of a character's body, beyond its yaw. Its prefab needs `NC_MOTION_FULL`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTilt {
    /// A quaternion in the world's space, applied after the yaw.
    pub rotation: [f32; 4],
}

/// A camera that circles a character. It is predicted, so the server knows what the player aims along.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcOrbitCamera {
    /// Which way it looks.
    pub yaw_degrees: f32,
    /// How far above the level it looks.
    pub pitch_degrees: f32,
    /// How far behind the pivot it is now.
    pub distance_m: f32,
}

/// How such a camera moves. Both sides must use the same. Start from `nc_orbit_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcOrbit {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How far above the feet the point is that it looks at. Default: 1.5.
    pub pivot_height_m: f32,
    /// From the pivot, when nothing is in the way. Default: 4.
    pub distance_m: f32,
    /// How far it stays in front of what is in the way. Default: 0.2.
    pub clearance_m: f32,
    /// How fast it backs off once the way is clear. Default: 6.
    pub return_speed_m_s: f32,
    /// How far down it may look. Default: -80.
    pub min_pitch_degrees: f32,
    /// How far up. Default: 60.
    pub max_pitch_degrees: f32,
}

/// Where an eye or a camera is, and which way it looks.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcEye {
    /// That of a camera that looks along its own +z.
    pub pose: NcPose,
    /// That way, of length 1.
    pub direction: [f32; 3],
}

tagged_structs! {
    NcOrbit..=max_pitch_degrees = {
        let core = Orbit::default();
        Self {
            struct_size: 0,
            pivot_height_m: core.pivot_height_m,
            distance_m: core.distance_m,
            clearance_m: core.clearance_m,
            return_speed_m_s: core.return_speed_m_s,
            min_pitch_degrees: core.min_pitch_degrees,
            max_pitch_degrees: core.max_pitch_degrees,
        }
    };
}

impl NcOrbit {
    fn to_core(self) -> Orbit {
        let mut core = Orbit::default();
        (core.pivot_height_m, core.distance_m) = (self.pivot_height_m, self.distance_m);
        (core.clearance_m, core.return_speed_m_s) = (self.clearance_m, self.return_speed_m_s);
        (core.min_pitch_degrees, core.max_pitch_degrees) =
            (self.min_pitch_degrees, self.max_pitch_degrees);
        core
    }
}

impl NcOrbitCamera {
    fn to_core(self) -> OrbitCamera {
        let [yaw, pitch] = [self.yaw_degrees, self.pitch_degrees].map(Angle16::from_degrees);
        OrbitCamera { yaw, pitch, distance_m: self.distance_m }
    }
}

fn eye(ray: EyeRay) -> NcEye {
    NcEye { pose: ray.pose().into(), direction: ray.direction() }
}

/// Adds the components of tilts, orbit cameras, platforms and footings.
///
/// Together with `nc_protocol_add_character`, it matches `character::register` in Rust.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_add_character_parts(protocol: *mut NcProtocol) -> NcStatus {
    with(protocol, |builder| {
        builder.definitions.add_library_component::<Tilt, NcTilt>(&[(NcType::Rotation, 0, 0)])?;
        builder.definitions.add_library_component::<OrbitCamera, NcOrbitCamera>(&[
            (NcType::Angle, offset_of!(NcOrbitCamera, yaw_degrees), 0),
            (NcType::Angle, offset_of!(NcOrbitCamera, pitch_degrees), 0),
            (NcType::F32, offset_of!(NcOrbitCamera, distance_m), 0),
        ])?;
        super::platform::add_components(&mut builder.definitions)
    })
}

/// Gives the least lean that points a body's up along each of `count` vectors of three floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_tilts_towards(
    ups: *const f32,
    count: usize,
    out: *mut NcTilt,
) -> NcStatus {
    guard(|| {
        map(ups.cast(), count, out, |up| NcTilt { rotation: Tilt::towards(up).rotation.to_array() })
    })
}

/// Gives each character's pose, with its tilt unless `tilts` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_characters_poses(
    characters: *const NcCharacter,
    tilts: *const NcTilt,
    count: usize,
    out: *mut NcPose,
) -> NcStatus {
    guard(|| {
        let mut tilts = inputs(tilts, if tilts.is_null() { 0 } else { count }, "tilts")?.iter();
        map(characters, count, out, |character| {
            let tilt =
                tilts.next().map(|tilt| Tilt { rotation: PackedRotation::new(tilt.rotation) });
            let core = character.to_core();
            tilt.map_or_else(|| core.pose(), |tilt| core.tilted_pose(&tilt)).into()
        })
    })
}

/// Gives what each character sees in first person, from this far above its feet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_characters_eyes(
    characters: *const NcCharacter,
    count: usize,
    eye_height_m: f32,
    out: *mut NcEye,
) -> NcStatus {
    guard(|| {
        map(characters, count, out, |character| eye(character.to_core().eye_ray(eye_height_m)))
    })
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_orbit_default(out: *mut NcOrbit, size: usize) -> NcStatus {
    write_defaults(out, size)
}

/// Has each camera follow its character for one step, and stay out of walls. `orbit` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_cameras_follow(
    cameras: *mut NcOrbitCamera,
    characters: *const NcCharacter,
    walk_inputs: *const NcWalkInput,
    has_input: *const u8,
    count: usize,
    orbit: *const NcOrbit,
    seconds: f32,
    environment: NcEnvironment,
    user: *mut c_void,
) -> NcStatus {
    guard(|| {
        let (orbit, cameras) =
            (config(orbit)?.to_core(), outputs(cameras, count, "cameras")?.assume_init_mut());
        let followed = inputs(characters, count, "characters")?.iter().zip(inputs_if(
            walk_inputs,
            has_input,
            count,
        )?);
        for (camera, (character, input)) in cameras.iter_mut().zip(followed) {
            let mut core = camera.to_core();
            core.follow(
                character.position,
                input.as_ref(),
                &orbit,
                seconds,
                |origin, way, range_m| cast(environment, user, &Ray::new(origin, way, range_m)),
            );
            *camera = NcOrbitCamera {
                yaw_degrees: core.yaw.to_degrees(),
                pitch_degrees: core.pitch.to_degrees(),
                distance_m: core.distance_m,
            };
        }
        Ok(())
    })
}

/// Gives what each camera sees, with its character's feet at three floats of `feet`. `orbit` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_cameras_eyes(
    cameras: *const NcOrbitCamera,
    feet: *const f32,
    count: usize,
    orbit: *const NcOrbit,
    out: *mut NcEye,
) -> NcStatus {
    guard(|| {
        let (orbit, feet) = (config(orbit)?.to_core(), inputs(feet.cast(), count, "feet")?);
        let pairs = inputs(cameras, count, "cameras")?.iter().zip(feet);
        for ((camera, &feet), slot) in pairs.zip(outputs(out, count, "out")?) {
            slot.write(eye(camera.to_core().eye_ray(feet, &orbit)));
        }
        Ok(())
    })
}
