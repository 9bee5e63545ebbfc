//! Holds one client's frames until their ticks.

use super::InputConfig;
use crate::prediction::format::Format;
use crate::prediction::frames::Frames;
use crate::time::Tick;

#[derive(Debug)]
pub(super) struct JitterBuffer {
    coming: Frames,
    /// The newest frame whose tick has come. One that is late counts too: its presses are still due.
    current: Vec<u64>,
    current_tick: Option<Tick>,
    allowance_packets: u32,
    refilled_at: Option<Tick>,
}

impl JitterBuffer {
    pub(super) fn new(format: &Format, config: &InputConfig) -> Self {
        Self {
            coming: Frames::new(format.blank.len(), config.buffer_ticks),
            current: format.blank.clone(),
            current_tick: None,
            allowance_packets: config.buffer_ticks,
            refilled_at: None,
        }
    }

    pub(super) fn clear(&mut self) {
        self.coming.clear();
        self.current_tick = None;
    }

    pub(super) fn admits_packet(&mut self, now: Tick, config: &InputConfig) -> bool {
        let elapsed_ticks = self.refilled_at.replace(now).map_or(0, |then| now.since(then) as u32);
        let gained = elapsed_ticks.saturating_mul(config.max_packets_per_tick);
        let allowance = self.allowance_packets.saturating_add(gained).min(config.buffer_ticks);
        self.allowance_packets = allowance.saturating_sub(1);
        allowance > 0
    }

    /// Takes the frames of some ticks in a row, of which `last` is the last.
    pub(super) fn insert_run(&mut self, last: Tick, now: Tick, frames: &[u64]) {
        for (age, frame) in (0..).zip(frames.rchunks_exact(self.current.len())) {
            self.insert(last - age, now, frame);
        }
    }

    /// The current frame, and those that wait for a tick after `now`.
    #[cfg(feature = "mesh")]
    pub(super) fn held(&self, now: Tick) -> impl Iterator<Item = (Tick, &[u64])> {
        let coming = (1..=self.coming.capacity() as u32).map(move |ahead| now + ahead);
        let current = self.current_tick.map(|tick| (tick, &self.current[..]));
        current.into_iter().chain(coming.filter_map(|tick| Some((tick, self.coming.get(tick)?))))
    }

    pub(super) fn insert(&mut self, tick: Tick, now: Tick, frame: &[u64]) {
        if tick.is_after(now) {
            self.coming.insert(tick, frame);
        } else if self.current_tick.is_none_or(|current| tick.is_after(current)) {
            self.current_tick = Some(tick);
            self.current.copy_from_slice(frame);
        }
    }

    /// The frame for this tick, and how many ticks old it is.
    pub(super) fn take(&mut self, tick: Tick) -> Option<(&[u64], u32)> {
        if let Some(frame) = self.coming.get(tick) {
            self.current_tick = Some(tick);
            self.current.copy_from_slice(frame);
        }
        self.current_tick.map(|current| (&self.current[..], tick.since(current) as u32))
    }
}
