//! The server's end: one socket for every client.

use std::fmt::Debug;
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::PlainSocket;

use crate::port::Port;
use crate::{GameTraffic, LaminarConfig, LaminarError};

/// A server's laminar transport. Its clients are [`Peer::Address`]es.
///
/// It queues nothing: a datagram goes out in `send`, or is dropped if the system's buffer is full.
#[derive(Debug)]
pub struct LaminarServer(Port);

impl LaminarServer {
    /// Listens on `address`, such as `"0.0.0.0:7777"`. Port 0 lets the system pick.
    ///
    /// A host name is resolved here, which may block.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, LaminarError> {
        Self::bind_with(address, LaminarConfig::default())
    }

    /// Like [`bind`](Self::bind), with other settings.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: LaminarConfig,
    ) -> Result<Self, LaminarError> {
        Port::new(PlainSocket::listen(address)?, config).map(Self)
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.local_addr()
    }

    /// The game's own laminar packets on this socket.
    pub fn game_traffic(&mut self) -> &mut GameTraffic {
        &mut self.0.game_traffic
    }
}

impl Transport for LaminarServer {
    fn description(&self) -> Description {
        self.0.description
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let received = self.0.receive(|_| true)?;
        Ok(received.map(|(from, bytes)| Arrival::Datagram { from: Peer::Address(from), bytes }))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if let Peer::Address(to) = to {
            self.0.send(to, datagram);
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.0.game_traffic.update();
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}
}
