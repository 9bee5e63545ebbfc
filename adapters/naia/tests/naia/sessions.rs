//! How the ready-made pair's connections begin and end, and what they cost.

use std::collections::HashSet;
use std::net::UdpSocket;
use std::time::Duration;

use netcore::transport::{Peer, Transport};
use netcore_naia::{MAX_DATAGRAM_BYTES, NaiaClient, NaiaConfig, NaiaServer};
use netcore_test_support::{allocations_during, live_bytes};

use crate::format::{Relay, vector};
use crate::{NOW, frame, hear, join, pair, until};

#[test]
fn a_dropped_clients_last_datagrams_come_before_its_end() {
    let (mut server, mut client, peer) = pair(Default::default());
    assert_eq!(server.peer_addr(peer), Some(client.local_addr()));
    // More than naia's client sends at a time.
    let datagrams = (0..20).map(|number| vec![number; MAX_DATAGRAM_BYTES]);
    datagrams.clone().for_each(|datagram| client.send(NOW, Peer::Server, &datagram));
    drop(client);
    let expected = datagrams.map(Some).chain([None]).map(|datagram| (peer, datagram));
    assert_eq!(hear(&mut server, 21), expected.collect::<Vec<_>>());
    assert_eq!(server.peer_addr(peer), None);
}

#[test]
fn a_dropped_servers_last_datagram_comes_before_its_end() {
    let (mut server, mut client, peer) = pair(Default::default());
    server.send(NOW, peer, b"goodbye");
    drop(server);
    assert_eq!(
        hear(&mut client, 2),
        [(Peer::Server, Some(b"goodbye".into())), (Peer::Server, None)]
    );
}

#[test]
fn a_burst_longer_than_naias_queue_loses_nothing() {
    let (mut server, mut client, peer) = pair(Default::default());
    (0..1500u16).for_each(|number| server.send(NOW, peer, &number.to_le_bytes()));
    server.flush(NOW).unwrap();
    assert_eq!(hear(&mut client, 1500).len(), 1500);
}

#[test]
fn a_client_that_crashed_is_replaced_by_its_successor_at_the_same_address() {
    let mut relay = Relay::new();
    let (crashed, old_peer) = relay.join();
    drop(crashed);
    relay.lose_what_waits();
    let (_successor, new_peer) = relay.join();
    assert_ne!(old_peer, new_peer);
    assert_eq!(relay.closed, [old_peer]);
}

#[test]
fn a_full_server_refuses_until_a_silent_client_has_timed_out() {
    let config = NaiaConfig::default().with_max_peers(1).with_idle_timeout(Duration::from_secs(2));
    let (mut server, mut first, peer) = pair(config);
    let mut second = NaiaClient::connect(server.local_addr()).unwrap();
    until(|| {
        first.send(NOW, Peer::Server, b"still here");
        frame(&mut first);
        frame(&mut server);
        frame(&mut second) == [(Peer::Server, None)]
    });
    until(|| frame(&mut server).contains(&(peer, None)));
    until(|| {
        let mut third = NaiaClient::connect(server.local_addr()).unwrap();
        until(|| {
            frame(&mut server).is_empty() && (!frame(&mut third).is_empty() || third.is_connected())
        });
        third.is_connected()
    });
}

#[test]
fn a_client_that_gives_up_halfway_does_not_stay_in_naia() {
    let mut relay =
        Relay::with(NaiaConfig::default().with_idle_timeout(Duration::from_millis(500)));
    let mut client = NaiaClient::connect(relay.address()).unwrap();
    // Its first naia packet makes it a user with an address and no connection.
    until(|| {
        frame(&mut client);
        relay.run();
        relay.from_client.iter().any(|frame| frame[0] == vector("packet")[0])
    });
    drop(client);
    until(|| {
        relay.run();
        !relay.closed.is_empty()
    });
}

#[test]
fn ten_thousand_strangers_cost_no_memory() {
    let (mut server, mut client, _) = pair(Default::default());
    drop(client);
    hear(&mut server, 1);
    let (mut ports, knock) = (HashSet::with_capacity(10_000), vector("first knock"));
    let before = live_bytes();
    while ports.len() < 10_000 {
        let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
        ports.insert(stranger.local_addr().unwrap().port());
        stranger.send_to(&knock, server.local_addr()).unwrap();
        assert_eq!(frame(&mut server), []);
    }
    assert!(live_bytes() <= before, "{} bytes more", live_bytes() - before);
    client = NaiaClient::connect(server.local_addr()).unwrap();
    join(&mut server, &mut client);
}

#[test]
fn a_datagram_costs_no_more_allocations_than_the_manual_states() {
    const BATCH: usize = 50;
    fn cost(from: &mut impl Transport, to: Peer, other: &mut impl Transport) -> [f32; 2] {
        let sending = allocations_during(|| {
            (0..BATCH).for_each(|_| from.send(NOW, to, &[1; MAX_DATAGRAM_BYTES]));
            from.flush(NOW).unwrap();
        });
        let mut left = BATCH;
        let receiving = allocations_during(|| {
            until(|| {
                while other.receive(NOW).unwrap().is_some() {
                    left -= 1;
                }
                left == 0
            });
        });
        [sending, receiving].map(|count| count as f32 / BATCH as f32)
    }
    let (mut server, mut client, peer) = pair(Default::default());
    let costs = [(); 5].map(|()| {
        [cost(&mut server, peer, &mut client), cost(&mut client, Peer::Server, &mut server)]
    });
    let [[server_sends, client_receives], [client_sends, server_receives]] = costs[4];
    assert!(server_sends.max(client_sends) <= 4.5, "{costs:?}");
    assert!(client_receives.max(server_receives) <= 7.0, "{costs:?}");
}

#[test]
fn a_timeout_that_is_too_short_is_refused() {
    let config = NaiaConfig::default().with_idle_timeout(Duration::from_millis(10));
    let error = NaiaServer::bind_with("127.0.0.1:0", config).unwrap_err();
    assert_eq!(error.to_string(), "a timeout of 10ms is less than 500ms");
}
