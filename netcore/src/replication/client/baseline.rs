//! All that a client knows, as bits, so that another can take up the stream from there.

use super::ReplicationClient;
use super::receive::Packet;
use super::store::Slot;
use super::timeline::Change;
use crate::replication::ids::HANDLE_BITS;
use crate::replication::stream::codes::{
    read_age, read_narrow, read_signed, read_unsigned, write_age, write_signed, write_unsigned,
};
use crate::replication::stream::fields::{Numbering, Part};
use crate::replication::stream::{CLIENT_SEGMENTS, Header, Segment, Status};
use crate::replication::{EntityId, Motion, PrefabId};
use crate::time::Tick;
use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, encode_growing};

/// Places in it are counted in 32 bits.
const MAX_BYTES: usize = 1 << 28;
const ORDER: u32 = 8;
const INVALID: DecodeError = DecodeError::Invalid("baseline");

impl ReplicationClient {
    /// No change may be waiting. There is no baseline before the first status, or past 256 MiB.
    pub(super) fn baseline(&self) -> Option<Vec<u8>> {
        let (newest, status) = (self.clock.anchor?, self.status?);
        let mut buffer = vec![0; (self.store.entities.len() * 256).min(MAX_BYTES)];
        let write = |writer: &mut BitWriter<'_>| self.write_baseline(newest, status, writer);
        encode_growing(&mut buffer, 0, MAX_BYTES, write).ok().map(<[u8]>::to_vec)
    }

    fn write_baseline(
        &self,
        (newest, tick): (Tick, i64),
        status: Status,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        newest.encode(writer)?;
        let (part, gap_order, usual_component, status) = (0, 0, 0, Some(status));
        Header { part, is_last: true, was_cut: false, gap_order, usual_component, status }
            .write(tick, writer)?;
        let used = (0..).zip(self.store.slots()).filter(|(_, slot)| slot.decided_at != i64::MIN);
        write_unsigned(writer, used.clone().count() as u64, 0)?;
        let mut next_handle = 0;
        for (handle, slot) in used {
            write_unsigned(writer, handle - std::mem::replace(&mut next_handle, handle + 1), 0)?;
            write_age(writer, tick - slot.decided_at)?;
            let index = slot.index.map(|index| index as usize);
            let index = index.filter(|&index| self.store.figures[index].is_shown);
            writer.write_bool(index.is_some())?;
            index.map_or(Ok(()), |index| self.write_entity(index, slot, tick, writer))?;
        }
        Ok(())
    }

    fn write_entity(
        &self,
        index: usize,
        slot: &Slot,
        tick: i64,
        writer: &mut BitWriter<'_>,
    ) -> Result<(), EncodeError> {
        let (store, entity) = (&self.store, &self.store.entities[index]);
        write_age(writer, tick - slot.since)?;
        store.figures[index].id.encode(writer)?;
        write_unsigned(writer, entity.prefab.get().into(), 2)?;
        writer.write_bool(entity.placement.is_some())?;
        entity.placement.map_or(Ok(()), |placement| write_unsigned(writer, placement, ORDER))?;
        let mut segments = store.ring(index).oldest_first();
        write_unsigned(writer, segments.len() as u64, 2)?;
        segments.try_for_each(|segment| write_segment(segment, tick, writer))?;

        write_age(writer, tick - entity.changed_at)?;
        let parts = entity.components.iter().map(|(place, row)| Part {
            place,
            fields: store.registry.components[place].streamed_fields(),
            row: store.columns[place].column.row(row),
        });
        Numbering { registry: &store.registry, shared_places: &self.shared_places, usual: 0 }
            .write(parts, true, writer)
    }

    /// Shows a baseline at once, on a client that has had no packet. An invalid one leaves nothing.
    pub(super) fn restore(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        let tick = self.read_baseline(bytes).inspect_err(|_| self.forget_entities())?;
        // The events of the latest update are still the game's to read.
        std::mem::swap(&mut self.events, &mut self.early_events);
        self.apply_changes(tick);
        std::mem::swap(&mut self.events, &mut self.early_events);
        (self.newest, self.clock.shown) = (Some((tick, 0, None)), Some(tick as f64));
        self.renew_pieces(None, tick as f64);
        Ok(())
    }

