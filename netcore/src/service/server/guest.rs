use super::address::Address;
use super::rate_limit::Allowance;
use crate::connection::{Attempt, DisconnectReason, Pass};
use crate::service::endpoint::{Endpoint, Outgoing};
use crate::service::shared::Shared;
use crate::service::{ClientId, ClientInfo, Event, SendError};
use crate::time::{Instant, Tick};

/// A server's record of one client, from the key exchange to the end of the goodbye.
pub(in crate::service) struct Guest {
    pub(in crate::service) id: ClientId,
    pub(in crate::service) endpoint: Endpoint,
    pub(in crate::service) info: Box<ClientInfo>,
    pub(super) address: Address,
    pub(super) papers: Box<Papers>,
    pub(super) phase: Phase,
    pub(super) join_deadline: Instant,
    /// Whether the game was asked about it, and so waits to hear how its joining ends.
    pub(super) game_was_asked: bool,
    pub(in crate::service) first_tick: Option<Tick>,
    pub(super) allowance: Option<Allowance>,
    /// As of the last time that the connections were lent out, where no transport is at hand.
    #[cfg(feature = "replication")]
    pub(in crate::service) transport_capacity_bytes: usize,
}

/// What only a handshake or a suspension touches.
pub(super) struct Papers {
    /// The one that gave it its present keys.
    pub(super) attempt: Attempt,
    /// From the welcome on.
    pub(super) pass: Option<Pass>,
    pub(super) next_return_at: Instant,
    /// Whether it has been suspended during its goodbye.
    pub(super) had_last_chance: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Holds the datagram that gives the client its keys, in case that is lost.
    Keyed(Vec<u8>),
    AwaitingJoin,
    AwaitingCatalog,
    AwaitingDecision,
    Welcomed,
    /// Connected, but the game has not yet polled the event that says so.
    Unannounced,
    Connected,
    Leaving(DisconnectReason),
}

impl Guest {
    pub(super) fn has_proved_its_keys(&self) -> bool {
        !matches!(self.phase, Phase::Keyed(_))
    }

    pub(in crate::service) fn holds_a_place(&self) -> bool {
        matches!(self.phase, Phase::AwaitingDecision | Phase::Welcomed) || self.is_connected()
    }

    #[inline]
    pub(in crate::service) fn is_connected(&self) -> bool {
        matches!(self.phase, Phase::Unannounced | Phase::Connected)
    }

    /// Whether the game knows it as connected. Broadcasts wait for that, so that whatever the game
    /// sends a newcomer is the first thing that it gets.
    #[inline]
    pub(in crate::service) fn is_listed(&self) -> bool {
        matches!(self.phase, Phase::Connected)
    }

    pub(super) fn is_suspended(&self) -> bool {
        self.endpoint.connection.is_suspended()
    }

    pub(super) fn is_leaving(&self) -> bool {
        matches!(self.phase, Phase::Leaving(_))
    }

    pub(super) fn account(&self) -> Option<u64> {
        self.info.ticket.as_ref().map(|ticket| ticket.account)
    }

    pub(super) fn has_expired(&self, now: Instant) -> bool {
        if self.is_connected() || self.is_leaving() {
            self.endpoint.connection.has_expired(now)
        } else {
            now >= self.join_deadline && !self.info.is_local
        }
    }

    pub(in crate::service) fn announce(&mut self) {
        if self.phase == Phase::Unannounced {
            self.phase = Phase::Connected;
        }
    }

    #[inline]
    pub(in crate::service) fn send(
        &mut self,
        tick: Tick,
        outgoing: &Outgoing<'_>,
    ) -> Result<(), SendError> {
        self.endpoint.send(tick.since(self.first_tick.unwrap_or(tick)) as u32, outgoing)
    }

    /// Tells the game now, and the client once all that is queued for it has arrived.
    pub(in crate::service) fn dismiss(&mut self, reason: DisconnectReason, shared: &mut Shared) {
        if !self.is_leaving() {
            self.endpoint.connection.close(shared.now, &reason);
            self.report_end(reason, shared);
        }
    }

    /// As [`dismiss`](Self::dismiss), but drops what is queued.
    pub(super) fn dismiss_at_once(&mut self, reason: DisconnectReason, shared: &mut Shared) {
        self.endpoint.connection.close_at_once(shared.now, &reason);
        self.report_end(reason, shared);
    }

    pub(super) fn report_end(&mut self, reason: DisconnectReason, shared: &mut Shared) {
        let (client, peer) = (self.id.get(), self.info.peer);
        let event = if self.is_leaving() {
            return;
        } else if self.is_connected() {
            tracing::info!(client, %peer, ?reason, "a client disconnected");
            Some(Event::ClientDisconnected(self.id, reason.clone()))
        } else {
            tracing::debug!(client, %peer, ?reason, "a client did not get in");
            self.game_was_asked.then_some(Event::JoinAbandoned(self.id))
        };
        if let Some(event) = event {
            shared.remember_departed(self.id, &self.info);
            shared.inbox.push_event(event);
        }
        self.phase = Phase::Leaving(reason);
    }
}
