use std::collections::VecDeque;
use std::time::Duration;

use super::{Ack, WINDOW_PACKETS};
use crate::connection::Channel;
use crate::prefetch::prefetch_ends;
use crate::time::Instant;
use crate::wire::DecodeError;

/// Data stops short of the window, so that acks and pings still find room.
const MAX_DATA_IN_FLIGHT: u64 = WINDOW_PACKETS - 64;
/// How long a lost packet is remembered in case it was only late.
const LATE_ACK_WAIT: Duration = Duration::from_secs(1);

/// Names a reliable chunk, or by its token an unreliable message that is tracked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChunkId {
    pub(crate) channel: Channel,
    pub(crate) sequence: u64,
}

/// Something learned about a sent packet, or about a chunk in one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fate {
    Arrived { sent_at: Instant, bytes: usize, was_given_up: bool },
    Lost { sent_at: Instant },
    ChunkArrived(ChunkId),
    ChunkNeedsResending(ChunkId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    InFlight,
    /// Unanswered for so long that its chunks were resent, but not known to be lost.
    Overdue,
    Lost,
    Arrived,
}

#[derive(Clone, Copy, Debug)]
struct SentPacket {
    sent_at: Instant,
    first_chunk: u64,
    chunk_count: u16,
    bytes: u16,
    status: Status,
}

/// Remembers recent packets until it is known whether they arrived.
#[derive(Debug, Default)]
pub(crate) struct SentPackets {
    packets: VecDeque<SentPacket>,
    first_number: u64,
    chunks: VecDeque<ChunkId>,
    first_chunk: u64,
    /// Chunks at the back of `chunks` that belong to the packet being built.
    open_chunks: u16,
    /// Every packet below this has arrived or is lost.
    settled_below: u64,
    /// No packet below this is still `InFlight`.
    waited_out_below: u64,
    largest_ack: Option<LargestAck>,
    in_flight_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
struct LargestAck {
    number: u64,
    /// From sending the packet to reading its acknowledgement.
    took: Duration,
}

impl SentPackets {
    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch_ends(&self.packets);
        prefetch_ends(&self.chunks);
    }

    pub(crate) fn next_number(&self) -> u64 {
        self.first_number + self.packets.len() as u64
    }

    fn largest_acked(&self) -> Option<u64> {
        self.largest_ack.map(|ack| ack.number)
    }

    pub(crate) fn room_for_data_packets(&self) -> usize {
        MAX_DATA_IN_FLIGHT.saturating_sub(self.next_number() - self.settled_below) as usize
    }

    pub(crate) fn in_flight_bytes(&self) -> usize {
        self.in_flight_bytes
    }

    /// Notes that the packet being built holds this chunk.
    pub(crate) fn add_chunk(&mut self, chunk: ChunkId) {
        self.chunks.push_back(chunk);
        self.open_chunks += 1;
    }

    /// Notes that the packet being built has gone, and counts `bytes` against the link.
    pub(crate) fn push(&mut self, now: Instant, bytes: usize, mut report: impl FnMut(Fate)) {
        if self.packets.len() as u64 == WINDOW_PACKETS {
            self.give_up(self.first_number, Status::Lost, &mut report);
            self.pop();
        }
        self.in_flight_bytes += bytes;
        let chunk_count = std::mem::take(&mut self.open_chunks);
        self.packets.push_back(SentPacket {
            sent_at: now,
            first_chunk: self.first_chunk + self.chunks.len() as u64 - u64::from(chunk_count),
            chunk_count,
            bytes: bytes as u16,
            status: Status::InFlight,
        });
    }

