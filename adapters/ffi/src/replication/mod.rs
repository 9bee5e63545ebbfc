//! Entities: the server's world, and a client's display of it.

mod display;
mod display_events;
mod display_requests;
mod entity;
mod interest;
mod world;
mod world_components;
mod world_entities;
mod world_events;

pub(crate) use display::Display;
pub use display::*;
pub use display_events::*;
pub use display_requests::*;
pub use entity::*;
pub use interest::*;
pub(crate) use world::World;
pub use world::*;
pub use world_components::*;
pub use world_entities::*;
pub use world_events::*;
