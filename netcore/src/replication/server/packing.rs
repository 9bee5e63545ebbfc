//! Lays the chosen records out in packets.

use super::ledger::LARGE;
use super::observer::{Observer, Scratch};
use super::selection::Item;
use super::world::World;
use crate::replication::stream::Header;
use crate::replication::stream::codes::gap_code;
use crate::replication::stream::messages::{EntityStream, LargeRecord};
use crate::service::{Line, SendError};
use crate::wire::{BitWriter, EncodeError};

/// Beyond this, an entity with a large record waits its turn.
const MAX_LARGE_IN_FLIGHT: usize = 16;
const SIZED: &str = "the room was sized for the packet";

impl Observer {
    pub(super) fn pack(
        &mut self,
        world: &World,
        line: &mut Line<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), SendError> {
        let Scratch { items, spill, large, buffer, handles, has_custom, .. } = scratch;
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
        if *has_custom {
            items.retain(|item| {
                if item.length > largest_bits {
                    large.push(*item);
                } else if item.is_custom {
                    self.ledger.pay(item.sent.handle(), item.sent.parts());
                }
                item.length <= largest_bits
            });
        }
        large
            .sort_unstable_by_key(|item| !self.ledger.waited_ticks(item.sent.handle(), world.tick));
        for item in large.drain(..) {
            let Some((token, room_bytes)) = self.launch_large(&item, world) else { continue };
            let (packet, _) =
                self.write_packet(&header, &[item], world, spill, room(buffer, room_bytes));
            match line.send(&LargeRecord { token, packet }, None) {
                Err(SendError::QueueFull { .. }) => self.ledger.settle_large(token, false, world),
                other => other?,
            }
        }
        self.stats.records += items.len() as u64;

        let mut rest = &items[..];
        loop {
            let room = room(buffer, self.packet_bytes);
            let (packet, count) = self.write_packet(&header, rest, world, spill, room);
            let status_version = header.status.map(|_| self.status_version);
            let token =
                self.ledger.launch(rest[..count].iter().map(|item| item.sent), status_version);
            rest = &rest[count..];
            if rest.is_empty() {
                Header::mark_last(packet);
            }
            if line.send(&EntityStream(packet), Some(token)).is_err() {
                self.ledger.settle(token, false, world, handles);
            }
            if rest.is_empty() {
                return Ok(());
            }
            header.part += 1;
        }
    }

    /// Notes a large record as sent, and returns its token and its packet's room, or else owes it.
    #[cold]
    fn launch_large(&mut self, item: &Item, world: &World) -> Option<(u32, usize)> {
        let handle = item.sent.handle();
        if self.ledger.large.len() == MAX_LARGE_IN_FLIGHT || self.large_budget_bytes == 0 {
            self.ledger.owe(handle, item.sent.parts(), world.tick);
            return None;
        }
        self.ledger.pay(handle, item.sent.parts());
        let room_bytes = Header::MAX_BYTES + item.length.div_ceil(8) as usize;
        self.large_budget_bytes = self.large_budget_bytes.saturating_sub(room_bytes);
        self.last_large_token = self.last_large_token.wrapping_add(1);
        self.ledger.large.push((self.last_large_token, item.sent));
        self.ledger.entries[handle].flags |= LARGE;
        self.stats.records += 1;
        Some((self.last_large_token, room_bytes))
    }

    /// Writes a packet to the front of `room`. Returns it, and how many of the items it took.
    fn write_packet<'a>(
        &mut self,
        header: &Header,
        items: &[Item],
        world: &World,
        spill: &[u8],
        room: &'a mut [u8],
    ) -> (&'a mut [u8], usize) {
        let room_bytes = room.len();
        let mut writer = BitWriter::new(room);
        header.write(world.tick, &mut writer).expect(SIZED);
        let (mut next_handle, mut count) = (0, 0);
        loop {
            count += write_short(&items[count..], header.gap_order, &mut next_handle, &mut writer);
            let Some(item) = items.get(count) else { break };
            let (gap, gap_length) =
                gap_code((item.sent.handle() - next_handle) as u32, header.gap_order);
            if writer.bits_written() + (gap_length + item.length) as usize > room_bytes * 8 {
                break;
            }
            writer
                .write_bits(gap, gap_length)
                .and_then(|()| write_long(item, spill, &mut writer))
                .expect(SIZED);
            (next_handle, count) = (item.sent.handle() + 1, count + 1);
        }
        let length = writer.finish().len();
        self.stats.bytes += length as u64;
        (&mut room[..length], count)
    }
}

fn room(buffer: &mut Vec<u8>, bytes: usize) -> &mut [u8] {
    buffer.resize(buffer.len().max(bytes), 0);
    &mut buffer[..bytes]
}

/// Writes items until one is long or near the packet's end, and returns how many.
// On its own, its loop keeps the writer in registers.
#[inline(never)]
fn write_short(
    items: &[Item],
    gap_order: u32,
    next_handle: &mut usize,
    writer: &mut BitWriter<'_>,
) -> usize {
    let is_written = |item: &&Item| {
        let (gap, gap_length) = gap_code((item.sent.handle() - *next_handle) as u32, gap_order);
        let fits = writer.write_in_word(gap | item.bits << gap_length, gap_length + item.length);
        if fits {
            *next_handle = item.sent.handle() + 1;
        }
        fits
    };
    items.iter().take_while(is_written).count()
}

fn write_long(item: &Item, spill: &[u8], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
    if item.length <= 64 {
        return writer.write_bits(item.bits, item.length);
    }
    let bytes = &spill[item.bits as usize..][..item.length.div_ceil(8) as usize];
    (0..item.length).step_by(64).zip(bytes.chunks(8)).try_for_each(|(done, chunk)| {
        let word = chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        writer.write_bits(word, (item.length - done).min(64))
    })
}
