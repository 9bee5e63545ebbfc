//! Clients that change their address, go away for a while, or come back on another transport.

mod goodbyes;
mod theft;
mod transports;

use std::time::Duration;

use netcore::connection::{Rejection, Ticket, TicketKey};
use netcore::service::{SecondLogin, TicketPolicy};
use netcore::transport::LinkConditions;
use netcore::{
    Channel, ClientConfig, DisconnectReason, Party, Recipient, Seed, ServerConfig, Side,
};
use netcore_test_support::{Dice, live_bytes};

use crate::rig::*;

const GRACE: Duration = secs(30);

pub(crate) fn patient() -> ServerConfig {
    with(|config: &mut ServerConfig| config.grace_period = GRACE)
}

fn dead() -> LinkConditions {
    perfect().with_loss(1.0)
}

/// As a router does when it forgets a mapping: neither side is told.
fn change_address(rig: &mut Rig) {
    *rig.clients[0].link().inner_mut() = rig.network.client();
}

/// Has both sides send the next number in each tick.
fn count(rig: &mut Rig, next: &mut u32, duration: Duration) {
    rig.run_with(duration, |rig| {
        rig.server.broadcast_to_clients(&Note(*next)).unwrap();
        rig.clients[0].send_to_server(&Note(*next)).unwrap();
        *next += 1;
    });
}

#[track_caller]
fn assert_all_arrive(rig: &mut Rig, sent: u32) {
    rig.run(secs(8));
    assert_eq!(rig.server.notes(), Vec::from_iter(0..sent));
    assert_eq!(rig.clients[0].notes(), Vec::from_iter(0..sent));
}

fn events(node: &Node) -> Vec<Seen> {
    let is_event = |seen: &&Seen| !matches!(seen, Seen::Note(..) | Seen::Blob(_));
    node.log.iter().filter(is_event).cloned().collect()
}

/// One client, whose link has been dead until both sides suspended it.
fn suspended() -> Rig {
    let mut rig = Rig::serving(patient()).joined(distant());
    rig.clients[0].link().set_conditions(dead());
    rig.run(secs(11));
    assert_eq!(rig.server.take_log(), [Seen::ClientSuspended(rig.clients[0].id())]);
    assert_eq!(rig.clients[0].take_log(), [Seen::Suspended]);
    rig
}

#[test]
fn a_change_of_address_needs_no_grace_period_and_loses_nothing() {
    for seed in 0..8 {
        let mut rig = Rig::serving(ServerConfig::default());
        rig.seed = seed * 10;
        let (mut rig, mut sent) = (rig.joined(awful()), 0);
        let id = rig.clients[0].id();
        count(&mut rig, &mut sent, secs(1));
        rig.server.send_to_client(id, &Blob(&pattern(0, 100_000))).unwrap();
        count(&mut rig, &mut sent, ms(200));
        change_address(&mut rig);
        count(&mut rig, &mut sent, secs(15));

        assert_all_arrive(&mut rig, sent);
        assert_eq!(rig.clients[0].blobs(), [pattern(0, 100_000)]);
        assert_eq!(events(&rig.server), [Seen::ClientMoved(id)]);
        assert_eq!(events(&rig.clients[0]), []);
        let address = rig.clients[0].link().inner().identity();
        assert_eq!(rig.server.client_info(id).unwrap().peer, address);
    }
}

#[test]
fn a_change_of_address_costs_a_second_and_three_round_trips() {
    let mut rig = Rig::connected(distant());
    rig.run(secs(2));
    change_address(&mut rig);
    rig.clients[0].send_to_server(&Note(0)).unwrap();
    let took = rig.run_until(|rig| !rig.server.notes().is_empty());
    assert!((secs(1)..ms(1600)).contains(&took), "{took:?}");
}

