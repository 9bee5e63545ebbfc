//! Keeps a connection's queues and numbers while its peer is away, or changes its path and keys.

use std::time::Duration;

use super::{Connection, Scratch};
use crate::connection::DisconnectReason;
use crate::connection::flow::{Congestion, RoundTrip};
use crate::connection::handshake::Agreement;
use crate::connection::security::Protection;
use crate::time::Instant;
use crate::transport::Description;

const MIN_SILENCE_OF_A_LOST_PATH: Duration = Duration::from_secs(1);

/// While it lasts no messages go out or are taken in. Any acknowledgement ends it.
#[derive(Debug)]
pub(crate) struct Suspension {
    pub(crate) until: Instant,
    /// What the connection ends with if the peer stays away.
    pub(crate) cause: DisconnectReason,
    /// A server only answers, since the client's address may be someone else's by now.
    pub(crate) keeps_calling: bool,
}

impl Connection {
    pub(crate) fn suspend(&mut self, suspension: Suspension) {
        self.suspension = Some(Box::new(suspension));
    }

    #[inline]
    pub(crate) fn is_suspended(&self) -> bool {
        self.suspension.is_some()
    }

    /// Why the connection ends, once it [has expired](Self::has_expired).
    pub(crate) fn cause_of_expiry(&self) -> DisconnectReason {
        self.suspension.as_ref().map_or(DisconnectReason::TimedOut, |held| held.cause.clone())
    }

    /// Whether only a new handshake is likely to reach the peer.
    pub(crate) fn has_lost_its_path(&self, now: Instant) -> bool {
        let patience = (self.round_trip.timeout() * 3).max(MIN_SILENCE_OF_A_LOST_PATH);
        // A stream that stalls is still on its path, until it closes.
        self.is_suspended()
            || (!self.transport_resends && self.liveness.unanswered_for(now) > patience)
    }

    /// Nothing is sent or accepted until the next [`move_to`](Self::move_to).
    pub(crate) fn forget_keys(&mut self) {
        self.protection = None;
    }

    /// Carries on under new keys, over a path of which nothing is known.
    ///
    /// Packet numbers go on, so that each side still learns what became of its earlier packets.
    pub(crate) fn move_to(&mut self, now: Instant, agreement: Agreement, transport: Description) {
        // These may be too large for the new path.
        self.drop_unreliable();
        self.terms.datagram_bytes = agreement.terms.datagram_bytes;
        self.protection = Some(agreement.protection);
        self.transport_resends = transport.reliable;
        self.round_trip = RoundTrip::default();
        self.congestion = Congestion::new(&self.config);
        self.measure_afresh(now);
    }

    /// Notes that the peer has shown that it hears us again.
    pub(crate) fn wake(&mut self, now: Instant) {
        if let (Some(_), Some(goodbye)) = (self.suspension.take(), &mut self.goodbye) {
            goodbye.restart(now);
        }
        self.liveness.hear(now);
        self.liveness.answer();
        self.measure_afresh(now);
    }

    fn measure_afresh(&mut self, now: Instant) {
        self.measures_from = now;
        self.congestion.restart_round(now);
        self.liveness.hurry();
    }
}

impl Agreement {
    /// Whether the datagram is a packet under these keys.
    pub(crate) fn opens(&self, datagram: &[u8], scratch: &mut Scratch) -> bool {
        Protection::claimed_number(datagram)
            .and_then(|number| self.protection.open(number, datagram, &mut scratch.datagram))
            .is_some()
    }
}
