//! The bytes on the wire, their limits and their cost.

use std::net::UdpSocket;

use netcore::transport::{Peer, Transport};
use netcore_laminar::{LaminarClient, LaminarConfig, LaminarServer};
use netcore_test_support::allocations_during;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::Game;
use crate::{NOW, eventually, expect, server_with};

pub(crate) fn vector(name: &str) -> Vec<u8> {
    let vectors = include_str!("../../../../protocol/vectors/laminar.json");
    let mut strings = vectors.split('"').skip_while(|text| *text != name);
    hex::decode(strings.nth(2).unwrap()).unwrap()
}

#[test]
fn the_golden_vectors_hold() {
    let (mut server, raw) =
        (server_with(Default::default()), UdpSocket::bind("127.0.0.1:0").unwrap());
    for name in ["another version", "reliable", "another tag", "cut short", "empty", "hello"] {
        raw.send_to(&vector(name), server.local_addr()).unwrap();
    }
    expect(&mut server, b"");
    let peer = expect(&mut server, b"hello");
    server.send(NOW, peer, b"hello");
    raw.set_nonblocking(true).unwrap();
    let mut buffer = [0; 64];
    let length = eventually(|| raw.recv(&mut buffer).ok());
    assert_eq!(buffer[..length], vector("hello"));
}

#[test]
fn the_largest_datagram_reaches_a_stock_socket_whole() {
    let mut stock = Game::server();
    let config = LaminarConfig::default().with_max_datagram_bytes(1443);
    let mut client = LaminarClient::connect_with(stock.local_addr(), config).unwrap();
    client.send(NOW, Peer::Server, &[1; 1444]);
    client.send(NOW, Peer::Server, &[2; 1443]);
    expect(&mut stock, &[2; 1443]);
}

#[test]
fn a_datagram_that_laminar_would_cut_short_is_skipped() {
    let (mut server, raw) =
        (server_with(Default::default()), UdpSocket::bind("127.0.0.1:0").unwrap());
    for length in [1444, 9000, 1443] {
        raw.send_to(&[vector("empty"), vec![7; length]].concat(), server.local_addr()).unwrap();
    }
    raw.send_to(&vector("hello"), server.local_addr()).unwrap();
    expect(&mut server, &[7; 1443]);
    expect(&mut server, b"hello");
}

#[test]
fn bad_settings_and_addresses_get_clear_errors() {
    let config = LaminarConfig::default().with_max_datagram_bytes(1444);
    let error = LaminarServer::bind_with("127.0.0.1:0", config).unwrap_err();
    assert_eq!(error.to_string(), "a datagram size of 1444 bytes is outside 380 to 1443");
    let server = server_with(Default::default());
    let error = LaminarServer::bind(server.local_addr()).unwrap_err().to_string();
    assert!(error.ends_with("the port is already in use"), "{error}");
    let error = LaminarClient::connect("127.0.0.1").unwrap_err().to_string();
    assert!(error.starts_with("cannot resolve \"127.0.0.1\""), "{error}");
    let error = LaminarClient::connect("127.0.0.1:0").unwrap_err().to_string();
    assert!(error.ends_with("no server can have port 0"), "{error}");
}

#[test]
fn a_datagram_costs_the_allocations_that_the_manual_states() {
    let mut server = server_with(Default::default());
    let mut client = LaminarClient::connect(server.local_addr()).unwrap();
    let costs = [(); 3].map(|()| {
        let sending = allocations_during(|| client.send(NOW, Peer::Server, &[5; 1000]));
        (sending, allocations_during(|| _ = expect(&mut server, &[5; 1000])))
    });
    assert_eq!(costs[2], (3, 1));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_datagram_arrives_whole_behind_any_laminar_packets(
        datagram in vec(any::<u8>(), 0..=1191),
        others in vec(([0..3u8, 0..2u8, 0..3u8], vec(any::<u8>(), 0..24)), 0..32),
    ) {
        let mut server = server_with(LaminarConfig::default().with_game_connections(1));
        let raw = UdpSocket::bind("127.0.0.1:0").unwrap();
        for (header, rest) in others {
            let packet = [&vector("empty")[..2], &header, &rest].concat();
            raw.send_to(&packet, server.local_addr()).unwrap();
        }
        raw.send_to(&[vector("empty"), datagram.clone()].concat(), server.local_addr()).unwrap();
        expect(&mut server, &datagram);
    }
}
