//! The city on netcore: a server and its clients in memory, on virtual time, with encryption on.

use std::hint::black_box;
use std::time::Duration;

use netcore::replication::{
    DisplayConfig, EntityId, Job, Motion, Pose, Prefab, PrefabId, Registry, Replicated,
    ReplicationClient, ReplicationConfig, ReplicationServer, RoomId, Viewpoint,
};
use netcore::time::TickRate;
use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
use netcore::{Instant, Network, NetworkService, Protocol, Seed, ServerConfig};
use netcore_city::Row;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::measure::cpu_us;
use crate::script::{Script, Step};
use crate::tape::{Recording, Tape};

const IP_AND_UDP_HEADER_BYTES: u64 = 28;
const MOVER: PrefabId = PrefabId::new(0);
const LIGHT: PrefabId = PrefabId::new(1);

#[derive(Replicated, PartialEq)]
#[replicated(id = 1)]
pub struct Identity {
    pub id: u32,
    kind: u8,
    model: u8,
}

impl Identity {
    pub fn of(row: &Row) -> Self {
        Self { id: row.id, kind: row.kind as u8, model: row.model }
    }
}

#[derive(Replicated, PartialEq)]
#[replicated(id = 2)]
pub struct Braking(pub bool);

#[derive(Replicated, PartialEq)]
#[replicated(id = 3)]
pub struct Signal(#[replicated(min = 0, max = 4)] pub u8);

#[derive(Clone, Copy)]
pub struct Setup {
    pub clients: usize,
    pub tolerance_m: f32,
    pub view_m: Option<f32>,
    pub link: Option<(LinkConditions, u64)>,
    pub buffer: Duration,
    /// The server's, its own included.
    pub threads: usize,
}

pub struct Client {
    pub service: NetworkService<ReplicationClient>,
    pub replica: ReplicationClient,
}

pub struct Server {
    pub service: NetworkService<ReplicationServer>,
    pub replica: ReplicationServer,
    entities: Vec<Option<EntityId>>,
    lights: Vec<EntityId>,
    view_m: Option<f32>,
    client_count: usize,
    viewpoints: Vec<Viewpoint>,
    pool: Option<ThreadPool>,
    /// The part of the last frame that would not have been needed without clients.
    pub for_clients_us: f64,
}

pub struct Session {
    pub now: Instant,
    pub rate: TickRate,
    pub server: Server,
    pub clients: Vec<Client>,
}

impl Session {
    /// Connects every client to a server without entities. With a recording, that stands in for them.
    pub fn new(script: &Script, setup: Setup, recording: Option<Recording>) -> Self {
        let mut registry = Registry::new();
        registry.add::<Identity>().unwrap().add::<Braking>().unwrap().add::<Signal>().unwrap();
        registry.add_prefab(Prefab::new(MOVER, "mover")).unwrap();
        registry.add_prefab(Prefab::new(LIGHT, "light").with_motion(Motion::None)).unwrap();
        let (network, rate) = (MemoryNetwork::new(), TickRate::new(script.tick_rate_hz).unwrap());

        let mut config = ReplicationConfig::default();
        (config.tolerance_m, config.sees_all_at_first) =
            (setup.tolerance_m, setup.view_m.is_none());
        let replica = ReplicationServer::new(&registry, config).unwrap();
        let mut service = NetworkService::new(Protocol::new(), Seed::insecure(0));
        service.add_module(replica.module(|replica| replica)).unwrap();
        let mut config = ServerConfig::default();
        (config.max_clients, config.tick_rate) = (setup.clients, rate);
        let is_playing = recording.is_some();
        let tape = Tape::new(network.server(), recording);
        service.start_server(tape, config).unwrap();
        let server = Server {
            service,
            replica,
            entities: vec![None; script.ids],
            lights: Vec::new(),
            view_m: setup.view_m,
            client_count: setup.clients,
            viewpoints: Vec::new(),
            pool: (setup.threads > 1)
                .then(|| ThreadPoolBuilder::new().num_threads(setup.threads - 1).build().unwrap()),
            for_clients_us: 0.0,
        };

        let clients = (1..=setup.clients as u64).filter(|_| !is_playing).map(|number| {
            let mut config = DisplayConfig::default();
            config.buffer = setup.buffer;
            let replica = ReplicationClient::new(&registry, config).unwrap();
            let mut service = NetworkService::new(Protocol::new(), Seed::insecure(number));
            service.add_module(replica.module(|replica| replica)).unwrap();
            let started = match setup.link {
                Some((link, seed)) => service.start_client(
                    Simulated::new(network.client(), link, seed + number),
                    Default::default(),
                ),
                None => service.start_client(network.client(), Default::default()),
            };
            started.map(|()| Client { service, replica }).unwrap()
        });
        let mut session = Self { now: Instant::ZERO, rate, server, clients: clients.collect() };
        while session.server.service.clients().count() < setup.clients {
            session.now += rate.duration_of(1);
            session.clients.iter_mut().for_each(|client| client.exchange(session.now));
            session.serve(None);
        }
        session
    }

    /// One frame of the server, which plays the step if a tick is due. Returns its time in µs.
    pub fn serve(&mut self, step: Option<&Step>) -> f64 {
        cpu_us(|| self.server.frame(self.now, step))
    }
}

/// All that a server has sent, as it would be on the wire.
pub fn wire_bytes(server: &Network) -> u64 {
    let sent = server.clients().filter_map(|client| server.stats(client)).map(|stats| stats.sent);
    sent.map(|sent| sent.bytes + sent.count * IP_AND_UDP_HEADER_BYTES).sum()
}

impl Server {
    fn frame(&mut self, now: Instant, step: Option<&Step>) {
        self.for_clients_us = cpu_us(|| {
            self.service.receive(now);
            while self.service.poll(&mut self.replica).is_some() {}
        });
        if let (Some(_), Some(step)) = (self.service.next_tick(), step) {
            self.play(step);
            self.send();
        }
        self.for_clients_us += cpu_us(|| self.service.flush(now));
    }

    fn send(&mut self) {
        let Self { replica, service, viewpoints, pool, for_clients_us, .. } = self;
        *for_clients_us += cpu_us(|| {
            for (&viewpoint, client) in viewpoints.iter().zip(service.clients()) {
                replica.set_viewpoints(client, &[viewpoint]).unwrap();
            }
        });
        let threads = 1 + pool.as_ref().map_or(0, ThreadPool::current_num_threads);
        replica.send_in_jobs(service, threads, |jobs| {
            *for_clients_us += cpu_us(|| match pool {
                None => jobs.for_each(Job::run),
                Some(pool) => pool.in_place_scope(|scope| {
                    let own = jobs.next();
                    jobs.for_each(|job| scope.spawn(|_| job.run()));
                    own.into_iter().for_each(Job::run);
                }),
            });
        });
    }

    fn play(&mut self, step: &Step) {
        let Self { replica, entities, lights, .. } = self;
        for row in &step.spawned {
            let entity = *entities[row.id as usize].insert(replica.spawn(MOVER).unwrap());
            replica.set(entity, &Identity::of(row)).unwrap();
            replica.set(entity, &Braking(row.braking)).unwrap();
        }
        let entity = |id: u32| entities[id as usize].unwrap();
        step.despawned.iter().for_each(|&id| replica.despawn(entity(id)).unwrap());
        step.braking_changes
            .iter()
            .for_each(|&(id, braking)| replica.set(entity(id), &Braking(braking)).unwrap());
        for row in &step.rows {
            replica
                .set_pose(entity(row.id), Pose::with_yaw(row.position, row.yaw_degrees))
                .unwrap();
        }
        // The lights have no positions, so they are left out of a view, whose cost should not grow
        // with the size of the city.
        if let Some(radius_m) = self.view_m {
            self.viewpoints.clear();
            self.viewpoints.extend((0..self.client_count).map(|index| {
                let id = index * 37 % (step.rows.len() / 2);
                let followed = step.rows.partition_point(|row| (row.id as usize) < id);
                Viewpoint::new(step.rows[followed].position, radius_m)
            }));
            return;
        }
        for &(index, state) in &step.light_changes {
            if index == lights.len() {
                lights.push(replica.bind(LIGHT, RoomId::default(), index as u64).unwrap());
            }
            replica.set(lights[index], &Signal(state)).unwrap();
        }
    }
}

impl Client {
    pub fn exchange(&mut self, now: Instant) {
        self.service.receive(now);
        while self.service.poll(&mut self.replica).is_some() {}
        self.service.flush(now);
    }

    pub fn frame(&mut self, now: Instant, poses: &mut Vec<(EntityId, Pose)>) {
        self.exchange(now);
        self.replica.update(&self.service);
        poses.clear();
        self.replica.poses().for_each(|pose| poses.push(pose));
        black_box((poses, self.replica.events()));
    }
}
