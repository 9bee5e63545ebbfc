//! Datagrams that no honest peer sends.

use netcore::connection::{Encryption, Rejection};
use netcore::transport::{MemoryTransport, Peer};
use netcore::{
    ClientConfig, ClientId, DisconnectReason, Instant, Party, ServerConfig, Side, State, Transport,
};
use netcore_test_support::{allocations_during, live_bytes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::rig::*;
use crate::tap::{Tap, next_datagram as answer, tap};

fn hello(version: u16) -> Vec<u8> {
    [&b"\x01netcore"[..], &version.to_le_bytes(), &[7; 8], &[0; 46]].concat()
}

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

/// An unencrypted connection, into which a test can slip frames of its own.
struct Forger {
    rig: Rig,
    id: ClientId,
    session_id: Vec<u8>,
    next_number: u64,
}

impl Forger {
    fn new() -> Self {
        let mut rig = Rig::serving(with(|config: &mut ServerConfig| {
            (config.connection.encryption, config.rate_limit) = (Encryption::Off, None);
        }));
        let config =
            with(|config: &mut ClientConfig| config.connection.encryption = Encryption::Off);
        rig.dial_over(Tap::new(rig.network.client()), protocol(), config);
        let id = rig.outcome(0).unwrap();
        rig.server.log.clear();
        rig.clients[0].log.clear();
        let sealed = tap(&mut rig.clients[0]).sent.pop().unwrap();
        Self { rig, id, session_id: sealed[sealed.len() - 8..].to_vec(), next_number: 100 }
    }

    fn send(&mut self, to: Side, frames: &[u8]) {
        self.next_number += 1;
        let datagram = [&[0][..], &varint(self.next_number), frames, &self.session_id].concat();
        let link = tap(&mut self.rig.clients[0]);
        match to {
            Side::Server => link.inner.send(Instant::ZERO, Peer::Server, &datagram),
            Side::Client => link.forged.push(datagram),
        }
        // The real peer would object to acknowledgements of packets that it never sent.
        (self.rig.server.frozen, self.rig.clients[0].frozen) =
            (to == Side::Client, to == Side::Server);
        self.rig.step();
    }
}

#[test]
fn strangers_cause_no_allocation_no_state_and_no_reply_larger_than_their_request() {
    let mut rig = Rig::connected(perfect());
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut requests =
        vec![Vec::new(), hello(1), hello(9), [&[0][..], &[0xff; 9], &[1], &[0xff; 200]].concat()];
    requests.extend((0..64).map(|length| hello(1)[..length].to_vec()));
    requests.extend((0..3000).map(|index| {
        let mut bytes = vec![0; 1 + random.next_u32() as usize % 1200];
        random.fill_bytes(&mut bytes);
        bytes[0] = if index % 2 == 0 { (index / 2 % 9) as u8 } else { bytes[0] };
        bytes
    }));
    rig.run(secs(1));

    let mut answers = 0;
    for request in requests {
        let mut stranger = rig.network.client();
        // The stranger's own queue grows when it first gets something, and that is not the server's.
        stranger.send(rig.now, Peer::Server, &hello(1));
        rig.server.read(rig.now);
        answer(&mut stranger).unwrap();

        stranger.send(rig.now, Peer::Server, &request);
        assert_eq!(allocations_during(|| rig.server.read(rig.now)), 0, "{request:?}");
        if let Some(answer) = answer(&mut stranger) {
            assert!(answer.len() <= request.len());
            answers += 1;
        }
    }
    assert_eq!(answers, 2, "only the two well-formed hellos");
    rig.run(secs(1));
    assert_eq!((rig.server.take_log(), rig.server.clients().count()), (vec![], 1));
}

#[test]
fn a_cookie_works_only_from_its_address_and_for_a_short_time() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
    rig.outcome(0).unwrap();
    let link = tap(&mut rig.clients[0]);
    let (address, connect) = (link.inner.identity(), link.sent[1].clone());
    assert!(
        link.sent
            .iter()
            .zip(&link.received)
            .take(2)
            .all(|(request, answer)| answer.len() <= request.len())
    );
    rig.clients.clear();

    for (wait, from, is_answered) in
        [(ms(10), Peer::Handle(999), false), (secs(1), address, true), (secs(11), address, false)]
    {
        rig.run(wait);
        let mut replayer = rig.network.client_at(from);
        replayer.send(rig.now, Peer::Server, &connect);
        rig.run(ms(500));
        assert_eq!(answer(&mut replayer).is_some(), is_answered);
        assert_eq!(answer(&mut replayer), None, "keys that were never used draw no more traffic");
    }
    assert_eq!(rig.server.log.len(), 3, "started, and the one real connection's two events");
}

