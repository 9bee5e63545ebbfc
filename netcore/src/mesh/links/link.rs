//! One node's connection to one other.

use std::collections::VecDeque;

use crate::mesh::membership::roster::Door;
use crate::mesh::messages::{FRAME, Frame, MAX_FRAME_BYTES, NOTE};
use crate::service::{ClientId, Incoming, NetworkService};
use crate::time::{Instant, Tick};
use crate::wire;

/// With more than this waiting, a link starts afresh.
pub(super) const MAX_QUEUED_BYTES: usize = 2 * MAX_FRAME_BYTES;
/// Buffers that are kept for the next messages.
const MAX_SPARES: usize = 256;
const MAX_SPARE_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub(in crate::mesh) struct Link {
    /// A gateway has none.
    pub(super) door: Option<Door>,
    pub(super) wire: Wire,
    pub(in crate::mesh) session: Option<Session>,
}

#[derive(Debug)]
pub(super) enum Wire {
    None { dial_at: Instant },
    Dialed(Box<NetworkService>),
    Accepted(ClientId),
}

/// What lasts as long as one connection. Each begins with all that its sides must know.
#[derive(Debug, Default)]
pub(in crate::mesh) struct Session {
    /// This side has sent that beginning.
    pub(in crate::mesh) is_primed: bool,
    /// Records for this peer alone, until the end of the tick.
    pub(in crate::mesh) records: Vec<u8>,
    /// How many greetings the worker has taken, as far as this side knows.
    pub(in crate::mesh) greetings: u64,
    /// The rest is from the peer's newest frame.
    pub(super) newest: Option<(Tick, Instant)>,
    pub(in crate::mesh) plan: u64,
    pub(in crate::mesh) is_stuck: bool,
    /// Its frames come in time, and so are worth waiting for.
    pub(super) is_in_step: bool,
    /// Frames and notes, in the order of their sending.
    pub(super) ordered: Queue,
    /// Notes that wait for nothing.
    pub(super) urgent: Queue,
}

/// A message that has arrived. A frame has a tick.
#[derive(Debug, Default)]
pub(in crate::mesh) struct Item {
    pub(in crate::mesh) tick: Option<Tick>,
    pub(in crate::mesh) bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    items: VecDeque<Item>,
    bytes: usize,
}

#[derive(Debug, Default)]
pub(super) struct Spares(Vec<Vec<u8>>);

impl Link {
    pub(in crate::mesh) fn is_worker(&self) -> bool {
        self.door.is_some()
    }
}

impl Session {
    /// Queues a message. Returns false if the link cannot go on.
    pub(super) fn hear(
        &mut self,
        message: &Incoming<'_>,
        now: Instant,
        spares: &mut Spares,
    ) -> bool {
        let tick = match (message.id() == FRAME.id)
            .then(|| wire::decode::<Frame<'_>>(message.payload()))
        {
            Some(Ok(frame)) => {
                (self.plan, self.is_stuck) = (frame.plan, frame.is_stuck);
                self.newest = Some((frame.tick, now));
                Some(frame.tick)
            }
            None if message.id() == NOTE.id => None,
            _ => return false,
        };
        let queue =
            if message.channel().is_reliable() { &mut self.ordered } else { &mut self.urgent };
        let mut bytes = spares.0.pop().unwrap_or_default();
        message.payload().clone_into(&mut bytes);
        queue.bytes += size_of::<Item>() + bytes.len();
        queue.items.push_back(Item { tick, bytes });
        queue.bytes <= MAX_QUEUED_BYTES
    }
}

impl Queue {
    pub(super) fn pop_if(&mut self, is_due: impl FnOnce(&Item) -> bool) -> Option<Item> {
        let item = self.items.pop_front_if(|item| is_due(item))?;
        self.bytes -= size_of::<Item>() + item.bytes.len();
        Some(item)
    }
}

impl Spares {
    pub(super) fn keep(&mut self, item: Item) {
        if self.0.len() < MAX_SPARES && item.bytes.capacity() <= MAX_SPARE_BYTES {
            self.0.push(item.bytes);
        }
    }
}
