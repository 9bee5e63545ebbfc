//! Moves values between the wire and wherever a binding keeps them, without allocating.

use super::number::narrow;
use super::{Format, IntegerCodec, IntegerType, or_default};
use crate::wire::{
    Angle16, BitReader, BitWriter, Codec, Decode, DecodeError, Encode, EncodeError, Half3,
    PackedRotation, PackedYaw,
};

/// A list of these is a run of bytes, which starts on a byte boundary.
const BYTE: Format = Format::Integer(IntegerType::U8, IntegerCodec::Plain);

/// A simple value, or what comes before the parts of a compound one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Item<'a> {
    /// A flag, or whether an option has a value.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A float, or an angle in degrees.
    Float(f64),
    /// `[x, y, z]`.
    Vector([f32; 3]),
    /// `[x, y, z, w]`.
    Rotation([f32; 4]),
    /// A string.
    Text(&'a str),
    /// A run of bytes.
    Bytes(&'a [u8]),
    /// The length of a list. One from a peer is at most the number of bits that it sent.
    Count(usize),
    /// The place of a variant in its enum.
    Variant(usize),
}

/// Holds a value to be written. Its items are asked for in the order of the wire.
pub trait Source {
    /// Where a value or a part of one is, such as an offset. A plain sequence of items needs only `()`.
    type Place;

    /// The place of a part of the value at `whole`.
    fn part(&mut self, whole: &Self::Place, format: &Format, index: usize) -> Self::Place;

    /// The item that `format` calls for. Any other kind is [`EncodeError::Mismatch`].
    fn get(&mut self, place: &Self::Place, format: &Format) -> Result<Item<'_>, EncodeError>;
}

/// Takes a value that is being read. After an error it may hold some of the value.
pub trait Sink<'a> {
    /// As [`Source::Place`].
    type Place;

    /// The place of a part of the value at `whole`.
    fn part(&mut self, whole: &Self::Place, format: &Format, index: usize) -> Self::Place;

    /// Takes a valid item, or refuses one that it has no room for.
    fn put(
        &mut self,
        place: &Self::Place,
        format: &Format,
        item: Item<'a>,
    ) -> Result<(), DecodeError>;
}

impl Format {
    /// Writes the value that `source` has at `place`.
    pub fn write<S: Source>(
        &self,
        source: &mut S,
        place: &S::Place,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let head = match self {
            Self::Array(..) | Self::Struct(_) => None,
            _ => {
                let item = source.get(place, self)?;
                self.write_item(item, writer)?;
                number_of(item)
            }
        };
        for (index, format) in self.parts(head) {
            let (part, start_bits) = (source.part(place, self, index), writer.bits_written());
            format.write(source, &part, writer)?;
            if matches!(self, Self::List(..)) && writer.bits_written() == start_bits {
                writer.write_bool(false)?;
            }
        }
        Ok(())
    }

    /// Reads and validates a value, and puts it into `sink` at `place`.
    pub fn read<'a, S: Sink<'a>>(
        &self,
        sink: &mut S,
        place: &S::Place,
        reader: &mut BitReader<'a>,
    ) -> Result<(), DecodeError> {
        let item = self.read_item(reader)?;
        item.map_or(Ok(()), |item| sink.put(place, self, item))?;
        for (index, format) in self.parts(item.and_then(number_of)) {
            let (part, bits_before) = (sink.part(place, self, index), reader.bits_left());
            format.read(sink, &part, reader)?;
            if matches!(self, Self::List(..))
                && reader.bits_left() == bits_before
                && reader.read_bool()?
            {
                return Err(DecodeError::Invalid("padding"));
            }
        }
        Ok(())
    }

    /// The parts that follow a valid item with this number.
    fn parts(&self, head: Option<usize>) -> impl Iterator<Item = (usize, &Self)> {
        let head = head.unwrap_or(0);
        let (repeated, fields) = match self {
            Self::Option(item) | Self::List(item, _) | Self::Records(item) => {
                (Some((item, head)), &[][..])
            }
            Self::Array(item, count) => (Some((item, *count)), &[][..]),
            Self::Struct(fields) => (None, &fields[..]),
            Self::Enum(variants) => (None, &variants[head].1[..]),
            _ => (None, &[][..]),
        };
        let repeated =
            repeated.into_iter().flat_map(|(item, count)| std::iter::repeat_n(&**item, count));
        repeated.chain(fields.iter().map(|(_, format)| format)).enumerate()
    }

