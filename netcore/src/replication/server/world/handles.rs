//! Giving out handles to entities, and taking them back.

use super::{Entity, Presence, World};
use crate::replication::server::motion::{History, Mover, Source, Trail};
use crate::replication::server::records::Prepared;
use crate::replication::{EntityId, Motion, Prefab, Relevance, ReplicationError, RoomId};

/// A freed handle rests this long, so that clients show its entity's end at the right tick.
const QUARANTINE_S: i64 = 2;

impl World {
    pub(in crate::replication::server) fn spawn(
        &mut self,
        prefab_place: usize,
    ) -> Result<EntityId, ReplicationError> {
        if self.generations.is_empty() {
            return Err(ReplicationError::Invalid("a worker spawns nothing before its first tick"));
        }
        let handle = self.free_handle()?;
        let generation = &mut self.entities[handle].generation;
        *generation = (*generation + 1).max(*self.generations.start());
        let id = EntityId::new(self.config.origin, *generation, handle)
            .expect("a worn-out handle is not freed");
        self.occupy(handle, id, prefab_place, Source::Own);
        Ok(id)
    }

    pub(in crate::replication::server) fn occupy(
        &mut self,
        handle: usize,
        id: EntityId,
        prefab_place: usize,
        source: Source,
    ) {
        let Prefab { motion, relevance, repeats_motion, .. } = self.registry.prefabs[prefab_place];
        let entity = &mut self.entities[handle];
        (entity.placement, entity.parent) = (None, None);
        (entity.segments_since_joint, entity.repeats_motion) = (u16::MAX, repeats_motion);
        self.movers[handle] = Mover::new(Some(id), motion);
        self.movers[handle].source = source;
        self.movers[handle].set_pose(
            Default::default(),
            &mut self.histories[handle],
            self.config.up,
        );
        self.presences[handle] = Presence {
            is_alive: true,
            is_withheld: false,
            relevance,
            prefab_place: prefab_place as u16,
            room: RoomId::default(),
            root: handle as u32,
            owner: None,
        };
        self.living += 1;
        self.note_structure(handle);
        self.touch(handle);
    }

    /// Ends one entity, which must have no children left.
    pub(in crate::replication::server) fn despawn(&mut self, handle: usize) {
        self.set_parent(handle, None);
        let entity = &mut self.entities[handle];
        entity.components.release_all(|place, row| self.columns[place].column.release(row));
        if let Some(placement) = entity.placement {
            self.placed.remove(&(self.presences[handle].room, placement));
        }
        if entity.generation < *self.generations.end() {
            self.quarantine.push_back((handle as u32, self.tick));
        }
        self.note_predicted(handle);
        if let Some((adopted, id)) = self.adopted.as_mut().zip(self.movers[handle].id) {
            adopted.remove(&id);
        }
        self.movers[handle] = Mover::new(None, Motion::None);
        self.presences[handle].is_alive = false;
        self.living -= 1;
        self.note_structure(handle);
        self.touch(handle);
    }

    /// How many more entities there is room for now.
    #[cfg(feature = "mesh")]
    pub(in crate::replication::server) fn vacancies(&self) -> usize {
        let rested =
            self.quarantine.partition_point(|&(_, freed_at)| freed_at <= self.rested_since());
        self.config.max_entities - self.used + rested
    }

    pub(in crate::replication::server) fn free_handle(
        &mut self,
    ) -> Result<usize, ReplicationError> {
        let rested_since = self.rested_since();
        if let Some((handle, _)) =
            self.quarantine.pop_front_if(|&mut (_, freed_at)| freed_at <= rested_since)
        {
            return Ok(handle as usize);
        }
        if self.used == self.config.max_entities {
            return Err(ReplicationError::Full("the server has max_entities entities"));
        }
        if self.used == self.entities.len() {
            self.grow();
        }
        self.used += 1;
        Ok(self.used - 1)
    }

    fn rested_since(&self) -> i64 {
        self.tick - QUARANTINE_S * i64::from(self.rate.hertz())
    }

    /// By an eighth at a time, because every client pays for each handle.
    fn grow(&mut self) {
        let handles = (self.used + self.used / 8 + 1).next_multiple_of(64);
        let vacant = Presence {
            is_alive: false,
            is_withheld: false,
            relevance: Relevance::Private,
            prefab_place: 0,
            room: RoomId::default(),
            root: 0,
            owner: None,
        };
        self.entities.resize_with(handles, Entity::default);
        self.presences.resize(handles, vacant);
        self.movers.resize(handles, Mover::new(None, Motion::None));
        self.histories.resize_with(handles, History::default);
        self.prepared.resize(handles, Prepared::default());
        self.dirty.grow(handles);
        self.trails.resize(handles, Trail::default());
        self.quarantine.reserve(handles - self.quarantine.len());
        self.active.reserve(handles - self.active.len());
        self.touched.reserve(handles - self.touched.len());
    }
}
