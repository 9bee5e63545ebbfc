//! What clients ask of the server, checked and queued for the game.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::ReplicationServer;
use crate::replication::stream::messages::{
    Addressed, EntityNotice, EntityRequest, OwnerPose, OwnerRotation,
};
use crate::replication::{
    ComponentId, EntityId, FieldReader, OwnerLeaves, Payload, Pose, Replicated, Strategy,
};
use crate::service::{ClientId, Context, MessageId, Network, Side};
use crate::wire::BitReader;

/// With this much unpolled, further requests are refused.
const MAX_INBOX_BYTES: usize = 16 << 20;

/// Something that the server's game must decide on, or know of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A client that sees the entity calls on its authority. It need not be the owner.
    Call {
        /// Who calls.
        client: ClientId,
        /// What it calls on.
        entity: EntityId,
        /// What it says.
        payload: Payload,
    },
    /// An owner proposes a value. Nothing changes unless the game sets it.
    OwnerWrite(OwnerWrite),
    /// An entity's owner has disconnected, and its prefab's rule has been applied.
    OwnerLeft {
        /// The entity.
        entity: EntityId,
        /// Its former owner.
        client: ClientId,
        /// What became of it.
        outcome: OwnerLeaves,
    },
}

/// A pose or a component from the client that owns the entity, with every field in its range.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnerWrite {
    pub(crate) client: ClientId,
    pub(crate) entity: EntityId,
    pub(crate) content: Proposal,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Proposal {
    Pose(Pose),
    Component(ComponentId, SmallVec<[u8; 64]>),
}

impl OwnerWrite {
    /// The owner.
    pub fn client(&self) -> ClientId {
        self.client
    }

    /// Its entity.
    pub fn entity(&self) -> EntityId {
        self.entity
    }

    /// The pose, if that is what it proposes.
    pub fn pose(&self) -> Option<Pose> {
        if let Proposal::Pose(pose) = self.content { Some(pose) } else { None }
    }

    /// The component's id, if it proposes one. [`ReplicationServer::proposed`] gives the value.
    pub fn component(&self) -> Option<ComponentId> {
        if let Proposal::Component(id, _) = self.content { Some(id) } else { None }
    }
}

#[derive(Debug, Default)]
pub(super) struct Inbox {
    events: VecDeque<ServerEvent>,
    bytes: usize,
}

impl Inbox {
    /// There is at most one of these for each entity that the game gave an owner.
    pub(super) fn push_own(&mut self, event: ServerEvent) {
        self.bytes += size_bytes(&event);
        self.events.push_back(event);
    }

    fn push(&mut self, event: ServerEvent) -> Option<()> {
        (self.bytes < MAX_INBOX_BYTES).then(|| self.push_own(event))
    }

    pub(super) fn pop(&mut self) -> Option<ServerEvent> {
        self.events.pop_front().inspect(|event| self.bytes -= size_bytes(event))
    }
}

fn size_bytes(event: &ServerEvent) -> usize {
    size_of::<ServerEvent>()
        + match event {
            ServerEvent::Call { payload, .. } => payload.bytes.len(),
            ServerEvent::OwnerWrite(OwnerWrite {
                content: Proposal::Component(_, bytes), ..
            }) => bytes.len(),
            _ => 0,
        }
}

/// Hearing from clients.
impl ReplicationServer {
    /// The next event. Call it until it returns `None`, after polling the service.
    ///
    /// A write comes only if its client still owns the entity now; otherwise it is refused.
    pub fn poll(&mut self, network: &mut Network) -> Option<ServerEvent> {
        loop {
            match self.inbox.pop()? {
                ServerEvent::OwnerWrite(write)
                    if self.owner(write.entity) != Some(write.client) =>
                {
                    self.refuse(network, &write)
                }
                ServerEvent::Call { entity, .. } if !self.is_spawned(entity) => {}
                event => return Some(event),
            }
        }
    }

