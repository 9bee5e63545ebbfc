//! The server's end: one UDP socket for every client, and a listener for their offers.

mod peers;

use std::fmt::{self, Debug};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::{SocketError, bind_first};

use self::peers::Peers;
use crate::clock::Clock;
use crate::inbox::Inbox;
use crate::sdp::{Sdp, is_unicast};
use crate::session::{DESCRIPTION, Identity, Io, Session};
use crate::signalling::Listener;
use crate::socket::{PACKETS_PER_ROUND, Socket};
use crate::{Signalling, WebRtcConfig, WebRtcCounters, WebRtcError};

/// The system picks a free UDP port, whose number may be taken for TCP.
const PORT_ATTEMPTS: usize = 16;

/// A server's WebRTC transport. Its clients are [`Peer::Handle`]s.
///
/// Dropping it sends what each channel's congestion window allows, and closes the connections.
pub struct WebRtcServer {
    socket: Socket,
    listener: Option<Listener>,
    identity: Identity,
    peers: Peers,
    inbox: Inbox,
    clock: Clock,
    packets_since_upkeep: usize,
    config: WebRtcConfig,
    counters: WebRtcCounters,
}

impl WebRtcServer {
    /// Listens on `address`, such as `"0.0.0.0:7777"`: on UDP for data, and on TCP for offers.
    /// Port 0 lets the system pick.
    ///
    /// A host name is resolved here, which may block, and the first of its addresses that this
    /// machine has is used.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, WebRtcError> {
        Self::bind_with(address, WebRtcConfig::default())
    }

    /// Like [`bind`](Self::bind), with other settings.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: WebRtcConfig,
    ) -> Result<Self, WebRtcError> {
        if config.public_address.is_some_and(|address| !is_unicast(address.ip())) {
            return Err(WebRtcError::NoPublicAddress);
        }
        let (socket, listener) = bind_first(address, |address| open(address, &config))?;
        Ok(Self {
            socket,
            listener,
            identity: Identity::generate()?,
            peers: Peers::default(),
            inbox: Inbox::default(),
            clock: Clock::new(),
            packets_since_upkeep: 0,
            config,
            counters: WebRtcCounters::default(),
        })
    }

    /// The UDP address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.local_address
    }

    /// The TCP address that takes offers, and that clients connect to. `None` if signalling is off.
    pub fn signalling_addr(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(|listener| listener.local_address)
    }

    /// The UDP address that its answers name. `None` if it listens on every address and none is set.
    pub fn public_addr(&self) -> Option<SocketAddr> {
        let local = self.local_addr();
        let mut address = self.config.public_address.unwrap_or(local);
        if address.port() == 0 {
            address.set_port(local.port());
        }
        is_unicast(address.ip()).then_some(address)
    }

    /// The address at which a client is reached, for logs and bans.
    pub fn peer_addr(&self, peer: Peer) -> Option<SocketAddr> {
        self.peers.get(handle(peer)?)?.wrote_to
    }

    /// How many peers it holds, half-open ones included.
    pub fn peer_count(&self) -> usize {
        self.peers.len()
    }

    /// What it has sent, received and refused.
    pub fn counters(&self) -> WebRtcCounters {
        WebRtcCounters {
            received_datagrams: self.inbox.received_datagrams,
            unsent_packets: self.socket.unsent_packets,
            refused_requests: self.listener.as_ref().map_or(0, |http| http.refused_requests),
            ..self.counters
        }
    }

    /// Turns a client's SDP offer into the answer, for a game that does its own signalling.
    ///
    /// The answer is complete: no candidates follow, and the client's are not needed. The caps on
    /// peers apply, but limiting each user's rate is up to the game.
    ///
    /// ```
    /// use netcore::{NetworkService, Protocol, Seed};
    /// use netcore_webrtc::{Signalling, WebRtcClient, WebRtcConfig, WebRtcServer};
    ///
    /// let config = WebRtcConfig::default().with_signalling(Signalling::Off);
    /// let mut network = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
    /// network.start_server(WebRtcServer::bind_with("127.0.0.1:0", config)?, Default::default())?;
    ///
    /// // The offer and the answer travel through the game's lobby.
    /// let (mut client, offer) = WebRtcClient::offer(WebRtcConfig::default())?;
    /// let server = network.transport_mut::<WebRtcServer>().expect("it was just started");
    /// client.accept_answer(&server.answer(&offer)?)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn answer(&mut self, offer: &str) -> Result<String, WebRtcError> {
        self.answer_at(offer, None)
    }

    fn answer_at(&mut self, offer: &str, local_ip: Option<IpAddr>) -> Result<String, WebRtcError> {
        let offer = Sdp::parse_offer(offer).map_err(WebRtcError::Description)?;
        let bound = self.local_addr();
        let local_ip = local_ip.filter(|ip| ip.is_ipv4() == bound.is_ipv4());
        let address = self.public_addr().or(local_ip.map(|ip| SocketAddr::new(ip, bound.port())));
        let address = address.ok_or(WebRtcError::NoPublicAddress)?;
        if self.peers.len() >= self.config.max_peers
            || self.peers.half_open_count() >= self.config.max_half_open_peers
        {
            return Err(WebRtcError::Full);
        }
        let now = self.clock.now();
        let (connection, answer) =
            self.identity.answer(now, &offer, address).map_err(WebRtcError::backend)?;
        self.peers.insert(&answer.user, |handle| {
            Session::new(connection, Peer::Handle(handle), address, now, &self.config)
        });
        self.counters.answered_offers += 1;
        Ok(answer.to_string())
    }

    /// Clears away the peers that have timed out, and answers new offers.
    fn upkeep(&mut self) {
        self.packets_since_upkeep = 0;
        let now = self.clock.now();
        let io = &mut Io { socket: &mut self.socket, inbox: &mut self.inbox };
        self.peers.sweep(|session| session.expire(now, &self.config, io));
        if let Some(mut listener) = self.listener.take() {
            listener.poll(now, |offer, local_ip| self.answer_at(offer, Some(local_ip)));
            self.listener = Some(listener);
        }
    }
}

