//! Each condition, measured in both directions.

use netcore::transport::{LinkConditions, LinkCounters, MemoryNetwork, Peer, Simulated, Transport};
use netcore_test_support::perfect;

use crate::{at_ms, drain, ms};

const SENT: u64 = 20_000;
const DATAGRAM_BYTES: usize = 100;

/// One direction of a run in which datagram N was sent at N ms.
#[derive(Debug, Default, PartialEq)]
struct Run {
    /// Each datagram's number and the millisecond at which it came, in order of arrival.
    arrivals: Vec<(u64, u64)>,
    counters: LinkCounters,
}

impl Run {
    fn note(&mut self, transport: &mut impl Transport, now_ms: u64) {
        let numbers = drain(transport, at_ms(now_ms))
            .into_iter()
            .map(|(_, bytes)| *bytes.first_chunk().unwrap());
        self.arrivals.extend(numbers.map(|number| (u64::from_le_bytes(number), now_ms)));
    }

    fn share_arrived(&self) -> f64 {
        self.arrivals.len() as f64 / SENT as f64
    }

    fn delays_ms(&self) -> impl Iterator<Item = u64> {
        self.arrivals.iter().map(|(sent, came)| came - sent)
    }

    fn mean_gap_datagrams(&self) -> f64 {
        let gaps: Vec<_> = self
            .arrivals
            .windows(2)
            .map(|pair| pair[1].0 - pair[0].0 - 1)
            .filter(|&n| n > 0)
            .collect();
        gaps.iter().sum::<u64>() as f64 / gaps.len() as f64
    }
}

fn run(conditions: LinkConditions, seed: u64) -> [Run; 2] {
    let network = MemoryNetwork::new();
    let (mut server, mut client) =
        (network.server(), Simulated::new(network.client(), conditions, seed));
    let (mut up, mut down) = (Run::default(), Run::default());
    for now_ms in 0..SENT + 1000 {
        if now_ms < SENT {
            let mut datagram = [0; DATAGRAM_BYTES];
            datagram[..8].copy_from_slice(&now_ms.to_le_bytes());
            client.send(at_ms(now_ms), Peer::Server, &datagram);
            server.send(at_ms(now_ms), client.inner().identity(), &datagram);
        }
        client.flush(at_ms(now_ms)).unwrap();
        up.note(&mut server, now_ms);
        down.note(&mut client, now_ms);
    }
    (up.counters, down.counters) = (client.outgoing_counters(), client.incoming_counters());
    [up, down]
}

fn runs(conditions: LinkConditions) -> impl Iterator<Item = Run> {
    (1..=2).flat_map(move |seed| run(conditions, seed))
}

fn awful() -> LinkConditions {
    let lossy = perfect().with_loss(0.1).with_bursts(0.01, 4.0).with_duplication(0.1);
    lossy
        .with_delay(ms(30))
        .with_jitter(ms(10))
        .with_reordering(0.1, ms(40))
        .with_bandwidth(500_000, 3000)
}

#[track_caller]
fn assert_near(measured: f64, expected: f64, tolerance: f64) {
    assert!(
        (measured - expected).abs() <= tolerance,
        "{measured} is not within {tolerance} of {expected}"
    );
}

#[test]
fn the_default_link_is_perfect() {
    for run in runs(perfect()) {
        assert!(run.arrivals.into_iter().eq((0..SENT).map(|number| (number, number))));
    }
}

#[test]
fn loss_takes_its_share_one_at_a_time() {
    for run in runs(perfect().with_loss(0.2)) {
        assert_near(run.share_arrived(), 0.8, 0.01);
        assert_near(run.mean_gap_datagrams(), 1.25, 0.05);
    }
}

#[test]
fn bursts_take_runs_of_the_mean_length() {
    for run in runs(perfect().with_bursts(0.05, 5.0)) {
        assert_near(run.share_arrived(), 0.8, 0.03);
        assert_near(run.mean_gap_datagrams(), 5.0, 0.5);
    }
}

#[test]
fn delay_is_exact() {
    for run in runs(perfect().with_delay(ms(50))) {
        assert!(run.arrivals.into_iter().eq((0..SENT).map(|number| (number, number + 50))));
    }
}

