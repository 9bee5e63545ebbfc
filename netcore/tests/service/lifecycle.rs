//! Modes, states, starting and stopping.

use netcore::service::{Mode, SendError, ServiceError, TicketPolicy};
use netcore::transport::{Description, MemoryNetwork, MemoryTransport};
use netcore::{
    ClientConfig, DisconnectReason, NetworkService, Party, ServerConfig, Side, State, Transport,
};

use crate::rig::*;
use crate::tap::{Tap, tap};

fn hosting(config: ServerConfig) -> Rig {
    let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
    rig.server.start_host(rig.network.server(), config, ClientConfig::default()).unwrap();
    rig.run(ms(200));
    rig
}

#[test]
fn a_client_goes_through_its_states_and_starts_again() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.clients.push(Node::new(protocol(), 1));
    let mut ids = Vec::new();
    for _ in 0..2 {
        let client = &mut rig.clients[0];
        assert_eq!((client.state(), client.mode()), (State::Stopped, None));
        client.start_client(rig.network.client(), ClientConfig::default()).unwrap();
        assert_eq!(
            (client.state(), client.mode(), client.disconnect_reason()),
            (State::Connecting, Some(Mode::Client), None)
        );
        ids.push(rig.outcome(0).unwrap());

        let client = &mut rig.clients[0];
        client.stop("");
        let again = client.start_client(rig.network.client(), ClientConfig::default());
        assert_eq!(again, Err(ServiceError::NotStopped(State::Stopping)));
        assert_eq!(again.unwrap_err().to_string(), "the service is still stopping");
        assert!(rig.run_until(|rig| rig.clients[0].state() == State::Stopped) <= ms(30));
    }
    assert!(ids[0] < ids[1]);
}

#[test]
fn a_server_stops_after_its_goodbyes_and_restarts_with_new_ids() {
    let mut rig = Rig::connected(jittery());
    let old = rig.clients[0].id();
    rig.server.broadcast_to_clients(&Note(1)).unwrap();
    rig.server.stop("patch day");
    assert_eq!(rig.server.broadcast_to_clients(&Note(2)), Err(SendError::NoServer));
    assert!(rig.run_until(|rig| rig.server.state() == State::Stopped) < ms(200));
    let reason = DisconnectReason::ServerStopped("patch day".to_owned());
    assert_eq!(
        rig.server.log,
        [Seen::ClientDisconnected(old, reason.clone()), Seen::Stopped(Side::Server)]
    );
    assert_eq!(rig.clients[0].log[..2], [Seen::Note(Party::Server, 1), Seen::Disconnected(reason)]);

    rig.server.start_server(rig.network.server(), ServerConfig::default()).unwrap();
    let rig = rig.joined(perfect());
    assert!(rig.clients[1].id() > old);
}

#[test]
fn a_server_whose_clients_are_gone_still_stops() {
    let mut rig = Rig::connected(perfect());
    rig.clients[0].frozen = true;
    rig.server.stop("");
    assert!(rig.run_until(|rig| rig.server.state() == State::Stopped) <= secs(1));
}

#[test]
fn a_hosts_own_client_hears_a_broadcast_once_and_sees_what_a_remote_one_sees() {
    let mut rig = hosting(ServerConfig::default());
    rig.dial(jittery(), ClientConfig::default());
    let (own, remote) = (rig.server.id(), rig.outcome(0).unwrap());
    assert_eq!(
        (rig.server.mode(), Vec::from_iter(rig.server.clients())),
        (Some(Mode::Host), vec![own, remote])
    );
    assert!(rig.server.client_info(own).unwrap().is_local);

    rig.server.broadcast_to_clients(&Note(1)).unwrap();
    rig.server.broadcast_to_clients(&Blob(&pattern(0, 100_000))).unwrap();
    rig.server.broadcast_to_clients(&Note(2)).unwrap();
    rig.server.stop("closing");
    rig.run(secs(5));
    assert_eq!(rig.server.state(), State::Stopped);

    let as_a_client = |log: Vec<Seen>| {
        let kept = log.into_iter().filter_map(|seen| match seen {
            Seen::Started(Side::Server) | Seen::Stopped(Side::Server) => None,
            Seen::ClientConnected(_) | Seen::ClientDisconnected(..) => None,
            Seen::Connected(_) => Some(Seen::Connected(own)),
            other => Some(other),
        });
        Vec::from_iter(kept)
    };
    assert_eq!(rig.server.notes(), [1, 2]);
    assert_eq!(as_a_client(rig.server.take_log()), as_a_client(rig.clients[0].take_log()));
}

#[test]
fn a_hosts_own_client_needs_no_ticket_or_place_and_can_talk_to_its_server() {
    let mut rig = hosting(with(|config: &mut ServerConfig| {
        (config.tickets, config.max_clients) = (Some(TicketPolicy::new([], secs(0))), 0);
    }));
    rig.server.log.clear();
    rig.server.send_to_server(&Note(5)).unwrap();
    rig.server.send_to_server(&Blob(&pattern(0, 1 << 20))).unwrap();
    rig.run(ms(20));
    assert_eq!(rig.server.log[0], Seen::Note(rig.server.id().into(), 5));
    assert_eq!(rig.server.blobs().len(), 1, "no rate holds it back");
}

