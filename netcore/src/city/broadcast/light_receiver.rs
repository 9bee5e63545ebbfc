use super::{Access, DEFAULT_LIMIT, Handler, messages};
use crate::city::roster::Roster;
use crate::city::{TrafficLightBatch, TrafficLightId, TrafficLightSnapshot};
use crate::service::{Module, ModuleContext, ProtocolError};
use crate::{Protocol, Tick};

/// Hands a client's game each traffic light when it first hears of it, and when it changes.
///
/// It forgets them when the client stops.
#[derive(Clone, Debug)]
pub struct TrafficLightReceiver {
    states: Roster<u8>,
    limit: usize,
    refused: u64,
}

impl Default for TrafficLightReceiver {
    /// With a limit of 65,536 lights.
    fn default() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }
}

impl TrafficLightReceiver {
    /// Holds at most this many lights.
    pub fn with_limit(lights: usize) -> Self {
        Self { states: Roster::default(), limit: lights, refused: 0 }
    }

    /// The module for the receiver that `access` finds. `handle` gets each change and its tick.
    pub fn module<G: 'static>(
        access: fn(&mut G) -> &mut Self,
        handle: fn(&mut G, Tick, TrafficLightSnapshot),
    ) -> impl Module<G> {
        ReceiverModule(access, handle)
    }

    /// What this light shows, if it is known.
    pub fn state(&self, id: TrafficLightId) -> Option<u8> {
        self.states.get(id.0).copied()
    }

    /// How many lights are known.
    pub fn count(&self) -> usize {
        self.states.len()
    }

    /// How many snapshots were ignored because of the limit.
    pub fn refused(&self) -> u64 {
        self.refused
    }

    /// Returns whether the game is to hear of it.
    fn accept(&mut self, light: TrafficLightSnapshot) -> bool {
        let known = self.state(light.id);
        if known.is_none() && self.states.len() >= self.limit {
            self.refused += 1;
            return false;
        }
        self.states.set(light.id.0, light.state);
        known != Some(light.state)
    }
}

struct ReceiverModule<G>(Access<G, TrafficLightReceiver>, Handler<G, TrafficLightSnapshot>);

impl<G: 'static> Module<G> for ReceiverModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_lights(protocol)
    }

    fn start_client(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        let Self(access, handle) = *self;
        let take = move |game: &mut G, tick, light| {
            if access(game).accept(light) {
                handle(game, tick, light);
            }
        };
        context
            .register_fn::<TrafficLightSnapshot>(move |game, light, context| {
                take(game, context.message_tick(), light)
            })
            .expect(messages::ADDED);
        context
            .register_fn::<TrafficLightBatch>(move |game, batch, context| {
                batch.lights.iter().for_each(|light| take(game, context.message_tick(), light))
            })
            .expect(messages::ADDED);
    }

    fn stop_client(&mut self, game: &mut G) {
        self.0(game).states.clear();
    }
}
