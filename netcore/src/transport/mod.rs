//! Moves datagrams, and nothing more.

mod contract;

pub use contract::{Arrival, Description, Peer, Transport, TransportError};
