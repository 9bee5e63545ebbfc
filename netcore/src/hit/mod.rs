//! Lag compensation: shots and splashes, tested against entities where the attacker saw them.
//!
//! A [`HitWorld`] keeps each entity's [`Hitbox`]es and its [`PoseHistory`]. The server records poses
//! at the end of each tick. It gives each shot the time that the shooter had on display, and a
//! function that casts against the level. What is hit comes back as [`Damage`].
//!
//! ```
//! use netcore::hit::{Attack, HitConfig, HitWorld, Hitbox, Ray};
//! use netcore::replication::{EntityId, Pose};
//! use netcore::{Tick, time::TickTime};
//!
//! let runner = EntityId::from_bits(1).unwrap();
//! let mut hits = HitWorld::new(HitConfig::default())?;
//! hits.insert(runner, &[Hitbox::sphere(0.3).with_multiplier(2.0)])?;
//! for tick in 0..=20 {
//!     hits.record(Tick::new(tick), runner, Pose::with_yaw([tick as f32, 0.0, 10.0], 0.0))?;
//! }
//!
//! // The runner is at x = 20 by now, but the shooter saw it at 8.5.
//! let ray = Ray::new([8.5, 0.0, 0.0], [0.0, 0.0, 1.0], 100.0);
//! let attack = Attack::new(25.0).seen_at(TickTime::from(Tick::new(8)).offset_by(0.5));
//! let open_field = |_: &Ray| None;
//! assert!(hits.shoot(ray, Attack::new(25.0), open_field)?.hit.is_none());
//! assert!(hits.shoot(ray, attack, open_field)?.hit.is_some());
//! assert_eq!(hits.poll().map(|damage| (damage.entity, damage.amount)), Some((runner, 50.0)));
//!
//! let wall_at_5_m = |_: &Ray| Some(5.0);
//! assert!(hits.shoot(ray, attack, wall_at_5_m)?.is_blocked);
//! assert_eq!(hits.poll(), None);
//! # Ok::<(), netcore::hit::HitError>(())
//! ```

mod attacks;
mod bodies;
mod body;
mod bounds;
mod config;
mod error;
mod geometry;
mod history;
mod hitbox;
mod outcome;
mod query;
mod search;
mod world;

pub use config::{HistoryConfig, HitConfig};
pub use error::HitError;
pub use history::PoseHistory;
pub use hitbox::{Hitbox, Shape};
pub use outcome::{Damage, DamageKind, Hit, HitStats, Impact};
pub use query::{Attack, Ray, Splash};
pub use world::HitWorld;
