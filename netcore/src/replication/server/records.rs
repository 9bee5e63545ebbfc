//! Writes an entity's record, and prepares the few forms that most clients will need.

use super::world::World;
use crate::replication::Motion;
use crate::replication::stream::codes::{write_age, write_unsigned};
use crate::replication::stream::fields::{Numbering, Part};
use crate::replication::stream::{LONG_AGO_TICKS, RecordKind};
use crate::wire::{BitWriter, EncodeError};

pub(super) const MOTION: u8 = 1;
pub(super) const FIELDS: u8 = 2;
/// A client that is slower to acknowledge has its records written for it alone.
const USUAL_ACK_LAG_MS: i64 = 350;

/// An entity's records for this tick, by how many versions of each part a client is behind.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Prepared {
    pub(super) motion_version: u16,
    pub(super) fields_version: u16,
    pub(super) segments_since_joint: u16,
    /// The parts that are sent this tick without being owed.
    pub(super) parts: u8,
    pub(super) motion: [Packed; 4],
    pub(super) fields: [Packed; 3],
}

/// A few bits, above their number. With none, the record must be written afresh.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Packed(u64);

impl Packed {
    const LENGTH_BITS: u32 = 6;

    #[inline]
    fn of(write: impl FnOnce(&mut BitWriter<'_>) -> Result<(), EncodeError>) -> Self {
        let mut bytes = [0; 8];
        let mut writer = BitWriter::new(&mut bytes);
        let fits = write(&mut writer).is_ok()
            && writer.bits_written() <= (64 - Self::LENGTH_BITS) as usize;
        let length = writer.bits_written() as u64;
        writer.finish();
        Self(if fits { u64::from_le_bytes(bytes) << Self::LENGTH_BITS | length } else { 0 })
    }

    #[inline]
    pub(super) fn bits(self) -> u64 {
        self.0 >> Self::LENGTH_BITS
    }

    #[inline]
    pub(super) fn length(self) -> u32 {
        self.0 as u32 & ((1 << Self::LENGTH_BITS) - 1)
    }
}

/// Whom a record is for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reader<'a> {
    pub(super) numbering: Numbering<'a>,
    pub(super) is_owner: bool,
    pub(super) motion_behind: u16,
    pub(super) fields_behind: u16,
}

#[inline]
pub(super) fn parts_if(motion: bool, fields: bool) -> u8 {
    (u8::from(motion) * MOTION) | (u8::from(fields) * FIELDS)
}

/// The parts to send: those that are due and unacknowledged, and whatever changed along with them.
#[inline]
pub(super) fn parts_to_send(
    due: u8,
    motion_behind: u16,
    fields_behind: u16,
    segments_since_joint: u16,
) -> u8 {
    let unacknowledged = parts_if(motion_behind != 0, fields_behind != 0);
    let parts = due & unacknowledged;
    if parts != 0 && motion_behind > segments_since_joint { unacknowledged } else { parts }
}

#[inline]
pub(super) fn kind_of(parts: u8) -> RecordKind {
    [RecordKind::Motion, RecordKind::Motion, RecordKind::Fields, RecordKind::Both]
        [usize::from(parts & 3)]
}

impl World {
    pub(super) fn prepare(&self, handle: usize) -> Prepared {
        let (entity, history) = (&self.entities[handle], &self.histories[handle]);
        let parts = parts_if(entity.motion_sends > 0, entity.fields_sends > 0);
        let mut prepared = Prepared {
            motion_version: history.version,
            fields_version: entity.version as u16,
            segments_since_joint: entity.segments_since_joint,
            parts,
            ..Prepared::default()
        };
        let recent = self.tick - USUAL_ACK_LAG_MS * i64::from(self.rate.hertz()) / 1000;
        let joint = entity.segments_since_joint;
        let joint_is_recent = joint < history.count.into() && history.back(joint).start >= recent;

        if parts & MOTION != 0 || joint_is_recent {
            for (packed, behind) in prepared.motion.iter_mut().zip(1..) {
                if history.base(behind).is_none_or(|(_, replaced_at)| replaced_at < recent) {
                    break;
                }
                *packed = Packed::of(|writer| self.write_motion(handle, behind, writer));
            }
        }
        if parts & FIELDS != 0 || joint_is_recent {
            let numbering = Numbering {
                registry: &self.registry,
                shared_places: &self.all_places,
                usual: self.usual_place,
            };
            let forms =
                1 + entity.earlier_changes_at.iter().filter(|&&tick| tick >= recent).count();
            for (packed, fields_behind) in prepared.fields[..forms].iter_mut().zip(1..) {
                let reader = Reader { numbering, is_owner: false, motion_behind: 0, fields_behind };
                if self.has_field_news(handle, &reader) {
                    *packed =
                        Packed::of(|writer| self.write_fields(handle, &reader, false, writer));
                }
            }
        }
        prepared
    }

