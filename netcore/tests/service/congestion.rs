//! Congestion control, rate limits, and what a connection measures.

use std::time::Duration;

use netcore::connection::ConnectionStats;
use netcore::service::RateLimit;
use netcore::transport::LinkConditions;
use netcore::{Channel, Party, Recipient, ServerConfig, State};

use crate::rig::*;

struct Outcome {
    /// Message bits that arrived.
    kbit_s: f64,
    worst_round_trip: Duration,
    stats: ConnectionStats,
}

/// Offers `kbit_s` of unreliable messages, in one burst a tick.
fn stream(rig: &mut Rig, kbit_s: usize, duration: Duration) -> Outcome {
    let id = rig.clients[0].id();
    let (mut arrived, mut worst_round_trip) = (0, Duration::ZERO);
    rig.run_with(duration, |rig| {
        for _ in 0..kbit_s * 1000 / 8 / 20 / 250 {
            rig.server.send_on(Channel::UNRELIABLE, id.into(), &Blob(&[0; 250])).unwrap();
        }
        arrived += rig.clients[0].take_log().len();
        worst_round_trip = worst_round_trip.max(rig.server.stats(id).unwrap().round_trip);
    });
    let kbit_s = (arrived * 250 * 8) as f64 / 1000.0 / duration.as_secs_f64();
    Outcome { kbit_s, worst_round_trip, stats: rig.server.stats(id).unwrap() }
}

/// Runs the check at frame rates from a tight loop's to one frame a tick, on a few seeds.
fn on_each_loop(link: LinkConditions, check: impl Fn(&mut Rig, &str)) {
    for (frame_ms, seed) in [(2, 0), (10, 1), (10, 2), (16, 3), (25, 4), (50, 5)] {
        let mut rig = Rig::serving(ServerConfig::default());
        (rig.frame, rig.seed) = (ms(frame_ms), seed);
        check(&mut rig.joined(link), &format!("{frame_ms} ms frames, seed {seed}"));
    }
}

#[test]
fn a_fast_link_is_filled_within_three_seconds() {
    on_each_loop(jittery(), |rig, case| {
        stream(rig, 8000, secs(3));
        let Outcome { kbit_s, .. } = stream(rig, 8000, secs(2));
        assert!(kbit_s > 7950.0, "{case}: {kbit_s}");
    });
}

#[test]
fn random_loss_does_not_collapse_the_rate() {
    for loss in [0.05, 0.2] {
        on_each_loop(jittery().with_loss(loss), |rig, case| {
            stream(rig, 2000, secs(5));
            let Outcome { kbit_s, .. } = stream(rig, 2000, secs(20));
            assert!(kbit_s > 2000.0 * (1.0 - loss) * 0.95, "{case}, loss {loss}: {kbit_s}");
        });
    }
}

#[test]
fn a_deep_queue_is_kept_short_and_the_link_busy() {
    // Two seconds' worth, which a sender that waits for loss would fill.
    for loss in [0.0, 0.05] {
        on_each_loop(jittery().with_loss(loss).with_bandwidth(500_000, 125_000), |rig, case| {
            stream(rig, 2000, secs(6));
            let Outcome { kbit_s, worst_round_trip, .. } = stream(rig, 2000, secs(30));
            assert!(kbit_s > 390.0, "{case}, loss {loss}: {kbit_s}");
            assert!(
                worst_round_trip < ms(260) + rig.frame * 4,
                "{case}, loss {loss}: {worst_round_trip:?}"
            );
        });
    }
}

#[test]
fn a_shallow_queue_is_not_flooded() {
    on_each_loop(perfect().with_delay(ms(30)).with_bandwidth(1_000_000, 6000), |rig, case| {
        let lost_before = stream(rig, 6000, secs(5)).stats;
        let Outcome { kbit_s, stats, .. } = stream(rig, 6000, secs(30));
        let lost = stats.lost_datagrams - lost_before.lost_datagrams;
        let loss = lost as f64 / (stats.sent.count - lost_before.sent.count) as f64;
        assert!(kbit_s > 600.0 && loss < 0.2, "{case}: {kbit_s} at a loss of {loss}");
    });
}

