//! Lends a server's connections to a layer above, which may share them out among threads.

use super::send::Draft;
use super::{Encoder, Network};
use crate::connection::{Channel, Outcome};
use crate::prefetch::take_first;
use crate::service::endpoint::Outgoing;
use crate::service::server::{Guest, Seat};
use crate::service::{ClientId, Message, Protocol, SendError, Side};
use crate::time::{Instant, Tick};

/// The connections of some of a server's clients, in the order of their ids.
pub(crate) struct Lines<'a> {
    seats: &'a mut [Seat],
    protocol: &'a Protocol,
    now: Instant,
    tick: Tick,
}

/// One connected client's connection.
pub(crate) struct Line<'a> {
    guest: &'a mut Guest,
    protocol: &'a Protocol,
    encoder: &'a mut Encoder,
    now: Instant,
    tick: Tick,
}

impl Network {
    /// All of the running server's connections.
    pub(crate) fn lines(&mut self) -> Option<Lines<'_>> {
        let server = self.server.as_mut()?;
        server.note_capacities();
        Some(Lines {
            seats: server.guests.seats_mut(),
            protocol: &self.shared.protocol,
            now: self.shared.now,
            tick: server.schedule.tick(),
        })
    }
}

impl Lines<'_> {
    /// Takes those up to and including `last` off the front.
    pub(crate) fn split_through(&mut self, last: ClientId) -> Self {
        let count = self.seats.partition_point(|&(id, _)| id <= last);
        Self { seats: self.seats.split_off_mut(..count).unwrap_or_default(), ..*self }
    }

    /// Moves on past this client, and returns its line if it is connected.
    #[inline]
    pub(crate) fn take<'b>(
        &'b mut self,
        client: ClientId,
        encoder: &'b mut Encoder,
    ) -> Option<Line<'b>> {
        let guest = loop {
            self.seats.first().filter(|(id, _)| *id <= client)?;
            let (id, guest) = take_first(&mut self.seats)?;
            if *id == client {
                break guest;
            }
        };
        let Self { protocol, now, tick, .. } = *self;
        guest.is_connected().then_some(Line { guest, protocol, encoder, now, tick })
    }
}

impl Line<'_> {
    /// As [`Network::send_budget_bytes`].
    pub(crate) fn budget_bytes(&self) -> usize {
        self.guest.endpoint.connection.budget_bytes(self.now, self.guest.transport_capacity_bytes)
    }

    pub(crate) fn max_message_bytes(&self, channel: Channel) -> usize {
        self.guest.endpoint.connection.max_message_bytes(channel)
    }

    /// How much more reliable data would fill this share of its queue.
    pub(crate) fn reliable_room_bytes(&self, parts_of_queue: usize) -> usize {
        self.guest.endpoint.connection.reliable_room_bytes(parts_of_queue)
    }

    /// As [`Network::shares`], for the type with this place in the protocol.
    pub(crate) fn shares(&self, type_index: usize) -> bool {
        self.guest.endpoint.peer_has(type_index)
    }

    /// Whether a capture has begun since the last call, and needs every entity afresh.
    #[cfg(feature = "capture")]
    pub(crate) fn take_late_capture(&mut self) -> bool {
        self.guest.endpoint.tap.as_mut().is_some_and(|tap| std::mem::take(&mut tap.began_late))
    }

    /// What has become of tracked messages since the last call.
    pub(crate) fn take_outcomes(&mut self) -> impl Iterator<Item = Outcome> {
        self.guest.endpoint.connection.take_outcomes(self.now)
    }

    /// Queues a message. An unreliable one with a token is tracked.
    pub(crate) fn send<T: Message>(
        &mut self,
        message: &T,
        token: Option<u32>,
    ) -> Result<(), SendError> {
        let limit_bytes = self.max_message_bytes(T::CHANNEL);
        let draft = Draft::new(self.protocol, Side::Client, T::CHANNEL, message)?;
        self.guest.send(self.tick, &Outgoing { token, ..draft.encode(self.encoder, limit_bytes)? })
    }
}
