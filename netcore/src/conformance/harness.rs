//! What the suite needs from the world outside the core.

use std::time::Duration;

use crate::transport::{MemoryNetwork, MemoryTransport, Transport, TransportError};

/// Makes the transports under test, and lets time pass.
pub trait Harness {
    /// The server's transport.
    type Server: Transport;
    /// A client's transport.
    type Client: Transport;

    /// A new server. Every earlier server and client has been dropped.
    fn server(&mut self) -> Result<Self::Server, TransportError>;

    /// One more client of `server`. It need not be connected yet: the suite polls both ends.
    fn client(&mut self, server: &mut Self::Server) -> Result<Self::Client, TransportError>;

    /// Lets `duration` pass, which may be zero, and returns the time since any fixed origin.
    ///
    /// With sockets, sleep and read a monotonic clock. Without, add to a counter.
    fn wait(&mut self, duration: Duration) -> Duration;

    /// Drops `old`, and makes a client that the server sees at the same address.
    ///
    /// By default it returns `None`, and the check that needs this is not run.
    fn restart_client(
        &mut self,
        old: Self::Client,
        _server: &mut Self::Server,
    ) -> Option<Result<Self::Client, TransportError>> {
        drop(old);
        None
    }

    /// The bytes allocated and not yet freed, by a counting allocator that other tests do not move.
    ///
    /// By default it returns `None`, and the check that needs this is not run.
    fn live_bytes(&mut self) -> Option<isize> {
        None
    }
}

/// The [`Harness`] for a [`MemoryNetwork`], on virtual time.
#[derive(Debug)]
pub struct MemoryHarness {
    network: MemoryNetwork,
    elapsed: Duration,
}

impl MemoryHarness {
    /// A harness whose servers and clients are on `network`.
    pub fn new(network: MemoryNetwork) -> Self {
        Self { network, elapsed: Duration::ZERO }
    }
}

impl Harness for MemoryHarness {
    type Server = MemoryTransport;
    type Client = MemoryTransport;

    fn server(&mut self) -> Result<MemoryTransport, TransportError> {
        Ok(self.network.server())
    }

    fn client(&mut self, _server: &mut MemoryTransport) -> Result<MemoryTransport, TransportError> {
        Ok(self.network.client())
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        self.elapsed += duration;
        self.elapsed
    }

    fn restart_client(
        &mut self,
        old: MemoryTransport,
        _server: &mut MemoryTransport,
    ) -> Option<Result<MemoryTransport, TransportError>> {
        Some(Ok(self.network.client_at(old.identity())))
    }
}
