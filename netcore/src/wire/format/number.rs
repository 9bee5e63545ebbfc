use crate::wire::{
    BitReader, BitWriter, Bits, Bounded, Codec, Decode, DecodeError, Encode, EncodeError, Layout,
    Quantizer, Varint,
};

/// The attribute on an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum IntegerCodec {
    /// None: its full width.
    Plain,
    /// `varint`.
    Varint,
    /// `bits`.
    Bits(Bits),
    /// `min` and `max`.
    Bounded(Bounded),
}

/// The attribute on a float.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FloatCodec {
    /// None: its full width.
    Plain,
    /// `min` and `max`.
    Bounded(Bounded),
    /// `min`, `max` and `precision`.
    Quantized(Quantizer),
}

/// Gives an attribute the methods of the codec that it holds.
macro_rules! delegate {
    ($attribute:ident: $($codec:ident, $variant:pat => $value:expr;)*) => {
        impl $attribute {
            pub(super) fn layout(self) -> Option<Layout> {
                match self {
                    Self::Plain => None,
                    $($variant => Some($value.layout()),)*
                }
            }

            pub(super) fn put<T: Encode>(
                self,
                number: T,
                writer: &mut BitWriter<'_>,
            ) -> Result<(), EncodeError>
            where
                $($codec: for<'a> Codec<'a, T>,)*
            {
                match self {
                    Self::Plain => number.encode(writer),
                    $($variant => $value.write(&number, writer),)*
                }
            }

            pub(super) fn take<'a, T: Decode<'a>>(
                self,
                reader: &mut BitReader<'a>,
            ) -> Result<T, DecodeError>
            where
                $($codec: Codec<'a, T>,)*
            {
                match self {
                    Self::Plain => T::decode(reader),
                    $($variant => $value.read(reader),)*
                }
            }
        }
    };
}
delegate! { IntegerCodec:
    Varint, Self::Varint => Varint;
    Bits, Self::Bits(codec) => codec;
    Bounded, Self::Bounded(codec) => codec;
}
delegate! { FloatCodec:
    Bounded, Self::Bounded(codec) => codec;
    Quantizer, Self::Quantized(codec) => codec;
}

macro_rules! integer_types {
    ($($variant:ident $integer:ident)*) => {
        /// The Rust type of an integer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum IntegerType {
            $(#[doc = concat!("`", stringify!($integer), "`.")] $variant,)*
        }

        impl IntegerType {
            pub(super) fn layout(self) -> Layout {
                match self {
                    $(Self::$variant => $integer::LAYOUT,)*
                }
            }

            pub(super) fn put(
                self,
                codec: IntegerCodec,
                number: i128,
                writer: &mut BitWriter<'_>,
            ) -> Result<(), EncodeError> {
                match self {
                    $(Self::$variant => codec.put::<$integer>(narrow(number)?, writer),)*
                }
            }

            pub(super) fn take(
                self,
                codec: IntegerCodec,
                reader: &mut BitReader<'_>,
            ) -> Result<i128, DecodeError> {
                match self {
                    $(Self::$variant => codec.take::<$integer>(reader).map(i128::from),)*
                }
            }
        }
    };
}
integer_types!(U8 u8 U16 u16 U32 u32 U64 u64 I8 i8 I16 i16 I32 i32 I64 i64);

pub(super) fn narrow<T: TryFrom<i128>>(number: i128) -> Result<T, EncodeError> {
    T::try_from(number).map_err(|_| EncodeError::OutOfRange)
}
