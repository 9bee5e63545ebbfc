use std::fmt;

use crate::connection::Ticket;
use crate::transport::Peer;
use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};

/// One of the two roles. A host plays both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Accepts clients, and owns the tick.
    Server,
    /// Connects to one server.
    Client,
}

/// Names one connection of one client. A service never gives the same id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

impl ClientId {
    /// The id with this number.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The id's number. A server counts from 1.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for ClientId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "client {}", self.0)
    }
}

impl Encode for ClientId {
    const LAYOUT: Layout = Layout::named("client id");

    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_varint(self.0)
    }
}

impl Decode<'_> for ClientId {
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        reader.read_varint().map(Self)
    }
}

/// Whoever is at the other end of one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    /// The server, as its client sees it.
    Server,
    /// A client, as its server sees it.
    Client(ClientId),
}

impl Party {
    /// The client's id, unless this is the server.
    pub const fn client(self) -> Option<ClientId> {
        match self {
            Self::Server => None,
            Self::Client(client) => Some(client),
        }
    }

    /// The side that hears from this party.
    pub(crate) const fn listener(self) -> Side {
        match self {
            Self::Server => Side::Client,
            Self::Client(_) => Side::Server,
        }
    }
}

impl From<ClientId> for Party {
    fn from(client: ClientId) -> Self {
        Self::Client(client)
    }
}

impl fmt::Display for Party {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server => formatter.write_str("the server"),
            Self::Client(client) => client.fmt(formatter),
        }
    }
}

/// Whom a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Recipient {
    /// The server.
    Server,
    /// One client.
    Client(ClientId),
    /// Every connected client.
    AllClients,
    /// Every connected client but this one.
    AllClientsExcept(ClientId),
}

impl From<Party> for Recipient {
    fn from(party: Party) -> Self {
        party.client().map_or(Self::Server, Self::Client)
    }
}

impl From<ClientId> for Recipient {
    fn from(client: ClientId) -> Self {
        Self::Client(client)
    }
}

/// What a server knows about a client.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientInfo {
    /// Its address, as its transport has it.
    pub peer: Peer,
    /// The name of its transport.
    pub transport: &'static str,
    /// Whether it is the host's own client.
    pub is_local: bool,
    /// Its ticket, if the server demands tickets.
    pub ticket: Option<Ticket>,
    /// Its [`join_data`](super::ClientConfig::join_data), which nobody vouches for.
    pub join_data: Vec<u8>,
}
