//! Settings for both ends.

use netcore_tcp::TcpConfig;

#[cfg(feature = "tls")]
use crate::{WebSocketError, tls::TlsSettings};

/// Settings for a [`WebSocketServer`](crate::WebSocketServer) or a
/// [`WebSocketClient`](crate::WebSocketClient).
///
/// ```
/// use netcore_websocket::{TcpConfig, WebSocketConfig, WebSocketServer};
///
/// let config = WebSocketConfig::default().with_tcp(TcpConfig::default().with_max_peers(100));
/// let server = WebSocketServer::bind_with("127.0.0.1:0", config)?;
/// # Ok::<(), netcore_websocket::WebSocketError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WebSocketConfig {
    pub(crate) tcp: TcpConfig,
    pub(crate) has_tls_proxy: bool,
    #[cfg(feature = "tls")]
    pub(crate) tls: TlsSettings,
}

impl WebSocketConfig {
    /// The datagram size, caps, timeouts and a client's own address. The opening timeout covers every
    /// handshake.
    pub fn with_tcp(mut self, tcp: TcpConfig) -> Self {
        self.tcp = tcp;
        self
    }

    /// Whether a server is reached only through a proxy that ends TLS. By default it is not.
    ///
    /// A `wss://` client leaves encryption to TLS, and a server that sees none refuses it unless
    /// this is set. Nothing checks the claim, so listen where only the proxy can connect.
    pub fn with_tls_proxy(mut self, has_tls_proxy: bool) -> Self {
        self.has_tls_proxy = has_tls_proxy;
        self
    }

    /// Has a server speak TLS, with this chain (its own certificate first) and key, both in PEM.
    #[cfg(feature = "tls")]
    pub fn with_certificate(
        mut self,
        chain_pem: &[u8],
        key_pem: &[u8],
    ) -> Result<Self, WebSocketError> {
        self.tls.set_certificate(chain_pem, key_pem)?;
        Ok(self)
    }

    /// Has a client trust only these certificates, in PEM, in place of Mozilla's list of authorities.
    #[cfg(feature = "tls")]
    pub fn with_trusted_roots(mut self, roots_pem: &[u8]) -> Result<Self, WebSocketError> {
        self.tls.set_roots(roots_pem)?;
        Ok(self)
    }
}
