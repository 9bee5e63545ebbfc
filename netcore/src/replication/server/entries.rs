//! One client's entries by handle, and which of its entities it holds and is owed.

use std::ops::{Index, IndexMut};

use super::ledger::Entry;
use crate::prefetch::prefetch;
use crate::replication::bitset::{BitSet, append_ones, passing, word_of};

/// For a view of more than this share of the world, whole words of bits are faster than a list.
const WIDE_FROM_ONE_IN: usize = 32;
const MIN_NARROW_ENTRIES: usize = 32;
/// Beyond this, moving entries up to make room for one takes too long.
const MAX_NARROW_ENTRIES: usize = 8192;
const FIRST_NARROW_ENTRIES: usize = 1024;
/// Up to so many handles, there is room for all of them from the start.
const MAX_SMALL_WORLD: usize = 2048;

/// A set that an entity can be in. Its value is its bit in a key.
#[derive(Clone, Copy, Debug)]
pub(super) enum Set {
    /// The entities that the client should have.
    Held = 1,
    /// Those that need a record whether or not they change.
    Owed = 2,
}

const SET_BITS: u32 = 2;

/// Reads like an array as long as the world.
///
/// While the client sees a small part of the world it is *narrow*: a sorted list, whose size and
/// cost do not depend on the world's. Otherwise it is *wide*, and is that array.
#[derive(Debug, Default)]
pub(super) struct Entries {
    entries: Vec<Entry>,
    /// If narrow, each entry's handle above the bits of its sets.
    keys: Vec<u32>,
    /// If wide, the sets.
    held: BitSet,
    owed: BitSet,
    is_wide: bool,
    held_count: usize,
    handles: usize,
}

impl Entries {
    /// Follows the world's size.
    pub(super) fn grow(&mut self, handles: usize) {
        if std::mem::replace(&mut self.handles, handles) == handles {
            return;
        }
        if self.is_wide {
            return self.stretch();
        }
        // Room ahead of need, so that a usual view never allocates as it wanders.
        let room = if handles <= MAX_SMALL_WORLD { handles } else { FIRST_NARROW_ENTRIES };
        self.entries.reserve_exact(room.saturating_sub(self.entries.len()));
        self.keys.reserve_exact(room.saturating_sub(self.keys.len()));
        self.held.grow(room);
        self.owed.grow(room);
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.keys.clear();
        (self.is_wide, self.held_count) = (false, 0);
    }

    pub(super) fn held_count(&self) -> usize {
        self.held_count
    }

    /// Starts fetching what every tick reads.
    pub(super) fn prefetch(&self) {
        if self.is_wide {
            self.held.prefetch();
            self.owed.prefetch();
        } else {
            prefetch(self.keys.as_slice());
        }
    }

    #[inline]
    pub(super) fn is_in(&self, set: Set, handle: usize) -> bool {
        match set {
            _ if !self.is_wide => {
                self.search(handle).is_ok_and(|slot| self.keys[slot] & set as u32 != 0)
            }
            Set::Held => self.held.contains(handle),
            Set::Owed => self.owed.contains(handle),
        }
    }

    /// Puts an entity in a set or takes it out, and returns whether it was in it.
    #[inline]
    pub(super) fn put(&mut self, set: Set, handle: usize, is_in: bool) -> bool {
        let slot = self.slot(handle);
        let was_in = match set {
            _ if !self.is_wide => {
                let before = self.keys[slot];
                self.keys[slot] = if is_in { before | set as u32 } else { before & !(set as u32) };
                before & set as u32 != 0
            }
            Set::Held => self.held.replace(handle, is_in),
            Set::Owed => self.owed.replace(handle, is_in),
        };
        if let Set::Held = set {
            self.held_count = self.held_count + usize::from(is_in) - usize::from(was_in);
        }
        was_in
    }

    /// Replaces `out` with the handles that are held and not in `except`, in order.
    pub(super) fn list_held(&self, except: &BitSet, out: &mut Vec<u32>) {
        out.clear();
        if self.is_wide {
            let words = self.held.words().zip(except.words());
            return append_ones(words.map(|(held, except)| held & !except), out);
        }
        let is_listed =
            |&key: &u32| (key & Set::Held as u32 != 0) & !except.contains(handle_of(key));
        out.extend(passing(&self.keys, is_listed).map(|key| key >> SET_BITS));
    }

    /// Replaces `out` with the slots of those that are owed, or held and `dirty`, in order.
    pub(super) fn list_due(&self, dirty: &BitSet, out: &mut Vec<u32>) {
        out.clear();
        if self.is_wide {
            let words = self.held.words().zip(dirty.words()).zip(self.owed.words());
            return append_ones(words.map(|((held, dirty), owed)| held & dirty | owed), out);
        }
        let is_due =
            |&key: &u32| key & (Set::Owed as u32 | u32::from(dirty.contains(handle_of(key)))) != 0;
        append_ones(self.keys.chunks(64).map(|keys| word_of(keys, is_due)), out);
    }

