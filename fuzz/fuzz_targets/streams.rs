//! The stream framings give the same result however their input is split, and keep to their limit.

#![no_main]

use libfuzzer_sys::fuzz_target;
use netcore_tcp::LengthPrefix;
use netcore_tcp::framed::Framing;
use netcore_websocket::WebSocketFraming;

const LIMIT_BYTES: usize = 380;
const REQUEST: &[u8] = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n\
    Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

fuzz_target!(|input: (u8, &[u8])| {
    let (piece_bytes, stream) = (usize::from(input.0) + 1, input.1);
    let makers: [fn() -> Box<dyn Framing>; 2] =
        [|| Box::new(LengthPrefix::new(LIMIT_BYTES)), opened];
    for make in makers {
        assert_eq!(
            decode(&mut *make(), stream, piece_bytes),
            decode(&mut *make(), stream, usize::MAX)
        );
    }
    // A handshake may be refused for coming in too many pieces, so these are not compared.
    decode(&mut WebSocketFraming::server(LIMIT_BYTES), stream, piece_bytes);
    decode(
        &mut WebSocketFraming::client("ws://localhost", LIMIT_BYTES).unwrap(),
        stream,
        piece_bytes,
    );
});

fn opened() -> Box<dyn Framing> {
    let mut framing = WebSocketFraming::server(LIMIT_BYTES);
    decode(&mut framing, REQUEST, usize::MAX);
    assert!(framing.is_open());
    Box::new(framing)
}

/// The datagrams in the stream, and whether it was refused.
fn decode(framing: &mut dyn Framing, stream: &[u8], piece_bytes: usize) -> (Vec<Vec<u8>>, bool) {
    let (mut datagrams, mut datagram, mut output) = (Vec::new(), Vec::new(), Vec::new());
    let outcome = stream.chunks(piece_bytes).try_for_each(|mut piece| {
        while framing.decode(&mut piece, &mut datagram, &mut output)? {
            assert!(datagram.len() <= LIMIT_BYTES);
            datagrams.push(datagram.clone());
        }
        assert!(piece.is_empty());
        std::io::Result::Ok(())
    });
    if outcome.is_err() {
        framing.end(&mut output);
    }
    (datagrams, outcome.is_err())
}
