use std::time::Duration;

use crate::replication::ReplicationError;

/// How a client shows what it gets. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DisplayConfig {
    /// How long after it usually arrives a tick is shown; longer while jitter calls for it.
    ///
    /// With about a round trip and a tick, even what is lost comes again in time. Default: 100 ms.
    pub buffer: Duration,
    /// How far past the newest tick entities move on when the stream stops. Default: 250 ms.
    pub max_extrapolation: Duration,
    /// The most entities to hold. A client that is sent more leaves. Default: 262,144.
    pub max_entities: usize,
}

impl Default for DisplayConfig {
    fn default() -> Self {
        Self {
            buffer: Duration::from_millis(100),
            max_extrapolation: Duration::from_millis(250),
            max_entities: 1 << 18,
        }
    }
}

impl DisplayConfig {
    pub(super) fn check(&self) -> Result<(), ReplicationError> {
        ReplicationError::unless([(self.max_entities > 0, "max_entities must be at least 1")])
    }
}
