use std::fmt;
use std::time::Duration;

use super::{ServerStatus, read_answer, write_query};
use crate::connection::{Entropy, Seed};
use crate::time::Instant;
use crate::transport::{Arrival, Peer, Transport, TransportError};

const RESEND_INTERVAL: Duration = Duration::from_millis(250);
const SENDS: usize = 12;
/// So that a flood cannot keep one poll from returning.
const MAX_DATAGRAMS_PER_POLL: usize = 64;

/// Asks one server for its [`ServerStatus`], over a client's transport and without joining.
///
/// It asks four times a second, and gives up after three seconds.
pub struct StatusQuery {
    transport: Box<dyn Transport>,
    /// Each query has the next nonce, so that an answer tells which one it took the time of.
    first_nonce: u64,
    sent_at: Vec<Instant>,
    outcome: Option<Outcome>,
}

/// Why a [`StatusQuery`] has no status.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StatusError {
    /// No answer came in time, or the server closed the transport.
    #[error("the server did not answer")]
    NoAnswer,
    /// The transport itself failed, for this reason.
    #[error("the transport failed: {0}")]
    Transport(String),
}

type Outcome = Result<ServerStatus, StatusError>;

impl StatusQuery {
    /// A query that begins at the first [`poll`](Self::poll).
    pub fn new(transport: impl Transport, seed: Seed) -> Self {
        Self {
            transport: Box::new(transport),
            first_nonce: u64::from_le_bytes(Entropy::new(seed).array()),
            sent_at: Vec::new(),
            outcome: None,
        }
    }

    /// Call it every frame until it gives the outcome, which it then gives at every call.
    pub fn poll(&mut self, now: Instant) -> Option<Result<ServerStatus, StatusError>> {
        if self.outcome.is_none() {
            self.outcome = self
                .step(now)
                .unwrap_or_else(|error| Some(Err(StatusError::Transport(error.to_string()))));
        }
        self.outcome.clone()
    }

    fn step(&mut self, now: Instant) -> Result<Option<Outcome>, TransportError> {
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            let bytes = match self.transport.receive(now)? {
                None => break,
                Some(Arrival::Closed(_)) => return Ok(Some(Err(StatusError::NoAnswer))),
                Some(Arrival::Datagram { bytes, .. }) => bytes,
            };
            if let Ok((nonce, status)) = read_answer(bytes)
                && let Ok(index) = usize::try_from(nonce.wrapping_sub(self.first_nonce))
                && let Some(&sent_at) = self.sent_at.get(index)
            {
                return Ok(Some(Ok(ServerStatus { round_trip: now - sent_at, ..status })));
            }
        }
        if self.sent_at.last().is_none_or(|&last| now - last >= RESEND_INTERVAL) {
            if self.sent_at.len() == SENDS {
                return Ok(Some(Err(StatusError::NoAnswer)));
            }
            let nonce = self.first_nonce.wrapping_add(self.sent_at.len() as u64);
            self.transport.send(now, Peer::Server, &write_query(nonce));
            self.sent_at.push(now);
        }
        self.transport.flush(now).map(|()| None)
    }
}

impl fmt::Debug for StatusQuery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("StatusQuery");
        fields.field("outcome", &self.outcome).finish_non_exhaustive()
    }
}
