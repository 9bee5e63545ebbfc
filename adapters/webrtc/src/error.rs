//! Why a transport or a connection could not be made.

use std::fmt::Display;

use netcore_socket::SocketError;

/// Why a WebRTC transport or connection could not be made. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WebRtcError {
    /// The address is unusable, or the system refused the socket.
    #[error(transparent)]
    Socket(#[from] SocketError),
    /// The server has no single address to name in its answer.
    #[error("the server has no address to give to clients: set one with `with_public_address`")]
    NoPublicAddress,
    /// The server has as many peers, or half-open peers, as its settings allow.
    #[error("the server has no room for another peer")]
    Full,
    /// An offer or an answer is malformed, or asks for something other than a data channel.
    #[error("cannot use the session description: {0}")]
    Description(&'static str),
    /// The client has an answer already, fetches its own, or has given up.
    #[error("the client is not waiting for an answer")]
    UnexpectedAnswer,
    /// The server's HTTP response was not an answer.
    #[error("the server refused the offer with HTTP status {status}: {reason}")]
    Refused {
        /// Such as 429 for too many requests, or 503 for a full server.
        status: u16,
        /// The first line of the response's body.
        reason: String,
    },
    /// What came from the signalling address is not an HTTP response that can be used.
    #[error("cannot read the server's HTTP response: {0}")]
    Response(&'static str),
    /// The WebRTC library failed.
    #[error("WebRTC failed: {0}")]
    Backend(String),
}

impl WebRtcError {
    pub(crate) fn backend(cause: impl Display) -> Self {
        Self::Backend(cause.to_string())
    }
}

impl From<WebRtcError> for netcore::transport::TransportError {
    fn from(error: WebRtcError) -> Self {
        Self::new(error)
    }
}
