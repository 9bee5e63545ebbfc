use std::fmt;

use super::{ClientId, Message, MessageId, Party, Side};
use crate::connection::{Channel, DisconnectReason};
use crate::time::Tick;
use crate::transport::TransportError;
use crate::wire::{self, DecodeError};

/// Something that happened, in order with the messages around it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A side has started.
    Started(Side),
    /// A side has stopped and let go of its transports. Nothing more comes from it.
    Stopped(Side),

    /// Server, under [`Admission::Manual`](super::Admission::Manual): a client waits for
    /// [`accept`](super::Network::accept) or [`reject`](super::Network::reject).
    JoinRequested(ClientId),
    /// Server: a client that asked to join, and was not refused, is gone without connecting.
    JoinAbandoned(ClientId),
    /// Server: a client has connected. Broadcasts reach it from this event on.
    ClientConnected(ClientId),
    /// Server: a client is away, and keeps its place for the
    /// [grace period](super::ServerConfig::grace_period). Reliable messages to it wait.
    ClientSuspended(ClientId),
    /// Server: a suspended client is back.
    ClientResumed(ClientId),
    /// Server: a client has another address or transport, which its
    /// [`client_info`](super::Network::client_info) gives.
    ClientMoved(ClientId),
    /// Server: a connected client is gone. This comes exactly once for each.
    ClientDisconnected(ClientId, DisconnectReason),
    /// Server: a transport has failed, and its clients are gone or suspended. Without any, a
    /// server stops, and a host plays on alone.
    TransportFailed {
        /// The transport's name.
        transport: &'static str,
        /// What it reported.
        error: TransportError,
    },

    /// Client: the server has let it in, under this id.
    Connected(ClientId),
    /// Client: it never got in.
    ConnectFailed(DisconnectReason),
    /// Client: it has lost the server and is trying to get back, perhaps
    /// [with the game's help](super::Network::needs_transport). Reliable messages wait.
    Suspended,
    /// Client: it is back, with its id and all that it had.
    Resumed,
    /// Client: its connection has ended.
    Disconnected(DisconnectReason),

    /// A message for which no [`Receiver`](super::Receiver) is registered.
    Message(Incoming<'a>),
}

/// A message that has arrived, still encoded, and borrowed from the receive buffer.
#[derive(Clone, Copy, Debug)]
pub struct Incoming<'a> {
    pub(super) envelope: Envelope,
    pub(super) id: MessageId,
    pub(super) type_index: usize,
    pub(super) payload: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Envelope {
    pub(super) sender: Party,
    pub(super) channel: Channel,
    pub(super) tick: Tick,
}

impl<'a> Incoming<'a> {
    /// Who sent it.
    pub fn sender(&self) -> Party {
        self.envelope.sender
    }

    /// The channel that it came on.
    pub fn channel(&self) -> Channel {
        self.envelope.channel
    }

    /// The tick in which the server sent it, or in which the server received it.
    pub fn tick(&self) -> Tick {
        self.envelope.tick
    }

    /// Its type's id.
    pub fn id(&self) -> MessageId {
        self.id
    }

    /// Its bytes, which nothing has validated.
    pub fn payload(&self) -> &'a [u8] {
        self.payload
    }

    /// Whether it is a `T`.
    pub fn is<T: Message>(&self) -> bool {
        self.id == T::ID
    }

    /// Validates it as a `T`, and returns the value.
    #[inline]
    pub fn decode<T: Message>(&self) -> Result<T::View<'a>, DecodeError> {
        if self.is::<T>() {
            wire::decode(self.payload)
        } else {
            Err(DecodeError::Invalid("message type"))
        }
    }
}

/// What a service was started as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// A server alone.
    Server,
    /// A client alone.
    Client,
    /// A server with a client of its own.
    Host,
}

/// What a service is doing. It displays as a word for a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// Nothing runs, and it can be started.
    Stopped,
    /// A client is on its way in.
    Connecting,
    /// A client is in, though it may be [suspended](super::Network::is_suspended).
    Connected,
    /// A server or a host is running.
    Serving,
    /// It is delivering its last messages and its goodbyes.
    Stopping,
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Stopped => "stopped",
            Self::Connecting => "connecting",
            Self::Connected => "connected",
            Self::Serving => "serving",
            Self::Stopping => "stopping",
        })
    }
}
