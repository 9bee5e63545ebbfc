//! Tells a queue on the link from jitter and from the wait for a game loop.
//!
//! It compares a round's least round trip with the usual one of a calm link. Jitter seldom lifts
//! every sample of a round above that, while a queue lifts them all.

use std::time::Duration;

const TOLERATED_QUEUE: Duration = Duration::from_millis(20);
const SUSPECTED_QUEUE: Duration = Duration::from_millis(10);
const MAX_JITTER_ALLOWANCE: Duration = Duration::from_millis(80);
/// Chance does not keep a queue suspected for so many rounds in a row.
const ROUNDS_TO_CONFIRM: u32 = 6;

#[derive(Clone, Copy, Debug)]
pub(super) enum Queue {
    Absent,
    /// Within what jitter can feign.
    Suspected,
    Standing(Duration),
}

#[derive(Debug, Default)]
pub(super) struct Delay {
    round_trips: Option<RoundTrips>,
    suspicious_rounds: u32,
}

#[derive(Debug)]
struct RoundTrips {
    least: Duration,
    average: Duration,
    lowest_average: Duration,
}

impl Delay {
    /// The shortest round trip on the current route.
    pub(super) fn least_round_trip(&self) -> Option<Duration> {
        self.round_trips.as_ref().map(|seen| seen.least)
    }

    /// Takes in a round trip, of which up to `unread_for` was spent waiting for a game loop.
    pub(super) fn add_sample(&mut self, round_trip: Duration, unread_for: Duration) {
        // The average starts high, so that one lucky sample cannot set its lowest.
        let (least, average) = (round_trip, round_trip * 2);
        let seen =
            self.round_trips.get_or_insert(RoundTrips { least, average, lowest_average: average });
        seen.least = seen.least.min(round_trip);
        // A round leaves out the whole wait. Keeping some here is the margin for a slow loop.
        seen.average = (seen.average * 15 + round_trip.saturating_sub(unread_for * 3 / 4)) / 16;
        seen.lowest_average = seen.lowest_average.min(seen.average);
    }

    /// Judges a round by the least of its `samples`, each less its wait for a game loop.
    pub(super) fn judge_round(&mut self, least: Duration, samples: u32, jitter: Duration) -> Queue {
        let Some(seen) = &self.round_trips else { return Queue::Absent };
        // The average is slow to settle, and a queue may have been in it from the start.
        let usual = seen.lowest_average.min(seen.least + jitter);
        let queue = least.saturating_sub(usual);
        self.suspicious_rounds =
            if queue > SUSPECTED_QUEUE { self.suspicious_rounds + 1 } else { 0 };
        // The fewer the samples, the likelier that jitter lifts them all.
        let allowance = (jitter * 6 / samples).min(MAX_JITTER_ALLOWANCE);
        if queue > TOLERATED_QUEUE + allowance || self.suspicious_rounds >= ROUNDS_TO_CONFIRM {
            Queue::Standing(queue)
        } else if self.suspicious_rounds > 0 {
            Queue::Suspected
        } else {
            Queue::Absent
        }
    }

    /// Accepts that what looked like a queue is a longer route.
    pub(super) fn lengthen_route(&mut self, by: Duration) {
        if let Some(seen) = &mut self.round_trips {
            seen.least += by;
            seen.lowest_average += by;
            seen.average = seen.average.max(seen.lowest_average);
        }
    }
}