#[test]
fn the_rate_follows_the_link_down_and_up_again() {
    on_each_loop(jittery().with_bandwidth(4_000_000, 200_000), |rig, case| {
        stream(rig, 3000, secs(5));
        rig.clients[0].link().set_conditions(jittery().with_bandwidth(400_000, 200_000));
        stream(rig, 3000, secs(12));
        let Outcome { kbit_s, worst_round_trip, .. } = stream(rig, 3000, secs(10));
        assert!(
            kbit_s > 290.0 && worst_round_trip < ms(300) + rig.frame * 4,
            "{case}: {kbit_s}, {worst_round_trip:?}"
        );

        rig.clients[0].link().set_conditions(jittery().with_bandwidth(4_000_000, 200_000));
        stream(rig, 3000, secs(6));
        let Outcome { kbit_s, .. } = stream(rig, 3000, secs(4));
        assert!(kbit_s > 2800.0, "{case}: {kbit_s}");
    });
}

#[test]
fn a_longer_route_is_not_mistaken_for_a_queue_for_long() {
    on_each_loop(perfect().with_delay(ms(10)), |rig, case| {
        stream(rig, 1000, secs(3));
        rig.clients[0].link().set_conditions(perfect().with_delay(ms(150)));
        stream(rig, 1000, secs(4));
        let Outcome { kbit_s, .. } = stream(rig, 1000, secs(5));
        assert!(kbit_s > 980.0, "{case}: {kbit_s}");
    });
}

#[test]
fn heavy_jitter_is_not_mistaken_for_a_queue() {
    on_each_loop(perfect().with_delay(ms(80)).with_jitter(ms(50)), |rig, case| {
        stream(rig, 400, secs(5));
        let Outcome { kbit_s, .. } = stream(rig, 400, secs(30));
        assert!(kbit_s > 380.0, "{case}: {kbit_s}");
    });
}

#[test]
fn a_blackout_stops_all_but_pings_and_the_rate_comes_back() {
    on_each_loop(jittery(), |rig, case| {
        stream(rig, 2000, secs(4));
        rig.clients[0].link().set_conditions(jittery().with_loss(1.0));
        let before = stream(rig, 2000, secs(3)).stats.sent.bytes;
        let during = stream(rig, 2000, secs(3)).stats.sent.bytes - before;
        assert!(during < 1000, "{case}: {during}");

        rig.clients[0].link().set_conditions(jittery());
        stream(rig, 2000, secs(1));
        let Outcome { kbit_s, .. } = stream(rig, 2000, secs(2));
        assert!(kbit_s > 1950.0, "{case}: {kbit_s}");
    });
}

#[test]
fn a_sender_that_keeps_to_its_budget_has_nothing_dropped_and_fills_the_link() {
    on_each_loop(jittery().with_bandwidth(800_000, 100_000), |rig, case| {
        let id = rig.clients[0].id();
        rig.run_with(secs(20), |rig| {
            while rig.server.send_budget_bytes(id).unwrap() >= 52 {
                rig.server.send_on(Channel::UNRELIABLE, id.into(), &Blob(&[0; 50])).unwrap();
            }
        });
        assert_eq!(rig.server.stats(id).unwrap().dropped_messages, 0, "{case}");
        let kbit_s = rig.clients[0].blobs().len() * 52 * 8 / 20_000;
        assert!(kbit_s > 620, "{case}: {kbit_s}");
    });
}

#[test]
fn reliable_data_gets_through_a_flood_of_unreliable_data() {
    let mut rig = Rig::connected(jittery().with_bandwidth(1_000_000, 50_000));
    rig.server.broadcast_to_clients(&Blob(&pattern(0, 200_000))).unwrap();
    let took = rig.run_until(|rig| {
        for _ in 0..10 {
            rig.server
                .send_on(Channel::UNRELIABLE, Recipient::AllClients, &Blob(&[0; 1000]))
                .unwrap();
        }
        rig.clients[0].blobs().iter().any(|blob| blob.len() == 200_000)
    });
    assert!(took < secs(5), "{took:?}");
}

#[test]
fn the_configured_maximum_is_never_exceeded() {
    let config = with(|config: &mut ServerConfig| config.connection.max_bits_per_second = 224_000);
    let mut rig = Rig::serving(config).joined(jittery());
    let before = stream(&mut rig, 2000, secs(1)).stats.sent;
    let after = stream(&mut rig, 2000, secs(20)).stats.sent;
    let kbit_s = (after.bytes - before.bytes + 28 * (after.count - before.count)) * 8 / 20_000;
    assert!((215..=224).contains(&kbit_s), "{kbit_s}");
}

