use std::time::Duration;

/// The smallest datagram that the protocol works with.
pub const MIN_DATAGRAM_BYTES: usize = 380;
/// The largest datagram that the protocol can describe.
pub const MAX_DATAGRAM_BYTES: usize = 16_383;
/// A game sizes broadcasts for its most limited client, so no client may ask for less than this.
pub(crate) const MIN_CLIENT_MESSAGE_BYTES: usize = 1024;
const MAX_QUEUE_BYTES: usize = 1 << 30;

/// The limits and timeouts of one side's connections.
///
/// Where the two sides differ in the size of a datagram, a message or the reliable queue, the
/// smaller holds for both.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConnectionConfig {
    /// The largest datagram to send, if the transport takes it. Default: 1,200.
    pub max_datagram_bytes: usize,
    /// The largest reliable message; on a client, at least 1 KiB. Default: 1 MiB.
    pub max_message_bytes: usize,
    /// The most reliable data that may await acknowledgement; beyond it a send is refused.
    /// Default: 4 MiB.
    pub reliable_queue_bytes: usize,
    /// The most unreliable data that may await one flush; beyond it a send is refused.
    /// Default: 1 MiB.
    pub unreliable_queue_bytes: usize,
    /// How long joining may take, the game's decision included. Default: 10 s.
    pub connect_timeout: Duration,
    /// How long the peer may be silent before the connection ends, or its
    /// [grace period](crate::ServerConfig::grace_period) begins. Default: 10 s.
    pub timeout: Duration,
    /// How long the peer may be silent while either side says that it is loading. Default: 120 s.
    pub loading_timeout: Duration,
    /// The sending rate before anything is known of the link. Default: 1 Mbit/s.
    pub initial_bits_per_second: u64,
    /// The sending rate that congestion control never exceeds. Default: 100 Mbit/s.
    pub max_bits_per_second: u64,
    /// The rate that congestion control never goes below. Only a mesh's links have one of their own.
    pub(crate) min_bits_per_second: u64,
    /// Whether to encrypt. Both sides must agree. Default: [`Encryption::Required`].
    pub encryption: Encryption,
}

impl Default for ConnectionConfig {
    fn default() -> Self {
        Self {
            max_datagram_bytes: 1200,
            max_message_bytes: 1 << 20,
            reliable_queue_bytes: 4 << 20,
            unreliable_queue_bytes: 1 << 20,
            connect_timeout: Duration::from_secs(10),
            timeout: Duration::from_secs(10),
            loading_timeout: Duration::from_secs(120),
            initial_bits_per_second: 1_000_000,
            max_bits_per_second: 100_000_000,
            min_bits_per_second: 0,
            encryption: Encryption::Required,
        }
    }
}

impl ConnectionConfig {
    /// The first rule that the settings break, if any.
    pub(crate) fn broken_rule(&self) -> Option<&'static str> {
        let shortest_timeout = self.timeout.min(self.connect_timeout).min(self.loading_timeout);
        let rules = [
            (
                (MIN_DATAGRAM_BYTES..=MAX_DATAGRAM_BYTES).contains(&self.max_datagram_bytes),
                "max_datagram_bytes must be from 380 to 16383",
            ),
            (
                self.max_message_bytes <= self.reliable_queue_bytes,
                "reliable_queue_bytes must be at least max_message_bytes",
            ),
            (
                self.max_datagram_bytes <= self.unreliable_queue_bytes,
                "unreliable_queue_bytes must be at least max_datagram_bytes",
            ),
            (
                self.reliable_queue_bytes.max(self.unreliable_queue_bytes) <= MAX_QUEUE_BYTES,
                "a queue must be at most 1 GiB",
            ),
            (shortest_timeout >= Duration::from_millis(500), "a timeout must be at least 500 ms"),
            (
                self.initial_bits_per_second.min(self.max_bits_per_second) >= 8000,
                "a sending rate must be at least 8000 bit/s",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| rule)
    }
}

/// Whether a connection is encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encryption {
    /// Encrypted, by the transport if it does so and the client pins no key, or else by the core.
    Required,
    /// A client sends in the clear, unless it pins a key. A server allows that, and still serves
    /// clients that encrypt.
    Off,
}
