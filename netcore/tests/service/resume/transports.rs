//! Resuming over another transport.

use netcore::connection::ServerKey;
use netcore::service::{SendError, ServiceError};
use netcore::transport::{Description, MemoryNetwork, Peer, Simulated};
use netcore::{Channel, ClientConfig, DisconnectReason, Party, Recipient, ServerConfig, State};

use super::{assert_all_arrive, count, events, patient};
use crate::rig::*;
use crate::tap::{Tap, tap};

const OPEN: Description = Description::new("open", 1200);
const SEALED: Description = Description::new("sealed", 1200).with_encrypted(true);
const STREAM: Description = Description::new("stream", 500).with_reliable(true);

/// A client on the first of a server's two networks, and the second network.
fn on_two_networks(
    descriptions: [Description; 2],
    server: ServerConfig,
    client: ClientConfig,
) -> (Rig, MemoryNetwork) {
    let [first, second] = descriptions.map(MemoryNetwork::with_description);
    let mut rig = Rig::idle(first, protocol());
    rig.server.start_server(Tap::new(rig.network.server()), server).unwrap();
    rig.server.add_transport(second.server()).unwrap();
    rig.dial_over(Tap::new(rig.network.client()), protocol(), client);
    rig.outcome(0).unwrap();
    rig.server.log.clear();
    rig.clients[0].log.clear();
    (rig, second)
}

#[test]
fn a_session_moves_between_any_two_transports_and_takes_on_the_new_ones_nature() {
    let all = [OPEN, SEALED, STREAM];
    for (from, to) in all.into_iter().flat_map(|from| all.map(|to| (from, to))) {
        let (mut rig, second) = on_two_networks([from, to], Default::default(), Default::default());
        let (id, mut sent) = (rig.clients[0].id(), 0);
        let old_address = tap(&mut rig.clients[0]).inner.identity();
        rig.server.send_to_client(id, &Blob(&pattern(1, 200_000))).unwrap();
        count(&mut rig, &mut sent, ms(60));
        assert!(rig.clients[0].blobs().is_empty(), "the move cuts through a message");
        rig.clients[0].resume_over(Simulated::new(second.client(), jittery(), 1)).unwrap();
        count(&mut rig, &mut sent, secs(3));

        assert_all_arrive(&mut rig, sent);
        assert_eq!(rig.clients[0].blobs(), [pattern(1, 200_000)]);
        assert_eq!(events(&rig.server), [Seen::ClientMoved(id)]);
        assert_eq!(events(&rig.clients[0]), [Seen::Suspended, Seen::Resumed]);
        assert_eq!(rig.server.client_info(id).unwrap().transport, to.name);
        assert_eq!(tap(&mut rig.server).closed.first(), Some(&old_address));
        for stats in [rig.server.stats(id), rig.clients[0].stats(Party::Server)] {
            let nature = stats.map(|stats| (stats.encrypted, stats.max_datagram_bytes));
            assert_eq!(nature, Some((!to.encrypted, to.max_datagram_bytes)), "{from:?} {to:?}");
        }
        let large =
            rig.server.send_on(Channel::UNRELIABLE, Recipient::Client(id), &Blob(&[0; 900]));
        assert_eq!(matches!(large, Err(SendError::TooLarge { .. })), to == STREAM);
    }
}

#[test]
fn nothing_is_readable_after_leaving_a_transport_that_encrypted_by_itself() {
    let (mut rig, second) = on_two_networks([SEALED, OPEN], patient(), ClientConfig::default());
    let is_readable = |rig: &mut Rig| {
        rig.server.broadcast_to_clients(&Blob(b"the plan")).unwrap();
        rig.clients[0].send_to_server(&Blob(b"the plan")).unwrap();
        rig.run(secs(1));
        let Tap { sent, received, .. } = tap(&mut rig.clients[0]);
        [sent, received].map(|all| all.concat().windows(8).any(|bytes| bytes == b"the plan"))
    };
    assert_eq!(is_readable(&mut rig), [true; 2]);
    rig.clients[0].resume_over(Tap::new(second.client())).unwrap();
    assert_eq!(is_readable(&mut rig), [false; 2]);
    assert_eq!((rig.server.blobs().len(), rig.clients[0].blobs().len()), (2, 2));
}