    /// The value that an owner proposes, if it is a `T`. To accept it, [`set`](Self::set) it.
    pub fn proposed<T: Replicated>(&mut self, write: &OwnerWrite) -> Option<T> {
        write.component().filter(|&id| id == T::ID)?;
        T::read(&mut self.proposed_values(write)?).ok()
    }

    /// As [`proposed`](Self::proposed), with a value for each field.
    pub fn proposed_values(&mut self, write: &OwnerWrite) -> Option<FieldReader<'_>> {
        let Proposal::Component(id, bytes) = &write.content else { return None };
        let schema = &self.world.registry.components[self.world.registry.place(*id).ok()?];
        let mut reader = BitReader::new(bytes);
        schema
            .read(&mut reader, schema.all_fields(), &mut self.draft)
            .and_then(|()| reader.finish())
            .ok()?;
        Some(FieldReader::new(schema, self.draft.row(), None, &self.world))
    }

    /// Tells the owner that its write was not taken, so that it goes back to the server's value.
    pub fn refuse(&mut self, network: &mut Network, write: &OwnerWrite) {
        self.count_refusal(write.client);
        let notice = EntityNotice::Refused {
            entity: write.entity,
            component: write.component().map(|id| id.0),
        };
        // A client that has gone, or that writes faster than it reads, goes without.
        network.send_to_client(write.client, &notice).ok();
    }

    pub(super) fn take_request(&mut self, request: EntityRequest<'_>, context: &mut Context<'_>) {
        let Some(client) = context.sender().client() else { return };
        let Ok(index) = self.observer_index(client) else { return };
        let observer = &mut self.observers[index];
        match request {
            EntityRequest::Resend => observer.wants_resend = true,
            EntityRequest::GotLargeRecord { token } => {
                observer.ledger.settle_large(token, true, &self.world)
            }
            EntityRequest::Call(Addressed { entity, id, bytes }) => {
                let payload = Payload::new(MessageId::from_wire(id), bytes);
                let knows =
                    self.world.find(entity).is_ok_and(|handle| observer.ledger.knows(handle));
                let is_allowed = knows && context.admits(payload.id, Side::Server);
                if !is_allowed
                    || self.inbox.push(ServerEvent::Call { client, entity, payload }).is_none()
                {
                    self.count_refusal(client);
                }
            }
            EntityRequest::Propose(Addressed { entity, id, bytes }) => {
                let registry = &self.world.registry;
                let strategy = registry
                    .place(ComponentId(id))
                    .map(|place| registry.components[place].strategy);
                let write = OwnerWrite {
                    client,
                    entity,
                    content: Proposal::Component(ComponentId(id), bytes.into()),
                };
                let is_allowed = strategy == Ok(Strategy::OwnerAuthoritative)
                    && self.proposed_values(&write).is_some();
                self.take_write(write, is_allowed, context);
            }
        }
    }

    pub(super) fn take_pose(&mut self, proposal: OwnerPose, context: &mut Context<'_>) {
        let Some(client) = context.sender().client() else { return };
        let OwnerPose { entity, position, rotation } = proposal;
        let pose = match rotation {
            OwnerRotation::YawDegrees(degrees) => Pose::with_yaw(position, degrees),
            OwnerRotation::Quaternion(parts) => Pose::with_quaternion(position, parts),
        };
        let is_allowed =
            self.world.find(entity).is_ok_and(|handle| self.world.prefab(handle).owner_moves);
        self.take_write(
            OwnerWrite { client, entity, content: Proposal::Pose(pose) },
            is_allowed,
            context,
        );
    }

    fn take_write(&mut self, write: OwnerWrite, is_allowed: bool, network: &mut Network) {
        if is_allowed
            && self.owner(write.entity) == Some(write.client)
            && self.inbox.bytes < MAX_INBOX_BYTES
        {
            self.inbox.push_own(ServerEvent::OwnerWrite(write));
        } else {
            self.refuse(network, &write);
        }
    }

    fn count_refusal(&mut self, client: ClientId) {
        if let Ok(observer) = self.observer_mut(client) {
            observer.stats.refused_requests += 1;
        }
    }
}
