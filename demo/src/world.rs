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

    /// Takes in what players have done, for the frames from the next on. A recording cannot.
    fn meddle(&mut self, _meddling: &Meddling) {}
}

/// What players have done to a world in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meddling {
    /// The vehicles that they have just taken, which the world moves no more.
    pub taken: Vec<u32>,
    /// The pedestrians that they have just knocked down, who stay there for [`Self::DOWN_TICKS`].
    pub knocked_down: Vec<u32>,
    /// Where all the vehicles are that they drive or have parked, which traffic stops for.
    pub obstacles: Vec<[f32; 3]>,
}

impl Meddling {
    /// How long a pedestrian lies.
    pub const DOWN_TICKS: u32 = 200;
}
