//! netcore beside a game's own naia messages.

use std::time::{Duration, Instant};

use naia_shared::default_channels::OrderedReliableChannel;
use netcore::transport::{Peer, Transport};
use netcore::{Message, NetworkService, Protocol, Seed, Side, State};
use netcore_naia::{MAX_DATAGRAM_BYTES, peer_of};

use crate::game::{Chat, GameClient, GameServer};
use crate::{NOW, frame, hear, until};

#[derive(Message)]
#[message(id = 1, to_client)]
struct Score(u32);

#[test]
fn the_games_message_and_netcores_share_one_connection_which_outlives_netcore() {
    let [mut server, mut client] = [1, 2].map(|seed| {
        let mut protocol = Protocol::new();
        protocol.add::<Score>().unwrap();
        NetworkService::<u32>::new(protocol, Seed::insecure(seed))
    });
    client.register_fn::<Score>(Side::Client, |shown, Score(score), _| *shown = score).unwrap();
    let game_server = GameServer::new(48_000);
    let mut game_client = GameClient::new(game_server.address, None, "sesame");
    let chat = Chat { text: "hello".into() };
    game_client.naia.send_message::<OrderedReliableChannel, _>(&chat).unwrap();
    server.start_server(game_server, Default::default()).unwrap();
    client.start_client(game_client, Default::default()).unwrap();

    let (began, mut shown) = (Instant::now(), 0);
    let mut run = |services: [&mut NetworkService<u32>; 2]| {
        for service in services {
            service.receive(began.elapsed().into());
            while service.poll(&mut shown).is_some() {}
            service.flush(began.elapsed().into());
        }
        shown
    };
    until(|| {
        server.broadcast_to_clients(&Score(7)).unwrap();
        run([&mut server, &mut client]) == 7
            && client.transport_mut::<GameClient>().unwrap().chat == ["HELLO"]
    });
    client.stop("done");
    until(|| {
        run([&mut server, &mut client]);
        client.state() == State::Stopped && server.clients().count() == 0
    });
    assert_eq!(server.transport_mut::<GameServer>().unwrap().naia.user_keys().len(), 1);
}

/// Returns both ends once a datagram has crossed, with the client's peer.
fn connected(bytes_per_second: u32) -> (GameServer, GameClient, Peer) {
    let mut server = GameServer::new(bytes_per_second);
    let mut client = GameClient::new(server.address, None, "sesame");
    until(|| {
        client.send(NOW, Peer::Server, b"hello");
        frame(&mut client);
        !frame(&mut server).is_empty()
    });
    let peer = peer_of(server.naia.user_keys()[0]);
    (server, client, peer)
}

#[test]
fn a_bridge_reports_back_pressure_at_its_rate() {
    let (mut server, _client, peer) = connected(48_000);
    assert_eq!(server.send_capacity_bytes(peer), 4800);
    let mut sent_bytes = 0;
    for millis in 0..10_000 {
        let now = NOW + Duration::from_millis(millis);
        while server.receive(now).unwrap().is_some() {}
        while server.send_capacity_bytes(peer) > 0 {
            server.send(now, peer, &[0; 384]);
            sent_bytes += 400;
        }
    }
    assert!((480_000..=485_200).contains(&sent_bytes), "{sent_bytes} bytes in 10 s");
}

#[test]
fn a_client_bridge_offers_no_more_than_naia_sends_in_a_frame() {
    let (_server, mut client, _) = connected(48_000);
    assert_eq!(client.send_capacity_bytes(Peer::Server), 4 * MAX_DATAGRAM_BYTES);
    (0..4).for_each(|_| client.send(NOW, Peer::Server, &[0; MAX_DATAGRAM_BYTES]));
    assert_eq!(client.send_capacity_bytes(Peer::Server), 0);
}

#[test]
fn both_bridges_report_naias_disconnect() {
    let (mut server, mut client, peer) = connected(48_000);
    let user = server.naia.user_keys()[0];
    server.naia.user_mut(&user).disconnect();
    until(|| frame(&mut server).contains(&(peer, None)));
    assert_eq!(hear(&mut client, 1), [(Peer::Server, None)]);
}

#[test]
fn a_rejected_login_closes_the_clients_transport() {
    let mut server = GameServer::new(48_000);
    let mut client = GameClient::new(server.address, None, "barley");
    frame(&mut client);
    until(|| frame(&mut server).is_empty() && frame(&mut client) == [(Peer::Server, None)]);
    assert_eq!(server.naia.users_count(), 0);
}