#[test]
fn jitter_spreads_delays_evenly_both_ways() {
    for run in runs(perfect().with_delay(ms(50)).with_jitter(ms(10))) {
        // Polling each millisecond rounds every delay up.
        for delay_ms in 41..=60 {
            assert_near(
                run.delays_ms().filter(|&delay| delay == delay_ms).count() as f64,
                1000.0,
                120.0,
            );
        }
        assert!(run.delays_ms().all(|delay| (40..=60).contains(&delay)));
    }
}

#[test]
fn duplication_repeats_its_share() {
    for run in runs(perfect().with_duplication(0.1)) {
        assert_near(run.share_arrived(), 1.1, 0.01);
    }
}

#[test]
fn reordering_holds_its_share_back() {
    for run in runs(perfect().with_reordering(0.1, ms(30))) {
        assert!(run.delays_ms().all(|delay| delay == 0 || delay == 30));
        assert_near(run.delays_ms().filter(|&delay| delay == 30).count() as f64, 2000.0, 200.0);
        assert!(!run.arrivals.is_sorted());
    }
}

#[test]
fn an_overloaded_bottleneck_passes_its_rate_and_fills_its_queue() {
    for run in runs(perfect().with_bandwidth(200_000, 5000)) {
        assert_near(run.share_arrived(), 0.25, 0.005);
        assert_eq!(run.delays_ms().max(), Some(200));
        assert_eq!(run.counters.dropped_datagrams, SENT - run.arrivals.len() as u64);
    }
}

#[test]
fn a_wide_bottleneck_adds_only_the_time_to_send() {
    for run in runs(perfect().with_bandwidth(800_000, 0)) {
        assert!(run.arrivals.into_iter().eq((0..SENT).map(|number| (number, number + 1))));
    }
}

#[test]
fn the_size_limit_is_inclusive() {
    assert!(
        runs(perfect().with_max_datagram_bytes(DATAGRAM_BYTES))
            .all(|run| run.share_arrived() == 1.0)
    );
    assert!(
        runs(perfect().with_max_datagram_bytes(DATAGRAM_BYTES - 1))
            .all(|run| run.arrivals.is_empty())
    );
}

#[test]
fn a_blackout_takes_exactly_its_span() {
    for run in runs(perfect().with_blackout(at_ms(3000), ms(500))) {
        assert!(run.arrivals.iter().map(|arrival| arrival.0).eq((0..3000).chain(3500..SENT)));
    }
    for run in runs(perfect().with_repeating_blackout(at_ms(3000), ms(100), ms(1000))) {
        assert!(
            run.arrivals
                .iter()
                .map(|arrival| arrival.0)
                .eq((0..SENT).filter(|&n| n < 3000 || n % 1000 >= 100))
        );
    }
}

#[test]
fn extreme_settings_have_plain_meanings() {
    let forever = std::time::Duration::MAX;
    let dead = [
        perfect().with_loss(7.0),
        perfect().with_bandwidth(0, 1000),
        perfect().with_delay(forever),
    ];
    for conditions in dead {
        assert_eq!(run(conditions.with_jitter(ms(5)), 1)[0].share_arrived(), 0.0);
    }
    for conditions in
        [perfect().with_loss(f64::NAN), perfect().with_bandwidth(u64::MAX, usize::MAX)]
    {
        assert_eq!(run(conditions.with_jitter(ms(5)), 1)[0].share_arrived(), 1.0);
    }
}

#[test]
fn a_seed_replays_and_directions_differ() {
    let [up, down] = run(awful(), 5);
    assert_ne!(up, down);
    assert_ne!(up, run(awful(), 6)[0]);
    assert_eq!([up, down], run(awful(), 5));
}

#[test]
fn counters_account_for_every_datagram() {
    for Run { arrivals, counters } in runs(awful()) {
        let bytes = |datagrams: u64| datagrams * DATAGRAM_BYTES as u64;
        assert_eq!(
            (counters.offered_datagrams, counters.delivered_datagrams),
            (SENT, arrivals.len() as u64)
        );
        assert_eq!(
            SENT + counters.duplicated_datagrams,
            counters.lost_datagrams + counters.dropped_datagrams + counters.delivered_datagrams
        );
        assert_eq!(
            [
                counters.offered_bytes,
                counters.lost_bytes,
                counters.dropped_bytes,
                counters.delivered_bytes
            ],
            [
                SENT,
                counters.lost_datagrams,
                counters.dropped_datagrams,
                counters.delivered_datagrams
            ]
            .map(bytes)
        );
        assert_eq!(counters.largest_datagram_bytes, DATAGRAM_BYTES);
    }
}
