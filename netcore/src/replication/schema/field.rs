use super::{Audience, FieldKind, FieldReader, FieldWriter, Schema, Value};
use crate::replication::{EntityId, SchemaError, ValueError};
use crate::service::ClientId;
use crate::wire::{self, Angle16, Decode, Encode, PackedRotation, Quantizer};

const DEFAULT_MAX_BYTES: usize = 1024;

/// A type that a component can hold.
///
/// Implement it to give a type a codec of its own. A type may spread over several fields, and only
/// those that change are sent, so how it divides itself is its delta: an inventory might have a
/// field for each slot.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be replicated",
    note = "add `#[derive(Replicated)]` to the type, or `#[replicated(with = path)]` or `#[replicated(skip)]` to the field"
)]
pub trait Field: Sized {
    /// Appends its fields to `schema`.
    fn describe(options: &FieldOptions, schema: &mut Schema) -> Result<(), SchemaError>;

    /// Puts one value for each of those fields.
    fn write(&self, out: &mut FieldWriter<'_>) -> Result<(), ValueError>;

    /// Takes one value for each of those fields.
    fn read(input: &mut FieldReader<'_>) -> Result<Self, ValueError>;
}

/// What `#[replicated(..)]` says about a field.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FieldOptions {
    /// Its name, which both sides must agree on.
    pub name: String,
    /// Who gets it.
    pub audience: Audience,
    /// Whether it changes in steps, even in a component that is interpolated.
    pub stepped: bool,
    /// The lowest and the highest value of a number.
    pub range: Option<(f64, f64)>,
    /// What a float is rounded to a multiple of.
    pub precision: Option<f64>,
    /// The most that a string or a list takes. Default: 1,024.
    pub max_bytes: Option<usize>,
    /// How far a prediction may be off without a rollback: in the field's unit, or in degrees.
    pub tolerance: f64,
    /// Whether this flag of an input is a press of a button, which is applied exactly once.
    pub press: bool,
}

impl FieldOptions {
    /// The defaults, with this name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The same options, for a part of this field.
    #[must_use]
    pub fn part(&self, name: &str) -> Self {
        let dot = if self.name.is_empty() { "" } else { "." };
        Self { name: format!("{}{dot}{name}", self.name), ..self.clone() }
    }

