//! Counts what the bits of the stream are spent on.

use std::collections::BTreeMap;

use super::ReplicationClient;
use super::receive::Packet;
use crate::replication::PrefabId;
use crate::replication::bitset::ones;
use crate::replication::stream::fields::Numbering;
use crate::replication::stream::{Course, RecordKind};
use crate::wire::{BitReader, BitWriter, DecodeError, encode_growing};

/// Every bit of every packet is in `other_bits`, or in one prefab's or one field's bits.
#[derive(Debug, Default)]
pub(crate) struct Usage {
    /// Headers, handles, padding, and what could not be read.
    pub(crate) other_bits: u64,
    pub(crate) unusable_packets: u64,
    /// The key is `None` for entities whose spawn was not seen.
    pub(crate) prefabs: BTreeMap<Option<PrefabId>, PrefabUsage>,
    /// Values and their bits, by prefab, component's place and field.
    pub(crate) fields: BTreeMap<(Option<PrefabId>, usize, usize), (u64, u64)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PrefabUsage {
    pub(crate) spawns: u64,
    pub(crate) updates: u64,
    pub(crate) despawns: u64,
    /// The segments of updates.
    pub(crate) motion_bits: u64,
    /// Spawns and despawns, apart from their values.
    pub(crate) lifecycle_bits: u64,
    /// Updates' kinds, ages, component numbers and masks.
    pub(crate) framing_bits: u64,
}

/// Where the client found one record.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    prefab: Option<PrefabId>,
    start_bit: u32,
    /// Before the start, if the record has no components.
    fields_bit: u32,
    end_bit: u32,
    usual_component: u16,
}

impl ReplicationClient {
    #[inline]
    pub(super) fn note_span(&mut self, handle: usize, start_bit: u32, packet: &Packet<'_>) {
        let Some(spans) = &mut self.spans else { return };
        let index = self.store.slot(handle).index;
        spans.push(Span {
            prefab: index.map(|index| self.store.entities[index as usize].prefab),
            start_bit,
            fields_bit: packet.fields_bit,
            end_bit: packet.bit(),
            usual_component: packet.usual_component,
        });
    }

    /// Adds up the packet that has just been read.
    pub(super) fn account(&mut self, packet: &[u8], tick: i64, usage: &mut Usage) {
        let mut spans = self.spans.take().unwrap_or_default();
        usage.other_bits += packet.len() as u64 * 8;
        for span in spans.drain(..) {
            self.account_record(span, packet, tick, usage)
                .expect("the record has been read before");
            usage.other_bits -= u64::from(span.end_bit - span.start_bit);
        }
        self.spans = Some(spans);
    }

    fn account_record(
        &mut self,
        span: Span,
        packet: &[u8],
        tick: i64,
        usage: &mut Usage,
    ) -> Result<(), DecodeError> {
        let mut rest_bits = u64::from(span.end_bit - span.start_bit);
        if span.fields_bit > span.start_bit {
            rest_bits -= self.account_values(span, packet, usage)?;
        }
        let mut reader = BitReader::new(packet);
        reader.skip(span.start_bit)?;
        let (kind, sum) =
            (RecordKind::read(&mut reader)?, usage.prefabs.entry(span.prefab).or_default());
        let bits_left = reader.bits_left();
        if let (RecordKind::Motion | RecordKind::Both, Some(status)) = (kind, &self.status) {
            Course::read(&mut reader, tick, &status.scale)?;
        }
        let motion_bits = (bits_left - reader.bits_left()) as u64;
        let (count, bits) = match kind {
            RecordKind::Spawn => (&mut sum.spawns, &mut sum.lifecycle_bits),
            RecordKind::Despawn => (&mut sum.despawns, &mut sum.lifecycle_bits),
            _ => (&mut sum.updates, &mut sum.framing_bits),
        };
        *count += 1;
        *bits += rest_bits - motion_bits;
        sum.motion_bits += motion_bits;
        Ok(())
    }

    /// Returns the bits of all the record's values.
    fn account_values(
        &mut self,
        span: Span,
        packet: &[u8],
        usage: &mut Usage,
    ) -> Result<u64, DecodeError> {
        let mut reader = BitReader::new(packet);
        reader.skip(span.fields_bit)?;
        let (registry, buffer, mut total_bits) = (&self.store.registry, &mut self.buffer, 0);
        let numbering =
            Numbering { registry, shared_places: &self.shared_places, usual: span.usual_component };
        numbering.read(&mut reader, &mut self.draft, |place, fields, _, draft| {
            for field in ones(fields) {
                // A value's code is never longer than what it was read from.
                let mut bits = 0;
                let write = |writer: &mut BitWriter<'_>| {
                    registry.components[place].write(draft.row(), 1 << field, writer)?;
                    bits = writer.bits_written() as u64;
                    Ok(())
                };
                encode_growing(buffer, 0, usize::MAX, write).ok();
                let sum = usage.fields.entry((span.prefab, place, field)).or_default();
                *sum = (sum.0 + 1, sum.1 + bits);
                total_bits += bits;
            }
        })?;
        Ok(total_bits)
    }
}
