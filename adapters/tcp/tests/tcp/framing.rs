//! The length prefix, without a socket.

use netcore_tcp::LengthPrefix;
use netcore_tcp::framed::Framing;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::streams::{decode_in_pieces, seeded, vectors};

fn encode(datagrams: &[Vec<u8>]) -> Vec<u8> {
    let (mut framing, mut stream) = (LengthPrefix::new(1200), Vec::new());
    datagrams.iter().for_each(|datagram| framing.encode(datagram, &mut stream).unwrap());
    stream
}

#[test]
fn the_golden_vectors_hold_however_they_are_split() {
    for (stream, datagrams, is_refused) in vectors("tcp") {
        assert!(is_refused || encode(&datagrams) == stream);
        for piece_bytes in 1..=stream.len() {
            let decoded = decode_in_pieces(&mut LengthPrefix::new(1200), &stream, piece_bytes);
            assert_eq!(decoded, (datagrams.clone(), is_refused));
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn datagrams_survive_any_split(sent in vec(vec(any::<u8>(), 0..=1200), 0..5), piece in 1..3000usize) {
        let decoded = decode_in_pieces(&mut LengthPrefix::new(1200), &encode(&sent), piece);
        prop_assert_eq!(decoded, (sent, false));
    }

    #[test]
    fn whatever_is_accepted_is_what_a_sender_would_write(stream in vec(0..3u8, 0..2000), piece in 1..99usize) {
        let (datagrams, _) = decode_in_pieces(&mut LengthPrefix::new(400), &stream, piece);
        prop_assert!(stream.starts_with(&encode(&datagrams)));
    }
}
