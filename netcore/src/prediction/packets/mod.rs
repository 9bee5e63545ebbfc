//! The two messages of prediction, and their formats.

pub(super) mod input;
pub(super) mod state;

use crate::replication::stream::messages::packet_message;
use crate::service::{Protocol, ProtocolError};
use crate::time::Tick;

packet_message! {
    /// A client's latest frames of input.
    InputPacket, "input", library_id = 5, ToServer
}

packet_message! {
    /// The exact state of what a client predicts.
    StatePacket, "predicted state", library_id = 6, ToClient
}

pub(super) fn add_to(protocol: &mut Protocol) -> Result<(), ProtocolError> {
    protocol.add::<InputPacket>()?.add::<StatePacket>().map(drop)
}

/// The tick nearest to `near` that has these low 16 bits.
fn widen(low_bits: u64, near: Tick) -> Tick {
    near + (low_bits as u16).wrapping_sub(near.get() as u16) as i16 as u32
}

fn narrow(tick: Tick) -> u64 {
    (tick.get() as u16).into()
}
