//! The vectors and properties of `protocol/webrtc.md`.

use std::cell::RefCell;
use std::io::Write;
use std::time::Duration;

use netcore_webrtc::{WebRtcClient, WebRtcError};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::Value;

use crate::rig::{Rig, config, field, new_offer};
use crate::signalling::{ask, dial, post, response, status};

fn vectors() -> Value {
    serde_json::from_str(include_str!("../../../../protocol/vectors/webrtc.json")).unwrap()
}

/// A text is a list of lines, each of which ends in CR LF.
fn text(lines: &Value) -> String {
    lines.as_array().unwrap().iter().map(|line| format!("{}\r\n", line.as_str().unwrap())).collect()
}

fn cases(list: &Value) -> impl Iterator<Item = impl Fn(&str) -> String> {
    assert!(!list.as_array().unwrap().is_empty());
    let cases = list.as_array().unwrap().iter();
    cases.map(|case| move |key: &str| case[key].as_str().unwrap().to_owned())
}

/// Puts the random values of `model` in place of those in `text`.
fn with_secrets_of(model: &str, text: &str) -> String {
    let prefixes = ["a=ice-ufrag:", "a=ice-pwd:", "a=fingerprint:"];
    prefixes.iter().fold(text.to_owned(), |text, prefix| {
        assert_eq!(field(&text, prefix).len(), field(model, prefix).len());
        text.replace(field(&text, prefix), field(model, prefix))
    })
}

fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn the_offer_and_the_response_match_their_vectors() {
    let vectors = vectors();
    let (offer, answer) = (text(&vectors["offer"]), text(&vectors["answer"]));
    assert_eq!(with_secrets_of(&offer, &new_offer()), offer);

    let mut rig = Rig::new(config().with_public_address("127.0.0.1:7777".parse().unwrap()));
    for offer in [offer, text(&vectors["browser_offer"])] {
        let response = with_secrets_of(&answer, &ask(&mut rig, post("", &offer)));
        assert_eq!(response, text(&vectors["response_head"]) + &answer);
    }
}

#[test]
fn each_invalid_vector_is_refused_for_its_reason() {
    let (vectors, mut rig) = (vectors(), Rig::new(config()));
    for case in cases(&vectors["invalid_offers"]) {
        let offer = text(&vectors["offer"]).replace(&case("replace"), &case("with"));
        let response = ask(&mut rig, post("", &offer));
        assert!(status(&response) == "400" && response.contains(&case("names")), "{response}");
    }
    for case in cases(&vectors["invalid_answers"]) {
        let answer = text(&vectors["answer"]).replace(&case("replace"), &case("with"));
        let error = WebRtcClient::offer(config()).unwrap().0.accept_answer(&answer).unwrap_err();
        assert!(error.to_string().contains(&case("names")), "{error}");
    }
    for case in cases(&vectors["invalid_requests"]) {
        assert_eq!(status(&ask(&mut rig, case("text"))), case("status"), "{}", case("text"));
    }
    assert_eq!(rig.server.transport.peer_count(), 0);
}

#[test]
fn a_damaged_offer_is_refused_or_gets_an_answer_that_a_client_takes() {
    let (offer, rig) = (text(&vectors()["browser_offer"]), RefCell::new(Rig::new(config())));
    let edits = prop::collection::vec((any::<Index>(), 0..8_usize, "[ -~\r\né]{0,6}"), 1..4);
    let outcome = runner(200).run(&edits, |edits| {
        let mut letters: Vec<char> = offer.chars().collect();
        for (at, cut, insert) in edits {
            let at = at.index(letters.len() - cut);
            letters.splice(at..at + cut, insert.chars());
        }
        match rig.borrow_mut().server.transport.answer(&String::from_iter(letters)) {
            Ok(answer) => WebRtcClient::offer(config())?.0.accept_answer(&answer)?,
            Err(error) => prop_assert!(matches!(error, WebRtcError::Description(_)), "{error}"),
        }
        Ok(())
    });
    outcome.unwrap();
    assert!((20..180).contains(&rig.borrow().server.transport.peer_count()));
}

#[test]
fn a_request_is_answered_however_it_is_cut_up() {
    let rig = RefCell::new(Rig::new(config().with_request_rate(0, Duration::ZERO)));
    let request = post("Origin: null\r\n", &new_offer());
    let outcome = runner(100).run(&prop::collection::btree_set(1..request.len(), 0..8), |cuts| {
        let rig = &mut *rig.borrow_mut();
        let (mut stream, mut start) = (dial(rig), 0);
        for end in cuts.into_iter().chain([request.len()]) {
            stream.write_all(&request.as_bytes()[start..end])?;
            start = end;
            rig.frame();
        }
        let response = response(rig, &stream);
        prop_assert_eq!(status(&response), "200");
        Ok(())
    });
    outcome.unwrap();
}
