//! Writes an entity's record, and prepares the few forms that most clients will need.

use std::hint::select_unpredictable;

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
/// So has one that is more segments behind. With one form fewer of fields, they fill a cache line.
const MOTION_FORMS: u16 = 4;

/// An entity's records for this tick, by how many versions of each part a client is behind.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Prepared {
    pub(super) motion_version: u16,
    pub(super) fields_version: u16,
    pub(super) segments_since_joint: u16,
    /// The parts that are sent this tick without being owed.
    pub(super) parts: u8,
    /// Whole records of one part each: motion and fields by turns, from one version behind.
    records: [Packed; 2 * MOTION_FORMS as usize - 1],
}

impl Prepared {
    /// The record of these parts, of which there is at least one.
    #[inline]
    pub(super) fn record(
        &self,
        parts: u8,
        motion_behind: u16,
        fields_behind: u16,
    ) -> Option<(u64, u32)> {
        if parts != MOTION | FIELDS {
            let behind = select_unpredictable(parts == MOTION, motion_behind, fields_behind);
            return self.single(parts, behind);
        }
        let content = |part, behind| {
            let ((bits, length), skipped) = (self.single(part, behind)?, kind_of(part).code().1);
            Some((bits >> skipped, length - skipped))
        };
        let (motion, fields) = (content(MOTION, motion_behind)?, content(FIELDS, fields_behind)?);
        let kind = RecordKind::Both.code();
        let length = kind.1 + motion.1 + fields.1;
        (length <= 64).then(|| (kind.0 | (motion.0 | fields.0 << motion.1) << kind.1, length))
    }

    #[inline]
    fn single(&self, part: u8, behind: u16) -> Option<(u64, u32)> {
        self.records.get(Self::place(part, behind))?.unpack()
    }

    #[inline]
    fn place(part: u8, behind: u16) -> usize {
        (2 * usize::from(behind) + usize::from(part)).wrapping_sub(3)
    }
}

/// A few bits, above their number. With none, the record must be written afresh.
#[derive(Clone, Copy, Debug, Default)]
struct Packed(u64);

impl Packed {
    const LENGTH_BITS: u32 = 6;

    #[inline]
    fn of(
        kind: RecordKind,
        write: impl FnOnce(&mut BitWriter<'_>) -> Result<(), EncodeError>,
    ) -> Self {
        let mut bytes = [0; 8];
        let mut writer = BitWriter::new(&mut bytes);
        let (code, code_length) = kind.code();
        let fits = writer.write_bits(code, code_length).and_then(|()| write(&mut writer)).is_ok()
            && writer.bits_written() <= (64 - Self::LENGTH_BITS) as usize;
        let length = writer.bits_written() as u64;
        writer.finish();
        Self(if fits { u64::from_le_bytes(bytes) << Self::LENGTH_BITS | length } else { 0 })
    }

    #[inline]
    fn unpack(self) -> Option<(u64, u32)> {
        let length = self.0 as u32 & ((1 << Self::LENGTH_BITS) - 1);
        (length != 0).then_some((self.0 >> Self::LENGTH_BITS, length))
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
            for behind in 1..=MOTION_FORMS {
                if history.base(behind).is_none_or(|(_, replaced_at)| replaced_at < recent) {
                    break;
                }
                prepared.records[Prepared::place(MOTION, behind)] =
                    Packed::of(RecordKind::Motion, |writer| {
                        self.write_motion(handle, behind, writer)
                    });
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
            for fields_behind in 1..=forms as u16 {
                let reader = Reader { numbering, is_owner: false, motion_behind: 0, fields_behind };
                if self.has_field_news(handle, &reader) {
                    prepared.records[Prepared::place(FIELDS, fields_behind)] =
                        Packed::of(RecordKind::Fields, |writer| {
                            self.write_fields(handle, &reader, false, writer)
                        });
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
