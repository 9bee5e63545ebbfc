//! The client's own timeline, which runs so far ahead that its input reaches the server in time.

use std::time::Duration;

use crate::time::{Instant, Tick, TickRate, TickTime};

/// The share of ticks that may find every copy of their input lost.
const ACCEPTED_MISSES: f64 = 1e-4;
/// What a link is taken to lose, until it shows otherwise.
const FIRST_LOSS: f64 = 0.05;
const LOSS_MEMORY_S: f64 = 10.0;
const MEAN_MEMORY_S: f64 = 0.5;
const DEVIATION_MEMORY_S: f64 = 2.0;
/// How much faster or slower the timeline runs while it is a little out, and while it is far out.
const GENTLE_SLEW: f64 = 0.05;
const URGENT_SLEW: f64 = 0.5;
const URGENT: Duration = Duration::from_millis(60);
const LEAP: Duration = Duration::from_millis(500);

/// It never runs backwards.
#[derive(Debug)]
pub(super) struct InputClock {
    pub(super) rate: TickRate,
    pub(super) time: TickTime,
    at: Instant,
    /// All that steering has added to the time.
    pub(super) shift_ticks: f64,
    /// How early input would come without any steering. So reckoned, a report that is a round trip
    /// old is as good as a new one, and the steering cannot oscillate.
    lead: Option<Spread>,
    loss: f64,
    redundancy: u32,
}

#[derive(Clone, Copy, Debug)]
struct Spread {
    mean: f64,
    deviation: f64,
    samples: f64,
}

impl InputClock {
    pub(super) fn new(
        rate: TickRate,
        now: Instant,
        (server_time, round_trip): (TickTime, Duration),
        redundancy: u32,
    ) -> Self {
        let (time, at, loss) = (server_time, now, FIRST_LOSS);
        let mut clock = Self { rate, time, at, shift_ticks: 0.0, lead: None, loss, redundancy };
        let margin_ticks = clock.margin_ticks(clock.first_deviation()) + 1.0;
        clock.time = time.offset_by(rate.ticks_in(round_trip / 2) + margin_ticks);
        clock
    }

    /// Takes in how early a packet came, which was sent when the shift was as given.
    pub(super) fn observe(&mut self, lead_ticks: f64, shift_ticks: Option<f64>) {
        let sample = lead_ticks - shift_ticks.unwrap_or(self.shift_ticks);
        let first = Spread { mean: sample, deviation: self.first_deviation(), samples: 0.0 };
        let (spread, hertz) = (self.lead.get_or_insert(first), f64::from(self.rate.hertz()));
        spread.samples += 1.0;
        // One stray sample counts for little, but a run of them widens the limit quickly.
        let limit = 4.0 * spread.deviation + 2.0;
        let error = (sample - spread.mean).clamp(-limit, limit);
        spread.mean += error / spread.samples.min(hertz * MEAN_MEMORY_S).max(1.0);
        spread.deviation += (error.abs() - spread.deviation)
            / (spread.samples + 4.0).min(hertz * DEVIATION_MEMORY_S);
    }

    /// Moves on to `now`, and past the server's newest state in any case.
    pub(super) fn advance(&mut self, now: Instant, loss: f64, confirmed: Tick) {
        let elapsed = now - std::mem::replace(&mut self.at, now);
        let memory_s = if loss > self.loss { MEAN_MEMORY_S * 4.0 } else { LOSS_MEMORY_S };
        self.loss += (loss - self.loss) * (elapsed.as_secs_f64() / memory_s).min(1.0);

        let elapsed_ticks = self.rate.ticks_in(elapsed);
        let behind_ticks = self.lead.map_or(0.0, |Spread { mean, deviation, .. }| {
            self.margin_ticks(deviation) - mean - self.shift_ticks
        });
        let (urgent, leap) = (self.rate.ticks_in(URGENT).max(1.5), self.rate.ticks_in(LEAP));
        let steering = match behind_ticks {
            behind if behind > leap => behind,
            behind if behind > urgent => behind.min(elapsed_ticks * URGENT_SLEW),
            behind if behind < -leap => behind.max(-elapsed_ticks * URGENT_SLEW),
            behind => behind.clamp(-elapsed_ticks * GENTLE_SLEW, elapsed_ticks * GENTLE_SLEW),
        };
        let (unsteered, earliest) =
            (self.time.offset_by(elapsed_ticks), TickTime::from(confirmed + 1));
        let steered = unsteered.offset_by(steering);
        self.time = if earliest.since(steered) > 0.0 { earliest } else { steered };
        self.shift_ticks += self.time.since(unsteered);
    }

    /// How early a tick's first copy should come: enough for jitter, and for the copies that loss calls for.
    fn margin_ticks(&self, deviation_ticks: f64) -> f64 {
        let copies = ACCEPTED_MISSES.ln() / self.loss.clamp(1e-9, 0.9).ln();
        0.5 + 3.0 * deviation_ticks + copies.clamp(1.0, self.redundancy.into()) - 1.0
    }

    fn first_deviation(&self) -> f64 {
        self.rate.ticks_in(Duration::from_millis(10))
    }
}