    /// Whether any of the changes that the reader lacks are for its eyes.
    pub(super) fn has_field_news(&self, handle: usize, reader: &Reader<'_>) -> bool {
        self.lacks_structure(handle, reader)
            || self
                .parts(handle, reader, false)
                .any(|part| reader.numbering.number(part.place).is_some())
    }

    pub(super) fn write_record(
        &self,
        handle: usize,
        kind: RecordKind,
        reader: &Reader<'_>,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let (code, length) = kind.code();
        writer.write_bits(code, length)?;
        match kind {
            RecordKind::Motion => self.write_motion(handle, reader.motion_behind, writer),
            RecordKind::Fields => self.write_fields(handle, reader, false, writer),
            RecordKind::Both => {
                self.write_motion(handle, reader.motion_behind, writer)?;
                self.write_fields(handle, reader, false, writer)
            }
            RecordKind::Spawn => self.write_spawn(handle, reader, writer),
            RecordKind::Despawn if self.presences[handle].is_alive => write_age(writer, 0),
            RecordKind::Despawn => self.write_change_age(handle, writer),
        }
    }

    fn write_spawn(
        &self,
        handle: usize,
        reader: &Reader<'_>,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let (entity, prefab) = (&self.entities[handle], self.prefab(handle));
        let id = self.movers[handle].id.expect("only the living are spawned");
        let (origin, generation) = id.origin_and_generation();
        write_unsigned(writer, (generation - 1).into(), 0)?;
        if self.sole_origin().is_none() {
            write_unsigned(writer, origin.into(), 2)?;
            write_unsigned(writer, id.index() as u64, 10)?;
        }
        write_unsigned(writer, prefab.id.get().into(), 2)?;
        writer.write_bool(entity.placement.is_some())?;
        if let Some(placement) = entity.placement {
            write_unsigned(writer, placement, 8)?;
        }
        if prefab.motion != Motion::None {
            self.write_motion(handle, 0, writer)?;
        }
        self.write_fields(handle, reader, true, writer)
    }

    #[inline]
    fn write_motion(
        &self,
        handle: usize,
        behind: u16,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let (history, is_full) =
            (&self.histories[handle], self.movers[handle].motion == Motion::Full);
        history.back(0).write(history.base(behind), is_full, self.tick, &self.scale, writer)
    }

    fn write_fields(
        &self,
        handle: usize,
        reader: &Reader<'_>,
        is_spawn: bool,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let is_whole = is_spawn || self.lacks_structure(handle, reader);
        self.write_change_age(handle, writer)?;
        reader.numbering.write(self.parts(handle, reader, is_whole), is_whole, writer)
    }

    fn write_change_age(
        &self,
        handle: usize,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        write_age(writer, (self.tick - self.entities[handle].changed_at).min(LONG_AGO_TICKS))
    }

    fn lacks_structure(&self, handle: usize, reader: &Reader<'_>) -> bool {
        let entity = &self.entities[handle];
        entity.version.wrapping_sub(entity.structure_version) < reader.fields_behind.into()
    }

    /// Every component, or only those with a field that the reader lacks.
    #[inline]
    fn parts(
        &self,
        handle: usize,
        reader: &Reader<'_>,
        is_whole: bool,
    ) -> impl Iterator<Item = Part<'_>> + Clone {
        let (entity, &Reader { is_owner, fields_behind, .. }) = (&self.entities[handle], reader);
        entity.components.iter().filter_map(move |(place, row)| {
            let stamped = &self.columns[place];
            let mut fields = self.registry.components[place].visible_fields(is_owner);
            if !is_whole {
                let is_news = |stamp: &u32| {
                    u64::from(entity.version.wrapping_sub(*stamp) < fields_behind.into())
                };
                let stamps = &stamped.stamps[stamped.column.span(row)];
                fields &= stamps.iter().rfold(0, |news, stamp| news << 1 | is_news(stamp));
            }
            (is_whole || fields != 0).then(|| Part { place, fields, row: stamped.column.row(row) })
        })
    }
}
