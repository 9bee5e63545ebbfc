//! Settings for both ends.

use std::net::SocketAddr;
use std::time::Duration;

/// Where a server takes offers over HTTP.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signalling {
    /// On the TCP port with the same address and number as its UDP port.
    #[default]
    SamePort,
    /// On this TCP address: a loopback one behind a proxy that speaks HTTPS, say.
    At(SocketAddr),
    /// Nowhere. The game hands each offer to [`answer`](crate::WebRtcServer::answer).
    Off,
}

/// Settings for a [`WebRtcServer`](crate::WebRtcServer) or a [`WebRtcClient`](crate::WebRtcClient).
///
/// A client heeds the backlog, the connect and idle timeouts, and its address. The rest is for a
/// server.
///
/// ```
/// use netcore_webrtc::{WebRtcConfig, WebRtcServer};
///
/// let config = WebRtcConfig::default().with_allowed_origins(["https://game.example"]);
/// let server = WebRtcServer::bind_with("127.0.0.1:0", config)?;
/// # Ok::<(), netcore_webrtc::WebRtcError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct WebRtcConfig {
    pub(crate) send_queue_bytes: usize,
    pub(crate) connect_timeout: Duration,
    pub(crate) idle_timeout: Duration,
    pub(crate) client_address: Option<SocketAddr>,
    pub(crate) public_address: Option<SocketAddr>,
    pub(crate) max_peers: usize,
    pub(crate) max_half_open_peers: usize,
    pub(crate) signalling: Signalling,
    pub(crate) allowed_origins: Option<Vec<String>>,
    pub(crate) max_requests: usize,
    pub(crate) request_timeout: Duration,
    pub(crate) request_burst: u32,
    pub(crate) request_interval: Duration,
}

impl Default for WebRtcConfig {
    fn default() -> Self {
        Self {
            send_queue_bytes: 4096,
            connect_timeout: Duration::from_secs(15),
            idle_timeout: Duration::from_secs(150),
            client_address: None,
            public_address: None,
            max_peers: 4096,
            max_half_open_peers: 256,
            signalling: Signalling::SamePort,
            allowed_origins: None,
            max_requests: 256,
            request_timeout: Duration::from_secs(5),
            request_burst: 64,
            request_interval: Duration::from_millis(125),
        }
    }
}

impl WebRtcConfig {
    /// How much may wait for one peer until the core is told to hold back. The default is 4 KiB.
    ///
    /// Bytes in flight do not count. More lets larger bursts through, and adds delay under loss.
    pub fn with_send_queue_bytes(self, send_queue_bytes: usize) -> Self {
        Self { send_queue_bytes, ..self }
    }

    /// How long a peer may be half-open: from the offer until its first datagram on a server,
    /// and until the channel opens on a client. The default is 15 s.
    pub fn with_connect_timeout(self, connect_timeout: Duration) -> Self {
        Self { connect_timeout, ..self }
    }

    /// How long a peer may send no datagram before it is closed. The default is 150 s.
    ///
    /// It clears away peers that the core does not know. Keep it above the core's own timeouts.
    pub fn with_idle_timeout(self, idle_timeout: Duration) -> Self {
        Self { idle_timeout, ..self }
    }

    /// The local address of a client's UDP socket. By default the system picks it.
    pub fn with_client_address(self, address: SocketAddr) -> Self {
        Self { client_address: Some(address), ..self }
    }

    /// The address at which clients reach the UDP port, for a server behind NAT or in a container.
    /// Port 0 stands for the port that is bound.
    ///
    /// By default it is the bound address or, if that is `0.0.0.0` or `[::]`, the address at which
    /// the client's HTTP request arrived.
    pub fn with_public_address(self, address: SocketAddr) -> Self {
        Self { public_address: Some(address), ..self }
    }

    /// The most peers, half-open ones included. Further offers are refused. The default is 4,096.
    pub fn with_max_peers(self, max_peers: usize) -> Self {
        Self { max_peers, ..self }
    }

    /// The most half-open peers. Further offers are refused. The default is 256.
    pub fn with_max_half_open_peers(self, max_half_open_peers: usize) -> Self {
        Self { max_half_open_peers, ..self }
    }

    /// Where offers are taken over HTTP. The default is [`Signalling::SamePort`].
    pub fn with_signalling(self, signalling: Signalling) -> Self {
        Self { signalling, ..self }
    }

    /// The only origins whose pages may connect, such as `"https://game.example"`. By default all may.
    ///
    /// A native client names no origin and is always let in, so this is no access control.
    pub fn with_allowed_origins(self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { allowed_origins: Some(origins.into_iter().map(Into::into).collect()), ..self }
    }

    /// The most HTTP connections at once. Others wait in the system's queue. The default is 256.
    pub fn with_max_requests(self, max_requests: usize) -> Self {
        Self { max_requests, ..self }
    }

    /// How long an HTTP connection may last. The default is 5 s.
    pub fn with_request_timeout(self, request_timeout: Duration) -> Self {
        Self { request_timeout, ..self }
    }

    /// Lets one IPv4 address or IPv6 /64 make `burst` HTTP requests at once, and one more after
    /// each `interval`. The default is 64, and 125 ms.
    ///
    /// An interval of zero lifts the limit. That suits a server behind a proxy, whose requests all
    /// come from one address.
    pub fn with_request_rate(self, burst: u32, interval: Duration) -> Self {
        Self { request_burst: burst, request_interval: interval, ..self }
    }
}
