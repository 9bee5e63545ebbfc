use super::{BitReader, BitWriter, DecodeError, EncodeError, list};

/// A value that can be written to the wire.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no wire format",
    label = "cannot be sent",
    note = "add `#[derive(Wire)]` to the type, or `#[wire(with = path)]` or `#[wire(skip)]` to the field"
)]
pub trait Encode {
    /// Stands for the type's wire format when two builds compare their messages.
    const LAYOUT: Layout;

    /// Appends the value to `writer`.
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError>;

    /// Writes the items of a list. It lets `u8` make a byte run of them.
    #[doc(hidden)]
    #[inline]
    fn encode_items(items: &[Self], writer: &mut BitWriter<'_>) -> Result<(), EncodeError>
    where
        Self: Sized,
    {
        list::write_items(items, writer, Self::encode)
    }
}

/// A value that can be read from the wire, and may borrow from the bytes for `'a`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no wire format",
    label = "cannot be received",
    note = "add `#[derive(Wire)]` to the type, or `#[wire(with = path)]` or `#[wire(skip)]` to the field"
)]
pub trait Decode<'a>: Sized {
    /// Reads and validates one value. The bytes come from a peer: none may cause a panic.
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError>;

    /// Reads what [`Encode::encode_items`] wrote.
    #[doc(hidden)]
    #[inline]
    fn decode_items(count: usize, reader: &mut BitReader<'a>) -> Result<Vec<Self>, DecodeError> {
        list::read_items(count, reader, Self::decode)
    }
}

/// A wire format for `T` other than its own, with parameters that may be chosen at run time.
///
/// Each `#[wire(..)]` attribute stands for one of these. A codec for `T` also serves `Option<T>`
/// and `[T; N]`, so a codec for floats is one for vectors.
#[diagnostic::on_unimplemented(
    message = "this `#[wire(..)]` attribute does not apply to `{T}`",
    label = "the attribute does not fit this type",
    note = "`varint` and `bits` are for integers, `precision` is for floats, `min` and `max` are for both, and `max_len` is for strings and lists"
)]
pub trait Codec<'a, T> {
    /// Appends `value` to `writer`.
    fn write(&self, value: &T, writer: &mut BitWriter<'_>) -> Result<(), EncodeError>;

    /// Reads and validates one value.
    fn read(&self, reader: &mut BitReader<'a>) -> Result<T, DecodeError>;
}

/// Writes `value` to the front of `buffer`, and returns the bytes that it took.
#[inline]
pub fn encode<'a, T: Encode + ?Sized>(
    value: &T,
    buffer: &'a mut [u8],
) -> Result<&'a [u8], EncodeError> {
    let mut writer = BitWriter::new(buffer);
    value.encode(&mut writer)?;
    Ok(writer.finish())
}

/// Runs `write` on `buffer` from `start`, with more room each time until that is `limit_bytes`.
#[inline]
pub(crate) fn encode_growing(
    buffer: &mut Vec<u8>,
    start: usize,
    limit_bytes: usize,
    mut write: impl FnMut(&mut BitWriter<'_>) -> Result<(), EncodeError>,
) -> Result<&[u8], EncodeError> {
    loop {
        let room_bytes = (buffer.len() - start).min(limit_bytes);
        let mut writer = BitWriter::new(&mut buffer[start..][..room_bytes]);
        match write(&mut writer) {
            Ok(()) => {
                let length = writer.finish().len();
                return Ok(&buffer[start..][..length]);
            }
            Err(EncodeError::BufferFull) if room_bytes < limit_bytes => {
                buffer.resize(start + (room_bytes * 4).max(256).min(limit_bytes), 0);
            }
            Err(error) => return Err(error),
        }
    }
}

/// Reads a value that must take up all of `bytes`.
#[inline]
pub fn decode<'a, T: Decode<'a>>(bytes: &'a [u8]) -> Result<T, DecodeError> {
    let mut reader = BitReader::new(bytes);
    let value = T::decode(&mut reader)?;
    reader.finish()?;
    Ok(value)
}

/// A hash of a wire format, made at compile time.
///
/// It catches builds that disagree by accident. It is FNV-1a, and no defence against a liar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout(u64);

impl Layout {
    /// Starts from a name for the format, such as `"u16"`.
    pub const fn named(name: &str) -> Self {
        Self(0xcbf2_9ce4_8422_2325).with_name(name)
    }

    /// Adds a name, such as a field's.
    pub const fn with_name(self, name: &str) -> Self {
        self.with_number(name.len() as u64).with_bytes(name.as_bytes())
    }

    /// Adds a parameter, such as a limit or a number of bits.
    pub const fn with_number(self, number: u64) -> Self {
        self.with_bytes(&number.to_le_bytes())
    }

    /// Adds the layout of a part.
    pub const fn with(self, part: Self) -> Self {
        self.with_number(part.0)
    }

    /// The hash itself.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    #[cfg(feature = "capture")]
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    const fn with_bytes(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            bytes = rest;
        }
        self
    }
}
