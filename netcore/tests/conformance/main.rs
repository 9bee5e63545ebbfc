//! The conformance suite passes sound transports and names what is wrong with broken ones.

mod broken;

use netcore::conformance::{self, MemoryHarness, Outcome};
use netcore::transport::{Description, MemoryNetwork};

fn passes(description: Description) {
    let network = MemoryNetwork::with_description(description).with_queue_bytes(1 << 20);
    let report = conformance::check(MemoryHarness::new(network)).unwrap();
    let not_run: Vec<_> = report.not_run().collect();
    assert_eq!(not_run, ["no_call_blocks", "departed_clients_leave_no_memory"]);
}

#[test]
fn the_memory_network_passes() {
    passes(Description::new("memory", 1200));
}

#[test]
fn the_smallest_datagrams_pass() {
    passes(Description::new("small", 380));
}

#[test]
fn a_reliable_encrypted_transport_with_large_datagrams_passes() {
    passes(Description::new("stream", 16_383).with_reliable(true).with_encrypted(true));
}

#[test]
fn checks_that_were_not_asked_for_are_reported_as_not_run() {
    let harness = MemoryHarness::new(MemoryNetwork::new());
    let report = conformance::check_only(harness, |name| name == "peers_are_told_apart").unwrap();
    let passed = report.outcomes().filter(|(_, outcome)| **outcome == Outcome::Passed);
    assert_eq!(passed.map(|(name, _)| name).collect::<Vec<_>>(), ["peers_are_told_apart"]);
    assert_eq!(report.not_run().count(), report.outcomes().count() - 1);
}