impl Transport for WebRtcServer {
    fn description(&self) -> Description {
        DESCRIPTION
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let now = self.clock.advance(now);
        let mut packets_left = PACKETS_PER_ROUND;
        while self.inbox.is_empty() && packets_left > 0 {
            let Some(packet) = self.socket.receive()? else {
                self.upkeep();
                break;
            };
            let io = &mut Io { socket: &mut self.socket, inbox: &mut self.inbox };
            let delivered = self.peers.deliver(now, packet, io);
            self.counters.skipped_packets += u64::from(delivered.is_none());
            packets_left -= 1;
            // A socket that never runs dry must not keep newcomers out.
            self.packets_since_upkeep += 1;
            if self.packets_since_upkeep == PACKETS_PER_ROUND {
                self.upkeep();
            }
        }
        Ok(self.inbox.pop())
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        let now = self.clock.advance(now);
        let session = handle(to).and_then(|handle| self.peers.get_mut(handle));
        self.counters.count_send(session.is_some_and(|session| session.send(now, datagram)));
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        let now = self.clock.advance(now);
        let io = &mut Io { socket: &mut self.socket, inbox: &mut self.inbox };
        self.peers.sweep(|session| session.flush(now, io));
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        if let Some(session) = handle(peer).and_then(|handle| self.peers.get_mut(handle)) {
            let io = &mut Io { socket: &mut self.socket, inbox: &mut self.inbox };
            session.close(self.clock.now(), io);
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        handle(peer)
            .and_then(|handle| self.peers.get(handle))
            .map_or(0, Session::send_capacity_bytes)
    }
}

impl Drop for WebRtcServer {
    fn drop(&mut self) {
        let io = &mut Io { socket: &mut self.socket, inbox: &mut self.inbox };
        self.peers.sweep(|session| session.end("the server stopped", io));
    }
}

impl Debug for WebRtcServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("WebRtcServer").field(&self.local_addr()).finish()
    }
}

fn handle(peer: Peer) -> Option<u64> {
    if let Peer::Handle(handle) = peer { Some(handle) } else { None }
}

fn open(
    address: SocketAddr,
    config: &WebRtcConfig,
) -> Result<(Socket, Option<Listener>), SocketError> {
    let picks_port = address.port() == 0 && config.signalling == Signalling::SamePort;
    let mut attempts_left = if picks_port { PORT_ATTEMPTS } else { 1 };
    loop {
        let socket = Socket::open(address)?;
        let signalling_address = match config.signalling {
            Signalling::SamePort => socket.local_address,
            Signalling::At(address) => address,
            Signalling::Off => return Ok((socket, None)),
        };
        attempts_left -= 1;
        match Listener::bind(signalling_address, config) {
            Err(SocketError::PortInUse(_)) if attempts_left > 0 => {}
            listener => return Ok((socket, Some(listener?))),
        }
    }
}
