//! What comes from the network, as Bevy's messages.

use bevy_ecs::prelude::*;
use netcore::replication::{OwnerWrite, ReplicationError};
use netcore::{ClientId, DisconnectReason, Event, MessageId, Party, Side, wire};

/// A netcore message that borrows nothing, so that it can wait in a Bevy queue.
pub trait OwnedMessage:
    netcore::Message + for<'a> wire::Decode<'a> + Send + Sync + 'static
{
}

impl<T: netcore::Message + for<'a> wire::Decode<'a> + Send + Sync + 'static> OwnedMessage for T {}

/// A message that has arrived. One that is malformed is dropped.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Received<T: OwnedMessage> {
    /// Who sent it.
    pub sender: Party,
    /// The entity that the server emitted it on, or that a client called, if it came that way.
    pub entity: Option<Entity>,
    /// The message.
    pub message: T,
}

/// A change in who is connected. Each variant is as the [`netcore::Event`] of its name.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Connection {
    /// A side has started.
    Started(Side),
    /// A side has stopped.
    Stopped(Side),
    /// Server: a client waits to be accepted or refused.
    JoinRequested(ClientId),
    /// Server: a client that asked to join is gone.
    JoinAbandoned(ClientId),
    /// Server: a client has connected.
    ClientConnected(ClientId),
    /// Server: a client is away, and keeps its place and its entities for the grace period.
    ClientSuspended(ClientId),
    /// Server: a suspended client is back.
    ClientResumed(ClientId),
    /// Server: a client has another address or transport.
    ClientMoved(ClientId),
    /// Server: a client is gone.
    ClientDisconnected(ClientId, DisconnectReason),
    /// Server: the named transport has failed, with this text.
    TransportFailed(&'static str, String),
    /// Client: the server has let it in.
    Connected(ClientId),
    /// Client: it never got in.
    ConnectFailed(DisconnectReason),
    /// Client: it has lost the server and is trying to get back. Its replicas stay.
    Suspended,
    /// Client: it is back, with its id and all that it had.
    Resumed,
    /// Client: its connection has ended, and its replicas are despawned.
    Disconnected(DisconnectReason),
}

/// An owner proposes a value for the server's entity. Nothing changes unless a system sets it.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proposal {
    /// The entity.
    pub entity: Entity,
    /// What it proposes, to [read](netcore::replication::ReplicationServer::proposed) or to refuse.
    pub write: OwnerWrite,
}

/// Something about a server's entity could not be replicated, such as a value outside its range.
///
/// Clients keep what they had of it.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The entity.
    pub entity: Entity,
    /// What is wrong.
    pub error: ReplicationError,
}

type Deliver = fn(&mut World, Party, Option<Entity>, &[u8]);

/// For each type of message, how it gets into its queue.
#[derive(Debug, Default)]
pub(crate) struct Mailboxes(Vec<(MessageId, Deliver)>);

impl Mailboxes {
    pub(crate) fn add<T: OwnedMessage>(&mut self) {
        let deliver: Deliver = |world, sender, entity, bytes| {
            if let Ok(message) = wire::decode::<T>(bytes) {
                world.write_message(Received { sender, entity, message });
            }
        };
        if let Err(index) = self.find(T::ID) {
            self.0.insert(index, (T::ID, deliver));
        }
    }

    pub(crate) fn deliver(
        &self,
        world: &mut World,
        (sender, entity): (Party, Option<Entity>),
        (id, bytes): (MessageId, &[u8]),
    ) {
        if let Ok(index) = self.find(id) {
            self.0[index].1(world, sender, entity, bytes);
        }
    }

    fn find(&self, id: MessageId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&id, |mailbox| mailbox.0)
    }
}

impl Connection {
    pub(crate) fn of(event: Event<'_>) -> Option<Self> {
        Some(match event {
            Event::Started(side) => Self::Started(side),
            Event::Stopped(side) => Self::Stopped(side),
            Event::JoinRequested(client) => Self::JoinRequested(client),
            Event::JoinAbandoned(client) => Self::JoinAbandoned(client),
            Event::ClientConnected(client) => Self::ClientConnected(client),
            Event::ClientSuspended(client) => Self::ClientSuspended(client),
            Event::ClientResumed(client) => Self::ClientResumed(client),
            Event::ClientMoved(client) => Self::ClientMoved(client),
            Event::ClientDisconnected(client, reason) => Self::ClientDisconnected(client, reason),
            Event::TransportFailed { transport, error } => {
                Self::TransportFailed(transport, error.to_string())
            }
            Event::Connected(client) => Self::Connected(client),
            Event::ConnectFailed(reason) => Self::ConnectFailed(reason),
            Event::Suspended => Self::Suspended,
            Event::Resumed => Self::Resumed,
            Event::Disconnected(reason) => Self::Disconnected(reason),
            _ => return None,
        })
    }
}
