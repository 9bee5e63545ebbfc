//! Shorter formats for integers.

use super::{BitReader, BitWriter, Codec, DecodeError, EncodeError, Layout, ParameterError};

/// `#[wire(varint)]`: an integer in 8 bits for each 7 that it needs.
///
/// Signed values are zigzag-coded, so that small negative ones are short too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varint;

impl Varint {
    /// Stands for this format in a [`Layout`].
    pub const fn layout(&self) -> Layout {
        Layout::named("varint")
    }
}

/// `#[wire(bits = N)]`: an integer in a fixed number of bits, in two's complement if it is signed.
///
/// A value that does not fit is [`EncodeError::OutOfRange`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    count: u32,
}

impl Bits {
    /// A codec of `count` bits, from 1 to 64.
    pub const fn new(count: u32) -> Result<Self, ParameterError> {
        match count {
            1..=64 => Ok(Self { count }),
            _ => Err(ParameterError("`bits` must be from 1 to 64")),
        }
    }

    /// Stands for this format in a [`Layout`].
    pub const fn layout(&self) -> Layout {
        Layout::named("bits").with_number(self.count as u64)
    }

    #[inline]
    const fn spare_bits(self) -> u32 {
        64 - self.count
    }
}

#[inline]
pub(super) fn narrow<T: TryFrom<Wide>, Wide>(wide: Wide) -> Result<T, DecodeError> {
    T::try_from(wide).map_err(|_| DecodeError::Invalid("integer"))
}

macro_rules! integers {
    ($($integer:ident)* => $wide:ident, $to_code:expr, $from_code:expr) => {$(
        impl Codec<'_, $integer> for Varint {
            #[inline]
            fn write(&self, value: &$integer, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                writer.write_varint($to_code($wide::from(*value)))
            }

            #[inline]
            fn read(&self, reader: &mut BitReader<'_>) -> Result<$integer, DecodeError> {
                narrow($from_code(reader.read_varint()?))
            }
        }

        // Shifting up and back down drops the spare bits, and extends the sign if there is one.
        impl Codec<'_, $integer> for Bits {
            #[inline]
            fn write(&self, value: &$integer, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                let wide = $wide::from(*value);
                if wide << self.spare_bits() >> self.spare_bits() != wide {
                    return Err(EncodeError::OutOfRange);
                }
                writer.write_bits(wide as u64, self.count)
            }

            #[inline]
            fn read(&self, reader: &mut BitReader<'_>) -> Result<$integer, DecodeError> {
                let wide = reader.read_bits(self.count)? as $wide;
                narrow(wide << self.spare_bits() >> self.spare_bits())
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 => u64, u64::from, u64::from);
integers!(i8 i16 i32 i64 => i64, zigzag, unzigzag);

#[inline]
const fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

#[inline]
const fn unzigzag(code: u64) -> i64 {
    (code >> 1) as i64 ^ -((code & 1) as i64)
}
