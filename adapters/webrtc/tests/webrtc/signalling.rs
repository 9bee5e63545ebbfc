//! The built-in HTTP server and client.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use netcore::transport::Peer;
use netcore_webrtc::WebRtcClient;

use crate::rig::{End, Rig, Seen, config, field, new_offer};

pub(crate) fn post(headers: &str, body: &str) -> String {
    format!("POST / HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

pub(crate) fn dial(rig: &Rig) -> TcpStream {
    let stream = TcpStream::connect(rig.address()).unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

/// All that the server sends until it closes.
pub(crate) fn response(rig: &mut Rig, mut stream: &TcpStream) -> String {
    stream.set_nonblocking(true).unwrap();
    let mut bytes = Vec::new();
    rig.until(|_| {
        !stream.read_to_end(&mut bytes).is_err_and(|e| e.kind() == ErrorKind::WouldBlock)
    });
    String::from_utf8(bytes).unwrap()
}

pub(crate) fn ask(rig: &mut Rig, request: impl AsRef<[u8]>) -> String {
    let mut stream = dial(rig);
    stream.write_all(request.as_ref()).unwrap();
    response(rig, &stream)
}

pub(crate) fn status(response: &str) -> &str {
    &field(response, "HTTP/1.1 ")[..3]
}

#[test]
fn a_request_beyond_a_size_limit_is_refused() {
    let (mut rig, offer) = (Rig::new(config()), new_offer());
    let padded = |bytes: usize| format!("{offer}{}", "x".repeat(bytes - offer.len()));
    assert_eq!(status(&ask(&mut rig, post("", &padded(16 << 10)))), "200");
    assert_eq!(status(&ask(&mut rig, post("", &padded(40 << 10)))), "413");
    let cookie = format!("Cookie: {}\r\n", "x".repeat(8 << 10));
    assert_eq!(status(&ask(&mut rig, post(&cookie, &offer))), "431");
    assert_eq!(status(&ask(&mut rig, post(&"A: b\r\n".repeat(64), &offer))), "431");
    assert_eq!(rig.server.transport.counters().refused_requests, 3);
    assert_eq!(rig.server.transport.peer_count(), 1);
}

#[test]
fn only_allowed_origins_are_answered() {
    const ALLOW: &str = "Access-Control-Allow-Origin: ";
    let (ours, theirs) = ("Origin: https://game.example\r\n", "Origin: https://other.example\r\n");
    let offer = new_offer();
    assert_eq!(field(&ask(&mut Rig::new(config()), post(theirs, &offer)), ALLOW), "*");

    let mut rig = Rig::new(config().with_allowed_origins(["https://game.example"]));
    for request in [format!("OPTIONS / HTTP/1.1\r\n{ours}\r\n"), post(ours, &offer)] {
        let response = ask(&mut rig, request);
        assert_eq!((status(&response), field(&response, ALLOW)), ("200", "https://game.example"));
    }
    let refused = ask(&mut rig, post(theirs, &offer));
    assert!(status(&refused) == "403" && !refused.contains(ALLOW), "{refused}");
    assert_eq!(rig.server.transport.peer_count(), 1);
    rig.join();
}

#[test]
fn a_source_gets_a_burst_and_then_one_request_per_interval() {
    let minute = Duration::from_secs(60);
    let (mut rig, request) =
        (Rig::new(config().with_request_rate(3, minute)), post("", &new_offer()));
    for expected in [&["200", "200", "200", "429"][..], &["200", "429"]] {
        for &code in expected {
            assert_eq!(status(&ask(&mut rig, &request)), code);
        }
        rig.skip(minute);
    }
}

#[test]
fn stalled_connections_are_capped_and_time_out() {
    let timeout = Duration::from_secs(100);
    let mut rig = Rig::new(config().with_max_requests(2).with_request_timeout(timeout));
    let [first, second, mut waiting] = [(); 3].map(|()| dial(&rig));
    waiting.write_all(post("", &new_offer()).as_bytes()).unwrap();
    rig.until(|rig| rig.now.since_origin() > Duration::from_millis(100));
    assert_eq!(rig.server.transport.counters().answered_offers, 0);

    rig.skip(timeout);
    assert_eq!(response(&mut rig, &first) + &response(&mut rig, &second), "");
    assert_eq!(status(&response(&mut rig, &waiting)), "200");
    assert_eq!(rig.server.transport.counters().refused_requests, 2);
}

#[test]
fn a_client_moves_on_from_a_closed_port_and_reports_when_none_is_left() {
    let mut rig = Rig::new(config());
    // Nobody else can listen on a port that one of our connections holds.
    let holder = dial(&rig);
    let closed = holder.local_addr().unwrap();
    rig.admit(WebRtcClient::connect(&[closed, rig.address()][..]).unwrap());
    assert_eq!(rig.fate_of(WebRtcClient::connect(closed).unwrap()), Seen::Closed(Peer::Server));
    assert!(rig.now.since_origin() < Duration::from_secs(15));
}

#[test]
fn a_client_gives_up_on_a_server_that_says_nothing() {
    let (mut rig, mute) = (Rig::new(config()), TcpListener::bind("127.0.0.1:0").unwrap());
    rig.clients.push(End::new(WebRtcClient::connect(mute.local_addr().unwrap()).unwrap()));
    rig.frame();
    rig.skip(Duration::from_secs(14));
    assert_eq!(rig.clients[0].seen, []);
    rig.skip(Duration::from_secs(1));
    assert_eq!(rig.clients[0].seen, [Seen::Closed(Peer::Server)]);
}

#[test]
fn a_client_says_what_is_wrong_with_a_response() {
    for (response, complaint) in [
        ("SSH-2.0\r\n", "it is not HTTP/1"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\n", "the body is over 16 KiB"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>", "it is not SDP"),
        ("HTTP/1.1 404 Gone\r\nContent-Length: 6\r\n\r\nno\nend", "status 404: no"),
    ] {
        let (mut rig, mock) = (Rig::new(config()), TcpListener::bind("127.0.0.1:0").unwrap());
        rig.clients.push(End::new(WebRtcClient::connect(mock.local_addr().unwrap()).unwrap()));
        rig.frame();
        let (mut stream, _) = mock.accept().unwrap();
        stream.write_all(response.as_bytes()).unwrap();
        let fate = rig.next_at_client(0);
        assert!(matches!(&fate, Seen::Error(text) if text.ends_with(complaint)), "{fate:?}");
    }
}
