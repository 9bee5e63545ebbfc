//! Addresses, and the server's table of peers.

use std::collections::BTreeSet;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::time::Duration;

use netcore::transport::Peer;
use netcore_test_support::live_bytes;
use netcore_webrtc::{Signalling, SocketError, WebRtcClient, WebRtcError, WebRtcServer};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::rig::{End, Rig, Seen, config, field, new_offer};

#[test]
fn many_clients_connect_at_once_and_share_one_udp_port() {
    const CLIENTS: usize = 40;
    let mut rig = Rig::new(config());
    let address = rig.address();
    rig.clients.extend((0..CLIENTS).map(|_| End::new(WebRtcClient::connect(address).unwrap())));
    rig.until(|rig| rig.clients.iter().all(|client| client.transport.is_open()));
    let peers: Vec<_> = (0..CLIENTS).map(|client| rig.round_trip(client)).collect();
    assert_eq!(BTreeSet::from_iter(&peers).len(), CLIENTS);
    for (client, peer) in rig.clients.iter().zip(peers) {
        assert_eq!(client.transport.server_addr(), Some(rig.server.transport.local_addr()));
        assert_eq!(client.transport.local_addr(), rig.server.transport.peer_addr(peer));
    }
}

#[test]
fn it_works_over_ipv6() {
    Rig::at("[::1]:0", config()).join();
}

#[test]
fn a_server_on_every_address_names_the_one_that_the_client_used() {
    let mut rig = Rig::at("0.0.0.0:0", config());
    assert_eq!(rig.server.transport.public_addr(), None);
    let refused = rig.server.transport.answer(&new_offer());
    assert!(matches!(refused, Err(WebRtcError::NoPublicAddress)));

    // Only Linux has a second loopback address without being asked.
    let last_byte = if cfg!(target_os = "linux") { 2 } else { 1 };
    let address = SocketAddr::from(([127, 0, 0, last_byte], rig.address().port()));
    rig.admit(WebRtcClient::connect(address).unwrap());
    assert_eq!(rig.clients[0].transport.server_addr(), Some(address));
}

#[test]
fn a_public_address_without_a_port_takes_the_bound_one() {
    let mut rig = Rig::new(config().with_public_address("127.0.0.9:0".parse().unwrap()));
    let answer = rig.server.transport.answer(&new_offer()).unwrap();
    let port = rig.server.transport.local_addr().port();
    assert!(field(&answer, "a=candidate:").ends_with(&format!(" 127.0.0.9 {port} typ host")));
}

#[test]
fn a_port_in_use_for_udp_or_for_tcp_is_named() {
    let (udp, tcp) = (UdpSocket::bind("127.0.0.1:0"), TcpListener::bind("127.0.0.1:0"));
    let (udp, tcp) = (udp.unwrap(), tcp.unwrap());
    let (udp, tcp) = (udp.local_addr().unwrap(), tcp.local_addr().unwrap());
    assert!(
        matches!(WebRtcServer::bind(udp), Err(WebRtcError::Socket(SocketError::PortInUse(at))) if at == udp)
    );
    let apart =
        WebRtcServer::bind_with("127.0.0.1:0", config().with_signalling(Signalling::At(tcp)));
    assert!(matches!(apart, Err(WebRtcError::Socket(SocketError::PortInUse(at))) if at == tcp));
}

#[test]
fn a_game_carries_the_offer_and_the_answer_itself() {
    let mut rig = Rig::new(config().with_signalling(Signalling::Off));
    assert_eq!(rig.server.transport.signalling_addr(), None);
    let (mut client, offer) = WebRtcClient::offer(config()).unwrap();
    let answer = rig.server.transport.answer(&offer).unwrap();
    assert!(matches!(client.accept_answer("junk"), Err(WebRtcError::Description(_))));
    client.accept_answer(&answer).unwrap();
    assert!(matches!(client.accept_answer(&answer), Err(WebRtcError::UnexpectedAnswer)));
    rig.admit(client);
}

