//! Values cross the boundary as flat arrays of simple items, in the order of their fields.

use netcore::replication::{EntityId, FieldKind, Value};
use netcore::wire::format::{Format, Item, Sink, Source};
use netcore::wire::{DecodeError, EncodeError};
use wasm_bindgen::JsValue;

use crate::js;

const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// Items on their way to JavaScript.
#[derive(Default)]
pub(crate) struct ItemsOut(pub(crate) Vec<JsValue>);

impl ItemsOut {
    fn push(&mut self, item: Item<'_>) {
        let single = match item {
            Item::Bool(flag) => flag.into(),
            Item::Integer(number) if number.unsigned_abs() > MAX_SAFE_INTEGER => number.into(),
            Item::Integer(number) => (number as f64).into(),
            Item::Float(number) => number.into(),
            Item::Vector(parts) => return self.0.extend(parts.map(JsValue::from)),
            Item::Rotation(parts) => return self.0.extend(parts.map(JsValue::from)),
            Item::Text(text) => text.into(),
            Item::Bytes(bytes) => bytes.to_vec().into(),
            Item::Count(number) | Item::Variant(number) => (number as f64).into(),
            _ => JsValue::UNDEFINED,
        };
        self.0.push(single);
    }

    pub(crate) fn of_fields<'a>(values: impl Iterator<Item = Value<'a>>) -> Vec<JsValue> {
        let mut items = Self::default();
        for value in values {
            match value {
                Value::Bool(flag) => items.push(Item::Bool(flag)),
                Value::Integer(number) => items.push(Item::Integer(number)),
                Value::Float(number) => items.push(Item::Float(number)),
                Value::Rotation(parts) => items.push(Item::Rotation(parts)),
                Value::Text(text) => items.push(Item::Text(text)),
                Value::Bytes(bytes) => items.push(Item::Bytes(bytes)),
                Value::Entity(Some(entity)) => items.0.push(entity.to_bits().into()),
                _ => items.0.push(JsValue::NULL),
            }
        }
        items.0
    }
}

impl<'a> Sink<'a> for ItemsOut {
    type Place = ();

    fn part(&mut self, (): &(), _: &Format, _: usize) {}

    fn put(&mut self, (): &(), _: &Format, item: Item<'a>) -> Result<(), DecodeError> {
        self.push(item);
        Ok(())
    }
}

/// Items from JavaScript. One of the wrong type reads as `None`.
pub(crate) struct ItemsIn<'a> {
    items: std::slice::Iter<'a, JsValue>,
    /// The latest string or run of bytes, which is lent out.
    run: Vec<u8>,
}

impl<'a> ItemsIn<'a> {
    pub(crate) fn new(items: &'a [JsValue]) -> Self {
        Self { items: items.iter(), run: Vec::new() }
    }

    fn flag(&mut self) -> Option<bool> {
        self.items.next()?.as_bool()
    }

    fn float(&mut self) -> Option<f64> {
        self.items.next()?.as_f64()
    }

    fn floats<const N: usize>(&mut self) -> Option<[f32; N]> {
        let mut parts = [0.0; N];
        parts.iter_mut().try_for_each(|part| self.float().map(|given| *part = given as f32))?;
        Some(parts)
    }

    fn integer(&mut self) -> Option<i128> {
        let item = self.items.next()?;
        match item.as_f64() {
            Some(number) => (number.fract() == 0.0).then_some(number as i128),
            None => item.clone().try_into().ok(),
        }
    }

    fn text(&mut self) -> Option<&str> {
        self.run = self.items.next()?.as_string()?.into_bytes();
        str::from_utf8(&self.run).ok()
    }

    fn bytes(&mut self) -> Option<&[u8]> {
        self.run = js::to_bytes(self.items.next()?);
        Some(&self.run)
    }

    fn item(&mut self, format: &Format) -> Option<Item<'_>> {
        Some(match format {
            Format::Bool | Format::Option(_) => Item::Bool(self.flag()?),
            Format::F32(_) | Format::F64(_) | Format::PackedYaw | Format::Angle16 => {
                Item::Float(self.float()?)
            }
            Format::Text(_) => Item::Text(self.text()?),
            Format::Bytes(_) => Item::Bytes(self.bytes()?),
            Format::Half3 => Item::Vector(self.floats()?),
            Format::PackedRotation => Item::Rotation(self.floats()?),
            Format::List(..) | Format::Records(_) => Item::Count(self.integer()?.try_into().ok()?),
            Format::Enum(_) => Item::Variant(self.integer()?.try_into().ok()?),
            _ => Item::Integer(self.integer()?),
        })
    }

    /// Lends `use_values` a value for each of these fields.
    pub(crate) fn with_fields<T>(
        items: &'a [JsValue],
        kinds: &[FieldKind],
        use_values: impl FnOnce(&[Value<'_>]) -> T,
    ) -> Result<T, EncodeError> {
        // Each field gets a reader of its own, so that all of their strings can be lent at once.
        let mut rest = items;
        let mut readers = Vec::new();
        for kind in kinds {
            let count = if *kind == FieldKind::Rotation { 4 } else { 1 };
            readers.push(Self::new(rest.split_off(..count).ok_or(EncodeError::Mismatch)?));
        }
        let values = readers.iter_mut().zip(kinds).map(|(reader, kind)| reader.field(kind));
        Ok(use_values(&values.collect::<Option<Vec<_>>>().ok_or(EncodeError::Mismatch)?))
    }

    fn field(&mut self, kind: &FieldKind) -> Option<Value<'_>> {
        Some(match kind {
            FieldKind::Bool => Value::Bool(self.flag()?),
            FieldKind::Integer { .. } => Value::Integer(self.integer()?),
            FieldKind::Rotation => Value::Rotation(self.floats()?),
            FieldKind::Entity if self.items.as_slice().first()?.is_null() => Value::Entity(None),
            FieldKind::Entity => {
                Value::Entity(EntityId::from_bits(self.integer()?.try_into().ok()?))
            }
            FieldKind::Text { .. } => Value::Text(self.text()?),
            FieldKind::Bytes { .. } => Value::Bytes(self.bytes()?),
            _ => Value::Float(self.float()?),
        })
    }
}

impl Source for ItemsIn<'_> {
    type Place = ();

    fn part(&mut self, (): &(), _: &Format, _: usize) {}

    fn get(&mut self, (): &(), format: &Format) -> Result<Item<'_>, EncodeError> {
        self.item(format).ok_or(EncodeError::Mismatch)
    }
}
