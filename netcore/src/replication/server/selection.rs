//! Chooses the records that one client gets in one tick.

use super::ledger::{DESPAWNING, Entry, LARGE, OWNED, SPAWNING, Sent, TOLD};
use super::observer::{Observer, Scratch};
use super::records::{FIELDS, MOTION, Packed, Prepared, Reader, kind_of, parts_if, parts_to_send};
use super::world::World;
use crate::prefetch::prefetch;
use crate::replication::Motion;
use crate::replication::stream::RecordKind;
use crate::replication::stream::messages::MAX_RECORD_BYTES;
use crate::wire::encode_growing;

/// What a record's gap is reckoned to take, before it is known which records go.
const GAP_BITS: usize = 8;
/// The fewest bits of a record with its gap.
const LEAST_BITS: usize = 12;
/// Within this distance, nearer is hardly more important.
const NEAR_M: f32 = 10.0;

/// A record that the client needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) sent: Sent,
    /// The record itself if it has at most 64 bits, or else where it starts in the spill.
    pub(super) bits: u64,
    /// Zero until it is written.
    pub(super) length: u32,
    /// It was written for this client, whose ledger has more to note than usual.
    pub(super) is_custom: bool,
}

impl Observer {
    /// Leaves in the scratch, in the order of their handles, the written records that fit the budget.
    pub(super) fn select(&mut self, world: &World, scratch: &mut Scratch) {
        let mut items = std::mem::take(&mut scratch.items);
        scratch.spill.clear();
        self.gather(world, &mut scratch.handles, &mut items);

        let budget_bits = self.budget_bytes * 8;
        let mut total_bits = items.len() * GAP_BITS;
        for item in &mut items {
            if item.is_custom && total_bits <= budget_bits {
                self.write_custom(item, world, scratch);
            }
            total_bits += item.length as usize;
        }
        self.stats.deferred_records = 0;
        if total_bits > budget_bits {
            self.keep_most_urgent(&mut items, world, scratch);
        }
        items.retain(|item| item.length != 0);
        scratch.items = items;
    }

    fn gather(&self, world: &World, slots: &mut Vec<u32>, items: &mut Vec<Item>) {
        items.clear();
        // Prepared records number components as the server does.
        let usual_flags =
            if self.shared_places.len() == world.all_places.len() { TOLD } else { u8::MAX };
        let entries = &self.ledger.entries;
        entries.list_due(&world.dirty, slots);
        let due = slots.iter().map(|&slot| entries.in_slot(slot));
        for (handle, entry) in due.clone() {
            prefetch(entry);
            prefetch(&world.prepared[handle]);
        }
        items.extend(due.map(|(handle, entry)| {
            let prepared = &world.prepared[handle];
            let copied = if entry.flags == usual_flags {
                copy_prepared(handle, entry, prepared)
            } else {
                None
            };
            copied.unwrap_or_else(|| {
                let unasked = if world.dirty.contains(handle) { prepared.parts } else { 0 };
                let due = unasked | entry.flags & (MOTION | FIELDS);
                Item { sent: Sent::new(handle, due, 0, 0, 0), bits: 0, length: 0, is_custom: true }
            })
        }));
    }

    /// Writes the record, or leaves it empty if there turns out to be nothing to send now.
    fn write_custom(&mut self, item: &mut Item, world: &World, scratch: &mut Scratch) {
        let (handle, due) = (item.sent.handle(), item.sent.parts());
        let entry = self.ledger.entries[handle];
        let (motion_version, fields_version) =
            (world.histories[handle].version, world.entities[handle].version as u16);
        let reader = Reader {
            numbering: self.numbering(world),
            is_owner: entry.flags & OWNED != 0,
            motion_behind: motion_version.wrapping_sub(entry.motion_version),
            fields_behind: fields_version.wrapping_sub(entry.fields_version),
        };
        let is_update = entry.flags & (SPAWNING | DESPAWNING) == 0;
        let has_news =
            !is_update || (reader.fields_behind != 0 && world.has_field_news(handle, &reader));
        let joint = world.entities[handle].segments_since_joint;
        let needed = if is_update {
            parts_to_send(due, reader.motion_behind, has_news.into(), joint)
        } else {
            MOTION | FIELDS
        };
        // While a large record is under way, only motion that owes nothing to the fields may go.
        let blocked = match entry.flags & LARGE {
            0 => 0,
            _ if is_update && reader.motion_behind <= joint => FIELDS,
            _ => MOTION | FIELDS,
        };
        let parts = needed & !blocked;

        if parts != 0 {
            let kind = match entry.flags {
                flags if flags & SPAWNING != 0 => RecordKind::Spawn,
                flags if flags & DESPAWNING != 0 => RecordKind::Despawn,
                _ => kind_of(parts),
            };
            (item.bits, item.length) = write_record(handle, kind, &reader, world, scratch);
        }
        item.sent = Sent::new(handle, parts, entry.epoch, motion_version, fields_version);
        if !has_news {
            self.ledger.entries[handle].fields_version = fields_version;
        }
        if is_update {
            self.ledger.pay(handle, (MOTION | FIELDS) & !needed);
        }
        if needed & blocked != 0 {
            self.ledger.owe(handle, needed & blocked, world.tick);
        }
    }

