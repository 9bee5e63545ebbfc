//! Goodbyes, kicks, timeouts, and peers that stop listening.

use netcore::connection::Encryption;
use netcore::service::SendError;
use netcore::{
    Channel, ClientConfig, DisconnectReason, Party, Recipient, ServerConfig, Side, State,
};
use netcore_test_support::live_bytes;

use crate::rig::*;

#[test]
fn a_burst_just_before_disconnect_arrives_before_the_disconnect_event() {
    for (link, channels) in [(perfect(), &ALL_MODES[..]), (awful(), &ALL_MODES[2..])] {
        for seed in 0..8 {
            let mut rig = Rig::serving(ServerConfig::default());
            rig.seed = seed * 10;
            let mut rig = rig.joined(link);
            let (id, client) = (rig.clients[0].id(), &mut rig.clients[0]);
            for &channel in channels {
                (0..100).for_each(|number| {
                    client.send_on(channel, Recipient::Server, &Note(number)).unwrap()
                });
            }
            client.send_to_server(&Blob(&pattern(0, 50_000))).unwrap();
            client.stop("dinner");
            assert_eq!(
                client.send_to_server(&Note(0)),
                Err(SendError::NotConnected(Party::Server))
            );
            rig.run(secs(20));

            let reason = DisconnectReason::Left("dinner".to_owned());
            assert_eq!(rig.server.log.pop(), Some(Seen::ClientDisconnected(id, reason.clone())));
            assert_eq!(
                (rig.server.notes().len(), rig.server.log.len()),
                (channels.len() * 100, channels.len() * 100 + 1)
            );
            assert_eq!(
                rig.clients[0].log,
                [Seen::Disconnected(reason), Seen::Stopped(Side::Client)]
            );
        }
    }
}

#[test]
fn a_kicked_client_gets_its_last_messages_then_the_reason_and_is_no_longer_heard() {
    let mut rig = Rig::connected(awful());
    let id = rig.clients[0].id();
    rig.server.send_to_client(id, &Note(1)).unwrap();
    rig.server.kick(id, "speeding").unwrap();
    rig.clients[0].send_to_server(&Note(2)).unwrap();
    assert_eq!(rig.server.clients().count(), 0);
    assert_eq!(rig.server.send_to_client(id, &Note(3)), Err(SendError::NotConnected(id.into())));
    assert!(rig.server.kick(id, "again").is_err());
    rig.run(secs(20));

    let reason = DisconnectReason::Kicked("speeding".to_owned());
    assert_eq!(rig.server.log, [Seen::ClientDisconnected(id, reason.clone())]);
    assert_eq!(rig.clients[0].disconnect_reason().unwrap().to_string(), "kicked: speeding");
    let expected =
        [Seen::Note(Party::Server, 1), Seen::Disconnected(reason), Seen::Stopped(Side::Client)];
    assert_eq!(rig.clients[0].log, expected);
}

#[test]
fn a_long_goodbye_is_cut_between_characters() {
    let mut rig = Rig::connected(perfect());
    rig.server.stop(&"€".repeat(1000));
    rig.run(secs(1));
    assert_eq!(
        rig.clients[0].disconnect_reason(),
        Some(&DisconnectReason::ServerStopped("€".repeat(85)))
    );
}

#[test]
fn goodbyes_that_cross_end_both_sides_with_one_event_each() {
    let mut rig = Rig::connected(jittery());
    rig.clients[0].send_to_server(&Blob(&pattern(0, 500_000))).unwrap();
    rig.clients[0].stop("mine");
    rig.server.stop("ours");
    let took = rig.run_until(|rig| {
        rig.server.state() == State::Stopped && rig.clients[0].state() == State::Stopped
    });
    assert!(took < ms(300), "{took:?}");
    assert_eq!((rig.server.log.len(), rig.clients[0].log.len()), (2, 2));
    assert_eq!(
        rig.clients[0].disconnect_reason(),
        Some(&DisconnectReason::Left("mine".to_owned()))
    );
}

#[test]
fn dropping_a_service_says_goodbye() {
    let mut rig = Rig::connected(perfect());
    let id = rig.clients.remove(0).id();
    rig.step();
    assert_eq!(
        rig.server.log,
        [Seen::ClientDisconnected(id, DisconnectReason::Left(String::new()))]
    );
}

#[test]
fn a_peer_that_vanishes_gives_one_event_at_the_timeout_and_its_memory_is_freed() {
    let mut rig = Rig::serving(ServerConfig::default());
    let vanish = |rig: &mut Rig| {
        rig.dial_over(rig.network.client(), protocol(), ClientConfig::default());
        let id = rig.outcome(0).unwrap();
        rig.server.log.clear();
        rig.clients[0].send_to_server(&Note(0)).unwrap();
        rig.step();
        // The endpoint's successor takes over, so that not even a goodbye gets out.
        drop(rig.network.client_at(rig.server.client_info(id).unwrap().peer));
        rig.clients.clear();
        rig.server.send_to_client(id, &Blob(&pattern(0, 1 << 20))).unwrap();

        assert_eq!(rig.run_until(|rig| rig.server.clients().count() == 0), secs(10));
        rig.run(secs(30));
        assert_eq!(
            rig.server.take_log()[1..],
            [Seen::ClientDisconnected(id, DisconnectReason::TimedOut)]
        );
    };
    vanish(&mut rig);
    let before = live_bytes();
    vanish(&mut rig);
    assert_eq!(live_bytes(), before);
}

