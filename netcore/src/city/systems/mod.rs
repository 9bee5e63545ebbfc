//! The whole multiplayer city, over replication and prediction.
//!
//! Beside some vector arithmetic, it uses only the crate's public API. `docs/city.md` is its manual.

mod audio;
mod caster;
mod chassis;
mod client;
mod correction;
mod error;
mod geometry;
mod leash;
mod physics;
mod player;
mod schema;
mod server;

pub use audio::{EngineModel, Sound, VehicleAudio};
pub use caster::{InteractCaster, TargetChange};
pub use chassis::Chassis;
pub use client::{
    CityClient, CityClientConfig, CityClientEvent, Controls, Fall, ShownPedestrian, ShownVehicle,
};
pub use correction::{Correction, CorrectionLimits};
pub use error::CityError;
pub use physics::{FlatGround, Physics};
pub use player::{Occupancy, Player};
pub use schema::{PEDESTRIAN, PLAYER, TRAFFIC_LIGHT, VEHICLE};
pub use server::{
    CityServer, CityServerConfig, CityServerEvent, DrivingAuthority, Obstacle, Rules, Sight,
};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/city.md")]
struct Guide;
