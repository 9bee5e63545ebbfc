//! A game that polls a stock laminar socket, with netcore bridged onto it.

use std::net::SocketAddr;

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_laminar::laminar::{Socket, SocketEvent};
use netcore_laminar::{BridgeTransport, LaminarBridge};

pub(crate) struct Game {
    pub(crate) socket: Socket,
    pub(crate) own_payloads: Vec<Vec<u8>>,
    bridge: LaminarBridge,
    transport: BridgeTransport,
}

impl Game {
    pub(crate) fn server() -> Self {
        let socket = Socket::bind_any().unwrap();
        Self::new(LaminarBridge::server(socket.get_packet_sender()), socket)
    }

    pub(crate) fn client(server: SocketAddr, from: Option<SocketAddr>) -> Self {
        let socket = from.map_or_else(Socket::bind_any, Socket::bind).unwrap();
        Self::new(LaminarBridge::client(socket.get_packet_sender(), server), socket)
    }

    pub(crate) fn local_addr(&self) -> SocketAddr {
        self.socket.local_addr().unwrap()
    }

    fn new(bridge: LaminarBridge, socket: Socket) -> Self {
        Self { socket, own_payloads: Vec::new(), transport: bridge.transport(), bridge }
    }

    fn poll(&mut self) {
        self.socket.manual_poll(std::time::Instant::now());
        while let Some(event) = self.socket.recv() {
            if let Some(SocketEvent::Packet(own)) = self.bridge.filter(event) {
                self.own_payloads.push(own.payload().to_vec());
            }
        }
    }
}

impl Transport for Game {
    fn description(&self) -> Description {
        self.transport.description()
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.poll();
        self.transport.receive(now)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        self.transport.send(now, to, datagram);
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.poll();
        self.transport.flush(now)
    }

    fn close(&mut self, peer: Peer) {
        self.transport.close(peer);
    }
}
