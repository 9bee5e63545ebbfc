//! The adapters, with their default settings, called as the core calls them.

use std::hint::black_box;

use netcore::transport::{Arrival, Peer, Transport};
use netcore_laminar::{LaminarClient, LaminarServer};
use netcore_naia::{NaiaClient, NaiaServer};
use netcore_tcp::{TcpClient, TcpServer};
use netcore_udp::{UdpClient, UdpServer};
use netcore_webrtc::{WebRtcClient, WebRtcServer};
use netcore_websocket::{WebSocketClient, WebSocketServer};

use crate::pair::{End, MESSAGE, Pair};
use crate::{ANY_PORT, Result};

pub(crate) fn udp() -> Result<Pair> {
    let server = UdpServer::bind(ANY_PORT)?;
    pair(UdpClient::connect(server.local_addr())?, server)
}

pub(crate) fn tcp() -> Result<Pair> {
    let server = TcpServer::bind(ANY_PORT)?;
    pair(TcpClient::connect(server.local_addr())?, server)
}

pub(crate) fn websocket() -> Result<Pair> {
    let server = WebSocketServer::bind(ANY_PORT)?;
    pair(WebSocketClient::connect(&format!("ws://{}", server.local_addr()))?, server)
}

pub(crate) fn laminar() -> Result<Pair> {
    let server = LaminarServer::bind(ANY_PORT)?;
    pair(LaminarClient::connect(server.local_addr())?, server)
}

pub(crate) fn naia() -> Result<Pair> {
    let server = NaiaServer::bind(ANY_PORT)?;
    pair(NaiaClient::connect(server.local_addr())?, server)
}

pub(crate) fn webrtc() -> Result<Pair> {
    let server = WebRtcServer::bind(ANY_PORT)?;
    pair(WebRtcClient::connect(server.local_addr())?, server)
}

fn pair(client: impl Transport, server: impl Transport) -> Result<Pair> {
    Pair::connect(Adapted::new(server), Adapted::new(client))
}

struct Adapted<T> {
    transport: T,
    /// Whoever was last heard, which a server has done before it sends.
    peer: Peer,
    began: std::time::Instant,
    now: netcore::Instant,
}

impl<T> Adapted<T> {
    fn new(transport: T) -> Self {
        let (began, now) = (std::time::Instant::now(), netcore::Instant::ZERO);
        Self { transport, peer: Peer::Server, began, now }
    }
}

impl<T: Transport> End for Adapted<T> {
    fn send(&mut self) -> Result<bool> {
        let has_room = self.transport.send_capacity_bytes(self.peer) > 0;
        if has_room {
            self.transport.send(self.now, self.peer, &MESSAGE);
        }
        Ok(has_room)
    }

    fn flush(&mut self) -> Result {
        Ok(self.transport.flush(self.now)?)
    }

    fn receive(&mut self) -> Result<usize> {
        self.now = self.began.elapsed().into();
        let mut total_bytes = 0;
        while let Some(arrival) = self.transport.receive(self.now)? {
            let Arrival::Datagram { from, bytes } = arrival else {
                return Err("the connection ended".into());
            };
            self.peer = from;
            total_bytes += black_box(bytes).len();
        }
        Ok(total_bytes)
    }
}
