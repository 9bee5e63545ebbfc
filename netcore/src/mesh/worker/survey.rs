//! Works out, once a tick, which region each entity is in and who needs a ghost of it.

use std::time::Duration;

use smallvec::SmallVec;

use super::Worker;
use super::watchers::Range;
use crate::mesh::chart::GHOST_HYSTERESIS;
use crate::mesh::messages::{Record, Stamp};
use crate::mesh::titles::Title;
use crate::mesh::{Cabin, Epoch, MeshEvent, NodeId};
use crate::replication::EntityId;
use crate::replication::server::meshed::Body;
use crate::time::Tick;

/// A ghost that no worker vouches for goes after this long.
const GHOST_GRACE: Duration = Duration::from_secs(1);

pub(super) type Audience = SmallVec<[NodeId; 4]>;

/// What an entity's authority keeps beside its title.
#[derive(Clone, Debug, Default)]
pub(super) struct Tenure {
    /// The workers that have a ghost of it.
    pub(super) audience: Audience,
    /// Those that should have one, if it has no parent.
    pub(super) wanted: Audience,
    /// As they were last told to others.
    pub(super) facts: Option<(u16, bool, bool)>,
    pub(super) body: Option<Body>,
    pub(super) range: Option<Range>,
    /// The latest tick in which every gateway needed it, or one of its descendants.
    pub(super) needed_everywhere_at: Option<Tick>,
}

/// The plan, by the regions' places.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) revision: u64,
    pub(super) holders: Vec<Option<NodeId>>,
    /// For each region, its neighbours that other workers hold.
    foreign: Vec<Vec<(u16, NodeId)>>,
    /// The entities that should be with another worker, and which.
    pub(super) strays: Vec<(usize, NodeId)>,
}

impl Worker {
    pub(super) fn follow_plan(&mut self, own: NodeId) {
        let (plan, survey) = (&self.node.membership.roster.plan, &mut self.term.survey);
        if std::mem::replace(&mut survey.revision, plan.revision) == plan.revision {
            return;
        }
        let (chart, events) = (&self.mirror.chart, &mut self.mirror.events);
        survey.holders.resize(chart.regions.len(), None);
        for (region, holder) in chart.regions.iter().zip(&mut survey.holders) {
            let holding = plan.value.holdings.iter().find(|holding| holding.region == region.id);
            let held =
                std::mem::replace(holder, holding.map(|holding| holding.holder)) == Some(own);
            match (held, *holder == Some(own)) {
                (false, true) => events.push_back(MeshEvent::RegionGained(region.id)),
                (true, false) => events.push_back(MeshEvent::RegionLost(region.id)),
                _ => {}
            }
            if holding.is_some_and(|holding| holding.first_holder == own)
                && self.term.populated.insert(region.id)
            {
                events.push_back(MeshEvent::Populate(region.id));
                self.term.saver.is_urgent = true;
            }
        }
        let foreign = |&place: &u16| {
            Some((place, survey.holders[usize::from(place)].filter(|&holder| holder != own)?))
        };
        survey.foreign = chart
            .neighbours
            .iter()
            .map(|places| places.iter().filter_map(foreign).collect())
            .collect();
    }

    /// The title of an entity that the game has just spawned.
    pub(super) fn first_title(&self, own: NodeId, entity: EntityId, handle: usize) -> Title {
        let (world, chart) = (&self.mirror.world, &self.mirror.chart);
        let (room, position) = world.whereabouts(world.root_at(handle));
        // What has no pose stays with its spawner, for as long as that one keeps the region.
        let held = self.term.survey.holders.iter().position(|&holder| holder == Some(own));
        let region = match (position, held) {
            (None, Some(place)) => place as u16,
            _ => chart.locate(room, position.unwrap_or_default()),
        };
        Title {
            stamp: Stamp { entity, epoch: Epoch::FIRST },
            authority: own,
            region,
            container: self.mirror.container(world.named_parent(handle), region),
            is_own: true,
            is_bot: false,
            is_client_driven: false,
            unclaimed_since: None,
            held_epoch: None,
        }
    }

    #[inline]
    pub(super) fn own_title(&mut self, own: NodeId, entity: EntityId, handle: usize) -> &mut Title {
        if self.mirror.titles.get(handle).is_none() {
            let title = self.first_title(own, entity, handle);
            self.mirror.titles.set(handle, title);
            self.begin_tenure(handle, Audience::new());
        }
        self.mirror.titles.get_mut(handle).expect("it has just got one")
    }

