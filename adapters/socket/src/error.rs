use std::io::{self, ErrorKind};
use std::net::SocketAddr;

/// Why a socket could not be opened. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SocketError {
    /// The text is not an address and port, or the name has no address.
    #[error("cannot resolve {0}: {1}")]
    Unresolved(String, io::Error),
    /// Another socket has this port.
    #[error("cannot bind {0}: the port is already in use")]
    PortInUse(SocketAddr),
    /// The system refused the socket for another reason.
    #[error("cannot bind {0}: {1}")]
    Bind(SocketAddr, io::Error),
    /// A client cannot send to this address, for this reason.
    #[error("cannot connect to {0}: {1}")]
    Unusable(SocketAddr, &'static str),
}

impl SocketError {
    /// The error for the system's refusal of a socket on `address`.
    #[doc(hidden)]
    pub fn of_binding(address: SocketAddr, cause: io::Error) -> Self {
        match cause.kind() {
            ErrorKind::AddrInUse => Self::PortInUse(address),
            _ => Self::Bind(address, cause),
        }
    }
}
