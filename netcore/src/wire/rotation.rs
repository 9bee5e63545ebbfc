//! Quaternions as their three smallest parts; the largest follows from the length being one.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fmt;

use super::{
    BitReader, BitWriter, Codec, DecodeError, EncodeError, Layout, ParameterError, Record,
};
use crate::Wire;

/// A codec for quaternions `[x, y, z, w]`, with a precision that is chosen at run time.
///
/// The input is normalised. One that cannot be (all zeros, NaN or infinity) becomes the identity.
/// Every code stands for a unit quaternion, which may be the negative of the one sent: the same
/// rotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallestThree {
    part_bits: u32,
}

impl SmallestThree {
    /// A codec with `part_bits`, from 2 to 20, for each of the three parts.
    pub const fn new(part_bits: u32) -> Result<Self, ParameterError> {
        match part_bits {
            2..=20 => Ok(Self { part_bits }),
            _ => Err(ParameterError("a rotation has from 2 to 20 bits for each part")),
        }
    }

    /// Stands for this format in a [`Layout`].
    pub const fn layout(&self) -> Layout {
        Layout::named("smallest_three").with_number(self.part_bits as u64)
    }

    /// The number of bits that a rotation takes.
    #[inline]
    pub const fn bits(&self) -> u32 {
        2 + 3 * self.part_bits
    }

    /// The code of a rotation. The identity's is zero.
    #[inline]
    pub fn quantize(&self, quaternion: [f32; 4]) -> u64 {
        // In `f64`, no square of an `f32` overflows or vanishes.
        let [x, y, z, w] = quaternion.map(f64::from);
        let parts = [w, x, y, z];
        let length = length(parts);
        if !length.is_normal() {
            return 0;
        }
        let larger = |best: usize, next: usize| {
            if parts[next].abs() > parts[best].abs() { next } else { best }
        };
        let largest = (1..4).fold(0, larger);
        let scale = (self.steps_per_unit() / length).copysign(parts[largest]);
        (0..3).fold(largest as u64, |code, slot| {
            let steps = parts[(largest + 1 + slot) % 4] * scale;
            let rounded = (steps + 0.5f64.copysign(steps)) as i64;
            code | (rounded as u64 & !(u64::MAX << self.part_bits)) << self.offset_bits(slot)
        })
    }

    /// The unit quaternion that the low [`bits`](Self::bits) of `code` stand for.
    #[inline]
    pub fn dequantize(&self, code: u64) -> [f32; 4] {
        let largest = (code & 3) as usize;
        let spare_bits = 64 - self.part_bits;
        let mut parts = [0.0; 4];
        for slot in 0..3 {
            let steps = ((code >> self.offset_bits(slot) << spare_bits) as i64) >> spare_bits;
            parts[(largest + 1 + slot) % 4] = steps as f64 / self.steps_per_unit();
        }
        // No sender makes three parts longer than one, but a peer may.
        let three_length = length(parts);
        parts[largest] = (1.0 - three_length * three_length).max(0.0).sqrt();
        let [w, x, y, z] = parts.map(|part| (part / three_length.max(1.0)) as f32);
        [x, y, z, w]
    }

    /// No part but the largest can be over 1/√2, so that is where the highest step lies.
    #[inline]
    fn steps_per_unit(self) -> f64 {
        f64::from((1 << (self.part_bits - 1)) - 1) / FRAC_1_SQRT_2
    }

    #[inline]
    fn offset_bits(self, slot: usize) -> u32 {
        2 + slot as u32 * self.part_bits
    }
}

#[inline]
fn length(parts: [f64; 4]) -> f64 {
    parts.iter().map(|part| part * part).sum::<f64>().sqrt()
}

impl Codec<'_, [f32; 4]> for SmallestThree {
    #[inline]
    fn write(&self, value: &[f32; 4], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bits(self.quantize(*value), self.bits())
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'_>) -> Result<[f32; 4], DecodeError> {
        Ok(self.dequantize(reader.read_bits(self.bits())?))
    }
}

/// A rotation in 32 bits, off by at most 0.28°: [`SmallestThree`] with 10 bits for each part.
///
/// The input is normalised. One that cannot be (all zeros, NaN or infinity) becomes the identity.
///
/// ```
/// use netcore::wire::PackedRotation;
///
/// assert_eq!(PackedRotation::new([0.0, 7.0, 0.0, 0.0]).to_array(), [0.0, 1.0, 0.0, 0.0]);
/// assert_eq!(PackedRotation::new([0.0; 4]), PackedRotation::IDENTITY);
/// ```
#[derive(Wire, Record, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PackedRotation {
    smallest_three: u32,
}

impl PackedRotation {
    /// No rotation, which is also the default.
    pub const IDENTITY: Self = Self::from_bits(0);

    const CODEC: SmallestThree = SmallestThree { part_bits: 10 };

    /// Packs a quaternion `[x, y, z, w]`.
    #[inline]
    pub fn new(quaternion: [f32; 4]) -> Self {
        Self::from_bits(Self::CODEC.quantize(quaternion) as u32)
    }

    /// A turn about the y axis, which carries +z towards +x.
    #[inline]
    pub fn from_yaw_degrees(degrees: f32) -> Self {
        let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
        Self::new([0.0, sine, 0.0, cosine])
    }

    /// The unit quaternion `[x, y, z, w]`.
    #[inline]
    pub fn to_array(self) -> [f32; 4] {
        Self::CODEC.dequantize(self.smallest_three.into())
    }

    /// The heading of the rotated +z axis, from +z towards +x, from 0 up to 360.
    #[inline]
    pub fn to_yaw_degrees(self) -> f32 {
        let [x, y, z, w] = self.to_array();
        let degrees = f32::atan2(2.0 * (x * z + w * y), 1.0 - 2.0 * (x * x + y * y)).to_degrees();
        (degrees + 360.0) % 360.0
    }

    /// The rotation with this code. Every code is valid.
    #[inline]
    pub const fn from_bits(smallest_three: u32) -> Self {
        Self { smallest_three }
    }

    /// The code, as it goes on the wire.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.smallest_three
    }
}

impl fmt::Debug for PackedRotation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PackedRotation").field(&self.to_array()).finish()
    }
}
