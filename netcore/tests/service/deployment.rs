//! Status queries, closing a server to newcomers, draining, and sending clients on.

use netcore::connection::{Rejection, ServerKey, Ticket, TicketKey};
use netcore::service::{
    MAX_STATUS_DATA_BYTES, Redirect, RedirectError, ServerStatus, ServiceError, StatusError,
    StatusQuery, TicketPolicy,
};
use netcore::transport::{MemoryNetwork, MemoryTransport, Peer, Simulated};
use netcore::{ClientConfig, DisconnectReason, Instant, Seed, ServerConfig, State, Transport};
use netcore_test_support::{Dice, allocations_during};

use crate::rig::*;
use crate::tap::{Tap, drain};

fn ask(rig: &mut Rig, transport: impl Transport) -> Result<ServerStatus, StatusError> {
    let mut query = StatusQuery::new(transport, Seed::insecure(rig.seed));
    rig.run_until(|rig| query.poll(rig.now).is_some());
    query.poll(rig.now).unwrap()
}

fn query() -> Vec<u8> {
    [&b"\x07netcore"[..], &[0; 372]].concat()
}

#[test]
fn a_status_tells_the_players_the_version_and_the_games_bytes_without_a_connection() {
    let mut game = protocol();
    game.set_version(7);
    let mut rig = Rig::idle(MemoryNetwork::new(), game.clone());
    assert_eq!(rig.server.set_status_data(b""), Err(ServiceError::NoServer));
    rig.server.start_server(rig.network.server(), ServerConfig::default()).unwrap();
    rig.server.set_status_data(b"harbour").unwrap();
    assert!(rig.server.set_status_data(&[0; MAX_STATUS_DATA_BYTES + 1]).is_err());
    for players in 0..3 {
        rig.server.log.clear();
        let link = Simulated::new(rig.network.client(), distant().with_loss(0.3), players.into());
        let status = ask(&mut rig, link).unwrap();
        assert_eq!((status.clients, status.max_clients, status.version), (players, 64, 7));
        assert_eq!(status.data, b"harbour");
        assert!(status.is_admitting && status.is_compatible);
        assert!((ms(100)..=ms(120)).contains(&status.round_trip), "{status:?}");
        assert!(players == 0 || rig.server.log.is_empty());
        let index = rig.dial_over(rig.network.client(), game.clone(), ClientConfig::default());
        rig.outcome(index).unwrap();
    }
}

#[test]
fn a_query_gives_up_on_a_server_that_keeps_quiet_and_on_a_broken_transport() {
    let mut rig = Rig::serving(with(|it: &mut ServerConfig| it.status_answers_per_second = 0));
    let link = rig.network.client();
    assert_eq!(ask(&mut rig, link), Err(StatusError::NoAnswer));
    assert_eq!(rig.now.since_origin(), secs(3));
    let link = Tap { broken: true, ..Tap::new(rig.network.client()) };
    assert!(matches!(ask(&mut rig, link), Err(StatusError::Transport(_))));
}

#[test]
fn a_status_is_never_longer_than_its_query_and_allocates_nothing() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.server.set_status_data(&[1; MAX_STATUS_DATA_BYTES]).unwrap();
    let mut stranger = rig.network.client();
    for length in [380].into_iter().chain(0..=380) {
        stranger.send(rig.now, Peer::Server, &query()[..length]);
        let allocations = allocations_during(|| rig.server.read(rig.now));
        assert!(
            allocations == 0 || rig.now == Instant::ZERO,
            "the first grows the network's queue"
        );
        let lengths = Vec::from_iter(drain(&mut stranger).iter().map(Vec::len));
        assert_eq!(lengths, if length == 380 { vec![346] } else { vec![] });
        rig.step();
    }
}

