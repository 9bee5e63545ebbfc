use std::time::Duration;

use crate::service::ClientId;

/// What to record, and how much to keep. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CaptureConfig {
    /// If set, only the last stretch of this length is kept, and each write is a whole file.
    /// Default: none, and each write continues one file.
    pub window: Option<Duration>,
    /// The one client that a server records. Default: none, for all of them.
    pub client: Option<ClientId>,
    /// The most recorded bytes to hold. Past it, a window gets shorter, and any other capture ends
    /// with [`Overflow`](super::CaptureError::Overflow). Default: 64 MiB.
    pub max_bytes: usize,
}

impl CaptureConfig {
    /// The defaults, with this [`window`](Self::window).
    pub fn rolling(window: Duration) -> Self {
        Self { window: Some(window), ..Self::default() }
    }
}

impl Default for CaptureConfig {
    fn default() -> Self {
        Self { window: None, client: None, max_bytes: 64 << 20 }
    }
}
