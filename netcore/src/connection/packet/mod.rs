//! What packets hold, and which of them have arrived.

mod frame;
mod received;
mod sent;

pub(super) use frame::{Ack, Chunk, Fragment, Frame, FrameWriter};
pub(super) use received::ReceivedPackets;
pub(super) use sent::{ChunkId, Fate, SentPackets};

/// How many packets back a receiver remembers, and so how many a sender may have in flight.
const WINDOW_PACKETS: u64 = 1024;
