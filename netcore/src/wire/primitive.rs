//! The formats that numbers and `bool` have when no attribute chooses another.

use super::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};

impl Encode for bool {
    const LAYOUT: Layout = Layout::named("bool");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bool(*self)
    }
}

impl Decode<'_> for bool {
    #[inline]
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        reader.read_bool()
    }
}

impl Encode for u8 {
    const LAYOUT: Layout = Layout::named("u8");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bits((*self).into(), 8)
    }

    #[inline]
    fn encode_items(items: &[Self], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bytes(items)
    }
}

impl Decode<'_> for u8 {
    #[inline]
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(reader.read_bits(8)? as Self)
    }

    #[inline]
    fn decode_items(count: usize, reader: &mut BitReader<'_>) -> Result<Vec<Self>, DecodeError> {
        reader.read_bytes(count).map(<[u8]>::to_vec)
    }
}

// `usize` and `isize` are left out: their width differs between a server and a browser.
macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl Encode for $integer {
            const LAYOUT: Layout = Layout::named(stringify!($integer));

            #[inline]
            fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                writer.write_bits(*self as u64, Self::BITS)
            }
        }

        impl Decode<'_> for $integer {
            #[inline]
            fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
                Ok(reader.read_bits(Self::BITS)? as Self)
            }
        }
    )*};
}
integers!(u16 u32 u64 i8 i16 i32 i64);

macro_rules! wide_integers {
    ($($integer:ident)*) => {$(
        impl Encode for $integer {
            const LAYOUT: Layout = Layout::named(stringify!($integer));

            #[inline]
            fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                [*self as u64, (*self >> 64) as u64].encode(writer)
            }
        }

        impl Decode<'_> for $integer {
            #[inline]
            fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
                let [low, high] = <[u64; 2]>::decode(reader)?;
                Ok(Self::from(high) << 64 | Self::from(low))
            }
        }
    )*};
}
wide_integers!(u128 i128);

macro_rules! floats {
    ($($float:ident)*) => {$(
        /// Exact. NaN and infinity are [`EncodeError::NotFinite`].
        impl Encode for $float {
            const LAYOUT: Layout = Layout::named(stringify!($float));

            #[inline]
            fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                if !self.is_finite() {
                    return Err(EncodeError::NotFinite);
                }
                self.to_bits().encode(writer)
            }
        }

        impl Decode<'_> for $float {
            #[inline]
            fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
                let value = Self::from_bits(Decode::decode(reader)?);
                if value.is_finite() { Ok(value) } else { Err(DecodeError::Invalid("float")) }
            }
        }
    )*};
}
floats!(f32 f64);
