//! Tickets from the game's back end.

use netcore::connection::{Rejection, Ticket, TicketError, TicketKey};
use netcore::service::{Admission, SecondLogin, TicketPolicy};
use netcore::{ClientConfig, ClientId, DisconnectReason, Seed, ServerConfig, State};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::*;

const ORIGIN_UNIX_S: u64 = 1_800_000_000;
const OLD_KEY: TicketKey = TicketKey::new(1, [1; 32]);
const NEW_KEY: TicketKey = TicketKey::new(2, [2; 32]);

fn policy(keys: &[TicketKey]) -> Option<TicketPolicy> {
    Some(TicketPolicy::new(keys, secs(ORIGIN_UNIX_S)))
}

fn demanding(change: impl FnOnce(&mut ServerConfig)) -> Rig {
    Rig::serving(with(|config: &mut ServerConfig| {
        config.tickets = policy(&[OLD_KEY]);
        change(config);
    }))
}

fn ticket(account: u64, key: &TicketKey) -> Vec<u8> {
    Ticket::new(account, ORIGIN_UNIX_S + 60).seal(key, Seed::insecure(account))
}

fn present(rig: &mut Rig, ticket: Vec<u8>) -> Result<ClientId, DisconnectReason> {
    let index = rig.dial(jittery(), with(|config: &mut ClientConfig| config.ticket = ticket));
    rig.outcome(index)
}

fn refused(error: TicketError) -> Result<ClientId, DisconnectReason> {
    Err(DisconnectReason::Rejected(Rejection::Ticket(error)))
}

#[test]
fn a_good_ticket_tells_the_server_the_account_and_user_data() {
    let mut rig = demanding(|_| {});
    let issued = Ticket::new(42, ORIGIN_UNIX_S + 60).with_user_data(pattern(0, 4000));
    let id = present(&mut rig, issued.seal(&OLD_KEY, Seed::insecure(1))).unwrap();
    assert_eq!(rig.server.client_info(id).unwrap().ticket, Some(issued));
}

#[test]
fn a_config_that_is_logged_gives_no_ticket_away() {
    let mut config = ClientConfig::default();
    (config.ticket, config.join_data) = (vec![177; 4], vec![178; 4]);
    let logged = format!("{config:?}");
    assert!(logged.contains("features") && !logged.contains("177") && !logged.contains("178"));
}

#[test]
fn a_missing_forged_foreign_or_expired_ticket_is_rejected_as_such() {
    let mut rig = demanding(|_| {});
    assert_eq!(present(&mut rig, Vec::new()), refused(TicketError::Missing));
    assert_eq!(
        present(&mut rig, ticket(1, &TicketKey::new(1, [9; 32]))),
        refused(TicketError::Invalid)
    );
    assert_eq!(present(&mut rig, ticket(1, &NEW_KEY)), refused(TicketError::UnknownKey));
    let id = present(&mut rig, ticket(1, &OLD_KEY)).unwrap();
    rig.run(secs(60));
    assert_eq!(present(&mut rig, ticket(2, &OLD_KEY)), refused(TicketError::Expired));
    assert_eq!(Vec::from_iter(rig.server.clients()), [id], "expiry ends no connection");
}

#[test]
fn keys_rotate_on_a_running_server() {
    let mut rig = demanding(|_| {});
    rig.server.set_tickets(policy(&[OLD_KEY, NEW_KEY])).unwrap();
    present(&mut rig, ticket(1, &OLD_KEY)).unwrap();
    present(&mut rig, ticket(2, &NEW_KEY)).unwrap();
    rig.server.set_tickets(policy(&[NEW_KEY])).unwrap();
    assert_eq!(present(&mut rig, ticket(3, &OLD_KEY)), refused(TicketError::UnknownKey));
    assert_eq!(rig.server.clients().count(), 2);
}

#[test]
fn a_second_login_replaces_the_first_even_on_a_full_server() {
    let mut rig = demanding(|config| config.max_clients = 1);
    let first = present(&mut rig, ticket(1, &OLD_KEY)).unwrap();
    let second = present(&mut rig, ticket(1, &OLD_KEY)).unwrap();
    let reason = DisconnectReason::LoggedInElsewhere;
    assert_eq!(rig.clients[0].disconnect_reason(), Some(&reason));
    assert_eq!(
        rig.server.log[2..],
        [Seen::ClientDisconnected(first, reason), Seen::ClientConnected(second)]
    );
}

#[test]
fn a_second_login_that_the_game_refuses_leaves_the_first_alone() {
    let mut rig = demanding(|config| config.admission = Admission::Manual);
    for accepts in [true, false] {
        rig.dial(perfect(), with(|config: &mut ClientConfig| config.ticket = ticket(1, &OLD_KEY)));
        rig.run(secs(1));
        let Some(Seen::JoinRequested(id)) = rig.server.log.pop() else { panic!() };
        if accepts { rig.server.accept(id) } else { rig.server.reject(id, "") }.unwrap();
        rig.run(secs(1));
    }
    assert_eq!(
        Vec::from_iter(rig.clients.iter().map(|client| client.state())),
        [State::Connected, State::Stopped]
    );
}

#[test]
fn a_second_login_can_be_rejected_or_allowed_instead() {
    for (rule, count) in [(SecondLogin::Reject, 1), (SecondLogin::Allow, 2)] {
        let mut rig = demanding(|config| config.second_login = rule);
        present(&mut rig, ticket(1, &OLD_KEY)).unwrap();
        let refusal = present(&mut rig, ticket(1, &OLD_KEY)).err();
        assert_eq!(
            refusal,
            (count == 1).then_some(DisconnectReason::Rejected(Rejection::AlreadyLoggedIn))
        );
        assert_eq!(rig.server.clients().count(), count);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_ticket_opens_as_sealed_and_not_after_any_change(
        account: u64,
        expiry in 1..u64::MAX,
        user_data: Vec<u8>,
        place: prop::sample::Index,
        flip in 1..=255u8,
    ) {
        let issued = Ticket::new(account, expiry).with_user_data(user_data);
        let mut sealed = issued.seal(&OLD_KEY, Seed::insecure(account));
        let open = |sealed: &[u8]| Ticket::open(sealed, &[OLD_KEY, NEW_KEY], secs(0));
        prop_assert_eq!(open(&sealed), Ok(issued));
        let place = place.index(sealed.len());
        prop_assert!(open(&sealed[..place]).is_err());
        sealed[place] ^= flip;
        prop_assert!(open(&sealed).is_err());
    }
}
