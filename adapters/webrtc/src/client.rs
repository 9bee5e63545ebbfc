//! The client's end, for a game that runs outside a browser.

use std::fmt::{self, Debug};
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::{local_toward, reachable, resolve};
use rtc::peer_connection::RTCPeerConnection;

use crate::clock::Clock;
use crate::inbox::Inbox;
use crate::sdp::Sdp;
use crate::session::{DESCRIPTION, Identity, Io, Session, accept_answer};
use crate::signalling::{Fetch, Fetched};
use crate::socket::{PACKETS_PER_ROUND, Socket};
use crate::{WebRtcConfig, WebRtcCounters, WebRtcError};

/// A native client's WebRTC transport. Its only peer is [`Peer::Server`].
///
/// Datagrams are dropped until the channel [is open](Self::is_open); the core repeats its request.
/// A server that is not there, or not in time, gives [`Arrival::Closed`]. One that refuses the
/// offer gives an error with its reason. Dropping the client sends what the congestion window
/// allows, and closes the connection.
pub struct WebRtcClient {
    stage: Stage,
    inbox: Inbox,
    clock: Clock,
    began_at: std::time::Instant,
    config: WebRtcConfig,
    counters: WebRtcCounters,
}

enum Stage {
    /// Without a `fetch`, the game brings the answer.
    Offered {
        connection: Box<RTCPeerConnection>,
        fetch: Option<Fetch>,
    },
    Answered {
        session: Box<Session>,
        socket: Socket,
        server: SocketAddr,
    },
    Failed,
}

impl WebRtcClient {
    /// Makes a transport to the server whose signalling address is `address`, such as
    /// `"localhost:7777"`. It sends nothing yet.
    ///
    /// A host name is resolved here, which may block, and its addresses are tried in turn.
    pub fn connect(address: impl ToSocketAddrs + Debug) -> Result<Self, WebRtcError> {
        Self::connect_with(address, WebRtcConfig::default())
    }

    /// Like [`connect`](Self::connect), with other settings.
    pub fn connect_with(
        address: impl ToSocketAddrs + Debug,
        config: WebRtcConfig,
    ) -> Result<Self, WebRtcError> {
        let addresses: Vec<_> = resolve(address)?.into_iter().map(reachable).collect();
        let (mut client, offer) = Self::offer(config)?;
        if let Stage::Offered { fetch, .. } = &mut client.stage {
            *fetch = Some(Fetch::new(addresses, offer));
        }
        Ok(client)
    }

    /// Makes a transport and its SDP offer, for a game that does its own signalling.
    ///
    /// Take the offer to [`WebRtcServer::answer`](crate::WebRtcServer::answer), and bring what that
    /// returns to [`accept_answer`](Self::accept_answer), before or after the core is started.
    pub fn offer(config: WebRtcConfig) -> Result<(Self, String), WebRtcError> {
        let clock = Clock::new();
        let (connection, offer) =
            Identity::generate()?.offer(clock.now()).map_err(WebRtcError::backend)?;
        let client = Self {
            stage: Stage::Offered { connection: Box::new(connection), fetch: None },
            inbox: Inbox::default(),
            began_at: clock.now(),
            clock,
            config,
            counters: WebRtcCounters::default(),
        };
        Ok((client, offer.to_string()))
    }

    /// Takes the server's answer to the [`offer`](Self::offer). After a malformed one, the client
    /// is still waiting.
    pub fn accept_answer(&mut self, answer: &str) -> Result<(), WebRtcError> {
        match self.stage {
            Stage::Offered { fetch: None, .. } => self.start_session(answer),
            _ => Err(WebRtcError::UnexpectedAnswer),
        }
    }

    /// Whether the data channel is open.
    pub fn is_open(&self) -> bool {
        matches!(&self.stage, Stage::Answered { session, .. } if session.is_open())
    }

    /// The server's UDP address, once its answer has named it.
    pub fn server_addr(&self) -> Option<SocketAddr> {
        if let Stage::Answered { server, .. } = self.stage { Some(server) } else { None }
    }

