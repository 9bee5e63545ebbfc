//! The client's socket, as naia sees it.

use std::fmt::Debug;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use naia_client::transport::{
    IdentityReceiver, IdentityReceiverResult, PacketReceiver, PacketSender, RecvError, SendError,
    ServerAddr, Socket,
};
use naia_shared::handshake::HandshakeHeader;
use netcore_socket::PlainSocket;

use super::frame::{self, BUFFER_BYTES, Body, Cookie, Frame, SessionId};
use super::{Failure, MAX_READS_PER_PASS, packet, random};
use crate::{NaiaConfig, NaiaError};

const KNOCK_INTERVAL: Duration = Duration::from_millis(100);
/// The HTTP status that naia reports as a rejection.
const UNAUTHORIZED: u16 = 401;
/// One that it reports as an error.
const NOT_IMPLEMENTED: u16 = 501;

/// A UDP socket for `naia_client::Client::connect`, to a server with a [`ServerSocket`](crate::ServerSocket).
///
/// It writes to that server alone, and asks to be let in until it has an answer. It carries naia's
/// auth message. It has no HTTP, so with auth headers naia reports error 501.
/// The [crate's page](crate) has an example.
#[derive(Debug)]
pub struct ClientSocket {
    socket: PlainSocket,
    server: SocketAddr,
    session: SessionId,
    failure: Failure,
}

impl ClientSocket {
    /// Opens a socket to the server at `address`. It sends nothing yet. A host name is resolved here.
    pub fn connect(address: impl ToSocketAddrs + Debug) -> Result<Self, NaiaError> {
        Self::connect_with(address, NaiaConfig::default())
    }

    /// Like [`connect`](Self::connect), from the configured client address.
    pub fn connect_with(
        address: impl ToSocketAddrs + Debug,
        config: NaiaConfig,
    ) -> Result<Self, NaiaError> {
        config.check()?;
        let (socket, server) = PlainSocket::toward(address, config.client_address)?;
        Ok(Self { socket, server, session: random()?, failure: Failure::default() })
    }

    /// The address that it sends from.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.local_addr()
    }

    /// The server's address.
    pub fn server_addr(&self) -> SocketAddr {
        self.server
    }

    pub(crate) fn failure(&self) -> Failure {
        self.failure.clone()
    }

    fn send(&self, body: Body<'_>) {
        frame::send(&self.socket, self.server, self.session, body);
    }

    /// Reads one datagram. The inner `None` is one that is not from this session's server.
    fn read<'a>(&self, buffer: &'a mut [u8; BUFFER_BYTES]) -> Option<Option<Body<'a>>> {
        let (bytes, from) = self.failure.catch(self.socket.receive(buffer))?;
        let is_ours = |frame: &Frame| from == self.server && frame.session == self.session;
        Some(Frame::parse(bytes).filter(is_ours).map(|frame| frame.body))
    }

    /// `auth` is `None` for a request that this socket cannot carry.
    fn split(self, auth: Option<Vec<u8>>) -> Parts {
        let socket = Arc::new(self);
        let knocker = Knocker { socket: socket.clone(), auth, cookie: [0; _], knocked_at: None };
        let line =
            Box::new(Line { socket, received: Vec::new(), reads_in_pass: 0, is_over: false });
        (Box::new(knocker), line.clone(), line)
    }
}

type Parts = (Box<dyn IdentityReceiver>, Box<dyn PacketSender>, Box<dyn PacketReceiver>);
type Headers = Vec<(String, String)>;

impl Socket for ClientSocket {
    fn connect(self: Box<Self>) -> Parts {
        self.split(Some(Vec::new()))
    }

    fn connect_with_auth(self: Box<Self>, auth: Vec<u8>) -> Parts {
        self.split(Some(auth))
    }

    fn connect_with_auth_headers(self: Box<Self>, headers: Headers) -> Parts {
        self.connect_with_auth_and_headers(Vec::new(), headers)
    }

    fn connect_with_auth_and_headers(self: Box<Self>, auth: Vec<u8>, headers: Headers) -> Parts {
        self.split(headers.is_empty().then_some(auth))
    }
}

impl From<ClientSocket> for Box<dyn Socket> {
    fn from(socket: ClientSocket) -> Self {
        Box::new(socket)
    }
}

/// Fetches the identity token. naia polls it until it has an answer, and reads no packet before.
#[derive(Clone)]
struct Knocker {
    socket: Arc<ClientSocket>,
    auth: Option<Vec<u8>>,
    cookie: Cookie,
    knocked_at: Option<Instant>,
}

impl IdentityReceiver for Knocker {
    fn receive(&mut self) -> IdentityReceiverResult {
        let Some(auth) = &self.auth else {
            return IdentityReceiverResult::ErrorResponseCode(NOT_IMPLEMENTED);
        };
        let mut buffer = [0; BUFFER_BYTES];
        for _ in 0..MAX_READS_PER_PASS {
            match self.socket.read(&mut buffer) {
                None => break,
                Some(Some(Body::Challenge(cookie))) => {
                    (self.cookie, self.knocked_at) = (*cookie, None)
                }
                Some(Some(Body::Admit { token })) => {
                    return IdentityReceiverResult::Success(token.into());
                }
                Some(Some(Body::Refuse)) => {
                    return IdentityReceiverResult::ErrorResponseCode(UNAUTHORIZED);
                }
                Some(_) => {}
            }
        }
        if self.knocked_at.is_none_or(|then| then.elapsed() >= KNOCK_INTERVAL) {
            self.knocked_at = Some(Instant::now());
            self.socket.send(Body::Knock { cookie: &self.cookie, auth });
        }
        IdentityReceiverResult::Waiting
    }
}

/// Carries naia's packets.
#[derive(Clone)]
struct Line {
    socket: Arc<ClientSocket>,
    received: Vec<u8>,
    reads_in_pass: usize,
    /// The server has let go. naia hears in the next pass, or it would drop this one's messages.
    is_over: bool,
}

impl PacketSender for Line {
    fn send(&self, packet: &[u8]) -> Result<(), SendError> {
        self.socket.send(Body::Packet(packet));
        Ok(())
    }

    fn server_addr(&self) -> ServerAddr {
        ServerAddr::Found(self.socket.server)
    }
}

impl PacketReceiver for Line {
    fn receive(&mut self) -> Result<Option<&[u8]>, RecvError> {
        if self.is_over && self.reads_in_pass == 0 {
            self.reads_in_pass = MAX_READS_PER_PASS;
            self.received = packet::handshake(HandshakeHeader::Disconnect, None).into();
            return Ok(Some(&self.received));
        }
        let mut buffer = [0; BUFFER_BYTES];
        while self.reads_in_pass < MAX_READS_PER_PASS {
            self.reads_in_pass += 1;
            match self.socket.read(&mut buffer) {
                None => break,
                Some(Some(Body::Packet(packet))) if !packet::is_disconnect(packet) => {
                    packet.clone_into(&mut self.received);
                    return Ok(Some(&self.received));
                }
                Some(Some(Body::Packet(_) | Body::Refuse)) => self.is_over = true,
                Some(_) => {}
            }
        }
        self.reads_in_pass = 0;
        Ok(None)
    }

    fn server_addr(&self) -> ServerAddr {
        PacketSender::server_addr(self)
    }
}
