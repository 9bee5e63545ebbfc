use super::TrafficLightId;
use crate::Message;
use crate::wire::{Record, Records};

/// What one traffic light shows. It travels alone or in a [`TrafficLightBatch`].
#[derive(Message, Record, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 20, lane = 16, to_client)]
#[repr(C)]
pub struct TrafficLightSnapshot {
    /// Which light.
    pub id: TrafficLightId,
    /// The game's number for what it shows.
    pub state: u8,
}

/// What several traffic lights show.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 21, lane = 16, to_client)]
pub struct TrafficLightBatch<'a> {
    /// The lights.
    pub lights: Records<'a, TrafficLightSnapshot>,
}

impl TrafficLightBatch<'_> {
    /// Cuts it into batches that stand alone and each encode to at most `max_bytes`, as
    /// [`Records::split`] does.
    pub fn split(self, max_bytes: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.lights.split(max_bytes).map(|lights| Self { lights })
    }
}
