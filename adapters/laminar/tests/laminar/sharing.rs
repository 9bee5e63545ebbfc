//! A game's own laminar packets beside netcore's, with a stock socket at the other end.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use netcore::transport::{Peer, Transport};
use netcore::{NetworkService, Protocol, Seed, State};
use netcore_laminar::laminar::{Config, Packet, Socket, SocketEvent};
use netcore_laminar::{
    GameSendError, LaminarBridge, LaminarClient, LaminarConfig, LaminarServer, TAG,
};

use crate::game::Game;
use crate::{NOW, eventually, expect, server_with};

fn sharing(connections: usize) -> LaminarConfig {
    LaminarConfig::default().with_game_connections(connections)
}

fn say(stock: &mut Socket, to: SocketAddr, payload: &[u8]) {
    stock.send(Packet::reliable_ordered(to, payload.to_vec(), None)).unwrap();
    stock.manual_poll(Instant::now());
}

fn next_event(server: &mut LaminarServer) -> SocketEvent {
    eventually(|| {
        assert_eq!(server.receive(NOW).unwrap(), None);
        server.flush(NOW).unwrap();
        server.game_traffic().recv()
    })
}

fn next_packet(server: &mut LaminarServer) -> Packet {
    eventually(|| match next_event(server) {
        SocketEvent::Packet(packet) => Some(packet),
        _ => None,
    })
}

#[test]
fn the_games_packets_cross_both_ways_while_netcore_is_connected() {
    let transport = server_with(sharing(1));
    let server_address = transport.local_addr();
    let [mut server, mut client] =
        [1, 2].map(|seed| NetworkService::<()>::new(Protocol::new(), Seed::insecure(seed)));
    server.start_server(transport, Default::default()).unwrap();
    client.start_client(Game::client(server_address, None), Default::default()).unwrap();
    // The last is fragmented, and the tag means nothing in a reliable packet.
    let payloads = [b"hello".to_vec(), TAG.to_vec(), vec![9; 3000]];
    for payload in &payloads {
        say(&mut client.transport_mut::<Game>().unwrap().socket, server_address, payload);
    }
    let began = Instant::now();
    eventually(|| {
        for service in [&mut server, &mut client] {
            service.receive(began.elapsed().into());
            while service.poll(&mut ()).is_some() {}
            service.flush(began.elapsed().into());
        }
        let traffic = server.transport_mut::<LaminarServer>().unwrap().game_traffic();
        if let Some(SocketEvent::Packet(packet)) = traffic.recv() {
            traffic
                .send(Packet::reliable_unordered(packet.addr(), packet.payload().into()))
                .unwrap();
        }
        let echoed = client.transport_mut::<Game>().unwrap().own_payloads == payloads;
        (echoed && client.state() == State::Connected).then_some(())
    });
}

#[test]
fn a_client_shares_its_socket_with_a_bridged_stock_server() {
    let mut stock = Game::server();
    let mut client = LaminarClient::connect_with(stock.local_addr(), sharing(1)).unwrap();
    client.game_traffic().send(Packet::unreliable(stock.local_addr(), b"own".into())).unwrap();
    client.send(NOW, Peer::Server, b"ping");
    let peer = expect(&mut stock, b"ping");
    assert_eq!(
        (peer, &stock.own_payloads[..]),
        (Peer::Address(client.local_addr()), &[b"own".to_vec()][..])
    );
    stock.send(NOW, peer, b"pong");
    stock.flush(NOW).unwrap();
    assert_eq!(expect(&mut client, b"pong"), Peer::Server);
}

#[test]
fn a_forgotten_peer_starts_its_ordered_stream_again_from_the_same_port() {
    let (mut server, mut stock) = (server_with(sharing(1)), Socket::bind_any().unwrap());
    let address = stock.local_addr().unwrap();
    for life in [b"first", b"later"] {
        say(&mut stock, server.local_addr(), life);
        assert_eq!(next_packet(&mut server).payload(), life);
        assert!(server.game_traffic().forget(address));
        drop(stock);
        stock = Socket::bind(address).unwrap();
    }
}

#[test]
fn a_silent_peer_times_out_and_frees_its_place() {
    let laminar =
        Config { idle_connection_timeout: Duration::from_millis(20), ..Default::default() };
    let mut server = server_with(sharing(1).with_laminar(laminar));
    let mut stock = Socket::bind_any().unwrap();
    say(&mut stock, server.local_addr(), b"hello");
    let peer = next_packet(&mut server).addr();
    assert_eq!(next_event(&mut server), SocketEvent::Timeout(peer));
    assert_eq!(server.game_traffic().peers().count(), 0);
}

#[test]
fn a_stranger_gives_way_to_the_games_peer_and_what_cannot_go_is_refused() {
    let mut server = server_with(sharing(1));
    let [mut stranger, friend] = [(); 2].map(|()| Socket::bind_any().unwrap());
    say(&mut stranger, server.local_addr(), b"hello");
    let (stranger, friend) = (next_packet(&mut server).addr(), friend.local_addr().unwrap());
    let mut send = |to, bytes| server.game_traffic().send(Packet::unreliable(to, bytes));
    assert_eq!(send(friend, vec![0; 1447]), Ok(()));
    assert_eq!(send(stranger, vec![0]), Err(GameSendError::NoConnectionLeft(1)));
    assert_eq!(send(friend, TAG.into()), Err(GameSendError::BeginsWithTag));
    assert_eq!(
        send(friend, vec![0; 1448]),
        Err(GameSendError::TooLong { bytes: 1448, max_bytes: 1447 })
    );
}

#[test]
fn a_bridge_fails_when_its_socket_is_gone() {
    let socket = Socket::bind_any().unwrap();
    let bridge = LaminarBridge::client(socket.get_packet_sender(), socket.local_addr().unwrap());
    drop(socket);
    let mut transport = bridge.transport();
    transport.send(NOW, Peer::Server, b"hello");
    assert!(transport.flush(NOW).is_err());
}
