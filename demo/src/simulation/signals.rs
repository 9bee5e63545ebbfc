//! The lights of a junction: each approach has a green of its own, and then walkers have theirs.
//!
//! No two streams ever cross, so nobody has to give way.

use fastrand::Rng;

use super::TICK_RATE_HZ;
use super::map::Heading;
use crate::Light;

const RED_YELLOW_TICKS: u32 = TICK_RATE_HZ;
const YELLOW_TICKS: u32 = 3 * TICK_RATE_HZ;
const ALL_RED_TICKS: u32 = TICK_RATE_HZ;
/// Lets the last car leave before the first walker steps out.
const CLEARING_TICKS: u32 = 3 * TICK_RATE_HZ;
const WALK_TICKS: u32 = 15 * TICK_RATE_HZ;

#[derive(Clone, Copy, Debug)]
pub(super) struct Signal {
    green_ticks: u32,
    /// How far the cycle has got.
    tick: u32,
}

impl Signal {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let mut signal =
            Self { green_ticks: rng.u32(8 * TICK_RATE_HZ..12 * TICK_RATE_HZ), tick: 0 };
        signal.tick = rng.u32(..signal.cycle_ticks());
        signal
    }

    pub(super) fn step(&mut self) {
        self.tick = (self.tick + 1) % self.cycle_ticks();
    }

    /// As it will be after so many steps.
    pub(super) fn after(self, ticks: u32) -> Self {
        Self { tick: (self.tick + ticks % self.cycle_ticks()) % self.cycle_ticks(), ..self }
    }

    /// What cars that arrive with this heading see.
    pub(super) fn light(&self, heading: Heading) -> Light {
        let green_end = RED_YELLOW_TICKS + self.green_ticks;
        match self.tick.checked_sub(heading.index() as u32 * self.approach_ticks()) {
            Some(tick) if tick < RED_YELLOW_TICKS => Light::RedYellow,
            Some(tick) if tick < green_end => Light::Green,
            Some(tick) if tick < green_end + YELLOW_TICKS => Light::Yellow,
            _ => Light::Red,
        }
    }

    /// How much longer the crossings belong to walkers; zero while they do not.
    pub(super) fn walk_seconds_left(&self) -> f32 {
        let left_ticks = self.cycle_ticks() - self.tick;
        if left_ticks <= WALK_TICKS { left_ticks as f32 / TICK_RATE_HZ as f32 } else { 0.0 }
    }

    fn approach_ticks(&self) -> u32 {
        RED_YELLOW_TICKS + self.green_ticks + YELLOW_TICKS + ALL_RED_TICKS
    }

    fn cycle_ticks(&self) -> u32 {
        4 * self.approach_ticks() + CLEARING_TICKS + WALK_TICKS
    }
}
