//! The client's own timeline, which runs so far ahead that its input reaches the server in time.

use std::time::Duration;

use crate::time::{Instant, Tick, TickRate, TickTime};

/// The share of ticks that may find every copy of their input lost.
const ACCEPTED_MISSES: f64 = 1e-4;
/// What a link is taken to lose, until it shows otherwise.
const FIRST_LOSS: f64 = 0.05;
const LOSS_MEMORY_S: f64 = 10.0;
/// Added to the margin, for what the deviation does not show.
const SLACK: Duration = Duration::from_millis(8);
const MEAN_MEMORY_S: f64 = 0.5;
const DEVIATION_MEMORY_S: f64 = 2.0;
/// How much faster or slower the timeline runs while it is a little out, and while it is far out.
const GENTLE_SLEW: f64 = 0.05;
const URGENT_SLEW: f64 = 0.5;
/// A small error is taken up over this long, so that the noise in the reports does not show as pace.
const EASING_S: f64 = 0.25;
const FAR_BEHIND: Duration = Duration::from_millis(60);
const FAR_AHEAD: Duration = Duration::from_millis(200);
const LEAP: Duration = Duration::from_millis(500);
/// Long ticks send their input again in between, since a copy that waits for the next costs delay.
const MAX_PACKETS_PER_TICK: u32 = 3;
const MAX_PACKETS_PER_SECOND: u32 = 60;
const REPEAT_GAP: Duration = Duration::from_millis(12);
/// Over how many packets their spacing is averaged, and the most that one gap counts for.
const SPACING_MEMORY: f64 = 32.0;
const MAX_SPACING: Duration = Duration::from_millis(100);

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
    /// The time of the latest packet, and how many its tick has had.
    sent: Option<(TickTime, u32)>,
    /// The usual time from one packet to the next.
    spacing_ticks: f64,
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
        may_lose: bool,
    ) -> Self {
        let mut clock = Self {
            rate,
            time: server_time,
            at: now,
            shift_ticks: 0.0,
            lead: None,
            loss: if may_lose { FIRST_LOSS } else { 0.0 },
            redundancy,
            sent: None,
            spacing_ticks: 1.0 / f64::from(max_packets_per_tick(rate)),
        };
        let margin_ticks = clock.margin_ticks(clock.first_deviation()) + 1.0;
        clock.time = server_time.offset_by(rate.ticks_in(round_trip / 2) + margin_ticks);
        clock
    }

    /// Takes in how early some input would have come without any steering.
    pub(super) fn observe(&mut self, sample: f64) {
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
        let [far_behind, far_ahead, leap] =
            [FAR_BEHIND, FAR_AHEAD, LEAP].map(|limit| self.rate.ticks_in(limit).max(1.5));
        let steering = match behind_ticks {
            behind if behind > leap => behind,
            behind if behind > far_behind => behind.min(elapsed_ticks * URGENT_SLEW),
            behind if behind < -far_ahead => behind.max(-elapsed_ticks * URGENT_SLEW),
            behind => (behind * (elapsed.as_secs_f64() / EASING_S).min(1.0))
                .clamp(-elapsed_ticks * GENTLE_SLEW, elapsed_ticks * GENTLE_SLEW),
        };
        let (unsteered, earliest) =
            (self.time.offset_by(elapsed_ticks), TickTime::from(confirmed + 1));
        let steered = unsteered.offset_by(steering);
        self.time = if earliest.since(steered) > 0.0 { earliest } else { steered };
        self.shift_ticks += self.time.since(unsteered);
    }

    /// Whether a packet should leave now: a tick's first, or a repeat that loss calls for.
    pub(super) fn take_turn_to_send(&mut self) -> bool {
        let (then, count) = self.sent.unwrap_or((self.time.offset_by(-self.spacing_ticks), 0));
        let count = if then.tick() == self.time.tick() { count } else { 0 };
        let gap_ticks = self.time.since(then);
        let is_due = count == 0
            || (count < max_packets_per_tick(self.rate).min(self.copies().round() as u32)
                && gap_ticks >= self.rate.ticks_in(REPEAT_GAP));
        if is_due {
            self.sent = Some((self.time, count + 1));
            let gap_ticks = gap_ticks.min(self.rate.ticks_in(MAX_SPACING).max(2.0));
            self.spacing_ticks += (gap_ticks - self.spacing_ticks) / SPACING_MEMORY;
        }
        is_due
    }

    /// How many frames a packet needs for the copies that loss calls for, and how many it may have.
    pub(super) fn frames_per_packet(&self) -> [u32; 2] {
        let most = f64::from(self.redundancy);
        let needed = self.copies().round().max(2.0).min(most) * self.spacing_ticks;
        [needed, most * self.spacing_ticks.max(1.0)].map(|frames| (frames.round() as u32).max(1))
    }

    /// How early a tick's first copy should come: enough for jitter, and for the copies that loss calls for.
    fn margin_ticks(&self, deviation_ticks: f64) -> f64 {
        let copies_ticks = (self.copies() - 1.0) * self.spacing_ticks;
        self.rate.ticks_in(SLACK) + 3.0 * deviation_ticks + copies_ticks
    }

    fn copies(&self) -> f64 {
        (ACCEPTED_MISSES.ln() / self.loss.clamp(1e-9, 0.9).ln()).clamp(1.0, self.redundancy.into())
    }

    fn first_deviation(&self) -> f64 {
        self.rate.ticks_in(Duration::from_millis(10))
    }
}

fn max_packets_per_tick(rate: TickRate) -> u32 {
    (MAX_PACKETS_PER_SECOND / rate.hertz()).clamp(1, MAX_PACKETS_PER_TICK)
}
