//! The in-memory network and the link simulator.

mod conditions;
mod memory;
mod simulator;

use netcore::Instant;
use netcore::transport::{Arrival, Peer, Transport};
use netcore_test_support::ms;

fn at_ms(milliseconds: u64) -> Instant {
    Instant::from(ms(milliseconds))
}

/// Every datagram that is waiting, with its sender.
fn drain(transport: &mut impl Transport, now: Instant) -> Vec<(Peer, Vec<u8>)> {
    std::iter::from_fn(|| match transport.receive(now).unwrap()? {
        Arrival::Datagram { from, bytes } => Some((from, bytes.to_vec())),
        other => panic!("unexpected {other:?}"),
    })
    .collect()
}

/// Throws away all that is waiting, without allocating, and says how much it was.
fn discard(transport: &mut impl Transport, now: Instant) -> usize {
    std::iter::from_fn(|| transport.receive(now).unwrap().map(|_| ())).count()
}
