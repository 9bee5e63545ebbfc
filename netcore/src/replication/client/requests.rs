//! What a client asks of the server.

use super::ReplicationClient;
use crate::replication::payload::MAX_PAYLOAD_BYTES;
use crate::replication::stream::messages::{Addressed, EntityRequest, OwnerPose, OwnerRotation};
use crate::replication::{
    ComponentId, EntityId, FieldWriter, Payload, Pose, Replicated, ReplicationError, Rotation,
    Value, ValueError,
};
use crate::service::{Network, Party, Sendable, Side};
use crate::wire::encode_growing;

/// Asking things of the server.
impl ReplicationClient {
    /// Sends a message to the entity's authority, reliably. `T` must be in the service's protocol.
    pub fn call<T: Sendable>(
        &mut self,
        network: &mut Network,
        entity: EntityId,
        message: &T,
    ) -> Result<(), ReplicationError> {
        self.store.find(entity).ok_or(ReplicationError::NoEntity(entity))?;
        let kind = message.message_type();
        network.check_sendable(&kind, Side::Server)?;
        let payload = Payload::encode(message, &mut self.buffer)?;
        if network.shares_type(&kind, Party::Server) == Some(false) {
            return Ok(());
        }
        Ok(network.send_to_server(&EntityRequest::Call(Addressed {
            entity,
            id: kind.id.to_wire(),
            bytes: &payload.bytes,
        }))?)
    }

    /// Proposes a value for an owner-authoritative component, reliably, so do it only on a change.
    ///
    /// The owner's game goes on with its own value, until [`WriteRefused`](super::ClientEvent::WriteRefused)
    /// sends it back to the server's.
    pub fn propose<T: Replicated>(
        &mut self,
        network: &mut Network,
        entity: EntityId,
        component: &T,
    ) -> Result<(), ReplicationError> {
        self.send_proposal(network, entity, T::ID, |out| component.write(out))
    }

    /// As [`propose`](Self::propose), with a value for each field of a schema.
    pub fn propose_values(
        &mut self,
        network: &mut Network,
        entity: EntityId,
        component: ComponentId,
        values: &[Value<'_>],
    ) -> Result<(), ReplicationError> {
        self.send_proposal(network, entity, component, |out| {
            values.iter().try_for_each(|&value| out.put(value))
        })
    }

    /// Proposes the pose of an entity that its owner moves. It may be lost, so do it every tick.
    pub fn propose_pose(
        &mut self,
        network: &mut Network,
        entity: EntityId,
        pose: Pose,
    ) -> Result<(), ReplicationError> {
        if !self.has_authority(entity, None) {
            return Err(ReplicationError::NoAuthority(entity));
        }
        let rotation = match pose.rotation {
            Rotation::YawDegrees(degrees) => OwnerRotation::YawDegrees(degrees),
            Rotation::Quaternion(parts) => OwnerRotation::Quaternion(parts),
        };
        Ok(network.send_to_server(&OwnerPose { entity, position: pose.position, rotation })?)
    }

    /// Asks for everything afresh. Entities stay meanwhile, and [`Complete`](super::ClientEvent::Complete) follows.
    pub fn request_resend(&mut self, network: &mut Network) -> Result<(), ReplicationError> {
        Ok(network.send_to_server(&EntityRequest::Resend)?)
    }

    fn send_proposal(
        &mut self,
        network: &mut Network,
        entity: EntityId,
        component: ComponentId,
        write: impl FnOnce(&mut FieldWriter<'_>) -> Result<(), ValueError>,
    ) -> Result<(), ReplicationError> {
        let schema = &self.store.registry.components[self.store.registry.place(component)?];
        if !self.has_authority(entity, Some(component)) {
            return Err(ReplicationError::NoAuthority(entity));
        }
        let bytes = FieldWriter::fill(schema, &mut self.draft, write).and_then(|()| {
            let write_all = |writer: &mut crate::wire::BitWriter<'_>| {
                schema.write(self.draft.row(), schema.all_fields(), writer)
            };
            Ok(encode_growing(&mut self.buffer, 0, MAX_PAYLOAD_BYTES, write_all)?)
        });
        let bytes = bytes.map_err(|error| ReplicationError::Value(component, error))?;
        Ok(network.send_to_server(&EntityRequest::Propose(Addressed {
            entity,
            id: component.0,
            bytes,
        }))?)
    }
}
