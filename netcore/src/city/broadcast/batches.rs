//! Sends a tick's poses in an order that changes from tick to tick.

use std::ops::Range;

use crate::service::SendError;
use crate::{Message, Network, Recipient, Tick};

/// One kind's poses for this tick, cut into datagrams.
pub(super) trait Batches {
    fn count(&self) -> usize;

    /// Sends these, even if one of them fails, and returns the first failure.
    fn send(&mut self, network: &mut Network, range: Range<usize>) -> Result<(), SendError>;
}

/// The server's tick, and the size of a `T` that reaches every client.
pub(super) fn tick_and_limit<T: Message>(network: &Network) -> Result<(Tick, usize), SendError> {
    let limit_bytes = network.max_message_bytes(T::CHANNEL, Recipient::AllClients);
    network.tick().zip(limit_bytes).ok_or(SendError::NoServer)
}

/// A kind's batches, and what to do with each that was sent.
pub(super) struct Parts<I, F> {
    pub(super) parts: I,
    pub(super) remember: F,
}

impl<T: Message, I: ExactSizeIterator<Item = T> + Clone, F: FnMut(T)> Batches for Parts<I, F> {
    fn count(&self) -> usize {
        self.parts.len()
    }

    fn send(&mut self, network: &mut Network, range: Range<usize>) -> Result<(), SendError> {
        let mut outcome = Ok(());
        for part in self.parts.clone().take(range.end).skip(range.start) {
            let sent = network.broadcast_to_clients(&part);
            outcome = outcome.and(sent.map(|()| (self.remember)(part)));
        }
        outcome
    }
}

/// Two kinds, taken as one list.
impl<A: Batches, B: Batches> Batches for (A, B) {
    fn count(&self) -> usize {
        self.0.count() + self.1.count()
    }

    fn send(&mut self, network: &mut Network, range: Range<usize>) -> Result<(), SendError> {
        let (Range { start, end }, seam) = (range, self.0.count());
        let first = self.0.send(network, start..end);
        first.and(self.1.send(network, start.saturating_sub(seam)..end.saturating_sub(seam)))
    }
}

/// Chooses which batch goes first, since a short budget drops those that were queued last.
///
/// The start moves by the golden ratio of the list. That spreads the starts evenly over any span of
/// ticks, so it is fair to every client's budget at once.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rotation {
    phase: u32,
}

impl Rotation {
    const GOLDEN_STEP: u32 = 0x9e37_79b9;

    pub(super) fn send(
        &mut self,
        network: &mut Network,
        mut batches: impl Batches,
    ) -> Result<(), SendError> {
        let count = batches.count();
        let start = ((u64::from(self.phase) * count as u64) >> 32) as usize;
        self.phase = self.phase.wrapping_add(Self::GOLDEN_STEP);
        let first = batches.send(network, start..count);
        first.and(batches.send(network, 0..start))
    }
}
