//! Why a transport could not be made.

use netcore_socket::SocketError;

use crate::config::DATAGRAM_BYTES;

/// Why a TCP transport could not be made. Each message is one complete line.
///
/// A server that cannot be reached is not among these: the client finds that out later.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TcpError {
    /// The address is unusable, or the system refused the socket.
    #[error(transparent)]
    Socket(#[from] SocketError),
    /// The configured datagram size is out of range.
    #[error("a datagram size of {0} bytes is outside {min} to {max}", min = DATAGRAM_BYTES.start(), max = DATAGRAM_BYTES.end())]
    DatagramSize(usize),
    /// Another setting breaks the stated rule.
    #[error("{0}")]
    InvalidConfig(&'static str),
}

impl From<TcpError> for netcore::transport::TransportError {
    fn from(error: TcpError) -> Self {
        Self::new(error)
    }
}
