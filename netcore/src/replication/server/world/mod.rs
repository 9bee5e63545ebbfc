//! The mirror of the game's entities, in arrays by handle.

mod commit;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::ReplicationConfig;
use super::grid::Grid;
use super::interest::Rule;
use super::motion::{History, Mover, Source, Trail};
use super::records::Prepared;
use crate::replication::bitset::{BitSet, ones};
use crate::replication::column::{Column, Components, Draft};
use crate::replication::entity_map::IdMap;
use crate::replication::schema::Census;
use crate::replication::stream::Scale;
use crate::replication::{
    EntityId, Motion, Prefab, Registry, Relevance, ReplicationError, RoomId, Strategy,
};
use crate::service::ClientId;
use crate::time::TickRate;

/// A freed handle rests this long, so that clients show its entity's end at the right tick.
const QUARANTINE_S: i64 = 2;

pub(super) struct World {
    pub(super) registry: Registry,
    pub(super) config: ReplicationConfig,
    pub(super) rule: Option<Box<Rule>>,
    pub(super) tick: i64,
    pub(super) rate: TickRate,
    pub(super) scale: Scale,

    pub(super) entities: Vec<Entity>,
    pub(super) presences: Vec<Presence>,
    pub(super) movers: Vec<Mover>,
    pub(super) trails: Vec<Trail>,
    pub(super) histories: Vec<History>,
    pub(super) columns: Vec<StampedColumn>,
    /// Pairs of a parent's handle and a child's, in order. A tree would allocate as they come and go.
    children: Vec<(u32, u32)>,
    pub(super) placed: BTreeMap<(RoomId, u64), EntityId>,
    /// The entities that have a predicted component, in order.
    pub(super) predicted: Vec<EntityId>,
    pub(super) living: usize,
    /// How many handles have ever been used. The arrays are longer.
    pub(super) used: usize,
    quarantine: VecDeque<(u32, i64)>,
    /// The generations that this server's ids may have.
    pub(super) generations: RangeInclusive<u32>,
    /// In a mesh: the handles of the entities that came from other workers, whose ids hold another.
    pub(super) adopted: Option<IdMap<u32>>,

    /// Entities for which this tick may change who sees them.
    pub(super) touched: Vec<u32>,
    /// Entities with something to send this tick, as a list and as a set.
    active: Vec<u32>,

    pub(super) dirty: BitSet,
    pub(super) prepared: Vec<Prepared>,
    pub(super) all_places: Vec<u16>,
    pub(super) usual_place: u16,
    pub(super) grid: Grid,
}

#[derive(Debug, Default)]
pub(super) struct Entity {
    /// That of the last id that was made of this handle.
    generation: u32,
    pub(super) placement: Option<u64>,
    pub(super) parent: Option<u32>,
    pub(super) components: Components,
    /// Counts the ticks in which its fields changed.
    pub(super) version: u32,
    /// The version at which a component was last added or removed.
    pub(super) structure_version: u32,
    /// When its fields last changed, or it was despawned.
    pub(super) changed_at: i64,
    pub(super) earlier_changes_at: [i64; 2],
    /// How many segments ago its motion and its fields changed in one tick.
    pub(super) segments_since_joint: u16,
    pub(super) repeats_motion: bool,
    /// In how many more ticks each part is sent unasked.
    pub(super) motion_sends: u8,
    pub(super) fields_sends: u8,
    /// A bit for each component that has changed, by its place round 64, until a mesh takes them.
    #[cfg(feature = "mesh")]
    pub(super) altered: u64,
    change: Option<Change>,
    pub(super) is_touched: bool,
    is_active: bool,
}

/// What has happened to an entity's fields since the last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// Cheap enough to send twice, and wrong for as long as it is late.
    Flags,
    Other,
}

/// What decides who sees an entity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Presence {
    pub(super) is_alive: bool,
    /// Its owner predicted its spawn, and would have it twice if the stream brought it too.
    pub(super) is_withheld: bool,
    pub(super) relevance: Relevance,
    pub(super) prefab_place: u16,
    pub(super) room: RoomId,
    /// The topmost of its ancestors, whose position counts as its own.
    pub(super) root: u32,
    pub(super) owner: Option<ClientId>,
}

#[derive(Debug)]
pub(super) struct StampedColumn {
    pub(super) column: Column,
    /// For each field, the entity's version at which it last changed.
    pub(super) stamps: Vec<u32>,
    recent_changes: u32,
}

impl World {
    pub(super) fn new(registry: Registry, config: ReplicationConfig) -> Self {
        let rate = TickRate::default();
        let column = |schema| StampedColumn {
            column: Column::new(schema),
            stamps: Vec::new(),
            recent_changes: 0,
        };
        Self {
            rule: None,
            tick: 0,
            rate,
            scale: Scale::new(config.tolerance_m, config.tolerance_degrees, config.up, rate),
            entities: Vec::new(),
            presences: Vec::new(),
            movers: Vec::new(),
            trails: Vec::new(),
            histories: Vec::new(),
            columns: registry.components.iter().map(column).collect(),
            children: Vec::new(),
            placed: BTreeMap::new(),
            predicted: Vec::new(),
            living: 0,
            used: 0,
            quarantine: VecDeque::new(),
            generations: 1..=EntityId::MAX_GENERATION,
            adopted: None,
            touched: Vec::new(),
            active: Vec::new(),

            dirty: BitSet::default(),
            prepared: Vec::new(),
            all_places: registry.shared_places(&[]),
            usual_place: 0,
            grid: Grid::default(),
            registry,
            config,
        }
    }

