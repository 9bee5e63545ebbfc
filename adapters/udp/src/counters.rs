//! What a socket has done.

/// Totals since a transport was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UdpCounters {
    /// Datagrams that the system took.
    pub sent_datagrams: u64,
    /// Datagrams that were too long, found the send queue full, or were refused by the system.
    pub unsent_datagrams: u64,
    /// System calls made to send.
    pub send_calls: u64,
    /// Datagrams that arrived.
    pub received_datagrams: u64,
    /// Those of them that were skipped: too long, or to a client and not from its server.
    pub skipped_datagrams: u64,
    /// System calls made to receive.
    pub receive_calls: u64,
}
