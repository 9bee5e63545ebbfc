//! A real worker, gateway and client, beside two nodes that deal in the bytes of protocol/mesh.md.
//!
//! The fuzzer uses it too, so it needs nothing but netcore.

use std::time::Duration;

use netcore::connection::{PublicKey, Ticket, TicketKey};
use netcore::mesh::directory::{
    Change, Directory, Entry, LeaseId, MemoryDirectory, Reply, Request,
};
use netcore::mesh::{Atlas, Gateway, MeshConfig, MeshEvent, MeshKey, NodeSetup, Worker};
use netcore::replication::{
    Axis, ComponentId, Prefab, PrefabId, Registry, Replicated, ReplicationClient,
};
use netcore::service::{MessageType, Module};
use netcore::transport::MemoryNetwork;
use netcore::wire::{self, Encode, Layout};
use netcore::{
    ClientConfig, Event, Instant, MessageId, NetworkService, Recipient, Seed, State, Tick, Wire,
};

pub(crate) const FRAME: MessageType =
    MessageType::new(MessageId::library(40), "Frame", Layout::named("mesh frame"));
pub(crate) const NOTE: MessageType =
    MessageType::new(MessageId::library(41), "Note", Layout::named("mesh note"));
pub(crate) const CAR: PrefabId = PrefabId::new(1);
const WATCH_ALL: [u8; 3] = [4 | 1 << 3, 0, 0xff];
const SECRET: [u8; 32] = [5; 32];

#[derive(Replicated, Debug, PartialEq)]
#[replicated(id = 1)]
pub(crate) struct Paint(pub(crate) u32);

#[derive(Wire)]
pub(crate) struct Frame<'a> {
    tick: Tick,
    #[wire(varint)]
    plan: u64,
    is_stuck: bool,
    #[wire(varint)]
    marks: [u64; 3],
    #[wire(max_len = 67_108_864)]
    pub(crate) records: &'a [u8],
}

#[derive(Wire)]
struct Member {
    lease: u64,
    charter: u64,
    door: Option<Door>,
}

#[derive(Wire)]
struct Door {
    #[wire(max_len = 1024)]
    address: String,
    public_key: [u8; 32],
}

/// One end of a link, with each body that it has heard.
pub(crate) struct End {
    service: NetworkService,
    pub(crate) heard: Vec<(MessageId, Vec<u8>)>,
}

/// Node 1 is the real worker, 2 a played worker, 3 a played gateway and 4 the real gateway.
pub(crate) struct Stage {
    pub(crate) now: Instant,
    pub(crate) worker: Worker,
    pub(crate) gateway: Gateway,
    pub(crate) view: ReplicationClient,
    /// The played worker's link to the real one, the played gateway's, the played worker's to the
    /// real gateway, and a client of the real gateway.
    pub(crate) ends: [End; 4],
    /// For the played worker's next frames to the real worker, and to the real gateway.
    pub(crate) records: [Vec<u8>; 2],
    /// The real worker's, in the latest tick.
    pub(crate) events: Vec<MeshEvent>,
    directory: MemoryDirectory,
    leases: Vec<LeaseId>,
    service: NetworkService<Gateway>,
    /// The real gateway's other client, which `view` belongs to.
    pub(crate) client: NetworkService<ReplicationClient>,
}

pub(crate) fn config() -> MeshConfig {
    let mut registry = Registry::new();
    registry.add::<Paint>().unwrap().add_prefab(Prefab::new(CAR, "car")).unwrap();
    let atlas = Atlas::grid([0.0; 2], [200.0; 2], [2, 1], Axis::Y).unwrap();
    MeshConfig::new(MeshKey::from_bytes(SECRET), atlas, registry)
}

pub(crate) fn to_bytes(value: &impl Encode) -> Vec<u8> {
    wire::encode(value, &mut vec![0; 1 << 14]).unwrap().to_vec()
}

