use std::collections::VecDeque;
use std::ops::Range;

use super::event::Envelope;
use super::{Event, Incoming, MessageId, Protocol};
use crate::connection::parse;

/// At this much, reading stops until the game has polled it all, and datagrams wait or are lost.
const CAPACITY_BYTES: usize = 16 << 20;

/// Events and messages in their order, from `receive` until `poll`.
///
/// The messages' bytes lie in a buffer outside, so that the game can send while it borrows one.
#[derive(Debug)]
pub(super) struct Inbox {
    entries: VecDeque<Entry>,
}

#[derive(Debug)]
enum Entry {
    Event(Event<'static>),
    Records(Envelope, Range<usize>),
}

impl Default for Inbox {
    fn default() -> Self {
        Self { entries: VecDeque::with_capacity(256) }
    }
}

impl Inbox {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether it is full, with `outside_bytes` kept elsewhere for its entries.
    pub(super) fn is_full(&self, outside_bytes: usize) -> bool {
        outside_bytes + self.entries.len() * size_of::<Entry>() >= CAPACITY_BYTES
    }

    pub(super) fn push_event(&mut self, event: Event<'static>) {
        self.entries.push_back(Entry::Event(event));
    }

    pub(super) fn push_records(&mut self, envelope: Envelope, range: Range<usize>) {
        self.entries.push_back(Entry::Records(envelope, range));
    }

    /// The next message, unless an event comes first. Those that are unknown, or not their sender's
    /// to send, are passed over.
    #[inline]
    pub(super) fn pop_message<'a>(
        &mut self,
        protocol: &Protocol,
        bytes: &'a [u8],
    ) -> Option<Incoming<'a>> {
        while let Some(Entry::Records(envelope, range)) = self.entries.front_mut() {
            let mut rest = &bytes[range.clone()];
            while let Ok((id, payload)) = parse::record(&mut rest) {
                let id = MessageId::from_wire(id);
                if let Some((type_index, kind)) = protocol.find(id)
                    && kind.direction.reaches(envelope.sender.listener())
                {
                    range.start = range.end - rest.len();
                    return Some(Incoming { envelope: *envelope, id, type_index, payload });
                }
            }
            self.entries.pop_front();
        }
        None
    }

    /// The next event, unless messages come first.
    pub(super) fn pop_event(&mut self) -> Option<Event<'static>> {
        match self.entries.pop_front_if(|entry| matches!(entry, Entry::Event(_)))? {
            Entry::Event(event) => Some(event),
            Entry::Records(..) => None,
        }
    }
}
