//! Keeps a server's entities in step on its clients, within each client's interest and budget.
//!
//! The engine owns the live state. Each tick it tells a [`ReplicationServer`] the poses and the
//! components that have changed, and calls [`send`](ReplicationServer::send). Each frame it
//! [`update`](ReplicationClient::update)s a [`ReplicationClient`], and reads its events and poses.
//!
//! ```
//! use netcore::replication::{Pose, Prefab, PrefabId, Registry, Replicated};
//! use netcore::replication::{ReplicationClient, ReplicationServer};
//! use netcore::{Instant, NetworkService, Protocol, Seed, transport::MemoryNetwork};
//! use std::time::Duration;
//!
//! #[derive(Replicated, Debug, PartialEq)]
//! #[replicated(id = 1)]
//! struct Health(#[replicated(min = 0, max = 100)] u8);
//!
//! const CAR: PrefabId = PrefabId::new(1);
//! let mut registry = Registry::new();
//! registry.add::<Health>()?.add_prefab(Prefab::new(CAR, "car"))?;
//!
//! struct Game {
//!     server: ReplicationServer,
//!     client: ReplicationClient,
//! }
//! let mut game = Game {
//!     server: ReplicationServer::new(&registry, Default::default())?,
//!     client: ReplicationClient::new(&registry, Default::default())?,
//! };
//! let mut host = NetworkService::<Game>::new(Protocol::new(), Seed::insecure(1));
//! host.add_module(game.server.module(|game: &mut Game| &mut game.server))?;
//! host.add_module(game.client.module(|game: &mut Game| &mut game.client))?;
//! host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
//!
//! let car = game.server.spawn(CAR)?;
//! game.server.set(car, &Health(80))?;
//! for frame in 0..120 {
//!     let now = Instant::from(Duration::from_millis(16 * frame));
//!     host.receive(now);
//!     while host.poll(&mut game).is_some() {}
//!     while let Some(tick) = host.next_tick() {
//!         game.server.set_pose(car, Pose::with_yaw([tick.get() as f32, 0.0, 0.0], 90.0))?;
//!         game.server.send(&mut host);
//!     }
//!     game.client.update(&mut host);
//!     host.flush(now);
//! }
//! assert_eq!(game.client.get(car), Some(Health(80)));
//! assert!(game.client.pose(car).is_some_and(|pose| pose.position[0] > 30.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod bitset;
mod cache;
mod client;
pub(crate) mod column;
pub(crate) mod entity_map;
mod error;
mod factory;
mod ids;
pub(crate) mod payload;
pub(crate) mod pose;
pub(crate) mod schema;
pub(crate) mod server;
pub(crate) mod stream;

pub use client::{ClientEvent, DisplayConfig, DisplayStats, ReplicationClient};
#[cfg(feature = "capture")]
pub(crate) use client::{Follower, Latecomer, Usage};
pub use entity_map::EntityMap;
pub use error::{ReplicationError, SchemaError, ValueError};
pub use factory::{Factories, Role};
pub use ids::{ComponentId, EntityId, PrefabId, RoomId};
pub use netcore_derive::Replicated;
pub use payload::Payload;
pub use pose::{Axis, Pose, Rotation};
pub use schema::{
    Audience, Field, FieldKind, FieldOptions, FieldReader, FieldWriter, Motion, OwnerLeaves,
    Prefab, Registry, Relevance, Replicated, Schema, Strategy, Value, encoded,
};
pub use server::{
    Candidate, Frustum, Job, OwnerWrite, ReplicationConfig, ReplicationServer, ServerEvent,
    StreamStats, Viewpoint, Visibility,
};
pub use server::{Explanation, SightReason};
