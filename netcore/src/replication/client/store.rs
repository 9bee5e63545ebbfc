//! The client's entities, side by side in arrays, so that reading every pose is one pass.

use super::ClientEvent;
use super::ring::{Head, Ring, Segments};
use super::track::{Piece, Turn};
use crate::replication::column::{Column, Components};
use crate::replication::entity_map::IdMap;
use crate::replication::schema::Census;
use crate::replication::{EntityId, Motion, PrefabId, Registry};

pub(super) struct Store {
    pub(super) registry: Registry,
    slots: Vec<Slot>,
    /// The handles that differ from their ids' own, as in a mesh. Each lasts until it is used again.
    moved: IdMap<u32>,
    /// The key in `moved` of each handle that has one.
    moved_by_handle: Vec<Option<EntityId>>,
    pub(super) columns: Vec<ShownColumn>,
    /// Sorted by placement.
    pub(super) placed: Vec<(u64, EntityId)>,
    pub(super) shown_count: usize,

    pub(super) entities: Vec<Entity>,
    pub(super) figures: Vec<Figure>,
    /// The tick at which each figure needs a new piece.
    pub(super) expiries: Vec<i64>,
    pub(super) turns: Vec<Turn>,
    pub(super) segments: Vec<Segments>,
}

/// What is known of one handle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// The tick of the newest packet that spawned or despawned under it.
    pub(super) decided_at: i64,
    /// The tick of the oldest packet that spawned its entity. Older records are about another.
    pub(super) since: i64,
    pub(super) index: Option<u32>,
    /// The last entity that was shown under it.
    pub(super) last_shown: Option<EntityId>,
}

#[derive(Debug)]
pub(super) struct Entity {
    pub(super) handle: u32,
    pub(super) prefab: PrefabId,
    pub(super) placement: Option<u64>,
    pub(super) components: Components,
    /// The tick of the values that are shown.
    pub(super) changed_at: i64,
    /// The tick of the despawn's packet, while a despawn waits to be shown.
    pub(super) leaves_by: Option<i64>,
}

/// What is read for every entity in every frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    pub(super) id: EntityId,
    pub(super) piece: Piece,
    /// The start of the segment that the piece comes from.
    pub(super) segment_start: i64,
    pub(super) head: Head,
    pub(super) motion: Motion,
    pub(super) is_shown: bool,
    pub(super) has_parent: bool,
    /// It is shown, and its piece is all of its pose.
    pub(super) is_plain: bool,
    /// A segment has come that bears on what is already being shown.
    pub(super) is_disturbed: bool,
}

#[derive(Debug)]
pub(super) struct ShownColumn {
    pub(super) column: Column,
    /// For an interpolated component: each row's codes in a coming tick, and which tick that is.
    pub(super) next_codes: Vec<u64>,
    pub(super) next_ticks: Vec<i64>,
}

