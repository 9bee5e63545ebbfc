//! What an open channel carries, and how it ends.

use std::time::Duration;

use netcore::transport::{Peer, Transport};
use netcore_test_support::{allocations_during, live_bytes};
use netcore_webrtc::WebRtcClient;

use crate::rig::{End, Rig, Seen, config};

#[test]
fn a_datagram_is_dropped_before_the_channel_opens_and_beyond_1160_bytes() {
    let mut rig = Rig::new(config());
    let mut client = WebRtcClient::connect(rig.address()).unwrap();
    assert_eq!(client.send_capacity_bytes(Peer::Server), 0);
    client.send(rig.now, Peer::Server, b"early");
    let peer = rig.admit(client);

    let client = &mut rig.clients[0].transport;
    assert_eq!(client.description().max_datagram_bytes, 1160);
    client.send(rig.now, Peer::Server, &[1; 1161]);
    client.send(rig.now, Peer::Server, &[2; 1160]);
    assert_eq!(client.counters().unsent_datagrams, 2);
    assert_eq!(rig.next_at_server(), Seen::Datagram(peer, vec![2; 1160]));
}

#[test]
fn bytes_in_flight_are_no_backlog_but_bytes_behind_the_window_are() {
    let (mut rig, peer) = Rig::pair(config());
    let server = &mut rig.server.transport;
    for size in [1, 17, 402, 1159, 1160] {
        server.send(rig.now, peer, &vec![0; size]);
    }
    assert!(server.send_capacity_bytes(peer) < 2000);
    server.flush(rig.now).unwrap();
    assert!(server.send_capacity_bytes(peer) >= 4096);

    // The client is not polled, so it acknowledges nothing.
    let mut taken = 0;
    while server.send_capacity_bytes(peer) > 0 {
        server.send(rig.now, peer, &[0; 1000]);
        server.flush(rig.now).unwrap();
        taken += 1;
    }
    assert!((5..=7).contains(&taken), "{taken} datagrams were taken");
    rig.until(|rig| rig.clients[0].seen.len() == 5 + taken);
    rig.until(|rig| rig.server.transport.send_capacity_bytes(peer) >= 4096);
}

#[test]
fn a_sender_that_ignores_back_pressure_cannot_grow_the_queue() {
    let (mut rig, peer) = Rig::pair(config());
    let (server, before) = (&mut rig.server.transport, live_bytes());
    for _ in 0..3000 {
        server.send(rig.now, peer, &[0; 1000]);
        server.flush(rig.now).unwrap();
    }
    assert!(server.counters().unsent_datagrams > 2700);
    assert!(live_bytes() - before < 512 << 10);
}

#[test]
fn close_first_sends_a_backlog_that_the_window_held_up() {
    let (mut rig, peer) = Rig::pair(config());
    (0..20).for_each(|number| rig.server.transport.send(rig.now, peer, &[number; 1000]));
    rig.server.transport.close(peer);
    for number in 0..20 {
        assert_eq!(rig.next_at_client(0), Seen::Datagram(Peer::Server, vec![number; 1000]));
    }
    assert_eq!(rig.next_at_client(0), Seen::Closed(Peer::Server));
    assert_eq!((rig.server.transport.peer_count(), rig.server.seen), (0, vec![]));
}

#[test]
fn a_closed_peer_that_acknowledges_nothing_is_let_go() {
    let (mut rig, peer) = Rig::pair(config());
    let _silent = rig.clients.remove(0);
    (0..20).for_each(|_| rig.server.transport.send(rig.now, peer, &[0; 1000]));
    rig.server.transport.close(peer);
    rig.frame();
    assert_eq!(rig.server.transport.peer_count(), 1);
    rig.skip(Duration::from_secs(2));
    assert_eq!(rig.server.transport.peer_count(), 0);
}

#[test]
fn dropping_either_end_sends_its_last_word_and_then_closes() {
    let (mut rig, peer) = Rig::pair(config());
    rig.clients.remove(0).transport.send(rig.now, Peer::Server, b"last");
    assert_eq!(rig.next_at_server(), Seen::Datagram(peer, b"last".to_vec()));
    assert_eq!(rig.next_at_server(), Seen::Closed(peer));

    let peer = rig.join();
    rig.server.transport.send(rig.now, peer, b"last");
    rig.server = Rig::new(config()).server;
    assert_eq!(rig.next_at_client(0), Seen::Datagram(Peer::Server, b"last".to_vec()));
    assert_eq!(rig.next_at_client(0), Seen::Closed(Peer::Server));
}

#[test]
fn a_peer_outlasts_a_long_load_but_not_the_idle_timeout() {
    let (mut rig, peer) = Rig::pair(config());
    let loading = rig.clients.remove(0);
    (0..120).for_each(|_| rig.skip(Duration::from_secs(1)));
    rig.clients.push(loading);
    assert_eq!(rig.round_trip(0), peer);

    let _silent = rig.clients.remove(0);
    rig.skip(Duration::from_secs(150));
    assert_eq!(rig.server.seen, [Seen::Closed(peer)]);
}

/// The figure in `docs/adapters.md`. The allocations are `rtc`'s, bar one each way.
#[test]
fn a_warm_datagram_costs_a_bounded_number_of_allocations() {
    const DATAGRAMS: usize = 500;
    let (mut rig, peer) = Rig::pair(config());
    let (mut server, mut client) = (0, 0);
    for round in 0..2 * DATAGRAMS {
        if round == DATAGRAMS {
            (server, client) = (0, 0);
        }
        rig.now += Duration::from_millis(1);
        server += allocations_during(|| {
            rig.server.transport.send(rig.now, peer, &[0; 1000]);
            drain(&mut rig.server, rig.now);
        });
        client += allocations_during(|| drain(&mut rig.clients[0], rig.now));
    }
    rig.until(|rig| rig.clients[0].transport.counters().received_datagrams > 2 * DATAGRAMS as u64);
    let [sending, receiving] = [server, client].map(|count| count as f64 / DATAGRAMS as f64);
    println!("allocations per datagram: {sending:.1} to send, {receiving:.1} to receive");
    assert!(sending < 32.0 && receiving < 28.0);
}

fn drain(end: &mut End<impl Transport>, now: netcore::Instant) {
    while end.transport.receive(now).unwrap().is_some() {}
    end.transport.flush(now).unwrap();
}
