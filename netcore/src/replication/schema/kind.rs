use crate::replication::payload::MAX_PAYLOAD_BYTES;
use crate::replication::pose::{slerp, turn_degrees};
use crate::replication::stream::codes::{read_unsigned, write_unsigned};
use crate::replication::{EntityId, ValueError};
use crate::wire::{
    Angle16, BitReader, BitWriter, DecodeError, EncodeError, Layout, PackedRotation, Quantizer,
};

const LENGTH_ORDER: u32 = 3;

/// What one field holds. A vector is a field for each of its parts.
///
/// NaN and infinity are refused by every kind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldKind {
    /// A flag.
    Bool,
    /// A whole number or an enum's variant, in the bits that the range needs, up to 64. One outside
    /// the range is refused.
    Integer {
        /// The lowest value.
        min: i128,
        /// The highest value.
        max: i128,
    },
    /// A [`Value::Float`] with the precision of an `f32`.
    F32,
    /// A [`Value::Float`], exactly.
    F64,
    /// A [`Value::Float`], clamped and rounded. It is sent only when the rounded value changes.
    Quantized(Quantizer),
    /// A [`Value::Float`] in degrees, in 16 bits, which interpolates the shorter way round.
    Angle,
    /// A quaternion, in 32 bits.
    Rotation,
    /// A reference to an entity. It reads as `None` wherever that entity does not exist.
    Entity,
    /// A string. A longer one is refused.
    Text {
        /// The limit, itself at most 64 KiB.
        max_bytes: usize,
    },
    /// Bytes, such as a list in its wire format. More are refused.
    Bytes {
        /// The limit, itself at most 64 KiB.
        max_bytes: usize,
        /// Stands for what the bytes mean, when two builds compare their components.
        layout: Layout,
    },
}

