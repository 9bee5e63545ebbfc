//! One client's entries by handle, stored only where it has some.

use std::ops::{Index, IndexMut};

use super::ledger::Entry;

/// One cache line.
const PAGE_ENTRIES: usize = 8;
/// The page that stands for all that are not stored. It is never written.
const BLANK: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Page([Entry; PAGE_ENTRIES]);

/// Reads like an array as long as the world, but a narrow view of a large world takes little room.
#[derive(Debug)]
pub(super) struct Entries {
    places: Vec<u32>,
    pages: Vec<Page>,
    free: Vec<u32>,
}

impl Default for Entries {
    fn default() -> Self {
        Self { places: Vec::new(), pages: vec![Page::default()], free: Vec::new() }
    }
}

impl Entries {
    pub(super) fn len(&self) -> usize {
        self.places.len() * PAGE_ENTRIES
    }

    pub(super) fn grow(&mut self, handles: usize) {
        let pages = handles.div_ceil(PAGE_ENTRIES);
        self.places.reserve_exact(pages - self.places.len());
        self.places.resize(pages, BLANK);
    }

    pub(super) fn clear(&mut self) {
        self.places.fill(BLANK);
        self.pages.truncate(1);
        self.free.clear();
    }

    /// When room runs low, frees the pages in which nothing is going on.
    ///
    /// `in_flight` names the handles whose epochs must be kept, though their flags may be clear.
    pub(super) fn tidy(&mut self, in_flight: impl Iterator<Item = usize>, kept: &mut Vec<u32>) {
        let capacity = self.pages.capacity();
        if capacity > self.places.len() || self.spare_pages() > capacity / 8 {
            return;
        }
        kept.clear();
        kept.extend(in_flight.map(|handle| self.places[handle / PAGE_ENTRIES]));
        kept.sort_unstable();
        for place in self.places.iter_mut().filter(|place| **place != BLANK) {
            let is_idle = self.pages[*place as usize].0.iter().all(|entry| entry.flags == 0);
            if is_idle && kept.binary_search(place).is_err() {
                self.free.push(std::mem::replace(place, BLANK));
            }
        }
        if self.spare_pages() < capacity / 3 {
            self.make_room();
        }
    }

    fn spare_pages(&self) -> usize {
        self.pages.capacity() - self.pages.len() + self.free.len()
    }

    fn make_room(&mut self) {
        let capacity = (self.pages.capacity() * 2).max(64).min(self.places.len() + 1);
        self.pages.reserve_exact(capacity.saturating_sub(self.pages.len()));
        self.free.reserve_exact(capacity.saturating_sub(self.free.len()));
    }

    #[cold]
    fn store_page(&mut self, page: usize) {
        if self.spare_pages() == 0 {
            self.make_room();
        }
        let place = self.free.pop().unwrap_or_else(|| {
            self.pages.push(Page::default());
            self.pages.len() as u32 - 1
        });
        (self.places[page], self.pages[place as usize]) = (place, Page::default());
    }
}

impl Index<usize> for Entries {
    type Output = Entry;

    #[inline]
    fn index(&self, handle: usize) -> &Entry {
        &self.pages[self.places[handle / PAGE_ENTRIES] as usize].0[handle % PAGE_ENTRIES]
    }
}

impl IndexMut<usize> for Entries {
    #[inline]
    fn index_mut(&mut self, handle: usize) -> &mut Entry {
        if self.places[handle / PAGE_ENTRIES] == BLANK {
            self.store_page(handle / PAGE_ENTRIES);
        }
        &mut self.pages[self.places[handle / PAGE_ENTRIES] as usize].0[handle % PAGE_ENTRIES]
    }
}
