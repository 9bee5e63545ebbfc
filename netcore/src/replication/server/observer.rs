//! One client's stream.

use super::interest::Interest;
use super::ledger::Ledger;
use super::selection::Item;
use super::world::World;
use crate::connection::Outcome;
use crate::prefetch::{Prefetch, prefetch};
use crate::replication::RoomId;
use crate::replication::bitset::Marks;
use crate::replication::stream::Status;
use crate::replication::stream::fields::Numbering;
use crate::replication::stream::messages::EntityStream;
use crate::service::{ClientId, Key, Line, Message, SendError};

/// Versions are compared in 16 bits, so a client that has been silent this long starts afresh.
const MAX_SILENT_TICKS: i64 = 1 << 14;

/// How one client's stream is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamStats {
    /// The entities that it should have.
    pub entities: usize,
    /// Whether it has acknowledged all that there was when it entered its room.
    pub is_complete: bool,
    /// The records that the budget kept back in the latest tick.
    pub deferred_records: usize,
    /// Records sent so far.
    pub records: u64,
    /// Bytes of the stream so far, without the connection's headers.
    pub bytes: u64,
    /// Calls and proposals that were not the client's to make, were malformed, or found no room.
    pub refused_requests: u64,
}

pub(super) struct Observer {
    pub(super) client: ClientId,
    pub(super) interest: Interest,
    pub(super) ledger: Ledger,
    pub(super) stats: StreamStats,
    pub(super) shared_places: Vec<u16>,

    /// Set before each tick's choosing.
    pub(super) budget_bytes: usize,
    pub(super) packet_bytes: usize,
    pub(super) large_budget_bytes: usize,
    pub(super) last_large_token: u32,

    pub(super) wants_resend: bool,
    resent_at: Option<i64>,
    heard_at: i64,
    /// The room that the stream is of, and since when. The game's choice takes effect next tick.
    entered: Option<(RoomId, i64)>,
    fills: u32,
    pub(super) status_version: u32,
    acknowledged_status_version: u32,
}

/// Working space, which the clients of one job share.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub(super) handles: Vec<u32>,
    pub(super) marks: Marks,
    pub(super) items: Vec<Item>,
    /// Whether any of them may have been written for this client.
    pub(super) has_custom: bool,
    /// Those that fit in no packet.
    pub(super) large: Vec<Item>,
    pub(super) ranked: Vec<(u32, u32)>,
    /// Records that are too long for an item, each from a byte boundary.
    pub(super) spill: Vec<u8>,
    pub(super) buffer: Vec<u8>,
}

impl Prefetch for Observer {
    fn prefetch_body(&self) {
        prefetch(self);
    }

    fn prefetch_queues(&self) {
        prefetch(self.shared_places.as_slice());
        self.ledger.prefetch();
    }
}

impl Observer {
    pub(super) fn new(client: ClientId, lacking: &[Key], world: &World) -> Self {
        Self {
            client,
            interest: Interest::new(lacking, world),
            ledger: Ledger::new(),
            stats: StreamStats::default(),
            shared_places: world.registry.shared_places(lacking),
            budget_bytes: 0,
            packet_bytes: 0,
            large_budget_bytes: 0,
            last_large_token: 0,
            wants_resend: false,
            resent_at: None,
            heard_at: world.tick,
            entered: None,
            fills: 0,
            status_version: 0,
            acknowledged_status_version: 0,
        }
    }

    /// Does this client's part of a tick, and queues its packets.
    pub(super) fn write(
        &mut self,
        world: &World,
        line: &mut Line<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), SendError> {
        self.ledger.entries.grow(world.entities.len());
        self.take_outcomes(world, line, &mut scratch.handles);
        self.budget_bytes = line.budget_bytes().min(world.config.max_bytes_per_tick);
        self.packet_bytes = line.max_message_bytes(EntityStream::CHANNEL);
        // Large records leave most of the reliable queue to events and to the game's messages.
        self.large_budget_bytes = line.reliable_room_bytes(8);
        self.ledger.tidy(&mut scratch.handles);
        #[cfg(feature = "capture")]
        if line.take_late_capture() {
            self.wants_resend = true;
        }
        let begins_fill = self.enter_room(world) | self.resend_if_due(world);
        self.stats.is_complete &= !begins_fill;
        self.interest.update(self.client, begins_fill, world, &mut self.ledger, scratch);
        if !self.stats.is_complete && self.ledger.initial_left == 0 {
            self.stats.is_complete = true;
            self.fills = self.fills.saturating_add(1);
            self.status_version += 1;
        }
        self.stats.entities = self.ledger.entries.held_count();
        self.select(world, scratch);
        self.pack(world, line, scratch)
    }

    pub(super) fn numbering<'a>(&'a self, world: &'a World) -> Numbering<'a> {
        let numbering =
            Numbering { registry: &world.registry, shared_places: &self.shared_places, usual: 0 };
        Numbering { usual: numbering.number(world.usual_place.into()).unwrap_or(0), ..numbering }
    }

    /// What the client has not yet acknowledged about its stream.
    pub(super) fn status(&self, world: &World) -> Option<Status> {
        let (room, entered_at) =
            self.entered.filter(|_| self.status_version != self.acknowledged_status_version)?;
        Some(Status {
            room,
            entered_at,
            fills: self.fills,
            origin: world.sole_origin(),
            scale: world.scale,
        })
    }

    fn take_outcomes(&mut self, world: &World, line: &mut Line<'_>, slots: &mut Vec<u32>) {
        for Outcome { token, arrived } in line.take_outcomes() {
            if self.ledger.settle(token, arrived, world, slots) == Some(self.status_version) {
                self.acknowledged_status_version = self.status_version;
            }
            if arrived {
                self.heard_at = world.tick;
            }
        }
        if world.tick - self.heard_at > MAX_SILENT_TICKS {
            (self.heard_at, self.wants_resend) = (world.tick, true);
        }
    }

    fn enter_room(&mut self, world: &World) -> bool {
        let room = self.interest.room;
        if self.entered.is_some_and(|(current, _)| current == room) {
            return false;
        }
        self.ledger.clear();
        (self.entered, self.fills) = (Some((room, world.tick)), 0);
        self.status_version += 1;
        true
    }

    /// At most once a second, because a client can ask for it.
    fn resend_if_due(&mut self, world: &World) -> bool {
        let is_due = self.wants_resend
            && self.resent_at.is_none_or(|tick| world.tick - tick >= world.rate.hertz().into());
        if is_due {
            (self.wants_resend, self.resent_at) = (false, Some(world.tick));
            // A capture that began on a live connection has not seen the status.
            self.status_version += 1;
        }
        is_due
    }
}
