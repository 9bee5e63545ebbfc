//! What one direction of a simulated link remembers about each peer.

use std::collections::BTreeMap;
use std::time::Duration;

use super::conditions::Bottleneck;
use crate::time::Instant;
use crate::transport::Peer;

const MAX_PATHS: usize = 16_384;
/// A sweep visits every path, so a flood of strangers must not cause one per datagram.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const BIT_NANOS_PER_BYTE_SECOND: u128 = 8 * 1_000_000_000;

/// The way to or from one peer.
#[derive(Default)]
pub(super) struct Path {
    pub(super) in_burst: bool,
    /// When the last thing in flight arrives. A close waits for it.
    pub(super) last_due: Instant,
    /// When the last close arrives. Nothing sent after it may overtake it.
    pub(super) close_due: Instant,
    bottleneck_free: Instant,
}

impl Path {
    /// When a datagram that joins the queue now has left the bottleneck, or `None` if it is dropped.
    pub(super) fn pass(
        &mut self,
        bottleneck: Bottleneck,
        now: Instant,
        bytes: usize,
    ) -> Option<Instant> {
        let rate = u128::from(bottleneck.bits_per_second);
        let wait = self.bottleneck_free - now;
        let queued_bytes = wait.as_nanos() * rate / BIT_NANOS_PER_BYTE_SECOND;
        if !wait.is_zero() && queued_bytes + bytes as u128 > bottleneck.queue_bytes as u128 {
            return None;
        }
        let nanos = (bytes as u128 * BIT_NANOS_PER_BYTE_SECOND).checked_div(rate)?;
        self.bottleneck_free =
            now + wait + Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX));
        Some(self.bottleneck_free)
    }
}

/// A capped table of paths. At the cap idle ones are forgotten, and failing that newcomers share one.
#[derive(Default)]
pub(super) struct Paths {
    by_peer: BTreeMap<Peer, Path>,
    shared: Path,
    next_sweep: Instant,
}

impl Paths {
    pub(super) fn of(&mut self, peer: Peer, now: Instant) -> &mut Path {
        if self.by_peer.len() >= MAX_PATHS && now >= self.next_sweep {
            self.by_peer.retain(|_, path| path.last_due.max(path.bottleneck_free) > now);
            self.next_sweep = now + SWEEP_INTERVAL;
        }
        if self.by_peer.len() >= MAX_PATHS {
            return self.by_peer.get_mut(&peer).unwrap_or(&mut self.shared);
        }
        // The newcomer may have been on the shared path, with datagrams still in flight.
        let last_due = self.shared.last_due;
        self.by_peer.entry(peer).or_insert_with(|| Path { last_due, ..Path::default() })
    }
}
