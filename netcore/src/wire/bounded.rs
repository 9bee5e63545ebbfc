use super::integer::narrow;
use super::{
    BitReader, BitWriter, Codec, Decode, DecodeError, Encode, EncodeError, Layout, ParameterError,
};

/// `#[wire(min = .., max = ..)]`: an exact number that a receiver can trust to be in range.
///
/// An integer takes only the bits that its range needs, and one outside it is
/// [`EncodeError::OutOfRange`]. A float keeps its full width and is clamped, since rounding alone
/// can carry it past a bound; NaN and infinity are [`EncodeError::NotFinite`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounded {
    pub(super) min: f64,
    pub(super) max: f64,
    lowest_integer: i64,
    highest_integer: i64,
}

impl Bounded {
    /// A codec for `min..=max`. Both must be within the range of `f32`.
    pub const fn new(min: f64, max: f64) -> Result<Self, ParameterError> {
        if !((min as f32).is_finite() && (max as f32).is_finite()) {
            return Err(ParameterError("`min` and `max` must be finite, and fit in an `f32`"));
        }
        if min >= max {
            return Err(ParameterError("`min` must be less than `max`"));
        }
        let (lowest_integer, highest_integer) = (min.ceil() as i64, max.floor() as i64);
        Ok(Self { min, max, lowest_integer, highest_integer })
    }

    /// Stands for this format in a [`Layout`].
    pub const fn layout(&self) -> Layout {
        Layout::named("bounded").with_number(self.min.to_bits()).with_number(self.max.to_bits())
    }

    #[inline]
    const fn integer_bits(&self) -> u32 {
        u64::BITS - self.highest_integer.abs_diff(self.lowest_integer).leading_zeros()
    }

    #[inline]
    fn write_integer(&self, value: i128, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        if value < self.lowest_integer.into() || value > self.highest_integer.into() {
            return Err(EncodeError::OutOfRange);
        }
        writer.write_bits(value.abs_diff(self.lowest_integer.into()) as u64, self.integer_bits())
    }

    #[inline]
    fn read_integer(&self, reader: &mut BitReader<'_>) -> Result<i64, DecodeError> {
        let value =
            self.lowest_integer.checked_add_unsigned(reader.read_bits(self.integer_bits())?);
        value.filter(|&value| value <= self.highest_integer).ok_or(DecodeError::Invalid("integer"))
    }
}

macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl Codec<'_, $integer> for Bounded {
            #[inline]
            fn write(&self, value: &$integer, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                self.write_integer((*value).into(), writer)
            }

            #[inline]
            fn read(&self, reader: &mut BitReader<'_>) -> Result<$integer, DecodeError> {
                narrow(self.read_integer(reader)?)
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 i8 i16 i32 i64);

macro_rules! floats {
    ($($float:ident)*) => {$(
        impl Codec<'_, $float> for Bounded {
            #[inline]
            fn write(&self, value: &$float, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                if !value.is_finite() {
                    return Err(EncodeError::NotFinite);
                }
                value.clamp(self.min as $float, self.max as $float).encode(writer)
            }

            #[inline]
            fn read(&self, reader: &mut BitReader<'_>) -> Result<$float, DecodeError> {
                let value = $float::decode(reader)?;
                let in_range = (self.min as $float..=self.max as $float).contains(&value);
                if in_range { Ok(value) } else { Err(DecodeError::Invalid("float")) }
            }
        }
    )*};
}
floats!(f32 f64);
