use std::time::Duration;

use crate::time::Instant;

/// The least that may be saved up, so that a frame that runs long loses nothing.
const MIN_BURST: Duration = Duration::from_micros(62_500);
/// The most that a caller who flushes rarely may save up.
const MAX_FLUSH_INTERVAL: Duration = Duration::from_millis(250);
/// How long a burst of unreliable data has room kept for the next.
const DEMAND_MEMORY: Duration = Duration::from_secs(1);
/// What headers add to messages, at the most.
const HEADER_ALLOWANCE: f64 = 1.25;

/// Turns a rate into the bytes that may go now, and shares them between the two kinds of data.
///
/// Each kind earns half, and may use what the other does not need. A packet may overdraw a share.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    tick_burst: Duration,
    refilled_at: Option<Instant>,
    reliable_bytes: f64,
    unreliable_bytes: f64,
    recent_demand_bytes: f64,
}

/// The bytes of each kind that wait to be sent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub(crate) reliable_bytes: usize,
    pub(crate) unreliable_bytes: usize,
}

impl Budget {
    /// Lets a whole tick's worth go at once, since that is how games send.
    pub(crate) fn set_tick_interval(&mut self, interval: Duration) {
        self.tick_burst = interval * 5 / 4;
    }

    /// What a [`refill`](Self::refill) would leave unreliable data sure of.
    pub(crate) fn forecast_bytes(
        &self,
        now: Instant,
        bytes_per_second: f64,
        reliable_demand_bytes: usize,
    ) -> f64 {
        let (total_bytes, reliable_bytes) = self.balances(now, bytes_per_second);
        total_bytes - reliable_bytes.min(reliable_demand_bytes as f64 * HEADER_ALLOWANCE)
    }

    pub(crate) fn refill(&mut self, now: Instant, bytes_per_second: f64, demand: Demand) {
        let (total_bytes, own_bytes) = self.balances(now, bytes_per_second);
        let elapsed = now - self.refilled_at.replace(now).unwrap_or(now);
        let kept = 1.0 - elapsed.div_duration_f64(DEMAND_MEMORY).min(1.0);
        self.recent_demand_bytes =
            (self.recent_demand_bytes * kept).max(demand.unreliable_bytes as f64);

        // Unreliable data cannot wait, so room is kept for it even between its bursts.
        let spare_bytes = total_bytes - self.recent_demand_bytes * HEADER_ALLOWANCE;
        let needed_bytes = demand.reliable_bytes as f64 * HEADER_ALLOWANCE;
        self.reliable_bytes = own_bytes.max(spare_bytes).min(needed_bytes);
        self.unreliable_bytes = total_bytes - self.reliable_bytes;
    }

    pub(crate) fn allows_reliable(&self) -> bool {
        self.reliable_bytes > 0.0
    }

    pub(crate) fn allows_unreliable(&self) -> bool {
        self.unreliable_bytes > 0.0
    }

    /// Charges a packet, of which `reliable_bytes` were reliable data.
    pub(crate) fn spend(&mut self, bytes: usize, reliable_bytes: usize) {
        self.reliable_bytes -= reliable_bytes as f64;
        self.unreliable_bytes -= (bytes - reliable_bytes) as f64;
    }

    /// Charges a bare acknowledgement, which goes whatever the budget and so must not run up a debt.
    pub(crate) fn spend_if_able(&mut self, bytes: usize) {
        self.unreliable_bytes -= self.unreliable_bytes.clamp(0.0, bytes as f64);
    }

    /// What there is at `now` in all, and reliable data's own part of it.
    fn balances(&self, now: Instant, bytes_per_second: f64) -> (f64, f64) {
        let burst = self.tick_burst.max(MIN_BURST);
        let elapsed = self.refilled_at.map_or(burst, |refilled_at| now - refilled_at);
        let earned_bytes = bytes_per_second * elapsed.as_secs_f64();
        let capacity_bytes =
            bytes_per_second * burst.max(elapsed.min(MAX_FLUSH_INTERVAL)).as_secs_f64();
        (
            (self.reliable_bytes + self.unreliable_bytes + earned_bytes).min(capacity_bytes),
            (self.reliable_bytes + earned_bytes / 2.0).min(capacity_bytes / 2.0),
        )
    }
}
