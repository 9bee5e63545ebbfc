//! Options, arrays, tuples and references: their parts one after another.

use super::{BitReader, BitWriter, Codec, Decode, DecodeError, Encode, EncodeError, Layout};

impl<T: Encode + ?Sized> Encode for &T {
    const LAYOUT: Layout = T::LAYOUT;

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        T::encode(self, writer)
    }
}

impl<T: Encode> Encode for Option<T> {
    const LAYOUT: Layout = Layout::named("option").with(T::LAYOUT);

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bool(self.is_some())?;
        self.as_ref().map_or(Ok(()), |value| value.encode(writer))
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    #[inline]
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        reader.read_bool()?.then(|| T::decode(reader)).transpose()
    }
}

impl<'a, T, C: Codec<'a, T>> Codec<'a, Option<T>> for C {
    #[inline]
    fn write(&self, value: &Option<T>, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bool(value.is_some())?;
        value.as_ref().map_or(Ok(()), |value| C::write(self, value, writer))
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'a>) -> Result<Option<T>, DecodeError> {
        reader.read_bool()?.then(|| C::read(self, reader)).transpose()
    }
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    const LAYOUT: Layout = Layout::named("array").with_number(N as u64).with(T::LAYOUT);

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.iter().try_for_each(|item| item.encode(writer))
    }
}

impl<'a, T: Decode<'a>, const N: usize> Decode<'a> for [T; N] {
    #[inline]
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        try_array(|| T::decode(reader))
    }
}

impl<'a, T, C: Codec<'a, T>, const N: usize> Codec<'a, [T; N]> for C {
    #[inline]
    fn write(&self, value: &[T; N], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        value.iter().try_for_each(|item| C::write(self, item, writer))
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'a>) -> Result<[T; N], DecodeError> {
        try_array(|| C::read(self, reader))
    }
}

/// Stands in for `array::try_from_fn`, which is not stable.
#[inline]
fn try_array<T, const N: usize>(
    mut next: impl FnMut() -> Result<T, DecodeError>,
) -> Result<[T; N], DecodeError> {
    let mut items = [const { None }; N];
    for item in &mut items {
        *item = Some(next()?);
    }
    // `map` is not inlined, and its result would come back through memory.
    Ok(std::array::from_fn(|index| items[index].take().expect("the loop filled every item")))
}

macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {$(
        impl<$($part: Encode),*> Encode for ($($part,)*) {
            const LAYOUT: Layout = Layout::named("tuple")$(.with($part::LAYOUT))*;

            #[inline]
            fn encode(&self, _writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                $(self.$index.encode(_writer)?;)*
                Ok(())
            }
        }

        impl<'a, $($part: Decode<'a>),*> Decode<'a> for ($($part,)*) {
            #[inline]
            fn decode(_reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
                Ok(($($part::decode(_reader)?,)*))
            }
        }
    )*};
}
tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
}
