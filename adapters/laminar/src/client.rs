//! The client's end.

use std::fmt::Debug;
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::PlainSocket;

use crate::port::Port;
use crate::{GameTraffic, LaminarConfig, LaminarError};

/// A client's laminar transport. Its only peer is [`Peer::Server`].
///
/// It skips netcore datagrams from anyone else, and queues nothing. A closed port counts as silence.
#[derive(Debug)]
pub struct LaminarClient {
    port: Port,
    server: SocketAddr,
}

impl LaminarClient {
    /// Makes a transport to the server at `address`, such as `"localhost:7777"`. It sends nothing yet.
    ///
    /// A host name is resolved here, which may block.
    pub fn connect(address: impl ToSocketAddrs + Debug) -> Result<Self, LaminarError> {
        Self::connect_with(address, LaminarConfig::default())
    }

    /// Like [`connect`](Self::connect), with other settings.
    pub fn connect_with(
        address: impl ToSocketAddrs + Debug,
        config: LaminarConfig,
    ) -> Result<Self, LaminarError> {
        let (socket, server) = PlainSocket::toward(address, config.client_address)?;
        Ok(Self { port: Port::new(socket, config)?, server })
    }

    /// The server's address.
    pub fn server_addr(&self) -> SocketAddr {
        self.server
    }

    /// The address that it sends from.
    pub fn local_addr(&self) -> SocketAddr {
        self.port.local_addr()
    }

    /// The game's own laminar packets on this socket, which may be for other peers than the server.
    pub fn game_traffic(&mut self) -> &mut GameTraffic {
        &mut self.port.game_traffic
    }
}

impl Transport for LaminarClient {
    fn description(&self) -> Description {
        self.port.description
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let received = self.port.receive(|from| from == self.server)?;
        Ok(received.map(|(_, bytes)| Arrival::Datagram { from: Peer::Server, bytes }))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if to == Peer::Server {
            self.port.send(self.server, datagram);
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.game_traffic().update();
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}
}
