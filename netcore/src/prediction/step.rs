//! What a step function sees, which is the same on the server and on a client.

use std::fmt;

use super::client::ClientStage;
use super::format::{Format, Write, put_all};
use super::server::ServerStage;
use crate::replication::schema::Census;
use crate::replication::{
    ComponentId, EntityId, FieldReader, Pose, PrefabId, Replicated, ReplicationError,
    ReplicationServer, Value,
};
use crate::time::{Tick, TickRate, TickTime};

type Outcome<T = ()> = Result<T, ReplicationError>;

/// One tick of the predicted world: on the server all of it, and on a client the part that it predicts.
///
/// What is set is quantised at once, so both sides go on from the same values. A step must depend
/// on nothing else that changes, or the client is corrected whenever that differs.
pub struct Step<'a> {
    pub(super) tick: Tick,
    pub(super) rate: TickRate,
    pub(super) is_replay: bool,
    pub(super) side: StageOf<'a>,
}

pub(super) enum StageOf<'a> {
    Server(ServerStage<'a>),
    Client(ClientStage<'a>),
}

/// Where one side keeps the predicted world.
pub(super) trait Stage {
    fn format(&self) -> &Format;
    /// The resolved frame that drives the entity, and what its references are checked against.
    fn frame(&self, entity: EntityId) -> Option<(&[u64], &dyn Census)>;
    /// Appends the entities that have the component to the [`list`](Self::list).
    fn append_entities(&mut self, place: usize);
    fn list(&mut self) -> &mut Vec<EntityId>;
    fn prefab(&self, entity: EntityId) -> Option<PrefabId>;
    fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>>;
    fn store(&mut self, entity: EntityId, place: usize, write: Write<'_>) -> Outcome;
    fn remove(&mut self, entity: EntityId, place: usize) -> Outcome<bool>;
    fn place(&mut self, entity: EntityId, pose: Pose, is_teleport: bool) -> Outcome;
    fn is_predicted_spawn(&self, entity: EntityId) -> bool;
    fn spawn(&mut self, prefab: PrefabId, by: EntityId, local_id: EntityId) -> Outcome<EntityId>;
    fn despawn(&mut self, entity: EntityId) -> Outcome;
}

pub(super) const KEY_IN_USE: ReplicationError =
    ReplicationError::Invalid("the entity has a living spawn with this key");

/// The tick, and its input.
impl Step<'_> {
    /// The tick that this step makes.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// How long a tick lasts.
    pub fn seconds(&self) -> f32 {
        1.0 / self.rate.hertz() as f32
    }

    /// Whether a client has made this tick, or shown one of its presses, before. If so, start no sound and no effect.
    pub fn is_replay(&self) -> bool {
        self.is_replay
    }

    /// On the server, the rest of the world, for what clients must not predict, such as damage.
    pub fn server(&mut self) -> Option<&mut ReplicationServer> {
        match &mut self.side {
            StageOf::Server(stage) => Some(stage.world),
            StageOf::Client(_) => None,
        }
    }

    /// The entity's input, if something controls it and has begun to send. A press is true in one tick.
    pub fn input<I: Replicated>(&self, entity: EntityId) -> Option<I> {
        I::read(&mut self.input_values(entity, I::ID)?).ok()
    }

    /// As [`input`](Self::input), with a value for each field.
    pub fn input_values(&self, entity: EntityId, input: ComponentId) -> Option<FieldReader<'_>> {
        let (frame, census) = self.stage().frame(entity)?;
        self.stage().format().values(frame, input, census)
    }

    /// The time at which the entity's player saw the world when giving this input.
    ///
    /// It is the client's claim, so cap the rewind. For an entity that the server drives, it is the
    /// tick before.
    pub fn view_time(&self, entity: EntityId) -> Option<TickTime> {
        let (frame, _) = self.stage().frame(entity)?;
        Some(TickTime::from(self.tick).offset_by(-self.stage().format().view_delay_ticks(frame)))
    }

    fn stage(&self) -> &dyn Stage {
        match &self.side {
            StageOf::Server(stage) => stage,
            StageOf::Client(stage) => stage,
        }
    }

    fn stage_mut(&mut self) -> &mut dyn Stage {
        match &mut self.side {
            StageOf::Server(stage) => stage,
            StageOf::Client(stage) => stage,
        }
    }
}

