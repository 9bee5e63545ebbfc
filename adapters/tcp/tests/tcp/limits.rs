//! What a peer cannot make the server do.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use netcore::transport::{Peer, Transport};
use netcore_tcp::{TcpClient, TcpConfig, TcpServer};
use netcore_test_support::{allocations_during, live_bytes};

use crate::streams::{NOW, eventually, frame, greet, read_to_end};

fn bind(config: TcpConfig) -> TcpServer {
    TcpServer::bind_with("127.0.0.1:0", config).unwrap()
}

fn join(server: &mut TcpServer) -> (TcpClient, Peer) {
    let mut client = TcpClient::connect(server.local_addr()).unwrap();
    let peer = greet(server, &mut client);
    (client, peer)
}

fn stranger(server: &mut TcpServer) -> TcpStream {
    let (raw, count) = (TcpStream::connect(server.local_addr()).unwrap(), server.peer_count());
    eventually(|| (frame(server, NOW).is_empty() && server.peer_count() > count).then_some(()));
    raw
}

#[test]
fn a_huge_length_prefix_ends_that_connection_alone() {
    let mut server = bind(TcpConfig::default());
    let (mut client, _) = join(&mut server);
    let mut raw = stranger(&mut server);
    let before = live_bytes();
    raw.write_all(b"\xff\xff and so on").unwrap();
    assert_eq!(read_to_end(&mut server, NOW, &raw), b"");
    assert!(live_bytes() - before < 1000);
    greet(&mut server, &mut client);
}

#[test]
fn silent_connections_end_at_their_timeouts() {
    let mut server = bind(TcpConfig::default());
    let ((_idle, idle), (_closed, closed)) = (join(&mut server), join(&mut server));
    let (silent, mut slow) = (stranger(&mut server), stranger(&mut server));
    server.close(closed);
    let mut count_at = |seconds| {
        let _ = slow.write_all(&[1]);
        let arrivals = frame(&mut server, NOW + Duration::from_secs(seconds));
        (arrivals, server.peer_count())
    };
    assert_eq!(count_at(4), (vec![], 4));
    assert_eq!(count_at(9), (vec![], 3));
    assert_eq!(count_at(10), (vec![], 1));
    assert_eq!(count_at(149), (vec![], 1));
    assert_eq!(count_at(150), (vec![(idle, None)], 0));
    assert_eq!(read_to_end(&mut server, NOW, &silent), b"");
}

#[test]
fn at_either_cap_a_stranger_gives_way_and_a_known_peer_does_not() {
    let config = TcpConfig::default();
    for config in [config.with_max_peers(2), config.with_max_peers_per_ip(2)] {
        let mut server = bind(config);
        let (mut first, _) = join(&mut server);
        let silent = stranger(&mut server);
        let (second, peer) = join(&mut server);
        read_to_end(&mut server, NOW, &silent);

        let refused = TcpStream::connect(server.local_addr()).unwrap();
        read_to_end(&mut server, NOW, &refused);
        assert_eq!(server.peer_count(), 2);
        greet(&mut server, &mut first);

        drop(second);
        assert_eq!(eventually(|| frame(&mut server, NOW).pop()), (peer, None));
        join(&mut server);
    }
}

#[test]
fn sending_to_a_peer_that_never_reads_takes_bounded_memory() {
    let mut server = bind(TcpConfig::default());
    let (_client, peer) = join(&mut server);
    let before = live_bytes();
    for _ in 0..200 {
        (0..100).for_each(|_| server.send(NOW, peer, &[0; 1200]));
        server.flush(NOW).unwrap();
    }
    assert!(live_bytes() - before <= 256 << 10);
}

#[test]
fn a_peer_that_floods_takes_turns_with_the_others() {
    let mut server = bind(TcpConfig::default());
    let (mut client, peer) = join(&mut server);
    let mut raw = stranger(&mut server);
    let flood = [&[200, 0][..], &[0; 200]].concat().repeat(20_000);
    let writer = std::thread::spawn(move || raw.write_all(&flood).unwrap());
    let (mut flooded, mut sent, mut heard) = (0, 0, 0);
    eventually(|| {
        if flooded < 20_000 {
            client.send(NOW, Peer::Server, b"me too");
            sent += 1;
        }
        client.flush(NOW).unwrap();
        let datagrams = frame(&mut server, NOW).into_iter().filter(|(_, bytes)| bytes.is_some());
        let (own, others): (Vec<_>, Vec<_>) = datagrams.partition(|(from, _)| *from == peer);
        assert!(others.len() <= (512 << 10) / 202 + 1);
        (flooded, heard) = (flooded + others.len(), heard + own.len());
        (flooded == 20_000 && heard == sent).then_some(())
    });
    writer.join().unwrap();
}

/// Few enough for a limit of 1,024 descriptors.
#[test]
fn idle_connections_take_little_memory_and_no_allocation() {
    const COUNT: isize = 256;
    let mut server = bind(TcpConfig::default());
    let mut clients = Vec::with_capacity(COUNT as usize);
    let before = live_bytes();
    for _ in 0..COUNT {
        let mut raw = stranger(&mut server);
        raw.write_all(b"\x01\x00!").unwrap();
        eventually(|| frame(&mut server, NOW).pop());
        clients.push(raw);
    }
    assert!((live_bytes() - before) / COUNT < 400);
    let later = NOW + Duration::from_secs(60);
    assert_eq!(allocations_during(|| assert_eq!(frame(&mut server, later), [])), 0);
}
