//! The tick clock that all nodes share, which is the Unix time.

use std::time::Duration;

use crate::time::{Instant, Tick, TickRate};

/// After a longer stall the ticks between are skipped, or catching up would cause the next stall.
const MAX_CATCH_UP: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(super) struct Clock {
    pub(super) rate: TickRate,
    unix_time_at_origin: Duration,
    /// The latest tick that has begun here, counted so that it does not wrap.
    count: Option<u64>,
}

/// A tick whose time has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Due {
    count: u64,
    pub(super) tick: Tick,
    pub(super) since: Instant,
}

impl Clock {
    pub(super) fn new(rate: TickRate, unix_time_at_origin: Duration) -> Self {
        Self { rate, unix_time_at_origin, count: None }
    }

    pub(super) fn unix_time(&self, now: Instant) -> Duration {
        self.unix_time_at_origin + now.since_origin()
    }

    /// The tick that the time is in, whatever has begun here.
    pub(super) fn at(&self, now: Instant) -> Due {
        let count = self.unix_time(now).as_nanos() * u128::from(self.rate.hertz()) / 1_000_000_000;
        self.of(count as u64)
    }

    /// The tick to begin next, if it is time for it.
    pub(super) fn due(&self, now: Instant) -> Option<Due> {
        match self.count.map(|count| self.of(count + 1)) {
            Some(next) if now < next.since => None,
            Some(next) if now - next.since <= MAX_CATCH_UP => Some(next),
            _ => Some(self.at(now)),
        }
    }

    /// Whether the tick before it has begun here.
    pub(super) fn is_next(&self, due: Due) -> bool {
        self.count.is_some_and(|count| count + 1 == due.count)
    }

    pub(super) fn begin(&mut self, due: Due) {
        self.count = Some(due.count);
    }

    /// The latest tick that has begun here.
    pub(super) fn tick(&self) -> Option<Tick> {
        self.count.map(|count| Tick::new(count as u32))
    }

    pub(super) fn ticks_in(&self, duration: Duration) -> i32 {
        self.rate.ticks_in(duration).ceil() as i32
    }

    fn of(&self, count: u64) -> Due {
        let since = self.rate.duration_of(count).saturating_sub(self.unix_time_at_origin);
        Due { count, tick: Tick::new(count as u32), since: since.into() }
    }
}
