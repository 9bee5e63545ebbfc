//! Settings for the ready-made pair and its sockets.

use std::net::SocketAddr;
use std::time::Duration;

use naia_shared::{BandwidthConfig, ConnectionConfig};

use crate::NaiaError;

pub(crate) const MIN_TIMEOUT: Duration = Duration::from_millis(500);

/// Settings for a [`NaiaServer`](crate::NaiaServer), a [`NaiaClient`](crate::NaiaClient) or their sockets.
///
/// ```
/// use netcore_naia::{NaiaConfig, NaiaServer};
///
/// let server = NaiaServer::bind_with("127.0.0.1:0", NaiaConfig::default().with_max_peers(64))?;
/// # Ok::<(), netcore_naia::NaiaError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct NaiaConfig {
    pub(crate) max_peers: usize,
    pub(crate) timeout: Duration,
    pub(crate) client_address: Option<SocketAddr>,
}

impl Default for NaiaConfig {
    fn default() -> Self {
        Self { max_peers: 4096, timeout: Duration::from_secs(150), client_address: None }
    }
}

impl NaiaConfig {
    /// How many clients a server lets into naia, joining ones included. The default is 4,096.
    ///
    /// Further ones are refused without a reason, so keep it above netcore's own limit.
    pub const fn with_max_peers(self, max_peers: usize) -> Self {
        Self { max_peers, ..self }
    }

    /// How long a peer may be silent, from 500 ms up.
    ///
    /// The default, 150 s, is longer than netcore's own timeouts, and so leaves the matter to them.
    pub const fn with_idle_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The local address that a client sends from. By default the system picks it.
    pub const fn with_client_address(self, address: SocketAddr) -> Self {
        Self { client_address: Some(address), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), NaiaError> {
        if self.timeout < MIN_TIMEOUT { Err(NaiaError::Timeout(self.timeout)) } else { Ok(()) }
    }

    pub(crate) fn connection(&self) -> ConnectionConfig {
        let defaults = ConnectionConfig::default();
        ConnectionConfig {
            disconnection_timeout_duration: self.timeout,
            heartbeat_interval: defaults.heartbeat_interval.min(self.timeout / 4),
            // netcore's congestion control sets the pace. naia's cap would only queue behind it.
            bandwidth: BandwidthConfig { target_bytes_per_sec: u32::MAX },
            ..defaults
        }
    }
}
