//! IP versions, names, reply addresses and errors.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use netcore::transport::{Peer, Transport};
use netcore_udp::{UdpClient, UdpConfig, UdpError, UdpServer};

use crate::{NOW, closed_port, expect, pair, round_trip, send_now};

#[test]
fn both_ip_versions_and_a_host_name_work() {
    for address in ["127.0.0.1:0", "[::1]:0"] {
        let mut server = UdpServer::bind(address).unwrap();
        let mut client = UdpClient::connect(server.local_addr()).unwrap();
        assert_eq!(round_trip(&mut server, &mut client), Peer::Address(client.local_addr()));
    }
    let mut server = UdpServer::bind("localhost:0").unwrap();
    let mut client =
        UdpClient::connect(format!("localhost:{}", server.local_addr().port())).unwrap();
    round_trip(&mut server, &mut client);
}

#[test]
fn a_dual_stack_server_sees_each_client_in_its_own_ip_version() {
    let mut server =
        UdpServer::bind_with("[::]:0", UdpConfig::default().with_dual_stack(true)).unwrap();
    let port = server.local_addr().port();
    for address in
        [SocketAddr::from((Ipv4Addr::LOCALHOST, port)), (Ipv6Addr::LOCALHOST, port).into()]
    {
        let mut client = UdpClient::connect(address).unwrap();
        assert_eq!(round_trip(&mut server, &mut client), Peer::Address(client.local_addr()));
    }
}

#[test]
fn a_client_reaches_a_server_by_its_wildcard_address() {
    let mut server = UdpServer::bind("0.0.0.0:0").unwrap();
    let mut client = UdpClient::connect(server.local_addr()).unwrap();
    round_trip(&mut server, &mut client);
}

#[test]
fn a_client_settles_on_the_one_address_that_answers() {
    let (_holder, closed) = closed_port("[::1]:0");
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut server = UdpServer::bind("127.0.0.1:0").unwrap();
    let addresses =
        [closed, silent.local_addr().unwrap(), server.local_addr(), server.local_addr()];
    let mut client = UdpClient::connect(addresses.as_slice()).unwrap();
    round_trip(&mut server, &mut client);
    assert_eq!((client.server_addr(), client.counters().sent_datagrams), (server.local_addr(), 3));
    round_trip(&mut server, &mut client);
    assert_eq!(client.counters().sent_datagrams, 4);
}

/// Only Linux gives loopback more than one IPv4 address unasked.
#[cfg(target_os = "linux")]
#[test]
fn replies_leave_from_the_address_that_was_asked() {
    for (wildcard, batched) in
        [("0.0.0.0:0", true), ("0.0.0.0:0", false), ("[::]:0", true), ("[::]:0", false)]
    {
        let config = UdpConfig::default().with_dual_stack(true).with_batched_sends(batched);
        let mut server = UdpServer::bind_with(wildcard, config).unwrap();
        let port = server.local_addr().port();
        let mut clients =
            [2, 3].map(|host| UdpClient::connect((Ipv4Addr::new(127, 0, 0, host), port)).unwrap());
        let peers = clients.each_mut().map(|client| round_trip(&mut server, client));
        for peer in peers {
            (0..3).for_each(|_| server.send(NOW, peer, b"one of a block"));
        }
        server.flush(NOW).unwrap();
        for client in &mut clients {
            (0..3).for_each(|_| assert_eq!(expect(client, b"one of a block"), Peer::Server));
        }
    }
}

#[test]
fn a_client_skips_what_strangers_send() {
    let (mut server, mut client) = pair(UdpConfig::default());
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"stranger", client.local_addr()).unwrap();
    round_trip(&mut server, &mut client);
    assert_eq!(client.counters().skipped_datagrams, 1);
}

#[test]
fn a_client_restarts_on_the_same_port() {
    let (mut server, mut client) = pair(UdpConfig::default());
    let before = round_trip(&mut server, &mut client);
    let config = UdpConfig::default().with_client_address(client.local_addr());
    drop(client);
    let mut client = UdpClient::connect_with(server.local_addr(), config).unwrap();
    assert_eq!(round_trip(&mut server, &mut client), before);
}

#[test]
fn closed_ports_and_refused_sends_disturb_nobody() {
    let (mut server, mut client) = pair(UdpConfig::default());
    let (_holder, closed) = closed_port("127.0.0.1:0");
    let (_holder, other_version) = closed_port("[::1]:0");
    let mut hopeful = UdpClient::connect(closed).unwrap();
    for _ in 0..3 {
        for to in [closed, other_version, other_version, client.local_addr()] {
            server.send(NOW, Peer::Address(to), b"data");
        }
        send_now(&mut server, Peer::Handle(1), b"data");
        expect(&mut client, b"data");
        round_trip(&mut server, &mut client);
        send_now(&mut hopeful, Peer::Server, b"anyone?");
        assert_eq!(hopeful.receive(NOW).unwrap(), None);
    }
    assert_eq!(server.counters().unsent_datagrams, 9);
}

#[test]
fn a_port_in_use_is_named() {
    let first = UdpServer::bind("127.0.0.1:0").unwrap();
    let error =
        UdpServer::bind([first.local_addr(), "[::1]:0".parse().unwrap()].as_slice()).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("cannot bind {}: the port is already in use", first.local_addr())
    );
}

/// Stands in for a name, so that no test asks a real name server.
#[derive(Debug)]
enum Name {
    Unknown,
    WithoutAddresses,
}

impl ToSocketAddrs for Name {
    type Iter = std::iter::Empty<SocketAddr>;

    fn to_socket_addrs(&self) -> io::Result<Self::Iter> {
        match self {
            Self::Unknown => Err(io::Error::other("no such host")),
            Self::WithoutAddresses => Ok(std::iter::empty()),
        }
    }
}

#[test]
fn bad_addresses_and_settings_are_explained() {
    let message = |result: Result<UdpClient, UdpError>| result.unwrap_err().to_string();
    assert_eq!(message(UdpClient::connect(Name::Unknown)), "cannot resolve Unknown: no such host");
    assert_eq!(
        message(UdpClient::connect(Name::WithoutAddresses)),
        "cannot resolve WithoutAddresses: it has no address"
    );
    assert!(message(UdpClient::connect("localhost")).starts_with("cannot resolve \"localhost\": "));
    assert_eq!(
        message(UdpClient::connect("127.0.0.1:0")),
        "cannot connect to 127.0.0.1:0: no server can have port 0"
    );
    let tiny =
        UdpServer::bind_with("127.0.0.1:0", UdpConfig::default().with_max_datagram_bytes(379));
    assert_eq!(
        tiny.unwrap_err().to_string(),
        "a datagram size of 379 bytes is outside 380 to 65507"
    );
}
