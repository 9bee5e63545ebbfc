//! The handshake, and who gets in.

use netcore::connection::{Encryption, Rejection, ServerKey};
use netcore::service::{Admission, ProtocolError, UnknownClient};
use netcore::transport::{Description, MemoryNetwork, Peer};
use netcore::{
    ClientConfig, DisconnectReason, Message, Party, Protocol, Recipient, Seed, ServerConfig, Side,
    State,
};

use crate::rig::*;
use crate::tap::{Tap, tap};

fn rejected<T>(rejection: Rejection) -> Result<T, DisconnectReason> {
    Err(DisconnectReason::Rejected(rejection))
}

fn manual() -> Rig {
    Rig::serving(with(|config: &mut ServerConfig| config.admission = Admission::Manual))
}

fn protocol_with<T: Message>() -> Protocol {
    let mut protocol = protocol();
    protocol.add::<T>().unwrap();
    protocol
}

fn meet(servers: Protocol, clients: Protocol) -> Rig {
    let mut rig = Rig::idle(MemoryNetwork::new(), servers);
    rig.server.start_server(rig.network.server(), ServerConfig::default()).unwrap();
    rig.dial_over(rig.network.client(), clients, ClientConfig::default());
    rig
}

#[test]
fn both_sides_learn_of_the_connection_after_three_round_trips() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.frame = ms(1);
    rig.dial(perfect().with_delay(ms(50)), ClientConfig::default());
    let took = rig.run_until(|rig| rig.clients[0].state() == State::Connected);
    assert!((ms(300)..ms(315)).contains(&took), "{took:?}");
    let id = rig.outcome(0).unwrap();
    assert_eq!(rig.clients[0].log, [Seen::Started(Side::Client), Seen::Connected(id)]);
    assert_eq!(rig.server.log, [Seen::Started(Side::Server), Seen::ClientConnected(id)]);
}

#[test]
fn many_clients_get_in_at_once_on_awful_narrow_links() {
    let mut rig =
        Rig::idle(MemoryNetwork::with_description(Description::new("narrow", 380)), protocol());
    rig.server
        .start_server(
            rig.network.server(),
            with(|config: &mut ServerConfig| {
                (config.max_pending, config.handshakes_per_receive) = (8, 1);
            }),
        )
        .unwrap();
    for tag in 0..30 {
        rig.dial(awful(), with(|config: &mut ClientConfig| config.join_data = pattern(tag, 700)));
    }
    rig.run_until(|rig| rig.server.clients().count() == 30);
    for (tag, client) in rig.clients.iter().enumerate() {
        assert_eq!(rig.server.client_info(client.id()).unwrap().join_data, pattern(tag, 700));
    }
    assert_eq!(rig.server.log.len(), 31);
}

#[test]
fn a_burst_in_the_frame_of_connect_arrives_after_the_connect_event() {
    for (link, channels) in [(perfect(), &ALL_MODES[..]), (awful(), &ALL_MODES[2..])] {
        for seed in 0..8 {
            let mut rig = Rig::serving(ServerConfig::default());
            rig.seed = seed * 10;
            rig.dial(link, ClientConfig::default());
            for &channel in channels {
                (0..100).for_each(|number| {
                    rig.clients[0].send_on(channel, Recipient::Server, &Note(number)).unwrap()
                });
            }
            let id = rig.outcome(0).unwrap();
            rig.run(secs(3));
            assert_eq!(rig.server.log[1], Seen::ClientConnected(id));
            assert_eq!(rig.server.notes().len(), channels.len() * 100);
        }
    }
}

#[test]
fn a_server_that_never_answers_is_reported_at_the_connect_timeout() {
    let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
    rig.now += secs(500);
    rig.dial(perfect(), ClientConfig::default());
    assert_eq!(rig.run_until(|rig| rig.clients[0].state() == State::Stopped), secs(10));
    let failed = Seen::ConnectFailed(DisconnectReason::NoAnswer);
    assert_eq!(
        rig.clients[0].log,
        [Seen::Started(Side::Client), failed, Seen::Stopped(Side::Client)]
    );
}

