//! Keeps a [mesh](netcore::mesh)'s membership, leases and checkpoints in etcd 3.4 or later.
//!
//! Give each node an [`EtcdDirectory`] of its own. It speaks to etcd's JSON gateway from six
//! threads, needs no async runtime, and uses no proxy, whatever the environment says.
//!
//! ```no_run
//! use netcore_etcd::{EtcdConfig, EtcdDirectory};
//!
//! let config = EtcdConfig::new(["http://127.0.0.1:2379", "http://127.0.0.1:22379"], "worlds/harbour/");
//! let directory = EtcdDirectory::new(config.with_user("harbour", "its password"))?;
//! directory.check()?;
//! // It goes into `netcore::mesh::NodeSetup::new`.
//! # Ok::<(), netcore_etcd::EtcdError>(())
//! ```
//!
//! # Running etcd
//!
//! ```sh
//! etcd --data-dir mesh.etcd --auto-compaction-mode revision --auto-compaction-retention 1000 \
//!     --quota-backend-bytes 8589934592
//! ```
//!
//! - **Turn compaction on.** Every worker replaces its checkpoint each second, and etcd keeps all
//!   the old ones until it compacts. At its quota, 2 GiB by default, it refuses every write. A mesh
//!   reads no history, so the retention can be short.
//! - **Leave room for what is written between compactions.** The mode above compacts every five
//!   minutes, by when there are 300 copies of each [checkpoint](netcore::mesh::MeshStats::checkpoint_bytes).
//!   For a large world use `--auto-compaction-mode periodic --auto-compaction-retention 30s`, or a
//!   longer [`checkpoint_interval`](netcore::mesh::MeshConfig::checkpoint_interval).
//! - **Run three or five members**, and list them all. While etcd is away for longer than a lease,
//!   the world stands still.
//! - Keep `--max-request-bytes` and `--max-txn-ops` at their defaults or above. With a configuration
//!   file, set `enable-grpc-gateway: true`.
//! - etcd counts a lease in whole seconds, and with its default election timeout grants at least 2.
//! - A user needs to read and write the mesh's prefix, and nothing else. The gateway does not take
//!   a client certificate's name as a user.
//!
//! # When a member fails
//!
//! Requests go to one endpoint until it fails, and then to the next. A read or a lease's request is
//! tried on each in turn. A commit moves on only if no connection could be made: once it may have
//! been sent, its answer is [`Failed`](netcore::mesh::directory::Reply::Failed), and the node finds
//! out what became of it. Reads are linearizable.
//!
//! # TLS
//!
//! With the `tls` feature endpoints may be `https://`, and [`EtcdConfig`] takes the authorities to
//! trust and a client certificate. Without TLS, the password and the world travel in the clear.

mod calls;
mod cluster;
mod config;
mod directory;
mod error;
#[cfg(feature = "tls")]
mod tls;

pub use config::EtcdConfig;
pub use directory::EtcdDirectory;
pub use error::EtcdError;
