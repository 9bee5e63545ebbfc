//! The mirror of the game's entities, in arrays by handle.

mod changes;
mod commit;
mod handles;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::ReplicationConfig;
use super::grid::Grid;
use super::interest::Rule;
use super::motion::{History, Mover, Trail};
use super::records::Prepared;
use crate::replication::bitset::BitSet;
use crate::replication::column::{Column, Components};
use crate::replication::entity_map::IdMap;
use crate::replication::schema::Census;
use crate::replication::stream::Scale;
use crate::replication::{EntityId, Prefab, Registry, Relevance, ReplicationError, RoomId};
use crate::service::ClientId;
use crate::time::TickRate;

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

    /// Begins a run of the server, whose tick rate may call for other units.
    pub(super) fn restart(&mut self, rate: TickRate) {
        let ReplicationConfig { tolerance_m, tolerance_degrees, up, .. } = self.config;
        (self.rate, self.scale) = (rate, Scale::new(tolerance_m, tolerance_degrees, up, rate));
        self.movers.iter_mut().for_each(Mover::forget);
    }
}

impl Census for World {
    #[inline]
    fn exists(&self, entity: EntityId) -> bool {
        self.find(entity).is_ok()
    }
}
