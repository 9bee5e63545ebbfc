//! A bad network round any transport, replayable from a seed.

mod conditions;
mod lane;
mod path;

use std::fmt;
use std::time::Duration;

pub use conditions::LinkConditions;
use lane::Lane;
pub use lane::LinkCounters;

use super::{Arrival, Description, Peer, Transport, TransportError};
use crate::time::Instant;

/// Bounds one `receive`, which a flood on a real socket could otherwise keep busy for ever.
const MAX_READS_PER_RECEIVE: usize = 65_536;

/// A transport that puts [`LinkConditions`] between its user and another transport, both ways.
///
/// Wrap one end of a link, usually the client's. The same seed, calls and times give the same
/// result. Time moves only in calls: an incoming datagram enters the link at the first `receive`
/// that finds it, and anything leaves at the first `receive` or `flush` at which it is due.
///
/// A close, in either direction, is never lost and keeps its place among that peer's datagrams.
/// Dropping the transport hands over at once what it had sent and is still in flight, since a
/// real network does not lose datagrams because their sender has gone.
///
/// Each direction holds at most 128 MiB (a datagram counts as at least 1,536 bytes) and drops the
/// rest. It keeps apart 16,384 busy peers; any more share one bottleneck.
///
/// ```
/// use netcore::Instant;
/// use netcore::transport::{LinkConditions, MemoryNetwork, Peer, Simulated, Transport};
///
/// let mut client = Simulated::new(MemoryNetwork::new().client(), LinkConditions::default().with_loss(0.5), 7);
/// for _ in 0..1000 {
///     client.send(Instant::ZERO, Peer::Server, b"hello");
/// }
/// assert!((450..550).contains(&client.outgoing_counters().lost_datagrams));
/// ```
pub struct Simulated<T: Transport> {
    inner: T,
    description: Description,
    outgoing: Lane,
    incoming: Lane,
    /// The latest time seen, for the calls that are given none.
    now: Instant,
    /// The inner transport's death, kept until what arrived before it has been delivered.
    failure: Option<TransportError>,
}

impl<T: Transport> Simulated<T> {
    /// Wraps `inner`, with the same conditions in both directions.
    pub fn new(inner: T, conditions: LinkConditions, seed: u64) -> Self {
        let mut description = inner.description();
        if let Some(limit) = conditions.max_datagram_bytes {
            description.max_datagram_bytes = description.max_datagram_bytes.min(limit);
        }
        let (outgoing, incoming) = (Lane::new(conditions, seed, 0), Lane::new(conditions, seed, 1));
        Self { inner, description, outgoing, incoming, now: Instant::ZERO, failure: None }
    }

    /// Changes both directions. What is in flight keeps its arrival time.
    pub fn set_conditions(&mut self, conditions: LinkConditions) {
        self.set_outgoing(conditions);
        self.set_incoming(conditions);
    }

    /// Changes the conditions for what this end sends.
    pub fn set_outgoing(&mut self, conditions: LinkConditions) {
        self.outgoing.conditions = conditions;
    }

    /// Changes the conditions for what this end receives.
    pub fn set_incoming(&mut self, conditions: LinkConditions) {
        self.incoming.conditions = conditions;
    }

    /// What has happened to the datagrams that this end sent.
    pub fn outgoing_counters(&self) -> LinkCounters {
        self.outgoing.counters
    }

    /// What has happened to the datagrams sent to this end.
    pub fn incoming_counters(&self) -> LinkCounters {
        self.incoming.counters
    }

    /// The wrapped transport.
    pub fn inner(&self) -> &T {
        &self.inner
    }

    /// The wrapped transport. What is sent or received through it bypasses the conditions.
    pub fn inner_mut(&mut self) -> &mut T {
        &mut self.inner
    }

    fn release_outgoing(&mut self, due_by: Instant) {
        while let Some(departure) = self.outgoing.pop_due(due_by) {
            match departure {
                Arrival::Datagram { from: to, bytes } => self.inner.send(self.now, to, bytes),
                Arrival::Closed(peer) => self.inner.close(peer),
            }
        }
    }

    /// Reads the inner transport until something is due. Returns a close that found no room.
    fn admit_incoming(&mut self, now: Instant) -> Result<Option<Peer>, TransportError> {
        for _ in 0..MAX_READS_PER_RECEIVE {
            if self.incoming.has_due(now) {
                break;
            }
            match self.inner.receive(now)? {
                Some(Arrival::Datagram { from, bytes }) => self.incoming.offer(now, from, bytes),
                Some(Arrival::Closed(peer)) if self.incoming.offer_close(now, peer) => {}
                Some(Arrival::Closed(peer)) => return Ok(Some(peer)),
                None => break,
            }
        }
        Ok(None)
    }
}

impl<T: Transport> Transport for Simulated<T> {
    fn description(&self) -> Description {
        self.description
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.now = now;
        if self.outgoing.has_due(now) {
            self.flush(now)?;
        }
        if self.failure.is_none() {
            match self.admit_incoming(now) {
                Ok(Some(peer)) => return Ok(Some(Arrival::Closed(peer))),
                Ok(None) => {}
                Err(failure) => self.failure = Some(failure),
            }
        }
        if self.incoming.next_due().is_none() {
            return self.failure.take().map_or(Ok(None), Err);
        }
        Ok(self.incoming.pop_due(now))
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        self.now = now;
        self.outgoing.offer(now, to, datagram);
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.now = now;
        if self.failure.is_some() {
            return Ok(());
        }
        self.release_outgoing(now);
        self.inner.flush(now)
    }

    fn close(&mut self, peer: Peer) {
        let queued = self.outgoing.offer_close(self.now, peer);
        self.release_outgoing(self.now);
        if !queued {
            self.inner.close(peer);
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        self.inner.send_capacity_bytes(peer)
    }
}

impl<T: Transport> Drop for Simulated<T> {
    fn drop(&mut self) {
        if self.failure.is_none() && self.outgoing.next_due().is_some() {
            self.release_outgoing(Instant::from(Duration::MAX));
            // Nobody is left to hear of a failure.
            let _ = self.inner.flush(self.now);
        }
    }
}

impl<T: Transport> fmt::Debug for Simulated<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Simulated")
            .field("description", &self.description)
            .field("outgoing", &self.outgoing.conditions)
            .field("incoming", &self.incoming.conditions)
            .finish_non_exhaustive()
    }
}
