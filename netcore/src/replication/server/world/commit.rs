//! The work that a tick does once, whatever the number of clients.

use super::{Change, World};
use crate::prefetch::prefetch_line;
use crate::replication::Motion;
use crate::replication::cache::warm;
use crate::replication::server::motion::Check;

impl World {
    /// Makes all that has changed one tick's worth, and prepares its records.
    pub(in crate::replication::server) fn commit(&mut self, elapsed_ticks: u32) {
        self.advance_motion(elapsed_ticks);
        let busiest = (0..).zip(&self.columns).max_by_key(|(_, column)| column.recent_changes);
        self.usual_place = busiest.map_or(0, |(place, _)| place);
        self.columns
            .iter_mut()
            .for_each(|column| column.recent_changes -= column.recent_changes / 16);

        self.dirty.clear();
        let mut active = std::mem::take(&mut self.active);
        for batch in active.chunks(256) {
            let handles = batch.iter().map(|&handle| handle as usize);
            warm(handles.clone().map(|handle| {
                self.entities[handle].version ^ u32::from(self.prepared[handle].parts)
            }));
            warm(handles.clone().map(|handle| {
                u32::from(self.histories[handle].count) ^ self.presences[handle].root
            }));
            warm(handles.clone().map(|handle| self.histories[handle].touch_past()));
            handles.for_each(|handle| self.commit_entity(handle));
        }
        active.retain(|&handle| self.entities[handle as usize].is_active);
        self.active = active;
    }

    /// Moves on by so many ticks, and begins a segment for each entity that needs one.
    pub(in crate::replication::server) fn advance_motion(&mut self, elapsed_ticks: u32) {
        self.tick += i64::from(elapsed_ticks);
        let check = &Check::new(self.tick, elapsed_ticks, &self.config, self.scale);
        // A batch at a time, so that what the check has read is still in the cache for the cuts.
        const BATCH: usize = 1024;
        // The processor's own fetching stops at the end of each page.
        const TRAILS_AHEAD: usize = 16;
        let mut strays = [0; BATCH];
        for first in (0..self.used).step_by(BATCH) {
            let (batch, mut count) = (first..self.used.min(first + BATCH), 0);
            let (movers, trails) = (&self.movers[batch.clone()], &mut self.trails[batch.clone()]);
            let histories = &self.histories[batch];
            for (index, mover) in movers.iter().enumerate() {
                prefetch_line(trails.as_ptr().wrapping_add(index + TRAILS_AHEAD));
                strays[count] = first + index;
                count += usize::from(
                    mover.motion != Motion::None
                        && mover.is_own()
                        && mover.strays(&mut trails[index], &histories[index], check),
                );
            }
            let handles = strays[..count].iter().copied();
            warm(handles.clone().map(|handle| {
                u32::from(self.histories[handle].count ^ self.entities[handle].motion_sends)
                    ^ self.presences[handle].root
            }));
            warm(handles.clone().map(|handle| self.histories[handle].touch()));
            for handle in handles {
                self.movers[handle].cut(
                    &mut self.trails[handle],
                    &mut self.histories[handle],
                    check,
                );
                self.note_cut(handle);
            }
        }
    }

    pub(in crate::replication::server) fn end_tick(&mut self) {
        self.touched.drain(..).for_each(|handle| self.entities[handle as usize].is_touched = false);
    }

    fn commit_entity(&mut self, handle: usize) {
        let entity = &mut self.entities[handle];
        if let Some(change) = entity.change.take() {
            entity.earlier_changes_at = [entity.changed_at, entity.earlier_changes_at[0]];
            (entity.version, entity.changed_at) = (entity.version.wrapping_add(1), self.tick);
            entity.fields_sends = if change == Change::Flags { 2 } else { 1 };
        }
        if self.presences[handle].is_alive {
            self.prepared[handle] = self.prepare(handle);
            self.dirty.insert(handle);
        }
        let entity = &mut self.entities[handle];
        entity.motion_sends = entity.motion_sends.saturating_sub(1);
        entity.fields_sends = entity.fields_sends.saturating_sub(1);
        entity.is_active = entity.motion_sends > 0 || entity.fields_sends > 0;
    }

    pub(in crate::replication::server) fn note_cut(&mut self, handle: usize) {
        let sends = if self.entities[handle].repeats_motion { 3 } else { 1 };
        let entity = &mut self.entities[handle];
        entity.motion_sends = sends;
        entity.segments_since_joint =
            if entity.change.is_some() { 0 } else { entity.segments_since_joint.saturating_add(1) };
        self.activate(handle);
    }
}