#[test]
fn a_client_gets_in_although_the_server_restarts_under_its_cookie() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.dial(perfect().with_delay(ms(50)), ClientConfig::default());
    rig.run(ms(120));
    rig.server.abort();
    rig.server.start_server(rig.network.server(), ServerConfig::default()).unwrap();
    assert!(rig.outcome(0).is_ok());
}

#[test]
fn a_full_server_says_so_until_a_place_is_free() {
    let mut rig =
        Rig::serving(with(|config: &mut ServerConfig| config.max_clients = 1)).joined(perfect());
    let second = rig.dial(awful(), ClientConfig::default());
    assert_eq!(rig.outcome(second), rejected(Rejection::Full));
    assert_eq!(rig.server.log, []);
    rig.clients[0].stop("");
    let third = rig.dial(jittery(), ClientConfig::default());
    assert!(rig.outcome(third).is_ok());
}

#[test]
fn another_version_of_the_game_is_rejected() {
    let mut newer = protocol();
    newer.set_version(7);
    assert_eq!(meet(newer, protocol()).outcome(0), rejected(Rejection::Version { server: 7 }));
}

#[test]
fn incompatible_messages_are_refused_with_the_first_difference() {
    #[derive(Message)]
    #[message(id = 9)]
    struct Jump(u8);
    #[derive(Message)]
    #[message(id = 9)]
    struct Duck(u16);
    #[derive(Message)]
    #[message(id = 20)]
    struct Later;
    mod patched {
        #[derive(netcore::Message)]
        #[message(id = 9, optional)]
        pub(crate) struct Jump(pub u16);
    }

    let mut both = protocol_with::<Later>();
    both.add::<Jump>().unwrap();
    for (servers, clients, expected) in [
        (both.clone(), protocol(), "the client lacks `Jump` (id 9)"),
        (protocol(), both, "the server lacks `Jump` (id 9)"),
        (
            protocol_with::<Jump>(),
            protocol_with::<Duck>(),
            "id 9 is `Jump` on the server and `Duck` on the client",
        ),
        (
            protocol_with::<Jump>(),
            protocol_with::<patched::Jump>(),
            "`Jump` (id 9) is defined differently on the server and the client",
        ),
    ] {
        let mut rig = meet(servers, clients);
        assert_eq!(rig.outcome(0), rejected(Rejection::Schema(expected.to_owned())));
        assert_eq!(rig.server.log, [Seen::Started(Side::Server)]);
    }

    let taken = protocol_with::<Jump>().add::<Duck>().unwrap_err();
    assert!(matches!(taken, ProtocolError::IdTaken { .. }));
    assert_eq!(taken.to_string(), "`Duck` and `Jump` both have id 9");
}

#[test]
fn the_order_of_adding_and_a_types_name_do_not_matter() {
    #[derive(Message)]
    #[message(id = 3, to_client)]
    struct Renamed(u32);

    let mut reordered = Protocol::new();
    reordered
        .add::<Renamed>()
        .unwrap()
        .add::<Blob>()
        .unwrap()
        .add::<Note>()
        .unwrap()
        .add::<Note>()
        .unwrap();
    assert!(meet(protocol(), reordered).outcome(0).is_ok());
}

