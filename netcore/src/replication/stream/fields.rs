//! The part of a record that carries components.

use super::codes::{read_narrow, write_unsigned};
use crate::replication::column::{Draft, Row};
use crate::replication::{Registry, Schema};
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError};

/// How one packet numbers components: by their order among those that both sides have.
#[derive(Clone, Copy, Debug)]
pub(in crate::replication) struct Numbering<'a> {
    pub(in crate::replication) registry: &'a Registry,
    pub(in crate::replication) shared_places: &'a [u16],
    pub(in crate::replication) usual: u16,
}

/// One component in a record.
#[derive(Clone, Copy, Debug)]
pub(in crate::replication) struct Part<'a> {
    pub(in crate::replication) place: usize,
    pub(in crate::replication) fields: u64,
    pub(in crate::replication) row: Row<'a>,
}

impl Numbering<'_> {
    #[inline]
    pub(in crate::replication) fn number(&self, place: usize) -> Option<u16> {
        if self.shared_places.len() == self.registry.components.len() {
            return Some(place as u16);
        }
        self.shared_places.binary_search(&(place as u16)).ok().map(|number| number as u16)
    }

    /// Writes changed fields, or with `is_whole` every component that the entity has.
    #[inline]
    pub(in crate::replication) fn write<'a>(
        &self,
        parts: impl Iterator<Item = Part<'a>> + Clone,
        is_whole: bool,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let parts = parts.filter_map(|part| Some((self.number(part.place)?, part)));
        let (count, last_number) =
            parts.clone().fold((0, 0), |(count, _), (number, _)| (count + 1, number));
        let is_usual = !is_whole && count == 1 && last_number == self.usual;
        writer.write_bool(is_usual)?;
        if !is_usual {
            writer.write_bool(is_whole)?;
            write_unsigned(writer, count - u64::from(!is_whole), 0)?;
        }
        let mut lowest_number = 0;
        for (number, Part { place, fields, row }) in parts {
            if !is_usual {
                write_unsigned(writer, (number - lowest_number).into(), 1)?;
                lowest_number = number + 1;
            }
            let schema = &self.registry.components[place];
            if has_mask(schema, is_whole) {
                writer.write_bits(fields, schema.fields.len() as u32)?;
            }
            schema.write(row, fields, writer)?;
        }
        Ok(())
    }

    /// Reads and validates each component into `draft`, and shows it to `take` with its place, the
    /// fields that are there, and whether the list is whole. Returns the last of these.
    #[inline]
    pub(in crate::replication) fn read(
        &self,
        reader: &mut BitReader<'_>,
        draft: &mut Draft,
        mut take: impl FnMut(usize, u64, bool, &mut Draft),
    ) -> Result<bool, DecodeError> {
        let is_usual = reader.read_bool()?;
        let is_whole = !is_usual && reader.read_bool()?;
        let count = if is_usual {
            1
        } else {
            u32::from(read_narrow::<u16>(reader, 0)?) + u32::from(!is_whole)
        };
        let mut lowest_number = 0;
        for _ in 0..count {
            let number = if is_usual {
                self.usual.into()
            } else {
                lowest_number + usize::from(read_narrow::<u16>(reader, 1)?)
            };
            lowest_number = number + 1;
            let place = usize::from(
                *self.shared_places.get(number).ok_or(DecodeError::Invalid("component"))?,
            );
            let schema = &self.registry.components[place];
            let fields = if has_mask(schema, is_whole) {
                reader.read_bits(schema.fields.len() as u32)?
            } else {
                1
            };
            schema.read(reader, fields, draft)?;
            take(place, fields, is_whole, draft);
        }
        Ok(is_whole)
    }
}

/// A change to a component with one field can only be to that field.
#[inline]
fn has_mask(schema: &Schema, is_whole: bool) -> bool {
    is_whole || schema.fields.len() != 1
}
