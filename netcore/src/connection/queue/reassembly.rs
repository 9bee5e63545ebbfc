use std::collections::VecDeque;

use super::blocks::{Block, Blocks};
use super::{CHUNK_BYTES, Deliveries, FIRST_LANE_CHUNKS};
use crate::connection::packet::{Chunk, Fragment};
use crate::connection::{Channel, Delivery};
use crate::wire::DecodeError;

const INCONSISTENT: DecodeError = DecodeError::Invalid("fragment");

/// Holds reliable chunks that came early, until their messages are whole and it is their turn.
#[derive(Debug, Default)]
pub(crate) struct Reassembly {
    blocks: Blocks,
    lanes: Vec<Lane>,
    total_chunks: u64,
}

#[derive(Debug)]
struct Lane {
    channel: Channel,
    /// From the first chunk not yet delivered to the last that has arrived.
    slots: VecDeque<Slot>,
    first_sequence: u64,
}

#[derive(Debug, Default)]
struct Slot {
    content: Content,
    /// In a message's first slot: how many of its chunks have arrived.
    arrived: u32,
}

#[derive(Debug, Default)]
enum Content {
    #[default]
    Missing,
    Held {
        block: Block,
        fragment: Fragment,
        tick: u32,
    },
    Delivered,
}

impl Reassembly {
    /// How many different chunks have arrived.
    pub(crate) fn total_chunks(&self) -> u64 {
        self.total_chunks
    }

    /// Takes in a chunk, and delivers what it completes. At most `limit_chunks` may be awaited.
    pub(crate) fn insert(
        &mut self,
        chunk: Chunk<'_>,
        tick: u32,
        limit_chunks: usize,
        out: &mut Deliveries,
    ) -> Result<(), DecodeError> {
        let Chunk { channel, sequence, fragment, bytes } = chunk;
        if bytes.len() > CHUNK_BYTES {
            return Err(DecodeError::Invalid("chunk"));
        }
        let lane_index = self.lane_index(channel);
        let lane = &mut self.lanes[lane_index];
        let Some(offset) = sequence.checked_sub(lane.first_sequence) else { return Ok(()) };
        if offset == 0 && fragment == Fragment::WHOLE && lane.slots.is_empty() {
            out.push(channel, tick, bytes);
            lane.first_sequence += 1;
            self.total_chunks += 1;
            return Ok(());
        }

        let offset = self.make_slot(lane_index, offset, limit_chunks)?;
        let lane = &mut self.lanes[lane_index];
        if !matches!(lane.slots[offset].content, Content::Missing) {
            return Ok(());
        }
        let start = offset.checked_sub(fragment.index as usize).ok_or(INCONSISTENT)?;
        lane.slots[offset].content =
            Content::Held { block: self.blocks.store(bytes), fragment, tick };
        lane.slots[start].arrived += 1;
        self.total_chunks += 1;

        if channel.delivery() == Delivery::ReliableUnordered {
            lane.deliver_if_whole(start, &mut self.blocks, out)?;
        }
        while !lane.slots.is_empty() && lane.deliver_if_whole(0, &mut self.blocks, out)? {
            lane.slots.pop_front();
            lane.first_sequence += 1;
        }
        Ok(())
    }

    fn lane_index(&mut self, channel: Channel) -> usize {
        self.lanes.iter().position(|lane| lane.channel == channel).unwrap_or_else(|| {
            self.lanes.push(Lane {
                channel,
                slots: VecDeque::with_capacity(FIRST_LANE_CHUNKS),
                first_sequence: 0,
            });
            self.lanes.len() - 1
        })
    }

    fn make_slot(
        &mut self,
        lane_index: usize,
        offset: u64,
        limit_chunks: usize,
    ) -> Result<usize, DecodeError> {
        let length = self.lanes[lane_index].slots.len();
        if offset < length as u64 {
            return Ok(offset as usize);
        }
        let sum = |measure: fn(&VecDeque<Slot>) -> usize| -> usize {
            self.lanes.iter().map(|lane| measure(&lane.slots)).sum()
        };
        if offset >= limit_chunks.saturating_sub(sum(VecDeque::len) - length) as u64 {
            return Err(DecodeError::Invalid("chunk: more are outstanding than the agreed queue"));
        }
        // Otherwise a peer could leave a whole queue's worth of slots behind in every channel.
        if sum(VecDeque::capacity) > 4 * limit_chunks {
            self.lanes.iter_mut().for_each(|lane| lane.slots.shrink_to_fit());
        }
        self.lanes[lane_index].slots.resize_with(offset as usize + 1, Slot::default);
        Ok(offset as usize)
    }
}

impl Lane {
    /// Delivers the message that starts at this slot if it can. Returns whether the slot is done.
    fn deliver_if_whole(
        &mut self,
        start: usize,
        blocks: &mut Blocks,
        out: &mut Deliveries,
    ) -> Result<bool, DecodeError> {
        let first = &self.slots[start];
        let (count, tick) = match first.content {
            Content::Delivered => return Ok(true),
            Content::Held { fragment, tick, .. } if first.arrived >= fragment.count => {
                (fragment.count, tick)
            }
            _ => return Ok(false),
        };
        out.push(self.channel, tick, &[]);
        for index in 0..count {
            let slot = self.slots.get_mut(start + index as usize).ok_or(INCONSISTENT)?;
            match std::mem::replace(&mut slot.content, Content::Delivered) {
                Content::Held { block, fragment, .. }
                    if fragment == (Fragment { index, count }) =>
                {
                    out.extend_last(blocks.bytes(&block));
                    blocks.release(block);
                }
                _ => return Err(INCONSISTENT),
            }
        }
        Ok(true)
    }
}