#[test]
fn an_optional_message_may_be_missing_on_either_side_and_is_then_not_sent() {
    #[derive(Message)]
    #[message(id = 30, optional)]
    struct Emote;
    #[derive(Message)]
    #[message(id = 31, optional)]
    struct Vote;

    let mut rig = meet(protocol_with::<Emote>(), protocol_with::<Vote>());
    rig.dial_over(rig.network.client(), protocol_with::<Emote>(), ClientConfig::default());
    let (old, new) = (rig.outcome(0).unwrap(), rig.outcome(1).unwrap());
    assert_eq!(
        (rig.server.shares::<Emote>(old), rig.server.shares::<Emote>(new)),
        (Some(false), Some(true))
    );
    assert_eq!(rig.clients[0].shares::<Vote>(Party::Server), Some(false));

    rig.server.broadcast_to_clients(&Emote).unwrap();
    rig.server.broadcast_to_clients(&Note(1)).unwrap();
    rig.clients[0].send_to_server(&Vote).unwrap();
    rig.run(ms(100));
    assert_eq!(rig.clients[0].log[2..], [Seen::Note(Party::Server, 1)]);
    assert_eq!(rig.clients[1].log[2..], [Seen::Other(30), Seen::Note(Party::Server, 1)]);
    assert_eq!(rig.server.stats(old).unwrap().invalid_messages, 0);
    assert_eq!(rig.clients[0].stats(Party::Server).unwrap().invalid_messages, 0);
}

#[test]
fn a_connection_has_the_features_that_both_sides_set() {
    let mut rig = Rig::serving(with(|config: &mut ServerConfig| config.features = 0b0110));
    rig.dial(perfect(), with(|config: &mut ClientConfig| config.features = 0b1100));
    let id = rig.outcome(0).unwrap();
    assert_eq!(
        (rig.server.features(id), rig.clients[0].features(Party::Server)),
        (Some(0b0100), Some(0b0100))
    );
}

#[test]
fn the_game_accepts_or_refuses_some_ticks_later() {
    let mut rig = manual();
    for name in ["ada", "eve"] {
        rig.dial(jittery(), with(|config: &mut ClientConfig| config.join_data = name.into()));
    }
    rig.run(secs(3));
    assert!(rig.clients.iter().all(|client| client.state() == State::Connecting));
    assert_eq!(rig.server.clients().count(), 0);

    for seen in rig.server.take_log().split_off(1) {
        let Seen::JoinRequested(id) = seen else { panic!("{seen:?}") };
        match &rig.server.client_info(id).unwrap().join_data[..] {
            b"ada" => rig.server.accept(id).unwrap(),
            _ => rig.server.reject(id, "banned").unwrap(),
        }
        assert!(matches!(rig.server.accept(id), Err(UnknownClient { .. })));
    }
    let id = rig.outcome(0).unwrap();
    assert_eq!(rig.outcome(1), rejected(Rejection::Game("banned".to_owned())));
    assert_eq!(rig.server.log, [Seen::ClientConnected(id)]);
}

#[test]
fn a_join_request_that_comes_to_nothing_is_reported_abandoned() {
    for gives_up in [true, false] {
        let mut rig = manual();
        rig.dial(jittery(), ClientConfig::default());
        rig.run(secs(1));
        let Seen::JoinRequested(id) = rig.server.take_log()[1] else { panic!() };
        if gives_up {
            rig.clients[0].stop("");
        }
        rig.run(secs(if gives_up { 1 } else { 11 }));
        assert_eq!(rig.server.log, [Seen::JoinAbandoned(id)]);
        assert!(rig.server.accept(id).is_err());
        assert_eq!(rig.clients[0].state(), State::Stopped);
    }
}

#[test]
fn a_pinned_client_tells_an_impostor_nothing() {
    let key = ServerKey::generate(Seed::insecure(5));
    let pinned = with(|config: &mut ClientConfig| config.pinned_key = Some(key.public_key()));

    let stored = ServerKey::from_bytes(key.to_bytes());
    let mut genuine = Rig::serving(with(|config: &mut ServerConfig| config.key = Some(stored)));
    assert_eq!(genuine.server.public_key(), Some(key.public_key()));
    genuine.dial(perfect(), pinned.clone());
    assert!(genuine.outcome(0).is_ok());

    let mut impostor = Rig::idle(MemoryNetwork::new(), protocol());
    impostor
        .server
        .start_server(Tap::new(impostor.network.server()), ServerConfig::default())
        .unwrap();
    impostor.dial(perfect(), pinned);
    assert_eq!(impostor.outcome(0), Err(DisconnectReason::WrongServerKey));
    let kinds =
        Vec::from_iter(tap(&mut impostor.server).received.iter().map(|datagram| datagram[0]));
    assert_eq!(kinds, [1, 4], "only the two requests, and no sealed packet");
}

