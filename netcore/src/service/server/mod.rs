//! The server side of a service.

mod address;
mod admission;
mod guest;
mod guests;
mod intake;
mod lobby;
mod noticeboard;
mod rate_limit;
mod returns;

use std::collections::BTreeMap;

use address::Address;
pub(super) use guest::Guest;
use guest::Phase;
use guests::Guests;
#[cfg(feature = "replication")]
pub(super) use guests::Seat;
use lobby::Lobby;
use noticeboard::Noticeboard;
use returns::Return;

use super::catalog::Catalog;
use super::endpoint::Outgoing;
use super::shared::Shared;
use super::{ClientId, Event, SendError, ServerConfig, Side};
use crate::connection::{Channel, DisconnectReason, Gate, ServerKey, max_unreliable_bytes};
use crate::prefetch::take_first;
use crate::time::{Instant, TickSchedule};
use crate::transport::{Description, Transport, TransportError};

pub(super) struct Server {
    pub(super) config: ServerConfig,
    pub(super) key: ServerKey,
    pub(super) schedule: TickSchedule,
    pub(super) guests: Guests,
    pub(super) stopping: bool,
    pub(super) is_admitting: bool,
    pub(super) drain: Option<Drain>,
    pub(super) noticeboard: Noticeboard,
    /// One that has failed leaves a gap, so that the others keep their numbers.
    doors: Vec<Option<Door>>,
    routes: BTreeMap<Address, Route>,
    /// At most one for each guest.
    returns: BTreeMap<Address, Return>,
    lobby: Lobby,
    fingerprint: u64,
}

/// A stop that waits for the clients to go.
pub(super) struct Drain {
    pub(super) text: String,
    pub(super) deadline: Instant,
}

/// A transport, and the handshake's state for it.
struct Door {
    transport: Box<dyn Transport>,
    description: Description,
    gate: Gate,
    is_local: bool,
}

impl Address {
    fn capacity_bytes(self, doors: &[Option<Door>]) -> usize {
        doors[self.door].as_ref().map_or(0, |door| door.transport.send_capacity_bytes(self.peer))
    }
}

/// The connections at one address.
#[derive(Clone, Copy, Debug, Default)]
struct Route {
    current: Option<ClientId>,
    /// Has keys but has not used them. Only by doing so does it push the current one out.
    candidate: Option<ClientId>,
}

impl Server {
    pub(super) fn new(config: ServerConfig, shared: &mut Shared) -> Self {
        tracing::info!(tick_rate = %config.tick_rate, "the server started");
        shared.inbox.push_event(Event::Started(Side::Server));
        Self {
            key: config.key.clone().unwrap_or_else(|| ServerKey::generate(shared.entropy.seed())),
            schedule: TickSchedule::new(config.tick_rate, config.first_tick),
            guests: Guests::default(),
            stopping: false,
            is_admitting: true,
            drain: None,
            noticeboard: Noticeboard::default(),
            doors: Vec::new(),
            routes: BTreeMap::new(),
            returns: BTreeMap::new(),
            lobby: Lobby::default(),
            fingerprint: Catalog::of(&shared.protocol).fingerprint(),
            config,
        }
    }

    pub(super) fn add_transport(
        &mut self,
        transport: Box<dyn Transport>,
        is_local: bool,
        shared: &mut Shared,
    ) {
        let description = transport.description();
        let gate = Gate::new(&self.config.connection, description, &mut shared.entropy);
        self.doors.push(Some(Door { transport, description, gate, is_local }));
    }

    pub(super) fn transports(&mut self) -> impl Iterator<Item = &mut Box<dyn Transport>> {
        self.doors
            .iter_mut()
            .flatten()
            .filter(|door| !door.is_local)
            .map(|door| &mut door.transport)
    }

    pub(super) fn send_capacity_bytes(&self, guest: &Guest) -> usize {
        guest.address.capacity_bytes(&self.doors)
    }

    #[cfg(feature = "replication")]
    pub(super) fn note_capacities(&mut self) {
        for guest in self.guests.iter_mut() {
            guest.transport_capacity_bytes = guest.address.capacity_bytes(&self.doors);
        }
    }

    /// The largest broadcast, by the server's own settings: no client may make a broadcast fail.
    pub(super) fn max_message_bytes(&self, channel: Channel) -> usize {
        let config = &self.config.connection;
        if channel.is_reliable() {
            return config.max_message_bytes;
        }
        let sizes = self.doors.iter().flatten().map(|door| door.description.max_datagram_bytes);
        max_unreliable_bytes(sizes.fold(config.max_datagram_bytes, usize::min))
    }

    pub(super) fn broadcast(
        &mut self,
        except: Option<ClientId>,
        outgoing: &Outgoing<'_>,
        shared: &mut Shared,
    ) {
        let tick = self.schedule.tick();
        for guest in self.guests.iter_mut() {
            if !guest.is_listed() || Some(guest.id) == except {
                continue;
            }
            // Leaving a client out of a reliable broadcast would leave it wrong for ever.
            match guest.send(tick, outgoing) {
                Err(SendError::TooLarge { .. }) if !outgoing.channel.is_reliable() => {
                    guest.endpoint.connection.note_dropped_message()
                }
                Err(_) if !outgoing.channel.is_reliable() => {}
                Err(SendError::QueueFull { .. }) => {
                    guest.dismiss_at_once(DisconnectReason::Backlog, shared)
                }
                Err(error) => {
                    guest.dismiss_at_once(DisconnectReason::Violation(error.to_string()), shared)
                }
                Ok(()) => {}
            }
        }
    }

