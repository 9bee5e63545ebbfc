//! Networking for multiplayer games with crowds: any engine, any transport.

// Lets the derives name this crate from inside it.
extern crate self as netcore;

#[cfg(feature = "city")]
pub mod city;
#[cfg(feature = "conformance")]
pub mod conformance;
pub mod connection;
pub mod service;
pub mod time;
pub mod transport;
pub mod wire;

pub use connection::{Channel, Delivery, DisconnectReason, Seed};
pub use netcore_derive::{Message, Wire};
pub use service::{
    ClientConfig, ClientId, Context, Direction, Event, Message, MessageId, Network, NetworkService,
    Party, Protocol, Receiver, Recipient, ServerConfig, Side, State,
};
pub use time::{Instant, Tick};
pub use transport::Transport;