#[test]
fn a_certificate_other_than_the_signalled_one_opens_no_channel() {
    let other = new_offer();
    let forge = |text: String| text.replace(field(&text, "a=fing"), field(&other, "a=fing"));
    for forges_offer in [true, false] {
        let mut rig = Rig::new(config());
        let brief = config().with_connect_timeout(Duration::from_secs(1));
        let (mut client, offer) = WebRtcClient::offer(brief).unwrap();
        let offer = if forges_offer { forge(offer) } else { offer };
        let answer = rig.server.transport.answer(&offer).unwrap();
        client.accept_answer(&if forges_offer { answer } else { forge(answer) }).unwrap();
        assert_eq!(rig.fate_of(client), Seen::Closed(Peer::Server));
    }
}

#[test]
fn half_open_peers_are_capped_and_time_out_without_a_trace() {
    let (mut rig, _) = Rig::pair(config().with_max_half_open_peers(8));
    let (offer, mut held_bytes) = (new_offer(), Vec::with_capacity(3));
    for _ in 0..3 {
        (0..8).for_each(|_| drop(rig.server.transport.answer(&offer).unwrap()));
        assert!(matches!(rig.server.transport.answer(&offer), Err(WebRtcError::Full)));
        rig.skip(Duration::from_secs(15));
        assert_eq!(rig.server.transport.peer_count(), 1);
        held_bytes.push(live_bytes());
    }
    assert!(held_bytes[2] - held_bytes[1] < 2048, "{held_bytes:?}");
    assert_eq!(rig.server.seen, []);
    rig.round_trip(0);
}

#[test]
fn a_channel_that_stays_silent_counts_as_half_open() {
    let mut rig = Rig::new(config());
    rig.clients.push(End::new(WebRtcClient::connect(rig.address()).unwrap()));
    rig.until(|rig| rig.clients[0].transport.is_open());
    rig.skip(Duration::from_secs(15));
    assert_eq!(rig.next_at_client(0), Seen::Closed(Peer::Server));
    assert_eq!(rig.server.seen, []);
}

#[test]
fn a_full_server_tells_the_client_so() {
    let (mut rig, _) = Rig::pair(config().with_max_peers(1));
    let fate = rig.fate_of(WebRtcClient::connect(rig.address()).unwrap());
    let expected = "the server refused the offer with HTTP status 503: the server is full";
    assert_eq!(fate, Seen::Error(expected.into()));
}

#[test]
fn junk_from_a_stranger_is_not_answered_and_not_remembered() {
    let (mut rig, _) = Rig::pair(config());
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    stranger.set_nonblocking(true).unwrap();
    let answer = rig.server.transport.answer(&new_offer()).unwrap();
    let user = format!("{}:abc", field(&answer, "a=ice-ufrag:"));
    let stun_header = [0, 1, 0, 24, 0x21, 0x12, 0xa4, 0x42];
    let unsigned = [&stun_header[..], &[7; 12], &[0, 6, 0, 20], user.as_bytes()].concat();

    let (mut random, mut before) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), 0);
    for count in 1..=600 {
        // The first packets that name a peer make it allocate its queues.
        if count == 50 {
            before = live_bytes();
        }
        let mut packet = unsigned.clone();
        packet.truncate(if count % 3 == 0 { random.random_range(0..44) } else { 44 });
        if let Some(byte) = packet.get_mut(random.random_range(0..60)) {
            *byte = random.random();
        }
        stranger.send_to(&packet, rig.server.transport.local_addr()).unwrap();
        rig.until(|rig| rig.server.transport.counters().skipped_packets == count);
    }
    assert!(live_bytes() - before < 1024, "it grew by {}", live_bytes() - before);
    assert!(stranger.recv(&mut [0; 2000]).is_err());
    rig.round_trip(0);
}
