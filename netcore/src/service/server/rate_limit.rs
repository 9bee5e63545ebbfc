use crate::service::RateLimit;
use crate::time::Instant;

/// What a client may still send. One datagram can overdraw it, and the debt is then waited out.
#[derive(Debug)]
pub(super) struct Allowance {
    limit: RateLimit,
    bytes: f64,
    messages: f64,
    refilled_at: Instant,
}

impl Allowance {
    pub(super) fn new(limit: RateLimit, now: Instant) -> Self {
        let (bytes, messages) = (limit.bytes_per_second.into(), limit.messages_per_second.into());
        Self { limit, bytes, messages, refilled_at: now }
    }

    pub(super) fn is_spent(&mut self, now: Instant) -> bool {
        let seconds = (now - std::mem::replace(&mut self.refilled_at, now)).as_secs_f64();
        let refill = |held: f64, rate: u32| (held + seconds * f64::from(rate)).min(rate.into());
        self.bytes = refill(self.bytes, self.limit.bytes_per_second);
        self.messages = refill(self.messages, self.limit.messages_per_second);
        self.bytes <= 0.0 || self.messages <= 0.0
    }

    pub(super) fn spend(&mut self, bytes: usize, messages: usize) {
        self.bytes -= bytes as f64;
        self.messages -= messages as f64;
    }
}
