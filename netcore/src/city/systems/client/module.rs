//! Joins the city's client, and the two beneath it, to a service.

use super::{CityClient, CityClientEvent};
use crate::city::systems::schema::{self, ADDED};
use crate::city::{VehicleEnterRefused, VehicleExitRefused};
use crate::service::{Module, ModuleContext, Protocol, ProtocolError};

/// More between two frames are dropped.
pub(super) const MAX_REFUSALS: usize = 64;

impl CityClient {
    /// The module that joins this city to a service, with its replication and its prediction.
    /// `access` finds it in the game's state.
    pub fn module<G: 'static>(&self, access: fn(&mut G) -> &mut Self) -> impl Module<G> + use<G> {
        let display = self.display.module(move |game: &mut G| &mut access(game).display);
        let own = self.own.module(move |game: &mut G| &mut access(game).own);
        (ClientModule(access), (display, own))
    }

    fn take_refusal(&mut self, refusal: CityClientEvent) {
        if self.refusals.len() < MAX_REFUSALS {
            self.refusals.push(refusal);
        }
    }
}

struct ClientModule<G>(fn(&mut G) -> &mut CityClient);

impl<G: 'static> Module<G> for ClientModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        schema::add_messages(protocol)
    }

    fn start_client(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        let access = self.0;
        access(game).camera.sent_at = None;
        context
            .register_fn::<VehicleEnterRefused>(move |game, refusal, _| {
                access(game)
                    .take_refusal(CityClientEvent::EnterRefused(refusal.vehicle, refusal.reason))
            })
            .expect(ADDED);
        context
            .register_fn::<VehicleExitRefused>(move |game, refusal, _| {
                access(game)
                    .take_refusal(CityClientEvent::ExitRefused(refusal.vehicle, refusal.reason))
            })
            .expect(ADDED);
    }
}
