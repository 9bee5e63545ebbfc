//! Lets a layer above see all that a service's game hears and says.

use std::any::Any;

use super::Network;
use crate::connection::{Channel, ConnectionStats, parse};
use crate::service::endpoint::Endpoint;
use crate::service::{Event, MessageId, Mode, Party};
use crate::time::Tick;

pub(crate) trait Witness: Any + Send {
    /// A client has started, and may queue messages before it is in.
    fn dial(&mut self, network: &mut Network);

    /// The game is about to get this.
    fn event(&mut self, network: &mut Network, event: &Event<'_>);

    /// What is queued is about to leave.
    fn flush(&mut self, network: &mut Network);
}

impl Network {
    #[inline]
    pub(super) fn tell_witness(&mut self, tell: impl FnOnce(&mut dyn Witness, &mut Self)) {
        if let Some(mut witness) = self.witness.take() {
            tell(&mut *witness, self);
            self.witness = Some(witness);
        }
    }

    /// Whether it was last started as a client alone, even if it has stopped since.
    pub(crate) fn is_client_alone(&self) -> bool {
        self.mode == Mode::Client
    }

    /// Keeps copies of what is sent to the party from now on.
    pub(crate) fn tap(&mut self, party: Party, began_late: bool) {
        if let Some((endpoint, _)) = self.endpoint_mut(party) {
            endpoint.tap.get_or_insert_default().began_late = began_late;
        }
    }

    pub(crate) fn untap(&mut self, party: Party) {
        if let Some((endpoint, _)) = self.endpoint_mut(party) {
            endpoint.tap = None;
        }
    }

    /// Hands over the copies. Only what a server sends has a tick.
    pub(crate) fn drain_tap(
        &mut self,
        party: Party,
        mut take: impl FnMut(Channel, Option<Tick>, MessageId, &[u8]),
    ) {
        let Some((Endpoint { tap: Some(tap), .. }, first_tick)) = self.endpoint_mut(party) else {
            return;
        };
        tap.drain(|channel, tick, mut record| {
            let (id, payload) = parse::record(&mut record).expect("the encoder framed it");
            take(channel, first_tick.map(|first| first + tick), MessageId::from_wire(id), payload);
        });
    }

    /// A connection's statistics, and how many of the peer's datagrams are missing.
    pub(crate) fn link_state(&mut self, party: Party) -> Option<(ConnectionStats, u64)> {
        let connection = &self.endpoint_mut(party)?.0.connection;
        Some((connection.stats(), connection.missing_datagrams()))
    }

    /// With the tick that a server's connection counts from.
    pub(super) fn endpoint_mut(&mut self, party: Party) -> Option<(&mut Endpoint, Option<Tick>)> {
        match party {
            Party::Server => Some((&mut self.client.as_mut()?.endpoint, None)),
            Party::Client(id) => {
                let guest = self.server.as_mut()?.guests.get_mut(id)?;
                Some((&mut guest.endpoint, guest.first_tick))
            }
        }
    }
}
