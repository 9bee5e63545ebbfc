//! Resume attempts that are copied, changed or repeated.

use netcore::connection::Encryption;
use netcore::transport::{MemoryTransport, Peer};
use netcore::{ClientConfig, Party, Transport};
use netcore_test_support::Dice;

use super::patient;
use crate::rig::*;
use crate::tap::{Tap, drain, tap};

const BOTH: [Encryption; 2] = [Encryption::Required, Encryption::Off];

/// A client on a new address, frozen after this request to resume was lost.
fn about_to_resume(encryption: Encryption) -> (Rig, Vec<u8>) {
    let mut server = patient();
    server.connection.encryption = encryption;
    let mut rig = Rig::serving(server);
    rig.dial(
        perfect(),
        with(|config: &mut ClientConfig| config.connection.encryption = encryption),
    );
    rig.outcome(0).unwrap();
    rig.server.log.clear();
    rig.clients[0].resume_over(Tap::new(rig.network.client())).unwrap();
    rig.step();
    tap(&mut rig.clients[0]).is_muted = true;
    rig.clients[0].flush(rig.now);
    tap(&mut rig.clients[0]).is_muted = false;
    rig.clients[0].frozen = true;
    let request = tap(&mut rig.clients[0]).sent.pop().unwrap();
    assert_eq!(request[0], 6);
    (rig, request)
}

fn ask(rig: &mut Rig, link: &mut MemoryTransport, request: &[u8]) -> Vec<Vec<u8>> {
    link.send(rig.now, Peer::Server, request);
    rig.server.read(rig.now);
    rig.server.flush(rig.now);
    drain(link)
}

fn ask_as_client(rig: &mut Rig, request: &[u8]) -> Vec<Vec<u8>> {
    let spare = rig.network.client();
    let mut link = std::mem::replace(&mut tap(&mut rig.clients[0]).inner, spare);
    let answers = ask(rig, &mut link, request);
    tap(&mut rig.clients[0]).inner = link;
    answers
}

#[track_caller]
fn assert_the_owner_resumes(rig: &mut Rig) {
    rig.clients[0].frozen = false;
    rig.run(secs(1));
    let (id, address) = (rig.clients[0].id(), tap(&mut rig.clients[0]).inner.identity());
    assert_eq!(rig.server.take_log(), [Seen::ClientMoved(id)]);
    assert_eq!(rig.server.client_info(id).unwrap().peer, address);
    assert_eq!(rig.clients[0].is_suspended(Party::Server), Some(false));
}

#[test]
fn a_stolen_attempt_fails_with_the_victims_cookie_and_with_the_thiefs_own() {
    for encryption in BOTH {
        let (mut rig, mut request) = about_to_resume(encryption);
        let mut thief = rig.network.client();
        assert!(ask(&mut rig, &mut thief, &request).is_empty());

        let hello = tap(&mut rig.clients[0]).sent[0].clone();
        let cookie = ask(&mut rig, &mut thief, &hello).remove(0);
        request[9..33].copy_from_slice(&cookie[9..]);
        let refusal = [&[3], &request[1..9], &[43, 0]].concat();
        assert_eq!(ask(&mut rig, &mut thief, &request), [refusal]);
        assert_the_owner_resumes(&mut rig);
        assert!(drain(&mut thief).is_empty());
    }
}

#[test]
fn no_change_to_an_attempt_is_accepted_and_no_answer_is_longer() {
    for encryption in BOTH {
        let (mut rig, request) = about_to_resume(encryption);
        let mut dice = Dice::new(1);
        let flips = (0..104 * 8).map(|bit| (bit / 8, 1 << (bit % 8), request.len()));
        let cuts = (0..request.len()).map(|length| (0, 0, length));
        let others = (0..500).map(|_| (dice.below(104), 1 + dice.below(255) as u8, request.len()));
        for (index, change, length) in flips.chain(cuts).chain(others) {
            let mut changed = request.clone();
            changed[index] ^= change;
            // With the kind of a connect it is one, and asks for a session of its own.
            if changed[0] != 4 {
                let answers = ask_as_client(&mut rig, &changed[..length]);
                assert!(answers.iter().all(|answer| answer[0] == 3 && answer.len() <= length));
            }
        }
        let answers = ask_as_client(&mut rig, &request);
        assert!(
            matches!(&answers[..], [accept] if accept[0] == 5 && accept.len() <= request.len())
        );
        assert_the_owner_resumes(&mut rig);
    }
}

#[test]
fn a_replayed_attempt_draws_nothing_even_from_its_own_address() {
    for encryption in BOTH {
        let (mut rig, request) = about_to_resume(encryption);
        assert_the_owner_resumes(&mut rig);
        let Tap { sent, inner, .. } = tap(&mut rig.clients[0]);
        let (recording, address) = (sent.clone(), inner.identity());
        rig.clients[0].resume_over(Tap::new(rig.network.client())).unwrap();
        assert_the_owner_resumes(&mut rig);

        let mut replayer = rig.network.client_at(address);
        assert!(recording.contains(&request));
        for datagram in recording.iter().filter(|datagram| datagram[0] != 1) {
            assert!(ask(&mut rig, &mut replayer, datagram).is_empty());
        }
        rig.run(secs(1));
        assert!(rig.server.log.is_empty() && drain(&mut replayer).is_empty());
    }
}

#[test]
fn a_new_address_gets_no_traffic_until_it_has_used_its_keys() {
    for encryption in BOTH {
        let (mut rig, request) = about_to_resume(encryption);
        assert_eq!(ask_as_client(&mut rig, &request).len(), 1);
        rig.run_with(secs(2), |rig| rig.server.broadcast_to_clients(&Note(0)).unwrap());
        assert!(drain(&mut tap(&mut rig.clients[0]).inner).is_empty());
        assert_eq!(rig.server.log, []);
    }
}

#[test]
fn a_client_takes_no_changed_accept() {
    for encryption in BOTH {
        let (mut rig, request) = about_to_resume(encryption);
        let accept = ask_as_client(&mut rig, &request).remove(0);
        let forged = &mut tap(&mut rig.clients[0]).forged;
        for bit in 8..accept.len() * 8 {
            forged.extend([accept.clone(), accept[..bit / 8].to_vec()]);
            let changed = forged.len() - 2;
            forged[changed][bit / 8] ^= 1 << (bit % 8);
        }
        rig.clients[0].read(rig.now);
        rig.clients[0].flush(rig.now + ms(100));
        let sent = &tap(&mut rig.clients[0]).sent;
        assert!(
            sent.iter().all(|datagram| datagram[0] != 0),
            "it has no keys to send packets with"
        );
        assert_the_owner_resumes(&mut rig);
    }
}

#[test]
fn a_refusal_cannot_end_a_connection_that_has_not_timed_out() {
    let mut rig = Rig::serving(patient());
    rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
    rig.outcome(0).unwrap();
    rig.server.frozen = true;
    rig.run(secs(2));
    let link = tap(&mut rig.clients[0]);
    let hellos = Vec::from_iter(link.sent.iter().filter(|datagram| datagram[0] == 1));
    assert_ne!(hellos.first(), hellos.last(), "it is trying to resume");
    link.forged.push([&[3], &hellos[hellos.len() - 1][10..18], &[43, 0]].concat());
    rig.run(secs(1));
    rig.server.frozen = false;
    rig.server.broadcast_to_clients(&Note(0)).unwrap();
    rig.run(secs(1));
    assert_eq!(rig.clients[0].log[2..], [Seen::Note(Party::Server, 0)]);
}
