//! Instants, ticks, and the clocks that relate them.
//!
//! The library never reads a clock: the caller passes an [`Instant`] in, so a test can run a day
//! in a second.
//!
//! ```
//! use netcore::time::{Instant, Tick};
//! use std::time::Duration;
//!
//! let now = Instant::from(Duration::from_millis(1500));
//! assert_eq!(now - Instant::ZERO, Duration::from_millis(1500));
//! assert!((Tick::new(u32::MAX) + 1).is_after(Tick::new(u32::MAX)));
//! ```

mod instant;
mod rate;
mod schedule;
mod sync;
mod tick;

pub use instant::Instant;
pub use rate::TickRate;
pub(crate) use schedule::TickSchedule;
pub(crate) use sync::ClockSync;
pub use tick::{Tick, TickTime};
