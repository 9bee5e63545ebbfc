use std::time::Duration;

use crate::connection::packet::{Frame, FrameWriter};
use crate::connection::{ConnectionConfig, DisconnectReason};
use crate::time::Instant;

/// The program may exit after the first flush, so that one says it more than once.
const FIRST_COPIES: u32 = 3;
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);
const MIN_ECHO_WAIT: Duration = Duration::from_secs(1);

/// Our own goodbye, repeated until the peer echoes it.
#[derive(Debug)]
pub(super) struct Goodbye {
    reason: Vec<u8>,
    chunks: u64,
    began_at: Instant,
    /// When some of the data that it waits for last arrived.
    pub(super) progress_at: Instant,
    copies_owed: u32,
    written_at: Instant,
}

impl Goodbye {
    pub(super) fn new(now: Instant, cause: &DisconnectReason, chunks: u64) -> Self {
        let mut reason = Vec::new();
        cause.write(&mut reason);
        let copies_owed = FIRST_COPIES;
        Self { reason, chunks, began_at: now, progress_at: now, copies_owed, written_at: now }
    }

    pub(super) fn restart(&mut self, now: Instant) {
        (self.began_at, self.progress_at) = (now, now);
    }

    pub(super) fn write_if_due(&mut self, now: Instant, packet: &mut FrameWriter<'_>) {
        let due = self.copies_owed > 0 || now - self.written_at >= REPEAT_INTERVAL;
        if due && packet.push(Frame::Close { chunks: self.chunks, reason: &self.reason }) {
            self.copies_owed = self.copies_owed.saturating_sub(1);
            self.written_at = now;
        }
    }

    pub(super) fn has_expired(
        &self,
        now: Instant,
        config: &ConnectionConfig,
        resend_timeout: Duration,
        data_has_arrived: bool,
    ) -> bool {
        let patience =
            if data_has_arrived { (resend_timeout * 2).max(MIN_ECHO_WAIT) } else { config.timeout };
        now - self.progress_at >= patience || now - self.began_at >= config.loading_timeout
    }
}
