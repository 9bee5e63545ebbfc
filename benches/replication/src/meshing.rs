//! The work of each worker of a mesh, and of a gateway, as one world is shared among more workers.

use std::error::Error;
use std::time::Duration;

use netcore::mesh::directory::MemoryDirectory;
use netcore::mesh::{Atlas, Gateway, MeshConfig, MeshEvent, MeshKey, MeshStats, NodeSetup, Worker};
use netcore::replication::{
    Axis, ComponentId, EntityId, EntityMap, Pose, Prefab, PrefabId, Registry, Replicated,
    ReplicationClient, RoomId, Viewpoint,
};
use netcore::transport::MemoryNetwork;
use netcore::{Instant, NetworkService, Protocol, Seed};
use netcore_city::Row;

use crate::measure::{SETTLING_S, bytes_held_by, cpu_us, percentile};
use crate::script::{Script, Step};

const THING: PrefabId = PrefabId::new(0);
const ROUTE: ComponentId = ComponentId::game(100);
const FRAMES_PER_TICK: u32 = 10;
/// What a game might keep for an entity beside its row's id.
const ROUTE_BYTES: [u8; 16] = [0; 16];

#[derive(Replicated)]
#[replicated(id = 1)]
struct Braking(bool);

struct Host {
    worker: Worker,
    rows: EntityMap<u32>,
    own: Vec<EntityId>,
}

/// One kind of node's CPU time in each tick.
#[derive(Default)]
struct Times(Vec<f64>);

pub fn workers() -> Result<(), Box<dyn Error>> {
    let script = Script::city(50_000, 300)?;
    println!(
        "\n{}, 64 regions, one gateway: CPU time of a tick, as the mean and the 99th percentile\n",
        script.name
    );
    println!(
        "| workers | entities each | ghosts each | handovers/s | worker ms | gateway ms | Mbit/s to other nodes, each | checkpoint KiB, each | gateway MiB |"
    );
    [1, 2, 4].into_iter().try_for_each(|count| run(&script, count))
}

fn config(script: &Script, workers: usize) -> Result<MeshConfig, Box<dyn Error>> {
    let mut registry = Registry::new();
    registry.add::<Braking>()?.add_prefab(Prefab::new(THING, "thing"))?;
    let corner = |pick: fn(f32, f32) -> f32| {
        [0, 2].map(|axis| {
            script.ticks[0].rows.iter().map(|row| row.position[axis]).reduce(pick).unwrap_or(0.0)
        })
    };
    let atlas = Atlas::grid(corner(f32::min), corner(f32::max), [8, 8], Axis::Y)?;
    let mut config = MeshConfig::new(MeshKey::from_bytes([1; 32]), atlas, registry);
    // Soon enough for the loads to be even before anything is measured.
    (config.min_workers, config.balance_interval) = (workers, Some(Duration::from_secs(2)));
    Ok(config)
}