    pub(super) fn flush(&mut self, shared: &mut Shared) {
        let now = shared.now;
        self.schedule.start(now);
        let time = self.schedule.time(now);
        let mut seats = self.guests.seats_mut();
        while let Some((_, guest)) = take_first(&mut seats) {
            let door = self.doors[guest.address.door].as_mut();
            let Some(door) = door.filter(|_| guest.has_proved_its_keys()) else {
                guest.endpoint.connection.idle(now);
                continue;
            };
            let clock = guest.first_tick.map(|first_tick| time.to_256ths_since(first_tick));
            let path = shared.path(&mut *door.transport, guest.address.peer);
            guest.endpoint.connection.transmit(now, clock, path);
        }
        for index in 0..self.doors.len() {
            if let Some(Err(error)) =
                self.doors[index].as_mut().map(|door| door.transport.flush(now))
            {
                self.lose_door(index, error, shared);
            }
        }
    }

    /// Begins a goodbye to every client that waits for what is queued for it, unless it is away.
    pub(super) fn stop(&mut self, reason: &DisconnectReason, shared: &mut Shared) {
        self.stopping = true;
        self.end_where(reason, shared, |guest| {
            !guest.has_proved_its_keys() || guest.is_suspended()
        });
        self.guests.iter_mut().for_each(|guest| guest.dismiss(reason.clone(), shared));
    }

    fn stop_if_drained(&mut self, shared: &mut Shared) {
        // One that was sent on may have to resume to learn where, and a stop would end that.
        let is_awaited = |guest: &Guest| {
            (guest.holds_a_place() || guest.papers.pass.is_some()) && !guest.info.is_local
        };
        let is_over =
            |drain: &mut Drain| shared.now >= drain.deadline || !self.guests.iter().any(is_awaited);
        if let Some(Drain { text, .. }) = self.drain.take_if(is_over) {
            self.stop(&DisconnectReason::ServerStopped(text), shared);
        }
    }

    pub(super) fn is_done(&self) -> bool {
        (self.stopping && self.guests.is_empty()) || self.doors.iter().all(Option::is_none)
    }

    /// Ends at once, with a last word to every client that is left.
    pub(super) fn finish(mut self, shared: &mut Shared) {
        self.end_where(&DisconnectReason::ServerStopped(String::new()), shared, |_| true);
        self.flush(shared);
        tracing::info!("the server stopped");
        shared.inbox.push_event(Event::Stopped(Side::Server));
    }

    fn lose_door(&mut self, index: usize, error: TransportError, shared: &mut Shared) {
        let Some(door) = self.doors[index].take() else { return };
        let transport = door.description.name;
        tracing::error!(transport, %error, "a transport failed");
        let text = error.to_string();
        shared.inbox.push_event(Event::TransportFailed { transport, error });
        let addresses = self.guests.iter().map(|guest| guest.address);
        for address in Vec::from_iter(addresses.filter(|address| address.door == index)) {
            self.lose_address(address, &text, shared);
        }
    }

    fn end_where(
        &mut self,
        reason: &DisconnectReason,
        shared: &mut Shared,
        applies: impl Fn(&Guest) -> bool,
    ) {
        let ids: Vec<_> =
            self.guests.iter().filter(|guest| applies(guest)).map(|guest| guest.id).collect();
        ids.into_iter().for_each(|id| self.end(id, reason.clone(), shared));
    }

    /// Forgets a connection, after telling the game if need be and the client if possible.
    fn end(&mut self, id: ClientId, reason: DisconnectReason, shared: &mut Shared) {
        let Some(mut guest) = self.guests.remove(id) else { return };
        let Address { door, peer } = guest.address;
        if let Some(door) = self.doors[door].as_mut().filter(|_| guest.has_proved_its_keys()) {
            let reason = if let Phase::Leaving(given) = &guest.phase { given } else { &reason };
            guest.endpoint.connection.abandon(
                shared.now,
                reason,
                shared.path(&mut *door.transport, peer),
            );
        }
        #[cfg(feature = "metrics")]
        shared.meter.end(
            Side::Server,
            &mut guest.endpoint,
            &shared.protocol,
            if let Phase::Leaving(given) = &guest.phase { given } else { &reason },
        );
        guest.report_end(reason, shared);
        self.drop_returns(|waiting| waiting.client == id);
        self.vacate(guest.address, id);
    }

    fn vacate(&mut self, address: Address, id: ClientId) {
        let Some(route) = self.routes.get_mut(&address) else { return };
        route.current.take_if(|current| *current == id);
        route.candidate.take_if(|candidate| *candidate == id);
        if route.current.or(route.candidate).is_none() {
            self.routes.remove(&address);
            self.turn_away_stranger(address);
        }
    }
}
