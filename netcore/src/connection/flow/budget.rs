use std::time::Duration;

use crate::time::Instant;

/// The least that may be saved up, so that a frame that runs long loses nothing.
const MIN_BURST: Duration = Duration::from_micros(62_500);
/// The most that a caller who flushes rarely may save up.
const MAX_FLUSH_INTERVAL: Duration = Duration::from_millis(250);
/// How long a burst of unreliable data has room kept for the next.
const DEMAND_MEMORY: Duration = Duration::from_secs(1);

/// Turns a rate into the bytes that may go now, and shares them between the two kinds of data.
///
/// Reliable data goes first, but while unreliable data is being sent it may take only half.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    tick_burst: Duration,
    refilled_at: Option<Instant>,
    capacity_bytes: f64,
    /// Negative after a packet that overdrew it.
    available_bytes: f64,
    /// The part that reliable data is sure of.
    reliable_bytes: f64,
    unreliable_demand_bytes: f64,
}

impl Budget {
    /// Lets a whole tick's worth go at once, since that is how games send.
    pub(crate) fn set_tick_interval(&mut self, interval: Duration) {
        self.tick_burst = interval * 5 / 4;
    }

    /// What [`refill`](Self::refill) would make available.
    pub(crate) fn forecast_bytes(&self, now: Instant, bytes_per_second: f64) -> f64 {
        let (earned_bytes, capacity_bytes) = self.earnings(now, bytes_per_second);
        (self.available_bytes + earned_bytes).min(capacity_bytes)
    }

    pub(crate) fn refill(&mut self, now: Instant, bytes_per_second: f64, unreliable_bytes: usize) {
        let (earned_bytes, capacity_bytes) = self.earnings(now, bytes_per_second);
        self.capacity_bytes = capacity_bytes;
        self.available_bytes = (self.available_bytes + earned_bytes).min(capacity_bytes);
        self.reliable_bytes = (self.reliable_bytes + earned_bytes / 2.0).min(capacity_bytes / 2.0);

        let elapsed = now - self.refilled_at.replace(now).unwrap_or(now);
        let kept = 1.0 - elapsed.div_duration_f64(DEMAND_MEMORY).min(1.0);
        self.unreliable_demand_bytes =
            (self.unreliable_demand_bytes * kept).max(unreliable_bytes as f64);
    }

    pub(crate) fn allows_any(&self) -> bool {
        self.available_bytes > 0.0
    }

    pub(crate) fn allows_reliable(&self) -> bool {
        let reserved_bytes = self.unreliable_demand_bytes.min(self.capacity_bytes / 2.0);
        self.reliable_bytes > 0.0 || self.available_bytes > reserved_bytes
    }

    /// Charges a packet, of which `reliable_bytes` were reliable data.
    pub(crate) fn spend(&mut self, bytes: usize, reliable_bytes: usize) {
        // Acknowledgements go whatever the budget, and must not run up a debt without end.
        let floor_bytes = -self.capacity_bytes.max(bytes as f64);
        self.available_bytes =
            (self.available_bytes - bytes as f64).max(floor_bytes.min(self.available_bytes));
        if self.reliable_bytes > 0.0 {
            self.reliable_bytes -= reliable_bytes as f64;
        }
    }

    /// The bytes earned since the last refill, and the most that may be held.
    fn earnings(&self, now: Instant, bytes_per_second: f64) -> (f64, f64) {
        let burst = self.tick_burst.max(MIN_BURST);
        let elapsed = self.refilled_at.map_or(burst, |refilled_at| now - refilled_at);
        let burst = burst.max(elapsed.min(MAX_FLUSH_INTERVAL));
        (bytes_per_second * elapsed.as_secs_f64(), bytes_per_second * burst.as_secs_f64())
    }
}
