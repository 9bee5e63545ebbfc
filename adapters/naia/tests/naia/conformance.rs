//! The suite that every transport passes, for the adapter's own sockets and for the bridges.

use std::net::SocketAddr;

use netcore_naia::{NaiaClient, NaiaConfig, NaiaServer};
use netcore_test_support::Ends;

use crate::game::{GameClient, GameServer};

fn client_of(server: SocketAddr, from: Option<SocketAddr>) -> NaiaClient {
    let config = from.into_iter().fold(NaiaConfig::default(), NaiaConfig::with_client_address);
    NaiaClient::connect_with(server, config).unwrap()
}

#[test]
fn the_adapters_own_sockets_pass_every_check() {
    Ends {
        server: || NaiaServer::bind("127.0.0.1:0").unwrap(),
        client: |server, from| client_of(server.local_addr(), from),
        client_address: NaiaClient::local_addr,
    }
    .expect_conformance();
}

#[test]
fn the_bridges_pass_every_check() {
    Ends {
        server: || GameServer::new(4_000_000),
        client: |server, from| GameClient::new(server.address, from, "sesame"),
        client_address: |client| client.address,
    }
    .expect_conformance();
}
