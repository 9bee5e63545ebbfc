//! Why a transport could not be made.

use netcore_tcp::TcpError;

/// Why a WebSocket transport could not be made. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WebSocketError {
    /// The address, the socket or a setting is at fault.
    #[error(transparent)]
    Tcp(#[from] TcpError),
    /// A client cannot use this URL.
    #[error("cannot connect to {url:?}: {reason}")]
    Url {
        /// What was asked for.
        url: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A certificate or a key cannot be used, for this reason.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
}

impl From<WebSocketError> for netcore::transport::TransportError {
    fn from(error: WebSocketError) -> Self {
        Self::new(error)
    }
}
