//! Why a transport could not be made.

use netcore_socket::SocketError;

use crate::config::DATAGRAM_BYTES;

/// Why a UDP transport could not be made. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UdpError {
    /// The address is unusable, or the system refused the socket.
    #[error(transparent)]
    Socket(#[from] SocketError),
    /// The configured datagram size is out of range.
    #[error("a datagram size of {0} bytes is outside {min} to {max}", min = DATAGRAM_BYTES.start(), max = DATAGRAM_BYTES.end())]
    DatagramSize(usize),
}

impl From<UdpError> for netcore::transport::TransportError {
    fn from(error: UdpError) -> Self {
        Self::new(error)
    }
}
