//! The suite that every transport passes, for the adapter's own sockets and for the bridges.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use netcore::Transport;
use netcore::conformance::{self, Harness};
use netcore::transport::TransportError;
use netcore_naia::{NaiaClient, NaiaConfig, NaiaServer};

use crate::game::{GameClient, GameServer};

/// One way to make both ends. Each end comes with its own address.
struct Ends<S, C> {
    began: Instant,
    server: fn() -> S,
    client: fn(&S, Option<SocketAddr>) -> C,
    client_address: fn(&C) -> SocketAddr,
}

impl<S: Transport, C: Transport> Harness for Ends<S, C> {
    type Server = S;
    type Client = C;

    fn server(&mut self) -> Result<S, TransportError> {
        Ok((self.server)())
    }

    fn client(&mut self, server: &mut S) -> Result<C, TransportError> {
        Ok((self.client)(server, None))
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        std::thread::sleep(duration);
        self.began.elapsed()
    }

    fn restart_client(&mut self, old: C, server: &mut S) -> Option<Result<C, TransportError>> {
        let address = (self.client_address)(&old);
        drop(old);
        Some(Ok((self.client)(server, Some(address))))
    }

    fn live_bytes(&mut self) -> Option<isize> {
        Some(netcore_test_support::live_bytes())
    }
}

fn client_of(server: SocketAddr, from: Option<SocketAddr>) -> NaiaClient {
    let config = from.into_iter().fold(NaiaConfig::default(), NaiaConfig::with_client_address);
    NaiaClient::connect_with(server, config).unwrap()
}

fn passes_every_check(harness: impl Harness) {
    let report = conformance::check(harness).unwrap();
    assert_eq!(report.not_run().count(), 0, "{report}");
}

#[test]
fn the_adapters_own_sockets_pass_every_check() {
    passes_every_check(Ends {
        began: Instant::now(),
        server: || NaiaServer::bind("127.0.0.1:0").unwrap(),
        client: |server, from| client_of(server.local_addr(), from),
        client_address: NaiaClient::local_addr,
    });
}

#[test]
fn the_bridges_pass_every_check() {
    passes_every_check(Ends {
        began: Instant::now(),
        server: || GameServer::new(4_000_000),
        client: |server, from| GameClient::new(server.address, from, "sesame"),
        client_address: |client| client.address,
    });
}
