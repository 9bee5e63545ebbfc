//! Networking for multiplayer games with crowds: any engine, any transport.

// Lets the derives name this crate from inside it.
extern crate self as netcore;

#[cfg(feature = "city")]
pub mod city;
pub mod connection;
pub mod service;
pub mod time;
pub mod transport;
pub mod wire;

pub use connection::{Channel, Delivery};
pub use netcore_derive::{Message, Wire};
pub use service::{Direction, Message, MessageId};
pub use time::{Instant, Tick};
pub use transport::Transport;
