//! What recording and replaying need of a connection.

use std::time::Duration;

use super::Connection;
use crate::connection::flow::RoundTrip;
use crate::connection::queue::{ReliableQueue, UnreliableQueue};

impl Connection {
    /// The peer's datagrams that have not come, though a later one has.
    pub(crate) fn missing_datagrams(&self) -> u64 {
        self.received.expected_count().saturating_sub(self.stats.received.count)
    }

    /// Makes this the round trip of a connection that measures none.
    pub(crate) fn assume_round_trip(&mut self, round_trip: Duration) {
        self.round_trip = RoundTrip::default();
        self.round_trip.add_sample(round_trip, Duration::ZERO);
    }

    /// Drops what is queued, on a connection that leads nowhere.
    pub(crate) fn discard_queued(&mut self) {
        if !self.reliable.is_empty() {
            self.reliable = ReliableQueue::default();
        }
        if self.unreliable.queued_bytes() > 0 {
            self.unreliable = UnreliableQueue::default();
        }
    }
}
