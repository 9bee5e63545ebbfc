//! One entity: where it has been, and in what shape.

use std::collections::VecDeque;

use super::bounds::{Bound, Wake};
use super::error::require_order;
use super::geometry::Solid;
use super::{HitConfig, HitError, Hitbox, PoseHistory};
use crate::replication::{Axis, EntityId, Pose};
use crate::time::Tick;

#[derive(Debug)]
pub(super) struct Body {
    pub(super) entity: EntityId,
    pub(super) history: PoseHistory,
    /// The replication server's mark of its teleports, when its pose was last taken from there.
    pub(super) teleport_mark: Option<u64>,
    wake: Option<Wake>,
    /// The furthest reach of any stance.
    pub(super) reach_m: f32,
    /// Oldest first, and never empty. The oldest holds for all earlier times.
    stances: VecDeque<Stance>,
    /// Those of each stance in turn.
    solids: VecDeque<Solid>,
}

/// The hitboxes that an entity had for a while.
#[derive(Clone, Copy, Debug)]
struct Stance {
    since: Option<Tick>,
    solids: usize,
    reach_m: f32,
}

impl Body {
    /// It is of no use until it is [`reset`](Self::reset).
    pub(super) fn new(entity: EntityId, history: PoseHistory) -> Self {
        Self {
            entity,
            history,
            teleport_mark: None,
            wake: None,
            reach_m: 0.0,
            stances: VecDeque::new(),
            solids: VecDeque::new(),
        }
    }

    /// Starts afresh, in the same storage.
    pub(super) fn reset(&mut self, entity: EntityId, hitboxes: &[Hitbox], up: Axis) {
        self.entity = entity;
        self.push_stance(None, hitboxes, up);
        self.forget_past();
    }

    pub(super) fn forget_past(&mut self) {
        self.history.clear();
        (self.teleport_mark, self.wake) = (None, None);
        self.drop_stances_while(|_| true);
        self.stances[0].since = None;
    }

    #[inline]
    pub(super) fn record(
        &mut self,
        tick: Tick,
        pose: Pose,
        is_teleport: bool,
        config: &HitConfig,
    ) -> Result<(), HitError> {
        self.history.push(tick, pose, is_teleport)?;
        let wake = self.wake.get_or_insert_with(|| Wake::new(tick, pose.position));
        wake.extend(tick, pose.position, config.max_rewind_ticks);
        if self.stances.len() > 1 {
            self.drop_stances_out_of_reach(tick, config);
        }
        Ok(())
    }

    pub(super) fn reshape(
        &mut self,
        tick: Tick,
        hitboxes: &[Hitbox],
        config: &HitConfig,
    ) -> Result<(), HitError> {
        require_order(tick, self.stances.back().and_then(|newest| newest.since))?;
        if let Some(replaced) = self.stances.pop_back_if(|newest| newest.since == Some(tick)) {
            self.solids.truncate(self.solids.len() - replaced.solids);
        }
        self.push_stance(Some(tick), hitboxes, config.history.up);
        self.drop_stances_out_of_reach(tick, config);
        Ok(())
    }

    /// Holds it at every time that an attack can look at.
    #[inline]
    pub(super) fn bound(&self) -> Bound {
        self.wake.as_ref().map_or_else(Bound::default, |wake| wake.bound(self.reach_m))
    }

    pub(super) fn solids_at(&self, tick: Tick) -> impl Iterator<Item = &Solid> {
        let is_later = |stance: &&Stance| stance.since.is_some_and(|since| since.is_after(tick));
        let place = self.stances.len() - 1 - self.stances.range(1..).filter(is_later).count();
        let first: usize = self.stances.range(..place).map(|stance| stance.solids).sum();
        self.solids.range(first..first + self.stances[place].solids)
    }

    fn push_stance(&mut self, since: Option<Tick>, hitboxes: &[Hitbox], up: Axis) {
        let first = self.solids.len();
        self.solids.extend(hitboxes.iter().map(|hitbox| Solid::new(hitbox, up)));
        let reach_m = self.solids.range(first..).map(Solid::reach_m).fold(0.0, f32::max);
        self.stances.push_back(Stance { since, solids: hitboxes.len(), reach_m });
    }

    fn drop_stances_out_of_reach(&mut self, now: Tick, config: &HitConfig) {
        let earliest = now - config.max_rewind_ticks;
        self.drop_stances_while(|next| next.since.is_some_and(|since| !since.is_after(earliest)));
    }

    /// Drops the oldest stance for as long as the one after it passes the test.
    fn drop_stances_while(&mut self, takes_over: impl Fn(&Stance) -> bool) {
        while self.stances.get(1).is_some_and(&takes_over) {
            self.solids.drain(..self.stances[0].solids);
            self.stances.pop_front();
        }
        self.reach_m = self.stances.iter().map(|stance| stance.reach_m).fold(0.0, f32::max);
    }
}
