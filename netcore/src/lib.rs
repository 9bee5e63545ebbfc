//! Networking for multiplayer games with crowds: any engine, any transport.
//!
//! Derive [`Message`](macro@Message) for the game's types, add them to a [`Protocol`], and run a
//! [`NetworkService`] over a [`Transport`], such as those of `netcore-udp`. The crate opens no
//! socket, starts no thread and reads no clock: the game's loop drives it.
//!
//! ```
//! use netcore::transport::MemoryNetwork;
//! use netcore::{Instant, Message, NetworkService, Protocol, Seed, Side};
//! use std::time::Duration;
//!
//! #[derive(Message)]
//! #[message(id = 1, to_server)]
//! struct Chat<'a>(&'a str);
//!
//! let mut protocol = Protocol::new();
//! protocol.add::<Chat>()?;
//! let mut host = NetworkService::new(protocol, Seed::insecure(1));
//! host.register_fn::<Chat>(Side::Server, |log: &mut String, Chat(text), _| log.push_str(text))?;
//! host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
//! host.send_to_server(&Chat("hello"))?;
//!
//! let mut log = String::new();
//! for frame in 0..30 {
//!     let now = Instant::from(Duration::from_millis(16) * frame);
//!     host.receive(now);
//!     while host.poll(&mut log).is_some() {}
//!     host.flush(now);
//! }
//! assert_eq!(log, "hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | module | holds |
//! | --- | --- |
//! | [`service`] | servers, clients and hosts, with an example to start from |
//! | [`connection`] | channels, limits, keys, tickets and statistics |
//! | [`wire`] | codecs and packed types |
//! | [`transport`] | the trait, a network in memory and a link simulator |
//! | [`time`] | instants and ticks |
//!
//! | feature | default | adds |
//! | --- | --- | --- |
//! | `capture` | on | recording a stream, playing it back, and counting where its bytes go |
//! | `character` | on | characters that walk, look and ride platforms, under prediction |
//! | `city` | on | traffic, pedestrians, lights, players and driving, as systems or as plain payloads |
//! | `prediction` | on | input, and entities that a client simulates ahead of the server |
//! | `replication` | on | entities that the server keeps in step on its clients |
//! | `system-seed` | on | `Seed::from_system`, the only call to the operating system |
//! | `hit` | off | lag compensation: shots and splashes against entities where the attacker saw them |
//! | `mesh` | off | one world on several server processes: workers, gateways and handover |
//! | `metrics` | off | live counters, through the `metrics` crate |
//! | `shooter` | off | players, abilities, items, grenades, projectiles, effects, ragdolls and spectators |
//! | `conformance` | off | the suite that checks any transport |

// Lets the derives name this crate from inside it.
extern crate self as netcore;

#[cfg(feature = "capture")]
pub mod capture;
#[cfg(feature = "character")]
pub mod character;
#[cfg(feature = "city")]
pub mod city;
#[cfg(feature = "conformance")]
pub mod conformance;
pub mod connection;
#[cfg(feature = "hit")]
pub mod hit;
#[cfg(feature = "mesh")]
pub mod mesh;
#[cfg(feature = "prediction")]
pub mod prediction;
mod prefetch;
#[cfg(feature = "replication")]
pub mod replication;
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

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/service.md")]
#[doc = include_str!("../../docs/connections.md")]
#[doc = include_str!("../../docs/resume.md")]
#[doc = include_str!("../../docs/deployment.md")]
#[doc = include_str!("../../docs/security.md")]
struct Guides;

#[cfg(all(doctest, feature = "replication"))]
#[doc = include_str!("../../docs/replication.md")]
struct ReplicationGuide;

#[cfg(all(doctest, feature = "capture"))]
#[doc = include_str!("../../docs/capture.md")]
struct CaptureGuide;

#[cfg(all(doctest, feature = "hit"))]
#[doc = include_str!("../../docs/lag-compensation.md")]
struct LagCompensationGuide;

#[cfg(all(doctest, feature = "mesh"))]
#[doc = include_str!("../../docs/meshing.md")]
struct MeshingGuide;

#[cfg(all(doctest, feature = "prediction"))]
#[doc = include_str!("../../docs/prediction.md")]
struct PredictionGuide;

#[cfg(all(doctest, feature = "shooter"))]
#[doc = include_str!("../../docs/characters.md")]
struct CharacterGuide;
