//! Follows the engine's pedestrians.

use super::CityServer;
use super::traffic::move_or_jump;
use crate::city::systems::schema::{Activity, Fallen, Pedestrian, PedestrianStoodUp};
use crate::city::{
    CityError, PEDESTRIAN, PedestrianCustomAnim, PedestrianId, PedestrianRagdoll, PedestrianSpawn,
    PedestrianState, PedestrianTransform,
};
use crate::replication::{EntityId, Pose, Replicated};
use crate::service::Network;
use crate::wire::PackedRotation;

#[derive(Clone, Copy, Debug)]
pub(super) struct Walker {
    entity: EntityId,
    position: [f32; 3],
    /// Most go straight on, and need not be unpacked again.
    rotation: PackedRotation,
    yaw_degrees: f32,
    activity: Activity,
    /// Whether it has been listed or spawned since the last list was read.
    is_listed: bool,
    /// The count of sent ticks at that time.
    listed_at: u64,
}

/// Pedestrians.
impl CityServer {
    /// A new pedestrian, under an id that no other has, and that is not given again for 2³² spawns.
    ///
    /// Its animation speed is kept to a hundredth, from -10 to 10.
    pub fn spawn_pedestrian(
        &mut self,
        skin: u16,
        animation_speed: f32,
        position: [f32; 3],
        rotation: PackedRotation,
    ) -> Result<PedestrianId, CityError> {
        while self.walkers.get(self.next_pedestrian).is_some() {
            self.next_pedestrian = self.next_pedestrian.wrapping_add(1);
        }
        let id = PedestrianId(self.next_pedestrian);
        self.spawn_pedestrian_as(PedestrianSpawn {
            id,
            skin,
            animation_speed,
            position,
            rotation,
        })?;
        self.next_pedestrian = self.next_pedestrian.wrapping_add(1);
        Ok(id)
    }

    /// As [`spawn_pedestrian`](Self::spawn_pedestrian), for an engine that has ids of its own.
    pub fn spawn_pedestrian_as(&mut self, spawn: PedestrianSpawn) -> Result<(), CityError> {
        let PedestrianSpawn { id, skin, animation_speed, position, rotation } = spawn;
        if self.walkers.get(id.0).is_some() {
            return Err(CityError::PedestrianExists(id));
        }
        let (world, yaw_degrees) = (&mut self.world, rotation.to_yaw_degrees());
        let entity = world.spawn(PEDESTRIAN)?;
        world
            .set(entity, &Pedestrian { id, skin, animation_speed })
            .and_then(|()| world.set_pose(entity, Pose::with_yaw(position, yaw_degrees)))
            .inspect_err(|_| _ = world.despawn(entity))?;
        let (activity, listed_at) = (Activity::default(), self.sent_ticks);
        let walker = Walker {
            entity,
            position,
            rotation,
            yaw_degrees,
            activity,
            is_listed: true,
            listed_at,
        };
        self.walkers.set(id.0, walker);
        Ok(())
    }

    /// Says where all of the engine's pedestrians are now, of whose rotations the yaw is kept. Rising
    /// ids are fastest.
    ///
    /// One that is missing despawns, unless it was spawned since the last call. An entry that is
    /// unknown or not finite changes nothing, and the first such error is returned at the end.
    pub fn set_pedestrians(&mut self, transforms: &[PedestrianTransform]) -> Result<(), CityError> {
        let (mut outcome, now) = (Ok(()), self.sent_ticks);
        let jump_m_per_tick = self.config.top_pedestrian_speed_m_s * self.seconds_since(now);
        for &PedestrianTransform { id, position, rotation } in transforms {
            let Some(walker) = self.walkers.get_mut(id.0) else {
                outcome = outcome.and(Err(CityError::NoPedestrian(id)));
                continue;
            };
            if walker.rotation != rotation {
                (walker.rotation, walker.yaw_degrees) = (rotation, rotation.to_yaw_degrees());
            }
            let jump_m = jump_m_per_tick * (now - walker.listed_at).max(1) as f32;
            (walker.is_listed, walker.listed_at) = (true, now);
            let pose = Pose::with_yaw(position, walker.yaw_degrees);
            match move_or_jump(&mut self.world, walker.entity, walker.position, pose, jump_m) {
                Ok(()) => walker.position = position,
                Err(error) => outcome = outcome.and(Err(error.into())),
            }
        }
        self.walkers.retain(|_, walker| {
            if !walker.is_listed {
                self.world.despawn(walker.entity).ok();
            }
            std::mem::take(&mut walker.is_listed)
        });
        outcome
    }

    /// Ends a pedestrian now.
    pub fn despawn_pedestrian(&mut self, id: PedestrianId) -> Result<(), CityError> {
        let walker = self.walkers.remove(id.0).ok_or(CityError::NoPedestrian(id))?;
        Ok(self.world.despawn(walker.entity)?)
    }

    /// Sets what a pedestrian is doing. Only what has changed is sent.
    pub fn set_pedestrian_state(&mut self, state: PedestrianState) -> Result<(), CityError> {
        let PedestrianState { id, action, action_flags, movement, animation } = state;
        self.change_activity(id, |rest| Activity {
            action,
            action_flags,
            movement,
            animation,
            ..rest
        })
    }

    /// Sets who is in charge of a pedestrian's animation. Only what has changed is sent.
    pub fn set_custom_anim(&mut self, anim: PedestrianCustomAnim) -> Result<(), CityError> {
        let PedestrianCustomAnim { id, custom_animation, custom_animator_state } = anim;
        self.change_activity(id, |rest| Activity {
            custom_animation,
            custom_animator_state,
            ..rest
        })
    }

    /// Knocks a pedestrian down. The clients that have it get the impulse exactly once, and any that
    /// comes later finds it fallen.
    pub fn ragdoll(&mut self, network: &Network, hit: PedestrianRagdoll) -> Result<(), CityError> {
        let entity = self.pedestrian_entity(hit.id).ok_or(CityError::NoPedestrian(hit.id))?;
        self.world.emit(network, entity, &hit)?;
        Ok(self
            .world
            .set(entity, &Fallen { rotation: hit.rotation, damage_type: hit.damage_type })?)
    }

    /// Gets a fallen pedestrian back on its feet.
    pub fn stand_up(&mut self, id: PedestrianId) -> Result<(), CityError> {
        let entity = self.pedestrian_entity(id).ok_or(CityError::NoPedestrian(id))?;
        let was_down = self.world.remove(entity, Fallen::ID)?;
        self.risers.extend(was_down.then_some(entity));
        Ok(())
    }

    /// A pedestrian's entity, for the game's own components.
    pub fn pedestrian_entity(&self, id: PedestrianId) -> Option<EntityId> {
        self.walkers.get(id.0).map(|walker| walker.entity)
    }

    /// How many pedestrians there are.
    pub fn pedestrian_count(&self) -> usize {
        self.walkers.len()
    }

    pub(super) fn announce_risers(&mut self, network: &Network) {
        for entity in self.risers.drain(..) {
            if self.world.get::<Fallen>(entity).is_none() {
                // It may have been despawned since.
                self.world.emit(network, entity, &PedestrianStoodUp).ok();
            }
        }
    }

    fn change_activity(
        &mut self,
        id: PedestrianId,
        change: impl FnOnce(Activity) -> Activity,
    ) -> Result<(), CityError> {
        let walker = self.walkers.get_mut(id.0).ok_or(CityError::NoPedestrian(id))?;
        let activity = change(walker.activity);
        if std::mem::replace(&mut walker.activity, activity) != activity {
            self.world.set(walker.entity, &activity)?;
        }
        Ok(())
    }
}
