//! netcore on a `laminar::Socket` that the game owns and polls.

use std::net::SocketAddr;

use crossbeam_channel::{Receiver, Sender};
use laminar::{Packet, SocketEvent};
use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};

use crate::codec::{datagram_in, is_netcore, wrap};
use crate::config::DEFAULT_DESCRIPTION;

/// How many packets may wait in each direction.
const MAX_WAITING_PACKETS: usize = 16_384;

/// Picks netcore's packets out of the events of the game's `laminar::Socket`.
///
/// Up to 16,384 packets wait in each direction, for the service and for the socket's next poll.
/// Further ones are dropped. Datagrams hold 1,191 bytes. The [crate's page](crate) has an example.
#[derive(Clone, Debug)]
pub struct LaminarBridge {
    to_socket: Sender<Packet>,
    to_service: Sender<Packet>,
    from_socket: Receiver<Packet>,
    /// `None` on a server.
    server: Option<SocketAddr>,
}

impl LaminarBridge {
    /// A server's bridge, given its socket's `get_packet_sender()`.
    pub fn server(packet_sender: Sender<Packet>) -> Self {
        let (to_service, from_socket) = crossbeam_channel::bounded(MAX_WAITING_PACKETS);
        Self { to_socket: packet_sender, to_service, from_socket, server: None }
    }

    /// A client's bridge to `server`, given its socket's `get_packet_sender()`.
    pub fn client(packet_sender: Sender<Packet>, server: SocketAddr) -> Self {
        Self { server: Some(server), ..Self::server(packet_sender) }
    }

    /// The transport to start the service with. Make a new one for each start, and use one at a time.
    pub fn transport(&self) -> BridgeTransport {
        self.from_socket.try_iter().for_each(drop);
        BridgeTransport { bridge: self.clone(), latest: None, socket_is_gone: false }
    }

    /// Keeps `event` if it is a packet of netcore's, and returns it if it is the game's.
    ///
    /// laminar's timeouts are the game's: netcore has its own, and outlives a dropped connection.
    #[must_use = "the event may be the game's own"]
    pub fn filter(&self, event: SocketEvent) -> Option<SocketEvent> {
        match event {
            SocketEvent::Packet(packet) if is_netcore(&packet) => {
                if self.server.is_none_or(|server| server == packet.addr()) {
                    _ = self.to_service.try_send(packet);
                }
                None
            }
            own => Some(own),
        }
    }
}

/// The service's side of a [`LaminarBridge`]. It fails once it finds that the socket is gone.
#[derive(Debug)]
pub struct BridgeTransport {
    bridge: LaminarBridge,
    /// Owns the datagram that was last handed out.
    latest: Option<Packet>,
    socket_is_gone: bool,
}

impl Transport for BridgeTransport {
    fn description(&self) -> Description {
        DEFAULT_DESCRIPTION
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.latest = self.bridge.from_socket.try_recv().ok();
        Ok(self.latest.as_ref().map(|packet| Arrival::Datagram {
            from: self.bridge.server.map_or(Peer::Address(packet.addr()), |_| Peer::Server),
            bytes: datagram_in(packet),
        }))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        let LaminarBridge { to_socket, server, .. } = &self.bridge;
        if let (Peer::Server, Some(to)) | (Peer::Address(to), None) = (to, *server)
            && datagram.len() <= DEFAULT_DESCRIPTION.max_datagram_bytes
            && to_socket.len() < MAX_WAITING_PACKETS
        {
            self.socket_is_gone |= to_socket.send(wrap(to, datagram)).is_err();
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        if self.socket_is_gone {
            return Err(TransportError::new("the game has dropped its laminar socket"));
        }
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}
}
