//! Datagram boundaries, bursts, batching and allocations.

use std::net::UdpSocket;
use std::time::Duration;

use netcore::transport::{LinkConditions, Peer, Simulated, Transport};
use netcore_test_support::allocations_during;
use netcore_udp::{UdpClient, UdpConfig, UdpServer};

use crate::{NOW, PATIENCE, expect, pair, round_trip, send_now, with_next};

fn crowd(server: &mut UdpServer, count: usize) -> Vec<(Peer, UdpClient)> {
    let join = |_| {
        let mut client = UdpClient::connect(server.local_addr()).unwrap();
        (round_trip(server, &mut client), client)
    };
    (0..count).map(join).collect()
}

/// Lengths that start, extend and end blocks in every way.
fn awkward_datagrams() -> Vec<Vec<u8>> {
    let lengths =
        [[1200; 60].as_slice(), &[700, 700, 1200, 0, 0, 1, 1, 0, 5, 4, 4, 3, 1199, 1200], &[9; 70]]
            .concat();
    lengths
        .iter()
        .enumerate()
        .map(|(index, &length)| (index..index + length).map(|n| n as u8).collect())
        .collect()
}

#[test]
fn datagrams_keep_their_boundaries_and_order() {
    let default = UdpConfig::default();
    for config in [default, default.with_batched_sends(false), default.with_send_queue_bytes(0)] {
        let (mut server, mut client) = pair(config);
        let peer = round_trip(&mut server, &mut client);
        for datagram in awkward_datagrams() {
            server.send(NOW, peer, &datagram);
            client.send(NOW, Peer::Server, &datagram);
        }
        server.flush(NOW).unwrap();
        client.flush(NOW).unwrap();
        for datagram in awkward_datagrams() {
            assert_eq!(
                (expect(&mut server, &datagram), expect(&mut client, &datagram)),
                (peer, Peer::Server)
            );
        }
    }
}

#[test]
fn a_plain_socket_receives_single_datagrams() {
    let plain = UdpSocket::bind("127.0.0.1:0").unwrap();
    plain.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut client = UdpClient::connect(plain.local_addr().unwrap()).unwrap();
    let mut buffer = [0; 4096];
    for batch in awkward_datagrams().chunks(40) {
        batch.iter().for_each(|datagram| client.send(NOW, Peer::Server, datagram));
        client.flush(NOW).unwrap();
        for datagram in batch {
            let length = plain.recv(&mut buffer).unwrap();
            assert_eq!(&buffer[..length], datagram);
        }
    }
}

#[test]
fn oversized_datagrams_are_dropped_whole_in_both_directions() {
    let (mut server, mut client) = pair(UdpConfig::default());
    let plain = UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in [1201, 9000] {
        plain.send_to(&vec![1; length], server.local_addr()).unwrap();
    }
    send_now(&mut client, Peer::Server, &[1; 1201]);
    round_trip(&mut server, &mut client);
    assert_eq!((server.counters().skipped_datagrams, client.counters().unsent_datagrams), (2, 1));
}

#[test]
fn a_burst_of_a_hundred_datagrams_reaches_every_client() {
    let mut server = UdpServer::bind("127.0.0.1:0").unwrap();
    let mut clients = crowd(&mut server, 100);
    let datagram = |index: u8| vec![index; 1200 - usize::from(index % 3)];
    for (peer, _) in &clients {
        (0..100).for_each(|index| server.send(NOW, *peer, &datagram(index)));
    }
    server.flush(NOW).unwrap();
    for (_, client) in &mut clients {
        (0..100).for_each(|index| assert_eq!(expect(client, &datagram(index)), Peer::Server));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn system_calls_are_shared_between_peers_and_between_datagrams() {
    let mut server = UdpServer::bind("127.0.0.1:0").unwrap();
    let mut clients = crowd(&mut server, 128);
    let before = server.counters();
    for (peer, client) in &mut clients {
        server.send(NOW, *peer, b"down");
        send_now(client, Peer::Server, b"up");
    }
    server.flush(NOW).unwrap();
    for (peer, client) in &mut clients {
        expect(client, b"down");
        assert_eq!(expect(&mut server, b"up"), *peer);
    }
    assert_eq!(server.counters().send_calls - before.send_calls, 2);
    assert!(server.counters().receive_calls - before.receive_calls < 32);

    let (_, client) = &mut clients[0];
    let before = client.counters();
    (0..100).for_each(|_| client.send(NOW, Peer::Server, &[0; 1200]));
    client.flush(NOW).unwrap();
    assert_eq!(client.counters().send_calls - before.send_calls, 1);
}

#[test]
fn dropping_a_transport_sends_what_is_queued_and_frees_its_port() {
    let (mut server, mut client) = pair(UdpConfig::default());
    let (peer, address) = (round_trip(&mut server, &mut client), server.local_addr());
    server.send(NOW, peer, b"goodbye");
    drop(server);
    expect(&mut client, b"goodbye");
    let mut restarted = UdpServer::bind(address).unwrap();
    client.send(NOW, Peer::Server, b"goodbye");
    drop(client);
    assert_eq!(expect(&mut restarted, b"goodbye"), peer);
}

#[test]
fn the_simulator_works_round_a_real_socket() {
    let (mut server, client) = pair(UdpConfig::default());
    let delay = Duration::from_millis(80);
    let mut client =
        Simulated::new(client, LinkConditions::default().with_loss(0.5).with_delay(delay), 3);
    (0..100).for_each(|_| send_now(&mut client, Peer::Server, b"data"));
    assert_eq!(client.inner().counters().sent_datagrams, 0);
    client.flush(NOW + delay).unwrap();
    let delivered = client.outgoing_counters().delivered_datagrams;
    assert!((35..65).contains(&delivered));
    (0..delivered).for_each(|_| assert_ne!(expect(&mut server, b"data"), Peer::Server));
}

#[test]
fn warm_transports_allocate_nothing_even_for_strangers() {
    let mut server = UdpServer::bind("0.0.0.0:0").unwrap();
    let mut clients = crowd(&mut server, 8);
    let address = clients[0].1.server_addr();
    let mut tick = || {
        UdpSocket::bind((address.ip(), 0)).unwrap().send_to(b"", address).unwrap();
        expect(&mut server, b"");
        for (peer, client) in &mut clients {
            (0..50).for_each(|index| server.send(NOW, *peer, &[0; 1200][index % 4..]));
            send_now(client, Peer::Server, b"ack");
        }
        server.flush(NOW).unwrap();
        for (_, client) in &mut clients {
            (0..50).for_each(|index| {
                with_next(client, |_, bytes| assert_eq!(bytes.len(), 1200 - index % 4))
            });
            expect(&mut server, b"ack");
        }
    };
    tick();
    assert_eq!(allocations_during(|| (0..20).for_each(|_| tick())), 0);
}
