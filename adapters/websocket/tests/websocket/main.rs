//! The WebSocket transport, on real loopback sockets.

mod framing;
mod handshake;
#[path = "../../../tcp/tests/tcp/streams.rs"]
mod streams;
mod tls;

use netcore_websocket::{TcpConfig, WebSocketClient, WebSocketConfig, WebSocketServer};
use streams::Loopback;

fn bind() -> WebSocketServer {
    WebSocketServer::bind("127.0.0.1:0").unwrap()
}

fn connect(server: &WebSocketServer) -> WebSocketClient {
    connect_with(server, TcpConfig::default())
}

fn connect_with(server: &WebSocketServer, tcp: TcpConfig) -> WebSocketClient {
    let url = format!("ws://{}/play", server.local_addr());
    WebSocketClient::connect_with(&url, WebSocketConfig::default().with_tcp(tcp)).unwrap()
}

fn loopback() -> Loopback<WebSocketServer, WebSocketClient> {
    Loopback::new(bind, connect_with, WebSocketClient::local_addr)
}

#[test]
fn websocket_conforms() {
    loopback().expect_conformance();
}

#[test]
fn a_backed_up_stream_sheds_unreliable_messages_and_keeps_reliable_ones() {
    loopback().expect_shedding_when_backed_up();
}

#[test]
fn what_is_queued_survives_close_and_drop() {
    loopback().expect_last_words_to_arrive();
}

#[test]
fn a_client_restarts_on_its_port_again_and_again() {
    loopback().expect_restarts_on_one_port();
}

#[test]
fn warm_transports_allocate_nothing() {
    assert_eq!(loopback().allocations_for_1000_datagrams_each_way(), 0);
}
