//! Decides which entities one client should have.

use smallvec::SmallVec;

use super::grid::{Grid, GridEntry};
use super::ledger::{Ledger, OWNED};
use super::observer::Scratch;
use super::world::World;
use super::{SightReason, Viewpoint};
use crate::replication::bitset::{keep_passing, passing};
use crate::replication::pose::{difference, length_squared};
use crate::replication::{EntityId, Motion, PrefabId, Relevance, RoomId};
use crate::service::{ClientId, Key};

/// How often distances are looked at. Anything else that changes who sees what counts at once.
const REFRESHES_PER_SECOND: u32 = 5;

pub(super) type Rule = dyn Fn(&Candidate) -> bool + Send + Sync;

/// An entity that a client would see, as the game's own rule is asked about it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Who would see it.
    pub client: ClientId,
    /// The entity.
    pub entity: EntityId,
    /// Its kind.
    pub prefab: PrefabId,
    /// Where it is, or its topmost ancestor.
    pub position: [f32; 3],
}

/// The game's word on whether one client sees one entity in its room. An owner always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// The entity's relevance, the client's viewpoints and the game's rule decide.
    Usual,
    /// It does.
    Shown,
    /// It does not.
    Hidden,
}

#[derive(Debug)]
pub(super) struct Interest {
    pub(super) room: RoomId,
    pub(super) viewpoints: SmallVec<[Viewpoint; 1]>,
    refreshed_viewpoints: SmallVec<[Viewpoint; 1]>,
    /// Counts the intervals between refreshes, because a game may not send in every tick.
    turn: u64,
    /// Entities that are shown or hidden, in the order of their handles.
    exceptions: Vec<(EntityId, bool, u32)>,
    lacking_prefab_places: Vec<u16>,
}

impl Interest {
    pub(super) fn new(lacking: &[Key], world: &World) -> Self {
        let prefabs = (0..).zip(&world.registry.prefabs);
        let lacking = prefabs.filter(|(_, prefab)| lacking.contains(&Key::prefab(prefab.id.get())));
        Self {
            room: RoomId::default(),
            viewpoints: world
                .config
                .sees_all_at_first
                .then_some(Viewpoint::EVERYTHING)
                .into_iter()
                .collect(),
            refreshed_viewpoints: SmallVec::new(),
            turn: 0,
            exceptions: Vec::new(),
            lacking_prefab_places: lacking.map(|(place, _)| place).collect(),
        }
    }

    pub(super) fn set_visibility(
        &mut self,
        (entity, handle): (EntityId, usize),
        visibility: Visibility,
    ) {
        let found = self.exception(handle);
        found.map(|index| self.exceptions.remove(index)).ok();
        if visibility != Visibility::Usual {
            self.exceptions.insert(
                found.unwrap_or_else(|index| index),
                (entity, visibility == Visibility::Shown, handle as u32),
            );
        }
    }

    /// The game's word on the entity, if it has given one.
    #[cfg(feature = "prediction")]
    pub(super) fn is_shown(&self, handle: usize) -> Option<bool> {
        self.exception(handle).ok().map(|index| self.exceptions[index].1)
    }

    pub(super) fn needs_grid(&self) -> bool {
        !self.viewpoints.iter().any(Viewpoint::sees_everything)
    }

    pub(super) fn distance_m(&self, position: [f32; 3]) -> f32 {
        let squares = self
            .viewpoints
            .iter()
            .map(|viewpoint| length_squared(difference(position, viewpoint.position)));
        squares.reduce(f32::min).map_or(0.0, f32::sqrt)
    }

    /// Begins the spawns and despawns that this tick calls for. A fill sends everything afresh.
    pub(super) fn update(
        &mut self,
        client: ClientId,
        begins_fill: bool,
        world: &World,
        ledger: &mut Ledger,
        scratch: &mut Scratch,
    ) {
        if !world.touched.is_empty() {
            self.exceptions
                .retain(|&(entity, _, handle)| world.movers[handle as usize].id == Some(entity));
        }
        // Clients take turns, so that every tick has about the same work.
        let interval_ticks = (world.rate.hertz() / REFRESHES_PER_SECOND).max(1);
        let turn = (world.tick as u64).wrapping_add(client.get()) / u64::from(interval_ticks);
        let is_turn = std::mem::replace(&mut self.turn, turn) != turn;
        let has_moved = self.viewpoints.len() != self.refreshed_viewpoints.len()
            || self
                .viewpoints
                .iter()
                .zip(&self.refreshed_viewpoints)
                .any(|(now, then)| now.differs_much(then));
        let may_drift = self.needs_grid() || world.rule.is_some();

        let mut review = Review { interest: self, client, world, ledger };
        world.touched.iter().for_each(|&handle| review.consider(handle as usize));
        if begins_fill {
            review.fill();
        } else if has_moved || (is_turn && may_drift) {
            review.refresh(scratch);
        } else {
            return;
        }
        self.refreshed_viewpoints.clone_from(&self.viewpoints);
    }