#[test]
fn round_trip_jitter_and_loss_are_measured() {
    let mut rig = Rig::connected(perfect().with_delay(ms(40)));
    rig.frame = ms(1);
    let calm = stream(&mut rig, 400, secs(10)).stats;
    assert!((ms(80)..ms(84)).contains(&calm.round_trip), "{calm:?}");
    assert!(calm.jitter < ms(1) && calm.loss == 0.0 && calm.resent_bytes == 0, "{calm:?}");

    rig.clients[0].link().set_conditions(jittery().with_loss(0.1));
    let rough = stream(&mut rig, 400, secs(30)).stats;
    assert!((ms(90)..ms(112)).contains(&rough.round_trip), "{rough:?}");
    assert!(
        (ms(4)..ms(15)).contains(&rough.jitter) && (0.05..0.16).contains(&rough.loss),
        "{rough:?}"
    );
    let truly_lost = rig.clients[0].link().incoming_counters().lost_datagrams;
    assert!(rough.lost_datagrams.abs_diff(truly_lost) < truly_lost / 10, "{rough:?}, {truly_lost}");
}

#[test]
fn a_rate_limit_slows_a_client_without_losing_its_reliable_messages() {
    for limit in [RateLimit::new(10_000, 1_000_000), RateLimit::new(1_000_000, 100)] {
        let config = with(|config: &mut ServerConfig| config.rate_limit = Some(limit));
        let mut rig = Rig::serving(config).joined(jittery()).joined(jittery());
        for tag in 0..1000 {
            let blob = pattern(tag, 100);
            rig.clients[0]
                .send_on(Channel::RELIABLE_UNORDERED, Recipient::Server, &Blob(&blob))
                .unwrap();
        }
        let mut sent = 0;
        rig.run_with(secs(8), |rig| {
            rig.clients[1].send_on(Channel::UNRELIABLE, Recipient::Server, &Note(sent)).unwrap();
            sent += 1;
        });
        assert!(rig.server.blobs().len() < 1000);
        rig.run_until(|rig| rig.server.blobs().len() == 1000);
        assert!((0..1000).all(|tag| rig.server.blobs().contains(&&pattern(tag, 100)[..])));
        assert_eq!(rig.server.notes().len(), sent as usize, "the other client is not limited");
        assert!(rig.server.stats(rig.clients[0].id()).unwrap().rate_limited_datagrams > 0);
        assert_eq!(rig.clients[0].state(), State::Connected);
    }
}

#[test]
fn an_idle_connection_stays_up_on_a_few_bytes() {
    let mut rig = Rig::connected(jittery().with_loss(0.2));
    rig.run(secs(120));
    let sent = rig.clients[0].stats(Party::Server).unwrap().sent;
    assert!(sent.bytes / 120 < 250, "{sent:?}");
    assert_eq!((rig.server.take_log(), rig.clients[0].take_log()), (vec![], vec![]));
}

/// The client's datagrams in two seconds of 5 ms frames, in which the server sends every 50 ms.
fn client_datagrams(servers_channel: Channel, frames_per_input: u32) -> u64 {
    let mut rig = Rig::connected(perfect());
    rig.frame = ms(5);
    let mut before = 0;
    for frame in 0..800 {
        if frame == 400 {
            before = rig.clients[0].stats(Party::Server).unwrap().sent.count;
        }
        if frame % frames_per_input == 0 {
            rig.clients[0].send_on(Channel::UNRELIABLE, Recipient::Server, &Note(frame)).unwrap();
        }
        if frame % 10 == 0 {
            rig.server.send_on(servers_channel, Recipient::AllClients, &Note(frame)).unwrap();
        }
        rig.step();
    }
    assert_eq!(rig.server.stats(rig.clients[0].id()).unwrap().lost_datagrams, 0);
    rig.clients[0].stats(Party::Server).unwrap().sent.count - before
}

#[test]
fn acks_of_unreliable_data_ride_on_frequent_input_and_others_do_not_wait() {
    assert_eq!(client_datagrams(Channel::UNRELIABLE, 4), 100);
    assert_eq!(client_datagrams(Channel::RELIABLE_ORDERED, 4), 100 + 40);
    assert_eq!(client_datagrams(Channel::UNRELIABLE, 20), 20 + 40);
}
