//! Finds the rate that the link can carry without a queue.
//!
//! The rate changes once a round: when packets sent at the current rate have been answered. Delay
//! is the main signal, because wireless links lose packets at any rate. Both delay and loss are put
//! to a test before they are believed: if sending much less does not lessen them, they belong to
//! the path, and the old rate is restored.

use std::time::Duration;

use super::delay::{Delay, Queue};
use crate::connection::ConnectionConfig;
use crate::time::Instant;

/// A round covers at least this much sending, so that it sees a whole tick.
const MIN_ROUND_SPAN: Duration = Duration::from_millis(50);
const TOLERATED_LOSS: f64 = 0.1;
const MAX_BACKGROUND_LOSS: f64 = 0.6;
const MIN_PACKETS_TO_JUDGE_LOSS: u32 = 30;
/// Enough for a player's input, which a queue in the other direction must not cut off.
const MIN_BYTES_PER_SECOND: f64 = 8000.0;
/// How much longer than the bare round trip data may be in flight before more must wait.
const WINDOW_SLACK: Duration = Duration::from_millis(400);

#[derive(Debug)]
pub(crate) struct Congestion {
    bytes_per_second: f64,
    min_bytes_per_second: f64,
    max_bytes_per_second: f64,
    delay: Delay,
    /// What has lately arrived. One round is too few packets to tell.
    carried_rate: f64,
    background_loss: f64,
    /// What the link carried when it last pushed back. Until it first does, the rate doubles.
    capacity_estimate: Option<f64>,
    round: Option<Round>,
    losses: LossCount,
    queue_test: Option<QueueTest>,
    loss_test: Option<LossTest>,
}

#[derive(Clone, Copy, Debug)]
struct Round {
    began_at: Instant,
    sent_bytes: usize,
    arrived_bytes: usize,
    held_data_back: bool,
    /// The lowest round trip that the round's own packets can have had.
    least_round_trip: Duration,
    samples: u32,
}

/// The fates of the packets sent since a moment.
#[derive(Clone, Copy, Debug, Default)]
struct LossCount {
    since: Instant,
    arrived: u32,
    lost: u32,
}

#[derive(Clone, Copy, Debug)]
struct QueueTest {
    rate_before: f64,
    queue: Duration,
    level_rounds: u32,
}

#[derive(Clone, Copy, Debug)]
struct LossTest {
    rate_before: f64,
    carried_rate: f64,
    /// Since the first cut.
    least_loss: f64,
    /// Cuts in a row that did not lessen the loss.
    vain_cuts: u32,
}

impl Congestion {
    pub(crate) fn new(config: &ConnectionConfig) -> Self {
        let max_bytes_per_second = config.max_bits_per_second as f64 / 8.0;
        Self {
            bytes_per_second: max_bytes_per_second.min(config.initial_bits_per_second as f64 / 8.0),
            min_bytes_per_second: MIN_BYTES_PER_SECOND.max(config.min_bits_per_second as f64 / 8.0),
            max_bytes_per_second,
            delay: Delay::default(),
            carried_rate: 0.0,
            background_loss: 0.0,
            capacity_estimate: None,
            round: None,
            losses: LossCount::default(),
            queue_test: None,
            loss_test: None,
        }
    }

    pub(crate) fn bytes_per_second(&self) -> f64 {
        self.bytes_per_second
    }

    /// The most that may be in flight. It stops a sender at once when the link shrinks or dies.
    pub(crate) fn window_bytes(&self) -> usize {
        let base = self.delay.least_round_trip().unwrap_or(WINDOW_SLACK);
        (self.bytes_per_second * (base + WINDOW_SLACK).as_secs_f64()) as usize
    }

    /// Forgets the round that a silence has spoilt.
    pub(crate) fn restart_round(&mut self, now: Instant) {
        self.round = None;
        self.losses = LossCount { since: now, ..LossCount::default() };
    }

    pub(crate) fn on_sent(&mut self, now: Instant, bytes: usize) {
        self.round.get_or_insert(Round::new(now)).sent_bytes += bytes;
    }

