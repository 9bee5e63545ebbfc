use std::collections::BTreeMap;
use std::time::Duration;

use super::inbox::Inbox;
use super::{ClientId, ClientInfo, Protocol, Redirect};
use crate::connection::{Deliveries, Entropy, MAX_DATAGRAM_BYTES, Path, Reading, Scratch, Seed};
use crate::time::Instant;
use crate::transport::{Arrival, Peer, Transport, TransportError};

/// So that a flood cannot keep one `receive` from returning.
const MAX_DATAGRAMS_PER_RECEIVE: usize = 16_384;

/// What a service's server and client both use, and what outlives them.
pub(super) struct Shared {
    pub(super) protocol: Protocol,
    pub(super) entropy: Entropy,
    pub(super) inbox: Inbox,
    #[cfg(feature = "metrics")]
    pub(super) meter: Box<super::meter::Meter>,
    /// Clients that have gone, kept until the game has polled the last of them.
    pub(super) departed: BTreeMap<ClientId, ClientInfo>,
    departed_bytes: usize,
    /// The time of the latest `receive` or `flush`.
    pub(super) now: Instant,
    pub(super) is_loading: bool,
    /// Where the server sent this side's client.
    pub(super) redirection: Option<Redirect>,
    pub(super) scratch: Scratch,
    unread_for: Duration,
    received_at: Instant,
    pub(super) last_client_id: u64,
}

/// One `receive`: where datagrams are copied to, and where their messages go.
#[derive(Debug)]
pub(super) struct Intake {
    pub(super) datagram: Vec<u8>,
    pub(super) deliveries: Deliveries,
}

impl Default for Intake {
    fn default() -> Self {
        Self { datagram: Vec::with_capacity(MAX_DATAGRAM_BYTES), deliveries: Deliveries::default() }
    }
}

/// What [`Shared::read`] found.
pub(super) enum Input {
    /// A datagram, now in the intake. It is a copy, so that the transport is free to answer.
    Datagram(Peer),
    Closed(Peer),
}

impl Shared {
    pub(super) fn new(protocol: Protocol, seed: Seed) -> Self {
        Self {
            protocol,
            entropy: Entropy::new(seed),
            inbox: Inbox::default(),
            #[cfg(feature = "metrics")]
            meter: Box::default(),
            departed: BTreeMap::new(),
            departed_bytes: 0,
            now: Instant::ZERO,
            is_loading: false,
            redirection: None,
            unread_for: Duration::ZERO,
            received_at: Instant::ZERO,
            scratch: Scratch::default(),
            last_client_id: 0,
        }
    }

    /// A caller's clock that steps back is taken to stand still.
    pub(super) fn set_time(&mut self, now: Instant) {
        self.now = self.now.max(now);
    }

    pub(super) fn begin_receive(&mut self, now: Instant, intake: &mut Intake) {
        self.set_time(now);
        self.unread_for = self.now - std::mem::replace(&mut self.received_at, self.now);
        if self.inbox.is_empty() {
            intake.deliveries.bytes.clear();
            self.departed.clear();
            self.departed_bytes = 0;
        }
    }

    pub(super) fn remember_departed(&mut self, id: ClientId, info: &ClientInfo) {
        let ticket_bytes = info.ticket.as_ref().map_or(0, |ticket| ticket.user_data.len());
        self.departed_bytes += size_of::<ClientInfo>() + info.join_data.len() + ticket_bytes;
        self.departed.insert(id, info.clone());
    }

    pub(super) fn can_read(&self, intake: &Intake) -> bool {
        !self.inbox.is_full(intake.deliveries.bytes.len() + self.departed_bytes)
    }

    /// The transport's next input, unless `count` so far or the inbox says that it is enough.
    pub(super) fn read(
        &self,
        transport: &mut dyn Transport,
        count: &mut usize,
        intake: &mut Intake,
    ) -> Result<Option<Input>, TransportError> {
        *count += 1;
        if *count > MAX_DATAGRAMS_PER_RECEIVE || !self.can_read(intake) {
            return Ok(None);
        }
        Ok(transport.receive(self.now)?.map(|arrival| match arrival {
            Arrival::Closed(peer) => Input::Closed(peer),
            Arrival::Datagram { from, bytes } => {
                intake.datagram.clear();
                if bytes.len() <= MAX_DATAGRAM_BYTES {
                    intake.datagram.extend_from_slice(bytes);
                }
                Input::Datagram(from)
            }
        }))
    }

    pub(super) fn reading<'a>(&'a mut self, deliveries: &'a mut Deliveries) -> Reading<'a> {
        deliveries.runs.clear();
        Reading {
            now: self.now,
            unread_for: self.unread_for,
            scratch: &mut self.scratch,
            deliveries,
        }
    }

    pub(super) fn path<'a>(&'a mut self, transport: &'a mut dyn Transport, peer: Peer) -> Path<'a> {
        Path { transport, peer, scratch: &mut self.scratch }
    }

    pub(super) fn new_client_id(&mut self) -> ClientId {
        self.last_client_id += 1;
        ClientId::new(self.last_client_id)
    }
}