    /// Sets the audience, unless that of an enclosing field rules it out.
    pub fn restrict_to(&mut self, audience: Audience, schema: &Schema) -> Result<(), SchemaError> {
        match (self.audience, audience) {
            (Audience::Everyone, _) => self.audience = audience,
            (Audience::Owner, Audience::Others) | (Audience::Others, Audience::Owner) => {
                return Err(schema.error(self, "it is for the owner only and for others only"));
            }
            (outer, inner) if outer != inner && inner != Audience::Everyone => {
                return Err(schema.error(self, "it has two audiences"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Appends a field of a kind to which no limit applies.
    fn add_plain(&self, schema: &mut Schema, kind: FieldKind) -> Result<(), SchemaError> {
        if self.range.is_some() || self.precision.is_some() || self.max_bytes.is_some() {
            return Err(schema.error(self, "this type takes no range, precision or size"));
        }
        schema.add_field(self, kind)
    }

    fn add_sized(
        &self,
        schema: &mut Schema,
        kind: impl FnOnce(usize) -> FieldKind,
    ) -> Result<(), SchemaError> {
        Self { max_bytes: None, ..self.clone() }
            .add_plain(schema, kind(self.max_bytes.unwrap_or(DEFAULT_MAX_BYTES)))
    }

    fn add_integer(
        &self,
        schema: &mut Schema,
        lowest: i128,
        highest: i128,
    ) -> Result<(), SchemaError> {
        let (min, max) =
            self.range.map_or((lowest, highest), |(min, max)| (min as i128, max as i128));
        if min < lowest || max > highest {
            return Err(schema.error(self, "the range is wider than the type"));
        }
        Self { range: None, ..self.clone() }.add_plain(schema, FieldKind::Integer { min, max })
    }

    fn add_float(&self, schema: &mut Schema, exact: FieldKind) -> Result<(), SchemaError> {
        let kind = match (self.range, self.precision) {
            (None, None) => Ok(exact),
            (Some((min, max)), Some(precision)) => Quantizer::new(min, max, precision)
                .map(FieldKind::Quantized)
                .map_err(|error| error.reason()),
            _ => Err("a float takes all of `min`, `max` and `precision`, or none"),
        };
        let kind = kind.map_err(|reason| schema.error(self, reason))?;
        Self { range: None, precision: None, ..self.clone() }.add_plain(schema, kind)
    }
}

/// Implements [`Field`] for a type that is one field.
macro_rules! single_field {
    ($type:ty, |$options:ident, $schema:ident| $describe:expr, |$this:ident| $write:expr, $value:pat => $read:expr) => {
        impl Field for $type {
            fn describe($options: &FieldOptions, $schema: &mut Schema) -> Result<(), SchemaError> {
                $describe
            }

            #[inline]
            fn write(&self, out: &mut FieldWriter<'_>) -> Result<(), ValueError> {
                let $this = self;
                out.put($write)
            }

            #[inline]
            fn read(input: &mut FieldReader<'_>) -> Result<Self, ValueError> {
                match input.next() {
                    Some($value) => Ok($read),
                    _ => Err(ValueError::Mismatch),
                }
            }
        }
    };
}

macro_rules! integer_fields {
    ($($type:ty),*) => {$(
        single_field!(
            $type,
            |options, schema| options.add_integer(schema, Self::MIN.into(), Self::MAX.into()),
            |number| Value::Integer((*number).into()),
            Value::Integer(number) => number.try_into().map_err(|_| ValueError::Mismatch)?
        );
    )*};
}

integer_fields!(u8, u16, u32, u64, i8, i16, i32, i64);
single_field!(
    bool,
    |options, schema| options.add_plain(schema, FieldKind::Bool),
    |flag| Value::Bool(*flag),
    Value::Bool(flag) => flag
);
single_field!(
    f32,
    |options, schema| options.add_float(schema, FieldKind::F32),
    |number| Value::Float((*number).into()),
    Value::Float(number) => number as f32
);
single_field!(
    f64,
    |options, schema| options.add_float(schema, FieldKind::F64),
    |number| Value::Float(*number),
    Value::Float(number) => number
);
single_field!(
    Angle16,
    |options, schema| options.add_plain(schema, FieldKind::Angle),
    |angle| Value::Float(angle.to_degrees().into()),
    Value::Float(degrees) => Self::from_degrees(degrees as f32)
);
single_field!(
    PackedRotation,
    |options, schema| options.add_plain(schema, FieldKind::Rotation),
    |rotation| Value::Rotation(rotation.to_array()),
    Value::Rotation(parts) => Self::new(parts)
);
single_field!(
    Option<EntityId>,
    |options, schema| options.add_plain(schema, FieldKind::Entity),
    |entity| Value::Entity(*entity),
    Value::Entity(entity) => entity
);
single_field!(
    ClientId,
    |options, schema| u64::describe(options, schema),
    |client| Value::Integer(client.get().into()),
    Value::Integer(number) => Self::new(number as u64)
);
single_field!(
    String,
    |options, schema| options.add_sized(schema, |max_bytes| FieldKind::Text { max_bytes }),
    |text| Value::Text(text),
    Value::Text(text) => text.to_owned()
);

/// A field for each item, so a vector's parts share one range and precision.
impl<T: Field, const N: usize> Field for [T; N] {
    fn describe(options: &FieldOptions, schema: &mut Schema) -> Result<(), SchemaError> {
        (0..N).try_for_each(|index| T::describe(&options.part(&index.to_string()), schema))
    }

    #[inline]
    fn write(&self, out: &mut FieldWriter<'_>) -> Result<(), ValueError> {
        self.iter().try_for_each(|item| item.write(out))
    }

    #[inline]
    fn read(input: &mut FieldReader<'_>) -> Result<Self, ValueError> {
        let items: [_; N] = std::array::from_fn(|_| T::read(input));
        match items.iter().find_map(|item| item.as_ref().err()) {
            Some(&error) => Err(error),
            None => Ok(items.map(|item| item.unwrap_or_else(|_| unreachable!("none is an error")))),
        }
    }
}

/// One field, in the items' wire format. Any change sends the whole list.
impl<T: Encode + for<'a> Decode<'a>> Field for Vec<T> {
    fn describe(options: &FieldOptions, schema: &mut Schema) -> Result<(), SchemaError> {
        encoded::describe::<Self>(options, schema)
    }

    fn write(&self, out: &mut FieldWriter<'_>) -> Result<(), ValueError> {
        encoded::write(self, out)
    }

    fn read(input: &mut FieldReader<'_>) -> Result<Self, ValueError> {
        encoded::read(input)
    }
}

/// What the derive calls for a `#[replicated(encoded)]` field, which travels in its wire format.
///
/// Where the field is hidden, it reads as the type's default.
#[doc(hidden)]
pub mod encoded {
    use super::{
        Decode, Encode, FieldKind, FieldOptions, FieldReader, FieldWriter, Schema, SchemaError,
        Value, ValueError, wire,
    };

    /// As [`Field::describe`](super::Field::describe).
    pub fn describe<T: Encode>(
        options: &FieldOptions,
        schema: &mut Schema,
    ) -> Result<(), SchemaError> {
        options.add_sized(schema, |max_bytes| FieldKind::Bytes { max_bytes, layout: T::LAYOUT })
    }

    /// As [`Field::write`](super::Field::write).
    pub fn write<T: Encode>(value: &T, out: &mut FieldWriter<'_>) -> Result<(), ValueError> {
        out.put_encoded(value)
    }

    /// As [`Field::read`](super::Field::read).
    pub fn read<T: Default + for<'a> Decode<'a>>(
        input: &mut FieldReader<'_>,
    ) -> Result<T, ValueError> {
        match input.next() {
            Some(Value::Bytes([])) => Ok(T::default()),
            Some(Value::Bytes(bytes)) => Ok(wire::decode(bytes)?),
            _ => Err(ValueError::Mismatch),
        }
    }
}
