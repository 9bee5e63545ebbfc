//! The TCP transport for netcore: non-blocking, with no thread and no async runtime.
//!
//! Choose it where UDP is blocked. One lost segment holds up all that follows it, so on a lossy
//! link even unreliable messages come late.
//!
//! ```
//! use netcore::Instant;
//! use netcore::transport::{Arrival, Peer, Transport};
//! use netcore_tcp::{TcpClient, TcpServer};
//!
//! let mut server = TcpServer::bind("127.0.0.1:0")?;
//! let mut client = TcpClient::connect(server.local_addr())?;
//!
//! client.send(Instant::ZERO, Peer::Server, b"hello");
//! loop {
//!     client.flush(Instant::ZERO)?;
//!     if let Some(Arrival::Datagram { bytes, .. }) = server.receive(Instant::ZERO)? {
//!         break assert_eq!(bytes, b"hello");
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A backed-up stream
//!
//! Nagle's algorithm is off, and the system is given little more than it can send at once: 16 KiB
//! of unsent data on Linux, a 64 KiB send buffer elsewhere. While it refuses more, the capacity is
//! zero, and the core drops unreliable data instead of queueing it.
//!
//! # Limits
//!
//! [`TcpConfig`] caps the connections, how long one may stay silent, and what may wait for it. An
//! idle connection costs no system call, and a busy one is read for at most 512 KiB a frame, in
//! turns with the others. Each takes a file descriptor, of which many systems allow only 1,024.

mod config;
mod error;
pub mod framed;
mod length_prefix;
mod transports;

pub use config::TcpConfig;
pub use error::TcpError;
pub use length_prefix::LengthPrefix;
pub use netcore_socket::SocketError;
pub use transports::{TcpClient, TcpServer};
