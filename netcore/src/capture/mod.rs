//! Records what a service sends and receives, plays that back through a client, and counts its bytes.
//!
//! [`start_capture`](crate::Network::start_capture) begins a recording, to a file or
//! [rolling](CaptureConfig::rolling) in memory. A [`Capture`] is such a file, opened: hand it to
//! [`start_replay`](crate::Network::start_replay), or ask it for a [`Profile`].
//!
//! ```
//! use netcore::capture::{Capture, CaptureConfig};
//! use netcore::{Event, Instant, Message, NetworkService, Protocol, Seed, transport::MemoryNetwork};
//! use std::time::Duration;
//!
//! #[derive(Message)]
//! #[message(id = 1, to_client)]
//! struct Score(u32);
//!
//! let mut protocol = Protocol::new();
//! protocol.add::<Score>()?;
//! let frames = || (0..20).map(|frame| Instant::from(Duration::from_millis(16 * frame)));
//!
//! let mut host = NetworkService::<()>::new(protocol.clone(), Seed::insecure(1));
//! host.start_capture(CaptureConfig::default())?;
//! host.start_host(MemoryNetwork::new().server(), Default::default(), Default::default())?;
//! let mut file = Vec::new();
//! for now in frames() {
//!     host.receive(now);
//!     while let Some(event) = host.poll(&mut ()) {
//!         if let Event::ClientConnected(client) = event {
//!             host.send_to_client(client, &Score(7))?;
//!         }
//!     }
//!     host.flush(now);
//!     host.write_capture(&mut file)?;
//! }
//! host.stop_capture(&mut file)?;
//!
//! let mut viewer = NetworkService::<u32>::new(protocol, Seed::insecure(2));
//! viewer.register_fn::<Score>(netcore::Side::Client, |shown, Score(score), _| *shown = score)?;
//! viewer.start_replay(&Capture::from_bytes(file)?, 0)?;
//! let mut shown = 0;
//! for now in frames() {
//!     viewer.receive(now);
//!     while viewer.poll(&mut shown).is_some() {}
//!     viewer.flush(now);
//! }
//! assert_eq!(shown, 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoints;
mod config;
mod contents;
mod entry;
mod error;
mod file;
mod frame;
mod index;
mod pen;
mod profile;
mod recorder;
mod recording;
mod replay;
mod schema;
mod timeline;
mod window;

pub use config::CaptureConfig;
pub use contents::{
    RecordedConnection, RecordedEntity, RecordedField, RecordedMessage, RecordedSegment,
};
pub use error::CaptureError;
pub use file::Capture;
pub use profile::{FieldCost, MessageCost, PrefabCost, Profile};
pub use replay::Replay;
pub use timeline::{Flow, Interval};
