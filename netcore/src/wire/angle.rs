//! Angles as a fraction of a turn.

use std::f32::consts::TAU;

use super::Record;
use super::simd::vectorized;
use crate::Wire;

/// A heading in 8 bits: steps of about 1.4°, so off by at most 0.71°.
///
/// Any finite angle is taken modulo a turn. NaN and infinity become zero.
///
/// ```
/// use netcore::wire::PackedYaw;
///
/// assert_eq!(PackedYaw::from_degrees(-90.3).to_degrees(), 270.0);
/// ```
#[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PackedYaw {
    turn_256ths: u8,
}

/// An angle in 16 bits: steps of about 0.0055°.
///
/// Any finite angle is taken modulo a turn. NaN and infinity become zero.
#[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Angle16 {
    turn_65536ths: u16,
}

/// Rounds `turns` to a step, and returns a number whose low bits are that step modulo a turn.
///
/// It has no branch and no call, so a loop over it is vectorised.
#[inline(always)]
fn nearest_step(turns: f32, steps_per_turn: f32) -> u32 {
    /// From here on, an `f32` is too coarse to give a direction.
    const MAX_TURNS: f32 = (1 << 22) as f32;
    /// Adding this rounds a smaller number to an integer, and leaves it in the low bits.
    const ROUNDER: f32 = 3.0 * MAX_TURNS;

    let turns = if turns.abs() < MAX_TURNS { turns } else { 0.0 };
    let fraction = turns - ((turns + ROUNDER) - ROUNDER);
    (fraction * steps_per_turn + ROUNDER).to_bits()
}

macro_rules! angle {
    ($angle:ident, $field:ident: $bits:ident) => {
        impl $angle {
            const STEPS_PER_TURN: f32 = (1u32 << $bits::BITS) as f32;

            /// The step nearest to an angle in degrees.
            #[inline]
            pub fn from_degrees(degrees: f32) -> Self {
                Self::from_turns(degrees * (1.0 / 360.0))
            }

            /// The step nearest to an angle in radians.
            #[inline]
            pub fn from_radians(radians: f32) -> Self {
                Self::from_turns(radians * (1.0 / TAU))
            }

            /// [`from_degrees`](Self::from_degrees) for a whole slice, with vector instructions.
            ///
            /// # Panics
            /// If the slices differ in length.
            pub fn quantize_degrees(degrees: &[f32], out: &mut [Self]) {
                Self::quantize(degrees, out, Self::from_degrees);
            }

            /// [`from_radians`](Self::from_radians) for a whole slice, with vector instructions.
            ///
            /// # Panics
            /// If the slices differ in length.
            pub fn quantize_radians(radians: &[f32], out: &mut [Self]) {
                Self::quantize(radians, out, Self::from_radians);
            }

            /// The angle in degrees, from 0 up to 360.
            #[inline]
            pub const fn to_degrees(self) -> f32 {
                self.$field as f32 * (360.0 / Self::STEPS_PER_TURN)
            }

            /// The angle in radians, from 0 up to 2π.
            #[inline]
            pub const fn to_radians(self) -> f32 {
                self.$field as f32 * (TAU / Self::STEPS_PER_TURN)
            }

            /// The angle of this many steps.
            #[inline]
            pub const fn from_bits($field: $bits) -> Self {
                Self { $field }
            }

            /// The number of steps, as it goes on the wire.
            #[inline]
            pub const fn to_bits(self) -> $bits {
                self.$field
            }

            #[inline(always)]
            fn from_turns(turns: f32) -> Self {
                Self::from_bits(nearest_step(turns, Self::STEPS_PER_TURN) as $bits)
            }

            #[inline]
            fn quantize(angles: &[f32], out: &mut [Self], convert: impl Fn(f32) -> Self) {
                assert_eq!(angles.len(), out.len(), "the slices must be equally long");
                vectorized(|| {
                    for (out, &angle) in out.iter_mut().zip(angles) {
                        *out = convert(angle);
                    }
                });
            }
        }
    };
}
angle!(PackedYaw, turn_256ths: u8);
angle!(Angle16, turn_65536ths: u16);
