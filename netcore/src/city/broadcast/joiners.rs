//! Paces the initial state of late joiners.
//!
//! A transfer walks the ids upwards and sends what is true at that moment. Changes are broadcast on
//! the same ordered channel meanwhile, so the client ends up right whichever side of the walk they
//! fall on.

use crate::service::SendError;
use crate::{Channel, ClientId, Network};

/// The most of a client's reliable queue that is used, as every later change waits behind it.
const WINDOW_BYTES: usize = 128 << 10;
/// The largest batch on a reliable channel.
pub(super) const PART_BYTES: usize = 4 << 10;

/// The clients that still lack some of the initial state.
#[derive(Clone, Debug, Default)]
pub(super) struct Joiners {
    transfers: Vec<Transfer>,
}

#[derive(Clone, Copy, Debug)]
struct Transfer {
    client: ClientId,
    next_id: u32,
}

/// The next piece of one client's initial state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub(super) client: ClientId,
    pub(super) first_id: u32,
    pub(super) max_bytes: usize,
}

impl Joiners {
    pub(super) fn add(&mut self, client: ClientId) {
        self.transfers.push(Transfer { client, next_id: 0 });
    }

    pub(super) fn contains(&self, client: ClientId) -> bool {
        self.transfers.iter().any(|transfer| transfer.client == client)
    }

    pub(super) fn clear(&mut self) {
        self.transfers.clear();
    }

    /// Sends parts while their clients have room. `send` returns the id to go on from, if any.
    pub(super) fn serve(
        &mut self,
        network: &mut Network,
        mut send: impl FnMut(&mut Network, Part) -> Result<Option<u32>, SendError>,
    ) {
        self.transfers.retain_mut(|&mut Transfer { client, ref mut next_id }| {
            while let Some(room_bytes) = room_bytes(network, client) {
                if room_bytes == 0 {
                    return true;
                }
                match send(network, Part { client, first_id: *next_id, max_bytes: room_bytes }) {
                    Ok(Some(id)) => *next_id = id,
                    Ok(None) | Err(SendError::NotConnected(_)) => break,
                    Err(SendError::QueueFull { .. }) => return true,
                    Err(error) => {
                        // Its own limits rule out a single record, so it could never be right.
                        network.kick(client, &error.to_string()).ok();
                        break;
                    }
                }
            }
            false
        });
    }
}

/// How large the next part may be, or `None` if the client has gone.
fn room_bytes(network: &Network, client: ClientId) -> Option<usize> {
    let stats = network.stats(client)?;
    // A broadcast that finds the queue full disconnects the client, so most of it is left alone.
    let window_bytes = WINDOW_BYTES.min(stats.reliable_limit_bytes / 4);
    if stats.reliable_queued_bytes > window_bytes {
        return Some(0);
    }
    let message_bytes = network.max_message_bytes(Channel::RELIABLE_ORDERED, client.into())?;
    Some(PART_BYTES.min(message_bytes).min(window_bytes).max(1))
}

impl Part {
    /// How many records of this size fit, and at least one.
    pub(super) fn capacity(&self, record_bytes: usize) -> usize {
        /// A snapshot's switches, and the count of its records.
        const HEADER_BYTES: usize = 3;
        (self.max_bytes.saturating_sub(HEADER_BYTES) / record_bytes).max(1)
    }
}
