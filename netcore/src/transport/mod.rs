//! Moves datagrams, and nothing more.
//!
//! [`Transport`] is what an adapter implements. [`MemoryNetwork`] joins a server and its clients
//! inside one process, and [`Simulated`] makes any transport behave like a bad network.
//!
//! ```
//! use netcore::Instant;
//! use netcore::transport::{Arrival, LinkConditions, MemoryNetwork, Peer, Simulated, Transport};
//! use std::time::Duration;
//!
//! let delay = Duration::from_millis(50);
//! let network = MemoryNetwork::new();
//! let mut server = network.server();
//! let mut client = Simulated::new(network.client(), LinkConditions::default().with_delay(delay), 1);
//!
//! client.send(Instant::ZERO, Peer::Server, b"hello");
//! client.flush(Instant::ZERO)?;
//! assert_eq!(server.receive(Instant::ZERO)?, None);
//!
//! let later = Instant::ZERO + delay;
//! client.flush(later)?;
//! assert!(matches!(server.receive(later)?, Some(Arrival::Datagram { bytes: b"hello", .. })));
//! # Ok::<(), netcore::transport::TransportError>(())
//! ```

mod contract;
mod memory;
mod simulator;

pub use contract::{Arrival, Description, Peer, Transport, TransportError};
pub use memory::{MemoryNetwork, MemoryTransport};
pub use simulator::{LinkConditions, LinkCounters, Simulated};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct TestingGuide;
