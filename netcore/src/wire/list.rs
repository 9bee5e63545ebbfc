//! Strings, byte runs and lists: a length, checked against a limit, then the items.

use super::{BitReader, BitWriter, Codec, Decode, DecodeError, Encode, EncodeError, Layout};

/// The most bytes in a string, or items in a list, whose field has no `#[wire(max_len = N)]`.
pub const DEFAULT_MAX_LEN: usize = 4096;

/// `#[wire(max_len = N)]`: a string of at most `N` bytes, or a list of at most `N` items.
///
/// A longer one is [`EncodeError::TooLong`]; nothing is ever cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxLen(pub usize);

impl MaxLen {
    const DEFAULT: Self = Self(DEFAULT_MAX_LEN);

    /// Stands for this format in a [`Layout`].
    pub const fn layout(&self) -> Layout {
        Layout::named("max_len").with_number(self.0 as u64)
    }

    #[inline]
    pub(super) fn write_length(
        self,
        length: usize,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        if length > self.0 {
            return Err(EncodeError::TooLong { length, limit: self.0 });
        }
        writer.write_varint(length as u64)
    }

    #[inline]
    pub(super) fn read_length(self, reader: &mut BitReader<'_>) -> Result<usize, DecodeError> {
        let length = usize::try_from(reader.read_varint()?).ok();
        length.filter(|&length| length <= self.0).ok_or(DecodeError::Invalid("length"))
    }

    #[inline]
    fn write_list<T: Encode>(
        self,
        items: &[T],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        self.write_length(items.len(), writer)?;
        T::encode_items(items, writer)
    }
}

impl<'a> Codec<'a, &'a [u8]> for MaxLen {
    #[inline]
    fn write(&self, value: &&[u8], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.write_list(value, writer)
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'a>) -> Result<&'a [u8], DecodeError> {
        let length = self.read_length(reader)?;
        reader.read_bytes(length)
    }
}

impl<'a> Codec<'a, &'a str> for MaxLen {
    #[inline]
    fn write(&self, value: &&str, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.write_list(value.as_bytes(), writer)
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'a>) -> Result<&'a str, DecodeError> {
        str::from_utf8(self.read(reader)?).map_err(|_| DecodeError::Invalid("UTF-8"))
    }
}

impl Codec<'_, String> for MaxLen {
    #[inline]
    fn write(&self, value: &String, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.write_list(value.as_bytes(), writer)
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'_>) -> Result<String, DecodeError> {
        Codec::<&str>::read(self, reader).map(str::to_owned)
    }
}

impl<'a, T: Encode + Decode<'a>> Codec<'a, Vec<T>> for MaxLen {
    #[inline]
    fn write(&self, value: &Vec<T>, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.write_list(value, writer)
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'a>) -> Result<Vec<T>, DecodeError> {
        T::decode_items(self.read_length(reader)?, reader)
    }
}

/// `max_len` beside another attribute: a limited list whose items use the codec `C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListOf<C>(pub MaxLen, pub C);

impl<'a, T, C: Codec<'a, T>> Codec<'a, Vec<T>> for ListOf<C> {
    #[inline]
    fn write(&self, value: &Vec<T>, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.0.write_length(value.len(), writer)?;
        write_items(value, writer, |item, writer| self.1.write(item, writer))
    }

    #[inline]
    fn read(&self, reader: &mut BitReader<'a>) -> Result<Vec<T>, DecodeError> {
        read_items(self.0.read_length(reader)?, reader, |reader| self.1.read(reader))
    }
}

/// Gives an item of no bits one zero bit, so that a peer pays for every item that it makes us hold.
#[inline]
pub(super) fn write_items<T>(
    items: &[T],
    writer: &mut BitWriter<'_>,
    write_item: impl Fn(&T, &mut BitWriter<'_>) -> Result<(), EncodeError>,
) -> Result<(), EncodeError> {
    for item in items {
        let start_bits = writer.bits_written();
        write_item(item, writer)?;
        if writer.bits_written() == start_bits {
            writer.write_bool(false)?;
        }
    }
    Ok(())
}

#[inline]
pub(super) fn read_items<'a, T>(
    count: usize,
    reader: &mut BitReader<'a>,
    read_item: impl Fn(&mut BitReader<'a>) -> Result<T, DecodeError>,
) -> Result<Vec<T>, DecodeError> {
    if count > reader.bits_left() {
        return Err(DecodeError::CutShort);
    }
    // The count is only a claim: reserve no more memory than the input has, and grow from there.
    let justified_count = reader.bits_left() / 8 / size_of::<T>().max(1);
    let mut items = Vec::with_capacity(count.min(justified_count));
    for _ in 0..count {
        let bits_before = reader.bits_left();
        items.push(read_item(reader)?);
        if reader.bits_left() == bits_before && reader.read_bool()? {
            return Err(DecodeError::Invalid("padding"));
        }
    }
    Ok(items)
}

impl<T: Encode> Encode for [T] {
    const LAYOUT: Layout = Layout::named("list").with(T::LAYOUT);

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        MaxLen::DEFAULT.write_list(self, writer)
    }
}

impl<T: Encode> Encode for Vec<T> {
    const LAYOUT: Layout = <[T]>::LAYOUT;

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.as_slice().encode(writer)
    }
}

impl Encode for str {
    const LAYOUT: Layout = Layout::named("string");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.as_bytes().encode(writer)
    }
}

impl Encode for String {
    const LAYOUT: Layout = str::LAYOUT;

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.as_str().encode(writer)
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    #[inline]
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        T::decode_items(MaxLen::DEFAULT.read_length(reader)?, reader)
    }
}

macro_rules! decode_with_default_limit {
    ($($run:ty),*) => {$(
        impl<'a> Decode<'a> for $run {
            #[inline]
            fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
                MaxLen::DEFAULT.read(reader)
            }
        }
    )*};
}
decode_with_default_limit!(&'a [u8], &'a str, String);
