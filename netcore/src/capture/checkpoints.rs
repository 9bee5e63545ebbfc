//! Baselines from along a connection, so that no seek reads the same long stretch twice.

use std::time::Duration;

use super::Capture;
use super::index::Track;

const FIRST_SPACING: Duration = Duration::from_secs(15);
/// Past this, every second one is dropped.
const MAX_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(super) struct Checkpoints {
    /// How many of the track's entries each stands for, rising.
    baselines: Vec<(usize, Vec<u8>)>,
    spacing: Duration,
}

impl Checkpoints {
    pub(super) fn new() -> Self {
        Self { baselines: Vec::new(), spacing: FIRST_SPACING }
    }

    /// The baseline after the first `count` of the track's entries.
    pub(super) fn baseline(
        &mut self,
        capture: &Capture,
        track: &Track,
        count: usize,
    ) -> Option<Vec<u8>> {
        if count == 0 {
            return track.baseline.clone();
        }
        let usable = self.baselines.partition_point(|&(covered, _)| covered <= count);
        let (start, baseline) = self.baselines[..usable]
            .last()
            .map_or((0, None), |(covered, bytes)| (*covered, Some(&**bytes)));
        let mut follower = capture.follower(track, baseline);
        let kept = self.baselines.last().map_or(0, |&(covered, _)| covered - 1);
        let mut kept_at = capture.time_of(track.marks[kept]);
        for (covered, &mark) in (start + 1..).zip(&track.marks[start..count]) {
            capture.follow(&mut follower, mark);
            if capture.time_of(mark).saturating_sub(kept_at) >= self.spacing {
                kept_at = capture.time_of(mark);
                self.baselines.extend(follower.baseline().map(|bytes| (covered, bytes)));
                self.thin_out();
            }
        }
        follower.baseline()
    }

    fn thin_out(&mut self) {
        if self.baselines.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() > MAX_BYTES {
            let mut keeps = [false, true].into_iter().cycle();
            self.baselines.retain(|_| keeps.next() == Some(true));
            self.spacing = self.spacing.saturating_mul(2);
        }
    }
}