    pub(crate) fn on_data_held_back(&mut self) {
        if let Some(round) = &mut self.round {
            round.held_data_back = true;
        }
    }

    pub(crate) fn on_arrived(&mut self, sent_at: Instant, bytes: usize, was_given_up: bool) {
        if let Some(round) = &mut self.round {
            round.arrived_bytes += bytes;
        }
        if sent_at >= self.losses.since {
            self.losses.arrived += 1;
            self.losses.lost = self.losses.lost.saturating_sub(was_given_up.into());
        }
    }

    pub(crate) fn on_lost(&mut self, sent_at: Instant) {
        self.losses.lost = self.losses.lost.saturating_add((sent_at >= self.losses.since).into());
    }

    /// Takes in a round trip, of which up to `unread_for` was spent waiting for a game loop.
    pub(crate) fn on_round_trip(
        &mut self,
        now: Instant,
        sent_at: Instant,
        round_trip: Duration,
        unread_for: Duration,
        jitter: Duration,
    ) {
        self.delay.add_sample(round_trip, unread_for);
        let Some(round) = self.round.as_mut().filter(|round| sent_at >= round.began_at) else {
            return;
        };
        round.least_round_trip = round.least_round_trip.min(round_trip.saturating_sub(unread_for));
        round.samples += 1;
        if sent_at - round.began_at >= MIN_ROUND_SPAN {
            let round = std::mem::replace(round, Round::new(now));
            let rate = self.rate_after(now, &round, jitter);
            self.bytes_per_second =
                rate.max(self.min_bytes_per_second).min(self.max_bytes_per_second);
        }
    }

    fn rate_after(&mut self, now: Instant, round: &Round, jitter: Duration) -> f64 {
        let duration = now - round.began_at;
        let sent_rate = round.sent_bytes as f64 / duration.as_secs_f64();
        let arrived_rate = round.arrived_bytes as f64 / duration.as_secs_f64();
        // A change too large for chance is taken at once.
        let is_steady = (1.0 / 1.5..=1.5).contains(&(arrived_rate / self.carried_rate));
        self.carried_rate =
            if is_steady { (self.carried_rate * 2.0 + arrived_rate) / 3.0 } else { arrived_rate };

        let queue = self.delay.judge_round(round.least_round_trip, round.samples, jitter);
        if let Queue::Standing(queue) = queue {
            self.losses = LossCount { since: now, ..LossCount::default() };
            return self.rate_against_queue(queue, duration);
        }
        if self.queue_test.take().is_some() {
            // The link was busy draining its queue, which shows best what it carries.
            self.capacity_estimate = self.capacity_estimate.map(|old| old.max(self.carried_rate));
        }
        if let Some(rate) = self.rate_against_loss(now, arrived_rate) {
            return rate;
        }
        // A rate that is not being used has not been shown to be safe.
        let is_used = round.held_data_back || sent_rate >= self.bytes_per_second / 2.0;
        if !is_used {
            return self.bytes_per_second;
        }
        if let Queue::Suspected = queue {
            self.capacity_estimate.get_or_insert(self.carried_rate);
            // Easing off to what arrives stops a real queue, and costs little if there is none.
            return self.carried_rate.clamp(self.bytes_per_second * 0.8, self.bytes_per_second);
        }
        self.grown_rate(sent_rate, arrived_rate)
    }

    fn grown_rate(&mut self, sent_rate: f64, arrived_rate: f64) -> f64 {
        let rate = self.bytes_per_second;
        // A sender of rare bursts cannot show what the link carries, nor do it much harm.
        let is_bursty = sent_rate < rate / 2.0;
        let proven = |arrivals: f64| {
            if is_bursty { rate } else { arrivals.min(rate) / (1.0 - self.background_loss) }
        };
        let (lately_proven, just_proven) = (proven(self.carried_rate), proven(arrived_rate));
        match self.capacity_estimate {
            // Arrivals lag a doubling by less than this, so the last one is still unproven.
            None if arrived_rate < sent_rate * 0.4 => {
                self.on_data_held_back();
                rate
            }
            None => rate * 2.0,
            Some(capacity) if rate < capacity * 0.92 => rate.midpoint(capacity),
            // Slowly at first, because the link is most likely what it was, and slower still
            // while the arrivals do not follow.
            Some(capacity) if lately_proven.min(just_proven) < capacity * 1.17 => {
                rate * if lately_proven * 1.1 < rate { 1.005 } else { 1.025 }
            }
            // A queue shows a round late, so the rate must not run away from the arrivals.
            Some(_) => (just_proven * 1.5).clamp(rate, rate * 1.35),
        }
    }

