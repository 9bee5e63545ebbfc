use std::fmt;

use super::{FieldKind, Schema, Value};
use crate::replication::column::{Draft, Row};
use crate::replication::{EntityId, ValueError};
use crate::wire::{Encode, EncodeError, encode_growing};

/// Takes a component's values, one for each field in order.
#[derive(Debug)]
pub struct FieldWriter<'a> {
    fields: &'a [FieldKind],
    draft: &'a mut Draft,
    next: usize,
}

impl FieldWriter<'_> {
    /// Quantises a whole component into `draft`.
    #[inline]
    pub(crate) fn fill(
        schema: &Schema,
        draft: &mut Draft,
        write: impl FnOnce(&mut FieldWriter<'_>) -> Result<(), ValueError>,
    ) -> Result<(), ValueError> {
        let mut writer = FieldWriter { fields: &schema.fields, draft, next: 0 };
        write(&mut writer)?;
        (writer.next == schema.fields.len()).then_some(()).ok_or(ValueError::Mismatch)
    }

    /// Sets the next field.
    #[inline]
    pub fn put(&mut self, value: Value<'_>) -> Result<(), ValueError> {
        let kind = self.fields.get(self.next).ok_or(ValueError::Mismatch)?;
        self.draft.codes[self.next] = kind.quantize(value, &mut self.draft.blobs[self.next])?;
        self.next += 1;
        Ok(())
    }

    /// Sets the next field, of kind [`Bytes`](FieldKind::Bytes), to a value in its wire format.
    pub fn put_encoded<T: Encode + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        let Some(&FieldKind::Bytes { max_bytes, .. }) = self.fields.get(self.next) else {
            return Err(ValueError::Mismatch);
        };
        let blob = &mut self.draft.blobs[self.next];
        let length = match encode_growing(blob, 0, max_bytes, |writer| value.encode(writer)) {
            Err(EncodeError::BufferFull) => {
                Err(EncodeError::TooLong { length: max_bytes + 1, limit: max_bytes })
            }
            other => other.map(<[u8]>::len),
        }?;
        blob.truncate(length);
        self.next += 1;
        Ok(())
    }
}

/// Tells which entities exist, so that no reference dangles.
pub(crate) trait Census: Sync {
    fn exists(&self, entity: EntityId) -> bool;
}

/// Gives a component's values, one for each field in order.
#[derive(Clone)]
pub struct FieldReader<'a> {
    schema: &'a Schema,
    row: Row<'a>,
    /// The codes of the next tick, and how far the display has got towards it.
    towards: Option<(&'a [u64], f64)>,
    census: &'a dyn Census,
    next: usize,
}

impl<'a> FieldReader<'a> {
    #[inline]
    pub(crate) fn new(
        schema: &'a Schema,
        row: Row<'a>,
        towards: Option<(&'a [u64], f64)>,
        census: &'a dyn Census,
    ) -> Self {
        Self { schema, row, towards, census, next: 0 }
    }
}

impl<'a> Iterator for FieldReader<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let field = self.next;
        let kind = self.schema.fields.get(field)?;
        self.next += 1;
        Some(match (kind.value(self.row.codes[field], self.row.blob(field)), self.towards) {
            (Value::Entity(entity), _) => {
                Value::Entity(entity.filter(|&entity| self.census.exists(entity)))
            }
            (value, Some((codes, fraction)))
                if self.schema.interpolated_fields >> field & 1 == 1 =>
            {
                kind.interpolate(value, kind.value(codes[field], &[]), fraction)
            }
            (value, _) => value,
        })
    }
}

impl fmt::Debug for FieldReader<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.clone()).finish()
    }
}
