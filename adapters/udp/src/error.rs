//! Why a transport could not be made.

use std::io;
use std::net::SocketAddr;

use crate::config::DATAGRAM_BYTES;

/// Why a UDP transport could not be made. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UdpError {
    /// The text is not an address and port, or the name has no address.
    #[error("cannot resolve {name}: {cause}")]
    Unresolved {
        /// What was asked for.
        name: String,
        /// The resolver's answer.
        cause: io::Error,
    },
    /// Another socket has this port.
    #[error("cannot bind {0}: the port is already in use")]
    PortInUse(SocketAddr),
    /// The system refused the socket for another reason.
    #[error("cannot bind {address}: {cause}")]
    Bind {
        /// The local address.
        address: SocketAddr,
        /// The system's answer.
        cause: io::Error,
    },
    /// A client cannot send to this address.
    #[error("cannot connect to {address}: {reason}")]
    Unusable {
        /// The server's address.
        address: SocketAddr,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// The configured datagram size is out of range.
    #[error("a datagram size of {0} bytes is outside {min} to {max}", min = DATAGRAM_BYTES.start(), max = DATAGRAM_BYTES.end())]
    DatagramSize(usize),
}

impl From<UdpError> for netcore::transport::TransportError {
    fn from(error: UdpError) -> Self {
        Self::new(error)
    }
}