fn run(script: &Script, count: usize) -> Result<(), Box<dyn Error>> {
    let (config, directory) = (config(script, count)?, MemoryDirectory::new());
    let networks: Vec<_> = (0..=count).map(|_| MemoryNetwork::new()).collect();
    let setup = |seed: usize| {
        let networks = networks.clone();
        let dial =
            move |address: &str| Ok(networks[address.parse::<usize>().expect("an index")].client());
        NodeSetup::new(directory.client(), dial, Duration::ZERO, Seed::insecure(seed as u64))
    };
    let mut hosts = Vec::new();
    for (index, network) in networks[..count].iter().enumerate() {
        let worker =
            Worker::new(config.clone(), setup(index), network.server(), &index.to_string())?;
        hosts.push(Host { worker, rows: EntityMap::default(), own: Vec::new() });
    }
    let mut gateway = Gateway::new(config.clone(), setup(count))?;
    let mut service = NetworkService::new(Protocol::new(), Seed::insecure(100));
    service.add_module(gateway.module(|gateway: &mut Gateway| gateway))?;
    service.start_server(networks[count].server(), Default::default())?;
    // With a viewpoint, so that the gateway keeps its interest grid.
    let mut view = ReplicationClient::new(&config.registry, Default::default()).unwrap();
    let mut client = NetworkService::new(Protocol::new(), Seed::insecure(101));
    client.add_module(view.module(|view: &mut ReplicationClient| view))?;
    client.start_client(networks[count].client(), Default::default())?;

    let (mut now, mut table) = (Instant::ZERO, vec![None; script.ids]);
    let (mut worker_times, mut gateway_times, mut before) =
        (Times::default(), Times::default(), Vec::new());
    let settling = 2 * SETTLING_S * script.tick_rate_hz as usize;
    for (number, step) in script.ticks.iter().enumerate() {
        table.fill(None);
        step.rows.iter().for_each(|row| table[row.id as usize] = Some(*row));
        let (mut worker_us, mut gateway_us) = (vec![0.0; count], 0.0);
        for _ in 0..FRAMES_PER_TICK {
            now += config.tick_rate.duration_of(1) / FRAMES_PER_TICK;
            hosts
                .iter_mut()
                .zip(&mut worker_us)
                .for_each(|(host, us)| *us += cpu_us(|| host.frame(now, step, &table)));
            gateway_us += cpu_us(|| serve(&mut gateway, &mut service, now));
            client.receive(now);
            while client.poll(&mut view).is_some() {}
            view.update(&client);
            client.flush(now);
        }
        if number < settling {
            before = hosts.iter().map(|host| host.worker.stats()).collect();
        } else {
            worker_times.0.extend(worker_us);
            gateway_times.0.push(gateway_us);
        }
    }

    let entities = script.ticks.last().map_or(0, |step| step.rows.len());
    let own: usize = hosts.iter().map(|host| host.worker.own_entities().count()).sum();
    assert!(
        own.abs_diff(entities) < entities / 100
            && gateway.world().entity_count().abs_diff(entities) < entities / 100
    );
    let ghosts = hosts.iter().map(|host| host.worker.world().entity_count()).sum::<usize>() - own;
    let seconds = (script.ticks.len() - settling) as f64 / f64::from(script.tick_rate_hz);
    let rate = |count: fn(&MeshStats) -> u64| {
        hosts
            .iter()
            .zip(&before)
            .map(|(host, before)| count(&host.worker.stats()) - count(before))
            .sum::<u64>() as f64
            / seconds
    };
    println!(
        "| {count} | {} | {} | {:.0} | {} | {} | {:.1} | {} | {} |",
        Vec::from_iter(hosts.iter().map(|host| host.own.len().to_string())).join(", "),
        ghosts / count,
        rate(|stats| stats.handovers_sent),
        worker_times.summary(),
        gateway_times.summary(),
        rate(|stats| stats.sent_bytes) * 8e-6 / count as f64,
        hosts.iter().map(|host| host.worker.stats().checkpoint_bytes).sum::<u64>()
            / 1024
            / count as u64,
        bytes_held_by((gateway, service)) >> 20,
    );
    Ok(())
}

fn serve(gateway: &mut Gateway, service: &mut NetworkService<Gateway>, now: Instant) {
    gateway.receive(now);
    service.receive(now);
    while service.poll(gateway).is_some() {}
    while gateway.next_tick(service).is_some() {
        for client in service.clients() {
            gateway
                .world_mut()
                .set_viewpoints(client, &[Viewpoint::new([0.0; 3], 200.0)])
                .expect("it is connected");
        }
        gateway.send(service);
    }
    gateway.flush(now);
    service.flush(now);
}

impl Host {
    fn frame(&mut self, now: Instant, step: &Step, table: &[Option<Row>]) {
        self.worker.receive(now);
        while self.worker.next_tick().is_some() {
            let mut populated = Vec::new();
            while let Some(event) = self.worker.poll() {
                match event {
                    MeshEvent::Populate(region) => populated.push(region),
                    MeshEvent::Gained { entity, .. } => {
                        self.rows.insert(
                            entity,
                            self.worker
                                .private(entity, ROUTE)
                                .and_then(Result::ok)
                                .expect("it was put"),
                        );
                    }
                    MeshEvent::HandedOver { entity, .. } => drop(self.rows.remove(entity)),
                    _ => {}
                }
            }
            for row in if populated.is_empty() { &step.spawned } else { &step.rows } {
                let region = self.worker.region_at(RoomId::default(), row.position);
                if self.worker.holder(region).is_some_and(|holder| Some(holder) == self.worker.id())
                {
                    self.rows.insert(
                        self.worker.world_mut().spawn(THING).expect("there is room"),
                        row.id,
                    );
                }
            }
            self.play(table);
            self.worker.send(|entity, data| {
                data.put(ROUTE, &(self.rows.get(entity).copied().unwrap_or(0), ROUTE_BYTES))
                    .expect("it is small")
            });
        }
        self.worker.flush(now);
    }

    fn play(&mut self, table: &[Option<Row>]) {
        self.own.clear();
        self.own.extend(self.worker.own_entities());
        let world = self.worker.world_mut();
        for &entity in &self.own {
            let outcome = match self.rows.get(entity).and_then(|&id| table[id as usize]) {
                Some(row) => world
                    .set_pose(entity, Pose::with_yaw(row.position, row.yaw_degrees))
                    .and_then(|()| world.set(entity, &Braking(row.braking))),
                None => {
                    self.rows.remove(entity);
                    world.despawn(entity)
                }
            };
            outcome.expect("it is this worker's");
        }
    }
}

impl Times {
    fn summary(&mut self) -> String {
        let mean_us = self.0.iter().sum::<f64>() / self.0.len() as f64;
        format!("{:.1}, {:.1}", mean_us / 1e3, percentile(&mut self.0, 99.0) / 1e3)
    }
}