    fn exception(&self, handle: usize) -> Result<usize, usize> {
        self.exceptions.binary_search_by_key(&handle, |&(_, _, handle)| handle as usize)
    }
}

struct Review<'a> {
    interest: &'a Interest,
    client: ClientId,
    world: &'a World,
    ledger: &'a mut Ledger,
}

impl Review<'_> {
    fn fill(&mut self) {
        for handle in 0..self.world.used {
            self.consider(handle);
            if self.ledger.holds(handle) {
                self.ledger.begin_spawn(handle, self.owns(handle), true, self.world.tick);
            }
        }
    }

    fn refresh(&mut self, scratch: &mut Scratch) {
        let (world, interest) = (self.world, self.interest);
        if !interest.needs_grid() {
            return (0..world.used).for_each(|handle| self.consider(handle));
        }
        let Scratch { handles, marks, .. } = scratch;
        let Grid { positions, is_everywhere, .. } = &world.grid;
        self.ledger.entries.list_held(is_everywhere, handles);
        marks.replace(handles, world.entities.len());
        for &viewpoint in &interest.viewpoints {
            world.grid.visit_near(viewpoint.position, viewpoint.radius_m, |run| {
                let has_come = |entry: &GridEntry| {
                    !marks.contains(entry.handle) & viewpoint.reaches(entry.position)
                };
                passing(run, has_come).for_each(|entry| self.consider(entry.handle as usize));
            });
        }
        if world.rule.is_some() {
            let all = handles.iter().chain(&world.grid.everywhere);
            return all.for_each(|&handle| self.consider(handle as usize));
        }
        for &viewpoint in &interest.viewpoints {
            keep_passing(handles, |handle| !viewpoint.covers(positions[handle], true));
        }
        handles.iter().for_each(|&handle| self.consider(handle as usize));
    }

    fn consider(&mut self, handle: usize) {
        let (is_held, is_owner) = (self.ledger.holds(handle), self.owns(handle));
        let is_wanted = self.world.presences[handle].is_alive
            && self.interest.reason(self.client, self.world, handle, is_held).shows();
        match (is_held, is_wanted) {
            (true, false) => self.ledger.begin_despawn(handle, self.world.tick),
            (false, false) => {}
            // A client that gains or loses an entity is due other fields of it.
            (true, true) if is_owner == (self.ledger.entries[handle].flags & OWNED != 0) => {}
            (_, true) => self.ledger.begin_spawn(handle, is_owner, false, self.world.tick),
        }
    }

    fn owns(&self, handle: usize) -> bool {
        self.world.presences[handle].owner == Some(self.client)
    }
}

impl Interest {
    /// What decides whether the client should have the entity.
    #[inline]
    pub(super) fn reason(
        &self,
        client: ClientId,
        world: &World,
        handle: usize,
        is_held: bool,
    ) -> SightReason {
        let presence = &world.presences[handle];
        if presence.room != self.room {
            return SightReason::OtherRoom;
        }
        if self.lacking_prefab_places.contains(&presence.prefab_place) {
            return SightReason::LacksPrefab;
        }
        if presence.owner == Some(client) {
            return if presence.is_withheld { SightReason::Withheld } else { SightReason::Owner };
        }
        if let Ok(index) = self.exception(handle) {
            return if self.exceptions[index].1 { SightReason::Shown } else { SightReason::Hidden };
        }
        let root = &world.movers[presence.root as usize];
        let covers = |viewpoint: &Viewpoint| viewpoint.covers(root.position, is_held);
        let relevant = match presence.relevance {
            Relevance::Private => return SightReason::Private,
            Relevance::Always => SightReason::AlwaysRelevant,
            Relevance::Nearby if root.motion == Motion::None => SightReason::NoPose,
            Relevance::Nearby if self.viewpoints.iter().any(covers) => SightReason::InView,
            Relevance::Nearby => return SightReason::TooFar,
        };
        let is_allowed = world.rule.as_ref().is_none_or(|rule| {
            let (prefab, position) = (world.prefab(handle).id, root.position);
            let candidate = |entity| Candidate { client, entity, prefab, position };
            world.movers[handle].id.is_some_and(|entity| rule(&candidate(entity)))
        });
        if is_allowed { relevant } else { SightReason::Rule }
    }
}
