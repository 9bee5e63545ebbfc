//! Two stock laminar sockets, with unreliable packets.

use std::net::SocketAddr;
use std::time::Instant;

use netcore_laminar::laminar::{Packet, Socket, SocketEvent};

use crate::pair::{End, MESSAGE, Pair};
use crate::{ANY_PORT, Result};

pub(crate) fn laminar() -> Result<Pair> {
    let (server, client) = (Socket::bind(ANY_PORT)?, Socket::bind(ANY_PORT)?);
    let (server_address, client_address) = (server.local_addr()?, client.local_addr()?);
    Pair::connect(
        Laminar { socket: server, peer: client_address },
        Laminar { socket: client, peer: server_address },
    )
}

struct Laminar {
    socket: Socket,
    peer: SocketAddr,
}

impl End for Laminar {
    fn send(&mut self) -> Result<bool> {
        self.socket.send(Packet::unreliable(self.peer, MESSAGE.to_vec()))?;
        Ok(true)
    }

    fn flush(&mut self) -> Result {
        self.socket.manual_poll(Instant::now());
        Ok(())
    }

    fn receive(&mut self) -> Result<usize> {
        self.socket.manual_poll(Instant::now());
        let lengths = std::iter::from_fn(|| self.socket.recv()).map(|event| match event {
            SocketEvent::Packet(packet) => packet.payload().len(),
            _ => 0,
        });
        Ok(lengths.sum())
    }
}