    pub(super) fn begin_tenure(&mut self, handle: usize, audience: Audience) {
        let tenures = &mut self.term.tenures;
        tenures.resize_with(tenures.len().max(handle + 1), Tenure::default);
        tenures[handle] = Tenure { audience, ..Tenure::default() };
    }

    pub(super) fn survey(&mut self, own: NodeId) {
        self.term.survey.strays.clear();
        let grace_ticks = self.node.clock.ticks_in(GHOST_GRACE);
        let is_stale = |title: &Title, tick: Tick| {
            !title.is_own
                && title.unclaimed_since.is_some_and(|since| tick.since(since) > grace_ticks)
        };
        for handle in 0..self.mirror.world.handles() {
            match self.mirror.titles.get(handle) {
                Some(title) if is_stale(title, self.mirror.tick) => self.mirror.drop_copy(handle),
                Some(title) if title.is_own && self.mirror.world.id_at(handle).is_none() => {
                    self.bury(handle)
                }
                _ => {}
            }
        }
        for handle in 0..self.mirror.world.handles() {
            let Some(entity) = self.mirror.world.own_id_at(handle) else { continue };
            let region = self.own_title(own, entity, handle).region;
            let root = self.mirror.world.root_at(handle);
            if self.mirror.world.is_needed_anywhere(handle)
                && let Some(root_id) = self.mirror.world.own_id_at(root)
            {
                self.own_title(own, root_id, root);
                self.term.tenures[root].needed_everywhere_at = Some(self.mirror.tick);
            }
            match self.mirror.world.parent_at(handle) {
                None => self.survey_root(own, handle, region),
                Some(parent) if self.mirror.world.own_id_at(parent).is_some() => {}
                Some(ghost) => {
                    let authority = self.mirror.titles.get(ghost).map(|title| title.authority);
                    self.term.survey.strays.extend(authority.map(|authority| (handle, authority)));
                }
            }
        }
    }

    #[inline]
    fn survey_root(&mut self, own: NodeId, handle: usize, current: u16) {
        let (chart, survey, tenure) =
            (&self.mirror.chart, &mut self.term.survey, &mut self.term.tenures[handle]);
        let (room, position) = self.mirror.world.whereabouts(handle);
        let region = position.map_or(current, |position| chart.follow(current, room, position));
        // A carrier's passengers may be much nearer to a border than it is.
        let cabin = || self.config.atlas.cabin_of(self.mirror.world.prefab_at(handle));
        let margin_m = self.config.ghost_margin_m
            + if self.config.atlas.cabins().is_empty() {
                0.0
            } else {
                cabin().map_or(0.0, Cabin::reach_m)
            };
        tenure.wanted.clear();
        match position {
            Some(position) => {
                for &(place, holder) in
                    survey.foreign.get(usize::from(region)).into_iter().flatten()
                {
                    let slack =
                        if tenure.audience.contains(&holder) { GHOST_HYSTERESIS } else { 1.0 };
                    if !tenure.wanted.contains(&holder)
                        && chart.reaches(place, position, margin_m * slack)
                    {
                        tenure.wanted.push(holder);
                    }
                }
            }
            None => tenure
                .wanted
                .extend(self.node.membership.roster.workers().filter(|&worker| worker != own)),
        }
        if let Some(&Some(holder)) =
            survey.holders.get(usize::from(region)).filter(|&&holder| holder != Some(own))
        {
            // Under different plans, each might take the other for the holder.
            let agrees = self
                .node
                .links
                .session(holder)
                .is_some_and(|session| session.plan == survey.revision);
            survey.strays.extend(agrees.then_some((handle, holder)));
        }
        if let Some(title) = self.mirror.titles.get_mut(handle) {
            title.region = region;
        }
    }

    /// Tells the others of an entity that the game has despawned.
    fn bury(&mut self, handle: usize) {
        let Some(title) = self.mirror.titles.retire(handle, self.mirror.tick) else { return };
        let audience = std::mem::take(&mut self.term.tenures[handle].audience);
        self.tell_all(&audience, &Record::Gone(title.stamp));
    }
}
