//! Joins a gateway to the service that its clients connect to.

use super::Gateway;
use crate::service::{Event, Module, ModuleContext, Network, Protocol, ProtocolError};

impl Gateway {
    /// The module that joins this gateway to a service. `access` finds it in the game's state.
    ///
    /// It brings replication, and prediction too if the registry has inputs or predicted components.
    pub fn module<G: 'static, A>(&self, access: A) -> impl Module<G> + use<G, A>
    where
        A: Fn(&mut G) -> &mut Self + Copy + Send + 'static,
    {
        let replication =
            self.mirror.world.module(move |game: &mut G| &mut access(game).mirror.world);
        let prediction = self.prediction.module(move |game: &mut G| &mut access(game).prediction);
        (
            replication,
            GatewayModule { access, prediction: self.prediction.is_needed().then_some(prediction) },
        )
    }
}

struct GatewayModule<A, P> {
    access: A,
    prediction: Option<P>,
}

impl<G: 'static, A, P: Module<G>> Module<G> for GatewayModule<A, P>
where
    A: Fn(&mut G) -> &mut Gateway + Copy + Send + 'static,
{
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        self.prediction.iter().try_for_each(|prediction| prediction.add_messages(protocol))
    }

    fn start_server(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        context.scatter_client_ids();
        self.prediction.iter_mut().for_each(|prediction| prediction.start_server(game, context));
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        self.prediction.iter_mut().for_each(|prediction| prediction.event(game, event, network));
        match *event {
            Event::ClientConnected(client) => (self.access)(game).add_client(client, network),
            Event::ClientDisconnected(client, _) => (self.access)(game).remove_client(client),
            _ => {}
        }
    }
}
