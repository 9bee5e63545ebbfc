use crate::service::ServiceError;

/// Why a capture could not be made, opened or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The caller's reader or writer failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A service makes one capture at a time.
    #[error("a capture is already running")]
    AlreadyCapturing,
    /// No capture was started.
    #[error("no capture is running")]
    NotCapturing,
    /// Only a rolling capture keeps what a dump would hold.
    #[error("only a rolling capture can be dumped")]
    NotRolling,
    /// Recording has ended, because too much waited to be written. What came before is whole.
    #[error("the capture ended, because over {limit_bytes} bytes waited to be written")]
    Overflow {
        /// The capture's [`max_bytes`](super::CaptureConfig::max_bytes).
        limit_bytes: usize,
    },
    /// Recording has ended, because the file's schema no longer holds. What came before is whole.
    #[error("the capture ended, because a module was added after it began")]
    ProtocolChanged,

    /// The bytes do not begin as a capture does.
    #[error("this is not a netcore capture")]
    NotACapture,
    /// The file ends before its schema does, so there is nothing to play.
    #[error("the capture is cut short before its first whole frame")]
    Empty,
    /// A later release wrote something that this one would misread.
    #[error("the capture needs a later release of netcore: it has {feature} {number}")]
    TooNew {
        /// What is unknown, such as "format version".
        feature: &'static str,
        /// Its number.
        number: u64,
    },
    /// A frame fails its checksum, or breaks the format.
    #[error("the capture is damaged in the frame at byte {offset}: {reason}")]
    Damaged {
        /// Where the frame begins. The file cut off there holds all that came before.
        offset: usize,
        /// What is wrong.
        reason: String,
    },

    /// The capture has no connection at this place.
    #[error("there is no connection {index}: the capture has {count}, counted from 0")]
    NoConnection {
        /// The place that was asked for.
        index: usize,
        /// How many it has.
        count: usize,
    },
    /// The game that is to play it differs from the one that made it. The text names where.
    #[error("the capture is of another build: {0}")]
    Mismatch(String),
    /// A replay's speed is over 0, and at most 1,000.
    #[error("a replay's speed must be over 0, and at most 1000")]
    InvalidSpeed,
    /// A replay needs a service that is stopped.
    #[error(transparent)]
    Service(#[from] ServiceError),
}
