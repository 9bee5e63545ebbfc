//! Lays the chosen records out in packets.

use super::ledger::LARGE;
use super::observer::{Observer, Packet, Scratch};
use super::selection::Item;
use super::world::World;
use crate::replication::stream::Header;
use crate::replication::stream::codes::gap_code;
use crate::wire::{BitWriter, EncodeError};

/// Beyond this, an entity with a large record waits its turn.
const MAX_LARGE_IN_FLIGHT: usize = 16;
const SIZED: &str = "the outbox was sized for the packet";

impl Observer {
    pub(super) fn pack(&mut self, world: &World, scratch: &mut Scratch) {
        let Scratch { items, spill, large, .. } = scratch;
        let span = items.last().map_or(1, |last| last.sent.handle() + 1);
        let mut header = Header {
            part: 0,
            is_last: false,
            was_cut: self.stats.deferred_records > 0,
            // The best order for gaps of a given mean.
            gap_order: (span / items.len().max(1) * 7 / 8).max(1).ilog2().min(15),
            usual_component: self.numbering(world).usual,
            status: self.status(world),
        };
        let largest_bits = ((self.packet_bytes - Header::MAX_BYTES) * 8) as u32;
        items.retain(|item| {
            if item.length > largest_bits {
                large.push(*item);
            } else if item.is_custom {
                self.ledger.pay(item.sent.handle(), item.sent.parts());
            }
            item.length <= largest_bits
        });
        large
            .sort_unstable_by_key(|item| !self.ledger.waited_ticks(item.sent.handle(), world.tick));
        large.drain(..).for_each(|item| self.pack_large(&item, &header, world, spill));
        self.stats.records += items.len() as u64;

        let mut rest = &items[..];
        loop {
            let (bytes, count) = self.write_packet(&header, rest, self.packet_bytes, world, spill);
            let status_version = header.status.map(|_| self.status_version);
            let token =
                self.ledger.launch(rest[..count].iter().map(|item| item.sent), status_version);
            rest = &rest[count..];
            self.packets.push(Packet { bytes: bytes.clone(), token, is_large: false });
            if rest.is_empty() {
                return Header::mark_last(&mut self.outbox[bytes]);
            }
            header.part += 1;
        }
    }

    #[cold]
    fn pack_large(&mut self, item: &Item, header: &Header, world: &World, spill: &[u8]) {
        let handle = item.sent.handle();
        if self.ledger.large.len() == MAX_LARGE_IN_FLIGHT || self.large_budget_bytes == 0 {
            return self.ledger.owe(handle, item.sent.parts(), world.tick);
        }
        self.ledger.pay(handle, item.sent.parts());
        let room_bytes = Header::MAX_BYTES + item.length.div_ceil(8) as usize;
        self.large_budget_bytes = self.large_budget_bytes.saturating_sub(room_bytes);
        let (bytes, _) = self.write_packet(header, &[*item], room_bytes, world, spill);
        self.last_large_token = self.last_large_token.wrapping_add(1);
        self.ledger.large.push((self.last_large_token, item.sent));
        self.ledger.entries[handle].flags |= LARGE;
        self.packets.push(Packet { bytes, token: self.last_large_token, is_large: true });
        self.stats.records += 1;
    }

    /// Adds a packet to the outbox. Returns where it lies, and how many of the items it took.
    fn write_packet(
        &mut self,
        header: &Header,
        items: &[Item],
        room_bytes: usize,
        world: &World,
        spill: &[u8],
    ) -> (std::ops::Range<usize>, usize) {
        let start = self.packets.last().map_or(0, |packet| packet.bytes.end);
        if self.outbox.len() < start + room_bytes {
            self.outbox.resize((start + room_bytes).next_multiple_of(4096), 0);
        }
        let mut writer = BitWriter::new(&mut self.outbox[start..start + room_bytes]);
        header.write(world.tick, &mut writer).expect(SIZED);
        let (mut left_bits, mut next_handle, mut count) =
            (room_bytes * 8 - writer.bits_written(), 0, 0);
        for item in items {
            let (gap, gap_length) =
                gap_code((item.sent.handle() - next_handle) as u32, header.gap_order);
            let Some(left) = left_bits.checked_sub((gap_length + item.length) as usize) else {
                break;
            };
            if gap_length + item.length <= 64 {
                writer
                    .write_bits(gap | item.bits << gap_length, gap_length + item.length)
                    .expect(SIZED);
            } else {
                writer
                    .write_bits(gap, gap_length)
                    .and_then(|()| write_long(item, spill, &mut writer))
                    .expect(SIZED);
            }
            (left_bits, next_handle, count) = (left, item.sent.handle() + 1, count + 1);
        }
        let length = writer.finish().len();
        self.stats.bytes += length as u64;
        (start..start + length, count)
    }
}

fn write_long(item: &Item, spill: &[u8], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
    if item.length <= 64 {
        return writer.write_bits(item.bits, item.length);
    }
    let bytes = &spill[item.bits as usize..][..item.length.div_ceil(8) as usize];
    (0..item.length)
        .step_by(8)
        .zip(bytes)
        .try_for_each(|(done, &byte)| writer.write_bits(byte.into(), (item.length - done).min(8)))
}
