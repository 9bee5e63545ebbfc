use std::collections::VecDeque;

use super::blocks::{Block, Blocks};
use super::{CHUNK_BYTES, FIRST_LANE_CHUNKS};
use crate::connection::Channel;
use crate::connection::packet::{Chunk, ChunkId, Fragment, Frame, FrameWriter};
use crate::prefetch::prefetch;

/// Reliable messages, from their send until they are acknowledged.
#[derive(Debug, Default)]
pub(crate) struct ReliableQueue {
    blocks: Blocks,
    lanes: Vec<Lane>,
    /// Channels take turns chunk by chunk, so that a backlog on one holds up no other.
    turn: usize,
    total_chunks: u64,
    pub(crate) resent_bytes: u64,
}

#[derive(Debug)]
struct Lane {
    channel: Channel,
    chunks: VecDeque<QueuedChunk>,
    first_sequence: u64,
    /// How many chunks at the front have been sent.
    sent: usize,
    /// How many chunks at the front have arrived.
    arrived: usize,
    to_resend: VecDeque<u64>,
}

#[derive(Debug)]
struct QueuedChunk {
    block: Block,
    fragment: Fragment,
    tick: u32,
    arrived: bool,
    awaits_resend: bool,
}

impl ReliableQueue {
    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch(self.lanes.as_slice());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.blocks.in_use() == 0
    }

    pub(crate) fn queued_bytes(&self) -> usize {
        self.blocks.in_use() * CHUNK_BYTES
    }

    /// How many chunks were ever queued.
    pub(crate) fn total_chunks(&self) -> u64 {
        self.total_chunks
    }

    /// Bytes that wait to be sent, or sent again; a chunk counts as full.
    pub(crate) fn unsent_bytes(&self) -> usize {
        let unsent = |lane: &Lane| lane.chunks.len() - lane.sent + lane.to_resend.len();
        self.lanes.iter().map(unsent).sum::<usize>() * CHUNK_BYTES
    }

    /// Queues the record whole, unless that would take more than `limit_chunks` in all.
    #[inline]
    pub(crate) fn push(
        &mut self,
        channel: Channel,
        tick: u32,
        record: &[u8],
        limit_chunks: usize,
    ) -> bool {
        let index = self.position(channel).unwrap_or_else(|| {
            self.lanes.push(Lane::new(channel));
            self.lanes.len() - 1
        });
        let lane = &mut self.lanes[index];
        if lane.sent < lane.chunks.len()
            && let Some(last) = lane.chunks.back_mut()
            && (last.fragment, last.tick) == (Fragment::WHOLE, tick)
            && record.len() <= last.block.room_bytes()
        {
            self.blocks.append(&mut last.block, record);
            return true;
        }
        let count = record.len().div_ceil(CHUNK_BYTES);
        if self.blocks.in_use() + count > limit_chunks {
            return false;
        }
        lane.chunks.extend(record.chunks(CHUNK_BYTES).zip(0..).map(|(bytes, index)| QueuedChunk {
            block: self.blocks.store(bytes),
            fragment: Fragment { index, count: count as u32 },
            tick,
            arrived: false,
            awaits_resend: false,
        }));
        self.total_chunks += count as u64;
        true
    }

    /// Moves the next chunk into the packet, if there is one and it fits.
    pub(crate) fn write_next(
        &mut self,
        packet: &mut FrameWriter<'_>,
        control_only: bool,
    ) -> Option<ChunkId> {
        let lane_count = self.lanes.len();
        let (turn, index) =
            (0..lane_count).map(|step| (self.turn + step) % lane_count).find_map(|turn| {
                let lane = &mut self.lanes[turn];
                let open = !control_only || lane.channel == Channel::CONTROL;
                Some((turn, lane.next_index().filter(|_| open)?))
            })?;
        let lane = &mut self.lanes[turn];
        let (channel, sequence) = (lane.channel, lane.first_sequence + index as u64);
        let queued = &mut lane.chunks[index];
        let bytes = self.blocks.bytes(&queued.block);
        let chunk = Chunk { channel, sequence, fragment: queued.fragment, bytes };
        if !packet.push_at(queued.tick, Frame::Chunk(chunk)) {
            return None;
        }
        if std::mem::take(&mut queued.awaits_resend) {
            lane.to_resend.pop_front();
            self.resent_bytes += bytes.len() as u64;
        } else {
            lane.sent += 1;
        }
        self.turn = turn + 1;
        Some(ChunkId { channel, sequence })
    }

    pub(crate) fn resend(&mut self, id: ChunkId) {
        if let Some(index) = self.position(id.channel)
            && let lane = &mut self.lanes[index]
            && let Some(chunk) = lane.get_mut(id.sequence)
            && !chunk.arrived
            && !std::mem::replace(&mut chunk.awaits_resend, true)
        {
            lane.to_resend.push_back(id.sequence);
        }
    }

    pub(crate) fn confirm(&mut self, id: ChunkId) {
        let Some(index) = self.position(id.channel) else { return };
        let lane = &mut self.lanes[index];
        let Some(chunk) = lane.get_mut(id.sequence) else { return };
        chunk.arrived = true;
        while lane.chunks.get(lane.arrived).is_some_and(|chunk| chunk.arrived) {
            lane.arrived += 1;
        }
        // Only whole messages leave, in order. So the peer never holds more than this queue does,
        // and the queue's limit is all the flow control that is needed.
        while let Some(count) = lane.chunks.front().map(|first| first.fragment.count as usize)
            && count <= lane.arrived
        {
            lane.chunks.drain(..count).for_each(|chunk| self.blocks.release(chunk.block));
            lane.first_sequence += count as u64;
            lane.arrived -= count;
            lane.sent -= count;
        }
    }

    #[inline]
    fn position(&self, channel: Channel) -> Option<usize> {
        self.lanes.iter().position(|lane| lane.channel == channel)
    }
}

impl Lane {
    fn new(channel: Channel) -> Self {
        let chunks = VecDeque::with_capacity(FIRST_LANE_CHUNKS);
        let to_resend = VecDeque::with_capacity(FIRST_LANE_CHUNKS);
        Self { channel, chunks, first_sequence: 0, sent: 0, arrived: 0, to_resend }
    }

    fn get_mut(&mut self, sequence: u64) -> Option<&mut QueuedChunk> {
        self.chunks.get_mut(sequence.checked_sub(self.first_sequence)? as usize)
    }

    /// The chunk to send next: a lost one before a new one.
    fn next_index(&mut self) -> Option<usize> {
        while let Some(&sequence) = self.to_resend.front() {
            if self.get_mut(sequence).is_some_and(|chunk| !chunk.arrived) {
                return Some((sequence - self.first_sequence) as usize);
            }
            self.to_resend.pop_front();
        }
        (self.sent < self.chunks.len()).then_some(self.sent)
    }
}
