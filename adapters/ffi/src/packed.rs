//! The packed numbers that the city's payloads hold.

use netcore::wire::{Half3, PackedRotation, PackedYaw};

use crate::NcStatus;
use crate::arguments::map;
use crate::status::guard;

/// Packs `count` quaternions, of four floats each: x, y, z, w. Any input gives a valid rotation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_pack_rotations(
    quaternions: *const f32,
    count: usize,
    out: *mut u32,
) -> NcStatus {
    guard(|| map(quaternions.cast(), count, out, |parts| PackedRotation::new(parts).to_bits()))
}

/// Unpacks `count` rotations, into four floats each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_unpack_rotations(
    packed: *const u32,
    count: usize,
    out: *mut f32,
) -> NcStatus {
    guard(|| map(packed, count, out.cast(), |bits| PackedRotation::from_bits(bits).to_array()))
}

/// Packs `count` vectors of three floats as half floats. What is too large is clamped; NaN is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_pack_half3s(
    vectors: *const f32,
    count: usize,
    out: *mut u16,
) -> NcStatus {
    guard(|| map(vectors.cast(), count, out.cast(), |vector| Half3::new(vector).to_bits()))
}

/// Unpacks `count` vectors of three half floats. One that is not finite becomes zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_unpack_half3s(
    packed: *const u16,
    count: usize,
    out: *mut f32,
) -> NcStatus {
    let unpack = |bits| Half3::from_bits(bits).unwrap_or_default().to_array();
    guard(|| map(packed.cast(), count, out.cast(), unpack))
}

/// Packs `count` angles in degrees as 256ths of a turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_pack_yaws(degrees: *const f32, count: usize, out: *mut u8) -> NcStatus {
    guard(|| map(degrees, count, out, |degrees| PackedYaw::from_degrees(degrees).to_bits()))
}

/// Unpacks `count` angles into degrees, from 0 up to 360.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_unpack_yaws(
    packed: *const u8,
    count: usize,
    out: *mut f32,
) -> NcStatus {
    guard(|| map(packed, count, out, |bits| PackedYaw::from_bits(bits).to_degrees()))
}
