use netcore::Instant;
use netcore::transport::{Description, MemoryNetwork, Peer, Transport};
use netcore_test_support::{allocations_during, live_bytes};

use crate::{discard, drain};

const NOW: Instant = Instant::ZERO;

#[test]
fn datagrams_arrive_whole_and_in_order_as_the_queue_wraps() {
    let network = MemoryNetwork::new();
    let (mut server, mut client) = (network.server(), network.client());
    let datagram = |index: usize| {
        (0..index * 37 % 1201).map(|offset| (index + offset) as u8).collect::<Vec<_>>()
    };
    client.send(NOW, Peer::Server, &datagram(0));
    for index in 0..500 {
        client.send(NOW, Peer::Server, &datagram(index + 1));
        let expected = netcore::transport::Arrival::Datagram {
            from: client.identity(),
            bytes: &datagram(index),
        };
        assert_eq!(server.receive(NOW).unwrap(), Some(expected));
    }
}

#[test]
fn a_client_talks_only_to_the_server() {
    let network = MemoryNetwork::new();
    let (mut server, mut first, mut second) =
        (network.server(), network.client(), network.client());
    first.send(NOW, second.identity(), b"sideways");
    server.send(NOW, second.identity(), b"down");
    assert_eq!(drain(&mut second, NOW), [(Peer::Server, b"down".to_vec())]);
    assert_eq!(discard(&mut first, NOW) + discard(&mut server, NOW), 0);
}

#[test]
fn a_fresh_handle_avoids_a_chosen_one() {
    let network = MemoryNetwork::new();
    let chosen = network.client_at(Peer::Handle(0));
    assert_ne!(network.client().identity(), chosen.identity());
}

#[test]
fn a_later_endpoint_takes_an_identity_over() {
    let network = MemoryNetwork::new();
    let address = Peer::Address("127.0.0.1:5000".parse().unwrap());
    let (mut server, mut old) = (network.server(), network.client_at(address));
    server.send(NOW, address, b"for the old");
    let mut new = network.client_at(address);
    old.send(NOW, Peer::Server, b"old");
    new.send(NOW, Peer::Server, b"new");
    server.send(NOW, address, b"for the new");
    assert_eq!(discard(&mut old, NOW), 0);
    drop(old);
    assert_eq!(drain(&mut server, NOW), [(address, b"new".to_vec())]);
    assert_eq!(drain(&mut new, NOW), [(Peer::Server, b"for the new".to_vec())]);
}

#[test]
fn a_dropped_endpoint_is_silent_and_frees_its_queue() {
    let network = MemoryNetwork::new();
    let mut server = network.server();
    let before = live_bytes();
    let client = network.client();
    let identity = client.identity();
    server.send(NOW, identity, &[0; 1000]);
    drop(client);
    server.send(NOW, identity, &[0; 1000]);
    assert_eq!(server.receive(NOW).unwrap(), None);
    assert_eq!(live_bytes(), before);
}

#[test]
fn an_oversized_datagram_is_dropped() {
    let network = MemoryNetwork::with_description(Description::new("narrow", 380));
    let (mut server, mut client) = (network.server(), network.client());
    client.send(NOW, Peer::Server, &[1; 381]);
    client.send(NOW, Peer::Server, &[2; 380]);
    assert_eq!(drain(&mut server, NOW), [(client.identity(), vec![2; 380])]);
}

#[test]
fn a_full_queue_drops_even_empty_datagrams_and_recovers() {
    let network = MemoryNetwork::new().with_queue_bytes(4800);
    let (mut server, mut client) = (network.server(), network.client());
    for (length, fitting) in [(0, 100), (432, 10)] {
        (0..1000).for_each(|_| client.send(NOW, Peer::Server, &vec![0; length]));
        assert_eq!(client.send_capacity_bytes(Peer::Server), usize::MAX);
        assert_eq!(discard(&mut server, NOW), fitting);
    }
}

#[test]
fn a_reliable_network_reports_the_room_in_the_receivers_queue() {
    let description = Description::new("local", 1200).with_reliable(true);
    let network = MemoryNetwork::with_description(description).with_queue_bytes(10_000);
    let (mut server, mut client) = (network.server(), network.client());
    let empty = server.send_capacity_bytes(client.identity());
    let mut sent = 0;
    while server.send_capacity_bytes(client.identity()) >= 1000 {
        server.send(NOW, client.identity(), &[0; 1000]);
        sent += 1;
    }
    assert_eq!((sent, discard(&mut client, NOW)), (9, 9));
    assert_eq!(server.send_capacity_bytes(client.identity()), empty);
}

#[test]
fn endpoints_work_from_other_threads() {
    let network = MemoryNetwork::new();
    let mut server = network.server();
    std::thread::spawn(move || network.client().send(NOW, Peer::Server, b"hello")).join().unwrap();
    assert_eq!(discard(&mut server, NOW), 1);
}

#[test]
fn a_thousand_clients_are_small_and_allocate_nothing_once_warm() {
    let before = live_bytes();
    let network = MemoryNetwork::new();
    let mut server = network.server();
    let mut clients: Vec<_> = (0..1000).map(|_| network.client()).collect();
    let mut tick = || {
        for client in &mut clients {
            server.send(NOW, client.identity(), &[0; 1200]);
            client.send(NOW, Peer::Server, &[0; 50]);
            assert_eq!(discard(client, NOW), 1);
        }
        assert_eq!(discard(&mut server, NOW), 1000);
    };
    tick();
    assert_eq!(allocations_during(|| (0..5).for_each(|_| tick())), 0);
    assert!(live_bytes() - before < 4096 * 1000);
}
