//! The opening handshake, then one binary message for each datagram.

use std::io::{self, ErrorKind};

use bytes::BytesMut;
use netcore_tcp::framed::Framing;
use tungstenite::handshake::server::NoCallback;
use tungstenite::handshake::{HandshakeRole, MidHandshake};
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tungstenite::{ClientHandshake, Error, HandshakeError, Message, ServerHandshake, WebSocket};

use crate::pipe::Pipe;

/// Input moves in steps of this size, which keeps each connection's buffers small.
const STEP_BYTES: usize = 4 << 10;
const MAX_HANDSHAKE_BYTES: usize = 16 << 10;
const BAD_REQUEST: &[u8] =
    b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/// The [`Framing`] of the WebSocket transport, without TLS.
#[derive(Debug)]
pub struct WebSocketFraming {
    phase: Phase,
    pipe: Pipe,
    handshake_bytes: usize,
    /// Lent to each outgoing message, and reclaimed without allocating once that is written.
    payload: BytesMut,
    close_code: CloseCode,
}

#[derive(Debug)]
enum Phase {
    Accepting(Box<MidHandshake<ServerHandshake<Pipe, NoCallback>>>),
    Requesting(Box<MidHandshake<ClientHandshake<Pipe>>>),
    Open(Box<WebSocket<Pipe>>),
    Failed,
}

impl WebSocketFraming {
    /// A server's side of one connection. It accepts any path and any origin.
    pub fn server(max_datagram_bytes: usize) -> Self {
        let pipe = Pipe::default();
        let handshake =
            ServerHandshake::start(pipe.clone(), NoCallback, limits(max_datagram_bytes));
        Self::new(Phase::Accepting(Box::new(handshake)), pipe)
    }

    /// A client's side of one connection to `url`.
    pub fn client(url: &str, max_datagram_bytes: usize) -> io::Result<Self> {
        let pipe = Pipe::default();
        let request = tungstenite::client::IntoClientRequest::into_client_request(url);
        let request = request.map_err(violation)?;
        let handshake = ClientHandshake::start(pipe.clone(), request, limits(max_datagram_bytes));
        Ok(Self::new(Phase::Requesting(Box::new(handshake.map_err(violation)?)), pipe))
    }

    fn new(phase: Phase, pipe: Pipe) -> Self {
        let (payload, close_code) = (BytesMut::new(), CloseCode::Normal);
        Self { phase, pipe, handshake_bytes: 0, payload, close_code }
    }

    fn continue_handshake(&mut self) -> io::Result<()> {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Failed) {
            Phase::Accepting(handshake) => {
                let next = resume(*handshake, Phase::Accepting, |socket| socket);
                next.inspect_err(|_| self.pipe.buffers().outgoing.extend(BAD_REQUEST))?
            }
            Phase::Requesting(handshake) => resume(*handshake, Phase::Requesting, |done| done.0)?,
            phase @ Phase::Open(_) => phase,
            Phase::Failed => return Err(ErrorKind::NotConnected.into()),
        };
        if !self.is_open() && self.handshake_bytes > MAX_HANDSHAKE_BYTES {
            return Err(violation("the opening handshake is longer than 16 KiB"));
        }
        Ok(())
    }

    /// Whether what is in the pipe gave a datagram.
    fn next_message(&mut self, datagram: &mut Vec<u8>) -> io::Result<bool> {
        if !self.is_open() {
            self.continue_handshake()?;
        }
        let Phase::Open(socket) = &mut self.phase else { return Ok(false) };
        let (close_code, error) = loop {
            match socket.read() {
                Ok(Message::Binary(bytes)) => {
                    datagram.clear();
                    datagram.extend_from_slice(&bytes);
                    return Ok(true);
                }
                Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                Ok(Message::Close(_)) => return Err(ErrorKind::ConnectionAborted.into()),
                Ok(Message::Text(_)) => {
                    break (CloseCode::Unsupported, violation("a text message"));
                }
                Err(error @ Error::Capacity(_)) => break (CloseCode::Size, violation(error)),
                Err(error) => break (CloseCode::Protocol, violation(error)),
            }
        };
        self.close_code = close_code;
        Err(error)
    }

    fn take_output(&self, output: &mut Vec<u8>) {
        output.append(&mut self.pipe.buffers().outgoing);
    }
}

impl Framing for WebSocketFraming {
    fn decode(
        &mut self,
        input: &mut &[u8],
        datagram: &mut Vec<u8>,
        output: &mut Vec<u8>,
    ) -> io::Result<bool> {
        loop {
            let found = self.next_message(datagram);
            self.take_output(output);
            if !matches!(found, Ok(false)) || input.is_empty() {
                return found;
            }
            let (step, rest) = input.split_at(input.len().min(STEP_BYTES));
            self.pipe.buffers().incoming.extend(step);
            self.handshake_bytes = self.handshake_bytes.saturating_add(step.len());
            *input = rest;
        }
    }

    fn encode(&mut self, datagram: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
        let Phase::Open(socket) = &mut self.phase else {
            return Err(ErrorKind::NotConnected.into());
        };
        self.payload.extend_from_slice(datagram);
        let sent = socket.write(Message::Binary(self.payload.split().freeze()));
        self.take_output(output);
        sent.map_err(io::Error::other)
    }

    fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open(_))
    }

    fn end(&mut self, output: &mut Vec<u8>) {
        if let Phase::Open(socket) = &mut self.phase {
            // If the peer closed first, this sends the answer, and reports that as an error.
            let _ = socket.close(Some(CloseFrame { code: self.close_code, reason: "".into() }));
        }
        self.take_output(output);
    }
}

fn resume<R: HandshakeRole>(
    handshake: MidHandshake<R>,
    pending: fn(Box<MidHandshake<R>>) -> Phase,
    socket_of: fn(R::FinalResult) -> WebSocket<Pipe>,
) -> io::Result<Phase> {
    match handshake.handshake() {
        Ok(done) => Ok(Phase::Open(Box::new(socket_of(done)))),
        Err(HandshakeError::Interrupted(handshake)) => Ok(pending(Box::new(handshake))),
        Err(HandshakeError::Failure(error)) => Err(violation(error)),
    }
}

fn limits(max_datagram_bytes: usize) -> Option<WebSocketConfig> {
    let config = WebSocketConfig::default().read_buffer_size(STEP_BYTES).write_buffer_size(0);
    Some(config.max_message_size(Some(max_datagram_bytes)).max_frame_size(Some(max_datagram_bytes)))
}

fn violation(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("WebSocket: {cause}"))
}
