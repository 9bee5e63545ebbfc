//! What a game reads from prediction, once a frame's steps have run.

use super::{PredictionClient, PredictionEvent, PredictionStats};
use crate::prediction::format::Everything;
use crate::replication::column::Row;
use crate::replication::{
    ComponentId, EntityId, FieldReader, Pose, PrefabId, Replicated, ReplicationClient,
};
use crate::time::{Tick, TickTime};

/// Reading.
impl PredictionClient {
    /// What the latest frame brought about, in order.
    pub fn events(&self) -> &[PredictionEvent] {
        &self.events
    }

    /// How prediction is doing.
    pub fn stats(&self) -> PredictionStats {
        self.stats
    }

    /// The entity that this client's input goes to.
    pub fn controlled(&self) -> Option<EntityId> {
        self.confirmed.controlled
    }

    /// The time that input is stamped with, while there is something to control or to predict.
    pub fn time(&self) -> Option<TickTime> {
        self.clock.as_ref().map(|clock| clock.time)
    }

    /// The newest tick that has been simulated.
    pub fn tick(&self) -> Option<Tick> {
        self.history.newest()
    }

    /// The predicted entities.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.current.members.iter().map(|member| member.id)
    }

    /// Whether this client predicts the entity.
    pub fn is_predicted(&self, entity: EntityId) -> bool {
        self.current.member(entity).is_some()
    }

    /// A predicted entity's kind.
    pub fn prefab(&self, entity: EntityId) -> Option<PrefabId> {
        self.current.member(entity).map(|member| member.prefab)
    }

    /// A predicted component, as the newest step left it.
    pub fn get<T: Replicated>(&self, entity: EntityId) -> Option<T> {
        T::read(&mut self.values(entity, T::ID)?).ok()
    }

    /// As [`get`](Self::get), with a value for each field.
    pub fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>> {
        let place = self.format.registry.place(component).ok()?;
        let (schema, row) =
            (&self.format.registry.components[place], self.current.row(entity, place)?);
        Some(FieldReader::new(schema, Row::of(row), None, &Everything))
    }

    /// A predicted component between the two newest steps, as poses are shown, for such as a camera.
    ///
    /// Floats, angles and rotations are interpolated, and the rest is of the earlier step.
    pub fn smoothed<T: Replicated>(&self, entity: EntityId) -> Option<T> {
        T::read(&mut self.smoothed_values(entity, T::ID)?).ok()
    }

    /// As [`smoothed`](Self::smoothed), with a value for each field.
    pub fn smoothed_values(
        &self,
        entity: EntityId,
        component: ComponentId,
    ) -> Option<FieldReader<'_>> {
        let (place, tick) = (self.format.registry.place(component).ok()?, self.tick()?);
        let (schema, to) =
            (&self.format.registry.components[place], self.current.row(entity, place)?);
        let from = self.history.get(tick - 1).and_then(|before| before.row(entity, place));
        let towards = (to, self.time()?.since(tick.into()).clamp(0.0, 1.0));
        Some(FieldReader::new(schema, Row::of(from.unwrap_or(to)), Some(towards), &Everything))
    }

    /// Where to draw any entity, in world space: from its steps if it is predicted, and from
    /// `display` if not. Corrections, and switches between the two, are blended.
    pub fn pose(&self, display: &ReplicationClient, entity: EntityId) -> Option<Pose> {
        self.figures.pose(display, entity, 0)
    }

    /// Every pose, as [`pose`](Self::pose) gives it.
    #[inline]
    pub fn poses<'a>(
        &'a self,
        display: &'a ReplicationClient,
    ) -> impl Iterator<Item = (EntityId, Pose)> + 'a {
        let interpolated = display.plain_poses().filter_map(|(entity, plain)| match plain {
            Some(pose) if !self.figures.may_have(entity) => Some((entity, pose)),
            _ if self.figures.predicted_pose(entity).is_some() => None,
            _ => Some((entity, self.pose(display, entity)?)),
        });
        interpolated.chain(self.figures.predicted_poses())
    }
}