#[test]
fn another_wire_version_is_refused_in_words_that_any_version_reads() {
    let mut rig = Rig::serving(ServerConfig::default());
    let mut stranger = rig.network.client();
    stranger.send(rig.now, Peer::Server, &hello(2));
    rig.step();
    assert_eq!(answer(&mut stranger).unwrap(), [&[3][..], &[7; 8], &[33, 1]].concat());

    rig.server.frozen = true;
    rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
    rig.step();
    let link = tap(&mut rig.clients[0]);
    let refusal = |nonce: &[u8]| [&[3][..], nonce, &[33, 5]].concat();
    link.forged = vec![refusal(&[0; 8])];
    rig.step();
    let link = tap(&mut rig.clients[0]);
    link.forged = vec![refusal(&link.sent[0][10..18])];
    assert_eq!(
        rig.outcome(0),
        Err(DisconnectReason::Rejected(Rejection::WireVersion { server: 5 }))
    );
}

#[test]
fn a_change_to_any_byte_of_an_encrypted_packet_voids_it() {
    let mut rig = Rig::serving(ServerConfig::default());
    rig.dial_over(Tap::new(rig.network.client()), protocol(), ClientConfig::default());
    let id = rig.outcome(0).unwrap();
    rig.server.send_to_client(id, &Note(1)).unwrap();
    rig.server.flush(rig.now);
    rig.server.frozen = true;
    let genuine = answer(&mut tap(&mut rig.clients[0]).inner).unwrap();
    for bit in 0..genuine.len() * 8 {
        let mut changed = genuine.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        tap(&mut rig.clients[0]).forged.extend([changed, genuine[..bit / 8].to_vec()]);
    }
    rig.step();
    assert!(rig.clients[0].notes().is_empty());
    tap(&mut rig.clients[0]).forged.push(genuine);
    rig.step();
    assert_eq!(rig.clients[0].notes(), [1]);
}

#[test]
fn unknown_malformed_and_server_only_messages_are_dropped_and_counted() {
    let mut forger = Forger::new();
    forger
        .rig
        .server
        .register_fn::<Note>(Side::Server, |(), Note(number), context| {
            assert_eq!(number, 9);
            let sender = context.sender().client().unwrap();
            context.kick(sender, "heard").unwrap();
        })
        .unwrap();
    let (order, unknown, short_note) = ([6, 4, 1, 0, 0, 0], [100, 0], [2, 1, 1]);
    forger.send(Side::Server, &[&[0, 11][..], &order, &unknown, &short_note].concat());
    assert_eq!(forger.rig.server.log, []);
    assert_eq!(forger.rig.server.stats(forger.id).unwrap().invalid_messages, 3);
    forger.send(Side::Server, &[0, 6, 2, 4, 9, 0, 0, 0]);
    assert_eq!(forger.rig.server.log.len(), 1, "a good message still gets through");
}

#[test]
fn impossible_frames_end_the_connection_and_reserve_no_memory() {
    let huge = varint(u64::MAX >> 1);
    let cases = [
        ("empty run", vec![0, 0]),
        ("empty chunk", vec![0x60, 0, 0]),
        ("two acks", [0x80, 0, 0, 0, 0, 0].repeat(2)),
        ("unknown frame", vec![0xf0]),
        ("run longer than the packet", [&[0][..], &huge].concat()),
        ("record longer than its run", vec![0, 2, 2, 9]),
        ("ack of the future", vec![0x80, 0x7f, 0, 0, 0, 0]),
        ("ack below zero", vec![0x80, 1, 0, 0, 5, 0]),
        ("chunk far ahead", [&[0x60][..], &varint(1 << 40), &[1, 0]].concat()),
        ("fragment before the first", vec![0x60, 1, 3, 9, 1, 0]),
        ("oversized chunk", [&[0x60, 0][..], &varint(289), &[0; 289]].concat()),
        ("reserved lane", vec![0x1f, 2, 2, 0]),
    ];
    for side in [Side::Server, Side::Client] {
        for (name, frames) in &cases {
            let mut forger = Forger::new();
            let before = live_bytes();
            forger.send(side, frames);
            assert!(live_bytes() - before < 4096, "{name}");
            let seen = [forger.rig.server.take_log(), forger.rig.clients[0].take_log()].concat();
            let (Seen::ClientDisconnected(_, reason) | Seen::Disconnected(reason)) = &seen[0]
            else {
                panic!("{name}")
            };
            assert!(matches!(reason, DisconnectReason::Violation(_)), "{name}: {reason}");
        }
    }
}

#[test]
fn messages_that_are_never_finished_cannot_hold_more_than_the_queue() {
    let mut forger = Forger::new();
    let (before, mut peak) = (live_bytes(), 0);
    for index in 1..20_000 {
        let (channel, index) = (0x40 + (index % 4) as u8, index / 4 + 1);
        let place = [varint(index << 1 | 1), varint(index), varint(u32::MAX.into())].concat();
        forger.rig.frame = ms(0);
        forger.send(Side::Server, &[&[channel][..], &place, &varint(288), &[0; 288]].concat());
        while answer(&mut tap(&mut forger.rig.clients[0]).inner).is_some() {}
        peak = peak.max(live_bytes() - before);
    }
    assert!((4 << 20..6 << 20).contains(&peak), "{peak}");
    assert!(matches!(
        forger.rig.server.log[..],
        [Seen::ClientDisconnected(_, DisconnectReason::Violation(_))]
    ));
}

