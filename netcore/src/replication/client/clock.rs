//! Relates the server's ticks to the client's own count, and steers the time on display.

use std::time::Duration;

use crate::time::{Tick, TickRate, TickTime};

/// How much faster or slower the display may run while its delay changes.
const SLEW: f64 = 0.08;
/// Beyond this, the display jumps forward to where it should be.
const LEAP: Duration = Duration::from_millis(500);

/// Times here are ticks since the first that arrived.
#[derive(Debug, Default)]
pub(super) struct DisplayClock {
    pub(super) rate: TickRate,
    /// The newest tick, as the server numbers it and as it is counted here.
    pub(super) anchor: Option<(Tick, i64)>,
    /// How late the freshest packet since the last steering was.
    least_lateness: Option<f64>,
    lateness: Option<Lateness>,
    /// The server's time and the display's, at the last steering.
    steered: Option<(f64, f64)>,
    /// What the display last showed.
    pub(super) shown: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Lateness {
    mean: f64,
    deviation: f64,
    samples: u32,
}

impl DisplayClock {
    pub(super) fn count(&mut self, tick: Tick) -> i64 {
        let (newest, number) = *self.anchor.get_or_insert((tick, 0));
        let count = number + i64::from(tick.since(newest));
        if count > number {
            self.anchor = Some((tick, count));
        }
        count
    }

    pub(super) fn to_own(&self, time: TickTime) -> Option<f64> {
        self.anchor.map(|(newest, number)| number as f64 + time.since(newest.into()))
    }

    pub(super) fn to_server(&self, time: f64) -> Option<TickTime> {
        self.anchor.map(|(newest, number)| TickTime::from(newest).offset_by(time - number as f64))
    }

    pub(super) fn note_arrival(&mut self, tick: Tick, server_time: TickTime) {
        // A frame that ran long reads several ticks at once, and only the last says how the link is.
        let lateness = server_time.since(tick.into());
        self.least_lateness =
            Some(self.least_lateness.map_or(lateness, |least| least.min(lateness)));
    }

    /// The time to show, and how many ticks it is behind the server's.
    pub(super) fn steer(&mut self, server_time: TickTime, buffer: Duration) -> Option<(f64, f64)> {
        if let Some(sample) = self.least_lateness.take() {
            self.lateness
                .get_or_insert(Lateness { mean: sample, deviation: 0.0, samples: 0 })
                .add(sample, self.rate);
        }
        let (Lateness { mean, deviation, .. }, now) = (self.lateness?, self.to_own(server_time)?);
        // Showing the way to a tick takes that tick, so one tick is the least buffer.
        let wanted = now - mean - self.rate.ticks_in(buffer).max(1.0 + 3.0 * deviation);
        let time = self.steered.map_or(wanted, |(then, shown)| {
            let (elapsed, behind) = ((now - then).max(0.0), wanted - shown - (now - then).max(0.0));
            let leap = self.rate.ticks_in(LEAP);
            let correction = match behind {
                behind if behind > leap => behind,
                behind if behind < -leap => behind.max(-elapsed / 2.0),
                behind => behind.clamp(-elapsed * SLEW, elapsed * SLEW),
            };
            shown + elapsed + correction
        });
        self.steered = Some((now, time));
        Some((time, now - time))
    }
}

impl Lateness {
    /// Averages over about two seconds. One stray sample counts for little.
    fn add(&mut self, sample: f64, rate: TickRate) {
        self.samples = (self.samples + 1).min(2 * rate.hertz());
        let limit = 4.0 * self.deviation + rate.ticks_in(Duration::from_millis(50));
        let error = (sample - self.mean).clamp(-limit, limit);
        self.mean += error / f64::from(self.samples);
        self.deviation += (error.abs() - self.deviation) / f64::from(self.samples);
    }
}
