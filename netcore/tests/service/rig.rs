//! A server and its clients, each client behind a simulated link of its own.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use netcore::transport::{LinkConditions, MemoryNetwork, MemoryTransport, Peer, Simulated};
use netcore::{
    Channel, ClientConfig, ClientId, DisconnectReason, Event, Instant, Message, NetworkService,
    Party, Protocol, Seed, ServerConfig, Side, State, Transport,
};
pub(crate) use netcore_test_support::{awful, distant, jittery, ms, perfect, secs, with};

#[derive(Message, Debug, PartialEq)]
#[message(id = 1)]
pub(crate) struct Note(pub u32);

/// Encodes to exactly its bytes, so that a test can hit a limit to the byte.
#[derive(Debug, PartialEq)]
pub(crate) struct Blob<'a>(pub &'a [u8]);

#[derive(Message, Debug, PartialEq)]
#[message(id = 3, to_client)]
pub(crate) struct Order(pub u32);

mod blob {
    use super::Blob;
    use netcore::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};
    use netcore::{Channel, Message, MessageId};

    impl Encode for Blob<'_> {
        const LAYOUT: Layout = Layout::named("blob");

        fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
            writer.write_bytes(self.0)
        }
    }

    impl<'a> Decode<'a> for Blob<'a> {
        fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
            reader.read_bytes(reader.bits_left() / 8).map(Blob)
        }
    }

    impl Message for Blob<'_> {
        const ID: MessageId = MessageId::game(2);
        const NAME: &'static str = "Blob";
        const CHANNEL: Channel = Channel::RELIABLE_ORDERED;
        type View<'a> = Blob<'a>;
    }
}

pub(crate) const ALL_MODES: [Channel; 4] = [
    Channel::UNRELIABLE,
    Channel::SEQUENCED,
    Channel::RELIABLE_UNORDERED,
    Channel::RELIABLE_ORDERED,
];

pub(crate) fn protocol() -> Protocol {
    let mut protocol = Protocol::new();
    protocol.add::<Note>().unwrap().add::<Blob>().unwrap().add::<Order>().unwrap();
    protocol
}

/// Bytes that differ from those of any other `tag`, and from place to place.
pub(crate) fn pattern(tag: usize, length: usize) -> Vec<u8> {
    (0..length).map(|index| ((index * 31 + tag * 7 + index / 251) ^ (tag >> 8)) as u8).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Seen {
    Started(Side),
    Stopped(Side),
    JoinRequested(ClientId),
    JoinAbandoned(ClientId),
    ClientConnected(ClientId),
    ClientDisconnected(ClientId, DisconnectReason),
    ClientSuspended(ClientId),
    ClientResumed(ClientId),
    ClientMoved(ClientId),
    TransportFailed(&'static str),
    Suspended,
    Resumed,
    Connected(ClientId),
    ConnectFailed(DisconnectReason),
    Disconnected(DisconnectReason),
    Note(Party, u32),
    Blob(Vec<u8>),
    Other(u16),
}

impl From<Event<'_>> for Seen {
    fn from(event: Event<'_>) -> Self {
        match event {
            Event::Started(side) => Self::Started(side),
            Event::Stopped(side) => Self::Stopped(side),
            Event::JoinRequested(id) => Self::JoinRequested(id),
            Event::JoinAbandoned(id) => Self::JoinAbandoned(id),
            Event::ClientConnected(id) => Self::ClientConnected(id),
            Event::ClientDisconnected(id, reason) => Self::ClientDisconnected(id, reason),
            Event::ClientSuspended(id) => Self::ClientSuspended(id),
            Event::ClientResumed(id) => Self::ClientResumed(id),
            Event::ClientMoved(id) => Self::ClientMoved(id),
            Event::Suspended => Self::Suspended,
            Event::Resumed => Self::Resumed,
            Event::TransportFailed { transport, .. } => Self::TransportFailed(transport),
            Event::Connected(id) => Self::Connected(id),
            Event::ConnectFailed(reason) => Self::ConnectFailed(reason),
            Event::Disconnected(reason) => Self::Disconnected(reason),
            Event::Message(message) => match (message.decode::<Note>(), message.decode::<Blob>()) {
                (Ok(Note(number)), _) => Self::Note(message.sender(), number),
                (_, Ok(Blob(bytes))) => Self::Blob(bytes.to_vec()),
                _ => Self::Other(message.id().number()),
            },
            other => panic!("unexpected {other:?}"),
        }
    }
}

pub(crate) struct Node {
    pub service: NetworkService,
    pub log: Vec<Seen>,
    /// A frozen program neither reads nor writes.
    pub frozen: bool,
}

impl Node {
    pub(crate) fn new(protocol: Protocol, seed: u64) -> Self {
        Self {
            service: NetworkService::new(protocol, Seed::insecure(seed)),
            log: Vec::new(),
            frozen: false,
        }
    }

    pub(crate) fn read(&mut self, now: Instant) {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut ()) {
            self.log.push(event.into());
        }
    }

    pub(crate) fn take_log(&mut self) -> Vec<Seen> {
        std::mem::take(&mut self.log)
    }

    pub(crate) fn notes(&self) -> Vec<u32> {
        let number =
            |seen: &Seen| if let Seen::Note(_, number) = seen { Some(*number) } else { None };
        self.log.iter().filter_map(number).collect()
    }

    pub(crate) fn blobs(&self) -> Vec<&[u8]> {
        self.log
            .iter()
            .filter_map(|seen| if let Seen::Blob(bytes) = seen { Some(&bytes[..]) } else { None })
            .collect()
    }

    pub(crate) fn link(&mut self) -> &mut Simulated<MemoryTransport> {
        self.service.transport_mut().unwrap()
    }

    pub(crate) fn id(&self) -> ClientId {
        self.service.client_id().unwrap()
    }
}

