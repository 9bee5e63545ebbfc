//! The conformance suite, for an adapter whose ends have UDP addresses.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use netcore::conformance::{self, Harness};
use netcore::transport::{Transport, TransportError};

/// One way to make both ends of an adapter on loopback.
#[derive(Debug)]
pub struct Ends<S, C> {
    /// Makes a server.
    pub server: fn() -> S,
    /// Makes a client of a server, which sends from the address if there is one.
    pub client: fn(&S, Option<SocketAddr>) -> C,
    /// The address that a client sends from.
    pub client_address: fn(&C) -> SocketAddr,
}

impl<S: Transport, C: Transport> Ends<S, C> {
    /// Runs the suite in real time, and panics if a check fails or is left out.
    #[track_caller]
    pub fn expect_conformance(self) {
        let report = conformance::check(RealTime { ends: self, began: Instant::now() }).unwrap();
        assert_eq!(report.not_run().count(), 0, "{report}");
    }
}

struct RealTime<S, C> {
    ends: Ends<S, C>,
    began: Instant,
}

impl<S: Transport, C: Transport> Harness for RealTime<S, C> {
    type Server = S;
    type Client = C;

    fn server(&mut self) -> Result<S, TransportError> {
        Ok((self.ends.server)())
    }

    fn client(&mut self, server: &mut S) -> Result<C, TransportError> {
        Ok((self.ends.client)(server, None))
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        std::thread::sleep(duration);
        self.began.elapsed()
    }

    fn restart_client(&mut self, old: C, server: &mut S) -> Option<Result<C, TransportError>> {
        let address = (self.ends.client_address)(&old);
        drop(old);
        Some(Ok((self.ends.client)(server, Some(address))))
    }

    fn live_bytes(&mut self) -> Option<isize> {
        Some(crate::live_bytes())
    }
}
