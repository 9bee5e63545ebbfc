//! Why a transport could not be made.

use std::io;
use std::net::SocketAddr;

use crate::config::DATAGRAM_BYTES;

/// Why a TCP transport could not be made. Each message is one complete line.
///
/// A server that cannot be reached is not among these: the client finds that out later.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TcpError {
    /// The text is not an address and port, or the name has no address.
    #[error("cannot resolve {name}: {cause}")]
    Unresolved {
        /// What was asked for.
        name: String,
        /// The resolver's answer.
        cause: io::Error,
    },
    /// Another socket listens on this port.
    #[error("cannot listen on {0}: the port is already in use")]
    PortInUse(SocketAddr),
    /// The system refused to listen for another reason.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The local address.
        address: SocketAddr,
        /// The system's answer.
        cause: io::Error,
    },
    /// A client cannot use the local address that it was given.
    #[error("cannot connect from {address}: {cause}")]
    ClientAddress {
        /// The local address.
        address: SocketAddr,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// A client was given port 0.
    #[error("cannot connect to {0}: no server can have port 0")]
    PortZero(SocketAddr),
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
