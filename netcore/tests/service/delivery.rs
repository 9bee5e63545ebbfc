//! What each delivery mode promises.

use netcore::service::SendError;
use netcore::transport::{Description, MemoryNetwork};
use netcore::{Channel, ClientConfig, Delivery, Party, Recipient, ServerConfig, State};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::*;
use crate::tap::{Tap, tap};

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

#[test]
fn the_last_reliable_message_arrives_though_it_was_lost_and_nothing_follows() {
    let mut rig = Rig::connected(jittery());
    rig.run(secs(1));
    rig.clients[0].link().set_conditions(jittery().with_loss(1.0));
    rig.clients[0].send_to_server(&Note(7)).unwrap();
    rig.step();
    rig.clients[0].link().set_conditions(jittery());
    let took = rig.run_until(|rig| !rig.server.notes().is_empty());
    assert!((ms(150)..ms(400)).contains(&took), "{took:?}");
    rig.run(secs(2));
    assert_eq!(rig.server.notes(), [7]);
}

#[test]
fn five_thousand_reliable_messages_go_one_way_with_only_acks_coming_back() {
    let mut rig = Rig::connected(awful());
    for number in 0..5000 {
        rig.clients[0].send_to_server(&Note(number)).unwrap();
        if number % 2 == 0 {
            rig.step();
        }
    }
    rig.run(secs(15));
    assert_eq!(rig.server.notes(), Vec::from_iter(0..5000));
    assert_eq!(rig.clients[0].state(), State::Connected);
    assert_eq!(rig.clients[0].stats(Party::Server).unwrap().reliable_queued_bytes, 0);
}

#[test]
fn nothing_is_lost_or_repeated_past_65536_packets_and_1024_fragmented_messages() {
    let mut rig =
        Rig::connected(perfect().with_delay(ms(3)).with_loss(0.05).with_duplication(0.05));
    rig.frame = ms(1);
    for number in 0..70_000 {
        rig.server.broadcast_to_clients(&Note(number)).unwrap();
        if number % 50 == 0 {
            rig.server.broadcast_to_clients(&Blob(&pattern(number as usize, 1500))).unwrap();
        }
        rig.step();
    }
    rig.run(secs(1));
    let client = &rig.clients[0];
    assert!(rig.server.stats(client.id()).unwrap().sent.count > 65_536);
    assert!(client.notes().into_iter().eq(0..70_000));
    assert!(client.blobs().into_iter().eq((0..1400).map(|index| pattern(index * 50, 1500))));
}

#[test]
fn duplicated_datagrams_deliver_nothing_twice_in_any_mode() {
    for channel in ALL_MODES {
        let mut rig = Rig::connected(perfect().with_delay(ms(20)).with_duplication(1.0));
        for number in 0..200 {
            rig.clients[0].send_on(channel, Recipient::Server, &Note(number)).unwrap();
            rig.step();
        }
        rig.run(secs(1));
        assert_eq!(rig.server.notes(), Vec::from_iter(0..200), "{channel:?}");
    }
}

#[test]
fn captured_datagrams_do_nothing_a_minute_later() {
    for busy in [false, true] {
        let mut rig = Rig::serving(ServerConfig::default());
        rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
        let id = rig.outcome(0).unwrap();
        for (number, channel) in (0..).zip(ALL_MODES) {
            rig.clients[0].send_on(channel, Recipient::Server, &Note(number)).unwrap();
            rig.server.send_on(channel, id.into(), &Note(number)).unwrap();
            rig.step();
        }
        let captured = tap(&mut rig.clients[0]);
        let (upward, downward) = (captured.sent.clone(), captured.received.clone());
        // Busy, the packets leave the replay window; idle, they are still in it.
        rig.run_with(secs(60), |rig| {
            if busy {
                rig.server.send_to_client(id, &Order(0)).unwrap();
            }
        });

        let (now, link) = (rig.now, tap(&mut rig.clients[0]));
        link.forged = downward;
        for datagram in upward {
            netcore::Transport::send(
                &mut link.inner,
                now,
                netcore::transport::Peer::Server,
                &datagram,
            );
        }
        rig.run(secs(12));
        assert_eq!(rig.server.notes(), [0, 1, 2, 3]);
        assert_eq!(rig.clients[0].notes(), [0, 1, 2, 3]);
        assert_eq!(Vec::from_iter(rig.server.clients()), [id]);
    }
}

