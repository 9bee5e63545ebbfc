//! What can go wrong.

use netcore::transport::TransportError;
use netcore_socket::SocketError;

use crate::config::DATAGRAM_BYTES;

/// Why a laminar transport could not be made. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LaminarError {
    /// The address is unusable, or the system refused the socket.
    #[error(transparent)]
    Socket(#[from] SocketError),
    /// The configured datagram size is out of range.
    #[error("a datagram size of {0} bytes is outside {min} to {max}", min = DATAGRAM_BYTES.start(), max = DATAGRAM_BYTES.end())]
    DatagramSize(usize),
}

impl From<LaminarError> for TransportError {
    fn from(error: LaminarError) -> Self {
        Self::new(error)
    }
}

/// Why [`GameTraffic::send`](crate::GameTraffic::send) refused a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GameSendError {
    /// The peer has no laminar connection, and all that are allowed are in use.
    #[error("all {0} game connections are in use: see LaminarConfig::with_game_connections")]
    NoConnectionLeft(usize),
    /// The other end would take it for one of netcore's.
    #[error("an unreliable, unordered packet must not begin with netcore's tag")]
    BeginsWithTag,
    /// laminar would drop it or cut it short.
    #[error("a packet of {bytes} bytes is longer than the {max_bytes} that laminar carries")]
    TooLong {
        /// The payload's length.
        bytes: usize,
        /// The most for its delivery guarantee.
        max_bytes: usize,
    },
}
