//! What netcore's adapters have in common: finding addresses, saying why a socket could not be
//! opened, and a plain UDP socket.
//!
//! A game has no need of this crate: each adapter re-exports its error type. The rest is hidden, and
//! may change with any release.
//!
//! ```
//! use netcore_socket::PlainSocket;
//!
//! let server = PlainSocket::listen("127.0.0.1:0")?;
//! let (client, server_address) = PlainSocket::toward(server.local_addr(), None)?;
//! assert!(client.send(server_address, b"hello"));
//!
//! let mut buffer = [0; 16];
//! loop {
//!     if let Some((bytes, from)) = server.receive(&mut buffer)? {
//!         break assert_eq!((bytes, from), (&b"hello"[..], client.local_addr()));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod addresses;
mod error;
mod plain;
mod system;

#[doc(hidden)]
pub use addresses::{bind_first, check_route, local_toward, reachable, resolve};
pub use error::SocketError;
#[doc(hidden)]
pub use plain::PlainSocket;
#[doc(hidden)]
pub use system::{ask_for_buffer, leaves_socket_usable};
