//! Where in a live client's stream a capture can begin.

use super::follower::packet_in;
use crate::replication::stream::Header;
use crate::replication::stream::messages::EntityRequest;
use crate::service::{Incoming, Network};
use crate::time::Tick;
use crate::wire::BitReader;

/// No packet is overtaken by this many ticks, and far more would wrap.
const LONG_PAST_TICKS: i32 = 1 << 20;

/// Keeps out the packets that a follower could not read, and all that those have overtaken: a spawn
/// among them might be of an entity whose despawn it has missed.
pub(crate) struct Latecomer {
    newest_missed: Option<Tick>,
    has_status: bool,
}

impl Latecomer {
    /// Asks the server for every entity afresh. Without replication there are none.
    pub(crate) fn join(network: &mut Network) -> Self {
        network.send_to_server(&EntityRequest::Resend).ok();
        Self { newest_missed: network.last_received_tick(), has_status: false }
    }

    pub(crate) fn admits(&mut self, message: &Incoming<'_>) -> bool {
        let Some(packet) = packet_in(message.id(), message.payload()) else { return true };
        let tick = message.tick();
        self.newest_missed.take_if(|missed| tick.since(*missed) > LONG_PAST_TICKS);
        if self.newest_missed.is_some_and(|missed| !tick.is_after(missed)) {
            return false;
        }
        if !self.has_status {
            let header = Header::read(0, &mut BitReader::new(packet));
            self.has_status = header.is_ok_and(|header| header.status.is_some());
        }
        if !self.has_status {
            self.newest_missed = Some(tick);
        }
        self.has_status
    }
}
