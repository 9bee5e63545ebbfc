//! A service with some of the library's modules, and a peer that sends it any bytes as their messages.

use std::marker::PhantomData;
use std::time::Duration;

use netcore::connection::Encryption;
use netcore::service::Module;
use netcore::transport::MemoryNetwork;
use netcore::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};
use netcore::{
    Channel, ClientConfig, Instant, Message, MessageId, NetworkService, Protocol, Seed,
    ServerConfig,
};

use crate::peer::Text;

/// Any bytes, as the library's message `ID`, whose format is `T` unless it is a packet.
pub struct Raw<'a, T, const ID: u16>(pub &'a [u8], pub PhantomData<T>);

impl<T: Encode, const ID: u16> Encode for Raw<'_, T, ID> {
    const LAYOUT: Layout = match ID {
        0 => Layout::named("entity stream"),
        5 => Layout::named("input"),
        6 => Layout::named("predicted state"),
        _ => T::LAYOUT,
    };

    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bytes(self.0)
    }
}

impl<'a, T, const ID: u16> Decode<'a> for Raw<'a, T, ID> {
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        Ok(Self(reader.read_bytes(reader.bits_left() / 8)?, PhantomData))
    }
}

impl<T: Encode, const ID: u16> Message for Raw<'_, T, ID> {
    const ID: MessageId = MessageId::library(ID);
    const NAME: &'static str = "Raw";
    const CHANNEL: Channel = Channel::UNRELIABLE;
    type View<'a> = Raw<'a, T, ID>;
}

/// The service under test, and the fuzzer's service at the other end.
pub struct Pair<G> {
    now: Instant,
    protocol: Protocol,
    pub subject: NetworkService<G>,
    pub game: G,
    pub fuzzer: NetworkService,
}

impl<G: 'static> Pair<G> {
    pub fn new(game: G) -> Self {
        let mut protocol = Protocol::new();
        protocol.add::<Text>().unwrap();
        let subject = NetworkService::new(protocol.clone(), Seed::insecure(0));
        let fuzzer = NetworkService::new(protocol.clone(), Seed::insecure(1));
        Self { now: Instant::ZERO, protocol, subject, game, fuzzer }
    }

    /// Gives the subject a module, and the fuzzer its messages.
    pub fn with(mut self, module: impl Module<G>) -> Self {
        module.add_messages(&mut self.protocol).unwrap();
        self.fuzzer = NetworkService::new(self.protocol.clone(), Seed::insecure(1));
        self.subject.add_module(module).unwrap();
        self
    }

    pub fn start(mut self, subject_serves: bool) -> Self {
        let Self { subject, fuzzer, .. } = &mut self;
        let (network, mut server, mut client) =
            (MemoryNetwork::new(), ServerConfig::default(), ClientConfig::default());
        server.connection.encryption = Encryption::Off;
        client.connection.encryption = Encryption::Off;
        if subject_serves {
            subject.start_server(network.server(), server).unwrap();
            fuzzer.start_client(network.client(), client).unwrap();
        } else {
            fuzzer.start_server(network.server(), server).unwrap();
            subject.start_client(network.client(), client).unwrap();
        }
        (0..10).for_each(|_| self.step(50));
        self
    }

    pub fn step(&mut self, pause_ms: u64) {
        self.fuzzer.flush(self.now);
        self.subject.flush(self.now);
        self.now += Duration::from_millis(pause_ms);
        self.fuzzer.receive(self.now);
        while self.fuzzer.poll(&mut ()).is_some() || self.fuzzer.next_tick().is_some() {}
        self.subject.receive(self.now);
        while self.subject.poll(&mut self.game).is_some() || self.subject.next_tick().is_some() {}
    }
}

/// A pause from two bits: none, a frame, a tick, or several.
pub fn pause_ms(choices: u8) -> u64 {
    [0, 20, 50, 200][usize::from(choices & 3)]
}