    /// The address of the UDP socket, which is opened when the answer comes.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.socket().map(|socket| socket.local_address)
    }

    /// What it has sent and received.
    pub fn counters(&self) -> WebRtcCounters {
        WebRtcCounters {
            received_datagrams: self.inbox.received_datagrams,
            unsent_packets: self.socket().map_or(0, |socket| socket.unsent_packets),
            ..self.counters
        }
    }

    fn socket(&self) -> Option<&Socket> {
        if let Stage::Answered { socket, .. } = &self.stage { Some(socket) } else { None }
    }

    fn session(&mut self) -> Option<(&mut Session, Io<'_>)> {
        let Stage::Answered { session, socket, .. } = &mut self.stage else { return None };
        Some((session, Io { socket, inbox: &mut self.inbox }))
    }

    fn start_session(&mut self, answer: &str) -> Result<(), WebRtcError> {
        let (answer, server) = Sdp::parse_answer(answer).map_err(WebRtcError::Description)?;
        let socket = Socket::open(self.config.client_address.unwrap_or(local_toward(server)))?;
        let Stage::Offered { mut connection, .. } =
            std::mem::replace(&mut self.stage, Stage::Failed)
        else {
            return Err(WebRtcError::UnexpectedAnswer);
        };
        let local = socket.local_address;
        accept_answer(&mut connection, self.clock.now(), &answer, local)
            .map_err(WebRtcError::backend)?;
        let session = Session::new(*connection, Peer::Server, local, self.began_at, &self.config);
        self.stage = Stage::Answered { session: Box::new(session), socket, server };
        Ok(())
    }

    /// Waits for the answer. An error leaves the client failed.
    fn signal(&mut self) -> Result<(), WebRtcError> {
        let Stage::Offered { fetch, .. } = &mut self.stage else { return Ok(()) };
        let now = self.clock.now();
        let outcome = match fetch.as_mut().map_or(Ok(Fetched::Pending), |fetch| fetch.poll(now)) {
            Ok(Fetched::Pending) if now - self.began_at < self.config.connect_timeout => Ok(()),
            Ok(Fetched::Pending | Fetched::Unreachable) => {
                self.stage = Stage::Failed;
                self.inbox.push_closed(Peer::Server);
                Ok(())
            }
            Ok(Fetched::Answer(answer)) => self.start_session(&answer),
            Err(error) => Err(error),
        };
        outcome.inspect_err(|_| self.stage = Stage::Failed)
    }

    fn read_socket(&mut self) -> std::io::Result<()> {
        let Stage::Answered { session, socket, server } = &mut self.stage else { return Ok(()) };
        let (now, io) = (self.clock.now(), &mut Io { socket, inbox: &mut self.inbox });
        for _ in 0..PACKETS_PER_ROUND {
            if !io.inbox.is_empty() {
                return Ok(());
            }
            match io.socket.receive()? {
                Some(packet) if packet.from == *server => session.read(now, packet, io),
                Some(_) => self.counters.skipped_packets += 1,
                None => break,
            }
        }
        session.expire(now, &self.config, io);
        Ok(())
    }
}

impl Transport for WebRtcClient {
    fn description(&self) -> Description {
        DESCRIPTION
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.clock.advance(now);
        self.signal()?;
        self.read_socket()?;
        Ok(self.inbox.pop())
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        let now = self.clock.advance(now);
        let session = self.session().filter(|_| to == Peer::Server);
        let was_queued = session.is_some_and(|(session, _)| session.send(now, datagram));
        self.counters.count_send(was_queued);
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        let now = self.clock.advance(now);
        self.signal()?;
        if let Some((session, mut io)) = self.session() {
            session.flush(now, &mut io);
        }
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        let now = self.clock.now();
        if peer == Peer::Server {
            match self.session() {
                Some((session, mut io)) => session.close(now, &mut io),
                None => self.stage = Stage::Failed,
            }
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        match (&self.stage, peer) {
            (Stage::Answered { session, .. }, Peer::Server) => session.send_capacity_bytes(),
            _ => 0,
        }
    }
}

impl Drop for WebRtcClient {
    fn drop(&mut self) {
        if let Some((session, mut io)) = self.session() {
            session.end("the client stopped", &mut io);
        }
    }
}

impl Debug for WebRtcClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("WebRtcClient").field(&self.server_addr()).finish()
    }
}