impl Stage {
    /// It starts at three seconds, with every link up.
    pub(crate) fn new(mut config: MeshConfig) -> Self {
        config.min_workers = 2;
        let (directory, networks) =
            (MemoryDirectory::new(), [(); 3].map(|()| MemoryNetwork::new()));
        let setup = |seed| {
            let networks = networks.clone();
            let dial = move |address: &str| Ok(networks[usize::from(address == "played")].client());
            NodeSetup::new(directory.client(), dial, Duration::ZERO, Seed::insecure(seed))
        };
        let (gateway, view) = (
            Gateway::new(config.clone(), setup(4)).unwrap(),
            ReplicationClient::new(&config.registry, Default::default()).unwrap(),
        );
        let mut protocols = [config.protocol.clone(), config.protocol.clone()];
        gateway.module(|gateway: &mut Gateway| gateway).add_messages(&mut protocols[1]).unwrap();
        let (mut service, mut client) = (
            NetworkService::new(protocols[1].clone(), Seed::insecure(5)),
            NetworkService::new(protocols[1].clone(), Seed::insecure(6)),
        );
        service.add_module(gateway.module(|gateway: &mut Gateway| gateway)).unwrap();
        client.add_module(view.module(|view: &mut ReplicationClient| view)).unwrap();
        protocols.iter_mut().for_each(|protocol| {
            view.module(|view: &mut ReplicationClient| view).add_messages(protocol).unwrap()
        });
        protocols[0].add_type(FRAME).unwrap().add_type(NOTE).unwrap();
        let end = |index: usize| End {
            service: NetworkService::new(
                protocols[index / 3].clone(),
                Seed::insecure(10 + index as u64),
            ),
            heard: Vec::new(),
        };
        let worker = Worker::new(config, setup(1), networks[0].server(), "real").unwrap();
        let (now, ends, (records, events, leases)) =
            (Instant::ZERO, std::array::from_fn(end), Default::default());
        let mut stage = Self {
            now,
            worker,
            gateway,
            view,
            ends,
            records,
            events,
            directory,
            leases,
            service,
            client,
        };
        while stage.worker.id().is_none() {
            stage.now += Duration::from_millis(10);
            stage.worker.receive(stage.now);
        }
        stage.join_played_nodes(&networks);
        stage.service.start_server(networks[2].server(), Default::default()).unwrap();
        while stage.now.since_origin() < Duration::from_secs(3) {
            stage.tick(|_| {});
            stage.send(1, NOTE, &WATCH_ALL);
            if stage.client.state() == State::Stopped && stage.gateway.is_whole() {
                stage.client.start_client(networks[2].client(), Default::default()).unwrap();
                stage.ends[3]
                    .service
                    .start_client(networks[2].client(), Default::default())
                    .unwrap();
            }
        }
        assert!(stage.view.is_complete() && stage.worker.regions().count() == 1);
        stage
    }

    fn join_played_nodes(&mut self, networks: &[MemoryNetwork; 3]) {
        let real: Member = wire::decode(&self.list("live/member/")[0].value[1..]).unwrap();
        self.ends[2].service.start_server(networks[1].server(), Default::default()).unwrap();
        let public_key = self.ends[2].service.public_key().unwrap().to_bytes();
        for (node, door) in [(2u32, Some(Door { address: "played".into(), public_key })), (3, None)]
        {
            let Reply::Leased(lease, _) = self.ask(Request::Grant(Duration::from_secs(1 << 20)))
            else {
                panic!()
            };
            let member = Member { lease: lease.0, charter: real.charter, door };
            self.put(&format!("live/member/{node:08x}"), &to_bytes(&member), Some(lease));
            self.put("live/joins", &node.to_le_bytes(), None);
            self.leases.push(lease);

            let ticket = Ticket::new(node.into(), u64::MAX).with_user_data(1u32.to_le_bytes());
            let mut config = ClientConfig::default();
            config.ticket =
                ticket.seal(&TicketKey::new(0x6d65_7368, SECRET), Seed::insecure(node.into()));
            config.pinned_key =
                real.door.as_ref().map(|door| PublicKey::from_bytes(door.public_key));
            self.ends[node as usize - 2]
                .service
                .start_client(networks[0].client(), config)
                .unwrap();
        }
        self.put("live/head/00000002", &[0; 6], None);
    }

