use std::fmt;
use std::ops::{Deref, DerefMut};

use super::receiver::Receivers;
use super::{
    Context, Event, Message, Network, Protocol, ProtocolError, Receiver, ReceiverId, Side,
};

/// A system of the game that plugs into a service, with its own messages and receivers.
///
/// Its hooks run inside [`poll`](super::NetworkService::poll), before the game sees the same event.
/// Modules start in the order of adding, and stop in the reverse.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Module<G = ()>: Send + 'static {
    /// Adds the message types that it uses.
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        Ok(())
    }

    /// The server has started. What it registers here lasts until the server stops.
    fn start_server(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {}

    /// The server has stopped.
    fn stop_server(&mut self, game: &mut G) {}

    /// The client has started. What it registers here lasts until the client stops.
    fn start_client(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {}

    /// The client has stopped.
    fn stop_client(&mut self, game: &mut G) {}

    /// Sees every other event, except messages.
    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {}
}

/// Two modules as one, as if they were added in this order.
impl<G, First: Module<G>, Second: Module<G>> Module<G> for (First, Second) {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        self.0.add_messages(protocol).and_then(|()| self.1.add_messages(protocol))
    }

    fn start_server(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        self.0.start_server(game, context);
        self.1.start_server(game, context);
    }

    fn stop_server(&mut self, game: &mut G) {
        self.1.stop_server(game);
        self.0.stop_server(game);
    }

    fn start_client(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        self.0.start_client(game, context);
        self.1.start_client(game, context);
    }

    fn stop_client(&mut self, game: &mut G) {
        self.1.stop_client(game);
        self.0.stop_client(game);
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        self.0.event(game, event, network);
        self.1.event(game, event, network);
    }
}

/// Lets a starting [`Module`] register receivers for that side, and use the [`Network`].
pub struct ModuleContext<'a, G> {
    side: Side,
    network: &'a mut Network,
    receivers: &'a mut Receivers<G>,
    registered: &'a mut Vec<ReceiverId>,
}

impl<G> ModuleContext<'_, G> {
    /// As [`NetworkService::register`](super::NetworkService::register).
    pub fn register<T: Message>(
        &mut self,
        mut receiver: impl Receiver<T, G>,
    ) -> Result<ReceiverId, ProtocolError> {
        self.register_fn::<T>(move |game, message, context| {
            receiver.receive(game, message, context)
        })
    }

    /// As [`NetworkService::register_fn`](super::NetworkService::register_fn).
    pub fn register_fn<T: Message>(
        &mut self,
        receive: impl FnMut(&mut G, T::View<'_>, &mut Context<'_>) + Send + 'static,
    ) -> Result<ReceiverId, ProtocolError> {
        let id = self.receivers.add::<T>(self.network.protocol(), self.side, receive)?;
        self.registered.push(id);
        Ok(id)
    }
}

impl<G> Deref for ModuleContext<'_, G> {
    type Target = Network;

    fn deref(&self) -> &Network {
        self.network
    }
}

impl<G> DerefMut for ModuleContext<'_, G> {
    fn deref_mut(&mut self) -> &mut Network {
        self.network
    }
}

impl<G> fmt::Debug for ModuleContext<'_, G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ModuleContext").field("side", &self.side).finish_non_exhaustive()
    }
}

/// A service's modules.
pub(super) struct Modules<G> {
    modules: Vec<Box<dyn Module<G>>>,
    /// For each side, how many modules it has started. One added since is not told of its stop.
    started: [usize; 2],
    registered: Vec<ReceiverId>,
}

impl<G: 'static> Modules<G> {
    pub(super) fn new() -> Self {
        Self { modules: Vec::new(), started: [0; 2], registered: Vec::new() }
    }

    pub(super) fn add(&mut self, module: impl Module<G>) {
        self.modules.push(Box::new(module));
    }

    pub(super) fn notify(
        &mut self,
        game: &mut G,
        event: &Event<'_>,
        network: &mut Network,
        receivers: &mut Receivers<G>,
    ) {
        match *event {
            Event::Started(side) => {
                self.started[side as usize] = self.modules.len();
                let mut context =
                    ModuleContext { side, network, receivers, registered: &mut self.registered };
                for module in &mut self.modules {
                    match side {
                        Side::Server => module.start_server(game, &mut context),
                        Side::Client => module.start_client(game, &mut context),
                    }
                }
            }
            Event::Stopped(side) => {
                for module in self.modules[..self.started[side as usize]].iter_mut().rev() {
                    match side {
                        Side::Server => module.stop_server(game),
                        Side::Client => module.stop_client(game),
                    }
                }
                for id in self.registered.extract_if(.., |id| id.side() == side) {
                    receivers.remove(id);
                }
            }
            _ => self.modules.iter_mut().for_each(|module| module.event(game, event, network)),
        }
    }
}
