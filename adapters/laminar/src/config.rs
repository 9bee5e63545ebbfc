//! Settings for both ends.

use std::net::SocketAddr;
use std::ops::RangeInclusive;

use netcore::transport::Description;

/// From the least that the core needs to the most that a stock laminar socket reads whole.
pub(crate) const DATAGRAM_BYTES: RangeInclusive<usize> = 380..=1443;
pub(crate) const DEFAULT_DESCRIPTION: Description = Description::new("laminar", 1191);

/// Settings for a [`LaminarServer`](crate::LaminarServer) or a [`LaminarClient`](crate::LaminarClient).
///
/// ```
/// use netcore_laminar::{LaminarConfig, LaminarServer};
///
/// let config = LaminarConfig::default().with_max_datagram_bytes(1400).with_game_connections(32);
/// let server = LaminarServer::bind_with("127.0.0.1:0", config)?;
/// # Ok::<(), netcore_laminar::LaminarError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LaminarConfig {
    max_datagram_bytes: Option<usize>,
    pub(crate) game_connections: usize,
    pub(crate) laminar: laminar::Config,
    pub(crate) client_address: Option<SocketAddr>,
}

impl LaminarConfig {
    /// The largest datagram to send, from 380 to 1,443 bytes.
    ///
    /// The default, 1,191, makes a UDP payload of 1,200, which fits almost any path.
    pub fn with_max_datagram_bytes(self, max_datagram_bytes: usize) -> Self {
        Self { max_datagram_bytes: Some(max_datagram_bytes), ..self }
    }

    /// How many peers may exchange [the game's own packets](crate::GameTraffic), at 2 MB each.
    ///
    /// The default is 0, which skips all but netcore's packets. netcore's peers need none of these.
    pub fn with_game_connections(self, game_connections: usize) -> Self {
        Self { game_connections, ..self }
    }

    /// laminar's settings for the game's own packets. The socket never blocks, whatever they say.
    pub fn with_laminar(self, laminar: laminar::Config) -> Self {
        Self { laminar, ..self }
    }

    /// The local address that a client sends from. By default the system picks it.
    pub fn with_client_address(self, address: SocketAddr) -> Self {
        Self { client_address: Some(address), ..self }
    }

    pub(crate) fn description(&self) -> Description {
        let with_size = |bytes| Description::new(DEFAULT_DESCRIPTION.name, bytes);
        self.max_datagram_bytes.map_or(DEFAULT_DESCRIPTION, with_size)
    }
}