    fn ask(&mut self, request: Request) -> Reply {
        self.directory.submit(self.now, 0, request);
        self.directory.poll(self.now).unwrap().1
    }

    pub(crate) fn list(&mut self, prefix: &str) -> Vec<Entry> {
        let Reply::Listed(entries) = self.ask(Request::List(prefix.into())) else { panic!() };
        entries
    }

    fn put(&mut self, key: &str, body: &[u8], lease: Option<LeaseId>) {
        let changes = vec![Change::Put { key: key.into(), value: [&[1], body].concat(), lease }];
        self.ask(Request::Commit { conditions: Vec::new(), changes });
    }

    /// Ends the played worker's lease, with a checkpoint of these sections, each under 16 KiB.
    pub(crate) fn die_leaving(&mut self, sections: [&[u8]; 2]) {
        #[derive(Wire)]
        struct Head(#[wire(varint)] [u64; 4], bool, u8);

        let head = Head([1, sections[0].len() as u64, sections[1].len() as u64, 0], false, 0);
        self.put("live/head/00000002", &to_bytes(&head), None);
        for (number, section) in sections.into_iter().enumerate() {
            self.put(&format!("data/00000002/{:016x}/{number}/00000000", 1), section, None);
        }
        self.ask(Request::Revoke(self.leases[0]));
    }

    /// Sends over one of the [`ends`](Self::ends), if that is still connected.
    pub(crate) fn send(&mut self, end: usize, kind: MessageType, body: &[u8]) {
        let to = if end == 2 { Recipient::AllClients } else { Recipient::Server };
        self.ends[end].service.send_on(kind.channel, to, &kind.with_bytes(body)).ok();
    }

    /// Runs to just before the next tick but one. `step` is the real worker's game.
    pub(crate) fn tick(&mut self, mut step: impl FnMut(&mut Worker)) -> Tick {
        self.ends.iter_mut().for_each(|end| end.heard.clear());
        self.events.clear();
        let tick = Tick::new((self.now.since_origin().as_millis() / 50 + 1) as u32);
        let plan = self.list("live/plan").first().map_or(0, |plan| plan.revision);
        for (end, records) in [0, 2].into_iter().zip(std::mem::take(&mut self.records)) {
            self.send(
                end,
                FRAME,
                &to_bytes(&Frame { tick, plan, is_stuck: false, marks: [0; 3], records: &records }),
            );
        }
        for frame in 0..4 {
            self.now = Duration::from_millis(u64::from(tick.get()) * 50 + 10 * frame).into();
            self.frame(&mut step);
        }
        tick
    }

    fn frame(&mut self, step: &mut impl FnMut(&mut Worker)) {
        let Self { now, worker, gateway, view, service, client, events, .. } = self;
        worker.receive(*now);
        while worker.next_tick().is_some() {
            events.extend(std::iter::from_fn(|| worker.poll()));
            step(worker);
            worker.send(|_, data| data.put(ComponentId::game(9), &0xabcdu16).unwrap());
        }
        worker.flush(*now);
        gateway.receive(*now);
        service.receive(*now);
        while service.poll(gateway).is_some() {}
        while gateway.next_tick(service).is_some() {
            gateway.send(service);
        }
        gateway.flush(*now);
        service.flush(*now);
        client.receive(*now);
        while client.poll(view).is_some() {}
        view.update(client);
        client.flush(*now);
        for End { service, heard } in &mut self.ends {
            service.receive(*now);
            while let Some(event) = service.poll(&mut ()) {
                if let Event::Message(message) = event {
                    heard.push((message.id(), message.payload().to_vec()));
                }
            }
            service.flush(*now);
        }
    }

    /// Whatever the played nodes have said, the real ones must give their client only valid things.
    pub(crate) fn expect_sanity(&self) {
        assert_eq!(
            (self.client.state(), self.view.stats().unusable_packets),
            (State::Connected, 0)
        );
        let world = self.worker.world();
        assert!(
            world.entities().filter_map(|entity| world.pose(entity)).all(|pose| pose.is_finite())
        );
        assert!(world.entities().all(|entity| self.worker.identity(entity).is_some()));
    }
}
