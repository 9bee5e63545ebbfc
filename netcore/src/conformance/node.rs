//! One service, and a log of all that it has told its game.

use super::report::{Verdict, ensure};
use super::rig::pattern;
use crate::time::Instant;
use crate::{
    Channel, ClientId, DisconnectReason, Event, Message, NetworkService, Protocol, Recipient, Seed,
    service::SendError,
};

/// The only message. Its body follows from its number and length.
#[derive(Message)]
#[message(id = 1)]
pub(super) struct Note<'a> {
    number: u32,
    #[wire(max_len = 1_000_000)]
    body: &'a [u8],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Connected(ClientId),
    Ended(DisconnectReason),
    Note(u32),
}

pub(super) struct Node {
    pub(super) service: NetworkService,
    pub(super) log: Vec<Entry>,
    /// A connection's end fails the check at once, unless this is set.
    pub(super) may_end: bool,
    /// It runs no frames.
    pub(super) is_frozen: bool,
}

impl Node {
    pub(super) fn new(seed: u64) -> Verdict<Self> {
        let mut protocol = Protocol::new();
        protocol.add::<Note<'_>>()?;
        Ok(Self::with_protocol(protocol, seed))
    }

    pub(super) fn with_protocol(protocol: Protocol, seed: u64) -> Self {
        let service = NetworkService::new(protocol, Seed::insecure(seed));
        Self { service, log: Vec::new(), may_end: false, is_frozen: false }
    }

    pub(super) fn send(
        &mut self,
        channel: Channel,
        to: Recipient,
        number: u32,
        body_bytes: usize,
    ) -> Result<(), SendError> {
        self.service.send_on(channel, to, &Note { number, body: &pattern(number, body_bytes) })
    }

    /// Sends a short note, reliably and in order, for each number.
    pub(super) fn send_all(&mut self, to: Recipient, numbers: std::ops::Range<u32>) -> Verdict {
        Ok(numbers.into_iter().try_for_each(|n| self.send(Channel::RELIABLE_ORDERED, to, n, 8))?)
    }

    pub(super) fn frame(&mut self, now: Instant) -> Verdict {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut ()) {
            self.log.push(match event {
                Event::Connected(id) | Event::ClientConnected(id) => Entry::Connected(id),
                Event::ClientDisconnected(_, reason)
                | Event::Disconnected(reason)
                | Event::ConnectFailed(reason) => {
                    ensure!(self.may_end, "a connection ended: {reason}");
                    Entry::Ended(reason)
                }
                Event::TransportFailed { error, .. } => return Err(error.into()),
                Event::Message(incoming) => {
                    let Note { number, body } = incoming.decode::<Note<'_>>()?;
                    ensure!(body == pattern(number, body.len()), "message {number} is damaged");
                    Entry::Note(number)
                }
                _ => continue,
            });
        }
        while self.service.next_tick().is_some() {}
        self.service.flush(now);
        Ok(())
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = u32> {
        self.log.iter().filter_map(|entry| match entry {
            Entry::Note(number) => Some(*number),
            _ => None,
        })
    }

    pub(super) fn ends(&self) -> Vec<&DisconnectReason> {
        let reasons = self.log.iter().filter_map(|entry| match entry {
            Entry::Ended(reason) => Some(reason),
            _ => None,
        });
        reasons.collect()
    }

    pub(super) fn has_notes(&self, count: u32) -> bool {
        self.notes().count() >= count as usize
    }

    /// Fails unless the notes so far are those from 0 up to `count`, in order.
    pub(super) fn expect_in_order(&self, count: u32) -> Verdict {
        for (expected, number) in (0..).zip(self.notes()) {
            ensure!(number == expected, "message {number} arrived in place of {expected}");
        }
        let arrived = self.notes().count();
        ensure!(arrived == count as usize, "{arrived} messages arrived, and {count} were sent");
        Ok(())
    }
}
