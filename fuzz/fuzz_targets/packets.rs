//! Sends frames and control messages to either side of a plain connection, at any stage of joining.

#![no_main]

use netcore::Transport;
use netcore::connection::Encryption;
use netcore::transport::{MemoryNetwork, Peer};
use netcore_fuzz::peer::{Subject, drain, pause_ms, steps};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&setup, input)) = input.split_first() else { return };
    let (to_server, demands_tickets) = (setup & 1 == 0, setup & 0x0e == 0x0e);

    // Each side has a network of its own, and the fuzzer stands between them.
    let (upstream, downstream) = (MemoryNetwork::new(), MemoryNetwork::new());
    let client_end = downstream.client();
    let mut links =
        [(upstream.client(), Peer::Server), (downstream.server(), client_end.identity())];
    let mut sides = [
        Subject::server(upstream.server(), demands_tickets),
        Subject::client(client_end, Encryption::Off),
    ];
    // Four honest turns exchange keys, and the next three carry join, welcome and ready.
    let mut session_id = Vec::new();
    for turn in 1..=4 + usize::from(setup >> 4 & 3) {
        let (from, to) = (turn % 2, 1 - turn % 2);
        sides[from].step(0);
        for datagram in drain(&mut links[from].0) {
            if datagram[0] == 5 {
                session_id = datagram[19..].to_vec();
            }
            let (link, peer) = &mut links[to];
            link.send(sides[to].now, *peer, &datagram);
        }
    }

    let ([server, client], [to_the_server, to_the_client]) = (sides, links);
    let (mut subject, (mut link, peer)) =
        if to_server { (server, to_the_server) } else { (client, to_the_client) };
    subject.step(0);
    let mut control_sequence = 0;
    for (count, (choices, data)) in (8u16..0x2000).zip(steps(input)) {
        // Some packets come out of order, or with a number that was used.
        let number = 0x80 + count - u16::from(choices >> 2 & 3);
        let frames = match (choices >> 4 & 7, data) {
            (0, [id, body @ ..]) if body.len() < 120 && control_sequence < 60 => {
                let sequence = control_sequence + (choices >> 7);
                control_sequence = sequence + 1;
                let length = body.len() as u8;
                [&[0x7f, sequence << 1, length + 2, id & 7, length], body].concat()
            }
            _ => data.to_vec(),
        };
        let header = [0, number as u8 | 0x80, (number >> 7) as u8];
        link.send(subject.now, peer, &[&header[..], &frames, &session_id].concat());
        subject.step(pause_ms(choices));
        assert!(drain(&mut link).iter().all(|datagram| datagram.len() <= 1200));
    }
    subject.fall_silent();
});
