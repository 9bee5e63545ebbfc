use std::fmt;
use std::time::Duration;

/// How many ticks the server simulates in a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickRate(u16);

impl TickRate {
    /// The rate of `hertz` ticks a second, or `None` unless that is from 1 to 1,000.
    pub const fn new(hertz: u32) -> Option<Self> {
        if matches!(hertz, 1..=1000) { Some(Self(hertz as u16)) } else { None }
    }

    /// Ticks a second.
    pub const fn hertz(self) -> u32 {
        self.0 as u32
    }

    /// How long `ticks` ticks take, rounded up to a nanosecond.
    pub const fn duration_of(self, ticks: u64) -> Duration {
        let hertz = self.0 as u64;
        Duration::new(ticks / hertz, (ticks % hertz * 1_000_000_000).div_ceil(hertz) as u32)
    }

    /// How many ticks pass in `duration`.
    pub fn ticks_in(self, duration: Duration) -> f64 {
        duration.as_secs_f64() * f64::from(self.0)
    }
}

impl Default for TickRate {
    /// 20 Hz.
    fn default() -> Self {
        Self(20)
    }
}

impl fmt::Display for TickRate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} Hz", self.0)
    }
}