/// The value of one field.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// For [`FieldKind::Bool`].
    Bool(bool),
    /// For [`FieldKind::Integer`].
    Integer(i128),
    /// For the kinds of float, and angles.
    Float(f64),
    /// For [`FieldKind::Rotation`]: `[x, y, z, w]`.
    Rotation([f32; 4]),
    /// For [`FieldKind::Entity`].
    Entity(Option<EntityId>),
    /// For [`FieldKind::Text`].
    Text(&'a str),
    /// For [`FieldKind::Bytes`].
    Bytes(&'a [u8]),
}

impl FieldKind {
    pub(super) fn broken_rule(&self) -> Option<&'static str> {
        match *self {
            Self::Integer { min, max } if min > max => Some("`min` is above `max`"),
            Self::Integer { min, max } if max.abs_diff(min) > u64::MAX.into() => {
                Some("the range needs more than 64 bits")
            }
            _ if self.max_bytes().is_some_and(|bytes| bytes > MAX_PAYLOAD_BYTES) => {
                Some("a field holds at most 64 KiB")
            }
            _ => None,
        }
    }

    pub(super) fn layout(&self) -> Layout {
        let wide = |layout: Layout, number: i128| {
            layout.with_number(number as u64).with_number((number >> 64) as u64)
        };
        match *self {
            Self::Bool => Layout::named("bool"),
            Self::Integer { min, max } => wide(wide(Layout::named("integer"), min), max),
            Self::F32 => Layout::named("f32"),
            Self::F64 => Layout::named("f64"),
            Self::Quantized(quantizer) => quantizer.layout(),
            Self::Angle => Layout::named("angle"),
            Self::Rotation => Layout::named("rotation"),
            Self::Entity => Layout::named("entity"),
            Self::Text { max_bytes } => Layout::named("text").with_number(max_bytes as u64),
            Self::Bytes { max_bytes, layout } => {
                Layout::named("bytes").with_number(max_bytes as u64).with(layout)
            }
        }
    }

    pub(super) fn max_bytes(&self) -> Option<usize> {
        match *self {
            Self::Text { max_bytes } | Self::Bytes { max_bytes, .. } => Some(max_bytes),
            _ => None,
        }
    }

    pub(super) fn is_continuous(&self) -> bool {
        matches!(self, Self::F32 | Self::F64 | Self::Quantized(_) | Self::Angle | Self::Rotation)
    }

    /// The code of what a field reads as when it is hidden: as near to zero as it goes.
    pub(crate) fn blank(&self) -> u64 {
        match *self {
            Self::Integer { min, max } => 0.clamp(min, max).abs_diff(min) as u64,
            Self::Quantized(quantizer) => quantizer.quantize(0.0).into(),
            _ => 0,
        }
    }

    /// The code for `value`, whose bytes, if it has any, go to `blob`.
    #[inline]
    pub(super) fn quantize(&self, value: Value<'_>, blob: &mut Vec<u8>) -> Result<u64, ValueError> {
        let mut store = |bytes: &[u8], limit: usize| {
            if bytes.len() > limit {
                return Err(EncodeError::TooLong { length: bytes.len(), limit });
            }
            bytes.clone_into(blob);
            Ok(0)
        };
        let code = match (*self, value) {
            (Self::Bool, Value::Bool(flag)) => Ok(flag.into()),
            (Self::Integer { min, max }, Value::Integer(number)) => (min..=max)
                .contains(&number)
                .then(|| number.abs_diff(min) as u64)
                .ok_or(EncodeError::OutOfRange),
            (_, Value::Float(number)) if !number.is_finite() => Err(EncodeError::NotFinite),
            (Self::F32, Value::Float(number)) => {
                let narrow = number as f32;
                narrow.is_finite().then(|| narrow.to_bits().into()).ok_or(EncodeError::OutOfRange)
            }
            (Self::F64, Value::Float(number)) => Ok(number.to_bits()),
            (Self::Quantized(quantizer), Value::Float(number)) => {
                Ok(quantizer.quantize(number).into())
            }
            (Self::Angle, Value::Float(degrees)) => {
                Ok(Angle16::from_degrees((degrees % 360.0) as f32).to_bits().into())
            }
            (Self::Rotation, Value::Rotation(parts))
                if parts.iter().all(|part| part.is_finite()) =>
            {
                Ok(PackedRotation::new(parts).to_bits().into())
            }
            (Self::Rotation, Value::Rotation(_)) => Err(EncodeError::NotFinite),
            (Self::Entity, Value::Entity(entity)) => Ok(entity.map_or(0, EntityId::to_bits)),
            (Self::Text { max_bytes }, Value::Text(text)) => store(text.as_bytes(), max_bytes),
            (Self::Bytes { max_bytes, .. }, Value::Bytes(bytes)) => store(bytes, max_bytes),
            _ => return Err(ValueError::Mismatch),
        };
        Ok(code?)
    }

    #[inline]
    pub(crate) fn value<'a>(&self, code: u64, blob: &'a [u8]) -> Value<'a> {
        match *self {
            Self::Bool => Value::Bool(code != 0),
            Self::Integer { min, .. } => Value::Integer(min + i128::from(code)),
            Self::F32 => Value::Float(f32::from_bits(code as u32).into()),
            Self::F64 => Value::Float(f64::from_bits(code)),
            Self::Quantized(quantizer) => Value::Float(quantizer.dequantize(code as u32)),
            Self::Angle => Value::Float(Angle16::from_bits(code as u16).to_degrees().into()),
            Self::Rotation => Value::Rotation(PackedRotation::from_bits(code as u32).to_array()),
            Self::Entity => Value::Entity(EntityId::from_bits(code)),
            Self::Text { .. } => Value::Text(str::from_utf8(blob).unwrap_or_default()),
            Self::Bytes { .. } => Value::Bytes(blob),
        }
    }

    pub(super) fn interpolate<'a>(
        &self,
        from: Value<'a>,
        to: Value<'_>,
        fraction: f64,
    ) -> Value<'a> {
        match (self, from, to) {
            (Self::Angle, Value::Float(from), Value::Float(to)) => {
                Value::Float(from + f64::from(turn_degrees(from as f32, to as f32)) * fraction)
            }
            (_, Value::Float(from), Value::Float(to)) if from != to => Value::Float(
                (from * (1.0 - fraction) + to * fraction).clamp(from.min(to), from.max(to)),
            ),
            (_, Value::Rotation(from), Value::Rotation(to)) => {
                Value::Rotation(slerp(from, to, fraction as f32))
            }
            _ => from,
        }
    }

    #[inline]
    pub(crate) fn write(
        &self,
        code: u64,
        blob: &[u8],
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        match self {
            Self::Entity => {
                writer.write_bool(code != 0)?;
                if code == 0 { Ok(()) } else { writer.write_varint(code) }
            }
            // Unaligned, because a record's bits are copied to any place in a packet.
            Self::Text { .. } | Self::Bytes { .. } => {
                write_unsigned(writer, blob.len() as u64, LENGTH_ORDER)?;
                blob.iter().try_for_each(|&byte| writer.write_bits(byte.into(), 8))
            }
            _ => writer.write_bits(code, bits_for(self.max_code())),
        }
    }

    /// Reads and validates a code. The field's bytes, if it has any, go to `blob`.
    #[inline]
    pub(crate) fn read(
        &self,
        reader: &mut BitReader<'_>,
        blob: &mut Vec<u8>,
    ) -> Result<u64, DecodeError> {
        if let Some(max_bytes) = self.max_bytes() {
            let length = read_unsigned(reader, LENGTH_ORDER)?;
            if length > max_bytes as u64 {
                return Err(DecodeError::Invalid("length"));
            }
            blob.clear();
            (0..length).try_for_each(|_| reader.read_bits(8).map(|byte| blob.push(byte as u8)))?;
            let valid = matches!(self, Self::Bytes { .. }) || str::from_utf8(blob).is_ok();
            return valid.then_some(0).ok_or(DecodeError::Invalid("UTF-8"));
        }
        if let Self::Entity = self {
            return if reader.read_bool()? { reader.read_varint() } else { Ok(0) };
        }
        let code = reader.read_bits(bits_for(self.max_code()))?;
        let valid = match self {
            Self::F32 => f32::from_bits(code as u32).is_finite(),
            Self::F64 => f64::from_bits(code).is_finite(),
            _ => code <= self.max_code(),
        };
        valid.then_some(code).ok_or(DecodeError::Invalid("field"))
    }

    /// The most that a field without bytes takes.
    #[cfg(feature = "prediction")]
    pub(crate) fn max_bits(&self) -> usize {
        if *self == Self::Entity { 81 } else { bits_for(self.max_code()) as usize }
    }

    #[inline]
    pub(crate) fn max_code(&self) -> u64 {
        match *self {
            Self::Bool => 1,
            Self::Integer { min, max } => max.abs_diff(min) as u64,
            Self::Quantized(quantizer) => quantizer.max_code().into(),
            Self::Angle => u16::MAX.into(),
            Self::F32 | Self::Rotation => u32::MAX.into(),
            Self::F64 | Self::Entity | Self::Text { .. } | Self::Bytes { .. } => u64::MAX,
        }
    }
}

#[inline]
const fn bits_for(max_code: u64) -> u32 {
    u64::BITS - max_code.leading_zeros()
}
