//! A map from ids to values that is in order, and allocates only to grow past its peak.
//!
//! A tree would allocate as entities come and go, and a hash map has no order to resume a transfer in.

#[derive(Clone, Debug)]
pub(super) struct Roster<T> {
    /// In rising order of id. The values are kept apart, so that an insertion moves little.
    keys: Vec<Key>,
    values: Vec<T>,
    free_slots: Vec<u32>,
    /// The place after the last one found, since games tend to list their entities in order.
    hint: usize,
}

#[derive(Clone, Copy, Debug)]
struct Key {
    id: u32,
    slot: u32,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self { keys: Vec::new(), values: Vec::new(), free_slots: Vec::new(), hint: 0 }
    }
}

impl<T: Copy> Roster<T> {
    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(super) fn get(&self, id: u32) -> Option<&T> {
        Some(&self.values[self.keys[self.place_of(id).ok()?].slot as usize])
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        let place = self.place_of(id).ok()?;
        self.hint = place + 1;
        Some(&mut self.values[self.keys[place].slot as usize])
    }

    /// Adds the value, or replaces the one that the id has.
    pub(super) fn set(&mut self, id: u32, value: T) {
        let place = self.place_of(id).unwrap_or_else(|place| {
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.values.push(value);
                self.free_slots.reserve(self.values.len());
                (self.values.len() - 1) as u32
            });
            self.keys.insert(place, Key { id, slot });
            place
        });
        self.values[self.keys[place].slot as usize] = value;
    }

    pub(super) fn remove(&mut self, id: u32) -> Option<T> {
        let Key { slot, .. } = self.keys.remove(self.place_of(id).ok()?);
        self.free_slots.push(slot);
        Some(self.values[slot as usize])
    }

    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
        self.free_slots.clear();
    }

    /// Removes the entries for which `keep` is false, all in one pass.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(u32, &mut T) -> bool) {
        self.keys.retain(|key| {
            let is_kept = keep(key.id, &mut self.values[key.slot as usize]);
            self.free_slots.extend((!is_kept).then_some(key.slot));
            is_kept
        });
    }

    /// In rising order of id.
    pub(super) fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.keys.iter().map(|key| &self.values[key.slot as usize])
    }

    /// The entries with this id or a higher one, in order.
    pub(super) fn iter_from(&self, id: u32) -> impl Iterator<Item = (u32, &T)> {
        let (Ok(start) | Err(start)) = self.place_of(id);
        self.keys[start..].iter().map(|key| (key.id, &self.values[key.slot as usize]))
    }

    #[inline]
    fn place_of(&self, id: u32) -> Result<usize, usize> {
        match self.keys.get(self.hint) {
            Some(key) if key.id == id => Ok(self.hint),
            _ => self.keys.binary_search_by_key(&id, |key| key.id),
        }
    }
}
