//! What unknown addresses can cost.

use std::collections::HashSet;
use std::net::UdpSocket;

use netcore::transport::{Peer, Transport};
use netcore_laminar::{LaminarClient, LaminarConfig};
use netcore_test_support::live_bytes;

use crate::format::vector;
use crate::{NOW, expect, server_with};

#[test]
fn ten_thousand_addresses_stay_within_the_stated_cap() {
    let [reliable, hello] = ["reliable", "hello"].map(vector);
    for game_connections in [0, 4] {
        let mut ports = HashSet::with_capacity(10_000);
        let before = live_bytes();
        let mut server =
            server_with(LaminarConfig::default().with_game_connections(game_connections));
        while ports.len() < 10_000 {
            let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
            ports.insert(stranger.local_addr().unwrap().port());
            for datagram in [&[0][..], &reliable, &hello] {
                stranger.send_to(datagram, server.local_addr()).unwrap();
            }
            // The core answers a stranger, which is what makes a stock socket keep it.
            let peer = expect(&mut server, b"hello");
            server.send(NOW, peer, b"who is there?");
        }
        let held_bytes = live_bytes() - before;
        assert!(held_bytes < 2_000_000 * (1 + game_connections as isize), "{held_bytes} bytes");
        assert_eq!(server.game_traffic().peers().count(), game_connections);
    }
}

#[test]
fn a_client_hears_only_its_server() {
    let [mut server, mut other] = [(); 2].map(|()| server_with(Default::default()));
    let mut client = LaminarClient::connect(server.local_addr()).unwrap();
    other.send(NOW, Peer::Address(client.local_addr()), b"other");
    server.send(NOW, Peer::Address(client.local_addr()), b"server");
    expect(&mut client, b"server");
}
