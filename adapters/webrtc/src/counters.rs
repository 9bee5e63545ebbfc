//! What a transport has done.

/// Totals since a transport was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WebRtcCounters {
    /// Datagrams that a data channel took.
    pub sent_datagrams: u64,
    /// Datagrams that were too long, had no open channel, or found its queue full.
    pub unsent_datagrams: u64,
    /// Datagrams that arrived on a data channel.
    pub received_datagrams: u64,
    /// UDP packets that the system refused to send.
    pub unsent_packets: u64,
    /// UDP packets that belonged to no peer.
    pub skipped_packets: u64,
    /// Offers that a server answered.
    pub answered_offers: u64,
    /// HTTP requests that a server refused, or that timed out.
    pub refused_requests: u64,
}

impl WebRtcCounters {
    pub(crate) fn count_send(&mut self, was_queued: bool) {
        *if was_queued { &mut self.sent_datagrams } else { &mut self.unsent_datagrams } += 1;
    }
}