#[test]
fn a_reason_from_a_later_version_is_passed_on() {
    let mut forger = Forger::new();
    forger.send(Side::Client, &[&[0x85, 0, 7, 200, 0][..], b"moved"].concat());
    assert_eq!(
        forger.rig.clients[0].disconnect_reason(),
        Some(&DisconnectReason::Unknown(200, "moved".to_owned()))
    );
}

#[test]
fn a_client_cannot_leave_for_a_reason_that_only_a_server_gives() {
    for code in [1, 2, 5, 6, 7, 10, 32, 38] {
        let mut forger = Forger::new();
        forger.send(Side::Server, &[0x85, 0, 2, code, 0]);
        let log = &forger.rig.server.log;
        assert!(
            matches!(log[..], [Seen::ClientDisconnected(_, DisconnectReason::Violation(_))]),
            "{log:?}"
        );
    }
}

/// Makes an unencrypted connection by hand, and gives its session id if the server accepts it.
fn connect_by_hand(
    rig: &mut Rig,
    link: &mut MemoryTransport,
    message_bytes: u32,
) -> Option<Vec<u8>> {
    let mut ask = |request: &[u8]| {
        link.send(rig.now, Peer::Server, request);
        rig.step();
        answer(link)
    };
    let nonce_and_cookie = &ask(&hello(1))?[1..];
    let terms = [&1200u16.to_le_bytes()[..], &message_bytes.to_le_bytes(), &[0xff; 4]].concat();
    let accept = ask(&[&[4][..], nonce_and_cookie, &terms, &[0; 85]].concat())?;
    Some(accept[19..].to_vec())
}

fn serving_in_the_clear() -> Rig {
    Rig::serving(with(|config: &mut ServerConfig| config.connection.encryption = Encryption::Off))
}

#[test]
fn a_client_cannot_shrink_everyones_broadcasts_to_nothing() {
    for (message_bytes, is_accepted) in [(0, false), (1023, false), (1024, true)] {
        let mut rig = serving_in_the_clear();
        let mut link = rig.network.client();
        assert_eq!(connect_by_hand(&mut rig, &mut link, message_bytes).is_some(), is_accepted);

        let config = with(|config: &mut ClientConfig| {
            config.connection.max_message_bytes = message_bytes as usize
        });
        assert_eq!(Node::new(protocol(), 1).start_client(link, config).is_ok(), is_accepted);
    }
}

#[test]
fn the_server_holds_join_data_to_its_limit() {
    for (length, is_violation) in [(16 << 10, false), ((16 << 10) + 1, true)] {
        let mut rig = serving_in_the_clear();
        let mut link = rig.network.client();
        let session_id = connect_by_hand(&mut rig, &mut link, 1024).unwrap();
        let join = [vec![0; 11], varint(length), vec![7; length as usize]].concat();
        let record = [vec![0], varint(join.len() as u64), join].concat();
        let count = record.len().div_ceil(288) as u64;
        for (index, piece) in (0..).zip(record.chunks(288)) {
            let place = [index << 1 | 1, index, count, piece.len() as u64].map(varint).concat();
            let datagram = [&[0][..], &varint(index), &[0x7f], &place, piece, &session_id].concat();
            link.send(rig.now, Peer::Server, &datagram);
        }
        rig.run(ms(50));
        let answers = Vec::from_iter(std::iter::from_fn(|| answer(&mut link))).concat();
        let has = |text: &[u8]| answers.windows(text.len()).any(|window| window == text);
        assert_eq!((has(b"over 16 KiB"), has(b"Note")), (is_violation, !is_violation));
    }
}

/// Bytes that are mostly small or a frame's kind, so that they often parse some way.
fn frame_like() -> impl Strategy<Value = Vec<u8>> {
    let kind =
        prop::sample::select(vec![0, 0x20, 0x40, 0x60, 0x7f, 0x80, 0x81, 0x82, 0x83, 0x84, 0x85]);
    let field = prop_oneof![8 => 0..6u8, 1 => any::<u8>()];
    let frame = (kind, prop::collection::vec(field, 0..8))
        .prop_map(|(kind, fields)| [vec![kind], fields].concat());
    prop::collection::vec(frame, 1..3).prop_map(|frames| frames.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_frames_leave_a_connection_up_or_end_it_exactly_once(
        to_server: bool,
        packets in prop::collection::vec(frame_like(), 1..6),
    ) {
        let mut forger = Forger::new();
        for frames in &packets {
            if forger.rig.clients[0].state() == State::Connected {
                forger.send(if to_server { Side::Server } else { Side::Client }, frames);
            }
        }
        let Rig { server, clients, .. } = &forger.rig;
        let (log, is_up) = match to_server {
            true => (&server.log, server.stats(forger.id).is_some()),
            false => (&clients[0].log, clients[0].stats(Party::Server).is_some()),
        };
        let ends = log.iter().filter(|seen| matches!(seen, Seen::ClientDisconnected(..) | Seen::Disconnected(_)));
        prop_assert_eq!(ends.count(), usize::from(!is_up));
    }
}
