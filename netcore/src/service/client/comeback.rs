//! Finds the server again, from another address or over another transport.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use super::{Client, Step};
use crate::connection::{Dialer, DisconnectReason, MIN_DATAGRAM_BYTES, Pass, Suspension};
use crate::service::shared::Shared;
use crate::service::{Event, ServiceError};
use crate::time::Instant;
use crate::transport::{Arrival, Description, Peer, Transport, TransportError};

/// After an answer, so that new keys have time to work and a refusal is not asked for again at once.
const PAUSE_BETWEEN_ATTEMPTS: Duration = Duration::from_secs(2);

/// What a client needs to resume its session.
pub(super) struct Comeback {
    pass: Pass,
    grace_period: Duration,
    dialer: Option<Dialer>,
    next_attempt_at: Instant,
    /// Stays open until the move is done, since a server may end the session if it closes.
    former_transport: Option<Box<dyn Transport>>,
}

impl Comeback {
    pub(super) fn new(pass: Pass, grace_period: Duration) -> Self {
        let next_attempt_at = Instant::ZERO;
        Self { pass, grace_period, dialer: None, next_attempt_at, former_transport: None }
    }
}

impl Client {
    pub(in crate::service) fn needs_transport(&self) -> bool {
        (&*self.transport as &dyn std::any::Any).is::<NoTransport>()
    }

    pub(in crate::service) fn resume_over(
        &mut self,
        transport: Box<dyn Transport>,
        shared: &mut Shared,
    ) -> Result<(), ServiceError> {
        let comeback = self.comeback.as_mut().filter(|_| !self.leaving);
        let comeback = comeback.ok_or(ServiceError::NoSession)?;
        comeback.former_transport.get_or_insert(std::mem::replace(&mut self.transport, transport));
        (comeback.dialer, comeback.next_attempt_at) = (None, Instant::ZERO);
        let patience = self.config.timeout.saturating_add(comeback.grace_period);
        self.endpoint.connection.forget_keys();
        self.suspend(patience, DisconnectReason::TimedOut, shared);
        Ok(())
    }

    /// Ends the connection, unless the server grants a grace period and that has not begun.
    pub(super) fn expire(&mut self, shared: &mut Shared) -> Step {
        let connection = &self.endpoint.connection;
        let Some(grace_period) = self.grace_period().filter(|_| !connection.is_suspended()) else {
            return Break(connection.cause_of_expiry());
        };
        self.suspend(grace_period, DisconnectReason::TimedOut, shared);
        Continue(())
    }

    /// Ends the connection, unless there is time for the game to bring another transport.
    pub(super) fn lose_transport(&mut self, text: String, shared: &mut Shared) -> Step {
        let cause = DisconnectReason::TransportClosed(text);
        if !self.endpoint.connection.is_suspended() {
            let Some(grace_period) = self.grace_period() else { return Break(cause) };
            self.suspend(grace_period, cause, shared);
        }
        self.endpoint.connection.forget_keys();
        self.transport = Box::new(NoTransport);
        Continue(())
    }

    /// Runs a handshake beside the connection, for as long as that gets no answer.
    pub(super) fn dial_if_lost(&mut self, shared: &mut Shared) {
        let now = shared.now;
        let is_lost = self.endpoint.connection.has_lost_its_path(now) && !self.needs_transport();
        let Some(comeback) = &mut self.comeback else { return };
        comeback.dialer.take_if(|dialer| !is_lost || dialer.is_spent());
        if !is_lost || now < comeback.next_attempt_at {
            return;
        }
        let dialer = comeback.dialer.get_or_insert_with(|| {
            let transport = self.transport.description();
            Dialer::new(&self.config, transport, self.pinned_key, &mut shared.entropy)
                .resuming(comeback.pass.for_next_attempt())
        });
        if let Some(request) = dialer.transmit(now) {
            self.transport.send(now, Peer::Server, &request);
        }
    }

    /// Takes in a datagram that is not the connection's.
    pub(super) fn take_answer(&mut self, datagram: &[u8], now: Instant) -> Step {
        let connection = &mut self.endpoint.connection;
        let Some(comeback) = &mut self.comeback else { return Continue(()) };
        // The old path may have healed since the last flush.
        let dialer = comeback.dialer.as_mut().filter(|_| connection.has_lost_its_path(now));
        let Some(outcome) = dialer.and_then(|dialer| dialer.receive(datagram)) else {
            return Continue(());
        };
        (comeback.dialer, comeback.next_attempt_at) = (None, now + PAUSE_BETWEEN_ATTEMPTS);
        match outcome {
            Ok(agreement) => connection.move_to(now, agreement, self.transport.description()),
            // A refusal proves nothing, so it cannot end a connection that has not timed out.
            Err(reason @ DisconnectReason::Rejected(_)) if connection.is_suspended() => {
                return Break(reason);
            }
            Err(_) => {}
        }
        Continue(())
    }

    pub(super) fn report_resumed(&mut self, shared: &mut Shared) {
        if let Some(comeback) = &mut self.comeback {
            comeback.former_transport = None;
        }
        tracing::info!("the connection to the server resumed");
        shared.inbox.push_event(Event::Resumed);
    }

    fn grace_period(&self) -> Option<Duration> {
        let comeback = self.comeback.as_ref().filter(|_| !self.leaving)?;
        Some(comeback.grace_period).filter(|period| !period.is_zero())
    }

    fn suspend(&mut self, patience: Duration, cause: DisconnectReason, shared: &mut Shared) {
        let connection = &mut self.endpoint.connection;
        if !connection.is_suspended() {
            tracing::info!(?cause, "the connection to the server is suspended");
            let until = shared.now + patience;
            connection.suspend(Suspension { until, cause, keeps_calling: true });
            shared.inbox.push_event(Event::Suspended);
        }
    }
}

/// Stands in for a transport that has closed.
struct NoTransport;

impl Transport for NoTransport {
    fn description(&self) -> Description {
        Description::new("none", MIN_DATAGRAM_BYTES)
    }

    fn receive(&mut self, _: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        Ok(None)
    }

    fn send(&mut self, _: Instant, _: Peer, _: &[u8]) {}

    fn flush(&mut self, _: Instant) -> Result<(), TransportError> {
        Ok(())
    }

    fn close(&mut self, _: Peer) {}
}
