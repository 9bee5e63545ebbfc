//! What one client is known to have, what is on its way to it, and what it is owed.

use std::collections::VecDeque;

use super::entries::{Entries, Set};
use super::records::{FIELDS, MOTION, parts_if};
use super::world::World;
use crate::prefetch::{fetching_ahead, prefetch_ends, prefetch_line};

/// One entity, for one client. It is small, because a busy server reads millions a second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// The newest versions that the client has acknowledged.
    pub(super) motion_version: u16,
    pub(super) fields_version: u16,
    /// The low bits of the tick at which something became owed.
    pub(super) owed_since: u16,
    /// Changes when a spawn or a despawn begins, so that news of earlier packets is ignored.
    pub(super) epoch: u8,
    pub(super) flags: u8,
}

impl Entry {
    pub(super) const BLANK: Self =
        Self { motion_version: 0, fields_version: 0, owed_since: 0, epoch: 0, flags: 0 };
}

// The lowest two flags are the parts that are owed.
/// The client has had a spawn sent to it, and no despawn acknowledged.
pub(super) const TOLD: u8 = 1 << 2;
pub(super) const SPAWNING: u8 = 1 << 3;
pub(super) const DESPAWNING: u8 = 1 << 4;
pub(super) const OWNED: u8 = 1 << 5;
/// The client is not filled in until it has this.
const INITIAL: u8 = 1 << 6;
/// Its fields are on their way in a large record.
pub(super) const LARGE: u8 = 1 << 7;

/// One record in a packet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    /// From the top: the handle, two spare bits, the parts, and the epoch.
    packed: u32,
    motion_version: u16,
    fields_version: u16,
}

impl Sent {
    #[inline]
    pub(super) fn new(
        handle: usize,
        parts: u8,
        epoch: u8,
        motion_version: u16,
        fields_version: u16,
    ) -> Self {
        let packed = (handle as u32) << 12 | u32::from(parts) << 8 | u32::from(epoch);
        Self { packed, motion_version, fields_version }
    }

    #[inline]
    pub(super) fn handle(self) -> usize {
        (self.packed >> 12) as usize
    }

    /// None, if the record no longer counts.
    #[inline]
    pub(super) fn parts(self) -> u8 {
        (self.packed >> 8) as u8 & (MOTION | FIELDS)
    }

    #[inline]
    fn concerns(self, entry: &Entry) -> bool {
        self.packed as u8 == entry.epoch && self.parts() != 0
    }
}

/// One packet. The connection reports on each within a few round trips, which bounds their number.
#[derive(Clone, Copy, Debug)]
struct Flight {
    first_record: u64,
    records: u32,
    status_version: Option<u32>,
    is_settled: bool,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub(super) entries: Entries,
    pub(super) initial_left: usize,
    pub(super) large: Vec<(u32, Sent)>,
    flights: VecDeque<Flight>,
    first_token: u32,
    records: VecDeque<Sent>,
    first_record: u64,
}

impl Ledger {
    /// With room for a second of packets at 60 Hz, so that a run of losses allocates nothing.
    pub(super) fn new() -> Self {
        let (flights, records) = (VecDeque::with_capacity(64), VecDeque::with_capacity(256));
        Self { flights, records, ..Self::default() }
    }

    pub(super) fn prefetch(&self) {
        prefetch_ends(&self.flights);
        prefetch_ends(&self.records);
        self.entries.prefetch();
    }

    /// Whether the client should have the entity.
    #[inline]
    pub(super) fn holds(&self, handle: usize) -> bool {
        self.entries.is_in(Set::Held, handle)
    }

    /// How many ticks the entity's record has been owed.
    pub(super) fn waited_ticks(&self, handle: usize, tick: i64) -> u16 {
        let is_owed = self.entries.is_in(Set::Owed, handle);
        if is_owed { (tick as u16).wrapping_sub(self.entries[handle].owed_since) } else { 0 }
    }

