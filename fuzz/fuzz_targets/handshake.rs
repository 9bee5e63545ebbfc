//! Sends strangers' datagrams to a server, or a false server's to a client that is dialling,
//! resuming or asking for a status.

#![no_main]

use std::time::Duration;

use netcore::connection::Encryption;
use netcore::service::{MAX_STATUS_DATA_BYTES, StatusQuery};
use netcore::transport::{MemoryNetwork, Peer};
use netcore::{Instant, Seed, Transport};
use netcore_fuzz::peer::{Subject, drain, pause_ms, steps};

const CLIENT: Peer = Peer::Handle(0);

fn knock(input: &[u8]) {
    let network = MemoryNetwork::new();
    let mut server = Subject::server(network.server(), false);
    server.service.set_status_data(&[0; MAX_STATUS_DATA_BYTES]).unwrap();
    let mut strangers: [_; 4] = std::array::from_fn(|_| (network.client(), Vec::new()));
    for (choices, data) in steps(input) {
        let (link, nonce_and_cookie) = &mut strangers[usize::from(choices >> 2 & 3)];
        // No fuzzer guesses a cookie, so it may ask for the frame around its data.
        let request = match choices >> 4 & 7 {
            0 => [b"\x01netcore\x01\x00", data, &[0; 54]].concat(),
            1 => [&[4], &nonce_and_cookie[..], data, &[0; 95]].concat(),
            2 => [&[6], &nonce_and_cookie[..], data, &[0; 111]].concat(),
            3 => [b"\x07netcore", data, &[0; 300]].concat(),
            _ => data.to_vec(),
        };
        link.send(server.now, Peer::Server, &request);
        server.step(pause_ms(choices));
        let answers = drain(link);
        assert!(answers.iter().map(Vec::len).sum::<usize>() <= request.len());
        if let Some([2, rest @ ..]) = answers.first().map(Vec::as_slice) {
            *nonce_and_cookie = rest.to_vec();
        }
    }
    assert_eq!(server.connections, (0, 0));
}

fn answer(input: &[u8], encryption: Encryption) {
    let network = MemoryNetwork::new();
    let (mut link, client_end) = (network.server(), network.client());
    let peer = client_end.identity();
    let mut client = Subject::client(client_end, encryption);
    client.step(0);
    let hello = drain(&mut link).remove(0);
    for (choices, data) in steps(input) {
        let datagram = match choices >> 2 & 7 {
            kind @ 1..=5 => [&[kind], &hello[10..18], data].concat(),
            _ => data.to_vec(),
        };
        link.send(client.now, peer, &datagram);
        client.step(pause_ms(choices));
    }
    client.fall_silent();
}

/// Relays a real client's resume, and may lose, repeat or change any datagram of it.
fn meddle(input: &[u8]) {
    let (upstream, downstream) = (MemoryNetwork::new(), MemoryNetwork::new());
    let mut sides = [
        Subject::server(upstream.server(), false),
        Subject::client(downstream.client_at(CLIENT), Encryption::Required),
    ];
    // The link over which each side is heard, and its name there.
    let mut links = [(upstream.client(), Peer::Server), (downstream.server(), CLIENT)];
    let mut seen = Vec::new();
    let honest = std::iter::repeat_n((0, &[][..]), 8);
    for (turn, (choices, data)) in (1..).zip(honest.chain(steps(input))) {
        let (from, to) = (turn % 2, 1 - turn % 2);
        sides[from].step(pause_ms(choices));
        let mut datagrams = drain(&mut links[from].0);
        seen.extend(datagrams.iter().cloned());
        match (choices >> 2 & 7, data) {
            (1, _) => datagrams.clear(),
            (2, _) => links[0].0 = upstream.client(),
            (3, _) => _ = sides[1].service.resume_over(downstream.client_at(CLIENT)),
            (4, _) => datagrams.extend(data.iter().map(|&i| seen[i as usize % seen.len()].clone())),
            (5, [offset, change @ ..]) => {
                let bytes = datagrams.iter_mut().flatten().skip(usize::from(*offset));
                bytes.zip(change).for_each(|(byte, change)| *byte ^= change);
            }
            _ => {}
        }
        let (link, peer) = &mut links[to];
        datagrams.iter().for_each(|datagram| link.send(Instant::ZERO, *peer, datagram));
    }
    assert!(sides.iter().all(|side| side.connections.0 == 1));
    sides.into_iter().for_each(Subject::fall_silent);
}

fn report(input: &[u8]) {
    let network = MemoryNetwork::new();
    let (mut link, mut now) = (network.server(), Instant::ZERO);
    let mut query = StatusQuery::new(network.client_at(CLIENT), Seed::insecure(0));
    query.poll(now);
    let request = drain(&mut link).remove(0);
    for (choices, data) in steps(input) {
        let frame = if choices & 4 == 0 { [&[8], &request[8..16]].concat() } else { Vec::new() };
        link.send(now, CLIENT, &[&frame, data].concat());
        now += Duration::from_millis(pause_ms(choices));
        if let Some(Ok(status)) = query.poll(now) {
            assert!(status.data.len() <= MAX_STATUS_DATA_BYTES);
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| match input {
    [0, rest @ ..] => answer(rest, Encryption::Off),
    [1, rest @ ..] => answer(rest, Encryption::Required),
    [2, rest @ ..] => meddle(rest),
    [3, rest @ ..] => report(rest),
    _ => knock(input),
});
