//! The naia transport, with naia's real server and client on loopback.

mod conformance;
mod format;
mod game;
mod sessions;
mod sharing;

use std::time::{Duration, Instant};

use netcore::transport::{Arrival, Peer, Transport};
use netcore_naia::{NaiaClient, NaiaConfig, NaiaServer};

const NOW: netcore::Instant = netcore::Instant::ZERO;

/// A peer and its datagram, or `None` for its end.
type Heard = (Peer, Option<Vec<u8>>);

#[track_caller]
fn until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !is_done() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_micros(500));
    }
}

/// Runs one frame, and returns what arrived in it.
fn frame(transport: &mut impl Transport) -> Vec<Heard> {
    let mut heard = Vec::new();
    while let Some(arrival) = transport.receive(NOW).unwrap() {
        heard.push(match arrival {
            Arrival::Datagram { from, bytes } => (from, Some(bytes.to_vec())),
            Arrival::Closed(peer) => (peer, None),
            other => panic!("unexpected {other:?}"),
        });
    }
    transport.flush(NOW).unwrap();
    heard
}

/// Runs frames until at least `count` things have arrived.
#[track_caller]
fn hear(transport: &mut impl Transport, count: usize) -> Vec<Heard> {
    let mut heard = Vec::new();
    until(|| {
        heard.extend(frame(transport));
        heard.len() >= count
    });
    heard
}

/// Connects a client. Returns its peer, and what the server heard before its first datagram.
fn join(server: &mut NaiaServer, client: &mut NaiaClient) -> (Peer, Vec<Heard>) {
    let mut earlier = Vec::new();
    until(|| {
        earlier.extend(frame(server));
        assert_eq!(frame(client), []);
        client.is_connected()
    });
    client.send(NOW, Peer::Server, b"first");
    client.flush(NOW).unwrap();
    (hear(server, 1)[0].0, earlier)
}

fn pair(config: NaiaConfig) -> (NaiaServer, NaiaClient, Peer) {
    let mut server = NaiaServer::bind_with("127.0.0.1:0", config).unwrap();
    let mut client = NaiaClient::connect(server.local_addr()).unwrap();
    let (peer, _) = join(&mut server, &mut client);
    (server, client, peer)
}