#[test]
fn shuffled_fragments_of_several_messages_arrive_whole_at_twenty_percent_loss() {
    for channel in [Channel::RELIABLE_ORDERED, Channel::RELIABLE_UNORDERED] {
        let mut rig = Rig::connected(awful().with_jitter(ms(45)));
        let blobs = Vec::from_iter((0..8).map(|tag| pattern(tag, 20_000 + tag * 9001)));
        for blob in &blobs {
            rig.server.send_on(channel, Recipient::AllClients, &Blob(blob)).unwrap();
        }
        let took = rig.run_until(|rig| rig.clients[0].blobs().len() == blobs.len());
        assert!(took < secs(15), "{took:?}");
        assert_eq!(
            sorted(rig.clients[0].blobs()),
            sorted(Vec::from_iter(blobs.iter().map(Vec::as_slice)))
        );
    }
}

#[test]
fn the_largest_message_arrives_and_what_is_too_much_is_refused_whole() {
    let mut rig = Rig::connected(jittery().with_loss(0.02));
    rig.run(secs(1));
    let (largest, client) = (pattern(1, 1 << 20), &mut rig.clients[0]);

    let error = client.send_to_server(&Blob(&pattern(2, (1 << 20) + 1))).unwrap_err();
    assert_eq!(error, SendError::TooLarge { message: "Blob", limit_bytes: 1 << 20 });
    assert_eq!(error.to_string(), "`Blob` is larger than the limit of 1048576 bytes");

    for _ in 0..4 {
        client.send_to_server(&Blob(&largest)).unwrap();
    }
    let error = client.send_to_server(&Blob(&pattern(3, 5000))).unwrap_err();
    assert_eq!(error, SendError::QueueFull { message: "Blob", limit_bytes: 4 << 20 });
    assert!(error.to_string().contains("4194304"));

    rig.run_until(|rig| rig.server.blobs().len() == 4);
    rig.clients[0].send_to_server(&Blob(b"later")).unwrap();
    rig.run(secs(2));
    assert!(rig.server.blobs() == [&largest[..], &largest, &largest, &largest, b"later"]);
}

#[test]
fn an_unreliable_message_must_fit_one_datagram_and_the_largest_does() {
    for datagram_bytes in [380, 1200] {
        let network = MemoryNetwork::with_description(Description::new("narrow", datagram_bytes));
        let mut rig = Rig::idle(network, protocol());
        rig.server.start_server(rig.network.server(), ServerConfig::default()).unwrap();
        let mut rig = rig.joined(perfect());
        rig.run(secs(10));
        let to = Recipient::AllClients;
        let limit_bytes = rig.server.max_message_bytes(Channel::UNRELIABLE, to).unwrap();
        assert_eq!(limit_bytes, datagram_bytes - 40);

        rig.server.set_loading(true);
        rig.server.send_on(Channel::UNRELIABLE, to, &Blob(&pattern(0, limit_bytes))).unwrap();
        let refused =
            rig.server.send_on(Channel::UNRELIABLE, to, &Blob(&pattern(0, limit_bytes + 1)));
        assert_eq!(refused, Err(SendError::TooLarge { message: "Blob", limit_bytes }));
        rig.run(ms(50));
        assert_eq!(rig.clients[0].blobs(), [pattern(0, limit_bytes)]);
    }
}

#[test]
fn the_unreliable_queue_refuses_at_its_cap_and_is_empty_after_a_flush() {
    let config = with(|config: &mut ServerConfig| config.connection.unreliable_queue_bytes = 3000);
    let mut rig = Rig::serving(config).joined(perfect());
    let to = rig.clients[0].id().into();
    let send = |rig: &mut Rig| rig.server.send_on(Channel::UNRELIABLE, to, &Blob(&[0; 1100]));
    assert_eq!([send(&mut rig), send(&mut rig)], [Ok(()), Ok(())]);
    assert_eq!(send(&mut rig), Err(SendError::QueueFull { message: "Blob", limit_bytes: 3000 }));
    rig.step();
    send(&mut rig).unwrap();
    rig.step();
    assert_eq!(rig.clients[0].blobs().len(), 3);
}