#[test]
fn a_client_that_is_away_for_less_than_the_grace_period_is_suspended_and_loses_nothing() {
    for (moves, link) in [(false, distant()), (true, distant()), (false, awful()), (true, awful())]
    {
        let (mut rig, mut sent) = (Rig::serving(patient()).joined(link), 0);
        let id = rig.clients[0].id();
        count(&mut rig, &mut sent, secs(1));
        rig.clients[0].link().set_conditions(dead());
        count(&mut rig, &mut sent, secs(30));
        assert_eq!(rig.server.is_suspended(id), Some(true));
        assert_eq!(rig.clients[0].is_suspended(Party::Server), Some(true));
        assert_eq!(rig.server.send_budget_bytes(id), Some(0));
        assert_eq!(Vec::from_iter(rig.server.clients()), [id]);

        rig.clients[0].link().set_conditions(link);
        if moves {
            change_address(&mut rig);
        }
        count(&mut rig, &mut sent, secs(30));
        assert_all_arrive(&mut rig, sent);
        let expected = [Seen::ClientSuspended(id), Seen::ClientResumed(id), Seen::ClientMoved(id)];
        assert_eq!(events(&rig.server), expected[..2 + usize::from(moves)]);
        assert_eq!(events(&rig.clients[0]), [Seen::Suspended, Seen::Resumed]);
        assert_eq!((rig.clients[0].id(), rig.server.is_suspended(id)), (id, Some(false)));
    }
}

#[test]
fn a_program_that_was_frozen_resumes_with_a_true_round_trip() {
    let mut rig = Rig::serving(patient()).joined(distant());
    let id = rig.clients[0].id();
    rig.run(secs(2));
    rig.clients[0].frozen = true;
    rig.run(secs(30));
    rig.clients[0].frozen = false;
    rig.run_until(|rig| rig.server.log.contains(&Seen::ClientResumed(id)));
    rig.run(ms(500));
    let round_trip = rig.server.stats(id).unwrap().round_trip;
    assert!((ms(100)..ms(140)).contains(&round_trip), "{round_trip:?}");
}

#[test]
fn a_suspended_client_is_sent_nothing_and_nothing_stale_later() {
    let mut rig = suspended();
    let id = rig.clients[0].id();
    let sent_before = rig.server.stats(id).unwrap().sent;
    rig.run_with(secs(5), |rig| {
        rig.server.send_on(Channel::UNRELIABLE, Recipient::AllClients, &Note(0)).unwrap();
    });
    rig.server.send_to_client(id, &Note(1)).unwrap();
    rig.run(secs(1));
    assert_eq!(rig.server.stats(id).unwrap().sent, sent_before);
    rig.clients[0].link().set_conditions(distant());
    rig.run(secs(2));
    assert_eq!(rig.clients[0].log, [Seen::Resumed, Seen::Note(Party::Server, 1)]);
}

#[test]
fn a_link_that_works_one_way_resumes_nothing() {
    let mut rig = suspended();
    rig.clients[0].link().set_outgoing(distant());
    rig.clients[0].send_to_server(&Note(0)).unwrap();
    rig.run(secs(10));
    assert_eq!((rig.server.take_log(), rig.clients[0].take_log()), (vec![], vec![]));
}

#[test]
fn a_client_that_stays_away_ends_once_when_its_grace_period_does_and_its_memory_is_freed() {
    let mut rig = Rig::serving(patient());
    let vanish = |rig: &mut Rig| {
        rig.dial(perfect(), ClientConfig::default());
        let id = rig.outcome(0).unwrap();
        rig.server.log.clear();
        rig.clients[0].log.clear();
        rig.clients[0].link().set_conditions(dead());
        rig.server.send_to_client(id, &Blob(&pattern(0, 1 << 20))).unwrap();
        let took = rig.run_until(|rig| rig.server.clients().count() == 0);
        assert!((ms(39_700)..=secs(40)).contains(&took), "{took:?}");
        rig.run(ms(300));

        let reason = DisconnectReason::TimedOut;
        let ended = [Seen::ClientSuspended(id), Seen::ClientDisconnected(id, reason.clone())];
        assert_eq!(rig.server.take_log(), ended);
        let ended = [Seen::Suspended, Seen::Disconnected(reason), Seen::Stopped(Side::Client)];
        assert_eq!(rig.clients.remove(0).log, ended);
    };
    vanish(&mut rig);
    let before = live_bytes();
    vanish(&mut rig);
    assert_eq!(live_bytes(), before);
}

