//! Why a transport could not be made.

use std::time::Duration;

use netcore::transport::TransportError;
use netcore_socket::SocketError;

use crate::config::MIN_TIMEOUT;

/// Why a naia transport or socket could not be made. Each message is one complete line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NaiaError {
    /// The address is unusable, or the system refused the socket.
    #[error(transparent)]
    Socket(#[from] SocketError),
    /// The configured timeout is too short.
    #[error("a timeout of {0:?} is less than {MIN_TIMEOUT:?}")]
    Timeout(Duration),
    /// The system has no random bytes to give.
    #[error("cannot get random bytes from the system: {0}")]
    Entropy(String),
}

impl From<NaiaError> for TransportError {
    fn from(error: NaiaError) -> Self {
        Self::new(error)
    }
}
