//! Connecting, and bytes as a plain socket sees them.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use netcore::transport::{Peer, Transport};
use netcore_tcp::{TcpClient, TcpConfig, TcpServer};
use socket2::{Domain, Socket, Type};

use crate::streams::{NOW, any_port, eventually, frame, greet};

/// A socket that holds its port, so that no other test can take it.
fn bound(address: SocketAddr) -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&address.into()).unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

#[test]
fn a_frame_that_arrives_byte_by_byte_is_delivered_whole() {
    let mut server = TcpServer::bind("127.0.0.1:0").unwrap();
    let mut raw = TcpStream::connect(server.local_addr()).unwrap();
    raw.set_nodelay(true).unwrap();
    for byte in *b"\x05\x00hello" {
        (0..3).for_each(|_| assert_eq!(frame(&mut server, NOW), []));
        raw.write_all(&[byte]).unwrap();
    }
    let peer = Peer::Address(raw.local_addr().unwrap());
    assert_eq!(eventually(|| frame(&mut server, NOW).pop()), (peer, Some(b"hello".to_vec())));

    server.send(NOW, peer, b"hi");
    server.close(peer);
    let mut reply = Vec::new();
    raw.read_to_end(&mut reply).unwrap();
    assert_eq!(reply, b"\x02\x00hi");
}

#[test]
fn a_closed_port_is_reported_once_and_the_next_address_is_tried() {
    let (_held, closed) = bound(any_port());
    let mut client = TcpClient::connect(closed).unwrap();
    assert_eq!(eventually(|| frame(&mut client, NOW).pop()), (Peer::Server, None));
    assert_eq!(frame(&mut client, NOW), []);

    let mut server = TcpServer::bind("127.0.0.1:0").unwrap();
    let mut client = TcpClient::connect(&[closed, server.local_addr()][..]).unwrap();
    greet(&mut server, &mut client);
}

#[test]
fn a_server_that_announces_too_much_is_an_error_that_says_so() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = TcpClient::connect(listener.local_addr().unwrap()).unwrap();
    let (mut raw, _) = listener.accept().unwrap();
    raw.write_all(b"\xff\xff").unwrap();
    let error = eventually(|| client.receive(NOW).err());
    assert_eq!(error.to_string(), "the peer announced 65535 bytes, and the limit is 1200");
}

#[test]
fn a_client_that_is_back_on_the_same_port_is_served() {
    let mut server = TcpServer::bind("127.0.0.1:0").unwrap();
    let mut address = any_port();
    for round in 0..3 {
        let socket;
        (socket, address) = bound(address);
        // A reset, as after a crash, leaves the port free at once.
        socket.set_linger(Some(Duration::ZERO)).unwrap();
        socket.connect(&server.local_addr().into()).unwrap();
        (&socket).write_all(&[1, 0, round]).unwrap();
        let peer = Peer::Address(address);
        eventually(|| frame(&mut server, NOW).contains(&(peer, Some(vec![round]))).then_some(()));
        server.send(NOW, peer, &[round]);
        server.flush(NOW).unwrap();
        let mut reply = [0; 3];
        (&socket).read_exact(&mut reply).unwrap();
        assert_eq!(reply, [1, 0, round]);
    }
}

#[test]
fn a_client_waits_for_its_port_until_the_connect_timeout() {
    let mut server = TcpServer::bind("127.0.0.1:0").unwrap();
    let to = server.local_addr();
    let from = |own| TcpClient::connect_with(to, TcpConfig::default().with_client_address(own));
    let mut holder = from(any_port()).unwrap();
    let peer = greet(&mut server, &mut holder);
    let [mut hasty, mut patient] = [(); 2].map(|()| from(holder.local_addr().unwrap()).unwrap());
    assert_eq!([frame(&mut hasty, NOW), frame(&mut patient, NOW)], [[], []]);
    assert_eq!(frame(&mut hasty, NOW + Duration::from_secs(10)), [(Peer::Server, None)]);
    assert_eq!(hasty.local_addr(), None);
    drop(holder);
    assert_eq!(greet(&mut server, &mut patient), peer);
}

#[test]
fn both_ip_versions_and_a_host_name_work() {
    for address in ["127.0.0.1:0", "[::1]:0", "localhost:0"] {
        let mut server = TcpServer::bind(address).unwrap();
        let host = address.strip_suffix(":0").unwrap();
        let port = server.local_addr().port();
        greet(&mut server, &mut TcpClient::connect(format!("{host}:{port}")).unwrap());
    }
}

#[test]
fn bad_addresses_and_settings_are_explained() {
    let server = TcpServer::bind("127.0.0.1:0").unwrap();
    let bind = |config| TcpServer::bind_with("127.0.0.1:0", config).unwrap_err();
    let config = TcpConfig::default();
    let from = |own| TcpClient::connect_with(server.local_addr(), config.with_client_address(own));
    for (error, text) in [
        (TcpServer::bind(server.local_addr()).unwrap_err(), "the port is already in use"),
        (TcpClient::connect("127.0.0.1").unwrap_err(), "cannot resolve \"127.0.0.1\""),
        (TcpClient::connect("127.0.0.1:0").unwrap_err(), "no server can have port 0"),
        (from(server.local_addr()).unwrap_err(), "cannot bind 127.0.0.1"),
        (from("[::1]:0".parse().unwrap()).unwrap_err(), "the other IP version"),
        (bind(config.with_max_datagram_bytes(65_536)), "outside 380 to 65535"),
        (bind(config.with_send_queue_bytes(1)), "must hold a datagram"),
        (bind(config.with_max_peers(0)), "at least 1"),
        (bind(config.with_idle_timeout(Duration::ZERO)), "must not be zero"),
    ] {
        assert!(error.to_string().contains(text), "{error}");
    }
}
