//! Sends strangers' datagrams to a server, or a false server's to a client that is dialling.

#![no_main]

use netcore::Transport;
use netcore::connection::Encryption;
use netcore::transport::{MemoryNetwork, Peer};
use netcore_fuzz::peer::{Subject, drain, pause_ms, steps};

fn knock(input: &[u8]) {
    let network = MemoryNetwork::new();
    let mut server = Subject::server(network.server(), false);
    let mut strangers: [_; 4] = std::array::from_fn(|_| (network.client(), Vec::new()));
    for (choices, data) in steps(input) {
        let (link, nonce_and_cookie) = &mut strangers[usize::from(choices >> 2 & 3)];
        // No fuzzer guesses a cookie, so it may ask for the frame around its data.
        let request = match choices >> 4 & 3 {
            0 => [b"\x01netcore\x01\x00", data, &[0; 54]].concat(),
            1 => [&[4], &nonce_and_cookie[..], data, &[0; 95]].concat(),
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

libfuzzer_sys::fuzz_target!(|input: &[u8]| match input {
    [0, rest @ ..] => answer(rest, Encryption::Off),
    [1, rest @ ..] => answer(rest, Encryption::Required),
    _ => knock(input),
});
