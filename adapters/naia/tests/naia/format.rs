//! The bytes on the wire, well-formed and not.

use std::net::{SocketAddr, UdpSocket};

use naia_shared::{BitReader, BitWriter, FakeEntityConverter, Message, Protocol};
use netcore::transport::{Peer, Transport};
use netcore_naia::{
    MAX_DATAGRAM_BYTES, NaiaClient, NaiaConfig, NaiaServer, NetcoreDatagram, NetcorePlugin,
    parse_for_fuzzing,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::{NOW, frame, until};

/// A frame's kind and session.
const HEADER_BYTES: usize = 9;

pub(crate) fn vector(name: &str) -> Vec<u8> {
    let (_, rest) = include_str!("../../../../protocol/vectors/naia.json")
        .split_once(&format!("\"{name}\": \""))
        .unwrap();
    hex::decode(rest.split_once('"').unwrap().0).unwrap()
}

/// A server behind a socket that passes frames on, so that its clients all have one address.
pub(crate) struct Relay {
    pub(crate) from_client: Vec<Vec<u8>>,
    pub(crate) closed: Vec<Peer>,
    server: NaiaServer,
    socket: UdpSocket,
    client: Option<SocketAddr>,
}

impl Relay {
    pub(crate) fn new() -> Self {
        Self::with(NaiaConfig::default())
    }

    pub(crate) fn with(config: NaiaConfig) -> Self {
        let server = NaiaServer::bind_with("127.0.0.1:0", config).unwrap();
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        Self { from_client: Vec::new(), closed: Vec::new(), server, socket, client: None }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.socket.local_addr().unwrap()
    }

    /// Passes on what waits and runs the server. Returns who sent it a datagram, if anyone did.
    pub(crate) fn run(&mut self) -> Option<Peer> {
        let mut buffer = [0; 512];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            if from != self.server.local_addr() {
                self.client = Some(from);
                self.from_client.push(buffer[..length].to_vec());
                self.send_to_server(&buffer[..length]);
            } else if let Some(client) = self.client {
                self.socket.send_to(&buffer[..length], client).unwrap();
            }
        }
        let (ends, datagrams): (Vec<_>, Vec<_>) =
            frame(&mut self.server).into_iter().partition(|(_, datagram)| datagram.is_none());
        self.closed.extend(ends.iter().map(|(peer, _)| peer));
        datagrams.first().map(|&(peer, _)| peer)
    }

    pub(crate) fn lose_what_waits(&mut self) {
        while self.socket.recv(&mut [0; 512]).is_ok() {}
    }

    pub(crate) fn join(&mut self) -> (NaiaClient, Peer) {
        let (mut client, mut peer) = (NaiaClient::connect(self.address()).unwrap(), None);
        until(|| {
            client.send(NOW, Peer::Server, b"hello");
            frame(&mut client);
            peer = self.run();
            peer.is_some()
        });
        (client, peer.unwrap())
    }

    fn send_to_server(&self, frame: &[u8]) {
        self.socket.send_to(frame, self.server.local_addr()).unwrap();
    }

    fn ask(&mut self, request: &[u8]) -> Vec<u8> {
        self.send_to_server(request);
        let (mut answer, mut length) = ([0; 512], 0);
        until(|| {
            frame(&mut self.server);
            self.socket.recv(&mut answer).map(|received| length = received).is_ok()
        });
        answer[..length].to_vec()
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn encode(datagram: &[u8]) -> Vec<u8> {
    let kinds = Protocol::builder().add_plugin(NetcorePlugin).build().message_kinds;
    let mut writer = BitWriter::new();
    NetcoreDatagram::new(datagram).unwrap().write(&kinds, &mut writer, &mut FakeEntityConverter);
    writer.to_bytes().into()
}

fn decode(message: &[u8]) -> Option<Vec<u8>> {
    let kinds = Protocol::builder().add_plugin(NetcorePlugin).build().message_kinds;
    let message = kinds.read(&mut BitReader::new(message), &FakeEntityConverter).ok()?;
    Some(message.to_boxed_any().downcast::<NetcoreDatagram>().unwrap().bytes().to_vec())
}

#[test]
fn the_golden_vectors_hold() {
    assert_eq!(encode(b"hello"), vector("hello"));
    assert_eq!(decode(&vector("hello")).unwrap(), b"hello");
    assert_eq!(decode(&vector("message cut short")), None);
    assert_eq!(decode(&[vector("length of 397"), vec![0; 400]].concat()), None);
    for name in ["packet", "first knock", "knock with auth", "challenge", "admit", "refuse"] {
        assert_eq!(parse_for_fuzzing(&vector(name)), Some(vector(name)), "{name}");
    }
    for name in ["unknown kind", "empty packet", "short knock", "short token", "long refusal"] {
        assert_eq!(parse_for_fuzzing(&vector(name)), None, "{name}");
    }
}

#[test]
fn a_server_admits_only_the_cookie_that_it_gave() {
    let (mut relay, knock) = (Relay::new(), vector("first knock"));
    let is_like = |answer: &[u8], name| {
        answer.len() == vector(name).len() && answer[..HEADER_BYTES] == vector(name)[..HEADER_BYTES]
    };
    assert_eq!(relay.ask(&vector("packet")), vector("refuse"));
    let challenge = relay.ask(&knock);
    assert!(is_like(&challenge, "challenge") && challenge.len() <= knock.len());
    let proof = [&knock[..HEADER_BYTES], &challenge[HEADER_BYTES..]].concat();
    for at in 1..proof.len() {
        let mut forged = proof.clone();
        forged[at] ^= 1;
        assert_eq!(relay.ask(&forged)[0], challenge[0], "byte {at}");
    }
    let admission = relay.ask(&proof);
    assert!(is_like(&admission, "admit"));
    assert_eq!(relay.ask(&proof), admission);
}

#[test]
fn no_damage_to_a_connected_clients_packets_crashes_the_server() {
    let mut relay = Relay::new();
    let (mut client, peer) = relay.join();
    let mut packets = relay.from_client.clone();
    packets.retain(|frame| frame[0] == vector("packet")[0]);
    let flips = vec((any::<Index>(), 0..8u8), 0..4);
    let damage = (
        any::<Index>(),
        flips,
        any::<Option<Index>>(),
        vec(prop_oneof![Just(0xff), any::<u8>()], 0..16),
    );
    let relay = std::cell::RefCell::new(relay);
    let outcome = TestRunner::new(seeded(5000)).run(&damage, |(which, flips, cut, tail)| {
        let (header, packet) = which.get(&packets).split_at(HEADER_BYTES);
        let mut packet = packet.to_vec();
        for (at, bit) in flips {
            *at.get_mut(&mut packet) ^= 1 << bit;
        }
        packet.truncate(cut.map_or(usize::MAX, |cut| cut.index(packet.len())));
        relay.borrow().send_to_server(&[header, &packet, &tail].concat());
        relay.borrow_mut().lose_what_waits();
        relay.borrow_mut().run();
        Ok(())
    });
    outcome.unwrap();
    until(|| {
        client.send(NOW, Peer::Server, b"still here");
        client.flush(NOW).unwrap();
        relay.borrow_mut().run() == Some(peer)
    });
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_datagram_survives_naias_encoding(datagram in vec(any::<u8>(), 0..=MAX_DATAGRAM_BYTES)) {
        prop_assert_eq!(decode(&encode(&datagram)), Some(datagram));
    }

    #[test]
    fn a_frame_that_parses_is_written_back_the_same(kind in 0x9f..0xa6u8, rest in vec(any::<u8>(), 0..48)) {
        let bytes = [vec![kind], rest].concat();
        prop_assert!(parse_for_fuzzing(&bytes).is_none_or(|written| written == bytes));
    }
}
