use std::ops::{Deref, DerefMut};

use super::event::Envelope;
use super::{
    Incoming, Message, MessageType, Network, Party, Protocol, ProtocolError, SendError, Sendable,
    Side,
};
use crate::connection::Channel;
use crate::time::Tick;
use crate::wire::DecodeError;

/// Handles messages of type `T` for a game whose state is a `G`.
///
/// For a closure, use [`register_fn`](super::NetworkService::register_fn).
pub trait Receiver<T: Message, G = ()>: Send + 'static {
    /// Gets one valid message, which may borrow from the receive buffer.
    fn receive(&mut self, game: &mut G, message: T::View<'_>, context: &mut Context<'_>);
}

/// Where a message came from, and the [`Network`] to answer through.
#[derive(Debug)]
pub struct Context<'a> {
    network: &'a mut Network,
    envelope: Envelope,
}

impl Context<'_> {
    /// Who sent the message.
    pub fn sender(&self) -> Party {
        self.envelope.sender
    }

    /// The channel that it came on.
    pub fn channel(&self) -> Channel {
        self.envelope.channel
    }

    /// The tick in which the server sent it, or in which the server received it.
    pub fn message_tick(&self) -> Tick {
        self.envelope.tick
    }

    /// Sends to the sender, who may have gone since.
    #[inline]
    pub fn reply<T: Sendable>(&mut self, message: &T) -> Result<(), SendError> {
        self.network.send_on(message.message_type().channel, self.envelope.sender.into(), message)
    }
}

impl Deref for Context<'_> {
    type Target = Network;

    fn deref(&self) -> &Network {
        self.network
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Network {
        self.network
    }
}

/// Names a registered receiver, to [unregister](super::NetworkService::unregister) it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReceiverId {
    side: Side,
    type_index: usize,
    serial: u64,
}

impl ReceiverId {
    pub(super) fn side(self) -> Side {
        self.side
    }
}

type Handler<G> =
    dyn FnMut(&mut G, &Incoming<'_>, &mut Context<'_>) -> Result<(), DecodeError> + Send;

struct Registered<G> {
    id: ReceiverId,
    handler: Box<Handler<G>>,
}

/// The receivers of each side and message type, in the order of their registering.
pub(super) struct Receivers<G> {
    by_type: Vec<[Vec<Registered<G>>; 2]>,
    last_serial: u64,
}

impl<G> Receivers<G> {
    pub(super) fn new() -> Self {
        Self { by_type: Vec::new(), last_serial: 0 }
    }

    pub(super) fn add<T: Message>(
        &mut self,
        protocol: &Protocol,
        side: Side,
        mut receive: impl FnMut(&mut G, T::View<'_>, &mut Context<'_>) + Send + 'static,
    ) -> Result<ReceiverId, ProtocolError> {
        let type_index = protocol
            .index_of(&MessageType::of::<T>())
            .ok_or(ProtocolError::NotInProtocol(T::NAME))?;
        if !T::DIRECTION.reaches(side) {
            return Err(ProtocolError::WrongDirection(T::NAME));
        }
        self.last_serial += 1;
        let id = ReceiverId { side, type_index, serial: self.last_serial };
        let handler: Box<Handler<G>> = Box::new(move |game, incoming, context| {
            incoming.decode::<T>().map(|message| receive(game, message, context))
        });
        self.by_type.resize_with(protocol.types().len(), Default::default);
        self.by_type[type_index][side as usize].push(Registered { id, handler });
        Ok(id)
    }

    pub(super) fn remove(&mut self, id: ReceiverId) -> bool {
        let Some(sides) = self.by_type.get_mut(id.type_index) else { return false };
        sides[id.side as usize].extract_if(.., |registered| registered.id == id).count() > 0
    }

    /// Returns whether the message's type has a receiver on its side.
    #[inline]
    pub(super) fn dispatch(
        &mut self,
        game: &mut G,
        incoming: &Incoming<'_>,
        network: &mut Network,
    ) -> bool {
        let Some(sides) = self.by_type.get_mut(incoming.type_index) else { return false };
        let sender = incoming.sender();
        let receivers = &mut sides[sender.listener() as usize];
        let mut context = Context { network, envelope: incoming.envelope };
        if let Err(error) =
            receivers.iter_mut().try_for_each(|each| (each.handler)(game, incoming, &mut context))
        {
            tracing::debug!(%sender, id = %incoming.id(), %error, "a malformed message was dropped");
            network.note_invalid_message(sender);
        }
        !receivers.is_empty()
    }
}
