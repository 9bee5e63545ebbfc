//! The harness and its time, for the length of one check.

use std::time::Duration;

use super::Harness;
use super::report::{Verdict, ensure};
use crate::time::Instant;

/// How long any one condition is awaited.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(1);
/// So that a stall of the whole process does not use up the patience.
const LONGEST_COUNTED_PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Rig<'a, H> {
    pub(super) harness: &'a mut H,
    /// The time that the transports are told.
    pub(super) now: Instant,
    /// The time that deadlines are measured in.
    pub(super) waited: Duration,
    last_reading: Duration,
}

impl<'a, H: Harness> Rig<'a, H> {
    pub(super) fn new(harness: &'a mut H) -> Self {
        let last_reading = harness.wait(Duration::ZERO);
        Self { harness, now: last_reading.into(), waited: Duration::ZERO, last_reading }
    }

    /// Lets the moment between two frames pass.
    pub(super) fn pause(&mut self) {
        let reading = self.harness.wait(PAUSE);
        let elapsed = reading.saturating_sub(std::mem::replace(&mut self.last_reading, reading));
        self.now += elapsed;
        self.waited += elapsed.clamp(PAUSE, LONGEST_COUNTED_PAUSE);
    }

    /// Fails if the wait for `what`, which began when `waited` was `since`, has gone on too long.
    pub(super) fn keep_waiting(&self, since: Duration, what: &str) -> Verdict {
        ensure!(self.waited - since < PATIENCE, "waited {PATIENCE:?} in vain for {what}");
        Ok(())
    }
}

/// Bytes that differ for each `seed` and each length, so that no cut or join goes unseen.
pub(super) fn pattern(seed: u32, length: usize) -> Vec<u8> {
    let mut state = u64::from(seed) << 32 | length as u64;
    let mut next = || {
        state = (state ^ state >> 29).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (state >> 56) as u8
    };
    (0..length).map(|_| next()).collect()
}
