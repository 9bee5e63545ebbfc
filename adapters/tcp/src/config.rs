//! Settings for both ends.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::TcpError;

/// From the least that the core needs to the most that a length prefix can say.
pub(crate) const DATAGRAM_BYTES: RangeInclusive<usize> = 380..=65_535;

/// Settings for a [`TcpServer`](crate::TcpServer) or a [`TcpClient`](crate::TcpClient).
///
/// ```
/// use netcore_tcp::{TcpConfig, TcpServer};
///
/// let config = TcpConfig::default().with_max_peers_per_ip(16);
/// let server = TcpServer::bind_with("127.0.0.1:0", config)?;
/// # Ok::<(), netcore_tcp::TcpError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct TcpConfig {
    pub(crate) max_datagram_bytes: usize,
    pub(crate) send_queue_bytes: usize,
    pub(crate) max_peers: usize,
    pub(crate) max_peers_per_ip: usize,
    pub(crate) connect_timeout: Duration,
    pub(crate) idle_timeout: Duration,
    pub(crate) dual_stack: bool,
    pub(crate) client_address: Option<SocketAddr>,
}

impl Default for TcpConfig {
    fn default() -> Self {
        Self {
            max_datagram_bytes: 1200,
            send_queue_bytes: 64 << 10,
            max_peers: 4096,
            max_peers_per_ip: usize::MAX,
            connect_timeout: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(150),
            dual_stack: false,
            client_address: None,
        }
    }
}

impl TcpConfig {
    /// The largest datagram, from 380 to 65,535 bytes. The default is 1,200, as in the core.
    ///
    /// A longer one is not sent, and a peer that announces one is disconnected.
    pub const fn with_max_datagram_bytes(self, max_datagram_bytes: usize) -> Self {
        Self { max_datagram_bytes, ..self }
    }

    /// The capacity that one connection offers between two flushes. The default is 64 KiB.
    ///
    /// More raises the top rate, and the delay when a link stalls. What is sent beyond the capacity
    /// waits too, up to as much again, and the rest is dropped.
    pub const fn with_send_queue_bytes(self, send_queue_bytes: usize) -> Self {
        Self { send_queue_bytes, ..self }
    }

    /// How many connections a server holds. The default is 4,096.
    ///
    /// At the cap a newcomer takes the place of one that is closing, or else of the oldest that has
    /// not sent a datagram. If there is none, the newcomer is turned away.
    pub const fn with_max_peers(self, max_peers: usize) -> Self {
        Self { max_peers, ..self }
    }

    /// A like cap for each IP address, with an IPv6 /64 counted as one.
    ///
    /// By default there is none, since behind a proxy all clients share an address. Without it,
    /// one host that keeps talking can hold every place.
    pub const fn with_max_peers_per_ip(self, max_peers_per_ip: usize) -> Self {
        Self { max_peers_per_ip, ..self }
    }

    /// How long a server waits for a connection's first whole datagram, and a client for its
    /// connection to open. The default is 10 s.
    pub const fn with_connect_timeout(self, connect_timeout: Duration) -> Self {
        Self { connect_timeout, ..self }
    }

    /// How long a server waits for each later datagram. The default is 150 s.
    ///
    /// It is for peers that the core never admitted, so keep it above the core's loading timeout.
    pub const fn with_idle_timeout(self, idle_timeout: Duration) -> Self {
        Self { idle_timeout, ..self }
    }

    /// Whether a server bound to `[::]` also takes IPv4 clients. By default it does not, on any system.
    pub const fn with_dual_stack(self, dual_stack: bool) -> Self {
        Self { dual_stack, ..self }
    }

    /// The local address that a client connects from. By default the system picks it, and with port 0
    /// it picks the port.
    ///
    /// TCP allows one connection between two addresses. If an earlier one has yet to end, the client
    /// waits for that, for up to the opening timeout. On Linux, a port whose last client was also given
    /// its address is usable as soon as the server has closed its side. Otherwise it may take minutes.
    pub const fn with_client_address(self, address: SocketAddr) -> Self {
        Self { client_address: Some(address), ..self }
    }

    /// The largest datagram.
    pub const fn max_datagram_bytes(&self) -> usize {
        self.max_datagram_bytes
    }

    /// The most that waits for one peer.
    pub(crate) const fn max_queued_bytes(&self) -> usize {
        self.send_queue_bytes.saturating_mul(2)
    }

    pub(crate) fn check(&self) -> Result<(), TcpError> {
        if !DATAGRAM_BYTES.contains(&self.max_datagram_bytes) {
            return Err(TcpError::DatagramSize(self.max_datagram_bytes));
        }
        let rules = [
            (
                self.send_queue_bytes >= self.max_datagram_bytes,
                "the send queue must hold a datagram",
            ),
            (self.max_peers.min(self.max_peers_per_ip) > 0, "a cap must be at least 1"),
            (!self.connect_timeout.min(self.idle_timeout).is_zero(), "a timeout must not be zero"),
        ];
        let broken = rules.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(()), |(_, rule)| Err(TcpError::InvalidConfig(rule)))
    }
}
