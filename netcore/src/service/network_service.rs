use std::fmt;
use std::ops::{Deref, DerefMut};

use super::module::Modules;
use super::receiver::Receivers;
use super::shared::Intake;
use super::{
    Context, Event, Message, Module, Network, Protocol, ProtocolError, Receiver, ReceiverId, Side,
    State,
};
use crate::connection::Seed;
use crate::time::Instant;

/// A server, a client or a host, for a game whose state is a `G`.
///
/// This type runs the frame and dispatches messages. Starting, stopping and sending are on
/// [`Network`], to which it dereferences. The [module's page](super) has an example.
pub struct NetworkService<G = ()> {
    network: Network,
    intake: Intake,
    receivers: Receivers<G>,
    modules: Modules<G>,
}

impl<G: 'static> NetworkService<G> {
    /// A stopped service. All of its secrets come from `seed`.
    pub fn new(protocol: Protocol, seed: Seed) -> Self {
        Self {
            network: Network::new(protocol, seed),
            intake: Intake::default(),
            receivers: Receivers::new(),
            modules: Modules::new(),
        }
    }

    /// Plugs a module in, and adds its messages to the protocol. The service must be stopped.
    pub fn add_module(&mut self, module: impl Module<G>) -> Result<(), ProtocolError> {
        if self.state() != State::Stopped {
            return Err(ProtocolError::Running);
        }
        let mut protocol = self.network.protocol().clone();
        module.add_messages(&mut protocol)?;
        self.network.set_protocol(protocol);
        self.modules.add(module);
        Ok(())
    }

    /// Has `receiver` get each `T` that arrives at this side. It stays through stops and starts.
    ///
    /// A type may have several receivers, which run in the order of their registering.
    pub fn register<T: Message>(
        &mut self,
        side: Side,
        mut receiver: impl Receiver<T, G>,
    ) -> Result<ReceiverId, ProtocolError> {
        self.register_fn::<T>(side, move |game, message, context| {
            receiver.receive(game, message, context)
        })
    }

    /// As [`register`](Self::register), with a closure or a function as the receiver.
    pub fn register_fn<T: Message>(
        &mut self,
        side: Side,
        receive: impl FnMut(&mut G, T::View<'_>, &mut Context<'_>) + Send + 'static,
    ) -> Result<ReceiverId, ProtocolError> {
        self.receivers.add::<T>(self.network.protocol(), side, receive)
    }

    /// Removes a receiver, and returns whether it was there.
    pub fn unregister(&mut self, receiver: ReceiverId) -> bool {
        self.receivers.remove(receiver)
    }

    /// Reads what has arrived, and notices who has timed out.
    ///
    /// What it finds waits for [`poll`](Self::poll). With 16 MiB waiting it reads no more until all
    /// of that has been polled.
    pub fn receive(&mut self, now: Instant) {
        self.network.receive(now, &mut self.intake);
    }

    /// Gives waiting messages to their receivers, up to the next event, which it returns.
    ///
    /// A message without a receiver is returned as an event too. So a game that registers none,
    /// as an ECS may prefer, pulls everything from here.
    pub fn poll(&mut self, game: &mut G) -> Option<Event<'_>> {
        // A message becomes an event only if it must, since copying one costs a third more.
        while let Some(message) = self.network.next_message(&self.intake.deliveries.bytes) {
            if !self.receivers.dispatch(game, &message, &mut self.network) {
                return Some(Event::Message(message));
            }
        }
        let event = self.network.next_event()?;
        self.modules.notify(game, &event, &mut self.network, &mut self.receivers);
        Some(event)
    }

    /// Sends what is queued, with acknowledgements and keep-alives. Call it every frame.
    pub fn flush(&mut self, now: Instant) {
        self.network.flush(now);
    }
}

impl<G> Deref for NetworkService<G> {
    type Target = Network;

    fn deref(&self) -> &Network {
        &self.network
    }
}

impl<G> DerefMut for NetworkService<G> {
    fn deref_mut(&mut self) -> &mut Network {
        &mut self.network
    }
}

impl<G> fmt::Debug for NetworkService<G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("NetworkService").field(&self.network).finish()
    }
}