    pub(super) fn tidy(&mut self, scratch: &mut Vec<u32>) {
        // Tidying is rare, so it would meet the records' peak long after they did.
        scratch.reserve(self.records.capacity().saturating_sub(scratch.len()));
        self.entries.tidy(self.records.iter().map(|sent| sent.handle()), scratch);
    }

    /// Forgets every entity, without a word to the client.
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.large.clear();
        self.flights.iter_mut().for_each(|flight| flight.is_settled = true);
        self.initial_left = 0;
    }

    /// Owes the client the whole entity, whether or not it has it.
    pub(super) fn begin_spawn(
        &mut self,
        handle: usize,
        is_owner: bool,
        is_initial: bool,
        tick: i64,
    ) {
        let before = self.entries[handle].flags;
        self.entries.put(Set::Held, handle, true);
        self.initial_left += usize::from(is_initial && before & INITIAL == 0);
        let added =
            SPAWNING | if is_owner { OWNED } else { 0 } | if is_initial { INITIAL } else { 0 };
        self.begin(handle, before & (TOLD | INITIAL) | added, tick);
    }

    pub(super) fn begin_despawn(&mut self, handle: usize, tick: i64) {
        let before = self.entries[handle].flags;
        self.entries.put(Set::Held, handle, false);
        self.initial_left -= usize::from(before & INITIAL != 0);
        if before & TOLD == 0 {
            self.entries[handle].flags = 0;
            self.entries.put(Set::Owed, handle, false);
        } else {
            self.begin(handle, TOLD | DESPAWNING, tick);
            // A despawn has no use for a version, so this notes when it began.
            self.entries[handle].motion_version = tick as u16;
        }
    }

    /// Whether the client should have the entity, and has been sent it.
    pub(super) fn knows(&self, handle: usize) -> bool {
        self.holds(handle) && self.entries[handle].flags & TOLD != 0
    }

    /// Whether it knew the entity until this very tick.
    pub(super) fn knew_until(&self, handle: usize, tick: i64) -> bool {
        let entry = &self.entries[handle];
        entry.flags & DESPAWNING != 0 && entry.motion_version == tick as u16
    }

    #[inline]
    pub(super) fn owe(&mut self, handle: usize, parts: u8, tick: i64) {
        let was_owed = self.entries.put(Set::Owed, handle, true);
        let entry = &mut self.entries[handle];
        if !was_owed {
            entry.owed_since = tick as u16;
        }
        entry.flags |= parts;
    }

    /// Notes that these parts are no longer owed, because they are sent or need no sending.
    pub(super) fn pay(&mut self, handle: usize, parts: u8) {
        let flags = &mut self.entries[handle].flags;
        *flags = *flags & !parts | TOLD;
        if *flags & (MOTION | FIELDS) == 0 {
            self.entries.put(Set::Owed, handle, false);
        }
    }

    /// Notes a packet, and returns its token.
    pub(super) fn launch(
        &mut self,
        records: impl ExactSizeIterator<Item = Sent>,
        status_version: Option<u32>,
    ) -> u32 {
        let first_record = self.first_record + self.records.len() as u64;
        self.flights.push_back(Flight {
            first_record,
            records: records.len() as u32,
            status_version,
            is_settled: false,
        });
        self.records.extend(records);
        self.first_token.wrapping_add(self.flights.len() as u32 - 1)
    }

    /// Takes in a packet's fate. Returns the status that it brought the client, if any.
    pub(super) fn settle(
        &mut self,
        token: u32,
        arrived: bool,
        world: &World,
        slots: &mut Vec<u32>,
    ) -> Option<u32> {
        let flight = self.flights.get_mut(token.wrapping_sub(self.first_token) as usize)?;
        let Flight { first_record, records: count, status_version, is_settled } = *flight;
        flight.is_settled = true;
        if !is_settled {
            let (records, start) =
                (std::mem::take(&mut self.records), (first_record - self.first_record) as usize);
            let sent = records.range(start..start + count as usize);
            if arrived && let Some(all) = self.entries.by_handle().map(<[Entry]>::as_ptr) {
                let fetch = |sent: &Sent| prefetch_line(all.wrapping_add(sent.handle()));
                for &sent in fetching_ahead(sent, fetch) {
                    self.confirm(sent, sent.handle() as u32);
                }
            } else if arrived {
                // Every record in flight has an entry, so none of these moves another.
                slots.clear();
                slots.extend(sent.clone().map(|sent| self.entries.fetch(sent.handle())));
                sent.zip(slots).for_each(|(&sent, slot)| self.confirm(sent, *slot));
            } else {
                sent.for_each(|&sent| self.regret(sent, world));
            }
            self.records = records;
        }
        while let Some(flight) = self.flights.pop_front_if(|flight| flight.is_settled) {
            self.records.drain(..flight.records as usize);
            self.first_record += u64::from(flight.records);
            self.first_token = self.first_token.wrapping_add(1);
        }
        status_version.filter(|_| arrived)
    }

    pub(super) fn settle_large(&mut self, token: u32, arrived: bool, world: &World) {
        let Some(index) = self.large.iter().position(|&(other, _)| other == token) else { return };
        let (_, sent) = self.large.swap_remove(index);
        self.entries[sent.handle()].flags &= !LARGE;
        let slot = self.entries.fetch(sent.handle());
        if arrived { self.confirm(sent, slot) } else { self.regret(sent, world) }
    }

    #[inline]
    fn confirm(&mut self, sent: Sent, slot: u32) {
        let entry = self.entries.in_slot_mut(slot);
        if !sent.concerns(entry) {
            return;
        }
        if entry.flags & (SPAWNING | DESPAWNING) != 0 {
            return self.finish(sent);
        }
        let advance = |known: &mut u16, version: u16, part: u8| {
            let is_news = (sent.parts() & part != 0) & (version.wrapping_sub(*known) as i16 > 0);
            *known = std::hint::select_unpredictable(is_news, version, *known);
        };
        advance(&mut entry.motion_version, sent.motion_version, MOTION);
        advance(&mut entry.fields_version, sent.fields_version, FIELDS);
    }

    /// The client has its spawn or its despawn.
    #[cold]
    fn finish(&mut self, sent: Sent) {
        let entry = &mut self.entries[sent.handle()];
        if entry.flags & DESPAWNING != 0 {
            entry.flags = 0;
            self.entries.put(Set::Owed, sent.handle(), false);
        } else {
            self.initial_left -= usize::from(entry.flags & INITIAL != 0);
            entry.flags &= !(SPAWNING | INITIAL);
            (entry.motion_version, entry.fields_version) =
                (sent.motion_version, sent.fields_version);
        }
    }

    /// Owes again what was lost, unless something newer has been sent or owed since.
    fn regret(&mut self, sent: Sent, world: &World) {
        let handle = sent.handle();
        let entry = &self.entries[handle];
        let current = parts_if(
            sent.motion_version == world.histories[handle].version,
            sent.fields_version == world.entities[handle].version as u16,
        );
        let parts =
            if entry.flags & DESPAWNING != 0 { sent.parts() } else { sent.parts() & current };
        if sent.concerns(entry) && entry.flags & TOLD != 0 && parts != 0 {
            self.owe(handle, parts, world.tick);
        }
    }

    fn begin(&mut self, handle: usize, flags: u8, tick: i64) {
        let entry = &mut self.entries[handle];
        if entry.flags & LARGE != 0 {
            self.large.retain(|(_, sent)| sent.handle() != handle);
        }
        (entry.flags, entry.epoch) = (flags, entry.epoch.wrapping_add(1));
        // An epoch must not come round again while a record of its last turn is in flight.
        if entry.epoch.is_multiple_of(128) {
            let stale = self.records.iter_mut().filter(|sent| sent.handle() == handle);
            stale.for_each(|sent| *sent = Sent::new(handle, 0, 0, 0, 0));
        }
        self.owe(handle, MOTION | FIELDS, tick);
    }
}