#[test]
fn status_answers_are_limited_for_each_address_and_in_all() {
    let mut rig = Rig::serving(with(|it: &mut ServerConfig| it.status_answers_per_second = 50));
    let answers = |rig: &mut Rig, links: &mut [MemoryTransport]| {
        links.iter_mut().for_each(|link| link.send(rig.now, Peer::Server, &query()));
        rig.step();
        links.iter_mut().map(|link| drain(link).len()).sum::<usize>()
    };
    let mut one_machine = Vec::from_iter((0..100).map(|port| rig.link_at("10.0.0.1", port)));
    let first_second = (0..100).map(|_| answers(&mut rig, &mut one_machine)).sum::<usize>();
    assert_eq!(first_second, 10 + 9, "a second's worth at once, and then the rate");
    let mut other = [rig.link_at("10.0.0.2", 1)];
    assert_eq!(answers(&mut rig, &mut other), 1);

    rig.run(secs(2));
    let mut crowd = Vec::from_iter((0..200).map(|host| rig.link_at(&format!("10.1.0.{host}"), 1)));
    assert_eq!(answers(&mut rig, &mut crowd), 50);
}

#[test]
fn a_query_takes_only_an_answer_that_is_whole_and_its_own() {
    let mut dice = Dice::new(1);
    for _ in 0..500 {
        let network = MemoryNetwork::new();
        let (mut server, link) = (network.server(), network.client());
        let address = link.identity();
        let mut query = StatusQuery::new(link, Seed::insecure(dice.bits()));
        assert_eq!(query.poll(Instant::ZERO), None);
        let nonce = drain(&mut server)[0][8..16].to_vec();

        let (fields, data) = (pattern(dice.below(999), 15), pattern(0, dice.below(400)));
        let length = match data.len() {
            short @ ..128 => vec![short as u8],
            long => vec![long as u8 | 0x80, (long >> 7) as u8],
        };
        let answer = [&[8], &nonce[..], &fields, &length, &data].concat();
        let mut foreign = answer.clone();
        foreign[dice.below(9)] ^= 1 << dice.below(8);
        for bad in [&foreign[..], &answer[..dice.below(answer.len())]] {
            server.send(Instant::ZERO, address, bad);
            assert_eq!(query.poll(Instant::ZERO), None);
        }
        server.send(Instant::ZERO, address, &answer);
        let read = query.poll(Instant::ZERO).map(|status| status.unwrap().data);
        assert_eq!(read, Some(data).filter(|data| data.len() <= MAX_STATUS_DATA_BYTES));
    }
}

#[test]
fn a_closed_server_keeps_its_clients_and_rejects_newcomers_until_it_opens() {
    let mut rig = Rig::connected(perfect());
    for admitting in [false, true] {
        rig.server.set_admitting(admitting).unwrap();
        let link = rig.network.client();
        assert_eq!(ask(&mut rig, link).unwrap().is_admitting, admitting);
        assert_eq!(rig.server.is_admitting(), admitting);
        let index = rig.dial(jittery(), ClientConfig::default());
        let rejected = DisconnectReason::Rejected(Rejection::NotAdmitting);
        assert_eq!(rig.outcome(index).err(), Some(rejected).filter(|_| !admitting));
    }
    assert_eq!(rig.server.clients().count(), 2);
}

#[test]
fn a_draining_server_stops_when_its_last_client_has_gone() {
    for is_host in [false, true] {
        let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
        let (link, config) = (rig.network.server(), ServerConfig::default());
        match is_host {
            true => rig.server.start_host(link, config, ClientConfig::default()).unwrap(),
            false => rig.server.start_server(link, config).unwrap(),
        }
        let mut rig = rig.joined(jittery()).joined(jittery());
        rig.server.drain("update", secs(600)).unwrap();
        assert!(!rig.server.is_admitting());
        for index in 0..2 {
            rig.run(secs(20));
            assert_eq!(rig.server.state(), State::Serving);
            rig.clients[index].stop("");
        }
        assert!(rig.run_until(|rig| rig.server.state() == State::Stopped) < ms(300));
    }
}

