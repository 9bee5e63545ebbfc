//! Chooses the records that one client gets in one tick.

use super::ledger::{DESPAWNING, Entry, LARGE, OWNED, SPAWNING, Sent, TOLD};
use super::observer::{Observer, Scratch};
use super::records::{FIELDS, MOTION, Prepared, Reader, kind_of, parts_to_send};
use super::world::World;
use crate::prefetch::{fetching_ahead, prefetch_line};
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

impl Item {
    #[inline]
    fn prepared(
        handle: usize,
        parts: u8,
        entry: &Entry,
        &Prepared { motion_version, fields_version, .. }: &Prepared,
        (bits, length): (u64, u32),
    ) -> Self {
        let sent = Sent::new(handle, parts, entry.epoch, motion_version, fields_version);
        Self { sent, bits, length, is_custom: false }
    }

    #[inline]
    fn unwritten(handle: usize, due: u8) -> Self {
        Self { sent: Sent::new(handle, due, 0, 0, 0), bits: 0, length: 0, is_custom: true }
    }
}

impl Observer {
    /// Leaves in the scratch, in the order of their handles, the written records that fit the budget.
    pub(super) fn select(&mut self, world: &World, scratch: &mut Scratch) {
        let mut items = std::mem::take(&mut scratch.items);
        scratch.spill.clear();
        let entries = &self.ledger.entries;
        entries.list_due(&world.dirty, &mut scratch.handles);
        let (prepared_bits, has_custom) = match entries.by_handle() {
            Some(all) => {
                let due = scratch.handles.iter().map(|&slot| (slot as usize, &all[slot as usize]));
                self.gather(due, world, &mut items)
            }
            None => {
                let due = scratch.handles.iter().map(|&slot| entries.in_slot(slot));
                self.gather(due, world, &mut items)
            }
        };

        let budget_bits = self.budget_bytes * 8;
        let mut total_bits = items.len() * GAP_BITS + prepared_bits;
        if has_custom {
            for item in items.iter_mut().filter(|item| item.is_custom) {
                if total_bits > budget_bits {
                    break;
                }
                self.write_custom(item, world, scratch);
                total_bits += item.length as usize;
            }
        }
        self.stats.deferred_records = 0;
        if total_bits > budget_bits {
            self.keep_most_urgent(&mut items, world, scratch);
        }
        if has_custom || total_bits > budget_bits {
            items.retain(|item| item.length != 0);
        }
        (scratch.items, scratch.has_custom) = (items, has_custom);
    }

    /// Lists the records. Returns the bits of the prepared ones, and whether there are others.
    // On its own, its loop keeps its values in registers.
    #[inline(never)]
    fn gather<'a>(
        &self,
        due: impl ExactSizeIterator<Item = (usize, &'a Entry)> + Clone,
        world: &World,
        items: &mut Vec<Item>,
    ) -> (usize, bool) {
        // Prepared records number components as the server does.
        let usual_flags =
            if self.shared_places.len() == world.all_places.len() { TOLD } else { u8::MAX };
        let (prepared, mut bits, mut has_custom) = (world.prepared.as_slice(), 0, false);
        let fetch = |(handle, entry): (usize, &Entry)| {
            prefetch_line(entry);
            prefetch_line(prepared.as_ptr().wrapping_add(handle));
        };
        items.clear();
        items.reserve(due.len());
        for (handle, entry) in fetching_ahead(due, fetch) {
            let prepared = &prepared[handle];
            if entry.flags == usual_flags {
                let motion_behind = prepared.motion_version.wrapping_sub(entry.motion_version);
                let fields_behind = prepared.fields_version.wrapping_sub(entry.fields_version);
                let joint = prepared.segments_since_joint;
                let parts = parts_to_send(prepared.parts, motion_behind, fields_behind, joint);
                if parts == 0 {
                    continue;
                }
                if let Some(record) = prepared.record(parts, motion_behind, fields_behind) {
                    items.push(Item::prepared(handle, parts, entry, prepared, record));
                    bits += record.1 as usize;
                    continue;
                }
            }
            let unasked = if world.dirty.contains(handle) { prepared.parts } else { 0 };
            items.push(Item::unwritten(handle, unasked | entry.flags & (MOTION | FIELDS)));
            has_custom = true;
        }
        (bits, has_custom)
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
