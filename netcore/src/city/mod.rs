//! A multiplayer city: traffic, pedestrians, lights, and players who walk and drive.
//!
//! The engine passes plain data to a [`CityServer`] in each tick, and reads events and poses from a
//! [`CityClient`] in each frame. It keeps rendering, physics and sound. `docs/city.md` is the guide.
//!
//! ```
//! use netcore::city::*;
//! use netcore::replication::Registry;
//! use netcore::{Instant, NetworkService, Protocol, Seed, transport::MemoryNetwork};
//! use std::time::Duration;
//!
//! struct Game {
//!     server: CityServer,
//!     client: CityClient,
//! }
//! let mut game = Game {
//!     server: CityServer::new(&Registry::new(), Default::default())?,
//!     client: CityClient::new(&Registry::new(), Default::default())?,
//! };
//! let mut host = NetworkService::<Game>::new(Protocol::new(), Seed::insecure(1));
//! host.add_module(game.server.module(|game: &mut Game| &mut game.server))?;
//! host.add_module(game.client.module(|game: &mut Game| &mut game.client))?;
//! host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
//! game.client.ready(&mut host)?;
//!
//! let car = VehicleSnapshot { id: VehicleId(7), position: [3.0, 0.0, 0.0], ..Default::default() };
//! for frame in 0..240 {
//!     let now = Instant::from(Duration::from_millis(16 * frame));
//!     host.receive(now);
//!     while host.poll(&mut game).is_some() {}
//!     while host.next_tick().is_some() {
//!         game.server.set_traffic(&[car], |_| 1)?;
//!         game.server.step(&mut host, &mut FlatGround)?;
//!         game.server.send(&mut host);
//!     }
//!     game.client.set_driving(Controls { throttle: 1.0, ..Default::default() })?;
//!     game.client.update(&mut host, &mut FlatGround)?;
//!     if game.client.events().iter().any(|event| matches!(event, CityClientEvent::LocalPlayerSpawned(_))) {
//!         game.client.request_enter(&mut host, car.id, Seat::DRIVER)?;
//!     }
//!     host.flush(now);
//! }
//! assert!(game.client.vehicle(car.id).is_some_and(|shown| shown.pose.position[2] > 10.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Payloads and broadcasters
//!
//! The plain way sends every pose to every client, for a game that has its own netcode. Positions
//! are exact, on the axes that `docs/axes.md` states. A plain float that is NaN or infinite fails the send with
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
mod roster;
mod systems;

pub use broadcast::*;
pub use payloads::*;
pub use systems::*;
