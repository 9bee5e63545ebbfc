use std::ffi::c_char;
use std::fmt::Display;
use std::mem::MaybeUninit;

use netcore_tcp::{TcpClient, TcpConfig, TcpServer};
use netcore_udp::{UdpClient, UdpConfig, UdpServer};
use netcore_websocket::{WebSocketClient, WebSocketConfig, WebSocketServer};

use super::{Holder, NcTransport};
use crate::NcStatus;
use crate::arguments::{self, choose, string, tagged_structs, write_defaults};
use crate::handle::create;
use crate::status::{Error, Result, require};

/// One of the library's transports. `docs/adapters.md` compares them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcSocket {
    /// UDP: the one to choose where it works.
    Udp,
    /// TCP.
    Tcp,
    /// WebSocket. A client's address is a URL, and `wss://` needs the feature `tls`.
    Websocket,
    /// WebRTC data channels, with the feature `webrtc`.
    Webrtc,
    /// laminar, with the feature `laminar`.
    Laminar,
    /// naia, with the feature `naia`.
    Naia,
}

/// Settings for UDP, TCP and WebSocket. Zero is each one's default.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcSocketConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// The largest datagram. Default: 1,200.
    pub max_datagram_bytes: u32,
    /// How many connections a TCP or WebSocket server holds. Default: 4,096.
    pub max_peers: u32,
    /// The same for each IP address. Default: no limit.
    pub max_peers_per_ip: u32,
    /// Whether a server bound to `[::]` also takes IPv4 clients.
    pub is_dual_stack: u8,
    /// Whether a WebSocket server is reached only through a proxy that ends TLS.
    pub has_tls_proxy: u8,
    /// If not null, a WebSocket server speaks TLS with this chain, and a client trusts only these.
    pub certificates_pem: *const c_char,
    /// The server's key for that chain.
    pub key_pem: *const c_char,
    /// If not null, where clients reach a WebRTC server that is behind NAT.
    pub public_address: *const c_char,
}

tagged_structs!(NcSocketConfig..=public_address;);

/// Applies a setting unless it is 0.
fn set<C>(config: C, setting: u32, apply: fn(C, usize) -> C) -> C {
    if setting == 0 { config } else { apply(config, setting as usize) }
}

fn refused(cause: impl Display) -> Error {
    NcStatus::System.because(cause)
}

fn lacking(feature: &str) -> Error {
    NcStatus::Unsupported.because(format_args!("the library was built without `{feature}`"))
}

impl NcSocketConfig {
    fn udp(&self) -> UdpConfig {
        let config = UdpConfig::default().with_dual_stack(self.is_dual_stack != 0);
        set(config, self.max_datagram_bytes, UdpConfig::with_max_datagram_bytes)
    }

    fn tcp(&self) -> TcpConfig {
        let config = TcpConfig::default().with_dual_stack(self.is_dual_stack != 0);
        let config = set(config, self.max_datagram_bytes, TcpConfig::with_max_datagram_bytes);
        let config = set(config, self.max_peers, TcpConfig::with_max_peers);
        set(config, self.max_peers_per_ip, TcpConfig::with_max_peers_per_ip)
    }

    #[cfg_attr(not(feature = "tls"), expect(unused_variables))]
    unsafe fn websocket(&self, is_server: bool) -> Result<WebSocketConfig> {
        let config =
            WebSocketConfig::default().with_tcp(self.tcp()).with_tls_proxy(self.has_tls_proxy != 0);
        if self.certificates_pem.is_null() {
            return Ok(config);
        }
        #[cfg(feature = "tls")]
        {
            let certificates = string(self.certificates_pem, "certificates_pem")?.as_bytes();
            let config = if is_server {
                config.with_certificate(certificates, string(self.key_pem, "key_pem")?.as_bytes())
            } else {
                config.with_trusted_roots(certificates)
            };
            config.map_err(crate::status::invalid)
        }
        #[cfg(not(feature = "tls"))]
        Err(lacking("tls"))
    }

