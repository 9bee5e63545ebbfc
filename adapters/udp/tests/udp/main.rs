//! The UDP transport, on real loopback sockets.

mod addresses;
mod conformance;
mod load;
mod traffic;

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use netcore::Instant;
use netcore::transport::{Arrival, Peer, Transport};
use netcore_udp::{UdpClient, UdpConfig, UdpServer};

const NOW: Instant = Instant::ZERO;
const PATIENCE: Duration = Duration::from_secs(10);

fn pair(config: UdpConfig) -> (UdpServer, UdpClient) {
    let server = UdpServer::bind_with("127.0.0.1:0", config).unwrap();
    let client = UdpClient::connect_with(server.local_addr(), config).unwrap();
    (server, client)
}

fn send_now(transport: &mut impl Transport, to: Peer, datagram: &[u8]) {
    transport.send(NOW, to, datagram);
    transport.flush(NOW).unwrap();
}

/// Waits for the next datagram and shows it to `look`, without allocating.
fn with_next<R>(transport: &mut impl Transport, look: impl FnOnce(Peer, &[u8]) -> R) -> R {
    let began = std::time::Instant::now();
    loop {
        match transport.receive(NOW).unwrap() {
            Some(Arrival::Datagram { from, bytes }) => return look(from, bytes),
            Some(other) => panic!("unexpected {other:?}"),
            None => assert!(began.elapsed() < PATIENCE, "no datagram came"),
        }
        std::thread::yield_now();
    }
}

/// Checks the next datagram, and returns its sender.
fn expect(transport: &mut impl Transport, expected: &[u8]) -> Peer {
    with_next(transport, |from, bytes| {
        assert_eq!(bytes, expected);
        from
    })
}

/// Sends one datagram each way, and returns the client as the server sees it.
fn round_trip(server: &mut UdpServer, client: &mut UdpClient) -> Peer {
    send_now(client, Peer::Server, b"ping");
    let peer = expect(server, b"ping");
    send_now(server, peer, b"pong");
    assert_eq!(expect(client, b"pong"), Peer::Server);
    peer
}

/// A port that answers with ICMP errors, and that no other test can take while the socket lives.
fn closed_port(address: &str) -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind(address).unwrap();
    let address = socket.local_addr().unwrap();
    socket.connect(address).unwrap();
    (socket, address)
}
