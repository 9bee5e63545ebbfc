//! Replication's messages as protocol/replication.md gives them, and a peer that deals in them.

use netcore::replication::{EntityId, Registry, ReplicationClient};
use netcore::service::Module;
use netcore::{Event, Instant, Message, NetworkService, Protocol, Seed, Wire};

pub(crate) use crate::described::EntityStream;
use crate::game::protocol;
use crate::rig::*;

#[derive(Wire)]
pub(crate) struct Addressed<'a> {
    pub entity: EntityId,
    #[wire(varint)]
    pub id: u16,
    #[wire(max_len = 65_536)]
    pub bytes: &'a [u8],
}

#[derive(Message)]
#[message(library_id = 2, lane = 17, to_client)]
pub(crate) enum EntityNotice<'a> {
    Event(Addressed<'a>),
    Refused { entity: EntityId, component: Option<u16> },
}

#[derive(Message)]
#[message(library_id = 3, lane = 17, to_server)]
pub(crate) enum EntityRequest<'a> {
    Call(Addressed<'a>),
    Propose(Addressed<'a>),
    GotLargeRecord { token: u32 },
    Resend,
}

#[derive(Message)]
#[message(library_id = 1, delivery = reliable_unordered, lane = 17, to_client)]
pub(crate) struct LargeRecord<'a> {
    pub token: u32,
    #[wire(max_len = 1_048_576)]
    pub packet: &'a [u8],
}

#[derive(Message)]
#[message(library_id = 4, delivery = sequenced, lane = 17, to_server)]
pub(crate) struct OwnerPose {
    pub entity: EntityId,
    pub position: [f32; 3],
    pub rotation: OwnerRotation,
}

#[derive(Wire)]
pub(crate) enum OwnerRotation {
    YawDegrees(f32),
    Quaternion([f32; 4]),
}

/// A service with a registry's catalog, and none of replication's receivers.
pub(crate) struct Bare {
    pub service: NetworkService,
    /// Each message's number and body.
    pub heard: Vec<(u16, Vec<u8>)>,
}

impl Bare {
    pub(crate) fn protocol(registry: &Registry) -> Protocol {
        let (mut protocol, client) =
            (protocol(), ReplicationClient::new(registry, Default::default()).unwrap());
        client.module(|client| client).add_messages(&mut protocol).unwrap();
        protocol
    }

    pub(crate) fn new(registry: &Registry, seed: u64) -> Self {
        let service = NetworkService::new(Self::protocol(registry), Seed::insecure(seed));
        Self { service, heard: Vec::new() }
    }

    /// A client of the rig's server, which the test must step.
    pub(crate) fn joining(rig: &mut Rig) -> Self {
        rig.seed += 1;
        let mut bare = Self::new(&rig.registry, rig.seed);
        bare.service.start_client(rig.network.client(), Default::default()).unwrap();
        bare.play(rig, 10);
        bare
    }

    pub(crate) fn play(&mut self, rig: &mut Rig, ticks: u32) {
        for _ in 0..ticks {
            while rig.step().inspect(|_| self.frame(rig.now)).is_none() {
                self.frame(rig.now);
            }
        }
    }

    pub(crate) fn frame(&mut self, now: Instant) {
        self.service.receive(now);
        while let Some(event) = self.service.poll(&mut ()) {
            if let Event::Message(message) = event {
                self.heard.push((message.id().number(), message.payload().to_vec()));
            }
        }
        self.service.flush(now);
    }
}

/// A real client, and a server that sends it whatever the test says.
pub(crate) struct Puppet {
    pub now: Instant,
    pub server: Bare,
    pub client: Client,
}

impl Puppet {
    pub(crate) fn new(registry: &Registry) -> Self {
        let network = netcore::transport::MemoryNetwork::new();
        let (mut server, mut client) =
            (Bare::new(registry, 0), Client::new(registry, Default::default(), 1));
        server.service.start_server(network.server(), Default::default()).unwrap();
        client.service.start_client(network.client(), Default::default()).unwrap();
        let mut puppet = Self { now: Instant::ZERO, server, client };
        (0..10).for_each(|_| puppet.tick(&[]));
        puppet
    }

    /// Plays a tick, in which the server sends these packets of the stream.
    pub(crate) fn tick(&mut self, packets: &[&[u8]]) {
        self.now += ms(50);
        self.server.frame(self.now);
        while self.server.service.next_tick().is_some() {}
        for packet in packets {
            self.server.service.broadcast_to_clients(&EntityStream(packet)).unwrap();
        }
        self.server.service.flush(self.now);
        self.client.frame(self.now);
    }
}
