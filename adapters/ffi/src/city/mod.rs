//! The city's payloads and systems.

mod mirror;
mod payload_ids;
mod payloads;

pub use payload_ids::*;
pub use payloads::*;
