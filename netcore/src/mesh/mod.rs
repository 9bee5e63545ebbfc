//! One world on several server processes.
//!
//! A [`Worker`] simulates the entities in the regions that are leased to it. A [`Gateway`] holds
//! clients, and serves them from its copy of the workers' entities. They find each other through
//! a [`Directory`], which also keeps the checkpoints. `docs/meshing.md` is the guide.
//!
//! ```
//! use netcore::mesh::directory::MemoryDirectory;
//! use netcore::mesh::{Atlas, Gateway, MeshConfig, MeshEvent, MeshKey, NodeSetup, Worker};
//! use netcore::replication::{Axis, Pose, Prefab, PrefabId, Registry};
//! use netcore::{Instant, NetworkService, Protocol, Seed, transport::MemoryNetwork};
//! use std::time::Duration;
//!
//! const CAR: PrefabId = PrefabId::new(1);
//! let mut registry = Registry::new();
//! registry.add_prefab(Prefab::new(CAR, "car"))?;
//! // Two regions, which meet at x = 100.
//! let atlas = Atlas::grid([0.0, 0.0], [200.0, 100.0], [2, 1], Axis::Y)?;
//! let mut config = MeshConfig::new(MeshKey::from_bytes([7; 32]), atlas, registry);
//! config.min_workers = 2;
//!
//! // In production these are etcd and UDP, and each node is a process.
//! let (directory, networks) = (MemoryDirectory::new(), [MemoryNetwork::new(), MemoryNetwork::new()]);
//! let setup = |seed| {
//!     let networks = networks.clone();
//!     let dial = move |address: &str| Ok(networks[usize::from(address == "east")].client());
//!     NodeSetup::new(directory.client(), dial, Duration::ZERO, Seed::insecure(seed))
//! };
//! let mut workers = [
//!     Worker::new(config.clone(), setup(1), networks[0].server(), "west")?,
//!     Worker::new(config.clone(), setup(2), networks[1].server(), "east")?,
//! ];
//! let mut gateway = Gateway::new(config, setup(3))?;
//! let mut service = NetworkService::<Gateway>::new(Protocol::new(), Seed::insecure(4));
//! service.add_module(gateway.module(|gateway: &mut Gateway| gateway))?;
//! service.start_server(MemoryNetwork::new().server(), Default::default())?;
//!
//! for frame in 0..1000 {
//!     let now = Instant::from(Duration::from_millis(5 * frame));
//!     for worker in &mut workers {
//!         worker.receive(now);
//!         while worker.next_tick().is_some() {
//!             while let Some(event) = worker.poll() {
//!                 if matches!(event, MeshEvent::Populate(region) if region.get() == 0) {
//!                     worker.world_mut().spawn(CAR)?;
//!                 }
//!             }
//!             for car in worker.own_entities().collect::<Vec<_>>() {
//!                 let [x, y, z] = worker.world().pose(car).unwrap().position;
//!                 worker.world_mut().set_pose(car, Pose::with_yaw([x + 2.0, y, z], 90.0))?;
//!             }
//!             worker.send(|_, _| {});
//!         }
//!         worker.flush(now);
//!     }
//!     gateway.receive(now);
//!     service.receive(now);
//!     while service.poll(&mut gateway).is_some() {}
//!     while gateway.next_tick(&mut service).is_some() {
//!         gateway.send(&mut service);
//!     }
//!     gateway.flush(now);
//!     service.flush(now);
//! }
//! let car = gateway.world().entities().next().unwrap();
//! assert_eq!(gateway.identity(car).map(|car| car.authority), workers[1].id());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atlas;
mod chart;
mod clock;
mod config;
pub mod directory;
mod durability;
mod error;
mod event;
mod framing;
mod gateway;
mod ids;
mod links;
mod membership;
mod messages;
mod mirror;
mod node;
mod steward;
mod titles;
mod worker;

pub use atlas::{Atlas, Bounds, Cabin, Region};
pub use config::{MeshConfig, MeshKey, NodeSetup};
use directory::Directory;
pub use error::MeshError;
pub use event::{MeshEvent, MeshStats, NodeState, RemoteClient};
pub use framing::PrivateData;
pub use gateway::Gateway;
pub use ids::{Container, Epoch, Identity, NodeId, RegionId};
pub use worker::Worker;
