//! Holds messages on their way out, and puts reliable ones together on their way in.

mod blocks;
mod deliveries;
mod reassembly;
mod reliable;
mod unreliable;

pub(crate) use deliveries::Deliveries;
pub(super) use reassembly::Reassembly;
pub(super) use reliable::ReliableQueue;
pub(super) use unreliable::UnreliableQueue;

/// Small enough for the smallest datagram, whatever is agreed later; four fill a usual one.
const CHUNK_BYTES: usize = 288;
/// What a channel's queues start with, so that a quiet one does not grow at its first bad loss.
const FIRST_LANE_CHUNKS: usize = 32;
/// The most that a message's id and length take.
pub(crate) const MAX_RECORD_HEADER_BYTES: usize = 8;

/// The chunks that a queue needs to hold one message of `bytes`.
pub(super) const fn chunks_for(bytes: usize) -> usize {
    (bytes + MAX_RECORD_HEADER_BYTES).div_ceil(CHUNK_BYTES)
}