    fn write_item(&self, item: Item<'_>, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        match (self, item) {
            (Self::Bool | Self::Option(_), Item::Bool(flag)) => flag.encode(writer),
            (Self::Integer(integer, codec), Item::Integer(number)) => {
                integer.put(*codec, number, writer)
            }
            (Self::F32(codec), Item::Float(number)) => codec.put(number as f32, writer),
            (Self::F64(codec), Item::Float(number)) => codec.put(number, writer),
            (Self::Text(limit), Item::Text(text)) => or_default(*limit).write(&text, writer),
            (Self::Bytes(limit), Item::Bytes(bytes)) => or_default(*limit).write(&bytes, writer),
            (Self::Half3, Item::Vector(vector)) => Half3::new(vector).encode(writer),
            (Self::PackedYaw, Item::Float(degrees)) => {
                PackedYaw::from_degrees(degrees as f32).encode(writer)
            }
            (Self::Angle16, Item::Float(degrees)) => {
                Angle16::from_degrees(degrees as f32).encode(writer)
            }
            (Self::PackedRotation, Item::Rotation(parts)) => {
                PackedRotation::new(parts).encode(writer)
            }
            (Self::Flags(count), Item::Integer(bits)) => match narrow::<u8>(bits)? {
                bits if bits.unbounded_shr(*count) == 0 => bits.encode(writer),
                _ => Err(EncodeError::OutOfRange),
            },
            (Self::Counter(_), Item::Integer(number)) => narrow::<u32>(number)?.encode(writer),
            (Self::Id { min, .. }, Item::Integer(id)) => match narrow(id)? {
                id if id >= *min => writer.write_varint(id),
                _ => Err(EncodeError::OutOfRange),
            },
            (Self::List(item, limit), Item::Count(count)) => {
                or_default(*limit).write_length(count, writer)?;
                if **item == BYTE { writer.write_bytes(&[]) } else { Ok(()) }
            }
            (Self::Records(_), Item::Count(count)) => {
                writer.write_varint(count as u64)?;
                writer.write_bytes(&[])
            }
            (Self::Enum(variants), Item::Variant(index)) if index < variants.len() => {
                writer.write_bits(index as u64, tag_bits(variants.len()))
            }
            (Self::Enum(_), Item::Variant(_)) => Err(EncodeError::OutOfRange),
            _ => Err(EncodeError::Mismatch),
        }
    }

    fn read_item<'a>(&self, reader: &mut BitReader<'a>) -> Result<Option<Item<'a>>, DecodeError> {
        let count = |count: usize, is_aligned: bool, reader: &mut BitReader<'a>| {
            if is_aligned {
                reader.read_bytes(0)?;
            }
            (count <= reader.bits_left()).then_some(Item::Count(count)).ok_or(DecodeError::CutShort)
        };
        Ok(Some(match self {
            Self::Array(..) | Self::Struct(_) => return Ok(None),
            Self::Bool | Self::Option(_) => Item::Bool(reader.read_bool()?),
            Self::Integer(integer, codec) => Item::Integer(integer.take(*codec, reader)?),
            Self::F32(codec) => Item::Float(codec.take::<f32>(reader)?.into()),
            Self::F64(codec) => Item::Float(codec.take(reader)?),
            Self::Text(limit) => Item::Text(or_default(*limit).read(reader)?),
            Self::Bytes(limit) => Item::Bytes(or_default(*limit).read(reader)?),
            Self::Half3 => Item::Vector(Half3::decode(reader)?.to_array()),
            Self::PackedYaw => Item::Float(PackedYaw::decode(reader)?.to_degrees().into()),
            Self::Angle16 => Item::Float(Angle16::decode(reader)?.to_degrees().into()),
            Self::PackedRotation => Item::Rotation(PackedRotation::decode(reader)?.to_array()),
            Self::Flags(count) => match u8::decode(reader)? {
                bits if bits.unbounded_shr(*count) == 0 => Item::Integer(bits.into()),
                _ => return Err(DecodeError::Invalid("flags")),
            },
            Self::Counter(_) => Item::Integer(u32::decode(reader)?.into()),
            Self::Id { min, .. } => match reader.read_varint()? {
                id if id >= *min => Item::Integer(id.into()),
                _ => return Err(DecodeError::Invalid("id")),
            },
            Self::List(item, limit) => {
                count(or_default(*limit).read_length(reader)?, **item == BYTE, reader)?
            }
            Self::Records(_) => {
                count(usize::try_from(reader.read_varint()?).unwrap_or(usize::MAX), true, reader)?
            }
            Self::Enum(variants) => match reader.read_bits(tag_bits(variants.len()))? as usize {
                index if index < variants.len() => Item::Variant(index),
                _ => return Err(DecodeError::Invalid("variant")),
            },
        }))
    }
}

fn number_of(item: Item<'_>) -> Option<usize> {
    match item {
        Item::Bool(flag) => Some(flag.into()),
        Item::Count(number) | Item::Variant(number) => Some(number),
        _ => None,
    }
}

fn tag_bits(variants: usize) -> u32 {
    variants.next_power_of_two().ilog2()
}
