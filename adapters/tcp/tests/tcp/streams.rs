//! What every stream transport is tested for. The WebSocket tests include this file too.

use std::io::{ErrorKind, Read};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use netcore::conformance::{self, Harness};
use netcore::transport::{Arrival, Peer, Transport, TransportError};
use netcore::{
    Channel, Event, Instant, Message, NetworkService, Protocol, Recipient, Seed, ServerConfig,
};
use netcore_tcp::TcpConfig;
use netcore_test_support::{allocations_during, live_bytes};

pub(crate) const NOW: Instant = Instant::ZERO;

pub(crate) fn any_port() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

/// Repeats `step` until it gives a value.
#[track_caller]
pub(crate) fn eventually<R>(mut step: impl FnMut() -> Option<R>) -> R {
    let began = std::time::Instant::now();
    loop {
        if let Some(value) = step() {
            return value;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// One frame's arrivals: a datagram, or `None` for a close.
pub(crate) fn frame(transport: &mut dyn Transport, now: Instant) -> Vec<(Peer, Option<Vec<u8>>)> {
    let mut arrivals = Vec::new();
    while let Some(arrival) = transport.receive(now).unwrap() {
        arrivals.push(match arrival {
            Arrival::Datagram { from, bytes } => (from, Some(bytes.to_vec())),
            Arrival::Closed(peer) => (peer, None),
            other => panic!("unexpected {other:?}"),
        });
    }
    transport.flush(now).unwrap();
    arrivals
}

/// Has `client` send a datagram, and returns the client as the server sees it.
pub(crate) fn greet(server: &mut dyn Transport, client: &mut dyn Transport) -> Peer {
    client.send(NOW, Peer::Server, b"hello");
    eventually(|| {
        assert_eq!(frame(client, NOW), []);
        let mut arrivals = frame(server, NOW).into_iter();
        arrivals.find(|(_, bytes)| bytes.as_deref() == Some(b"hello")).map(|(from, _)| from)
    })
}

/// Runs the server until it has ended this stream, and returns what it wrote there.
pub(crate) fn read_to_end(
    server: &mut dyn Transport,
    now: Instant,
    mut raw: &TcpStream,
) -> Vec<u8> {
    raw.set_nonblocking(true).unwrap();
    let mut bytes = Vec::new();
    eventually(|| {
        assert!(frame(server, now).iter().all(|(_, datagram)| datagram.is_none()));
        let outcome = raw.read_to_end(&mut bytes);
        (!outcome.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)).then_some(())
    });
    bytes
}

/// One section of `protocol/vectors/streams.json`: each stream, the datagrams in it, and whether
/// the receiver refuses what follows them.
pub(crate) fn vectors(section: &str) -> Vec<(Vec<u8>, Vec<Vec<u8>>, bool)> {
    let text = include_str!("../../../../protocol/vectors/streams.json");
    let file: serde_json::Value = serde_json::from_str(text).unwrap();
    let bytes = |digits: &serde_json::Value| hex::decode(digits.as_str().unwrap()).unwrap();
    let cases = [("valid", false), ("invalid", true)].into_iter().flat_map(|(kind, is_refused)| {
        file[section][kind].as_array().unwrap().iter().map(move |case| {
            let datagrams = case["datagrams"].as_array().unwrap().iter().map(bytes).collect();
            (bytes(&case["hex"]), datagrams, is_refused)
        })
    });
    cases.collect()
}

/// Decodes a stream that arrives in pieces. Returns its datagrams, and whether it was refused.
pub(crate) fn decode_in_pieces(
    framing: &mut dyn netcore_tcp::framed::Framing,
    stream: &[u8],
    piece_bytes: usize,
) -> (Vec<Vec<u8>>, bool) {
    let (mut datagrams, mut datagram) = (Vec::new(), Vec::new());
    for mut piece in stream.chunks(piece_bytes) {
        loop {
            match framing.decode(&mut piece, &mut datagram, &mut Vec::new()) {
                Ok(true) => datagrams.push(datagram.clone()),
                Ok(false) => break assert!(piece.is_empty()),
                Err(_) => return (datagrams, true),
            }
        }
    }
    (datagrams, false)
}

pub(crate) fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

type Connect<S, C> = dyn Fn(&S, TcpConfig) -> C;

pub(crate) struct Loopback<S, C> {
    bind: Box<dyn Fn() -> S>,
    connect: Box<Connect<S, C>>,
    client_address: fn(&C) -> Option<SocketAddr>,
    began: std::time::Instant,
}

impl<S: Transport, C: Transport> Harness for Loopback<S, C> {
    type Server = S;
    type Client = C;

    fn server(&mut self) -> Result<S, TransportError> {
        Ok((self.bind)())
    }

    fn client(&mut self, server: &mut S) -> Result<C, TransportError> {
        Ok(self.connect_from(server, any_port()))
    }

    fn restart_client(&mut self, old: C, server: &mut S) -> Option<Result<C, TransportError>> {
        let address = (self.client_address)(&old).unwrap();
        drop(old);
        let new = self.connect_from(server, address);
        assert_eq!((self.client_address)(&new), Some(address));
        Some(Ok(new))
    }

    fn wait(&mut self, duration: Duration) -> Duration {
        std::thread::sleep(duration);
        self.began.elapsed()
    }

    fn live_bytes(&mut self) -> Option<isize> {
        Some(live_bytes())
    }
}

#[derive(Message)]
#[message(id = 1)]
struct Numbered<'a> {
    number: u32,
    filler: &'a [u8],
}

impl<S: Transport, C: Transport> Loopback<S, C> {
    pub(crate) fn new(
        bind: impl Fn() -> S + 'static,
        connect: impl Fn(&S, TcpConfig) -> C + 'static,
        client_address: fn(&C) -> Option<SocketAddr>,
    ) -> Self {
        let (bind, connect) = (Box::new(bind), Box::new(connect));
        Self { bind, connect, client_address, began: std::time::Instant::now() }
    }

    fn connect_from(&self, server: &S, address: SocketAddr) -> C {
        (self.connect)(server, TcpConfig::default().with_client_address(address))
    }

    fn pair(&self) -> (S, C, Peer) {
        let mut server = (self.bind)();
        let mut client = (self.connect)(&server, TcpConfig::default());
        let peer = greet(&mut server, &mut client);
        (server, client, peer)
    }

    pub(crate) fn expect_conformance(self) {
        let report = conformance::check(self).unwrap();
        assert_eq!(report.not_run().count(), 0, "{report}");
    }

    /// Whichever side ends the old connection, and whether or not the server has noticed.
    pub(crate) fn expect_restarts_on_one_port(&self) {
        let mut server = (self.bind)();
        let mut client = self.connect_from(&server, any_port());
        let address = (self.client_address)(&client).unwrap();
        for round in 0..60 {
            let peer = greet(&mut server, &mut client);
            assert_eq!(peer, Peer::Address(address));
            server.send(NOW, peer, &[round]);
            server.flush(NOW).unwrap();
            let reply = eventually(|| frame(&mut client, NOW).pop());
            assert_eq!(reply, (Peer::Server, Some(vec![round])));
            match round % 3 {
                0 => server.close(peer),
                1 => server.send(NOW, peer, b"never read"),
                _ => {}
            }
            drop(client);
            client = self.connect_from(&server, address);
        }
    }

    pub(crate) fn expect_shedding_when_backed_up(&self) {
        const FRAMES: u32 = 200;
        const LATE: u32 = u32::MAX;
        let [mut server, mut client] = [1, 2].map(|seed| {
            let mut protocol = Protocol::new();
            protocol.add::<Numbered<'_>>().unwrap();
            NetworkService::<()>::new(protocol, Seed::insecure(seed))
        });
        let mut config = ServerConfig::default();
        config.connection.initial_bits_per_second = config.connection.max_bits_per_second;
        let (listener, mut now) = ((self.bind)(), NOW);
        client
            .start_client((self.connect)(&listener, TcpConfig::default()), Default::default())
            .unwrap();
        server.start_server(listener, config).unwrap();
        let mut run = |service: &mut NetworkService, heard: &mut Vec<(Channel, u32)>| {
            now += Duration::from_micros(100);
            service.receive(now);
            while let Some(event) = service.poll(&mut ()) {
                if let Event::Message(message) = event {
                    heard.push((
                        message.channel(),
                        message.decode::<Numbered<'_>>().unwrap().number,
                    ));
                }
            }
            service.flush(now);
        };
        let mut heard = Vec::new();
        let id = eventually(|| {
            run(&mut client, &mut heard);
            run(&mut server, &mut heard);
            server.clients().next()
        });
        let (to, peer) = (Recipient::Client(id), server.client_info(id).unwrap().peer);

        // The system takes a while to fill, so the test fills it, and no rate limit is in the way.
        let stream = server.transport_mut::<S>().unwrap();
        fill(stream, peer);
        assert_eq!(server.send_budget_bytes(id), Some(0));
        let before = server.stats(id).unwrap();
        for number in 0..FRAMES {
            let stream = server.transport_mut::<S>().unwrap();
            assert_eq!(stream.send_capacity_bytes(peer), 0);
            let reliable = Numbered { number, filler: &[0; 500] };
            server.send_on(Channel::RELIABLE_ORDERED, to, &reliable).unwrap();
            server.send_on(Channel::UNRELIABLE, to, &Numbered { number, filler: &[] }).unwrap();
            run(&mut server, &mut heard);
        }
        let after = server.stats(id).unwrap();
        assert_eq!(after.dropped_messages - before.dropped_messages, u64::from(FRAMES));

        let on = |channel, heard: &[(Channel, u32)]| -> Vec<u32> {
            heard.iter().filter(|(on, _)| *on == channel).map(|(_, number)| *number).collect()
        };
        eventually(|| {
            let late = Numbered { number: LATE, filler: &[] };
            server.send_on(Channel::UNRELIABLE, to, &late).unwrap();
            run(&mut server, &mut heard);
            run(&mut client, &mut heard);
            let has_all = on(Channel::RELIABLE_ORDERED, &heard).len() >= FRAMES as usize;
            (has_all && !on(Channel::UNRELIABLE, &heard).is_empty()).then_some(())
        });
        assert!(on(Channel::RELIABLE_ORDERED, &heard).into_iter().eq(0..FRAMES));
        assert!(on(Channel::UNRELIABLE, &heard).iter().all(|&number| number == LATE));
    }

    pub(crate) fn expect_last_words_to_arrive(&self) {
        for (server_ends, is_dropped) in
            [(true, false), (true, true), (false, false), (false, true)]
        {
            let (server, client, peer) = self.pair();
            let [server, client]: [Box<dyn Transport>; 2] = [Box::new(server), Box::new(client)];
            let (mut ending, mut other, to) =
                if server_ends { (server, client, peer) } else { (client, server, Peer::Server) };
            let count = fill(&mut *ending, to);
            ending.send(NOW, to, b"last");
            let mut ending = Some(ending).filter(|_| !is_dropped);
            ending.iter_mut().for_each(|ending| ending.close(to));
            let mut arrived = Vec::new();
            eventually(|| {
                ending.iter_mut().for_each(|ending| drop(frame(ending, NOW)));
                arrived.extend(frame(&mut other, NOW).into_iter().map(|(_, bytes)| bytes));
                arrived.pop_if(|last| last.is_none())
            });
            assert_eq!(arrived.pop(), Some(Some(b"last".to_vec())));
            assert!(arrived.into_iter().eq((0..count).map(|number| Some(filler(number)))));
        }
    }

    /// Each is sent once and received once.
    pub(crate) fn allocations_for_1000_datagrams_each_way(&self) -> usize {
        let (mut server, mut client, peer) = self.pair();
        let carry = |from: &mut dyn Transport, peer, to: &mut dyn Transport| {
            (0..10).for_each(|_| from.send(NOW, peer, &[7; 1000]));
            from.flush(NOW).unwrap();
            (0..10).for_each(|_| eventually(|| to.receive(NOW).unwrap().map(drop)));
        };
        let mut rounds = || {
            for _ in 0..100 {
                carry(&mut client, Peer::Server, &mut server);
                carry(&mut server, peer, &mut client);
            }
        };
        rounds();
        allocations_during(rounds)
    }
}

/// Not a datagram of the core's, which ignores it.
fn filler(number: u32) -> Vec<u8> {
    [&[0xFF][..], &number.to_le_bytes().repeat(250)].concat()
}

/// Sends to a peer that does not read until the stream stays backed up. Returns how many it took.
fn fill(transport: &mut dyn Transport, to: Peer) -> u32 {
    let (mut count, mut full_rounds) = (0, 0);
    // Longer than any delayed acknowledgement, which would make room again.
    while full_rounds < 50 {
        full_rounds += 1;
        while transport.send_capacity_bytes(to) > 0 {
            transport.send(NOW, to, &filler(count));
            (count, full_rounds) = (count + 1, 0);
        }
        assert!(count < 2000, "the system took 2 MB that nobody reads");
        std::thread::sleep(Duration::from_millis(10));
        transport.flush(NOW).unwrap();
    }
    count
}
