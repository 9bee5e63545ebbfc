//! The server's end: one socket for every client.

use std::fmt::{self, Debug};
use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::bind_first;

use crate::inbox::Inbox;
use crate::outbox::{Outbox, Route};
use crate::reply_sources::ReplySources;
use crate::socket::{Socket, unmapped};
use crate::{UdpConfig, UdpCounters, UdpError};

const RECEIVE_SLOTS: usize = 32;

/// A server's UDP transport. Its clients are [`Peer::Address`]es.
///
/// Bound to every address (`0.0.0.0` or `[::]`), it answers each client from the address that the
/// client wrote to. An unreachable client never disturbs it. Dropping it sends what is queued.
pub struct UdpServer {
    socket: Socket,
    inbox: Inbox,
    outbox: Outbox,
    /// `None` if the socket has a single address.
    reply_sources: Option<ReplySources>,
    description: Description,
    counters: UdpCounters,
}

impl UdpServer {
    /// Listens on `address`, such as `"0.0.0.0:7777"`. Port 0 lets the system pick.
    ///
    /// A host name is resolved here, which may block, and the first of its addresses that this
    /// machine has is used.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, UdpError> {
        Self::bind_with(address, UdpConfig::default())
    }

    /// Like [`bind`](Self::bind), with other settings.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: UdpConfig,
    ) -> Result<Self, UdpError> {
        config.check()?;
        let socket = bind_first(address, |address| Socket::open(address, &config))?;
        Ok(Self {
            inbox: Inbox::new(RECEIVE_SLOTS, config.max_datagram_bytes),
            outbox: Outbox::new(&socket, config),
            reply_sources: socket.local_address.ip().is_unspecified().then(ReplySources::new),
            description: config.description(),
            counters: UdpCounters::default(),
            socket,
        })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.socket.local_address
    }

    /// The receive buffer that the system granted. Linux counts its own bookkeeping in it.
    pub fn receive_buffer_bytes(&self) -> io::Result<usize> {
        self.socket.receive_buffer_bytes()
    }

    /// What it has sent and received.
    pub fn counters(&self) -> UdpCounters {
        self.counters
    }
}

impl Transport for UdpServer {
    fn description(&self) -> Description {
        self.description
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let Some(received) = self.inbox.next(&self.socket, &mut self.counters, |_| true)? else {
            return Ok(None);
        };
        let from = unmapped(received.from);
        if let (Some(sources), Some(local_ip)) = (&mut self.reply_sources, received.local_ip) {
            sources.remember(from, local_ip);
        }
        Ok(Some(Arrival::Datagram { from: Peer::Address(from), bytes: self.inbox.bytes(received) }))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        let Peer::Address(mut to) = to else {
            self.counters.unsent_datagrams += 1;
            return;
        };
        let source = self.reply_sources.as_mut().and_then(|sources| sources.source_for(to));
        if let (IpAddr::V4(ip), SocketAddr::V6(_)) = (to.ip(), self.socket.local_address) {
            to.set_ip(ip.to_ipv6_mapped().into());
        }
        self.outbox.push(&self.socket, &mut self.counters, Route { to, source }, datagram);
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.outbox.flush(&self.socket, &mut self.counters);
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        self.outbox.flush(&self.socket, &mut self.counters);
    }
}

impl Debug for UdpServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("UdpServer").field(&self.local_addr()).finish()
    }
}
