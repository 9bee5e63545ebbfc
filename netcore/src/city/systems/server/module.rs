//! Joins the city's server, and the two beneath it, to a service.

use super::CityServer;
use super::requests::Request;
use crate::city::systems::schema::{self, ADDED};
use crate::city::{
    CullPoint, PlayerReady, Seat, VehicleEnterRequest, VehicleExitRequest, VehicleSeatRequest,
};
use crate::service::{Event, Module, ModuleContext, Network, Protocol, ProtocolError};

impl CityServer {
    /// The module that joins this city to a service, with its replication and its prediction.
    /// `access` finds it in the game's state.
    pub fn module<G: 'static>(&self, access: fn(&mut G) -> &mut Self) -> impl Module<G> + use<G> {
        let world = self.world.module(move |game: &mut G| &mut access(game).world);
        let inputs = self.inputs.module(move |game: &mut G| &mut access(game).inputs);
        // The city comes first, so that a leaver's seat is empty before replication hears of it.
        (ServerModule(access), (world, inputs))
    }
}

struct ServerModule<G>(fn(&mut G) -> &mut CityServer);

impl<G: 'static> ServerModule<G> {
    fn register(&self, context: &mut ModuleContext<'_, G>) -> Result<(), ProtocolError> {
        let access = self.0;
        context.register_fn::<PlayerReady>(move |game, _, context| {
            access(game).take_request(Request::Spawn, context)
        })?;
        context.register_fn::<VehicleEnterRequest>(move |game, request, context| {
            let (VehicleEnterRequest { vehicle, player }, seat) = (request, Seat::DRIVER);
            access(game)
                .take_request(Request::Enter(VehicleSeatRequest { vehicle, player, seat }), context)
        })?;
        context.register_fn::<VehicleSeatRequest>(move |game, request, context| {
            access(game).take_request(Request::Enter(request), context)
        })?;
        context.register_fn::<VehicleExitRequest>(move |game, request, context| {
            access(game).take_request(Request::Exit(request), context)
        })?;
        context.register_fn::<CullPoint>(move |game, point, context| {
            context
                .sender()
                .client()
                .inspect(|&client| access(game).take_cull_point(client, point));
        })?;
        Ok(())
    }
}

impl<G: 'static> Module<G> for ServerModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        schema::add_messages(protocol)
    }

    fn start_server(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        self.0(game).rate = context.tick_rate().unwrap_or_default();
        self.register(context).expect(ADDED);
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, _: &mut Network) {
        let city = self.0(game);
        match *event {
            Event::ClientConnected(client) => city.guests.add(client, city.config.sight),
            Event::ClientDisconnected(client, _) => {
                // It fails only for a client without a player.
                city.despawn_player(client).ok();
                city.requests.retain(|&(sender, _)| sender != client);
                city.guests.remove(client);
            }
            _ => {}
        }
    }
}