    /// Empties the records that the budget has no room for, and owes them.
    fn keep_most_urgent(&mut self, items: &mut [Item], world: &World, scratch: &mut Scratch) {
        let mut ranked = std::mem::take(&mut scratch.ranked);
        ranked.clear();
        // The bits of a positive float are in the float's order.
        ranked.extend(
            (0..)
                .zip(&*items)
                .map(|(index, item)| (!self.urgency(item.sent.handle(), world).to_bits(), index)),
        );
        let contenders = ranked.len().min(self.budget_bytes * 8 / LEAST_BITS + 1);
        if contenders < ranked.len() {
            ranked.select_nth_unstable(contenders);
        }
        ranked[..contenders].sort_unstable();

        // The last record may overdraw the budget, or a long one would wait for ever.
        let mut left_bits = self.budget_bytes * 8;
        for &(_, index) in &ranked {
            let item = &mut items[index as usize];
            if left_bits > 0 {
                if item.is_custom && item.length == 0 && item.sent.parts() != 0 {
                    self.write_custom(item, world, scratch);
                }
                if item.length != 0 {
                    left_bits = left_bits.saturating_sub(
                        (item.length as usize).min(self.packet_bytes * 8) + GAP_BITS,
                    );
                }
            } else if item.sent.parts() != 0 {
                self.ledger.owe(item.sent.handle(), item.sent.parts(), world.tick);
                self.stats.deferred_records += 1;
                item.length = 0;
            }
        }
        scratch.ranked = ranked;
    }

    /// It grows without limit while a record waits, so none starves.
    fn urgency(&self, handle: usize, world: &World) -> f32 {
        let entry = &self.ledger.entries[handle];
        let waited_ticks = self.ledger.waited_ticks(handle, world.tick);
        let presence = &world.presences[handle];
        let is_placeless = world.movers[presence.root as usize].motion == Motion::None;
        let is_close = is_placeless || entry.flags & (OWNED | DESPAWNING) != 0;
        let distance_m =
            if is_close { 0.0 } else { self.interest.distance_m(world.position(presence)) };
        world.prefab(handle).priority * (f32::from(waited_ticks) + 1.0)
            / (distance_m.min(1e9) + NEAR_M)
    }
}

/// The record for a client that owes nothing, if its bits were prepared.
#[inline]
fn copy_prepared(handle: usize, entry: &Entry, prepared: &Prepared) -> Option<Item> {
    let motion_behind = prepared.motion_version.wrapping_sub(entry.motion_version);
    let fields_behind = prepared.fields_version.wrapping_sub(entry.fields_version);
    let parts =
        parts_to_send(prepared.parts, motion_behind, fields_behind, prepared.segments_since_joint);
    let sent =
        Sent::new(handle, parts, entry.epoch, prepared.motion_version, prepared.fields_version);
    let pick = |forms: &[Packed], behind: u16, part: u8| {
        let index = usize::from(behind).wrapping_sub(1);
        let is_there = (parts & part != 0) & (index < forms.len());
        std::hint::select_unpredictable(
            is_there,
            forms[index.min(forms.len() - 1)],
            Packed::default(),
        )
    };
    let (motion, fields) = (
        pick(&prepared.motion, motion_behind, MOTION),
        pick(&prepared.fields, fields_behind, FIELDS),
    );
    let found = parts_if(motion.length() != 0, fields.length() != 0);
    // The kind's code is as long as the number that the parts make.
    let (kind_bits, kind_length) = ((1u64 << parts) >> 1, u32::from(parts));
    let length = kind_length + motion.length() + fields.length();
    let bits = kind_bits | (motion.bits() | fields.bits() << motion.length()) << kind_length;
    (found == parts && length <= 64).then_some(Item { sent, bits, length, is_custom: false })
}

/// Returns an item's bits and length.
fn write_record(
    handle: usize,
    kind: RecordKind,
    reader: &Reader<'_>,
    world: &World,
    scratch: &mut Scratch,
) -> (u64, u32) {
    let mut length = 0;
    let written = encode_growing(&mut scratch.buffer, 0, MAX_RECORD_BYTES, |writer| {
        world
            .write_record(handle, kind, reader, writer)
            .map(|()| length = writer.bits_written() as u32)
    });
    match written {
        Ok(bytes) if length <= 64 => {
            (bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), length)
        }
        Ok(bytes) => {
            scratch.spill.extend_from_slice(bytes);
            ((scratch.spill.len() - bytes.len()) as u64, length)
        }
        // Sending will find it too large, and say so.
        Err(_) => {
            let start = scratch.spill.len();
            scratch.spill.resize(start + MAX_RECORD_BYTES, 0);
            (start as u64, 8 * MAX_RECORD_BYTES as u32)
        }
    }
}
