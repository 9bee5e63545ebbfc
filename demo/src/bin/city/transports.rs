//! The only file that names a transport.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use clap::ValueEnum;
use netcore::Transport;
use netcore::connection::Traffic;
use netcore_laminar::{LaminarClient, LaminarServer};
use netcore_tcp::{TcpClient, TcpServer};
use netcore_udp::{UdpClient, UdpServer};
use netcore_websocket::{WebSocketClient, WebSocketServer};

use crate::Result;

/// IPv4's header and UDP's.
const IP_AND_UDP_HEADER_BYTES: u64 = 28;
/// IPv4's header and TCP's, with its timestamps.
const IP_AND_TCP_HEADER_BYTES: u64 = 52;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum TransportKind {
    #[default]
    Udp,
    Laminar,
    Naia,
    Webrtc,
    Tcp,
    Websocket,
}

/// `HOST:PORT`, or `TRANSPORT://HOST:PORT` for another transport than the one in use.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    pub(crate) transport: Option<TransportKind>,
    pub(crate) address: String,
}

impl FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, address) = text.split_once("://").map_or((None, text), |(a, b)| (Some(a), b));
        let kind = |name| {
            TransportKind::from_str(name, false).or(Err(format!("`{name}` is no transport")))
        };
        match address.rsplit_once(':').map(|(_, port)| port.parse::<u16>()) {
            Some(Ok(_)) => {
                Ok(Self { transport: name.map(kind).transpose()?, address: address.to_owned() })
            }
            _ => Err(format!("`{address}` is not a host and a port")),
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(transport) = self.transport.and_then(|kind| kind.to_possible_value()) {
            write!(formatter, "{}://", transport.get_name())?;
        }
        formatter.write_str(&self.address)
    }
}

/// Boxes a server's transport, with the address that it got.
macro_rules! bound {
    ($server:expr) => {{
        let server = $server;
        let address = server.local_addr();
        (Box::new(server), address)
    }};
}

impl TransportKind {
    /// A server's transport, and the address that it got.
    pub(crate) fn listen(self, address: &str) -> Result<(Box<dyn Transport>, SocketAddr)> {
        Ok(match self {
            Self::Udp => bound!(UdpServer::bind(address)?),
            Self::Laminar => bound!(LaminarServer::bind(address)?),
            Self::Tcp => bound!(TcpServer::bind(address)?),
            Self::Websocket => bound!(WebSocketServer::bind(address)?),
            #[cfg(feature = "naia")]
            Self::Naia => bound!(netcore_naia::NaiaServer::bind(address)?),
            #[cfg(not(feature = "naia"))]
            Self::Naia => return needs_feature("naia"),
            #[cfg(feature = "webrtc")]
            Self::Webrtc => bound!(netcore_webrtc::WebRtcServer::bind_with(address, for_bots())?),
            #[cfg(not(feature = "webrtc"))]
            Self::Webrtc => return needs_feature("webrtc"),
        })
    }

    pub(crate) fn connect(self, address: &str) -> Result<Box<dyn Transport>> {
        Ok(match self {
            Self::Udp => Box::new(UdpClient::connect(address)?),
            Self::Laminar => Box::new(LaminarClient::connect(address)?),
            Self::Tcp => Box::new(TcpClient::connect(address)?),
            Self::Websocket => Box::new(WebSocketClient::connect(&format!("ws://{address}"))?),
            #[cfg(feature = "naia")]
            Self::Naia => Box::new(netcore_naia::NaiaClient::connect(address)?),
            #[cfg(not(feature = "naia"))]
            Self::Naia => return needs_feature("naia"),
            #[cfg(feature = "webrtc")]
            Self::Webrtc => Box::new(netcore_webrtc::WebRtcClient::connect(address)?),
            #[cfg(not(feature = "webrtc"))]
            Self::Webrtc => return needs_feature("webrtc"),
        })
    }

    /// What these datagrams take with the headers beneath them, if each has a packet to itself.
    ///
    /// The back end's own acknowledgements and resends are not counted.
    pub(crate) fn wire_bytes(self, datagrams: Traffic) -> u64 {
        let header_bytes = match self {
            Self::Udp => IP_AND_UDP_HEADER_BYTES,
            Self::Laminar => IP_AND_UDP_HEADER_BYTES + 9,
            // The socket's frame takes 9 bytes, and naia about 16.
            Self::Naia => IP_AND_UDP_HEADER_BYTES + 9 + 16,
            // DTLS with AES-GCM takes 37 bytes, and SCTP 28.
            Self::Webrtc => IP_AND_UDP_HEADER_BYTES + 37 + 28,
            Self::Tcp => IP_AND_TCP_HEADER_BYTES + 2,
            Self::Websocket => IP_AND_TCP_HEADER_BYTES + 4,
        };
        datagrams.bytes + datagrams.count * header_bytes
    }
}

/// Lets every client join at once from one address, which the defaults would take for an attack.
#[cfg(feature = "webrtc")]
fn for_bots() -> netcore_webrtc::WebRtcConfig {
    let clients = crate::cli::MAX_CLIENTS;
    netcore_webrtc::WebRtcConfig::default()
        .with_request_rate(clients, std::time::Duration::ZERO)
        .with_max_requests(clients as usize)
        .with_max_half_open_peers(clients as usize)
}

#[cfg(not(all(feature = "naia", feature = "webrtc")))]
fn needs_feature<T>(name: &str) -> Result<T> {
    Err(format!("this build has no {name} transport: build it with `--features {name}`").into())
}
