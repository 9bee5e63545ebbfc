//! The TCP transport, on real loopback sockets.

mod framing;
mod limits;
mod streams;
mod traffic;

use netcore_tcp::{TcpClient, TcpServer};
use streams::Loopback;

fn loopback() -> Loopback<TcpServer, TcpClient> {
    Loopback::new(
        || TcpServer::bind("127.0.0.1:0").unwrap(),
        |server, config| TcpClient::connect_with(server.local_addr(), config).unwrap(),
        TcpClient::local_addr,
    )
}

#[test]
fn tcp_conforms() {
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
