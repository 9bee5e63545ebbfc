//! The simulator as a transport: closes, failures, caps and allocations.

use std::collections::VecDeque;

use netcore::Instant;
use netcore::transport::{
    Arrival, Description, LinkConditions, MemoryNetwork, Peer, Simulated, Transport, TransportError,
};
use netcore_test_support::{allocations_during, live_bytes};

use crate::{at_ms, discard, ms};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Datagram,
    Close,
    Failure,
}

/// Plays a script as its arrivals, and records what it is told to do.
#[derive(Default)]
struct Scripted {
    script: VecDeque<Step>,
    record: Vec<Step>,
}

impl Transport for Scripted {
    fn description(&self) -> Description {
        Description::new("scripted", 1200)
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let arrival = self.script.pop_front().map(|step| match step {
            Step::Datagram => Ok(Arrival::Datagram { from: Peer::Server, bytes: b"data" }),
            Step::Close => Ok(Arrival::Closed(Peer::Server)),
            Step::Failure => Err(TransportError::new("broken")),
        });
        arrival.transpose()
    }

    fn send(&mut self, _now: Instant, _to: Peer, _datagram: &[u8]) {
        self.record.push(Step::Datagram);
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {
        self.record.push(Step::Close);
    }
}

fn shuffling() -> LinkConditions {
    LinkConditions::default().with_delay(ms(20)).with_jitter(ms(20)).with_reordering(0.3, ms(100))
}

fn close_between_datagrams() -> Vec<Step> {
    [[Step::Datagram; 50].as_slice(), &[Step::Close], &[Step::Datagram; 50]].concat()
}

#[test]
fn an_incoming_close_and_a_failure_keep_their_places() {
    let script = [close_between_datagrams(), vec![Step::Failure]].concat();
    let mut link = Simulated::new(
        Scripted { script: script.clone().into(), record: Vec::new() },
        shuffling(),
        1,
    );
    let mut seen = Vec::new();
    for now_ms in 0..200 {
        seen.extend(std::iter::from_fn(|| match link.receive(at_ms(now_ms)).transpose()? {
            Ok(Arrival::Closed(_)) => Some(Step::Close),
            Ok(_) => Some(Step::Datagram),
            Err(_) => Some(Step::Failure),
        }));
    }
    assert_eq!(seen, script);
}

#[test]
fn an_outgoing_close_keeps_its_place() {
    let mut link = Simulated::new(Scripted::default(), shuffling(), 1);
    for step in close_between_datagrams() {
        match step {
            Step::Close => link.close(Peer::Server),
            _ => link.send(at_ms(0), Peer::Server, b"data"),
        }
    }
    (0..200).for_each(|now_ms| link.flush(at_ms(now_ms)).unwrap());
    assert_eq!(link.inner().record, close_between_datagrams());
}

#[test]
fn a_close_survives_total_loss() {
    let mut link = Simulated::new(Scripted::default(), LinkConditions::default().with_loss(1.0), 1);
    link.send(at_ms(0), Peer::Server, b"data");
    link.close(Peer::Server);
    assert_eq!(link.inner().record, [Step::Close]);
}

#[test]
fn what_is_in_flight_outlives_its_sender() {
    let network = MemoryNetwork::new();
    let mut server = network.server();
    Simulated::new(network.client(), shuffling(), 1).send(at_ms(0), Peer::Server, b"goodbye");
    assert_eq!(discard(&mut server, at_ms(0)), 1);
}

#[test]
fn directions_change_separately_and_the_description_does_not() {
    let network = MemoryNetwork::new();
    let mut server = network.server();
    let mut client =
        Simulated::new(network.client(), LinkConditions::default().with_max_datagram_bytes(380), 1);
    let mut exchange = |client: &mut Simulated<netcore::transport::MemoryTransport>| {
        client.send(at_ms(0), Peer::Server, b"up");
        server.send(at_ms(0), client.inner().identity(), b"down");
        client.flush(at_ms(0)).unwrap();
        (discard(&mut server, at_ms(0)), discard(client, at_ms(0)))
    };
    let dead = LinkConditions::default().with_loss(1.0);
    client.set_outgoing(dead);
    assert_eq!(exchange(&mut client), (0, 1));
    client.set_conditions(LinkConditions::default());
    client.set_incoming(dead);
    assert_eq!(exchange(&mut client), (1, 0));
    assert_eq!(client.description().max_datagram_bytes, 380);
}

#[test]
fn each_peer_has_its_own_bottleneck() {
    let network = MemoryNetwork::new();
    let (mut flooded, mut quiet) = (network.client(), network.client());
    let mut server = Simulated::new(
        network.server(),
        LinkConditions::default().with_bandwidth(800_000, 1000),
        1,
    );
    (0..100).for_each(|_| server.send(at_ms(0), flooded.identity(), &[0; 100]));
    server.send(at_ms(0), quiet.identity(), &[0; 100]);
    server.flush(at_ms(1)).unwrap();
    assert_eq!((discard(&mut flooded, at_ms(1)), discard(&mut quiet, at_ms(1))), (1, 1));
    assert_eq!(server.outgoing_counters().dropped_datagrams, 90);
}

#[test]
fn endless_strangers_take_bounded_memory() {
    let mut server = Simulated::new(MemoryNetwork::new().server(), LinkConditions::default(), 1);
    let before = live_bytes();
    for stranger in 0..200_000 {
        server.send(at_ms(stranger / 50), Peer::Handle(stranger), b"data");
        server.flush(at_ms(stranger / 50)).unwrap();
    }
    assert_eq!(server.outgoing_counters().delivered_datagrams, 200_000);
    assert!(live_bytes() - before < 4 << 20);
}

#[test]
fn a_link_that_never_delivers_stops_at_its_cap() {
    let mut client = Simulated::new(
        MemoryNetwork::new().client(),
        LinkConditions::default().with_delay(ms(1000)),
        1,
    );
    (0..3000).for_each(|_| client.send(at_ms(0), Peer::Server, &[0; 1 << 16]));
    assert_eq!(client.outgoing_counters().dropped_datagrams, 3000 - 2048);
}

#[test]
fn a_warm_link_allocates_nothing() {
    let network = MemoryNetwork::new();
    let mut server = network.server();
    let mut client =
        Simulated::new(network.client(), shuffling().with_loss(0.1).with_duplication(0.1), 1);
    let mut tick = |now_ms: u64, datagrams: usize| {
        for index in 0..datagrams {
            let datagram = &[0; 1200][..(now_ms as usize * 31 + index * 97) % 1200];
            client.send(at_ms(now_ms), Peer::Server, datagram);
            server.send(at_ms(now_ms), client.inner().identity(), datagram);
        }
        client.flush(at_ms(now_ms)).unwrap();
        discard(&mut server, at_ms(now_ms)) + discard(&mut client, at_ms(now_ms))
    };
    let warming: usize =
        (0..300).map(|now_ms| tick(now_ms, if now_ms < 100 { 40 } else { 0 })).sum();
    let mut warm = 0;
    assert_eq!(allocations_during(|| warm = (300..2000).map(|now_ms| tick(now_ms, 5)).sum()), 0);
    assert!(warming > 0 && warm > 15_000);
}
