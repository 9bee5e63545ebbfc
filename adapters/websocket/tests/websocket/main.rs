//! The WebSocket transport, on real loopback sockets.

mod framing;
mod handshake;
#[path = "../../../tcp/tests/tcp/streams.rs"]
mod streams;
mod tls;

use netcore_websocket::{WebSocketClient, WebSocketServer};
use streams::Loopback;

fn bind() -> WebSocketServer {
    WebSocketServer::bind("127.0.0.1:0").unwrap()
}

fn connect(server: &WebSocketServer) -> WebSocketClient {
    WebSocketClient::connect(&format!("ws://{}/play", server.local_addr())).unwrap()
}

#[test]
fn websocket_conforms() {
    Loopback::new(bind, connect).expect_conformance();
}

#[test]
fn a_backed_up_stream_sheds_unreliable_messages_and_keeps_reliable_ones() {
    Loopback::new(bind, connect).expect_shedding_when_backed_up();
}

#[test]
fn what_is_queued_survives_close_and_drop() {
    Loopback::new(bind, connect).expect_last_words_to_arrive();
}

#[test]
fn warm_transports_allocate_nothing() {
    assert_eq!(Loopback::new(bind, connect).allocations_for_1000_datagrams_each_way(), 0);
}
