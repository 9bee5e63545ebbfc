//! Vehicles, pedestrians, traffic lights and players: the messages of a city game.
//!
//! Positions are exact, in metres, with x east, y up and z north; yaw is clockwise from north. A
//! plain float that is NaN or infinite fails the send with
//! [`EncodeError::NotFinite`](crate::wire::EncodeError::NotFinite). The packed types clamp when
//! they are made. All reliable payloads share one ordered channel, so an entity's spawn, state and
//! despawn arrive in the order sent.
//!
//! [`CityBroadcaster`] and its three parts send them, and [`TrafficReceiver`],
//! [`PedestrianReceiver`] and [`TrafficLightReceiver`] take them in. They also work by themselves:
//!
//! ```
//! use netcore::city::{TrafficBatch, VehicleId, VehicleSnapshot};
//! use netcore::wire::{self, Records};
//! use netcore::Tick;
//!
//! let vehicles: Vec<_> =
//!     (0..1000).map(|id| VehicleSnapshot { id: VehicleId(id), ..Default::default() }).collect();
//! let batch = TrafficBatch { tick: Tick::new(7), vehicles: Records::new(&vehicles) };
//!
//! let mut received = Vec::new();
//! for part in batch.split(1150) {
//!     let mut datagram = [0; 1150];
//!     let part: TrafficBatch = wire::decode(wire::encode(&part, &mut datagram)?)?;
//!     received.extend(part.vehicles);
//! }
//! assert_eq!(received, vehicles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod broadcast;
mod payloads;

pub use broadcast::*;
pub use payloads::*;