#[test]
fn a_drain_ends_at_its_deadline_unless_it_is_called_off() {
    let mut rig = Rig::connected(perfect());
    rig.server.drain("never", secs(5)).unwrap();
    rig.server.set_admitting(true).unwrap();
    rig.run(secs(10));
    rig.server.drain("update", secs(5)).unwrap();
    assert_eq!(rig.run_until(|rig| rig.server.state() != State::Serving), secs(5));
    rig.run(secs(1));
    let reason = DisconnectReason::ServerStopped("update".to_owned());
    assert_eq!(rig.clients[0].disconnect_reason(), Some(&reason));
    assert_eq!(rig.server.drain("", secs(1)), Err(ServiceError::NoServer));
}

#[test]
fn a_client_is_sent_on_after_its_last_messages_and_gets_in_with_the_ticket() {
    let (ticket_key, server_key) = (TicketKey::new(1, [7; 32]), ServerKey::from_bytes([8; 32]));
    let ticket = Ticket::new(42, 1000).with_user_data(pattern(0, 9000));
    let redirect = Redirect::new("harbour-2:7777")
        .with_ticket(ticket.seal(&ticket_key, Seed::insecure(1)))
        .with_pinned_key(server_key.public_key());

    let mut rig = Rig::connected(awful());
    let id = rig.clients[0].id();
    rig.server.send_to_client(id, &Blob(&pattern(1, 20_000))).unwrap();
    rig.server.redirect(id, &redirect).unwrap();
    rig.server.drain("", secs(60)).unwrap();
    rig.run_until(|rig| rig.server.state() == State::Stopped);
    assert_eq!(rig.server.log[0], Seen::ClientDisconnected(id, DisconnectReason::Redirected));
    let expected =
        [Seen::Blob(pattern(1, 20_000)), Seen::Disconnected(DisconnectReason::Redirected)];
    assert_eq!(rig.clients[0].log[..2], expected);
    assert_eq!(rig.clients[0].redirection(), Some(&redirect));

    let config = with(|config: &mut ServerConfig| {
        config.tickets = Some(TicketPolicy::new([ticket_key], secs(0)));
        config.key = Some(server_key);
    });
    rig.server.start_server(rig.network.server(), config).unwrap();
    let config = rig.clients[0].redirection().unwrap().apply_to(ClientConfig::default());
    assert_eq!(config.pinned_key, rig.server.public_key());
    rig.clients[0].start_client(rig.network.client(), config).unwrap();
    assert_eq!(rig.clients[0].redirection(), None);
    let id = rig.outcome(0).unwrap();
    assert_eq!(rig.server.client_info(id).unwrap().ticket, Some(ticket));
}

#[test]
fn a_redirect_of_any_size_arrives_whole_or_is_refused_whole() {
    let mut dice = Dice::new(2);
    for _ in 0..40 {
        let address_bytes = dice.pick(&[0, 1, 127, 128, 1024, 1025]);
        let ticket_bytes = dice.pick(&[0, 1, 300, 16 << 10, (16 << 10) + 1]);
        let mut redirect =
            Redirect::new("a".repeat(address_bytes)).with_ticket(pattern(0, ticket_bytes));
        redirect.pinned_key = dice.chance(0.5).then(|| ServerKey::from_bytes([3; 32]).public_key());
        let mut rig = Rig::connected(perfect());
        let id = rig.clients[0].id();
        let fits = address_bytes <= 1024 && ticket_bytes <= 16 << 10;
        let sent = rig.server.redirect(id, &redirect);
        assert_eq!(sent.err(), (!fits).then_some(RedirectError::TooLarge));
        rig.run(secs(1));
        assert_eq!(rig.clients[0].redirection(), fits.then_some(&redirect));
        let again = rig.server.redirect(id, &Redirect::new(""));
        assert_eq!(matches!(again, Err(RedirectError::UnknownClient(_))), fits);
    }
}