    /// All the entries, if each one's slot is its handle.
    #[inline]
    pub(super) fn by_handle(&self) -> Option<&[Entry]> {
        self.is_wide.then_some(&self.entries)
    }

    /// The handle and the entry in a slot. Making or dropping entries moves the others.
    #[inline]
    pub(super) fn in_slot(&self, slot: u32) -> (usize, &Entry) {
        let slot = slot as usize;
        (if self.is_wide { slot } else { handle_of(self.keys[slot]) }, &self.entries[slot])
    }

    #[inline]
    pub(super) fn in_slot_mut(&mut self, slot: u32) -> &mut Entry {
        &mut self.entries[slot as usize]
    }

    /// The handle's slot, which is made if need be, and whose entry starts being fetched.
    #[inline]
    pub(super) fn fetch(&mut self, handle: usize) -> u32 {
        let slot = self.slot(handle);
        prefetch(&self.entries[slot]);
        slot as u32
    }

    /// Drops the entries in which nothing is going on, once there are enough of them.
    ///
    /// `in_flight` names the handles whose epochs must be kept, though their flags may be clear.
    pub(super) fn tidy(&mut self, in_flight: impl Iterator<Item = usize>, kept: &mut Vec<u32>) {
        let is_due = if self.is_wide {
            let owed_count =
                || self.owed.words().map(|word| word.count_ones() as usize).sum::<usize>();
            let few = self.narrow_limit() / 2;
            self.held_count < few && owed_count() < few
        } else {
            self.keys.len() - self.held_count > 16 + self.held_count / 4
        };
        if !is_due {
            return;
        }
        kept.clear();
        kept.extend(in_flight.map(|handle| handle as u32));
        kept.sort_unstable();
        let is_busy = |handle: usize, entry: &Entry| {
            entry.flags != 0 || kept.binary_search(&(handle as u32)).is_ok()
        };
        let mut count = 0;
        for slot in 0..self.entries.len() {
            let (handle, &entry) = self.in_slot(slot as u32);
            if !is_busy(handle, &entry) {
                continue;
            }
            if self.is_wide {
                let bit = |set| if self.is_in(set, handle) { set as u32 } else { 0 };
                let key = (handle as u32) << SET_BITS | bit(Set::Held) | bit(Set::Owed);
                self.keys.push(key);
            } else {
                self.keys[count] = self.keys[slot];
            }
            self.entries[count] = entry;
            count += 1;
        }
        self.entries.truncate(count);
        self.keys.truncate(count);
        self.is_wide = false;
    }

    fn narrow_limit(&self) -> usize {
        (self.handles / WIDE_FROM_ONE_IN).clamp(MIN_NARROW_ENTRIES, MAX_NARROW_ENTRIES)
    }

    #[inline]
    fn search(&self, handle: usize) -> Result<usize, usize> {
        let slot = self.keys.partition_point(|&key| key < (handle as u32) << SET_BITS);
        if self.keys.get(slot).is_some_and(|&key| handle_of(key) == handle) {
            Ok(slot)
        } else {
            Err(slot)
        }
    }

    /// The handle's slot, which is made if need be.
    #[inline]
    fn slot(&mut self, handle: usize) -> usize {
        if self.is_wide {
            return handle;
        }
        self.search(handle).unwrap_or_else(|slot| self.insert(slot, handle))
    }

    #[cold]
    fn insert(&mut self, slot: usize, handle: usize) -> usize {
        if self.held_count >= self.narrow_limit() {
            self.widen();
            return handle;
        }
        self.keys.insert(slot, (handle as u32) << SET_BITS);
        self.entries.insert(slot, Entry::default());
        slot
    }

    fn widen(&mut self) {
        self.is_wide = true;
        self.stretch();
        self.held.clear();
        self.owed.clear();
        // From the back, because no entry's handle is less than its slot.
        for (slot, key) in self.keys.drain(..).enumerate().rev() {
            let handle = handle_of(key);
            self.entries.swap(slot, handle);
            self.held.replace(handle, key & Set::Held as u32 != 0);
            self.owed.replace(handle, key & Set::Owed as u32 != 0);
        }
    }

    fn stretch(&mut self) {
        self.entries.reserve_exact(self.handles - self.entries.len());
        self.entries.resize(self.handles, Entry::default());
        self.held.grow(self.handles);
        self.owed.grow(self.handles);
    }
}

#[inline]
fn handle_of(key: u32) -> usize {
    (key >> SET_BITS) as usize
}

impl Index<usize> for Entries {
    type Output = Entry;

    #[inline]
    fn index(&self, handle: usize) -> &Entry {
        if self.is_wide {
            return &self.entries[handle];
        }
        self.search(handle).map_or(&Entry::BLANK, |slot| &self.entries[slot])
    }
}

impl IndexMut<usize> for Entries {
    #[inline]
    fn index_mut(&mut self, handle: usize) -> &mut Entry {
        let slot = self.slot(handle);
        &mut self.entries[slot]
    }
}
