//! Sockets, queues and limits for any way of putting datagrams on a TCP stream.
//!
//! The TCP and WebSocket transports are both a [`FramedServer`] and a [`FramedClient`], and differ
//! only in their [`Framing`], which does no I/O. A game needs none of this; another adapter may.
//!
//! ```
//! use netcore::transport::Description;
//! use netcore_tcp::framed::{FramedServer, Framer};
//! use netcore_tcp::{LengthPrefix, TcpConfig};
//!
//! let framer = Framer::new(Description::new("mine", 1200), || Ok(Box::new(LengthPrefix::new(1200))));
//! let server = FramedServer::bind("127.0.0.1:0", TcpConfig::default(), framer)?;
//! # Ok::<(), netcore_tcp::TcpError>(())
//! ```

mod client;
mod connection;
mod dialer;
mod roster;
mod server;
mod socket;

use std::{fmt, io};

pub use client::FramedClient;
use netcore::transport::Description;
pub use server::FramedServer;

/// Turns one connection's bytes into datagrams and back. Each method appends to `output` what is to
/// be written to the stream.
///
/// An error ends the connection. One of kind [`InvalidData`](io::ErrorKind::InvalidData) means that
/// the peer broke the rules, and a client passes its text on to the game.
pub trait Framing: Send {
    /// Takes bytes off the front of `input`. Returns `true` with the next datagram in `datagram`, or
    /// `false` once all of the input has been taken and holds no more.
    ///
    /// It is first called without input, so that it can begin a handshake.
    fn decode(
        &mut self,
        input: &mut &[u8],
        datagram: &mut Vec<u8>,
        output: &mut Vec<u8>,
    ) -> io::Result<bool>;

    /// Frames one datagram. It is called only while the framing [is open](Self::is_open).
    fn encode(&mut self, datagram: &[u8], output: &mut Vec<u8>) -> io::Result<()>;

    /// Whether its handshake, if it has one, is done.
    fn is_open(&self) -> bool {
        true
    }

    /// Says goodbye, if it has a way to. Nothing is called afterwards.
    fn end(&mut self, _output: &mut Vec<u8>) {}
}

/// Makes the [`Framing`] of each new connection, and describes the transport that results.
pub struct Framer {
    description: Description,
    make: Box<dyn Fn() -> io::Result<Box<dyn Framing>> + Send>,
}

impl Framer {
    /// The description is marked as reliable, as any stream is.
    pub fn new(
        description: Description,
        make: impl Fn() -> io::Result<Box<dyn Framing>> + Send + 'static,
    ) -> Self {
        Self { description: description.with_reliable(true), make: Box::new(make) }
    }
}

impl fmt::Debug for Framer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Framer").field(&self.description).finish()
    }
}

/// Implements `Transport` for a tuple struct whose first field is one.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_transport {
    ($wrapper:ty) => {
        const _: () = {
            use ::netcore::Instant;
            use ::netcore::transport::{Arrival, Description, Peer, Transport, TransportError};

            impl Transport for $wrapper {
                fn description(&self) -> Description {
                    self.0.description()
                }

                fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
                    self.0.receive(now)
                }

                fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
                    self.0.send(now, to, datagram);
                }

                fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
                    self.0.flush(now)
                }

                fn close(&mut self, peer: Peer) {
                    self.0.close(peer);
                }

                fn send_capacity_bytes(&self, peer: Peer) -> usize {
                    self.0.send_capacity_bytes(peer)
                }
            }
        };
    };
}
