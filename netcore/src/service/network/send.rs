use super::{Encoder, Network, running};
use crate::connection::Channel;
use crate::service::endpoint::Outgoing;
use crate::service::{
    ClientId, MessageType, Party, Protocol, Recipient, SendError, Sendable, Side, State,
};

/// Sending. A message is queued at once, and leaves at the next flush.
///
/// Unreliable messages that the budget has no room for at that flush are dropped, last first. An
/// [optional](crate::Message::OPTIONAL) message is left out, without an error, for a peer that lacks it.
impl Network {
    /// Sends to the server. What is sent while connecting waits, and arrives once the client is in.
    #[inline]
    pub fn send_to_server<T: Sendable>(&mut self, message: &T) -> Result<(), SendError> {
        self.send_on(message.message_type().channel, Recipient::Server, message)
    }

    /// Sends to one client.
    #[inline]
    pub fn send_to_client<T: Sendable>(
        &mut self,
        client: ClientId,
        message: &T,
    ) -> Result<(), SendError> {
        self.send_on(message.message_type().channel, Recipient::Client(client), message)
    }

    /// Sends to every connected client, encoding once.
    ///
    /// No client can make this fail. One whose reliable queue is full is disconnected with
    /// [`Backlog`](crate::DisconnectReason::Backlog), since it could never catch up on what it missed.
    /// One with a smaller [limit](Self::max_message_bytes) than the message misses it if it is
    /// unreliable, and is disconnected if not.
    #[inline]
    pub fn broadcast_to_clients<T: Sendable>(&mut self, message: &T) -> Result<(), SendError> {
        self.send_on(message.message_type().channel, Recipient::AllClients, message)
    }

    /// As [`broadcast_to_clients`](Self::broadcast_to_clients), leaving one client out.
    #[inline]
    pub fn broadcast_except<T: Sendable>(
        &mut self,
        client: ClientId,
        message: &T,
    ) -> Result<(), SendError> {
        self.send_on(message.message_type().channel, Recipient::AllClientsExcept(client), message)
    }

    /// Sends to any recipient, on a channel other than the type's own if need be.
    #[inline]
    pub fn send_on<T: Sendable>(
        &mut self,
        channel: Channel,
        to: Recipient,
        message: &T,
    ) -> Result<(), SendError> {
        let Self { shared, server, client, encoder, .. } = self;
        let side = if to == Recipient::Server { Side::Server } else { Side::Client };
        let draft = Draft::new(&shared.protocol, side, channel, message)?;
        let except = match to {
            Recipient::Server => {
                let client = client.as_mut().filter(|client| client.state() != State::Stopping);
                let endpoint = &mut client.ok_or(SendError::NotConnected(Party::Server))?.endpoint;
                let limit_bytes = endpoint.connection.max_message_bytes(channel);
                return endpoint.send(0, &draft.encode(encoder, limit_bytes)?);
            }
            Recipient::Client(id) => {
                let not_connected = SendError::NotConnected(id.into());
                let server = server.as_mut().ok_or(not_connected)?;
                let guest = server.guests.get_mut(id).filter(|guest| guest.is_connected());
                let guest = guest.ok_or(not_connected)?;
                let limit_bytes = guest.endpoint.connection.max_message_bytes(channel);
                return guest.send(server.schedule.tick(), &draft.encode(encoder, limit_bytes)?);
            }
            Recipient::AllClients => None,
            Recipient::AllClientsExcept(id) => Some(id),
        };
        let server = running(server).ok_or(SendError::NoServer)?;
        let outgoing = draft.encode(encoder, server.max_message_bytes(channel))?;
        server.broadcast(except, &outgoing, shared);
        Ok(())
    }
}

#[cfg(feature = "replication")]
impl Network {
    /// A type's place in the protocol, if it may travel to that side inside another message.
    pub(crate) fn check_sendable(&self, kind: &MessageType, to: Side) -> Result<usize, SendError> {
        sendable_index(&self.shared.protocol, kind, to)
    }
}

/// A message that may go the way that it is being sent.
pub(super) struct Draft<'a, T> {
    message: &'a T,
    type_index: usize,
    channel: Channel,
}

impl<'a, T: Sendable> Draft<'a, T> {
    #[inline]
    pub(super) fn new(
        protocol: &Protocol,
        to: Side,
        channel: Channel,
        message: &'a T,
    ) -> Result<Self, SendError> {
        Ok(Self {
            message,
            type_index: sendable_index(protocol, &message.message_type(), to)?,
            channel,
        })
    }

    #[inline]
    pub(super) fn encode(
        self,
        encoder: &mut Encoder,
        limit_bytes: usize,
    ) -> Result<Outgoing<'_>, SendError> {
        let (record, message_bytes) = encoder.encode(self.message, limit_bytes)?;
        let Self { type_index, channel, message } = self;
        let name = message.message_type().name;
        Ok(Outgoing { name, type_index, channel, record, message_bytes, token: None })
    }
}

#[inline]
fn sendable_index(protocol: &Protocol, kind: &MessageType, to: Side) -> Result<usize, SendError> {
    let type_index = protocol.index_of(kind).ok_or(SendError::NotInProtocol(kind.name))?;
    kind.direction.reaches(to).then_some(type_index).ok_or(SendError::WrongDirection(kind.name))
}
