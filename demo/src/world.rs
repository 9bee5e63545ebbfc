//! A source of frames.

use crate::{Frame, TraceError};

/// Something that plays a city, one frame a tick.
pub trait World: Send {
    /// Ticks a second.
    fn tick_rate_hz(&self) -> u32;

    /// How many frames there are in all, or `None` if there is no end or it is unknown.
    fn tick_count(&self) -> Option<u32>;

    /// How many traffic lights every frame has.
    fn light_count(&self) -> usize;

    /// The next frame, or `None` after the last. Once warm, it allocates nothing.
    fn next_frame(&mut self) -> Result<Option<&Frame>, TraceError>;
}