    /// The handle of a living entity.
    #[inline]
    pub(super) fn find(&self, entity: EntityId) -> Result<usize, ReplicationError> {
        if self.movers.get(entity.index()).is_some_and(|mover| mover.id == Some(entity)) {
            return Ok(entity.index());
        }
        let handle = self.adopted.as_ref().and_then(|adopted| adopted.get(&entity));
        handle.map(|&handle| handle as usize).ok_or(ReplicationError::NoEntity(entity))
    }

    /// The handle of a living entity that is no copy, and so may be changed.
    #[inline]
    pub(super) fn find_own(&self, entity: EntityId) -> Result<usize, ReplicationError> {
        let handle = self.find(entity)?;
        self.movers[handle].is_own().then_some(handle).ok_or(ReplicationError::ReadOnly(entity))
    }

    /// The origin of every id here, unless this is part of a mesh.
    pub(super) fn sole_origin(&self) -> Option<u16> {
        self.adopted.is_none().then_some(self.config.origin)
    }

    pub(super) fn prefab(&self, handle: usize) -> &Prefab {
        &self.registry.prefabs[usize::from(self.presences[handle].prefab_place)]
    }

    #[inline]
    pub(super) fn position(&self, presence: &Presence) -> [f32; 3] {
        self.movers[presence.root as usize].position
    }

    pub(super) fn children_of(&self, handle: usize) -> impl Iterator<Item = usize> {
        self.children_from(handle, 0)
    }

    /// Those whose handles are `first` or higher.
    pub(super) fn children_from(&self, handle: usize, first: usize) -> impl Iterator<Item = usize> {
        let start = self.children.partition_point(|&pair| pair < (handle as u32, first as u32));
        let pairs = self.children[start..].iter().take_while(move |pair| pair.0 == handle as u32);
        pairs.map(|&(_, child)| child as usize)
    }

    pub(super) fn set_parent(&mut self, handle: usize, parent: Option<u32>) {
        let old = std::mem::replace(&mut self.entities[handle].parent, parent);
        if let Some(Ok(index)) = old.map(|old| self.children.binary_search(&(old, handle as u32))) {
            self.children.remove(index);
        }
        if let Some(pair) = parent.map(|parent| (parent, handle as u32)) {
            self.children.insert(self.children.partition_point(|&other| other < pair), pair);
        }
    }

    pub(super) fn spawn(&mut self, prefab_place: usize) -> Result<EntityId, ReplicationError> {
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

    pub(super) fn occupy(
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
    pub(super) fn despawn(&mut self, handle: usize) {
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

    /// Stores a component, adding it if need be.
    #[inline]
    pub(super) fn store(&mut self, handle: usize, place: usize, draft: &Draft) {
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
    pub(super) fn discard(&mut self, handle: usize, place: usize) -> bool {
        let Some(row) = self.entities[handle].components.remove(place) else { return false };
        self.columns[place].column.release(row);
        self.note_predicted(handle);
        self.note_structure(handle);
        true
    }

    /// Has every client reconsider whether it sees the entity.
    pub(super) fn touch(&mut self, handle: usize) {
        if !std::mem::replace(&mut self.entities[handle].is_touched, true) {
            self.touched.push(handle as u32);
        }
    }

    /// Begins a run of the server, whose tick rate may call for other units.
    pub(super) fn restart(&mut self, rate: TickRate) {
        let ReplicationConfig { tolerance_m, tolerance_degrees, up, .. } = self.config;
        (self.rate, self.scale) = (rate, Scale::new(tolerance_m, tolerance_degrees, up, rate));
        self.movers.iter_mut().for_each(Mover::forget);
    }

    pub(super) fn note_predicted(&mut self, handle: usize) {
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

    fn note_structure(&mut self, handle: usize) {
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
    fn activate(&mut self, handle: usize) {
        if !std::mem::replace(&mut self.entities[handle].is_active, true) {
            self.active.push(handle as u32);
        }
    }

    fn rested_since(&self) -> i64 {
        self.tick - QUARANTINE_S * i64::from(self.rate.hertz())
    }

    /// How many more entities there is room for now.
    #[cfg(feature = "mesh")]
    pub(super) fn vacancies(&self) -> usize {
        let rested =
            self.quarantine.partition_point(|&(_, freed_at)| freed_at <= self.rested_since());
        self.config.max_entities - self.used + rested
    }

    pub(super) fn free_handle(&mut self) -> Result<usize, ReplicationError> {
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

impl Census for World {
    #[inline]
    fn exists(&self, entity: EntityId) -> bool {
        self.find(entity).is_ok()
    }
}
