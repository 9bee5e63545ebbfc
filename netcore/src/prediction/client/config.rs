use std::time::Duration;

use crate::prediction::packets::input::MAX_FRAMES;
use crate::replication::ReplicationError;

/// How a client predicts. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictionConfig {
    /// How many ticks of input are kept for replay, up to 1,024. Default: 64.
    pub buffer_ticks: u32,
    /// In how many packets each tick's input travels at most, from 1 to 32. A long input has only
    /// the copies that the link's loss calls for. Default: 6.
    pub redundancy: u32,
    /// How far prediction runs past the server's newest state, and so the most ticks that a rollback
    /// replays. Beyond it, input takes effect later. From 1 to `buffer_ticks`. Default: 32.
    pub max_replay_ticks: u32,
    /// The time in which about two thirds of a correction fades from the display. Default: 80 ms.
    pub smoothing: Duration,
    /// A correction larger than this is shown at once. Default: 3.
    pub snap_m: f32,
    /// For debugging: every frame runs up to this many of the latest ticks again, and reports a
    /// [different result](super::PredictionEvent::Diverged). At most `max_replay_ticks`. Default: 0.
    pub forced_rollback_ticks: u32,
}

impl Default for PredictionConfig {
    fn default() -> Self {
        Self {
            buffer_ticks: 64,
            redundancy: 6,
            max_replay_ticks: 32,
            smoothing: Duration::from_millis(80),
            snap_m: 3.0,
            forced_rollback_ticks: 0,
        }
    }
}

impl PredictionConfig {
    pub(super) fn check(&self) -> Result<(), ReplicationError> {
        ReplicationError::unless([
            (self.buffer_ticks <= 1024, "buffer_ticks must be at most 1024"),
            ((1..=MAX_FRAMES).contains(&self.redundancy), "redundancy must be from 1 to 32"),
            (
                (1..=self.buffer_ticks).contains(&self.max_replay_ticks),
                "max_replay_ticks must be from 1 to buffer_ticks",
            ),
            (self.snap_m >= 0.0, "snap_m must be zero or more"),
            (
                self.forced_rollback_ticks <= self.max_replay_ticks,
                "forced_rollback_ticks must be at most max_replay_ticks",
            ),
        ])
    }
}

/// How a client's prediction is doing. Counts run from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PredictionStats {
    /// How far the input runs ahead of the server's clock.
    pub lead: Duration,
    /// Ticks that were simulated for the first time.
    pub ticks: u64,
    /// Ticks that were simulated again.
    pub replayed_ticks: u64,
    /// States from the server that showed a prediction to be wrong.
    pub corrections: u64,
    /// Those, and the others that had to be adopted, such as the first with a new entity.
    pub rollbacks: u64,
    /// Forced rollbacks that gave another result.
    pub divergences: u64,
    /// Frames in which `max_replay_ticks` held the prediction back.
    pub capped_frames: u64,
    /// States that could not be read.
    pub unusable_packets: u64,
}