#[test]
fn a_client_notices_a_vanished_server_and_a_link_that_works_one_way() {
    for one_way in [false, true] {
        let mut rig = Rig::connected(jittery());
        rig.server.frozen = !one_way;
        rig.clients[0].link().set_outgoing(perfect().with_loss(1.0));
        let took = rig.run_until(|rig| rig.clients[0].state() == State::Stopped);
        assert!((ms(9700)..ms(10_400)).contains(&took), "{took:?}");
        assert_eq!(rig.clients[0].log[0], Seen::Disconnected(DisconnectReason::TimedOut));
    }
}

#[test]
fn a_loading_peer_gets_the_longer_timeout_until_it_has_loaded() {
    let mut rig = Rig::connected(jittery().with_loss(0.2));
    let id = rig.clients[0].id();
    rig.clients[0].set_loading(true);
    // The simulator moves datagrams only while it is called.
    rig.run(ms(80));
    rig.clients[0].frozen = true;
    rig.server.send_to_client(id, &Note(1)).unwrap();
    rig.run(secs(100));
    assert_eq!(rig.server.is_loading(id), Some(true));

    rig.clients[0].frozen = false;
    rig.clients[0].set_loading(false);
    rig.run(secs(2));
    assert_eq!((rig.server.is_loading(id), rig.clients[0].notes()), (Some(false), vec![1]));
    rig.clients[0].frozen = true;
    assert!(rig.run_until(|rig| rig.server.clients().count() == 0) < secs(11));
}

#[test]
fn loading_does_not_last_for_ever() {
    let mut rig = Rig::connected(perfect());
    rig.server.set_loading(true);
    rig.step();
    rig.server.frozen = true;
    let took = rig.run_until(|rig| rig.clients[0].state() == State::Stopped);
    assert!((secs(119)..=secs(120)).contains(&took), "{took:?}");
}

#[test]
fn a_client_that_stops_reading_costs_no_more_than_its_cap_and_others_do_not_notice() {
    let config = with(|config: &mut ServerConfig| {
        (config.connection.max_message_bytes, config.connection.reliable_queue_bytes) =
            (10_000, 256 << 10);
    });
    let mut rig = Rig::serving(config).joined(perfect()).joined(perfect());
    let (stalled, mut sent, mut heard) = (rig.clients[0].id(), 0, 0);
    let mut play = |rig: &mut Rig| {
        rig.server.broadcast_to_clients(&Blob(&[0; 3000])).unwrap();
        rig.server.send_on(Channel::UNRELIABLE, Recipient::AllClients, &Blob(&[0; 1000])).unwrap();
        heard += rig.clients[1].take_log().len();
        assert_eq!(heard, sent, "the other client has everything from the last tick");
        sent += 2;
    };
    rig.run_with(secs(2), &mut play);
    rig.clients[0].set_loading(true);
    rig.step();
    // Its transport would go on filling, which is not the server's memory.
    drop(rig.network.client_at(rig.server.client_info(stalled).unwrap().peer));
    rig.clients[0].frozen = true;

    let (before, mut peak) = (live_bytes(), 0);
    rig.run_with(secs(30), |rig| {
        play(rig);
        peak = peak.max(live_bytes() - before);
    });
    assert!((200 << 10..400 << 10).contains(&peak), "{peak}");
    assert_eq!(rig.server.log, [Seen::ClientDisconnected(stalled, DisconnectReason::Backlog)]);
}

#[test]
fn a_game_that_stops_polling_is_not_buried_and_loses_nothing_reliable() {
    let mut rig = Rig::connected(perfect());
    rig.clients[0].frozen = true;
    let (id, mut sent) = (rig.clients[0].id(), 0);
    for _ in 0..800 {
        while rig.server.send_to_client(id, &Blob(&[0; 100_000])).is_ok() {
            sent += 1;
        }
        rig.step();
        rig.clients[0].receive(rig.now);
        rig.clients[0].flush(rig.now);
    }
    assert!((168..215).contains(&sent), "16 MiB in the inbox and 4 MiB in the queue: {sent}");
    rig.clients[0].frozen = false;
    rig.run_until(|rig| rig.clients[0].log.len() == sent);
    assert_eq!(rig.clients[0].state(), State::Connected);
}

#[test]
fn clients_that_come_and_go_cannot_bury_a_game_that_stops_polling() {
    let mut rig = Rig::serving(with(|config: &mut ServerConfig| {
        config.connection.encryption = Encryption::Off
    }));
    let config = with(|config: &mut ClientConfig| {
        (config.connection.encryption, config.join_data) = (Encryption::Off, vec![0; 16 << 10]);
        config.connection.initial_bits_per_second = 100_000_000;
    });
    rig.server.frozen = true;
    let before = live_bytes();
    for _ in 0..1500 {
        rig.dial_over(rig.network.client(), protocol(), config.clone());
        for _ in 0..6 {
            rig.step();
            rig.server.receive(rig.now);
            rig.server.flush(rig.now);
        }
        rig.clients.clear();
    }
    let held_bytes = live_bytes() - before;
    assert!((15 << 20..19 << 20).contains(&held_bytes), "{held_bytes}");
}
