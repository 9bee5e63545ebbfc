//! The WebSocket transport for netcore: non-blocking, with no thread and no async runtime.
//!
//! Each datagram is one binary message, so any WebSocket client can speak to the server, a
//! browser's included. The sockets, limits and back-pressure are those of [`netcore_tcp`].
//!
//! ```
//! use netcore::Instant;
//! use netcore::transport::{Arrival, Peer, Transport};
//! use netcore_websocket::{WebSocketClient, WebSocketServer};
//!
//! let mut server = WebSocketServer::bind("127.0.0.1:0")?;
//! let mut client = WebSocketClient::connect(&format!("ws://{}", server.local_addr()))?;
//!
//! client.send(Instant::ZERO, Peer::Server, b"hello");
//! loop {
//!     client.receive(Instant::ZERO)?;
//!     client.flush(Instant::ZERO)?;
//!     if let Some(Arrival::Datagram { bytes, .. }) = server.receive(Instant::ZERO)? {
//!         break assert_eq!(bytes, b"hello");
//!     }
//!     server.flush(Instant::ZERO)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # TLS
//!
//! With the `tls` feature a client takes `wss://` addresses, and a server that is given a
//! certificate speaks only TLS. The core then leaves encryption to the transport, unless the client
//! pins the server's key. Behind a proxy that ends TLS, see [`WebSocketConfig::with_tls_proxy`].

mod config;
mod error;
mod framing;
mod pipe;
#[cfg(feature = "tls")]
mod tls;
mod transports;

pub use config::WebSocketConfig;
pub use error::WebSocketError;
#[doc(hidden)]
pub use framing::WebSocketFraming;
pub use netcore_tcp::{SocketError, TcpConfig, TcpError};
pub use transports::{WebSocketClient, WebSocketServer};
