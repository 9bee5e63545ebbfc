//! The UDP transport for netcore: IPv4 and IPv6, non-blocking, with no thread and no async runtime.
//!
//! ```
//! use netcore::Instant;
//! use netcore::transport::{Arrival, Peer, Transport};
//! use netcore_udp::{UdpClient, UdpServer};
//!
//! let mut server = UdpServer::bind("127.0.0.1:0")?;
//! let mut client = UdpClient::connect(server.local_addr())?;
//!
//! client.send(Instant::ZERO, Peer::Server, b"hello");
//! client.flush(Instant::ZERO)?;
//! loop {
//!     if let Some(Arrival::Datagram { bytes, .. }) = server.receive(Instant::ZERO)? {
//!         break assert_eq!(bytes, b"hello");
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Batching
//!
//! Consecutive datagrams of one length to one peer (the last may be shorter) cross the system's
//! network stack as a single block, on Linux and Windows. On Linux one system call also sends up
//! to 64 blocks to different peers, and receives up to 32. Elsewhere each datagram is a call.
//!
//! # Buffers
//!
//! What the system cannot take at once waits for the next `flush`, up to
//! [`UdpConfig::with_send_queue_bytes`]; beyond that it is dropped and counted. What arrives waits
//! in the socket's receive buffer. Linux silently limits that to `net.core.rmem_max`, often 208 KiB
//! or about 180 full datagrams, so raise the limit on a busy server.

mod client;
mod config;
mod counters;
mod error;
mod inbox;
#[cfg(target_os = "linux")]
mod metadata;
mod outbox;
mod reply_sources;
#[cfg(target_os = "linux")]
mod send_many;
mod server;
mod socket;

pub use client::UdpClient;
pub use config::UdpConfig;
pub use counters::UdpCounters;
pub use error::UdpError;
pub use netcore_socket::SocketError;
pub use server::UdpServer;
