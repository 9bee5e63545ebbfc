use std::ops::Range;

use crate::connection::Channel;

/// Where connections put the messages that are ready for the game.
#[derive(Debug)]
pub(crate) struct Deliveries {
    pub(crate) bytes: Vec<u8>,
    pub(crate) runs: Vec<Run>,
}

/// Records that came together. Their framing is not yet checked.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) channel: Channel,
    /// When they were sent, counted from the connection's first tick.
    pub(crate) tick: u32,
    pub(crate) range: Range<usize>,
}

impl Default for Deliveries {
    /// Has room for what a bad loss holds up and then releases at once, which may first happen late.
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(64 << 10), runs: Vec::with_capacity(256) }
    }
}

impl Deliveries {
    pub(crate) fn push(&mut self, channel: Channel, tick: u32, records: &[u8]) {
        self.runs.push(Run { channel, tick, range: self.bytes.len()..self.bytes.len() });
        self.extend_last(records);
    }

    pub(super) fn extend_last(&mut self, bytes: &[u8]) {
        // By an eighth, because doubling just short of the inbox's cap would take twice the cap.
        if self.bytes.spare_capacity_mut().len() < bytes.len() {
            self.bytes.reserve_exact(bytes.len() + self.bytes.len() / 8);
        }
        self.bytes.extend_from_slice(bytes);
        if let Some(run) = self.runs.last_mut() {
            run.range.end = self.bytes.len();
        }
    }
}
