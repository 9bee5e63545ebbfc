//! Measures what waits behind SCTP's congestion window.
//!
//! `rtc` reports only the sum of what waits and what is in flight. A cap on that sum would hold a
//! good link to one cap per round trip. But each message is sent once and in order, so the lengths
//! of the encrypted packets show which messages have left.

use std::collections::VecDeque;

/// DTLS 1.2 with AES-GCM (header, nonce and tag), and SCTP's common header.
const PACKET_OVERHEAD_BYTES: usize = 13 + 8 + 16 + 12;
const CHUNK_HEADER_BYTES: usize = 16;

#[derive(Default)]
pub(super) struct Backlog {
    /// The length of each waiting message, oldest first.
    messages: VecDeque<usize>,
    bytes: usize,
    /// How much one flush has lately sent without waiting, and so probably can again.
    burst_bytes: usize,
}

impl Backlog {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn room_bytes(&self, limit_bytes: usize) -> usize {
        limit_bytes.saturating_add(self.burst_bytes).saturating_sub(self.bytes)
    }

    pub(super) fn on_queued(&mut self, message_bytes: usize) {
        self.messages.push_back(message_bytes);
        self.bytes += message_bytes;
    }

    /// An acknowledgement can pass for a tiny message, which only makes the backlog look smaller.
    pub(super) fn on_packet_sent(&mut self, packet_bytes: usize) {
        let mut chunks_bytes = packet_bytes.saturating_sub(PACKET_OVERHEAD_BYTES);
        while let Some(&message_bytes) = self.messages.front()
            && let Some(rest) = chunks_bytes.checked_sub(chunk_bytes(message_bytes))
        {
            chunks_bytes = rest;
            self.pop();
        }
    }

    /// No more can be waiting than is unacknowledged, so a miscount never stalls the channel.
    pub(super) fn limit_to(&mut self, unacknowledged_bytes: usize) {
        while self.bytes > unacknowledged_bytes {
            self.pop();
        }
    }

    pub(super) fn on_flushed(&mut self, bytes_before: usize) {
        let sent_bytes = bytes_before - self.bytes;
        self.burst_bytes = if self.bytes == 0 { self.burst_bytes.max(sent_bytes) } else { 0 };
    }

    fn pop(&mut self) {
        self.bytes -= self.messages.pop_front().unwrap_or_default();
    }
}

fn chunk_bytes(message_bytes: usize) -> usize {
    CHUNK_HEADER_BYTES + message_bytes.next_multiple_of(4)
}