    fn read_baseline(&mut self, bytes: &[u8]) -> Result<i64, DecodeError> {
        let mut reader =
            BitReader::new(Some(bytes).filter(|_| bytes.len() <= MAX_BYTES).ok_or(INVALID)?);
        let tick = self.clock.count(Tick::decode(&mut reader)?);
        let status = Header::read(tick, &mut reader)?.status.ok_or(INVALID)?;
        self.take_status(status, tick);
        let (length_bits, copy) = (bytes.len() * 8, self.timeline.keep(bytes));
        let mut packet =
            Packet { reader, length_bits, tick, copy, usual_component: 0, status, fields_bit: 0 };
        let mut next_handle = 0u64;
        for _ in 0..read_unsigned(&mut packet.reader, 0)? {
            let handle = next_handle.saturating_add(read_unsigned(&mut packet.reader, 0)?);
            if handle >> HANDLE_BITS != 0 {
                return Err(INVALID);
            }
            next_handle = handle + 1;
            self.store.slot_mut(handle as usize).decided_at = tick - read_age(&mut packet.reader)?;
            if packet.reader.read_bool()? {
                self.read_entity(handle as usize, &mut packet)?;
            }
        }
        self.timeline.release(copy);
        Ok(tick)
    }

    fn read_entity(&mut self, handle: usize, packet: &mut Packet<'_>) -> Result<(), DecodeError> {
        let (tick, reader, store) = (packet.tick, &mut packet.reader, &mut self.store);
        store.slot_mut(handle).since = tick - read_age(reader)?;
        let (id, prefab) = (EntityId::decode(reader)?, PrefabId::new(read_narrow(reader, 2)?));
        let place = store.registry.prefab_place(prefab).or(Err(INVALID))?;
        let motion = store.registry.prefabs[place].motion;
        let placement = reader.read_bool()?.then(|| read_unsigned(reader, ORDER)).transpose()?;
        let count: usize = read_narrow(reader, 2)?;
        let has_room = store.entities.len() < self.config.max_entities && count <= CLIENT_SEGMENTS;
        let twin = store.slot(store.handle(id)).index.map(|index| store.figures[index as usize].id);
        let is_misplaced =
            twin == Some(id) || (packet.status.origin.is_some() && id.index() != handle);
        if !has_room || is_misplaced || (count == 0) != (motion == Motion::None) {
            return Err(INVALID);
        }
        let index = store.insert((id, handle), prefab, motion, placement);
        for _ in 0..count {
            let segment = read_segment(reader, tick)?;
            store.figures[index].head.insert(&mut store.segments[index], segment);
        }
        let (fields, true) = self.read_fields(packet)? else { return Err(INVALID) };
        self.timeline.push(Change {
            tick,
            sent_at: tick,
            handle: handle as u32,
            fields: Some(fields),
        });
        Ok(())
    }
}

/// Exactly, where the stream may round an age: later segments are coded against these.
fn write_segment(
    segment: &Segment,
    tick: i64,
    writer: &mut BitWriter<'_>,
) -> Result<(), EncodeError> {
    write_age(writer, tick - segment.start)?;
    write_unsigned(writer, segment.since_teleport_ticks.wrapping_add(1).into(), 0)?;
    let mut numbers = segment.position.iter().chain(&segment.velocity);
    numbers.try_for_each(|&number| write_signed(writer, number, ORDER))?;
    write_unsigned(writer, segment.rotation.into(), ORDER)
}

fn read_segment(reader: &mut BitReader<'_>, tick: i64) -> Result<Segment, DecodeError> {
    let mut segment = Segment {
        start: tick - read_age(reader)?,
        since_teleport_ticks: read_narrow::<u32>(reader, 0)?.wrapping_sub(1),
        ..Segment::default()
    };
    for number in segment.position.iter_mut().chain(&mut segment.velocity) {
        *number = read_signed(reader, ORDER)?;
    }
    segment.rotation = read_narrow(reader, ORDER)?;
    Ok(segment)
}
