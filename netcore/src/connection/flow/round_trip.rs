use std::time::Duration;

const ASSUMED_AT_FIRST: Duration = Duration::from_millis(150);
const MIN_REORDERING: Duration = Duration::from_millis(5);

/// Smooths round-trip samples, and derives from them how long to wait for an acknowledgement.
#[derive(Debug, Default)]
pub(crate) struct RoundTrip {
    latest: Option<Duration>,
    smoothed: Duration,
    deviation: Duration,
    jitter: Duration,
    /// The longest that the peer has lately sat on an acknowledgement.
    peer_delay: Duration,
    /// Grows when packets that were given up for lost arrive after all.
    extra_reordering: Duration,
}

impl RoundTrip {
    pub(crate) fn add_sample(&mut self, sample: Duration, peer_delay: Duration) {
        match self.latest.replace(sample) {
            None => (self.smoothed, self.deviation) = (sample, sample / 2),
            Some(previous) => {
                self.deviation = (self.deviation * 3 + self.smoothed.abs_diff(sample)) / 4;
                self.smoothed = (self.smoothed * 7 + sample) / 8;
                self.jitter = (self.jitter * 15 + previous.abs_diff(sample)) / 16;
            }
        }
        self.peer_delay = peer_delay.min(Duration::from_millis(250)).max(self.peer_delay * 15 / 16);
        self.extra_reordering = self.extra_reordering * 255 / 256;
    }

    pub(crate) fn note_late_arrival(&mut self) {
        self.extra_reordering = (self.extra_reordering + MIN_REORDERING).min(self.smoothed());
    }

    pub(crate) fn smoothed(&self) -> Duration {
        self.latest.map_or(ASSUMED_AT_FIRST, |_| self.smoothed)
    }

    pub(crate) fn jitter(&self) -> Duration {
        self.jitter
    }

    /// How far a packet may fall behind a later one before it counts as lost.
    pub(crate) fn reordering(&self) -> Duration {
        (self.smoothed() / 4).max(self.jitter * 3).max(MIN_REORDERING) + self.extra_reordering
    }

    /// How long after sending a packet its acknowledgement is overdue.
    pub(crate) fn timeout(&self) -> Duration {
        self.smoothed() + (self.deviation * 4).max(self.reordering() * 2) + self.peer_delay
    }
}
