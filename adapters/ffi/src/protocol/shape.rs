//! A checked copy of the game's description, so that no later access leaves its struct.

use netcore::replication::EntityId;
use netcore::wire::format::{Fields, FloatCodec, Format, IntegerCodec, IntegerType};
use netcore::wire::{Bits, Bounded, Encode, MaxLen, Quantizer};
use netcore::{ClientId, Tick};

use super::{NC_FIELD_PRESS, NC_FIELD_VARINT, NcField, NcSlice, NcType};
use crate::arguments::{choose, inputs, string};
use crate::status::{Result, invalid, require};

/// These two stop a description that contains itself.
const MAX_DEPTH: usize = 16;
const MAX_SHAPES: usize = 1 << 16;
const MAX_STRUCT_BYTES: usize = 16 << 20;
const TAG_BYTES: usize = 4;
const SLICE_BYTES: usize = size_of::<NcSlice>();

/// Each type, and its size where the type says it.
const TYPES: [(NcType, usize); 27] = {
    use NcType::*;
    [
        (Bool, 1),
        (U8, 1),
        (U16, 2),
        (U32, 4),
        (U64, 8),
        (I8, 1),
        (I16, 2),
        (I32, 4),
        (I64, 8),
        (F32, 4),
        (F64, 8),
        (Text, SLICE_BYTES),
        (Chars, 0),
        (Bytes, SLICE_BYTES),
        (Half3, 12),
        (PackedYaw, 4),
        (Angle, 4),
        (Rotation, 16),
        (Flags, 1),
        (Tick, 4),
        (Client, 8),
        (Entity, 8),
        (Struct, 0),
        (Enum, 0),
        (Option, 0),
        (List, SLICE_BYTES),
        (Records, SLICE_BYTES),
    ]
};

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) name: String,
    pub(super) kind: NcType,
    pub(super) offset: usize,
    /// Of one item, if it is an array.
    pub(super) size: usize,
    pub(super) array_length: Option<usize>,
    pub(super) flags: u32,
    pub(super) bits: u32,
    pub(super) max_length: Option<usize>,
    pub(super) range: Option<(f64, f64)>,
    pub(super) precision: Option<f64>,
    pub(super) tolerance: f64,
    /// An enum's are its variants, as structs of its own size.
    pub(super) parts: Vec<Shape>,
}

impl Shape {
    pub(super) unsafe fn of_whole(
        kind: NcType,
        size: u32,
        fields: *const NcField,
        field_count: usize,
    ) -> Result<Self> {
        let whole = NcField { size, parts: fields, part_count: field_count, ..std::mem::zeroed() };
        Self::of_kind(&whole, String::new(), kind, 0, &mut 0)
    }

    unsafe fn of_kind(
        field: &NcField,
        name: String,
        kind: NcType,
        depth: usize,
        count: &mut usize,
    ) -> Result<Self> {
        *count += 1;
        require(depth <= MAX_DEPTH && *count <= MAX_SHAPES, "it is nested too deeply")?;
        require(field.reserved == [0; 2], "`reserved` must be zero")?;
        let own_size = TYPES[kind as usize - 1].1;
        let size = match field.size as usize {
            0 if kind == NcType::Enum => TAG_BYTES,
            0 => own_size,
            given if own_size == 0 || given == own_size => given,
            given => {
                return Err(invalid(format_args!("its type takes {own_size} bytes, not {given}")));
            }
        };
        let mut part = |part: &NcField| {
            let name = if part.name.is_null() { "" } else { string(part.name, "name")? };
            let (part, kind) = match kind {
                NcType::Enum => (
                    NcField { offset: 0, size: size as u32, array_length: 0, ..*part },
                    Ok(NcType::Struct),
                ),
                _ => (*part, choose(part.kind, "kind", &TYPES.map(|(kind, _)| (kind, kind)))),
            };
            kind.and_then(|kind| Self::of_kind(&part, name.to_owned(), kind, depth + 1, count))
                .map_err(|error| error.within(format_args!("`{name}`")))
        };
        let parts = inputs(field.parts, field.part_count, "parts")?.iter().map(&mut part);
        let unless_zero = |number: u32| (number != 0).then_some(number as usize);
        let shape = Self {
            name,
            kind,
            offset: field.offset as usize,
            size,
            array_length: unless_zero(field.array_length),
            flags: field.flags,
            bits: field.bits,
            max_length: unless_zero(field.max_length),
            range: (field.min != 0.0 || field.max != 0.0).then_some((field.min, field.max)),
            precision: (field.precision != 0.0).then_some(field.precision),
            tolerance: field.tolerance,
            parts: parts.collect::<Result<_>>()?,
        };
        shape.check().map(|()| shape)
    }