/// Components.
impl Step<'_> {
    /// Calls `update` for each entity that has the predicted component, and stores what it leaves.
    ///
    /// Both sides go in the same order. An entity that gains the component meanwhile is left out.
    pub fn each<T: Replicated>(
        &mut self,
        mut update: impl FnMut(&mut Self, EntityId, &mut T) -> Outcome,
    ) -> Outcome {
        self.each_entity(T::ID, |step, entity| {
            let Some(mut component) = step.get::<T>(entity) else { return Ok(()) };
            update(step, entity, &mut component)?;
            if step.values(entity, T::ID).is_some() { step.set(entity, &component) } else { Ok(()) }
        })
    }

    /// As [`each`](Self::each), with the entities alone.
    pub fn each_entity(
        &mut self,
        component: ComponentId,
        mut visit: impl FnMut(&mut Self, EntityId) -> Outcome,
    ) -> Outcome {
        let place = self.stage().format().predicted_place(component)?;
        // The list is a stack, so that calls can nest.
        let first = self.stage_mut().list().len();
        self.stage_mut().append_entities(place);
        let outcome = (first..self.stage_mut().list().len()).try_for_each(|index| {
            let entity = self.stage_mut().list()[index];
            if self.values(entity, component).is_some() { visit(self, entity) } else { Ok(()) }
        });
        self.stage_mut().list().truncate(first);
        outcome
    }

    /// One of an entity's components.
    ///
    /// A client has a predicted one only for the entities that it predicts. It reads any other as
    /// it is on display, which is earlier than this tick.
    pub fn get<T: Replicated>(&self, entity: EntityId) -> Option<T> {
        T::read(&mut self.values(entity, T::ID)?).ok()
    }

    /// As [`get`](Self::get), with a value for each field.
    pub fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>> {
        self.stage().values(entity, component)
    }

    /// Adds or replaces a predicted component.
    pub fn set<T: Replicated>(&mut self, entity: EntityId, component: &T) -> Outcome {
        let place = self.stage().format().predicted_place(T::ID)?;
        self.stage_mut().store(entity, place, &mut |out| component.write(out))
    }

    /// As [`set`](Self::set), with a value for each field of a schema.
    pub fn set_values(
        &mut self,
        entity: EntityId,
        component: ComponentId,
        values: &[Value<'_>],
    ) -> Outcome {
        let place = self.stage().format().predicted_place(component)?;
        self.stage_mut().store(entity, place, &mut put_all(values))
    }

    /// Removes a predicted component, and returns whether the entity had it.
    pub fn remove(&mut self, entity: EntityId, component: ComponentId) -> Outcome<bool> {
        let place = self.stage().format().predicted_place(component)?;
        self.stage_mut().remove(entity, place)
    }
}

/// Entities.
impl Step<'_> {
    /// The entity's kind.
    pub fn prefab(&self, entity: EntityId) -> Option<PrefabId> {
        self.stage().prefab(entity)
    }

    /// Says where an entity without a parent is to be shown. After a step that does not, such as
    /// while it rides in a vehicle, it is shown where replication has it.
    ///
    /// The pose follows from the components and is no part of the state, so it cannot be read back.
    pub fn set_pose(&mut self, entity: EntityId, pose: Pose) -> Outcome {
        self.stage_mut().place(entity, pose, false)
    }

    /// As [`set_pose`](Self::set_pose), but it is shown nowhere between the old place and the new.
    pub fn teleport(&mut self, entity: EntityId, pose: Pose) -> Outcome {
        self.stage_mut().place(entity, pose, true)
    }

    /// A new entity of the owner of `by`, who has it at once. Give it a predicted component.
    ///
    /// `key` matches the client's spawn to the server's, even if they fall in different ticks, so
    /// take it from predicted state, such as a count of shots. The owner knows the entity by a
    /// [local](EntityId::is_local) id, and through its [`PredictionClient`](super::PredictionClient)
    /// alone. Everyone else gets it as usual.
    ///
    /// On a client it fails unless that client owns `by`.
    pub fn spawn(&mut self, prefab: PrefabId, by: EntityId, key: u16) -> Outcome<EntityId> {
        self.stage().format().registry.prefab_place(prefab)?;
        if self.stage().is_predicted_spawn(by) {
            return Err(ReplicationError::Invalid("a predicted spawn cannot spawn in turn"));
        }
        let local_id = EntityId::local(by.spawner_number(), key).expect("an index is a handle");
        self.stage_mut().spawn(prefab, by, local_id)
    }

    /// Ends an entity.
    pub fn despawn(&mut self, entity: EntityId) -> Outcome {
        self.stage_mut().despawn(entity)
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Step");
        fields.field("tick", &self.tick).field("is_replay", &self.is_replay).finish_non_exhaustive()
    }
}
