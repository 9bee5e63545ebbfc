//! Runs a server, a client or both, and hands typed messages to the game.
//!
//! Each frame a game calls [`receive`](NetworkService::receive), then
//! [`poll`](NetworkService::poll) until it returns `None`, sends what it likes, and calls
//! [`flush`](NetworkService::flush).
//!
//! ```
//! use netcore::transport::MemoryNetwork;
//! use netcore::{Event, Instant, Message, NetworkService, Protocol, Seed, Side};
//! use std::time::Duration;
//!
//! #[derive(Message)]
//! #[message(id = 1, to_client)]
//! struct Score(u32);
//!
//! let mut protocol = Protocol::new();
//! protocol.add::<Score>()?;
//!
//! // A host is a server with a client of its own. Its game state here is one number.
//! let mut host = NetworkService::<u32>::new(protocol, Seed::insecure(1));
//! host.register_fn::<Score>(Side::Client, |shown, Score(score), _| *shown = score)?;
//! host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
//!
//! let mut shown = 0;
//! for frame in 0..10 {
//!     let now = Instant::from(Duration::from_millis(16 * frame));
//!     host.receive(now);
//!     while let Some(event) = host.poll(&mut shown) {
//!         if let Event::ClientConnected(client) = event {
//!             host.send_to_client(client, &Score(7))?;
//!         }
//!     }
//!     host.flush(now);
//! }
//! assert_eq!(shown, 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalog;
mod client;
mod config;
mod control;
mod endpoint;
mod error;
mod event;
mod inbox;
mod message;
mod message_type;
#[cfg(feature = "metrics")]
mod meter;
mod module;
mod network;
mod network_service;
mod party;
mod protocol;
mod receiver;
mod redirect;
mod server;
mod shared;
mod status;
#[cfg(feature = "capture")]
mod tap;

pub use config::{Admission, ClientConfig, RateLimit, SecondLogin, ServerConfig, TicketPolicy};
pub use endpoint::MessageTraffic;
pub use error::{ProtocolError, SendError, ServiceError, UnknownClient};
pub use event::{Event, Incoming, Mode, State};
pub use message::{Direction, Message, MessageId};
pub use message_type::{MessageType, RawMessage, Sendable};
pub use module::{Module, ModuleContext};
pub use network::Network;
#[cfg(feature = "capture")]
pub(crate) use network::{Playback, Script, Witness};
pub use network_service::NetworkService;
pub use party::{ClientId, ClientInfo, Party, Recipient, Side};
pub use protocol::Protocol;
pub use receiver::{Context, Receiver, ReceiverId};
pub use redirect::{Redirect, RedirectError};
pub use status::{MAX_STATUS_DATA_BYTES, ServerStatus, StatusError, StatusQuery};
#[cfg(feature = "replication")]
pub(crate) use {
    catalog::Key,
    network::{Encoder, Line, Lines},
    protocol::Definition,
};
