use std::time::Duration;

use super::{Instant, Tick, TickRate, TickTime};

/// After a longer stall the timeline slips, or catching up would cause the next stall.
const MAX_CATCH_UP: Duration = Duration::from_millis(500);

/// The server's timeline: which tick it is, and when the next is due.
#[derive(Debug)]
pub(crate) struct TickSchedule {
    rate: TickRate,
    tick: Tick,
    /// Due times are counted from here, so that rounding never adds up. `None` until time is known.
    origin: Option<Instant>,
    ticks_since_origin: u64,
}

impl TickSchedule {
    pub(crate) fn new(rate: TickRate, tick: Tick) -> Self {
        Self { rate, tick, origin: None, ticks_since_origin: 0 }
    }

    pub(crate) fn tick(&self) -> Tick {
        self.tick
    }

    /// Begins the first tick at `now`, unless it has begun.
    pub(crate) fn start(&mut self, now: Instant) {
        self.origin.get_or_insert(now);
    }

    pub(crate) fn next_due(&self) -> Option<Instant> {
        Some(self.origin? + self.rate.duration_of(self.ticks_since_origin + 1))
    }

    /// Begins the next tick if it is due.
    pub(crate) fn next(&mut self, now: Instant) -> Option<Tick> {
        let due = self.next_due().filter(|&due| due <= now)?;
        if now - due > MAX_CATCH_UP {
            return Some(self.advance(now));
        }
        self.ticks_since_origin += 1;
        self.tick = self.tick + 1;
        Some(self.tick)
    }

    /// Begins the next tick at `now`, due or not.
    pub(crate) fn advance(&mut self, now: Instant) -> Tick {
        self.origin = self.origin.map(|_| now);
        self.ticks_since_origin = 0;
        self.tick = self.tick + 1;
        self.tick
    }

    /// A schedule whose current tick began at `began`.
    #[cfg(feature = "mesh")]
    pub(crate) fn at(rate: TickRate, tick: Tick, began: Instant) -> Self {
        Self { origin: Some(began), ..Self::new(rate, tick) }
    }

    pub(crate) fn time(&self, now: Instant) -> TickTime {
        let began = self.origin.unwrap_or(now) + self.rate.duration_of(self.ticks_since_origin);
        TickTime::from(self.tick).offset_by(self.rate.ticks_in(now - began))
    }
}
