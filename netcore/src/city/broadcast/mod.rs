//! The plain path: every pose in every tick, for a game that keeps its own entities.
//!
//! It uses only the crate's public API. `docs/broadcasters.md` is its manual.

mod batches;
mod city;
mod error;
mod joiners;
mod light_receiver;
mod lights;
mod messages;
mod pedestrian_receiver;
mod pedestrians;
mod tracker;
mod traffic;
mod traffic_receiver;

pub use city::CityBroadcaster;
pub use error::BroadcastError;
pub use light_receiver::TrafficLightReceiver;
pub use lights::TrafficLightBroadcaster;
pub use pedestrian_receiver::{PedestrianReceiver, PedestrianUpdate};
pub use pedestrians::PedestrianBroadcaster;
pub use traffic::TrafficBroadcaster;
pub use traffic_receiver::{TrafficReceiver, VehicleUpdate};

/// How many entities of its kind a receiver holds by default.
const DEFAULT_LIMIT: usize = 1 << 16;

/// Finds a broadcaster or a receiver in the game's state.
type Access<G, T> = fn(&mut G) -> &mut T;

/// Hands the game an update, with the server's tick that it belongs to.
type Handler<G, T> = fn(&mut G, crate::Tick, T);

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/broadcasters.md")]
struct Guide;