impl Deref for Node {
    type Target = NetworkService;

    fn deref(&self) -> &NetworkService {
        &self.service
    }
}

impl DerefMut for Node {
    fn deref_mut(&mut self) -> &mut NetworkService {
        &mut self.service
    }
}

pub(crate) struct Rig {
    pub now: Instant,
    pub frame: Duration,
    pub network: MemoryNetwork,
    pub server: Node,
    pub clients: Vec<Node>,
    pub seed: u64,
}

impl Rig {
    /// Nothing is started yet.
    pub(crate) fn idle(network: MemoryNetwork, protocol: Protocol) -> Self {
        let server = Node::new(protocol, 0);
        Self { now: Instant::ZERO, frame: ms(10), network, server, clients: Vec::new(), seed: 0 }
    }

    pub(crate) fn serving(config: ServerConfig) -> Self {
        let mut rig = Self::idle(MemoryNetwork::new(), protocol());
        rig.server.start_server(rig.network.server(), config).unwrap();
        rig
    }

    /// One client, connected, with both logs emptied.
    pub(crate) fn connected(conditions: LinkConditions) -> Self {
        Self::serving(with(|config: &mut ServerConfig| config.rate_limit = None)).joined(conditions)
    }

    pub(crate) fn joined(mut self, conditions: LinkConditions) -> Self {
        let index = self.dial(conditions, ClientConfig::default());
        self.run_until(|rig| {
            rig.clients[index]
                .client_id()
                .is_some_and(|id| rig.server.clients().any(|other| other == id))
        });
        self.server.log.clear();
        self.clients[index].log.clear();
        self
    }

    /// A client's endpoint with an IP address.
    pub(crate) fn link_at(&self, host: &str, port: u16) -> MemoryTransport {
        self.network
            .client_at(Peer::Address(std::net::SocketAddr::new(host.parse().unwrap(), port)))
    }

    pub(crate) fn dial(&mut self, conditions: LinkConditions, config: ClientConfig) -> usize {
        let link = Simulated::new(self.network.client(), conditions, self.seed);
        self.dial_over(link, protocol(), config)
    }

    pub(crate) fn dial_over(
        &mut self,
        transport: impl Transport,
        protocol: Protocol,
        config: ClientConfig,
    ) -> usize {
        self.seed += 1;
        let mut client = Node::new(protocol, self.seed);
        client.start_client(transport, config).unwrap();
        self.clients.push(client);
        self.clients.len() - 1
    }

    /// Runs until the client is in or has failed, and gives the reason if it failed.
    pub(crate) fn outcome(&mut self, index: usize) -> Result<ClientId, DisconnectReason> {
        self.run_until(|rig| rig.clients[index].state() != State::Connecting);
        self.run(ms(200));
        let client = &self.clients[index];
        client.client_id().ok_or_else(|| client.disconnect_reason().unwrap().clone())
    }

    /// Flushes what the test has sent, lets a frame pass, and reads. Returns whether a tick began.
    pub(crate) fn step(&mut self) -> bool {
        let now = self.now;
        self.running().for_each(|node| node.flush(now));
        self.now += self.frame;
        let now = self.now;
        self.running().for_each(|node| node.read(now));
        !self.server.frozen && std::iter::from_fn(|| self.server.next_tick()).count() > 0
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        self.run_with(duration, |_| {});
    }

    /// Calls `each_tick` at the start of each of the server's ticks.
    pub(crate) fn run_with(&mut self, duration: Duration, mut each_tick: impl FnMut(&mut Self)) {
        let end = self.now + duration;
        while self.now < end {
            if self.step() {
                each_tick(self);
            }
        }
    }

    /// Returns how long it took.
    #[track_caller]
    pub(crate) fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> Duration {
        let began = self.now;
        while !done(self) {
            assert!(self.now - began < secs(200), "it never happened");
            self.step();
        }
        self.now - began
    }

    fn running(&mut self) -> impl Iterator<Item = &mut Node> {
        std::iter::once(&mut self.server).chain(&mut self.clients).filter(|node| !node.frozen)
    }
}
