//! What a game tells the hit world about its entities.

use std::collections::VecDeque;
use std::fmt;

use super::attacks::Queued;
use super::bodies::Bodies;
use super::body::Body;
use super::error::require;
use super::search::Exposure;
use super::{Damage, HitConfig, HitError, HitStats, Hitbox, PoseHistory};
use crate::replication::{EntityId, Pose, ReplicationServer};
use crate::time::Tick;

/// The entities that can be hit, with their recent past. Keep one for each room.
///
/// The pose that is recorded for a tick is the one that clients show at that display time. The
/// [module's page](super) has an example.
pub struct HitWorld {
    pub(super) config: HitConfig,
    pub(super) bodies: Bodies,
    /// The newest tick of any record.
    pub(super) now: Option<Tick>,
    pub(super) queued: VecDeque<Queued>,
    pub(super) damage: VecDeque<Damage>,
    /// Scratch for a splash, which is applied whole or not at all.
    pub(super) exposures: Vec<Exposure>,
    pub(super) stats: HitStats,
}

/// Entities.
impl HitWorld {
    /// A world without entities.
    pub fn new(config: HitConfig) -> Result<Self, HitError> {
        config.check()?;
        Ok(Self {
            config,
            bodies: Bodies::default(),
            now: None,
            queued: VecDeque::new(),
            damage: VecDeque::new(),
            exposures: Vec::new(),
            stats: HitStats::default(),
        })
    }

    /// Adds an entity, which can be hit once it has a pose. One that is there already starts afresh,
    /// without a past, as a respawned player should.
    pub fn insert(&mut self, entity: EntityId, hitboxes: &[Hitbox]) -> Result<(), HitError> {
        Hitbox::check_all(hitboxes)?;
        self.bodies.insert(entity, hitboxes, &self.config)
    }

    /// Gives an entity other hitboxes from `tick` on, as when it crouches. An attack that looks at an
    /// earlier time meets the earlier ones. It may be called every tick.
    pub fn reshape(
        &mut self,
        tick: Tick,
        entity: EntityId,
        hitboxes: &[Hitbox],
    ) -> Result<(), HitError> {
        Hitbox::check_all(hitboxes)?;
        let place = self.bodies.find(entity)?;
        self.change(tick, place, |body, config| body.reshape(tick, hitboxes, config))
    }

    /// Removes an entity, from the past too. Returns whether it was there.
    pub fn remove(&mut self, entity: EntityId) -> bool {
        self.bodies.remove(entity)
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.bodies.len()
    }

    /// What it has done so far.
    pub fn stats(&self) -> HitStats {
        self.stats
    }
}

/// Poses.
impl HitWorld {
    /// Says where an entity is in the world at the end of `tick`. Until it is told otherwise, it
    /// stands still there.
    pub fn record(&mut self, tick: Tick, entity: EntityId, pose: Pose) -> Result<(), HitError> {
        let place = self.bodies.find(entity)?;
        self.change(tick, place, |body, config| body.record(tick, pose, false, config))
    }

    /// As [`record`](Self::record), but it can be hit nowhere between the old place and the new.
    pub fn teleport(&mut self, tick: Tick, entity: EntityId, pose: Pose) -> Result<(), HitError> {
        let place = self.bodies.find(entity)?;
        self.change(tick, place, |body, config| body.record(tick, pose, true, config))
    }

    /// Records each entity's pose as the server has it, with its teleports, and a child's in world
    /// space. Removes the entities that are not spawned there. A mesh's ghost is recorded at the tick
    /// before, which is what its pose is of.
    ///
    /// Call it once the poses of `tick` are set, before or after the server sends. If an entity's pose
    /// is refused, the others are recorded all the same.
    pub fn record_all(&mut self, tick: Tick, server: &ReplicationServer) -> Result<(), HitError> {
        require(
            server.up() == self.config.history.up,
            "the history's up axis must be the replication server's",
        )?;
        let mut outcome = Ok(());
        // Backwards, because a removal moves the last body.
        for place in (0..self.bodies.len()).rev() {
            let entity = self.bodies.get(place).entity;
            if let Some((pose, mark)) = server.world_pose(entity) {
                let tick = tick - u32::from(server.is_a_tick_behind(entity));
                outcome = outcome.and(self.change(tick, place, |body, config| {
                    let is_teleport = body.teleport_mark.is_some_and(|old| old != mark);
                    body.record(tick, pose, is_teleport, config)?;
                    body.teleport_mark = Some(mark);
                    Ok(())
                }));
            } else if !server.is_spawned(entity) {
                self.bodies.remove(entity);
            }
        }
        outcome
    }

    /// An entity's poses.
    pub fn history(&self, entity: EntityId) -> Option<&PoseHistory> {
        Some(&self.bodies.get(self.bodies.find(entity).ok()?).history)
    }

    /// Forgets all poses and earlier hitboxes, for a server whose ticks begin again.
    pub fn forget_past(&mut self) {
        self.now = None;
        (0..self.bodies.len()).for_each(|place| self.bodies.change(place, Body::forget_past));
    }

    #[inline]
    fn change(
        &mut self,
        tick: Tick,
        place: usize,
        change: impl FnOnce(&mut Body, &HitConfig) -> Result<(), HitError>,
    ) -> Result<(), HitError> {
        self.bodies.change(place, |body| change(body, &self.config))?;
        self.now = self.now.filter(|now| now.is_after(tick)).or(Some(tick));
        Ok(())
    }
}

impl fmt::Debug for HitWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("HitWorld");
        fields.field("entities", &self.entity_count()).field("now", &self.now);
        fields.finish_non_exhaustive()
    }
}