#[test]
fn a_client_that_pins_a_key_encrypts_on_every_transport() {
    let (key, mut server) = (ServerKey::from_bytes([9; 32]), patient());
    let client = with(|config: &mut ClientConfig| config.pinned_key = Some(key.public_key()));
    server.key = Some(key);
    let (mut rig, second) = on_two_networks([OPEN, SEALED], server, client);
    rig.clients[0].resume_over(second.client()).unwrap();
    rig.run(secs(1));
    assert_eq!(rig.clients[0].log, [Seen::Suspended, Seen::Resumed]);
    assert!(rig.clients[0].stats(Party::Server).unwrap().encrypted);
}

fn hang_up(rig: &mut Rig) {
    let address = tap(&mut rig.clients[0]).inner.identity();
    tap(&mut rig.server).hang_up = Some(address);
    tap(&mut rig.clients[0]).hang_up = Some(Peer::Server);
    rig.step();
}

#[test]
fn a_transport_that_closes_or_fails_suspends_at_once_until_the_game_brings_another() {
    for fails in [false, true] {
        let (mut rig, second) = on_two_networks([STREAM, OPEN], patient(), ClientConfig::default());
        let (id, mut sent) = (rig.clients[0].id(), 0);
        assert!(!rig.clients[0].needs_transport());
        if fails {
            (tap(&mut rig.server).broken, tap(&mut rig.clients[0]).broken) = (true, true);
            rig.step();
            assert_eq!(rig.server.log.remove(0), Seen::TransportFailed("stream"));
        } else {
            hang_up(&mut rig);
        }
        assert_eq!(rig.server.take_log(), [Seen::ClientSuspended(id)]);
        assert!(rig.clients[0].needs_transport());
        rig.server.send_on(Channel::UNRELIABLE, Recipient::AllClients, &Note(999)).unwrap();
        count(&mut rig, &mut sent, secs(20));
        assert_eq!(rig.server.stats(id).unwrap().dropped_messages, 1);

        let mut unreachable = Tap::new(MemoryNetwork::new().client());
        unreachable.hang_up = Some(Peer::Server);
        rig.clients[0].resume_over(unreachable).unwrap();
        assert!(!rig.clients[0].needs_transport());
        rig.step();
        assert!(rig.clients[0].needs_transport());

        rig.clients[0].resume_over(second.client()).unwrap();
        assert_all_arrive(&mut rig, sent);
        assert_eq!(events(&rig.server), [Seen::ClientResumed(id), Seen::ClientMoved(id)]);
        assert_eq!(events(&rig.clients[0]), [Seen::Suspended, Seen::Resumed]);
    }
}

#[test]
fn a_closed_transport_is_the_reason_when_the_grace_period_ends() {
    for server in [patient(), ServerConfig::default()] {
        let grace_period = server.grace_period;
        let (mut rig, _) = on_two_networks([STREAM, OPEN], server, ClientConfig::default());
        let (id, reason) = (rig.clients[0].id(), DisconnectReason::TransportClosed(String::new()));
        hang_up(&mut rig);
        assert_eq!(rig.run_until(|rig| rig.clients[0].state() == State::Stopped), grace_period);
        assert_eq!(rig.clients[0].disconnect_reason(), Some(&reason));
        assert_eq!(rig.server.log.pop(), Some(Seen::ClientDisconnected(id, reason)));
    }
}

#[test]
fn only_a_client_that_is_in_can_resume() {
    let mut rig = Rig::idle(MemoryNetwork::new(), protocol());
    rig.server.start_host(rig.network.server(), patient(), ClientConfig::default()).unwrap();
    rig.dial(perfect(), ClientConfig::default());
    assert_eq!(rig.clients[0].resume_over(rig.network.client()), Err(ServiceError::NoSession));
    rig.run(secs(1));
    assert_eq!(rig.server.resume_over(rig.network.client()), Err(ServiceError::NoSession));
    rig.clients[0].stop("");
    assert_eq!(rig.clients[0].resume_over(rig.network.client()), Err(ServiceError::NoSession));
}
