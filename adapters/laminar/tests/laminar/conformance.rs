//! The suite that every transport passes, for the adapter's own sockets and for the bridges.

use std::net::SocketAddr;

use netcore_laminar::{LaminarClient, LaminarConfig, LaminarServer};
use netcore_test_support::Ends;

use crate::game::Game;

fn client_of(server: SocketAddr, from: Option<SocketAddr>) -> LaminarClient {
    let config =
        from.into_iter().fold(LaminarConfig::default(), LaminarConfig::with_client_address);
    LaminarClient::connect_with(server, config).unwrap()
}

#[test]
fn the_adapters_own_sockets_pass_every_check() {
    Ends {
        server: || LaminarServer::bind("127.0.0.1:0").unwrap(),
        client: |server, from| client_of(server.local_addr(), from),
        client_address: LaminarClient::local_addr,
    }
    .expect_conformance();
}

#[test]
fn a_stock_socket_passes_every_check_as_the_client() {
    Ends {
        server: || LaminarServer::bind("127.0.0.1:0").unwrap(),
        client: |server, from| Game::client(server.local_addr(), from),
        client_address: Game::local_addr,
    }
    .expect_conformance();
}
