use super::batches::tick_and_limit;
use super::joiners::{Joiners, PART_BYTES};
use super::{Access, messages};
use crate::city::roster::Roster;
use crate::city::{TrafficLightBatch, TrafficLightId, TrafficLightSnapshot};
use crate::service::{Module, ProtocolError, SendError};
use crate::wire::{Record, Records};
use crate::{Event, Network, Protocol};

/// Sends traffic lights as they change, and all of them to each client that connects.
///
/// It forgets them when the server stops.
#[derive(Clone, Debug, Default)]
pub struct TrafficLightBroadcaster {
    states: Roster<u8>,
    joiners: Joiners,
    batch: Vec<TrafficLightSnapshot>,
}

impl TrafficLightBroadcaster {
    /// The module for the broadcaster that `access` finds in the game's state.
    pub fn module<G: 'static>(access: fn(&mut G) -> &mut Self) -> impl Module<G> {
        LightModule(access)
    }

    /// Sends those of `lights` that are new or have changed, and more to late joiners.
    ///
    /// Call it once a tick, with any of the lights or none.
    pub fn broadcast(
        &mut self,
        network: &mut Network,
        lights: impl IntoIterator<Item = TrafficLightSnapshot>,
    ) -> Result<(), SendError> {
        let (_, limit_bytes) = tick_and_limit::<TrafficLightBatch>(network)?;
        self.serve_joiners(network);
        self.batch.clear();
        for light in lights {
            if self.states.get_mut(light.id.0).is_none_or(|known| *known != light.state) {
                self.states.set(light.id.0, light.state);
                self.batch.push(light);
            }
        }
        let changes = TrafficLightBatch { lights: Records::new(&self.batch) };
        let parts = changes.split(limit_bytes.min(PART_BYTES));
        parts
            .filter(|part| !part.lights.is_empty())
            .try_for_each(|part| network.broadcast_to_clients(&part))
    }

    /// What was last sent for this light.
    pub fn state(&self, id: TrafficLightId) -> Option<u8> {
        self.states.get(id.0).copied()
    }

    fn serve_joiners(&mut self, network: &mut Network) {
        self.joiners.serve(network, |network, part| {
            let unsent = self.states.iter_from(part.first_id);
            let mut unsent =
                unsent.map(|(id, &state)| TrafficLightSnapshot { id: TrafficLightId(id), state });
            self.batch.clear();
            self.batch.extend(unsent.by_ref().take(part.capacity(TrafficLightSnapshot::SIZE)));
            if !self.batch.is_empty() {
                let batch = TrafficLightBatch { lights: Records::new(&self.batch) };
                network.send_to_client(part.client, &batch)?;
            }
            Ok(unsent.next().map(|light| light.id.0))
        });
    }

    pub(super) fn observe(&mut self, event: &Event<'_>, network: &mut Network) {
        if let Event::ClientConnected(client) = *event {
            self.joiners.add(client);
            self.serve_joiners(network);
        }
    }

    pub(super) fn clear(&mut self) {
        self.states.clear();
        self.joiners.clear();
    }
}

struct LightModule<G>(Access<G, TrafficLightBroadcaster>);

impl<G: 'static> Module<G> for LightModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_lights(protocol)
    }

    fn stop_server(&mut self, game: &mut G) {
        self.0(game).clear();
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        self.0(game).observe(event, network);
    }
}