    /// Takes in an acknowledgement. If its largest packet is news, returns when that was sent.
    pub(crate) fn acknowledge(
        &mut self,
        now: Instant,
        ack: &Ack<'_>,
        mut report: impl FnMut(Fate),
    ) -> Result<Option<Instant>, DecodeError> {
        if ack.largest >= self.next_number() {
            return Err(DecodeError::Invalid("acknowledgement of a packet that was never sent"));
        }
        for number in ack.lowest_covered().max(self.first_number)..=ack.largest {
            let packet = &mut self.packets[(number - self.first_number) as usize];
            if packet.status == Status::Arrived || !ack.confirms(number) {
                continue;
            }
            let was_given_up = packet.status == Status::Lost;
            packet.status = Status::Arrived;
            let packet = *packet;
            let (sent_at, bytes) = (packet.sent_at, packet.bytes.into());
            if !was_given_up {
                self.in_flight_bytes -= bytes;
            }
            report(Fate::Arrived { sent_at, bytes, was_given_up });
            self.chunks_of(packet).for_each(|chunk| report(Fate::ChunkArrived(chunk)));
        }
        if ack.largest < self.first_number || Some(ack.largest) <= self.largest_acked() {
            return Ok(None);
        }
        let sent_at = self.get(ack.largest).sent_at;
        self.largest_ack = Some(LargestAck { number: ack.largest, took: now - sent_at });
        Ok(Some(sent_at))
    }

    /// Gives up on packets that a later one overtook by more than `reordering`.
    ///
    /// Loss is judged by time and not by count, because jitter shuffles a whole tick's packets.
    pub(crate) fn find_losses(
        &mut self,
        now: Instant,
        reordering: Duration,
        mut report: impl FnMut(Fate),
    ) {
        let Some(largest) = self.largest_ack else { return };
        while self.settled_below <= largest.number {
            let packet = self.get(self.settled_below);
            if packet.status != Status::Arrived && now - packet.sent_at <= largest.took + reordering
            {
                break;
            }
            self.give_up(self.settled_below, Status::Lost, &mut report);
            self.settled_below += 1;
        }
        while self.first_number < self.settled_below {
            let oldest = self.packets[0];
            if oldest.status == Status::Lost && now - oldest.sent_at < largest.took + LATE_ACK_WAIT
            {
                break;
            }
            self.pop();
        }
    }

    /// Has the chunks of packets older than `timeout` resent, since no later ack may ever come.
    pub(crate) fn find_overdue(
        &mut self,
        now: Instant,
        timeout: Duration,
        mut report: impl FnMut(Fate),
    ) {
        while self.waited_out_below < self.next_number()
            && now - self.get(self.waited_out_below).sent_at > timeout
        {
            self.give_up(self.waited_out_below, Status::Overdue, &mut report);
            self.waited_out_below += 1;
        }
    }

    fn give_up(&mut self, number: u64, status: Status, report: &mut impl FnMut(Fate)) {
        let packet = self.get(number);
        if matches!(packet.status, Status::Arrived | Status::Lost) {
            return;
        }
        self.packets[(number - self.first_number) as usize].status = status;
        if packet.status == Status::InFlight {
            self.chunks_of(packet).for_each(|chunk| report(Fate::ChunkNeedsResending(chunk)));
        }
        if status == Status::Lost {
            self.in_flight_bytes -= usize::from(packet.bytes);
            report(Fate::Lost { sent_at: packet.sent_at });
        }
    }

    fn get(&self, number: u64) -> SentPacket {
        self.packets[(number - self.first_number) as usize]
    }

    fn chunks_of(&self, packet: SentPacket) -> impl Iterator<Item = ChunkId> {
        let start = (packet.first_chunk - self.first_chunk) as usize;
        self.chunks.range(start..start + usize::from(packet.chunk_count)).copied()
    }

    fn pop(&mut self) {
        let Some(packet) = self.packets.pop_front() else { return };
        self.chunks.drain(..usize::from(packet.chunk_count));
        self.first_chunk += u64::from(packet.chunk_count);
        self.first_number += 1;
        self.settled_below = self.settled_below.max(self.first_number);
        self.waited_out_below = self.waited_out_below.max(self.first_number);
    }
}