#[test]
fn a_host_that_stops_at_once_stops_both_sides() {
    let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
    rig.server
        .start_host(rig.network.server(), ServerConfig::default(), ClientConfig::default())
        .unwrap();
    rig.server.stop("");
    assert_eq!(rig.server.state(), State::Stopped);
    rig.step();
    assert_eq!(rig.server.log[3..], [Seen::Stopped(Side::Client), Seen::Stopped(Side::Server)]);
}

#[test]
fn messages_reach_one_client_all_or_all_but_one() {
    let mut rig = Rig::connected(perfect()).joined(perfect()).joined(perfect());
    let ids = Vec::from_iter(rig.server.clients());
    rig.server.send_to_client(ids[0], &Note(1)).unwrap();
    rig.server.broadcast_except(ids[1], &Note(2)).unwrap();
    rig.server.broadcast_to_clients(&Note(3)).unwrap();
    rig.step();
    assert_eq!(
        Vec::from_iter(rig.clients.iter().map(Node::notes)),
        [vec![1, 2, 3], vec![3], vec![2, 3]]
    );
}

#[test]
fn a_newcomer_is_left_out_of_broadcasts_until_the_game_has_heard_of_it() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.dial(perfect(), ClientConfig::default());
    rig.server.frozen = true;
    for _ in 0..20 {
        rig.step();
        rig.server.receive(rig.now);
        rig.server.broadcast_to_clients(&Note(1)).unwrap();
        rig.server.flush(rig.now);
    }
    rig.server.frozen = false;
    rig.step();
    rig.server.broadcast_to_clients(&Note(2)).unwrap();
    rig.step();
    assert_eq!(rig.clients[0].notes(), [2]);
}

#[test]
fn one_server_serves_several_transports_and_outlives_the_failure_of_one() {
    let mut rig = Rig::connected(perfect());
    let other = MemoryNetwork::with_description(Description::new("other", 400));
    let boxed: Box<dyn Transport> = Box::new(Tap::new(other.server()));
    rig.server.add_transport(boxed).unwrap();
    rig.dial_over(other.client(), protocol(), ClientConfig::default());
    let second = rig.outcome(1).unwrap();
    assert_eq!(rig.server.client_info(second).unwrap().transport, "other");
    rig.server.broadcast_to_clients(&Note(1)).unwrap();
    rig.step();
    assert!(rig.clients.iter().all(|client| client.notes() == [1]));

    rig.server.log.clear();
    tap(&mut rig.server).broken = true;
    rig.step();
    let reason = DisconnectReason::TransportClosed("the cable is cut".to_owned());
    assert_eq!(
        rig.server.log,
        [Seen::TransportFailed("other"), Seen::ClientDisconnected(second, reason)]
    );
    assert_eq!(rig.server.clients().count(), 1);
    assert!(rig.server.transport_mut::<MemoryTransport>().is_some());
}

#[test]
fn losing_the_only_transport_stops_either_side() {
    let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
    rig.server.start_server(Tap::new(rig.network.server()), ServerConfig::default()).unwrap();
    rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
    rig.outcome(0).unwrap();
    tap(&mut rig.server).broken = true;
    tap(&mut rig.clients[0]).broken = true;
    rig.step();
    assert_eq!(rig.server.log.last(), Some(&Seen::Stopped(Side::Server)));
    assert_eq!(
        rig.clients[0].disconnect_reason().unwrap().to_string(),
        "the transport closed: the cable is cut"
    );
}

#[test]
fn bad_settings_and_tiny_transports_are_refused_clearly() {
    let mut node = Node::new(protocol(), 0);
    let tiny = MemoryNetwork::with_description(Description::new("tiny", 379));
    let error = node.start_server(tiny.server(), ServerConfig::default()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the tiny transport carries 379 bytes a datagram, and 380 are needed"
    );

    let config = with(|config: &mut ClientConfig| config.connection.max_message_bytes = 8 << 20);
    let error = node.start_client(MemoryNetwork::new().client(), config).unwrap_err();
    assert_eq!(error.to_string(), "reliable_queue_bytes must be at least max_message_bytes");
    assert_eq!(node.add_transport(MemoryNetwork::new().server()), Err(ServiceError::NoServer));
    assert!(node.poll(&mut ()).is_none() && node.state() == State::Stopped);
}

#[test]
fn a_service_can_move_to_another_thread_whatever_the_games_state_is() {
    let service = NetworkService::<std::rc::Rc<u8>>::new(protocol(), netcore::Seed::insecure(0));
    assert_eq!(std::thread::spawn(move || service.state()).join().unwrap(), State::Stopped);
}

#[test]
fn a_hosts_own_client_outlasts_any_stall_of_the_program() {
    for frames_before in 0..12 {
        let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
        rig.server
            .start_host(rig.network.server(), ServerConfig::default(), ClientConfig::default())
            .unwrap();
        rig.run(rig.frame * frames_before);
        rig.now += secs(600);
        rig.server.read(rig.now);
        rig.run(secs(5));
        assert_eq!(rig.server.disconnect_reason(), None, "after {frames_before} frames");
        assert_eq!(rig.server.clients().count(), 1, "after {frames_before} frames");
    }
}

#[test]
fn a_stopping_server_names_no_tick_to_wake_for() {
    let mut rig = Rig::connected(jittery());
    assert!(rig.server.next_tick_at().is_some());
    rig.server.stop("");
    assert_eq!((rig.server.state(), rig.server.next_tick_at()), (State::Stopping, None));
}
