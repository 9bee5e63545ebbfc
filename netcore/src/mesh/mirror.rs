//! A node's world, and how other workers' records become copies in it.

use std::collections::VecDeque;
use std::time::Duration;

use super::chart::Chart;
use super::framing::chunks;
use super::messages::{Stamp, State, Whole};
use super::titles::{Title, Titles};
use super::{Container, Identity, MeshConfig, MeshError, MeshEvent, MeshStats, NodeId};
use crate::replication::server::Source;
use crate::replication::server::meshed::Origin;
use crate::replication::{EntityId, ReplicationServer};
use crate::time::{Tick, TickRate};

/// A frame that has waited longer is not applied, and its link starts afresh.
pub(super) const MAX_FRAME_AGE: Duration = Duration::from_secs(10);

pub(super) struct Mirror {
    pub(super) world: ReplicationServer,
    pub(super) titles: Titles,
    pub(super) chart: Chart,
    pub(super) events: VecDeque<MeshEvent>,
    pub(super) stats: MeshStats,
    pub(super) tick: Tick,
    rate: TickRate,
    /// Copies whose parents have not come yet.
    unlinked: Vec<EntityId>,
}

impl Mirror {
    pub(super) fn new(config: &MeshConfig) -> Result<Self, MeshError> {
        let mut world = ReplicationServer::new(&config.registry, config.replication.clone())?;
        world.await_mesh();
        Ok(Self {
            world,
            titles: Titles::default(),
            chart: Chart::new(config),
            events: VecDeque::new(),
            stats: MeshStats::default(),
            tick: Tick::default(),
            rate: config.tick_rate,
            unlinked: Vec::new(),
        })
    }

    pub(super) fn begin_tick(&mut self, tick: Tick) {
        self.tick = tick;
        self.world.keep_time(self.rate, tick);
        self.titles.forget_before(tick - self.rate.ticks_in(2 * MAX_FRAME_AGE) as u32);
    }

    pub(super) fn title(&self, entity: EntityId) -> Option<&Title> {
        self.titles.get(self.world.handle_of(entity)?)
    }

    /// What positions on the wire count from.
    pub(super) fn origin(&self, handle: usize, region: u16) -> Origin {
        origin_among(&self.chart.origins, region, self.world.named_parent(handle))
    }

    pub(super) fn container(&self, parent: Option<EntityId>, region: u16) -> Container {
        parent.map_or(
            Container::Region(self.chart.regions[usize::from(region)].id),
            Container::Entity,
        )
    }

    pub(super) fn identity(&self, handle: usize, title: &Title) -> Identity {
        Identity {
            id: title.stamp.entity,
            prefab: self.world.prefab_at(handle),
            owner: self.world.owner(title.stamp.entity),
            is_bot: title.is_bot,
            is_server_driven: !title.is_client_driven,
            velocity_m_s: self.world.velocities_at(handle)[0]
                .map(|part| part * self.rate.hertz() as f32),
            container: title.container,
            authority: title.authority,
            epoch: title.stamp.epoch,
        }
    }

    /// Takes in an entity whole, but for its motion, and returns its handle unless the word is stale.
    ///
    /// `reads` says which components are to be read.
    pub(super) fn take_whole(
        &mut self,
        (authority, source): (NodeId, Source),
        whole: &Whole<'_>,
        reads: impl Fn(u16) -> bool,
    ) -> Result<Option<usize>, MeshError> {
        let State { stamp, region, components, .. } = whole.state;
        MeshError::unless(usize::from(region) < self.chart.regions.len(), "no such region")?;
        let present = self.world.handle_of(stamp.entity);
        let known = self.titles.last_known(stamp.entity, present).copied();
        let is_own = present.is_some() && known.is_none_or(|known| known.is_own);
        if is_own || known.is_some_and(|known| known.stamp.epoch > stamp.epoch) {
            self.stats.stale_messages += 1;
            return Ok(None);
        }
        let handle = self.world.adopt(stamp.entity, &whole.traits, source)?;
        let wanted = chunks(components).filter(|&(id, _)| reads(id));
        self.stats.skipped_chunks += self.world.store_components(handle, wanted, true);
        let container = self.container(self.world.named_parent(handle), region);
        match known.filter(|_| present.is_some()).map(|known| known.container) {
            None => self.events.push_back(MeshEvent::Appeared(stamp.entity)),
            Some(from) if from == container => {}
            Some(from) => self.events.push_back(MeshEvent::ContainerChanged {
                entity: stamp.entity,
                from,
                to: container,
            }),
        }
        let title = Title {
            stamp,
            authority,
            region,
            container,
            is_own: source == Source::Own,
            is_bot: whole.is_bot,
            is_client_driven: whole.is_client_driven,
            unclaimed_since: None,
            held_epoch: known.and_then(|known| known.held_epoch),
        };
        self.titles.set(handle, title);
        if !self.world.relink(handle) && source != Source::Own {
            self.unlinked.push(stamp.entity);
        }
        Ok(Some(handle))
    }

    /// Takes in a copy's changed components, and returns its handle unless the word is stale.
    pub(super) fn take_change(&mut self, state: &State<'_>) -> Option<usize> {
        let handle = self.current_copy(state.stamp)?;
        if !state.components.is_empty() {
            self.stats.skipped_chunks +=
                self.world.store_components(handle, chunks(state.components), false);
        }
        Some(handle)
    }

    /// The handle of a copy that is known at just this epoch.
    pub(super) fn current_copy(&mut self, stamp: Stamp) -> Option<usize> {
        let is_current = |&handle: &usize| {
            self.titles.get(handle).is_some_and(|title| title.stamp == stamp && !title.is_own)
        };
        let handle = self.world.handle_of(stamp.entity).filter(is_current);
        self.stats.stale_messages += u64::from(handle.is_none());
        handle
    }

    pub(super) fn take_passed(&mut self, stamp: Stamp) {
        let handle = self.world.handle_of(stamp.entity);
        if let Some(title) = handle
            .and_then(|handle| self.titles.get_mut(handle))
            .filter(|title| title.stamp == stamp)
        {
            title.unclaimed_since.get_or_insert(self.tick);
        }
    }

    pub(super) fn take_gone(&mut self, authority: NodeId, stamp: Stamp) {
        let Some(handle) = self.world.handle_of(stamp.entity) else { return };
        match self.titles.get_mut(handle) {
            Some(title) if !title.is_own && title.stamp.epoch <= stamp.epoch => {
                (title.stamp, title.authority) = (stamp, authority);
                self.drop_copy(handle);
            }
            _ => self.stats.stale_messages += 1,
        }
    }

    pub(super) fn drop_copy(&mut self, handle: usize) {
        let title = self.titles.retire(handle, self.tick);
        self.events.extend(title.map(|title| MeshEvent::Vanished(title.stamp.entity)));
        self.world.drop_copy(handle);
    }

    /// Attaches the copies whose parents have come since.
    pub(super) fn link_children(&mut self) {
        self.unlinked.sort_unstable();
        self.unlinked.dedup();
        self.unlinked.retain(|&entity| {
            self.world.handle_of(entity).is_some_and(|handle| !self.world.relink(handle))
        });
    }
}

/// A child's positions count from its parent, and any other's from its region's origin.
pub(super) fn origin_among(origins: &[Origin], region: u16, parent: Option<EntityId>) -> Origin {
    origins.get(usize::from(region)).copied().filter(|_| parent.is_none()).unwrap_or_default()
}
