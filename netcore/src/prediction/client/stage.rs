//! A client's side of a step, which works on its own copy of what it predicts.

use super::PredictionClient;
use crate::prediction::format::{Everything, Format, Write};
use crate::prediction::snapshot::{MAX_MEMBERS, Member};
use crate::prediction::step::{KEY_IN_USE, Stage};
use crate::replication::schema::Census;
use crate::replication::{
    ComponentId, EntityId, FieldKind, FieldReader, FieldWriter, Motion, Pose, PrefabId,
    ReplicationClient, ReplicationError,
};
use crate::time::Tick;

pub(in crate::prediction) struct ClientStage<'a> {
    pub(super) client: &'a mut PredictionClient,
    pub(super) display: &'a ReplicationClient,
    pub(super) tick: Tick,
    pub(super) is_replay: bool,
}

impl ClientStage<'_> {
    fn member(&self, entity: EntityId) -> Result<Member, ReplicationError> {
        self.client.current.member(entity).copied().ok_or(ReplicationError::NoEntity(entity))
    }
}

impl Stage for ClientStage<'_> {
    fn format(&self) -> &Format {
        &self.client.format
    }

    fn frame(&self, entity: EntityId) -> Option<(&[u64], &dyn Census)> {
        let is_controlled = self.client.current.controlled == Some(entity);
        Some((self.client.inputs.resolved().filter(|_| is_controlled)?, &Everything))
    }

    fn append_entities(&mut self, place: usize) {
        let rows = self.client.current.rows.iter().filter(|row| row.place == place);
        self.client.list.extend(rows.map(|row| row.entity));
    }

    fn list(&mut self) -> &mut Vec<EntityId> {
        &mut self.client.list
    }

    fn prefab(&self, entity: EntityId) -> Option<PrefabId> {
        self.client.prefab(entity).or_else(|| self.display.prefab(entity))
    }

    fn values(&self, entity: EntityId, component: ComponentId) -> Option<FieldReader<'_>> {
        match self.client.format.predicted_place(component) {
            Ok(_) => self.client.values(entity, component),
            Err(_) => self.display.values(entity, component),
        }
    }

    fn store(
        &mut self,
        entity: EntityId,
        place: usize,
        write: Write<'_>,
    ) -> Result<(), ReplicationError> {
        self.member(entity)?;
        let PredictionClient { format, draft, current, .. } = &mut *self.client;
        let (schema, width) =
            (&format.registry.components[place], format.registry.components[place].fields.len());
        FieldWriter::fill(schema, draft, write)
            .map_err(|error| ReplicationError::Value(schema.id, error))?;
        current.row_mut(entity, place, width).copy_from_slice(&draft.codes[..width]);
        Ok(())
    }

    fn remove(&mut self, entity: EntityId, place: usize) -> Result<bool, ReplicationError> {
        self.member(entity).map(|_| self.client.current.remove_row(entity, place))
    }

    fn place(
        &mut self,
        entity: EntityId,
        pose: Pose,
        is_teleport: bool,
    ) -> Result<(), ReplicationError> {
        let registry = &self.client.format.registry;
        let prefab = &registry.prefabs[registry.prefab_place(self.member(entity)?.prefab)?];
        if prefab.motion == Motion::None {
            return Err(ReplicationError::NoMotion(entity));
        }
        if !pose.is_finite() {
            return Err(ReplicationError::Invalid("a pose must be finite"));
        }
        self.client.figures.place(entity, self.tick, pose, is_teleport.then_some(!self.is_replay));
        Ok(())
    }

    fn is_predicted_spawn(&self, entity: EntityId) -> bool {
        entity.is_local()
    }

    fn spawn(
        &mut self,
        prefab: PrefabId,
        by: EntityId,
        id: EntityId,
    ) -> Result<EntityId, ReplicationError> {
        if !self.member(by)?.is_owned {
            return Err(ReplicationError::NoAuthority(by));
        }
        if self.client.current.members.len() == MAX_MEMBERS {
            return Err(ReplicationError::Full("a client predicts at most 256 entities"));
        }
        let member = Member { id, server_id: id, prefab, is_owned: true };
        self.client.current.insert_member(member).then_some(id).ok_or(KEY_IN_USE)
    }

    fn despawn(&mut self, entity: EntityId) -> Result<(), ReplicationError> {
        self.member(entity)?;
        let PredictionClient { format, current, .. } = &mut *self.client;
        current.remove_member(entity);
        // References to it now read as `None`, as they do on the server.
        for row in &current.rows {
            let kinds = &format.registry.components[row.place].fields;
            for (code, &kind) in current.codes[row.span()].iter_mut().zip(kinds) {
                if (kind, *code) == (FieldKind::Entity, entity.to_bits()) {
                    *code = kind.blank();
                }
            }
        }
        Ok(())
    }
}
