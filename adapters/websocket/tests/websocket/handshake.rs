//! Opening a connection, and peers that do not play along.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use netcore::transport::{Peer, Transport};
use netcore_websocket::WebSocketClient;
use tungstenite::Message;

use crate::streams::{NOW, eventually, frame, greet, read_to_end};
use crate::{bind, connect};

/// With the headers that a browser adds.
const REQUEST: &[u8] = b"GET /any/path?x=1 HTTP/1.1\r\nHost: localhost\r\n\
    Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\nOrigin: http://localhost\r\n\
    Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\
    Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits\r\n\r\n";

#[test]
fn a_stock_client_exchanges_binary_messages_and_gets_a_clean_close() {
    let mut server = bind();
    let address = server.local_addr();
    let client = std::thread::spawn(move || {
        let stream = TcpStream::connect(address).unwrap();
        let (mut socket, _) = tungstenite::client(format!("ws://{address}"), stream).unwrap();
        socket.send(Message::Ping(b"there?"[..].into())).unwrap();
        socket.send(Message::binary(&b"hello"[..])).unwrap();
        [(); 3].map(|()| socket.read().unwrap())
    });
    let (peer, bytes) = eventually(|| frame(&mut server, NOW).pop());
    assert_eq!(bytes.unwrap(), b"hello");
    server.send(NOW, peer, b"bye");
    server.close(peer);
    let [pong, bye, close] = client.join().unwrap();
    assert_eq!([pong, bye], [Message::Pong(b"there?"[..].into()), Message::binary(&b"bye"[..])]);
    assert!(matches!(close, Message::Close(Some(frame)) if u16::from(frame.code) == 1000));
}

#[test]
fn a_request_in_pieces_is_answered_and_a_huge_message_is_refused_with_its_code() {
    let mut server = bind();
    let mut raw = TcpStream::connect(server.local_addr()).unwrap();
    for piece in REQUEST.chunks(16) {
        raw.write_all(piece).unwrap();
        assert_eq!(frame(&mut server, NOW), []);
    }
    raw.set_nonblocking(true).unwrap();
    eventually(|| frame(&mut server, NOW).is_empty().then(|| raw.peek(&mut [0]).ok())?);
    raw.write_all(b"\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xff\0\0\0\0").unwrap();
    let reply = read_to_end(&mut server, NOW, &raw);
    assert!(
        reply.starts_with(b"HTTP/1.1 101") && reply.ends_with(b"\x88\x02\x03\xf1"),
        "{reply:?}"
    );
}

#[test]
fn a_plain_request_or_an_endless_one_is_refused_and_others_are_served() {
    let mut server = bind();
    let endless = [&b"GET / HTTP/1.1\r\nCookie: "[..], &[b'a'; 20_000]].concat();
    for (request, reply) in [(&b"GET / HTTP/1.1\r\n\r\n"[..], "HTTP/1.1 400"), (&endless, "")] {
        let mut raw = TcpStream::connect(server.local_addr()).unwrap();
        raw.write_all(request).unwrap();
        assert!(read_to_end(&mut server, NOW, &raw).starts_with(reply.as_bytes()));
    }
    let mut client = connect(&server);
    greet(&mut server, &mut client);
}

#[test]
fn a_slow_handshake_ends_at_the_connect_timeout_on_either_side() {
    let late = NOW + Duration::from_secs(10);
    let mut server = bind();
    let mut raw = TcpStream::connect(server.local_addr()).unwrap();
    raw.write_all(&REQUEST[..50]).unwrap();
    eventually(|| (frame(&mut server, NOW).is_empty() && server.peer_count() > 0).then_some(()));
    assert_eq!(read_to_end(&mut server, late, &raw), b"");

    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", mute.local_addr().unwrap());
    let mut client = WebSocketClient::connect(&url).unwrap();
    assert_eq!(frame(&mut client, NOW), []);
    assert_eq!(frame(&mut client, late), [(Peer::Server, None)]);
}

#[test]
fn a_peer_that_pings_and_never_reads_is_let_go() {
    let mut server = bind();
    let address = server.local_addr();
    let pinger = std::thread::spawn(move || {
        let stream = TcpStream::connect(address).unwrap();
        let (mut socket, _) = tungstenite::client(format!("ws://{address}"), stream).unwrap();
        socket.send(Message::binary(&b"hello"[..])).unwrap();
        (0..40_000).for_each(|_| socket.write(Message::Ping(vec![0; 125].into())).unwrap());
        socket
    });
    let mut arrivals = Vec::new();
    eventually(|| {
        arrivals.extend(frame(&mut server, NOW).into_iter().map(|(_, bytes)| bytes));
        (pinger.is_finished() && arrivals.len() > 1).then_some(())
    });
    assert_eq!(arrivals, [Some(b"hello".to_vec()), None]);
    pinger.join().unwrap();
}

#[test]
fn a_web_server_that_refuses_is_an_error_that_says_so() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let mut client = WebSocketClient::connect(&url).unwrap();
    let (mut raw, _) = listener.accept().unwrap();
    raw.write_all(b"HTTP/1.1 404 Not Found\r\n\r\n").unwrap();
    let error = eventually(|| client.receive(NOW).err()).to_string();
    assert!(error.contains("404"), "{error}");
}

#[test]
fn bad_urls_are_explained() {
    for (url, text) in [
        ("127.0.0.1:0", "must begin with ws://"),
        ("http://127.0.0.1:0", "must begin with ws://"),
        ("ws://", "not a URL"),
        ("ws://127.0.0.1:65536", "its port"),
        ("ws://[::1]:0", "cannot connect to [::1]:0: no server can have port 0"),
    ] {
        let error = WebSocketClient::connect(url).unwrap_err().to_string();
        assert!(error.contains(text), "{url}: {error}");
    }
}