impl Store {
    pub(super) fn new(registry: Registry) -> Self {
        let column = |schema| ShownColumn {
            column: Column::new(schema),
            next_codes: Vec::new(),
            next_ticks: Vec::new(),
        };
        Self {
            columns: registry.components.iter().map(column).collect(),
            registry,
            slots: Vec::new(),
            moved: IdMap::default(),
            moved_by_handle: Vec::new(),
            placed: Vec::new(),
            shown_count: 0,
            entities: Vec::new(),
            figures: Vec::new(),
            expiries: Vec::new(),
            turns: Vec::new(),
            segments: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn slot(&self, handle: usize) -> Slot {
        self.slots.get(handle).copied().unwrap_or(Slot::UNUSED)
    }

    #[cfg(feature = "capture")]
    pub(super) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub(super) fn slot_mut(&mut self, handle: usize) -> &mut Slot {
        if handle >= self.slots.len() {
            self.slots.resize(handle + 1, Slot::UNUSED);
        }
        &mut self.slots[handle]
    }

    /// The handle that the entity has, or last had.
    #[inline]
    pub(super) fn handle(&self, entity: EntityId) -> usize {
        self.moved.get(&entity).map_or(entity.index(), |&handle| handle as usize)
    }

    fn note_handle(&mut self, entity: EntityId, handle: usize) {
        if let Some(last) = self.moved_by_handle.get_mut(handle).and_then(Option::take)
            && self.handle(last) == handle
        {
            self.moved.remove(&last);
        }
        if handle == entity.index() {
            self.moved.remove(&entity);
        } else {
            self.moved_by_handle.resize(self.slots.len(), None);
            self.moved_by_handle[handle] = Some(entity);
            self.moved.insert(entity, handle as u32);
        }
    }

    /// Where an entity is, if it is shown.
    #[inline]
    pub(super) fn find(&self, entity: EntityId) -> Option<usize> {
        let index = self.slot(self.handle(entity)).index? as usize;
        let figure = &self.figures[index];
        (figure.id == entity && figure.is_shown).then_some(index)
    }

    #[inline]
    pub(super) fn ring(&self, index: usize) -> Ring<'_> {
        Ring { head: self.figures[index].head, segments: &self.segments[index] }
    }

    /// Adds an entity that is not yet shown, under a handle that is free.
    pub(super) fn insert(
        &mut self,
        (id, handle): (EntityId, usize),
        prefab: PrefabId,
        motion: Motion,
        placement: Option<u64>,
    ) -> usize {
        let index = self.entities.len();
        self.slot_mut(handle).index = Some(index as u32);
        self.note_handle(id, handle);
        let components = Components::default();
        self.entities.push(Entity {
            handle: handle as u32,
            prefab,
            placement,
            components,
            changed_at: i64::MIN,
            leaves_by: None,
        });
        self.figures.push(Figure {
            id,
            piece: Piece::default(),
            segment_start: 0,
            head: Head::default(),
            motion,
            is_shown: false,
            has_parent: false,
            is_plain: false,
            is_disturbed: false,
        });
        self.expiries.push(i64::MAX);
        self.turns.push(Turn::default());
        self.segments.push(Segments::default());
        index
    }

    pub(super) fn reveal(&mut self, index: usize, events: &mut Vec<ClientEvent>) {
        let (figure, &Entity { handle, prefab, placement, .. }) =
            (&mut self.figures[index], &self.entities[index]);
        figure.is_shown = true;
        let entity = figure.id;
        if figure.motion != Motion::None {
            self.expiries[index] = i64::MIN;
        }
        if let Some(placement) = placement {
            self.placed.insert(
                self.placed.partition_point(|&other| other < (placement, entity)),
                (placement, entity),
            );
        }
        self.slots[handle as usize].last_shown = Some(entity);
        self.shown_count += 1;
        events.push(ClientEvent::Spawned { entity, prefab, placement });
    }

    pub(super) fn remove(&mut self, index: usize, events: &mut Vec<ClientEvent>) {
        let Entity { handle, placement, mut components, .. } = self.entities.swap_remove(index);
        let Figure { id: entity, is_shown, .. } = self.figures.swap_remove(index);
        self.expiries.swap_remove(index);
        self.turns.swap_remove(index);
        self.segments.swap_remove(index);
        self.slots[handle as usize].index = None;
        if let Some(moved) = self.entities.get(index) {
            self.slots[moved.handle as usize].index = Some(index as u32);
        }
        components.release_all(|place, row| self.columns[place].column.release(row));
        if is_shown {
            if let Some(Ok(found)) =
                placement.map(|placement| self.placed.binary_search(&(placement, entity)))
            {
                self.placed.remove(found);
            }
            self.shown_count -= 1;
            events.push(ClientEvent::Despawned { entity, placement });
        }
    }

    pub(super) fn clear(&mut self, events: &mut Vec<ClientEvent>) {
        self.placed.clear();
        (0..self.entities.len()).rev().for_each(|index| self.remove(index, events));
        self.slots.clear();
        self.moved.clear();
        self.moved_by_handle.clear();
    }
}

impl Slot {
    const UNUSED: Self =
        Self { decided_at: i64::MIN, since: i64::MIN, index: None, last_shown: None };
}

impl Census for Store {
    fn exists(&self, entity: EntityId) -> bool {
        self.find(entity).is_some()
    }
}