    #[cfg(feature = "webrtc")]
    unsafe fn webrtc(&self) -> Result<netcore_webrtc::WebRtcConfig> {
        let config = netcore_webrtc::WebRtcConfig::default();
        if self.public_address.is_null() {
            return Ok(config);
        }
        let address = string(self.public_address, "public_address")?.parse();
        Ok(config.with_public_address(address.map_err(crate::status::invalid)?))
    }
}

unsafe fn read(
    socket: MaybeUninit<NcSocket>,
    config: *const NcSocketConfig,
) -> Result<(NcSocket, NcSocketConfig)> {
    use NcSocket::*;
    let socket = choose(
        socket,
        "socket",
        &[Udp, Tcp, Websocket, Webrtc, Laminar, Naia].map(|each| (each, each)),
    )?;
    let config = arguments::config(config)?;
    require(socket == Websocket || config.certificates_pem.is_null(), "only WebSocket has TLS")?;
    Ok((socket, config))
}

fn not_built(socket: NcSocket) -> Error {
    lacking(&format!("{socket:?}").to_lowercase())
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_socket_config_default(
    out: *mut NcSocketConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Makes a server's transport on an address such as "0.0.0.0:7777". `config` may be null.
///
/// Port 0 lets the system pick. A host name is resolved here, which may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_listen(
    socket: MaybeUninit<NcSocket>,
    address: *const c_char,
    config: *const NcSocketConfig,
    out: *mut *mut NcTransport,
) -> NcStatus {
    macro_rules! hold {
        ($bound:expr) => {{
            let server = $bound.map_err(refused)?;
            let port = server.local_addr().port();
            Ok(Holder::new(server, port))
        }};
    }
    create(out, || {
        let ((socket, config), address) = (read(socket, config)?, string(address, "address")?);
        match socket {
            NcSocket::Udp => hold!(UdpServer::bind_with(address, config.udp())),
            NcSocket::Tcp => hold!(TcpServer::bind_with(address, config.tcp())),
            NcSocket::Websocket => {
                hold!(WebSocketServer::bind_with(address, config.websocket(true)?))
            }
            #[cfg(feature = "webrtc")]
            NcSocket::Webrtc => {
                hold!(netcore_webrtc::WebRtcServer::bind_with(address, config.webrtc()?))
            }
            #[cfg(feature = "laminar")]
            NcSocket::Laminar => hold!(netcore_laminar::LaminarServer::bind(address)),
            #[cfg(feature = "naia")]
            NcSocket::Naia => hold!(netcore_naia::NaiaServer::bind(address)),
            #[allow(unreachable_patterns)]
            _ => Err(not_built(socket)),
        }
    })
}

/// Makes a client's transport to an address such as "localhost:7777". `config` may be null.
///
/// It does not wait for the server. A host name is resolved here, which may block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_connect(
    socket: MaybeUninit<NcSocket>,
    address: *const c_char,
    config: *const NcSocketConfig,
    out: *mut *mut NcTransport,
) -> NcStatus {
    fn hold(made: std::result::Result<impl netcore::Transport, impl Display>) -> Result<Holder> {
        Ok(Holder::new(made.map_err(refused)?, 0))
    }
    create(out, || {
        let ((socket, config), address) = (read(socket, config)?, string(address, "address")?);
        match socket {
            NcSocket::Udp => hold(UdpClient::connect_with(address, config.udp())),
            NcSocket::Tcp => hold(TcpClient::connect_with(address, config.tcp())),
            NcSocket::Websocket => {
                hold(WebSocketClient::connect_with(address, config.websocket(false)?))
            }
            #[cfg(feature = "webrtc")]
            NcSocket::Webrtc => hold(netcore_webrtc::WebRtcClient::connect(address)),
            #[cfg(feature = "laminar")]
            NcSocket::Laminar => hold(netcore_laminar::LaminarClient::connect(address)),
            #[cfg(feature = "naia")]
            NcSocket::Naia => hold(netcore_naia::NaiaClient::connect(address)),
            #[allow(unreachable_patterns)]
            _ => Err(not_built(socket)),
        }
    })
}
