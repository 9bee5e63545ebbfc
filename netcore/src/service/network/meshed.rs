//! What a mesh needs of a service, whose ticks and client ids are not its own affair there.

use super::{Network, running};
use crate::service::{MessageId, MessageType, Protocol};
use crate::time::{Instant, Tick, TickRate, TickSchedule};

impl Protocol {
    /// A hash of the version and the required messages, whatever the order of adding.
    pub(crate) fn required_fingerprint(&self) -> u64 {
        let required = self.types().iter().filter(|kind| !kind.optional);
        let hashes = required.map(|kind| {
            kind.layout.with_number(kind.id.to_wire().into()).with_number(kind.direction as u64)
        });
        hashes.fold(self.version().into(), |sum: u64, hash| sum.wrapping_add(hash.to_bits()))
    }
}

impl Network {
    /// Begins a tick of the mesh's clock. Returns whether a server is running.
    pub(crate) fn begin_tick(&mut self, rate: TickRate, tick: Tick, began: Instant) -> bool {
        let Some(server) = running(&mut self.server) else {
            return false;
        };
        (server.config.tick_rate, server.schedule) = (rate, TickSchedule::at(rate, tick, began));
        true
    }

    /// Goes on counting clients from a random number, so that the ids of gateways do not meet.
    pub(crate) fn scatter_client_ids(&mut self) {
        // Under 2⁵³, so that every language's numbers hold them.
        let random = u64::from_le_bytes(self.shared.entropy.array()) >> 13;
        self.shared.last_client_id = 1 << 51 | random;
    }

    pub(crate) fn message_type(&self, id: MessageId) -> Option<MessageType> {
        self.protocol().find(id).map(|(_, kind)| *kind)
    }
}