    fn rate_against_queue(&mut self, queue: Duration, round: Duration) -> f64 {
        let (rate, carried_rate) = (self.bytes_per_second, self.carried_rate);
        let mut test = QueueTest { rate_before: rate, queue, level_rounds: 0 };
        let mut draining = false;
        if let Some(earlier) = self.queue_test {
            // A real queue moves by far more than this when the rate is well off the link's.
            let level = earlier.queue.abs_diff(queue) < round / 12;
            test.rate_before = earlier.rate_before;
            test.level_rounds = if level { earlier.level_rounds + 1 } else { 0 };
            draining = !level && queue < earlier.queue;
        }
        if test.level_rounds == 3 {
            self.delay.lengthen_route(queue);
            self.queue_test = None;
            self.capacity_estimate = Some(test.rate_before);
            return test.rate_before;
        }
        let earlier_estimate = self.queue_test.replace(test).and(self.capacity_estimate);
        self.capacity_estimate =
            Some(earlier_estimate.map_or(carried_rate, |earlier| earlier.midpoint(carried_rate)));
        if draining {
            return rate;
        }
        let share = 0.9 - queue.as_secs_f64() / 2.0 - 0.15 * f64::from(test.level_rounds);
        rate.min(carried_rate * share.max(0.5))
    }

    /// The new rate, if loss decides it.
    fn rate_against_loss(&mut self, now: Instant, arrived_rate: f64) -> Option<f64> {
        let LossCount { arrived, lost, .. } = self.losses;
        let packets = arrived.saturating_add(lost);
        if packets < MIN_PACKETS_TO_JUDGE_LOSS {
            return self.loss_test.map(|_| self.bytes_per_second);
        }
        self.losses = LossCount { since: now, ..LossCount::default() };
        let loss = f64::from(lost) / f64::from(packets);
        let tolerated = self.background_loss + TOLERATED_LOSS;
        let chance_margin = 2.0 * (tolerated * (1.0 - tolerated) / f64::from(packets)).sqrt();

        let rate = self.bytes_per_second;
        let carried_rate = (arrived_rate / (1.0 - self.background_loss)).min(rate);
        let mut test = LossTest { rate_before: rate, carried_rate, vain_cuts: 0, least_loss: 1.0 };
        match self.loss_test.take() {
            // The cut went below what was arriving, so loss from congestion would have ended.
            Some(earlier) if loss > self.background_loss + TOLERATED_LOSS / 2.0 => {
                let was_real_cut = rate < earlier.carried_rate * 0.9;
                test.vain_cuts = earlier.vain_cuts + u32::from(was_real_cut);
                (test.rate_before, test.least_loss) =
                    (earlier.rate_before, earlier.least_loss.min(loss));
            }
            _ if loss > tolerated + chance_margin => {}
            _ => {
                self.background_loss += (loss - self.background_loss).min(0.0) / 16.0;
                return None;
            }
        }
        if test.vain_cuts == 2 {
            self.background_loss = test.least_loss.min(MAX_BACKGROUND_LOSS);
            // The link never did push back.
            self.capacity_estimate = None;
            return Some(test.rate_before);
        }
        self.loss_test = Some(test);

        self.capacity_estimate = Some(carried_rate);
        Some((carried_rate * 0.85).max(rate / 4.0))
    }
}

impl Round {
    fn new(began_at: Instant) -> Self {
        Self {
            began_at,
            sent_bytes: 0,
            arrived_bytes: 0,
            held_data_back: false,
            least_round_trip: Duration::MAX,
            samples: 0,
        }
    }
}
