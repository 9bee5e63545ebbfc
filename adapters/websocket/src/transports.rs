//! The two ends.

use std::fmt::Debug;
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::transport::Description;
use netcore_tcp::forward_transport;
use netcore_tcp::framed::{FramedClient, FramedServer, Framer};
use tungstenite::http::Uri;

use crate::{WebSocketConfig, WebSocketError, WebSocketFraming};

/// A server's WebSocket transport, on any path. Its clients are
/// [`Peer::Address`](netcore::transport::Peer::Address)es.
///
/// Dropping it hands what is queued to the system, which goes on sending it.
#[derive(Debug)]
pub struct WebSocketServer(FramedServer);

impl WebSocketServer {
    /// Listens on `address`, such as `"0.0.0.0:7777"`. Port 0 lets the system pick.
    ///
    /// A host name is resolved here, which may block.
    pub fn bind(address: impl ToSocketAddrs + Debug) -> Result<Self, WebSocketError> {
        Self::bind_with(address, WebSocketConfig::default())
    }

    /// Like [`bind`](Self::bind), with other settings.
    pub fn bind_with(
        address: impl ToSocketAddrs + Debug,
        config: WebSocketConfig,
    ) -> Result<Self, WebSocketError> {
        Ok(Self(FramedServer::bind(address, config.tcp, server_framer(&config))?))
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.local_addr()
    }

    /// How many connections it holds, those that are opening or closing included.
    pub fn peer_count(&self) -> usize {
        self.0.peer_count()
    }
}

/// A client's WebSocket transport. Its only peer is
/// [`Peer::Server`](netcore::transport::Peer::Server).
///
/// Dropping it hands what is queued to the system, which goes on sending it.
#[derive(Debug)]
pub struct WebSocketClient(FramedClient);

impl WebSocketClient {
    /// Begins to connect to `url`, such as `"ws://localhost:7777/play"`, and does not wait.
    ///
    /// A host name is resolved here, which may block. What is sent meanwhile waits. If nobody
    /// answers, `receive` reports the server as closed; if a handshake fails, its error says why.
    pub fn connect(url: &str) -> Result<Self, WebSocketError> {
        Self::connect_with(url, WebSocketConfig::default())
    }

    /// Like [`connect`](Self::connect), with other settings.
    pub fn connect_with(url: &str, config: WebSocketConfig) -> Result<Self, WebSocketError> {
        let target = Target::parse(url)?;
        let framer = client_framer(&target, &config)?;
        Ok(Self(FramedClient::connect((target.host.as_str(), target.port), config.tcp, framer)?))
    }

    /// The address that it connects from, until the connection has failed or ended.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.0.local_addr()
    }
}

forward_transport!(WebSocketServer);
forward_transport!(WebSocketClient);

fn describe(config: &WebSocketConfig, is_encrypted: bool) -> Description {
    Description::new("websocket", config.tcp.max_datagram_bytes()).with_encrypted(is_encrypted)
}

fn server_framer(config: &WebSocketConfig) -> Framer {
    let bytes = config.tcp.max_datagram_bytes();
    let framing = move || WebSocketFraming::server(bytes);
    #[cfg(feature = "tls")]
    if let Some(tls) = config.tls.server() {
        return Framer::new(describe(config, true), move || tls.wrap(framing()));
    }
    Framer::new(describe(config, config.has_tls_proxy), move || Ok(Box::new(framing())))
}

fn client_framer(target: &Target, config: &WebSocketConfig) -> Result<Framer, WebSocketError> {
    let (url, bytes) = (target.url.clone(), config.tcp.max_datagram_bytes());
    let framing = move || WebSocketFraming::client(&url, bytes);
    if !target.is_secure {
        return Ok(Framer::new(describe(config, false), move || Ok(Box::new(framing()?))));
    }
    #[cfg(feature = "tls")]
    {
        let tls = config.tls.client(&target.host)?;
        Ok(Framer::new(describe(config, true), move || tls.wrap(framing()?)))
    }
    #[cfg(not(feature = "tls"))]
    Err(WebSocketError::Url {
        url: target.url.clone(),
        reason: "wss:// needs the `tls` feature of netcore-websocket",
    })
}

struct Target {
    url: String,
    host: String,
    port: u16,
    is_secure: bool,
}

impl Target {
    fn parse(url: &str) -> Result<Self, WebSocketError> {
        let unusable = |reason| WebSocketError::Url { url: url.to_owned(), reason };
        let uri: Uri = url.parse().map_err(|_| unusable("it is not a URL"))?;
        let (is_secure, usual_port) = match uri.scheme_str() {
            Some("ws") => (false, 80),
            Some("wss") => (true, 443),
            _ => return Err(unusable("it must begin with ws:// or wss://")),
        };
        let host = uri.host().filter(|host| !host.is_empty());
        let host = host.ok_or_else(|| unusable("it names no host"))?;
        // `Uri` reads a port that is out of range as none at all.
        let names_port = uri.authority().is_some_and(|it| !it.as_str().ends_with(host));
        let port = if names_port { uri.port_u16() } else { Some(usual_port) };
        let port = port.ok_or_else(|| unusable("its port is not a number up to 65535"))?;
        let host = host.trim_matches(['[', ']']).to_owned();
        Ok(Self { url: url.to_owned(), host, port, is_secure })
    }
}
