//! A peer that deals in the bytes of prediction's two messages.

use netcore::service::Module;
use netcore::transport::MemoryNetwork;
use netcore::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};
use netcore::{Channel, Event, Instant, Message, MessageId, NetworkService, Protocol, Seed};

use crate::rig::*;

pub(crate) const INPUT: u16 = 5;
pub(crate) const STATE: u16 = 6;

pub(crate) struct Packet<'a, const NUMBER: u16>(pub &'a [u8]);

impl<const NUMBER: u16> Message for Packet<'_, NUMBER> {
    const ID: MessageId = MessageId::library(NUMBER);
    const NAME: &'static str = "Packet";
    const CHANNEL: Channel = Channel::UNRELIABLE;
    type View<'a> = Packet<'a, NUMBER>;
}

impl<const NUMBER: u16> Encode for Packet<'_, NUMBER> {
    const LAYOUT: Layout = Layout::named(if NUMBER == INPUT { "input" } else { "predicted state" });

    fn encode(&self, out: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        out.write_bytes(self.0)
    }
}

impl<'a, const NUMBER: u16> Decode<'a> for Packet<'a, NUMBER> {
    fn decode(body: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        body.read_bytes(body.bits_left() / 8).map(Self)
    }
}

/// A service with the game's catalog, and no receivers.
pub(crate) struct Bare {
    pub service: NetworkService,
    /// Each message's number and body.
    pub heard: Vec<(u16, Vec<u8>)>,
}

impl Bare {
    fn new(setup: &Setup) -> Self {
        let (mut protocol, Game { view, own, .. }) = (Protocol::new(), Node::new(setup, 0).game);
        view.module(|view| view).add_messages(&mut protocol).unwrap();
        own.module(|own| own).add_messages(&mut protocol).unwrap();
        Self { service: NetworkService::new(protocol, Seed::insecure(7)), heard: Vec::new() }
    }

    /// A client of the rig's server, which the test must [`play`](Self::play).
    pub(crate) fn joining(rig: &mut Rig) -> Self {
        let mut bare = Self::new(&rig.setup);
        bare.service.start_client(rig.network.client(), Default::default()).unwrap();
        bare.play(rig, 20);
        bare
    }

    pub(crate) fn play(&mut self, rig: &mut Rig, frames: u32) {
        for _ in 0..frames {
            self.service.flush(rig.now);
            rig.frame();
            self.read(rig.now);
        }
    }

    pub(crate) fn send_input(&mut self, packet: &[u8]) {
        self.service.send_to_server(&Packet::<INPUT>(packet)).unwrap();
    }

    /// Takes the bodies of one message, and forgets the rest.
    pub(crate) fn take(&mut self, number: u16) -> Vec<Vec<u8>> {
        self.heard.drain(..).filter(|heard| heard.0 == number).map(|heard| heard.1).collect()
    }

    fn read(&mut self, now: Instant) {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut ()) {
            let Event::Message(message) = event else { continue };
            self.heard.push((message.id().number(), message.payload().to_vec()));
        }
    }
}

/// A real client, and a server that sends it whatever the test says.
pub(crate) struct Puppet {
    now: Instant,
    pub server: Bare,
    pub client: Node,
}

impl Puppet {
    /// Twenty ticks after the server's first, at 20 Hz.
    pub(crate) fn new(setup: &Setup) -> Self {
        let (network, mut config) = (MemoryNetwork::new(), setup.service.clone());
        let (mut server, mut client) = (Bare::new(setup), Node::new(setup, 1));
        config.tick_rate = hertz(20);
        server.service.start_server(network.server(), config).unwrap();
        client.service.start_client(network.client(), Default::default()).unwrap();
        server.read(Instant::ZERO);
        let mut puppet = Self { now: Instant::ZERO, server, client };
        (0..20).for_each(|_| puppet.tick(None));
        puppet
    }

    pub(crate) fn tick(&mut self, state: Option<&[u8]>) {
        self.now += ms(50);
        self.server.read(self.now);
        while self.server.service.next_tick().is_some() {}
        state.inspect(|state| {
            self.server.service.broadcast_to_clients(&Packet::<STATE>(state)).unwrap()
        });
        self.server.service.flush(self.now);
        self.client.frame(self.now);
    }
}
