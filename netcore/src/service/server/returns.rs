//! Holds a client's place while it is away, and takes it back at any address.

use std::time::Duration;

use super::address::Address;
use super::guest::Guest;
use super::{Route, Server};
use crate::connection::{Agreement, Attempt, Claim, DisconnectReason, Rejection, Suspension};
use crate::service::shared::{Intake, Shared};
use crate::service::{ClientId, Event};
use crate::time::Instant;

/// So that one client cannot use up the server's key exchanges.
const MIN_RETURN_INTERVAL: Duration = Duration::from_millis(250);

/// New keys for a session. It stays where it is until a packet comes under them.
pub(super) struct Return {
    pub(super) client: ClientId,
    attempt: Attempt,
    agreement: Agreement,
    /// The datagram that gives the client its keys, in case that is lost.
    accept: Vec<u8>,
    expires_at: Instant,
}

impl Server {
    /// Suspends a client that has fallen silent or lost its transport, or else ends its connection.
    pub(super) fn lose(&mut self, id: ClientId, cause: DisconnectReason, shared: &mut Shared) {
        let grace_period = self.config.grace_period;
        let Some(guest) = self.guests.get_mut(id) else { return };
        if guest.is_suspended() {
            return;
        }
        let is_kept = guest.is_connected() || (!self.stopping && guest.take_last_chance());
        if grace_period.is_zero() || !is_kept {
            return self.end(id, cause, shared);
        }
        if guest.is_connected() {
            tracing::info!(client = id.get(), ?cause, "a client is suspended");
            shared.inbox.push_event(Event::ClientSuspended(id));
        }
        let until = shared.now + grace_period;
        guest.endpoint.connection.suspend(Suspension { until, cause, keeps_calling: false });
    }

    /// Forgets an address that its transport can no longer reach.
    pub(super) fn lose_address(&mut self, address: Address, text: &str, shared: &mut Shared) {
        self.lobby.forget(address);
        self.returns.remove(&address);
        let Route { current, candidate } = self.route(address);
        for id in current.into_iter().chain(candidate) {
            self.lose(id, DisconnectReason::TransportClosed(text.to_owned()), shared);
            if let Some(guest) = self.guests.get_mut(id) {
                guest.endpoint.connection.forget_keys();
                self.vacate(address, id);
            }
        }
    }

    /// Ends what has run out of time.
    pub(super) fn expire(&mut self, shared: &mut Shared) {
        let now = shared.now;
        let expired = self.guests.iter().filter(|guest| guest.has_expired(now));
        for id in Vec::from_iter(expired.map(|guest| guest.id)) {
            match self.guests.get(id).map(|guest| &guest.endpoint.connection) {
                Some(held) if held.is_suspended() => self.end(id, held.cause_of_expiry(), shared),
                _ => self.lose(id, DisconnectReason::TimedOut, shared),
            }
        }
        self.drop_returns(|waiting| now >= waiting.expires_at);
    }

    pub(super) fn drop_returns(&mut self, applies: impl Fn(&Return) -> bool) {
        let dropped = self.returns.extract_if(.., |_, waiting| applies(waiting));
        for address in Vec::from_iter(dropped.map(|(address, _)| address)) {
            self.turn_away_stranger(address);
        }
    }

    /// Answers a request to resume, or returns true if it is owed a key exchange.
    pub(super) fn check_claim(
        &mut self,
        address: Address,
        attempt: &Attempt,
        claim: &Claim,
        now: Instant,
    ) -> bool {
        let Some(door) = &mut self.doors[address.door] else { return false };
        let guest = self.guests.get(ClientId::new(claim.client));
        let pass = guest.and_then(|guest| guest.papers.pass.as_ref());
        let Some(pass) = pass.filter(|pass| pass.is_proved_by(claim)) else {
            let refusal = door.gate.refuse(attempt, Rejection::UnknownSession);
            door.transport.send(now, address.peer, refusal);
            return false;
        };
        if let Some(waiting) = self.returns.get(&address).filter(|it| it.attempt == *attempt) {
            door.transport.send(now, address.peer, &waiting.accept);
        }
        pass.is_fresh(claim)
    }

    /// Returns whether it did a key exchange.
    pub(super) fn accept_return(
        &mut self,
        address: Address,
        attempt: Attempt,
        shared: &mut Shared,
    ) -> bool {
        let now = shared.now;
        let Some(claim) = attempt.claim() else { return false };
        let client = ClientId::new(claim.client);
        let (Some(door), Some(guest)) =
            (&mut self.doors[address.door], self.guests.get_mut(client))
        else {
            return false;
        };
        let papers = &mut *guest.papers;
        let is_due = now >= papers.next_return_at;
        let Some(pass) = papers.pass.as_mut().filter(|pass| is_due && pass.is_fresh(claim)) else {
            return false;
        };
        pass.spend(claim);
        papers.next_return_at = now + MIN_RETURN_INTERVAL;
        if let Some((agreement, mut accept)) =
            door.gate.accept(&attempt, &self.key, &mut shared.entropy)
        {
            pass.sign(&mut accept);
            door.transport.send(now, address.peer, &accept);
            let expires_at = now + self.config.connection.connect_timeout;
            self.returns.insert(address, Return { client, attempt, agreement, accept, expires_at });
            self.drop_returns(|other| other.client == client && other.attempt != attempt);
        }
        true
    }

    /// Moves a session to the address, if the packet is the first under its new keys.
    pub(super) fn complete_return(
        &mut self,
        address: Address,
        shared: &mut Shared,
        intake: &Intake,
    ) -> Option<ClientId> {
        let agreement = &self.returns.get(&address)?.agreement;
        agreement.opens(&intake.datagram, &mut shared.scratch).then_some(())?;
        let Return { client, attempt, agreement, .. } = self.returns.remove(&address)?;
        let transport = self.doors[address.door].as_ref()?.description;
        let guest = self.guests.get_mut(client)?;

        let connection = &mut guest.endpoint.connection;
        let was_suspended = connection.is_suspended();
        connection.move_to(shared.now, agreement, transport);
        connection.wake(shared.now);
        guest.papers.attempt = attempt;
        (guest.info.peer, guest.info.transport) = (address.peer, transport.name);
        let former = std::mem::replace(&mut guest.address, address);
        if was_suspended {
            guest.report_resumed(shared);
        }
        if former != address {
            if guest.is_connected() {
                tracing::info!(client = client.get(), peer = %address.peer, "a client moved");
                shared.inbox.push_event(Event::ClientMoved(client));
            }
            self.vacate(former, client);
        }
        let replaced = self.routes.entry(address).or_default().current.replace(client);
        if let Some(replaced) = replaced.filter(|&replaced| replaced != client) {
            self.end(replaced, DisconnectReason::Replaced, shared);
        }
        Some(client)
    }
}

impl Guest {
    /// Whether its goodbye waits for reliable data. That counts once, or a client that was kicked
    /// could keep its connection for ever.
    fn take_last_chance(&mut self) -> bool {
        self.is_leaving()
            && self.endpoint.connection.stats().reliable_queued_bytes > 0
            && !std::mem::replace(&mut self.papers.had_last_chance, true)
    }

    pub(super) fn report_resumed(&self, shared: &mut Shared) {
        if self.is_connected() {
            tracing::info!(client = self.id.get(), "a client resumed");
            shared.inbox.push_event(Event::ClientResumed(self.id));
        }
    }
}
