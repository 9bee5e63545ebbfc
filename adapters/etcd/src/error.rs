//! Why a directory could not be made, or does not work.

/// Why an [`EtcdDirectory`](crate::EtcdDirectory) could not be made, or does not work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EtcdError {
    /// A setting breaks the stated rule.
    #[error("{0}")]
    Invalid(&'static str),
    /// An endpoint cannot be used.
    #[error("{url:?} is no endpoint of etcd: {reason}")]
    Url {
        /// What was given.
        url: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A certificate or a key cannot be used, for this reason.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    /// No endpoint gave an answer, or etcd refused, for this reason.
    #[error("cannot use etcd: {0}")]
    Unusable(String),
    /// The system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}