    fn check(&self) -> Result {
        let lie_within = |parts: &[Self], start: usize| {
            let fits = |part: &Self| part.offset >= start && part.end() <= self.size;
            match parts.iter().find(|part| !fits(part)) {
                Some(Self { name, .. }) => Err(invalid(format_args!(
                    "`{name}` does not lie within the `size` of {}",
                    self.size
                ))),
                None => Ok(()),
            }
        };
        require(self.end() <= MAX_STRUCT_BYTES, "a struct is at most 16 MiB")?;
        require(self.size > 0 || self.array_length.is_none(), "an array's items need a `size`")?;
        require(self.flags < 2 * NC_FIELD_PRESS, "`flags` has an unknown switch")?;
        match (self.kind, &self.parts[..]) {
            (NcType::Struct, parts) => lie_within(parts, 0),
            (NcType::Option, parts @ [_]) => lie_within(parts, 1),
            (NcType::List | NcType::Records, [item]) => {
                require(item.offset == 0, "a list's item has offset 0")
            }
            (NcType::Option | NcType::List | NcType::Records, _) => {
                Err(invalid("it needs one part"))
            }
            (NcType::Enum, variants) => {
                let counts = 1..=1u64 << (8 * self.tag_bytes());
                require(self.size != 3, "an enum does not take 3 bytes")?;
                require(
                    counts.contains(&(variants.len() as u64)),
                    "it has no variant, or too many",
                )?;
                variants.iter().try_for_each(|variant| lie_within(&variant.parts, TAG_BYTES))
            }
            (_, [_, ..]) => Err(invalid("its type has no parts")),
            (NcType::Chars, _) => require(
                self.max_length.is_some_and(|length| length < self.size),
                "`max_length` must be set, and less than `size`",
            ),
            (NcType::Flags, _) => {
                require((1..=8).contains(&self.bits), "`bits` must be from 1 to 8")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn end(&self) -> usize {
        self.size.saturating_mul(self.array_length.unwrap_or(1)).saturating_add(self.offset)
    }

    pub(super) fn tag_bytes(&self) -> usize {
        self.size.min(TAG_BYTES)
    }

    /// How it travels in a message.
    pub(super) fn format(&self) -> Result<Format> {
        let item = self.item_format().map_err(|error| match self.name.as_str() {
            "" => error,
            name => error.within(format_args!("`{name}`")),
        })?;
        Ok(match self.array_length {
            Some(length) => Format::Array(Box::new(item), length),
            None => item,
        })
    }

    fn item_format(&self) -> Result<Format> {
        let integer = |integer| self.integer_codec().map(|codec| Format::Integer(integer, codec));
        let (limit, part) = (self.max_length.map(MaxLen), || self.parts[0].format().map(Box::new));
        let format = match self.kind {
            NcType::Bool => Format::Bool,
            NcType::U8 => integer(IntegerType::U8)?,
            NcType::U16 => integer(IntegerType::U16)?,
            NcType::U32 => integer(IntegerType::U32)?,
            NcType::U64 => integer(IntegerType::U64)?,
            NcType::I8 => integer(IntegerType::I8)?,
            NcType::I16 => integer(IntegerType::I16)?,
            NcType::I32 => integer(IntegerType::I32)?,
            NcType::I64 => integer(IntegerType::I64)?,
            NcType::F32 => Format::F32(self.float_codec()?),
            NcType::F64 => Format::F64(self.float_codec()?),
            NcType::Text | NcType::Chars => Format::Text(limit),
            NcType::Bytes => Format::Bytes(limit),
            NcType::Half3 => Format::Half3,
            NcType::PackedYaw => Format::PackedYaw,
            NcType::Angle => Format::Angle16,
            NcType::Rotation => Format::PackedRotation,
            NcType::Flags => Format::Flags(self.bits),
            NcType::Tick => Format::Counter(Tick::LAYOUT),
            NcType::Client => Format::Id { layout: ClientId::LAYOUT, min: 0 },
            NcType::Entity => Format::Id { layout: EntityId::LAYOUT, min: 1 },
            NcType::Struct => Format::Struct(self.fields()?),
            NcType::Enum => {
                let variant = |variant: &Self| Ok((variant.name.clone(), variant.fields()?));
                Format::Enum(self.parts.iter().map(variant).collect::<Result<_>>()?)
            }
            NcType::Option => Format::Option(part()?),
            NcType::List => Format::List(part()?, limit),
            NcType::Records => Format::Records(part()?),
        };
        let is_integer = matches!(format, Format::Integer(..));
        let is_float = matches!(format, Format::F32(_) | Format::F64(_));
        let has_length = matches!(format, Format::Text(_) | Format::Bytes(_) | Format::List(..));
        require(is_integer || !self.is_varint(), "only an integer can be a varint")?;
        require(is_integer || self.kind == NcType::Flags || self.bits == 0, "it takes no `bits`")?;
        require(is_integer || is_float || self.range.is_none(), "only a number has a range")?;
        require(is_float || self.precision.is_none(), "only a float has a precision")?;
        require(has_length || limit.is_none(), "it takes no `max_length`")?;
        Ok(format)
    }

    fn fields(&self) -> Result<Fields> {
        let field = |part: &Self| {
            let is_numbered = part.name.bytes().all(|byte| byte.is_ascii_digit());
            Ok((if is_numbered { String::new() } else { part.name.clone() }, part.format()?))
        };
        self.parts.iter().map(field).collect()
    }

    pub(super) fn is_varint(&self) -> bool {
        self.flags & NC_FIELD_VARINT != 0
    }

    fn integer_codec(&self) -> Result<IntegerCodec> {
        Ok(match (self.is_varint(), self.bits, self.range) {
            (false, 0, None) => IntegerCodec::Plain,
            (true, 0, None) => IntegerCodec::Varint,
            (false, bits, None) => IntegerCodec::Bits(Bits::new(bits)?),
            (false, 0, Some((min, max))) => IntegerCodec::Bounded(Bounded::new(min, max)?),
            _ => return Err(invalid("choose one of a varint, `bits` and a range")),
        })
    }

    fn float_codec(&self) -> Result<FloatCodec> {
        Ok(match (self.range, self.precision) {
            (None, None) => FloatCodec::Plain,
            (Some((min, max)), None) => FloatCodec::Bounded(Bounded::new(min, max)?),
            (Some((min, max)), Some(step)) => {
                FloatCodec::Quantized(Quantizer::new(min, max, step)?)
            }
            (None, Some(_)) => return Err(invalid("a precision needs a range")),
        })
    }
}
