//! The WebSocket framing, without a socket.

use netcore_tcp::framed::Framing;
use netcore_websocket::WebSocketFraming;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::streams::{decode_in_pieces, seeded, vectors};

/// A server's side and a client's, after their handshake.
fn opened() -> [WebSocketFraming; 2] {
    let mut server = WebSocketFraming::server(1200);
    let mut client = WebSocketFraming::client("ws://localhost", 1200).unwrap();
    let answer = |framing: &mut WebSocketFraming, input: Vec<u8>| {
        let mut output = Vec::new();
        assert!(!framing.decode(&mut &input[..], &mut Vec::new(), &mut output).unwrap());
        output
    };
    let request = answer(&mut client, Vec::new());
    answer(&mut client, answer(&mut server, request));
    assert!(server.is_open() && client.is_open());
    [server, client]
}

fn encode(framing: &mut WebSocketFraming, datagrams: &[Vec<u8>]) -> Vec<u8> {
    let mut stream = Vec::new();
    datagrams.iter().for_each(|datagram| framing.encode(datagram, &mut stream).unwrap());
    stream
}

#[test]
fn the_golden_vectors_hold_however_they_are_split() {
    for (receiver, section) in ["websocket_to_server", "websocket_to_client"].iter().enumerate() {
        for (stream, datagrams, is_refused) in vectors(section) {
            assert!(is_refused || receiver == 0 || encode(&mut opened()[0], &datagrams) == stream);
            for piece_bytes in 1..=stream.len().min(20) {
                let decoded = decode_in_pieces(&mut opened()[receiver], &stream, piece_bytes);
                assert_eq!(decoded, (datagrams.clone(), is_refused), "{stream:02x?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn datagrams_survive_any_split(sent in vec(vec(any::<u8>(), 0..=1200), 0..9), piece in 1..9000usize) {
        let [mut server, mut client] = opened();
        let (down, up) = (encode(&mut server, &sent), encode(&mut client, &sent));
        prop_assert_eq!(decode_in_pieces(&mut server, &up, piece), (sent.clone(), false));
        prop_assert_eq!(decode_in_pieces(&mut client, &down, piece), (sent, false));
    }
}