#[test]
fn the_smaller_limits_hold_for_both_sides() {
    let mut rig = Rig::serving(ServerConfig::default());
    let config = with(|config: &mut ClientConfig| {
        config.connection.max_datagram_bytes = 500;
        config.connection.max_message_bytes = 9000;
    });
    rig.dial(perfect(), config);
    let id = rig.outcome(0).unwrap();
    let refused = rig.server.send_to_client(id, &Blob(&[0; 9001]));
    assert_eq!(refused, Err(SendError::TooLarge { message: "Blob", limit_bytes: 9000 }));
    assert_eq!(rig.server.max_message_bytes(Channel::SEQUENCED, Recipient::AllClients), Some(460));
    rig.server.send_to_client(id, &Blob(&[0; 9000])).unwrap();
    rig.run(secs(1));
    assert_eq!(rig.clients[0].blobs().len(), 1);
    assert!(rig.clients[0].link().incoming_counters().largest_datagram_bytes <= 500);
}

#[test]
fn a_broadcast_too_large_for_one_client_reaches_the_others_and_is_accounted_for() {
    let mut rig = Rig::connected(perfect());
    let config = with(|config: &mut ClientConfig| {
        (config.connection.max_datagram_bytes, config.connection.max_message_bytes) = (500, 2000);
    });
    rig.dial(perfect(), config);
    let narrow = rig.outcome(1).unwrap();
    rig.server.send_on(Channel::UNRELIABLE, Recipient::AllClients, &Blob(&[0; 600])).unwrap();
    assert_eq!(rig.server.stats(narrow).unwrap().dropped_messages, 1);
    rig.server.broadcast_to_clients(&Blob(&[0; 2001])).unwrap();
    rig.run(secs(1));
    assert_eq!((rig.clients[0].blobs().len(), rig.clients[1].blobs().len()), (2, 0));
    assert!(matches!(
        rig.clients[1].disconnect_reason(),
        Some(netcore::DisconnectReason::Violation(_))
    ));
}

#[test]
fn a_sequenced_message_never_follows_a_newer_one_but_an_unreliable_one_may() {
    let arrivals = |channel| {
        let mut rig = Rig::connected(jittery().with_reordering(0.2, ms(50)));
        for number in 0..500 {
            rig.server.send_on(channel, Recipient::AllClients, &Note(number)).unwrap();
            rig.step();
        }
        rig.run(secs(1));
        rig.clients[0].notes()
    };
    let (sequenced, unreliable) = (arrivals(Channel::SEQUENCED), arrivals(Channel::UNRELIABLE));
    assert!(sequenced.is_sorted() && (250..500).contains(&sequenced.len()), "{}", sequenced.len());
    assert!(!unreliable.is_sorted() && unreliable.len() == 500);
}

#[test]
fn a_loss_holds_up_only_later_messages_of_the_same_ordered_channel() {
    let mut rig = Rig::connected(perfect().with_delay(ms(50)));
    let client = &mut rig.clients[0];
    client.link().set_outgoing(perfect().with_loss(1.0));
    client.send_on(Channel::RELIABLE_ORDERED, Recipient::Server, &Note(1)).unwrap();
    client.send_on(Channel::RELIABLE_UNORDERED, Recipient::Server, &Note(10)).unwrap();
    rig.step();

    let client = &mut rig.clients[0];
    client.link().set_outgoing(perfect().with_delay(ms(50)));
    client.send_on(Channel::RELIABLE_ORDERED, Recipient::Server, &Note(2)).unwrap();
    client
        .send_on(Channel::RELIABLE_UNORDERED, Recipient::Server, &Blob(&pattern(0, 3000)))
        .unwrap();
    client
        .send_on(Channel::new(Delivery::ReliableOrdered, 5), Recipient::Server, &Note(20))
        .unwrap();
    rig.run(ms(90));
    assert_eq!((rig.server.notes(), rig.server.blobs().len()), (vec![20], 1));
    rig.run(secs(1));
    assert_eq!(Vec::from_iter(rig.server.notes().into_iter().filter(|&note| note < 10)), [1, 2]);
    assert_eq!(sorted(rig.server.notes()), [1, 2, 10, 20]);
}

#[test]
fn a_backlog_on_one_channel_delays_neither_another_nor_unreliable_data() {
    let mut rig = Rig::connected(jittery().with_bandwidth(1_000_000, 30_000));
    rig.server.broadcast_to_clients(&Blob(&pattern(0, 1 << 20))).unwrap();
    let mut sent = 0;
    rig.run_with(secs(4), |rig| {
        rig.server.send_on(Channel::UNRELIABLE, Recipient::AllClients, &Blob(&[0; 500])).unwrap();
        rig.server
            .send_on(Channel::RELIABLE_UNORDERED, Recipient::AllClients, &Note(sent))
            .unwrap();
        sent += 1;
    });
    rig.run(ms(400));
    let client = &rig.clients[0];
    assert!(
        client.blobs().iter().all(|blob| blob.len() == 500),
        "the large one is still on its way"
    );
    assert!(client.blobs().len() >= 72, "{}", client.blobs().len());
    assert_eq!(client.notes().len(), sent as usize);
}