#[test]
fn messages_are_readable_on_the_wire_only_if_something_else_encrypts_or_both_sides_opt_out() {
    use Encryption::{Off, Required};
    let secret = b"the vault opens with 7-7-4";
    let run = |transport_encrypts, server, client, pins: bool| {
        let description = Description::new("test", 1200).with_encrypted(transport_encrypts);
        let mut rig = Rig::idle(MemoryNetwork::with_description(description), protocol());
        let config = with(|config: &mut ServerConfig| config.connection.encryption = server);
        rig.server.start_server(rig.network.server(), config).unwrap();
        let config = with(|config: &mut ClientConfig| {
            config.connection.encryption = client;
            config.pinned_key = rig.server.public_key().filter(|_| pins);
        });
        rig.dial_over(Tap::new(rig.network.client()), protocol(), config);
        rig.clients[0].send_to_server(&Blob(secret)).unwrap();
        let id = rig.outcome(0)?;
        assert_eq!(rig.server.blobs(), [secret]);
        let readable =
            tap(&mut rig.clients[0]).sent.concat().windows(secret.len()).any(|part| part == secret);
        assert_eq!(rig.server.stats(id).unwrap().encrypted, !readable);
        Ok(readable)
    };
    assert_eq!(run(false, Required, Required, false), Ok(false));
    assert_eq!(run(false, Off, Required, false), Ok(false));
    assert_eq!(run(false, Required, Off, false), rejected(Rejection::Encryption));
    assert_eq!(run(false, Off, Off, false), Ok(true));
    assert_eq!(run(true, Required, Required, false), Ok(true));
    assert_eq!(run(true, Required, Required, true), Ok(false));
}

#[test]
fn a_client_that_restarts_at_the_same_address_gets_a_new_connection() {
    for encryption in [Encryption::Required, Encryption::Off] {
        let mut rig = Rig::serving(with(|config: &mut ServerConfig| {
            (config.max_clients, config.connection.encryption) = (1, encryption);
        }));
        let config = with(|config: &mut ClientConfig| config.connection.encryption = encryption);
        let address = Peer::Address("127.0.0.1:5000".parse().unwrap());
        rig.dial_over(rig.network.client_at(address), protocol(), config.clone());
        let old = rig.outcome(0).unwrap();
        rig.clients[0].frozen = true;
        rig.server.log.clear();

        rig.dial_over(rig.network.client_at(address), protocol(), config);
        rig.clients[1].send_to_server(&Note(1)).unwrap();
        let new = rig.outcome(1).unwrap();
        rig.run(secs(30));
        assert_ne!(old, new);
        let ended = Seen::ClientDisconnected(old, DisconnectReason::Replaced);
        assert_eq!(rig.server.log, [ended, Seen::ClientConnected(new), Seen::Note(new.into(), 1)]);
    }
}

#[test]
fn a_public_key_is_read_back_from_its_text_and_from_nothing_else() {
    let key = ServerKey::generate(Seed::insecure(1)).public_key();
    let text = key.to_string();
    assert_eq!([text.parse(), text.to_uppercase().parse()], [Ok(key); 2]);
    for wrong in [&text[1..], &format!("{text}0"), &format!("+{}", &text[1..]), &"é".repeat(32), ""]
    {
        assert!(wrong.parse::<netcore::connection::PublicKey>().is_err(), "{wrong}");
    }
}
