use std::time::Duration;

/// How one connection is doing. Counts run from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConnectionStats {
    /// The smoothed round trip. It includes the wait for each side's next `receive`.
    pub round_trip: Duration,
    /// The smoothed difference between one round trip and the next.
    pub jitter: Duration,
    /// The share of recent outgoing datagrams that were lost, from 0 to 1.
    pub loss: f64,
    /// The rate that congestion control allows now, IP and UDP headers included.
    pub allowed_bits_per_second: u64,
    /// Whether the core encrypts this connection. If not, its transport may.
    pub encrypted: bool,
    /// The largest datagram that the two sides agreed on.
    pub max_datagram_bytes: usize,
    /// The room that unsent and unacknowledged reliable messages take in their queue.
    pub reliable_queued_bytes: usize,
    /// The size of that queue, as the two sides agreed on it.
    pub reliable_limit_bytes: usize,
    /// Datagrams sent after the key exchange.
    pub sent: Traffic,
    /// Genuine datagrams received after the key exchange, each counted once.
    pub received: Traffic,
    /// Outgoing datagrams that were lost.
    pub lost_datagrams: u64,
    /// Bytes of reliable messages that were sent again.
    pub resent_bytes: u64,
    /// Unreliable messages that were never sent, for lack of budget or room.
    pub dropped_messages: u64,
    /// Incoming messages that were unknown, malformed or not the peer's to send.
    pub invalid_messages: u64,
    /// Incoming datagrams whose messages were ignored because of the rate limit.
    pub rate_limited_datagrams: u64,
}

/// A number of datagrams or messages, and their size in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// How many there were.
    pub count: u64,
    /// Their bytes, with this library's headers and without the transport's.
    pub bytes: u64,
}

impl Traffic {
    #[inline]
    pub(crate) fn add(&mut self, bytes: usize) {
        self.count += 1;
        self.bytes += bytes as u64;
    }
}
