//! The laminar transport, on real loopback sockets.

mod conformance;
mod format;
mod game;
mod sharing;
mod strangers;

use std::time::Duration;

use netcore::Instant;
use netcore::transport::{Arrival, Peer, Transport};
use netcore_laminar::{LaminarConfig, LaminarServer};

const NOW: Instant = Instant::ZERO;

/// Repeats `attempt` until it has a result.
#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = std::time::Instant::now();
    while began.elapsed() < Duration::from_secs(20) {
        match attempt() {
            Some(result) => return result,
            None => std::thread::sleep(Duration::from_micros(200)),
        }
    }
    panic!("it never happened")
}

fn server_with(config: LaminarConfig) -> LaminarServer {
    LaminarServer::bind_with("127.0.0.1:0", config).unwrap()
}

/// Checks the next datagram without allocating, and returns its sender.
#[track_caller]
fn expect(transport: &mut impl Transport, expected: &[u8]) -> Peer {
    eventually(|| {
        let Arrival::Datagram { from, bytes } = transport.receive(NOW).unwrap()? else {
            panic!("a peer was closed")
        };
        assert_eq!(bytes, expected);
        Some(from)
    })
}
