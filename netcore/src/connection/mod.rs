//! Makes a secure connection with four delivery modes out of bare datagrams.
//!
//! A [`NetworkService`](crate::NetworkService) runs the connections. This module holds what a game
//! sets and reads: [`Channel`]s, limits, keys, [`Ticket`]s, statistics and reasons.
//!
//! ```
//! use netcore::connection::{Seed, Ticket, TicketError, TicketKey};
//! use std::time::Duration;
//!
//! // The game's back end vouches for account 42 until the Unix time 1,060.
//! let key = TicketKey::new(1, [7; 32]);
//! let sealed = Ticket::new(42, 1_060).seal(&key, Seed::insecure(1));
//!
//! let keys = [key];
//! assert_eq!(Ticket::open(&sealed, &keys, Duration::from_secs(1_000))?.account, 42);
//! assert_eq!(Ticket::open(&sealed, &keys, Duration::from_secs(1_060)), Err(TicketError::Expired));
//! # Ok::<(), TicketError>(())
//! ```

mod channel;
mod config;
mod flow;
mod handshake;
mod link;
mod packet;
pub(crate) mod parse;
mod queue;
mod reason;
mod security;
mod stats;

pub use channel::{Channel, Delivery};
pub(crate) use config::MIN_CLIENT_MESSAGE_BYTES;
pub use config::{ConnectionConfig, Encryption, MAX_DATAGRAM_BYTES, MIN_DATAGRAM_BYTES};
pub(crate) use handshake::{
    Agreement, Attempt, Claim, Dialer, Gate, Knock, MAGIC, Pass, STATUS, STATUS_QUERY,
    WIRE_VERSION, is_sealed,
};
#[cfg(feature = "replication")]
pub(crate) use link::Outcome;
pub(crate) use link::{
    ClockReading, Connection, Path, Reading, Refusal, Scratch, Suspension, max_unreliable_bytes,
};
pub(crate) use queue::{Deliveries, MAX_RECORD_HEADER_BYTES};
pub use reason::{DisconnectReason, Rejection};
pub(crate) use security::Entropy;
pub use security::{ParseKeyError, PublicKey, Seed, ServerKey, Ticket, TicketError, TicketKey};
pub use stats::{ConnectionStats, Traffic};
