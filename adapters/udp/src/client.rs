//! The client's end, which finds out which of the server's addresses answers.

use std::fmt::{self, Debug};
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::{SocketError, check_route, local_toward, reachable, resolve};

use crate::inbox::Inbox;
use crate::outbox::{Outbox, Route};
use crate::socket::Socket;
use crate::{UdpConfig, UdpCounters, UdpError};

const RECEIVE_SLOTS: usize = 8;
const MAX_CANDIDATES_PER_FAMILY: usize = 4;

/// A client's UDP transport. Its only peer is [`Peer::Server`], and it skips what others send.
///
/// If the server's name has several addresses, each datagram goes to all of them (up to four of
/// each IP version) until one answers, and from then on to that one alone. A closed port counts as
/// silence, since the server may still be starting. Dropping it sends what is queued.
pub struct UdpClient {
    /// Never empty.
    candidates: Vec<Candidate>,
    inbox: Inbox,
    description: Description,
    counters: UdpCounters,
}

impl UdpClient {
    /// Makes a transport to the server at `address`, such as `"localhost:7777"`. It sends nothing yet.
    ///
    /// A host name is resolved here, which may block.
    pub fn connect(address: impl ToSocketAddrs + Debug) -> Result<Self, UdpError> {
        Self::connect_with(address, UdpConfig::default())
    }

    /// Like [`connect`](Self::connect), with other settings.
    pub fn connect_with(
        address: impl ToSocketAddrs + Debug,
        config: UdpConfig,
    ) -> Result<Self, UdpError> {
        config.check()?;
        let (mut candidates, mut first_error) = (Vec::<Candidate>::new(), None);
        for server in resolve(address)?.into_iter().map(reachable) {
            let alike = candidates
                .iter()
                .filter(|known| known.server.is_ipv4() == server.is_ipv4())
                .count();
            if alike < MAX_CANDIDATES_PER_FAMILY
                && candidates.iter().all(|known| known.server != server)
            {
                match Candidate::open(server, config) {
                    Ok(candidate) => candidates.push(candidate),
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
        }
        if let Some(error) = first_error.filter(|_| candidates.is_empty()) {
            return Err(error.into());
        }
        let inbox = Inbox::new(RECEIVE_SLOTS, config.max_datagram_bytes);
        Ok(Self {
            candidates,
            inbox,
            description: config.description(),
            counters: UdpCounters::default(),
        })
    }

    /// The server's address: the one that answered, or until then the first.
    pub fn server_addr(&self) -> SocketAddr {
        self.candidates[0].server
    }

    /// The address of the socket that sends to [`server_addr`](Self::server_addr).
    pub fn local_addr(&self) -> SocketAddr {
        self.candidates[0].socket.local_address
    }

    /// What it has sent and received.
    pub fn counters(&self) -> UdpCounters {
        self.counters
    }

    fn flush_all(&mut self) {
        for Candidate { socket, outbox, .. } in &mut self.candidates {
            outbox.flush(socket, &mut self.counters);
        }
    }
}

impl Transport for UdpClient {
    fn description(&self) -> Description {
        self.description
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        for index in 0..self.candidates.len() {
            let Candidate { server, socket, .. } = &self.candidates[index];
            let is_server =
                |from: SocketAddr| from.ip() == server.ip() && from.port() == server.port();
            if let Some(received) = self.inbox.next(socket, &mut self.counters, is_server)? {
                if self.candidates.len() > 1 {
                    self.candidates.swap(0, index);
                    self.candidates.truncate(1);
                }
                return Ok(Some(Arrival::Datagram {
                    from: Peer::Server,
                    bytes: self.inbox.bytes(received),
                }));
            }
        }
        Ok(None)
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if to != Peer::Server {
            self.counters.unsent_datagrams += 1;
            return;
        }
        for Candidate { server, socket, outbox } in &mut self.candidates {
            outbox.push(socket, &mut self.counters, Route { to: *server, source: None }, datagram);
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.flush_all();
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        self.flush_all();
    }
}

impl Debug for UdpClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("UdpClient").field(&self.server_addr()).finish()
    }
}

/// One of the server's addresses, and a socket for it.
///
/// The socket is left unconnected, so that it survives a change of the machine's own address.
struct Candidate {
    server: SocketAddr,
    socket: Socket,
    outbox: Outbox,
}

impl Candidate {
    fn open(server: SocketAddr, config: UdpConfig) -> Result<Self, SocketError> {
        let local = config.client_address.unwrap_or(local_toward(server));
        check_route(local, server)?;
        let socket = Socket::open(local, &config)?;
        Ok(Self { server, outbox: Outbox::new(&socket, config), socket })
    }
}
