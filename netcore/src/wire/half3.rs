use std::fmt;

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use super::shape::{Mirror, Shape};
use super::simd::vectorized;
use super::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout, Record};

const SIGN: u16 = 0x8000;
/// The bits of infinity, which are also those of the exponent.
const INFINITY: u16 = f16::INFINITY.to_bits();

/// A vector of three half-precision floats, in 6 bytes: about three significant digits each.
///
/// It is always finite: parts beyond ±65,504, infinity included, are clamped, and NaN becomes zero.
///
/// ```
/// use netcore::wire::Half3;
///
/// assert_eq!(Half3::new([13.9, f32::NAN, -1e9]).to_array(), [13.8984375, 0.0, -65504.0]);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Half3([u16; 3]);

impl Half3 {
    /// The zero vector.
    pub const ZERO: Self = Self([0; 3]);

    /// The nearest vector to `vector`.
    #[inline]
    pub const fn new(vector: [f32; 3]) -> Self {
        // For a single vector, choosing an instruction at run time costs more than it saves.
        let [x, y, z] = vector;
        Self([to_finite_half(x), to_finite_half(y), to_finite_half(z)])
    }

    /// [`new`](Self::new) for a whole slice, with vector instructions.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn quantize(vectors: &[[f32; 3]], out: &mut [Self]) {
        assert_eq!(vectors.len(), out.len(), "the slices must be equally long");
        let parts = Self::as_parts_mut(out);
        parts.reinterpret_cast_mut::<f16>().convert_from_f32_slice(vectors.as_flattened());
        vectorized(|| parts.iter_mut().for_each(|part| *part = make_finite(*part)));
    }

    /// The exact value.
    #[inline]
    pub fn to_array(self) -> [f32; 3] {
        self.0.map(|part| f16::from_bits(part).to_f32())
    }

    /// The vector of three IEEE 754 binary16 values, unless one is NaN or infinite.
    #[inline]
    pub const fn from_bits(bits: [u16; 3]) -> Option<Self> {
        let [x, y, z] = bits;
        // Adding one to an exponent of all ones carries into the sign's place.
        const EACH: u64 = 0x0001_0001_0001;
        let exponents = (x as u64 | (y as u64) << 16 | (z as u64) << 32) & (INFINITY as u64 * EACH);
        if (exponents + 0x0400 * EACH) & (SIGN as u64 * EACH) == 0 {
            Some(Self(bits))
        } else {
            None
        }
    }

    /// The three IEEE 754 binary16 values, as they go on the wire.
    #[inline]
    pub const fn to_bits(self) -> [u16; 3] {
        self.0
    }

    // A safe cast would need a public marker trait, through which anyone could make a NaN.
    #[allow(unsafe_code)]
    fn as_parts_mut(vectors: &mut [Self]) -> &mut [u16] {
        // SAFETY: `Self` is a transparent wrapper of `[u16; 3]`, and the borrow carries over.
        unsafe { &mut *(std::ptr::from_mut(vectors) as *mut [[u16; 3]]) }.as_flattened_mut()
    }
}

#[inline]
const fn to_finite_half(value: f32) -> u16 {
    make_finite(f16::from_f32_const(value).to_bits())
}

#[inline(always)]
const fn make_finite(half: u16) -> u16 {
    let magnitude = half & !SIGN;
    if magnitude > INFINITY { 0 } else { half - (magnitude == INFINITY) as u16 }
}

impl fmt::Debug for Half3 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Half3").field(&self.to_array()).finish()
    }
}

impl Encode for Half3 {
    const LAYOUT: Layout = Layout::named("half3");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.0.encode(writer)
    }
}

impl Decode<'_> for Half3 {
    #[inline]
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Self::from_bits(Decode::decode(reader)?).ok_or(DecodeError::Invalid("half float"))
    }
}

impl Record for Half3 {
    const SIZE: usize = 6;

    #[allow(unsafe_code)]
    // SAFETY: `Self` is a transparent wrapper of `[u16; 3]`.
    const SHAPE: Shape<Self> =
        unsafe { Shape::new(Mirror::repeat(Some(Mirror::number(2, 0x7f, 0x7b)), 2, 3)) };

    #[inline]
    fn store(&self, bytes: &mut [u8]) -> bool {
        self.0.store(bytes)
    }

    #[inline]
    fn is_valid(bytes: &[u8]) -> bool {
        Self::from_bits(Record::load(bytes)).is_some()
    }

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        Self(Record::load(bytes))
    }
}
