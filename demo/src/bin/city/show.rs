//! What the server tells a client about the run itself, whatever the mode.

use netcore::connection::ConnectionConfig;
use netcore::{Message, Protocol, Tick};

use crate::Result;
use crate::modes::Mode;

/// The text of the goodbye after the last tick.
pub(crate) const FINISHED: &str = "the city has been played";

/// The city has begun to play. A client gets this once.
#[derive(Message, Clone, Copy, Debug)]
#[message(id = 1, to_client)]
pub(crate) struct Show {
    pub(crate) mode: Mode,
    /// The server's tick in which it sent the world's first frame.
    pub(crate) first_tick: Tick,
    /// `None` if there is no end.
    pub(crate) tick_count: Option<u32>,
    pub(crate) light_count: u32,
}

/// A client wants to see this many metres from now on.
#[derive(Message, Clone, Copy, Debug)]
#[message(id = 2, to_server)]
pub(crate) struct ChangeView(#[wire(min = 0, max = 100_000)] pub(crate) f32);

/// The program's own messages. The modes add theirs.
pub(crate) fn protocol() -> Result<Protocol> {
    let mut protocol = Protocol::new();
    protocol.add::<Show>()?.add::<ChangeView>()?;
    Ok(protocol)
}

/// The defaults, with queues for the largest world, whose first tick spawns everything at once.
pub(crate) fn connection_config() -> ConnectionConfig {
    let mut config = ConnectionConfig::default();
    config.reliable_queue_bytes = 64 << 20;
    config.unreliable_queue_bytes = 32 << 20;
    config
}
