//! The game's say over each input before it is applied.

use std::fmt;

use super::PredictionServer;
use crate::prediction::format::{Format, put_all};
use crate::replication::column::Draft;
use crate::replication::{
    ComponentId, EntityId, FieldReader, Replicated, ReplicationError, ReplicationServer, Value,
};
use crate::service::ClientId;

pub(super) type Validator = dyn FnMut(&mut InputReview<'_>) -> bool + Send + Sync;

/// One client's input for one tick, with every field in its range, about to be applied.
pub struct InputReview<'a> {
    pub(super) client: ClientId,
    pub(super) entity: EntityId,
    pub(super) world: &'a ReplicationServer,
    pub(super) format: &'a Format,
    pub(super) resolved: &'a mut [u64],
    pub(super) draft: &'a mut Draft,
}

impl PredictionServer {
    /// Has `validate` see each client's input in each tick, which it may amend.
    ///
    /// If it returns false, the tick's presses are dropped, the controls read as let go, and angles
    /// and rotations stay as they were last accepted.
    pub fn set_validator(
        &mut self,
        validate: impl FnMut(&mut InputReview<'_>) -> bool + Send + Sync + 'static,
    ) {
        self.validator = Some(Box::new(validate));
    }
}

impl InputReview<'_> {
    /// Who sent it.
    pub fn client(&self) -> ClientId {
        self.client
    }

    /// The entity that it is for.
    pub fn entity(&self) -> EntityId {
        self.entity
    }

    /// The world, as the tick before left it.
    pub fn world(&self) -> &ReplicationServer {
        self.world
    }

    /// One type of the input.
    pub fn get<I: Replicated>(&self) -> Option<I> {
        I::read(&mut self.values(I::ID)?).ok()
    }

    /// As [`get`](Self::get), with a value for each field.
    pub fn values(&self, input: ComponentId) -> Option<FieldReader<'_>> {
        self.format.values(self.resolved, input, self.world.census())
    }

    /// Replaces one type of the input, for this tick.
    pub fn set<I: Replicated>(&mut self, input: &I) -> Result<(), ReplicationError> {
        self.format.replace(self.resolved, (I::ID, &mut |out| input.write(out)), self.draft)
    }

    /// As [`set`](Self::set), with a value for each field of a schema.
    pub fn set_values(
        &mut self,
        input: ComponentId,
        values: &[Value<'_>],
    ) -> Result<(), ReplicationError> {
        self.format.replace(self.resolved, (input, &mut put_all(values)), self.draft)
    }
}

impl fmt::Debug for InputReview<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("InputReview");
        fields.field("client", &self.client).field("entity", &self.entity).finish_non_exhaustive()
    }
}