#[test]
fn small_messages_share_datagrams_and_are_counted_by_type() {
    let mut rig = Rig::connected(perfect());
    rig.run(secs(1));
    let id = rig.clients[0].id();
    let before = rig.server.stats(id).unwrap().sent;
    for number in 0..550 {
        rig.server.send_on(Channel::UNRELIABLE, id.into(), &Note(number)).unwrap();
    }
    rig.step();
    assert_eq!(rig.server.stats(id).unwrap().sent.count - before.count, 3);

    let sent = rig.server.message_traffic(id).find(|traffic| traffic.name == "Note").unwrap().sent;
    assert_eq!((sent.count, sent.bytes), (550, 550 * 6));
    let received = Vec::from_iter(
        rig.clients[0].message_traffic(Party::Server).map(|each| each.received.bytes),
    );
    assert_eq!(received, [550 * 6, 0, 0]);
}

#[test]
fn a_backed_up_transport_loses_unreliable_data_and_keeps_reliable_data() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
    rig.outcome(0).unwrap();
    tap(&mut rig.clients[0]).capacity_bytes = 0;
    assert_eq!(rig.clients[0].send_budget_bytes(Party::Server), Some(0));
    rig.clients[0].send_on(Channel::UNRELIABLE, Recipient::Server, &Note(1)).unwrap();
    rig.clients[0].send_to_server(&Note(2)).unwrap();
    rig.run(secs(20));
    assert!(rig.server.notes().is_empty());

    tap(&mut rig.clients[0]).capacity_bytes = usize::MAX;
    rig.run(ms(100));
    assert_eq!(rig.server.notes(), [2]);
    assert_eq!(rig.clients[0].stats(Party::Server).unwrap().dropped_messages, 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_mode_keeps_its_promise_on_any_link(
        seed in 0..1_000_000u64,
        datagram_bytes in 380..1400usize,
        loss in 0.0..0.25,
        jitter_ms in 0..60u64,
        sends in prop::collection::vec((0..4usize, 0..2u8, prop_oneof![4 => 4..40usize, 1 => 4..6000usize], 0..3u32), 1..200),
    ) {
        let mut rig = Rig::idle(MemoryNetwork::with_description(Description::new("any", datagram_bytes)), protocol());
        rig.seed = seed;
        rig.server.start_server(rig.network.server(), ServerConfig::default()).unwrap();
        let link = awful().with_loss(loss).with_jitter(ms(jitter_ms)).with_bursts(0.005, 4.0);
        let mut rig = rig.joined(link);

        let mut sent = Vec::new();
        for (tag, &(mode, lane, length, frames)) in sends.iter().enumerate() {
            let channel = Channel::new(ALL_MODES[mode].delivery(), lane);
            let limit = rig.server.max_message_bytes(channel, Recipient::AllClients).unwrap();
            let mut bytes = pattern(tag, length.min(limit));
            bytes[0] = tag as u8;
            rig.server.send_on(channel, Recipient::AllClients, &Blob(&bytes)).unwrap();
            sent.push((channel, bytes));
            (0..frames).for_each(|_| _ = rig.step());
        }
        rig.server.stop("");
        rig.run_until(|rig| rig.clients[0].state() == State::Stopped);

        let arrived = rig.clients[0].blobs();
        prop_assert!(arrived.iter().all(|blob| *blob == sent[usize::from(blob[0])].1));
        for &(channel, _) in &sent {
            let on_channel = |tag: &usize| sent[*tag].0 == channel;
            let tags = Vec::from_iter(arrived.iter().map(|blob| usize::from(blob[0])).filter(on_channel));
            let ordered = sorted(tags.clone());
            prop_assert!(ordered.windows(2).all(|pair| pair[0] != pair[1]), "twice on {:?}", channel);
            if channel.is_reliable() {
                prop_assert_eq!(&ordered, &Vec::from_iter((0..sent.len()).filter(on_channel)));
            }
            if matches!(channel.delivery(), Delivery::Sequenced | Delivery::ReliableOrdered) {
                prop_assert_eq!(tags, ordered);
            }
        }
    }
}
