use std::ffi::c_void;

use bumpalo::Bump;
use netcore::replication::{ClientEvent, EntityId};

use super::Display;
use crate::arguments::fill;
use crate::handle::with;
use crate::protocol::{Definitions, component_id, message_id};
use crate::service::client_number;
use crate::{NcService, NcStatus};

/// What an event of the display is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcDisplayEventKind {
    /// The client is in the room `id`, and every entity of its old one is despawned.
    RoomEntered,
    /// It has all that there was when it entered the room.
    Complete,
    /// An entity of the prefab `id` has come, with its components, its owner and its parent.
    Spawned,
    /// An entity has ended, or left the client's interest.
    Despawned,
    /// An entity that was already there has the new component `id`.
    ComponentAdded,
    /// The component `id` has a new value.
    ComponentChanged,
    /// The entity no longer has the component `id`.
    ComponentRemoved,
    /// The entity has a new `owner`, or none.
    OwnerChanged,
    /// The entity was attached to another, or freed.
    ParentChanged,
    /// The server emitted the message `id` on the entity.
    Message,
    /// The server did not take a proposal of the pose.
    PoseRefused,
    /// The server did not take a proposal of the component `id`.
    ComponentRefused,
}

/// Something that the display has reached.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcDisplayEvent {
    /// What it is about.
    pub kind: NcDisplayEventKind,
    /// A room, a prefab, a component or a message.
    pub id: u32,
    /// The entity.
    pub entity: u64,
    /// The new owner, or 0.
    pub owner: u64,
    /// The level's number for a placed entity that has come or gone.
    pub placement: u64,
    /// The message's struct.
    pub value: *const c_void,
    /// Its size.
    pub size: usize,
    /// Whether the level already has the object: bind that, and build none.
    pub is_placed: u8,
}

fn convert(event: &ClientEvent, definitions: &Definitions, arena: &Bump) -> Option<NcDisplayEvent> {
    use NcDisplayEventKind as Kind;
    let general = |kind, id| NcDisplayEvent {
        kind,
        id,
        entity: 0,
        owner: 0,
        placement: 0,
        value: std::ptr::null(),
        size: 0,
        is_placed: 0,
    };
    let about = |kind, entity: EntityId, id| NcDisplayEvent {
        entity: entity.to_bits(),
        ..general(kind, id)
    };
    let placed = |event, placement: Option<u64>| NcDisplayEvent {
        placement: placement.unwrap_or(0),
        is_placed: placement.is_some().into(),
        ..event
    };
    Some(match *event {
        ClientEvent::RoomEntered(room) => general(Kind::RoomEntered, room.get()),
        ClientEvent::Complete => general(Kind::Complete, 0),
        ClientEvent::Spawned { entity, prefab, placement } => {
            placed(about(Kind::Spawned, entity, prefab.get().into()), placement)
        }
        ClientEvent::Despawned { entity, placement } => {
            placed(about(Kind::Despawned, entity, 0), placement)
        }
        ClientEvent::ComponentAdded(entity, id) => {
            about(Kind::ComponentAdded, entity, component_id(id))
        }
        ClientEvent::ComponentChanged(entity, id) => {
            about(Kind::ComponentChanged, entity, component_id(id))
        }
        ClientEvent::ComponentRemoved(entity, id) => {
            about(Kind::ComponentRemoved, entity, component_id(id))
        }
        ClientEvent::OwnerChanged(entity, owner) => {
            NcDisplayEvent { owner: client_number(owner), ..about(Kind::OwnerChanged, entity, 0) }
        }
        ClientEvent::ParentChanged(entity) => about(Kind::ParentChanged, entity, 0),
        ClientEvent::Event(entity, ref payload) => {
            let id = message_id(payload.id());
            let (value, size) =
                definitions.message(id).ok()?.decode(payload.bytes(), arena).ok()?;
            NcDisplayEvent { value, size, ..about(Kind::Message, entity, id) }
        }
        ClientEvent::WriteRefused(entity, None) => about(Kind::PoseRefused, entity, 0),
        ClientEvent::WriteRefused(entity, Some(id)) => {
            about(Kind::ComponentRefused, entity, component_id(id))
        }
        _ => return None,
    })
}

/// Lists what the latest update passed, in order. What they point to lasts until the next such call.
///
/// The events stay until the next update, so a call that lacks room can be repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_events(
    service: *mut NcService,
    out: *mut NcDisplayEvent,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        let Display { client, arena } = service.systems.display.get()?;
        arena.reset();
        let events =
            client.events().iter().filter_map(|event| convert(event, &service.definitions, arena));
        fill(events, out, capacity, count)
    })
}
