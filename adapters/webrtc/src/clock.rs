//! Turns the game's time into the `std` instants that `rtc` takes.

use std::time::{Duration, Instant};

/// Runs only as the game's time does, and stands still until that is first given.
pub(crate) struct Clock {
    now: Instant,
    game_time: Option<Duration>,
}

impl Clock {
    pub(crate) fn new() -> Self {
        Self { now: Instant::now(), game_time: None }
    }

    pub(crate) fn now(&self) -> Instant {
        self.now
    }

    pub(crate) fn advance(&mut self, to: netcore::Instant) -> Instant {
        let latest = self.game_time.get_or_insert(to.since_origin());
        let step = to.since_origin().saturating_sub(*latest);
        *latest += step;
        self.now += step;
        self.now
    }
}
