//! A non-blocking TCP stream that carries one message each way.

use std::io::ErrorKind::{NotConnected, WouldBlock};
use std::io::{self, Read, Write};
use std::net::TcpStream;

use super::http::{MAX_BODY_BYTES, MAX_HEAD_BYTES};

const MAX_MESSAGE_BYTES: usize = MAX_HEAD_BYTES + MAX_BODY_BYTES;

pub(super) struct Stream {
    pub(super) socket: TcpStream,
    pub(super) incoming: Vec<u8>,
    pub(super) outgoing: Vec<u8>,
}

impl Stream {
    pub(super) fn new(socket: TcpStream) -> Self {
        Self { socket, incoming: Vec::new(), outgoing: Vec::new() }
    }

    /// Reads what has arrived, up to the largest message, and says whether more can follow.
    pub(super) fn read(&mut self) -> bool {
        let room_bytes = MAX_MESSAGE_BYTES - self.incoming.len();
        match (&self.socket).take(room_bytes as u64).read_to_end(&mut self.incoming) {
            Ok(read_bytes) => read_bytes == room_bytes,
            Err(error) => error.kind() == WouldBlock,
        }
    }

    /// Writes what the system will take, and says whether that was everything.
    pub(super) fn write(&mut self) -> io::Result<bool> {
        if !self.outgoing.is_empty() {
            match self.socket.write(&self.outgoing) {
                Ok(written_bytes) => drop(self.outgoing.drain(..written_bytes)),
                // Windows may name the peer of a socket that is still connecting.
                Err(error) if [WouldBlock, NotConnected].contains(&error.kind()) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.outgoing.is_empty())
    }
}
