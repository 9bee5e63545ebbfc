//! The two ends, with length prefixes as their framing.

use std::fmt::Debug;
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::transport::Description;

use crate::framed::{FramedClient, FramedServer, Framer};
use crate::{LengthPrefix, TcpConfig, TcpError, forward_transport};

/// A server's TCP transport. Its clients are [`Peer::Address`](netcore::transport::Peer::Address)es.
///
/// Dropping it hands what is queued to the system, which goes on sending it.
#[derive(Debug)]
pub struct TcpServer(FramedServer);

impl TcpServer {
    /// Listens on `address`, such as `"0.0.0.0:7777"`. Port 0 lets the system pick.
    ///
    /// A host name is resolved here, which may block, and the first of its addresses that this
    /// machine has is used.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, TcpError> {
        Self::bind_with(address, TcpConfig::default())
    }

    /// Like [`bind`](Self::bind), with other settings.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: TcpConfig,
    ) -> Result<Self, TcpError> {
        FramedServer::bind(address, config, framer(config)).map(Self)
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.local_addr()
    }

    /// How many connections it holds, those that are opening or closing included.
    pub fn peer_count(&self) -> usize {
        self.0.peer_count()
    }
}

/// A client's TCP transport. Its only peer is [`Peer::Server`](netcore::transport::Peer::Server).
///
/// Dropping it hands what is queued to the system, which goes on sending it.
#[derive(Debug)]
pub struct TcpClient(FramedClient);

impl TcpClient {
    /// Begins to connect to `address`, such as `"localhost:7777"`, and does not wait.
    ///
    /// A host name is resolved here, which may block, and its addresses are tried in turn. What is
    /// sent meanwhile waits. If none answers, `receive` reports the server as closed.
    pub fn connect(address: impl ToSocketAddrs + Debug) -> Result<Self, TcpError> {
        Self::connect_with(address, TcpConfig::default())
    }

    /// Like [`connect`](Self::connect), with other settings.
    pub fn connect_with(
        address: impl ToSocketAddrs + Debug,
        config: TcpConfig,
    ) -> Result<Self, TcpError> {
        FramedClient::connect(address, config, framer(config)).map(Self)
    }

    /// The address that it connects from, until the connection has failed or ended.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.0.local_addr()
    }
}

forward_transport!(TcpServer);
forward_transport!(TcpClient);

fn framer(config: TcpConfig) -> Framer {
    let bytes = config.max_datagram_bytes;
    Framer::new(Description::new("tcp", bytes), move || Ok(Box::new(LengthPrefix::new(bytes))))
}
