use std::collections::VecDeque;

use crate::replication::{ComponentId, EntityId, Payload, PrefabId, RoomId};
use crate::service::ClientId;

/// With this much waiting to be shown, further events are dropped and counted.
const MAX_PENDING_BYTES: usize = 16 << 20;

/// Something that the display has reached.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The client is in this room, and every entity of its old one is despawned.
    RoomEntered(RoomId),
    /// It has all that there was when it entered the room, or asked for everything afresh.
    Complete,
    /// An entity has come, with its components, its owner and its parent.
    Spawned {
        /// The entity.
        entity: EntityId,
        /// Its kind.
        prefab: PrefabId,
        /// If set, the level already has the object: bind that, and build none.
        placement: Option<u64>,
    },
    /// An entity has ended, or left the client's interest.
    Despawned {
        /// The entity.
        entity: EntityId,
        /// As it was in `Spawned`.
        placement: Option<u64>,
    },
    /// An entity that was already there has a new component.
    ComponentAdded(EntityId, ComponentId),
    /// A component has a new value.
    ComponentChanged(EntityId, ComponentId),
    /// An entity no longer has a component.
    ComponentRemoved(EntityId, ComponentId),
    /// An entity has a new owner, or none.
    OwnerChanged(EntityId, Option<ClientId>),
    /// An entity was attached to another or freed. Its parent may still be on its way.
    ParentChanged(EntityId),
    /// The server [emitted](crate::replication::ReplicationServer::emit) this on the entity.
    ///
    /// If the event was held up, the entity may have been despawned by now.
    Event(EntityId, Payload),
    /// The server did not take a proposal of this component, or with `None` of the pose.
    WriteRefused(EntityId, Option<ComponentId>),
}

/// Events in the order of their ticks, waiting for the display.
#[derive(Debug, Default)]
pub(super) struct PendingEvents {
    events: VecDeque<(i64, ClientEvent)>,
    bytes: usize,
}

impl PendingEvents {
    /// Returns whether there was room.
    pub(super) fn push(&mut self, tick: i64, event: ClientEvent) -> bool {
        let has_room = self.bytes < MAX_PENDING_BYTES;
        if has_room {
            self.bytes += size_bytes(&event);
            self.events.push_back((tick, event));
        }
        has_room
    }

    pub(super) fn front(&self) -> Option<&(i64, ClientEvent)> {
        self.events.front()
    }

    pub(super) fn pop(&mut self) -> Option<ClientEvent> {
        self.events
            .pop_front()
            .map(|(_, event)| event)
            .inspect(|event| self.bytes -= size_bytes(event))
    }
}

fn size_bytes(event: &ClientEvent) -> usize {
    size_of::<ClientEvent>()
        + if let ClientEvent::Event(_, payload) = event { payload.bytes.len() } else { 0 }
}