#[test]
fn a_client_that_comes_back_too_late_is_told_so() {
    let mut rig = Rig::serving(patient()).joined(distant());
    rig.clients[0].link().set_conditions(dead());
    rig.run(secs(1));
    rig.clients[0].frozen = true;
    rig.run(secs(60));
    rig.clients[0].frozen = false;
    rig.clients[0].link().set_conditions(distant());
    // The server's goodbye went to the old one.
    change_address(&mut rig);
    rig.run(secs(1));
    let reason = DisconnectReason::Rejected(Rejection::UnknownSession);
    assert_eq!(rig.clients[0].log[..2], [Seen::Suspended, Seen::Disconnected(reason)]);
}

#[test]
fn a_suspended_client_keeps_its_place_from_strangers_but_not_from_its_own_account() {
    let key = TicketKey::new(1, [7; 32]);
    let mut config = patient();
    (config.max_clients, config.second_login) = (1, SecondLogin::Reject);
    config.tickets = Some(TicketPolicy::new([key.clone()], secs(0)));
    let mut rig = Rig::serving(config);
    let log_in = |rig: &mut Rig, account| {
        let ticket = Ticket::new(account, 1000).seal(&key, Seed::insecure(account));
        let index = rig.dial(perfect(), with(|config: &mut ClientConfig| config.ticket = ticket));
        rig.outcome(index)
    };
    let first = log_in(&mut rig, 1).unwrap();
    rig.clients[0].frozen = true;
    rig.run(secs(11));
    assert_eq!(log_in(&mut rig, 2), Err(DisconnectReason::Rejected(Rejection::Full)));
    let second = log_in(&mut rig, 1).unwrap();
    let ended = Seen::ClientDisconnected(first, DisconnectReason::LoggedInElsewhere);
    assert_eq!(rig.server.log[3..], [ended, Seen::ClientConnected(second)]);
}

#[test]
fn a_closed_and_full_server_takes_its_own_clients_back() {
    let mut config = patient();
    config.max_clients = 1;
    let mut rig = Rig::serving(config).joined(distant());
    rig.server.drain("", secs(60)).unwrap();
    change_address(&mut rig);
    rig.run(secs(3));
    assert_eq!(rig.server.log, [Seen::ClientMoved(rig.clients[0].id())]);
}

#[test]
fn any_outages_and_moves_deliver_every_message_in_order_and_none_while_suspended() {
    for seed in 0..24 {
        let mut rig = Rig::serving(with(|config: &mut ServerConfig| {
            (config.connection.timeout, config.grace_period) = (secs(2), secs(600));
        }));
        rig.seed = seed * 10;
        rig.dial(jittery(), with(|config: &mut ClientConfig| config.connection.timeout = secs(3)));
        let (mut dice, mut sent, id) = (Dice::new(seed), 0, rig.outcome(0).unwrap());
        for _ in 0..20 {
            let link = dice.pick(&[jittery(), awful(), dead()]);
            match dice.below(6) {
                0 => change_address(&mut rig),
                1 => rig.clients[0].link().set_incoming(link),
                2 => rig.clients[0].link().set_outgoing(link),
                3 => rig.clients[0].frozen = dice.chance(0.5),
                4 => {
                    let link = netcore::transport::Simulated::new(rig.network.client(), link, seed);
                    rig.clients[0].resume_over(link).unwrap();
                }
                _ => rig.clients[0].link().set_conditions(link),
            }
            count(&mut rig, &mut sent, ms(dice.pick(&[10, 150, 1300, 4000])));
        }
        rig.clients[0].frozen = false;
        rig.clients[0].link().set_conditions(jittery());
        assert_all_arrive(&mut rig, sent);
        assert_eq!(Vec::from_iter(rig.server.clients()), [id], "seed {seed}");

        for node in [&rig.server, &rig.clients[0]] {
            let mut is_away = false;
            for seen in &node.log {
                let resumes = matches!(seen, Seen::Resumed | Seen::ClientResumed(_));
                assert_eq!(is_away, resumes, "seed {seed}: {seen:?}");
                is_away = matches!(seen, Seen::Suspended | Seen::ClientSuspended(_));
            }
            assert!(!is_away, "seed {seed}");
        }
    }
}
