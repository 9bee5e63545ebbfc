//! The standard library's sockets, and tungstenite on one.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Bytes, Message, WebSocket};

use super::ready;
use crate::pair::{End, MESSAGE, Pair};
use crate::{ANY_PORT, Result};

const READ_BUFFER_BYTES: usize = 16 * 1024;

/// A system call for each datagram.
pub(crate) fn udp() -> Result<Pair> {
    let (server, client) = (UdpSocket::bind(ANY_PORT)?, UdpSocket::bind(ANY_PORT)?);
    for (socket, other) in [(&server, &client), (&client, &server)] {
        socket.connect(other.local_addr()?)?;
        socket.set_nonblocking(true)?;
    }
    Pair::connect(server, client)
}

impl End for UdpSocket {
    fn send(&mut self) -> Result<bool> {
        Ok(ready(UdpSocket::send(self, &MESSAGE))?.is_some())
    }

    fn flush(&mut self) -> Result {
        Ok(())
    }

    fn receive(&mut self) -> Result<usize> {
        let (mut buffer, mut total_bytes) = ([0; MESSAGE.len() + 1], 0);
        while let Some(length) = ready(self.recv(&mut buffer))? {
            total_bytes += length;
        }
        Ok(total_bytes)
    }
}

fn streams() -> Result<[TcpStream; 2]> {
    let listener = TcpListener::bind(ANY_PORT)?;
    let client = TcpStream::connect(listener.local_addr()?)?;
    let streams = [listener.accept()?.0, client];
    for stream in &streams {
        stream.set_nodelay(true)?;
        stream.set_nonblocking(true)?;
    }
    Ok(streams)
}

/// One write for each flush, and no framing at all.
pub(crate) fn tcp() -> Result<Pair> {
    let [server, client] = streams()?.map(|stream| Tcp {
        stream,
        queued: Vec::new(),
        buffer: vec![0; READ_BUFFER_BYTES],
    });
    Pair::connect(server, client)
}

struct Tcp {
    stream: TcpStream,
    queued: Vec<u8>,
    buffer: Vec<u8>,
}

impl End for Tcp {
    fn send(&mut self) -> Result<bool> {
        self.queued.extend_from_slice(&MESSAGE);
        Ok(true)
    }

    fn flush(&mut self) -> Result {
        if !self.queued.is_empty() {
            let written_bytes = ready(self.stream.write(&self.queued))?;
            self.queued.drain(..written_bytes.unwrap_or(0));
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<usize> {
        let mut total_bytes = 0;
        while let Some(length @ 1..) = ready(self.stream.read(&mut self.buffer))? {
            total_bytes += length;
        }
        Ok(total_bytes)
    }
}

/// It leaves out the HTTP handshake, which would not be measured.
pub(crate) fn websocket() -> Result<Pair> {
    let [server, client] = streams()?;
    // tungstenite clears its buffer for each read, so the default of 128 KiB would slow it.
    let config = Some(WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES));
    Pair::connect(
        WebSocket::from_raw_socket(server, Role::Server, config),
        WebSocket::from_raw_socket(client, Role::Client, config),
    )
}

impl End for WebSocket<TcpStream> {
    fn send(&mut self) -> Result<bool> {
        self.write(Message::Binary(Bytes::from_static(&MESSAGE)))?;
        Ok(true)
    }

    fn flush(&mut self) -> Result {
        Ok(WebSocket::flush(self)?)
    }

    fn receive(&mut self) -> Result<usize> {
        let mut total_bytes = 0;
        loop {
            match self.read() {
                Ok(message) => total_bytes += message.len(),
                Err(tungstenite::Error::Io(error)) => {
                    return Ok(ready(Err(error))?.unwrap_or(total_bytes));
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}
