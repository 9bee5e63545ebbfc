//! Storing components, and noting what the next tick has to send.

use super::{Change, World};
use crate::replication::Strategy;
use crate::replication::bitset::ones;
use crate::replication::column::Draft;

impl World {
    /// Stores a component, adding it if need be.
    #[inline]
    pub(in crate::replication::server) fn store(
        &mut self,
        handle: usize,
        place: usize,
        draft: &Draft,
    ) {
        let (schema, stamped) = (&self.registry.components[place], &mut self.columns[place]);
        let entity = &mut self.entities[handle];
        let existing = entity.components.row(place);
        let row = existing.unwrap_or_else(|| {
            let row = stamped.column.allocate();
            stamped.column.keep_pace(&mut stamped.stamps);
            entity.components.insert(place, row);
            row
        });
        let changed = stamped.column.merge(row, draft, schema.all_fields());
        #[cfg(feature = "mesh")]
        {
            entity.altered |= u64::from(changed != 0) << (place % 64);
        }
        let changed = changed & schema.streamed_fields();
        let (stamps, version) =
            (&mut stamped.stamps[stamped.column.span(row)], entity.version.wrapping_add(1));
        if existing.is_none() {
            stamps.fill(version);
            self.note_predicted(handle);
            self.note_structure(handle);
        } else if changed != 0 {
            ones(changed).for_each(|field| stamps[field] = version);
            stamped.recent_changes = stamped.recent_changes.saturating_add(256);
            let change =
                if changed & !schema.flag_fields == 0 { Change::Flags } else { Change::Other };
            self.note_change(handle, change);
        }
    }

    /// Removes a component, and returns whether it was there.
    pub(in crate::replication::server) fn discard(&mut self, handle: usize, place: usize) -> bool {
        let Some(row) = self.entities[handle].components.remove(place) else { return false };
        self.columns[place].column.release(row);
        self.note_predicted(handle);
        self.note_structure(handle);
        true
    }

    /// Has every client reconsider whether it sees the entity.
    pub(in crate::replication::server) fn touch(&mut self, handle: usize) {
        if !std::mem::replace(&mut self.entities[handle].is_touched, true) {
            self.touched.push(handle as u32);
        }
    }

    pub(in crate::replication::server) fn note_predicted(&mut self, handle: usize) {
        let Some(id) = self.movers[handle].id else { return };
        let mut places = self.entities[handle].components.iter().map(|(place, _)| place);
        let is_predicted = !self.movers[handle].is_ghost()
            && places.any(|place| self.registry.components[place].strategy == Strategy::Predicted);
        match self.predicted.binary_search(&id) {
            Err(index) if is_predicted => self.predicted.insert(index, id),
            Ok(index) if !is_predicted => drop(self.predicted.remove(index)),
            _ => {}
        }
    }

    pub(super) fn note_structure(&mut self, handle: usize) {
        let entity = &mut self.entities[handle];
        entity.structure_version = entity.version.wrapping_add(1);
        self.note_change(handle, Change::Other);
    }

    #[inline]
    fn note_change(&mut self, handle: usize, change: Change) {
        let entity = &mut self.entities[handle];
        entity.change = entity.change.max(Some(change));
        self.activate(handle);
    }

    #[inline]
    pub(super) fn activate(&mut self, handle: usize) {
        if !std::mem::replace(&mut self.entities[handle].is_active, true) {
            self.active.push(handle as u32);
        }
    }
}
