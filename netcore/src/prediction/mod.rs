//! Input, and entities that a client simulates ahead of the server, so that they answer at once.
//!
//! The game writes one step function over a [`Step`]. The server runs it once a tick, with the
//! inputs that its [`PredictionServer`] has buffered. A [`PredictionClient`] runs it ahead for the
//! entities that it owns, and runs it again from the server's state wherever the two differ.
//!
//! ```
//! use netcore::prediction::{PredictionClient, PredictionServer, Step};
//! use netcore::replication::{Pose, Prefab, PrefabId, Registry, Replicated, ReplicationError};
//! use netcore::replication::{ReplicationClient, ReplicationServer};
//! use netcore::{Event, Instant, NetworkService, Protocol, Seed, transport::MemoryNetwork};
//! use std::time::Duration;
//!
//! #[derive(Replicated)]
//! #[replicated(id = 1, input)]
//! struct Stick(i8);
//!
//! #[derive(Replicated)]
//! #[replicated(id = 2, predicted)]
//! struct Paddle(#[replicated(min = -50, max = 50, precision = 0.001, predictors_only)] f32);
//!
//! fn simulate(step: &mut Step<'_>) -> Result<(), ReplicationError> {
//!     step.each(|step, entity, Paddle(x)| {
//!         let push = step.input(entity).map_or(0.0, |Stick(push)| f32::from(push));
//!         *x += push * step.seconds();
//!         step.set_pose(entity, Pose::at([*x, 0.0, 0.0]))
//!     })
//! }
//!
//! const PADDLE: PrefabId = PrefabId::new(1);
//! let mut registry = Registry::new();
//! registry.add::<Stick>()?.add::<Paddle>()?.add_prefab(Prefab::new(PADDLE, "paddle"))?;
//!
//! struct Game {
//!     world: ReplicationServer,
//!     inputs: PredictionServer,
//!     view: ReplicationClient,
//!     own: PredictionClient,
//! }
//! let mut game = Game {
//!     world: ReplicationServer::new(&registry, Default::default())?,
//!     inputs: PredictionServer::new(&registry, Default::default())?,
//!     view: ReplicationClient::new(&registry, Default::default())?,
//!     own: PredictionClient::new(&registry, Default::default())?,
//! };
//! let mut host = NetworkService::<Game>::new(Protocol::new(), Seed::insecure(1));
//! host.add_module(game.world.module(|game: &mut Game| &mut game.world))?;
//! host.add_module(game.inputs.module(|game: &mut Game| &mut game.inputs))?;
//! host.add_module(game.view.module(|game: &mut Game| &mut game.view))?;
//! host.add_module(game.own.module(|game: &mut Game| &mut game.own))?;
//! host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
//!
//! let paddle = game.world.spawn(PADDLE)?;
//! game.world.set(paddle, &Paddle(0.0))?;
//! for frame in 0..180 {
//!     let now = Instant::from(Duration::from_millis(16 * frame));
//!     host.receive(now);
//!     while let Some(event) = host.poll(&mut game) {
//!         if let Event::ClientConnected(client) = event {
//!             game.world.set_player(paddle, client)?;
//!             game.inputs.set_control(&game.world, client, Some(paddle))?;
//!         }
//!     }
//!     while host.next_tick().is_some() {
//!         simulate(&mut game.inputs.step(&host, &mut game.world)?)?;
//!         game.inputs.send(&mut host, &mut game.world);
//!         game.world.send(&mut host);
//!     }
//!     game.own.set_input(&Stick(5))?;
//!     while let Some(mut step) = game.own.next_step(&mut host, &game.view) {
//!         simulate(&mut step)?;
//!     }
//!     game.view.update(&host);
//!     host.flush(now);
//! }
//! let x = |pose: Option<Pose>| pose.unwrap().position[0];
//! assert!(x(game.own.pose(&game.view, paddle)) > x(game.view.pose(paddle)));
//! assert_eq!(game.own.stats().corrections, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod compare;
mod format;
mod frames;
mod packets;
pub(crate) mod server;
mod snapshot;
mod step;

pub use client::{PredictionClient, PredictionConfig, PredictionEvent, PredictionStats};
pub use compare::Mismatch;
pub use server::{InputConfig, InputReview, InputStats, PredictionServer};
pub use step::Step;
