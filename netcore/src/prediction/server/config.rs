use std::time::Duration;

use crate::replication::ReplicationError;

/// How a server takes input. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputConfig {
    /// How far from the current tick an input may be stamped, from 2 to 1,024. Default: 64.
    pub buffer_ticks: u32,
    /// How long the newest input stands in for missing ones. After that the controls read as let
    /// go, and only angles and rotations stay. Default: 250 ms.
    pub repeat: Duration,
    /// How many packets of input a client may send for each tick, with `buffer_ticks` at once. An
    /// honest one sends up to three. Default: 4.
    pub max_packets_per_tick: u32,
}

impl Default for InputConfig {
    fn default() -> Self {
        Self { buffer_ticks: 64, repeat: Duration::from_millis(250), max_packets_per_tick: 4 }
    }
}

impl InputConfig {
    pub(crate) fn check(&self) -> Result<(), ReplicationError> {
        ReplicationError::unless([
            ((2..=1024).contains(&self.buffer_ticks), "buffer_ticks must be from 2 to 1024"),
            (self.max_packets_per_tick > 0, "max_packets_per_tick must be at least 1"),
        ])
    }
}

/// How one client's input is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct InputStats {
    /// Ticks that had their own input in time.
    pub timely_ticks: u64,
    /// Ticks for which an earlier input stood in.
    pub missed_ticks: u64,
    /// Ticks whose input the validator turned down.
    pub rejected_ticks: u64,
    /// How long before its tick the latest input first came.
    pub lead_ticks: f64,
    /// Packets stamped more than `buffer_ticks` ahead or behind, which were dropped.
    pub untimely_packets: u64,
    /// Packets for an entity that the client does not control, which were dropped.
    pub foreign_packets: u64,
    /// Packets over the rate limit, which were dropped.
    pub rate_limited_packets: u64,
    /// Packets that could not be read.
    pub malformed_packets: u64,
    /// Entities that the client should predict but does not, because their state fits no datagram.
    pub unpredicted_entities: usize,
}
