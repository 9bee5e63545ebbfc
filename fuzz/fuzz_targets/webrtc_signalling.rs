//! Reads HTTP messages, offers and answers.
//!
//! It takes the adapter's two parsers by path, as building all of `rtc` here would cost minutes.

#![no_main]

#[path = "../../adapters/webrtc/src/signalling/http.rs"]
mod http;
#[path = "../../adapters/webrtc/src/sdp.rs"]
mod sdp;

use http::{MAX_BODY_BYTES, MAX_HEAD_BYTES, parse_request, parse_response};
use sdp::Sdp;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);

    // Seconds of fuzzing never build a whole description, so the input also edits valid messages.
    let [low, high, cut, insert @ ..] = bytes else { return };
    let offer = Sdp {
        mid: "0".into(),
        user: "user".into(),
        password: "p".repeat(22),
        fingerprint: ["0A"; 32].join(":"),
        server: None,
    };
    let answer = Sdp { server: Some(([127, 0, 0, 1], 7777).into()), ..offer.clone() }.to_string();
    let request = http::write_request("localhost", &offer.to_string());
    let response = http::write_response(Ok(&answer), Some("*"));
    for valid in [offer.to_string(), answer, request, response] {
        let mut edited = valid.into_bytes();
        let start = usize::from(u16::from_le_bytes([*low, *high])) % edited.len();
        let end = edited.len().min(start + usize::from(*cut));
        edited.splice(start..end, insert.iter().copied());
        check(&edited);
    }
});

/// Whatever is accepted must read the same once it is written again.
fn check(bytes: &[u8]) {
    let may_be_partial = bytes.len() < MAX_HEAD_BYTES + MAX_BODY_BYTES;
    match parse_request(bytes) {
        Ok(Some(http::Request { offer: Some(offer), .. })) => {
            let again = http::write_request("localhost", offer);
            assert_eq!(parse_request(again.as_bytes()).unwrap().unwrap().offer, Some(offer));
        }
        outcome => assert!(outcome != Ok(None) || may_be_partial),
    }
    match parse_response(bytes) {
        Ok(Some(http::Response { body, .. })) => {
            let again = http::write_response(Ok(body), None);
            assert_eq!(parse_response(again.as_bytes()).unwrap().unwrap().body, body);
        }
        outcome => assert!(outcome != Ok(None) || may_be_partial),
    }

    let Ok(text) = str::from_utf8(bytes) else { return };
    if let Ok(offer) = Sdp::parse_offer(text) {
        assert_eq!(offer.to_string().lines().count(), 14, "a field has added a line");
        assert_eq!(Sdp::parse_offer(&offer.to_string()), Ok(offer));
    }
    if let Ok((answer, server)) = Sdp::parse_answer(text) {
        assert_eq!(Sdp::parse_answer(&answer.to_string()), Ok((answer, server)));
    }
}
