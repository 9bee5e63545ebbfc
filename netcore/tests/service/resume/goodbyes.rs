//! Kicks, redirects and stops that meet a client which is away.

use netcore::service::Redirect;
use netcore::{DisconnectReason, ServerConfig, State};

use super::{change_address, dead, patient, suspended};
use crate::rig::*;

#[test]
fn a_client_that_was_kicked_or_sent_on_while_away_hears_it_all_when_it_is_back() {
    for redirect in [None, Some(Redirect::new("elsewhere"))] {
        let mut rig = suspended();
        let id = rig.clients[0].id();
        rig.server.send_to_client(id, &Note(1)).unwrap();
        let reason = match &redirect {
            Some(to) => rig.server.redirect(id, to).map(|()| DisconnectReason::Redirected).ok(),
            None => rig.server.kick(id, "").map(|()| DisconnectReason::Kicked(String::new())).ok(),
        };
        rig.run(secs(20));
        change_address(&mut rig);
        rig.clients[0].link().set_conditions(distant());
        rig.run(secs(2));
        assert_eq!(rig.server.log, [Seen::ClientDisconnected(id, reason.clone().unwrap())]);
        assert_eq!(rig.clients[0].notes(), [1]);
        assert_eq!(rig.clients[0].disconnect_reason(), reason.as_ref());
        assert_eq!(rig.clients[0].redirection(), redirect.as_ref());
    }
}

#[test]
fn neither_side_waits_for_a_suspended_peer_when_it_stops() {
    let mut rig = suspended();
    rig.server.broadcast_to_clients(&Note(0)).unwrap();
    rig.clients[0].send_to_server(&Note(0)).unwrap();
    rig.server.stop("");
    rig.clients[0].stop("");
    assert_eq!([rig.server.state(), rig.clients[0].state()], [State::Stopped; 2]);
}

/// Sends the one client on, after a last message, and drains the server.
fn send_on(rig: &mut Rig) {
    let id = rig.clients[0].id();
    rig.server.send_to_client(id, &Note(1)).unwrap();
    rig.server.redirect(id, &Redirect::new("elsewhere")).unwrap();
    rig.server.drain("", secs(600)).unwrap();
}

#[track_caller]
fn assert_is_sent_on(rig: &mut Rig) {
    let id = rig.clients[0].id();
    rig.run(secs(3));
    assert_eq!(rig.clients[0].notes(), [1]);
    assert_eq!(rig.clients[0].disconnect_reason(), Some(&DisconnectReason::Redirected));
    assert_eq!(rig.clients[0].redirection(), Some(&Redirect::new("elsewhere")));
    let ended = Seen::ClientDisconnected(id, DisconnectReason::Redirected);
    assert_eq!(rig.server.log, [ended, Seen::Stopped(netcore::Side::Server)]);
}

#[test]
fn a_draining_server_sends_on_a_client_whose_address_has_just_changed() {
    let mut rig = Rig::serving(ServerConfig::default()).joined(distant());
    change_address(&mut rig);
    send_on(&mut rig);
    assert_is_sent_on(&mut rig);
}

#[test]
fn a_client_that_is_sent_on_as_an_outage_begins_has_its_grace_period() {
    let mut rig = Rig::serving(patient()).joined(distant());
    rig.clients[0].link().set_conditions(dead());
    send_on(&mut rig);
    rig.run(secs(25));
    rig.clients[0].link().set_conditions(distant());
    assert_is_sent_on(&mut rig);
}

#[test]
fn a_goodbye_has_one_grace_period_and_none_in_a_stop() {
    let mut rig = Rig::serving(patient()).joined(distant());
    rig.clients[0].link().set_conditions(dead());
    rig.server.broadcast_to_clients(&Blob(&pattern(0, 1 << 20))).unwrap();
    send_on(&mut rig);
    rig.run(secs(15));
    rig.clients[0].link().set_conditions(distant());
    rig.run_until(|rig| rig.clients[0].log.contains(&Seen::Resumed));
    rig.run(ms(200));
    rig.clients[0].link().set_conditions(dead());
    assert!(rig.run_until(|rig| rig.server.state() == State::Stopped) < secs(11));

    let mut rig = Rig::serving(patient()).joined(distant());
    rig.clients[0].link().set_conditions(dead());
    rig.server.broadcast_to_clients(&Note(0)).unwrap();
    rig.server.stop("");
    assert!(rig.run_until(|rig| rig.server.state() == State::Stopped) < secs(11));
}
