use std::time::Duration;

use super::{Instant, TickRate, TickTime};

/// How fast a reading's worth fades. It also bounds the drift between two clocks that is followed.
const DRIFT_PER_SECOND: f64 = 0.015;
/// A change of pace that nobody sees.
const GENTLE_SLEW: f64 = 0.05;
const URGENT_SLEW: f64 = 0.5;
const LARGE_ERROR: Duration = Duration::from_millis(200);

/// A client's estimate of the server's timeline. It never runs backwards.
#[derive(Debug)]
pub(crate) struct ClockSync {
    rate: TickRate,
    best: Reading,
    shown: TickTime,
    shown_at: Instant,
}

/// The server's time at a local instant, give or take half the round trip that measured it.
#[derive(Clone, Copy, Debug)]
struct Reading {
    at: Instant,
    time: TickTime,
    error: Duration,
}

impl ClockSync {
    /// Starts from a time that the server sent about half of `round_trip` ago.
    pub(crate) fn new(rate: TickRate, now: Instant, sent: TickTime, round_trip: Duration) -> Self {
        let first = Reading::new(rate, now, sent, round_trip);
        // The first time is a guess, which any real reading should replace.
        let best = Reading { error: Duration::from_secs(60), ..first };
        Self { rate, best, shown: first.time, shown_at: now }
    }

    pub(crate) fn time(&self) -> TickTime {
        self.shown
    }

    /// Takes in a time that the server sent in answer to a packet of `round_trip` ago.
    pub(crate) fn observe(&mut self, now: Instant, sent: TickTime, round_trip: Duration) {
        let reading = Reading::new(self.rate, now, sent, round_trip);
        let best_error = self.best.error + (now - self.best.at).mul_f64(DRIFT_PER_SECOND);
        // Two readings that cannot both be right mean that the server's timeline has slipped.
        let gap_ticks = reading.time.since(self.target(now)).abs();
        let contradicts = gap_ticks > self.rate.ticks_in(reading.error + best_error);
        if reading.error <= best_error || contradicts {
            self.best = reading;
        }
    }

    /// Moves the shown time on to `now`, steering it towards the best reading.
    pub(crate) fn advance(&mut self, now: Instant) {
        let elapsed_ticks = self.rate.ticks_in(now - self.shown_at);
        let unsteered = self.shown.offset_by(elapsed_ticks);
        let behind_ticks = self.target(now).since(unsteered);
        let large_ticks = self.rate.ticks_in(LARGE_ERROR);
        let correction_ticks = if behind_ticks > large_ticks {
            behind_ticks
        } else if behind_ticks < -large_ticks {
            behind_ticks.max(-elapsed_ticks * URGENT_SLEW)
        } else {
            behind_ticks.clamp(-elapsed_ticks * GENTLE_SLEW, elapsed_ticks * GENTLE_SLEW)
        };
        self.shown = unsteered.offset_by(correction_ticks);
        self.shown_at = now;
    }

    fn target(&self, now: Instant) -> TickTime {
        self.best.time.offset_by(self.rate.ticks_in(now - self.best.at))
    }
}

impl Reading {
    fn new(rate: TickRate, now: Instant, sent: TickTime, round_trip: Duration) -> Self {
        let error = round_trip / 2;
        Self { at: now, time: sent.offset_by(rate.ticks_in(error)), error }
    }
}
