//! Changes that have arrived, and wait for the display to reach their tick.

use crate::wire::BitReader;

/// With this much waiting, as when nothing is shown for minutes, the client starts afresh.
const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    /// When it shows.
    pub(super) tick: i64,
    /// The tick of its packet, which says what came after what.
    pub(super) sent_at: i64,
    pub(super) handle: u32,
    pub(super) fields: Option<FieldsAt>,
}

/// Where a change's components lie. A change without any is a despawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct FieldsAt {
    /// The tick of the values, which for a spawn can be before it shows.
    pub(super) changed_at: i64,
    pub(super) packet: u32,
    pub(super) bit: u32,
    pub(super) usual_component: u16,
    /// Its values have been put where interpolation looks for them.
    pub(super) is_staged: bool,
}

#[derive(Debug, Default)]
pub(super) struct Timeline {
    pub(super) changes: Vec<Change>,
    is_sorted: bool,
    /// Copies of packets, each with the number of changes that point into it.
    packets: Vec<(Vec<u8>, u32)>,
    free: Vec<u32>,
    packet_bytes: usize,
}

impl Timeline {
    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }

    pub(super) fn is_full(&self) -> bool {
        self.packet_bytes + self.changes.len() * size_of::<Change>() >= MAX_BYTES
    }

    /// Copies a packet, which stays until it is [released](Self::release) by the caller too.
    pub(super) fn keep(&mut self, packet: &[u8]) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.packets.push((Vec::with_capacity(1200), 0));
            self.free.reserve(self.packets.len());
            self.packets.len() as u32 - 1
        });
        let (bytes, users) = &mut self.packets[index as usize];
        packet.clone_into(bytes);
        *users = 1;
        self.packet_bytes += bytes.capacity();
        index
    }

    pub(super) fn release(&mut self, packet: u32) {
        let (bytes, users) = &mut self.packets[packet as usize];
        *users -= 1;
        if *users == 0 {
            self.packet_bytes -= bytes.capacity();
            // Otherwise every copy could end up as large as the largest record.
            if bytes.capacity() > 16 << 10 {
                *bytes = Vec::with_capacity(1200);
            }
            self.free.push(packet);
        }
    }

    #[inline]
    pub(super) fn push(&mut self, change: Change) {
        if let Some(fields) = change.fields {
            self.packets[fields.packet as usize].1 += 1;
        }
        self.is_sorted &= self.changes.last().is_none_or(|last| order(last) <= order(&change));
        self.changes.push(change);
    }

    pub(super) fn sort(&mut self) {
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.changes.sort_unstable_by_key(order);
        }
    }

    pub(super) fn reader(&self, fields: &FieldsAt) -> BitReader<'_> {
        let mut reader = BitReader::new(&self.packets[fields.packet as usize].0);
        reader.skip(fields.bit).expect("the place was noted while reading this packet");
        reader
    }
}

/// A tick's despawns come first, so that a placement is free before it is bound again.
#[inline]
fn order(change: &Change) -> (i64, bool, i64) {
    (change.tick, change.fields.is_some(), change.sent_at)
}
