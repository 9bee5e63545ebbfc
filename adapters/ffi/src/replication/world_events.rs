//! What the server tells clients about an entity, and hears from them.

use std::ffi::c_void;

use netcore::replication::{OwnerLeaves, ServerEvent};

use super::entity::entity;
use super::{NcPose, World};
use crate::arguments::tagged_structs;
use crate::handle::{answer_tagged, with};
use crate::protocol::{component_id, message_id};
use crate::service::Service;
use crate::status::Result;
use crate::{NcService, NcStatus};

/// What an event of the world is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcWorldEventKind {
    /// Nothing is left.
    None,
    /// A client that sees the entity calls on it, with the message `id`. It need not be the owner.
    Call,
    /// The owner proposes `pose`. Set it, or call `nc_world_refuse`.
    PoseProposed,
    /// The owner proposes a value for the component `id`. Set it, or call `nc_world_refuse`.
    ComponentProposed,
    /// The owner has disconnected, and the entity is despawned.
    OwnerLeftDespawned,
    /// The owner has disconnected, and the entity stays.
    OwnerLeftReleased,
}

/// Something for the server's game to decide or know. What it points to lasts until the next one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcWorldEvent {
    /// How much of it was filled.
    pub struct_size: u32,
    /// What it is about.
    pub kind: NcWorldEventKind,
    /// A message or a component.
    pub id: u32,
    /// The client.
    pub client: u64,
    /// The entity.
    pub entity: u64,
    /// The struct of the message or the component.
    pub value: *const c_void,
    /// Its size.
    pub size: usize,
    /// A proposed pose.
    pub pose: NcPose,
}

tagged_structs!(NcWorldEvent..=pose;);

fn next_event(Service { network, systems, definitions, .. }: &mut Service) -> Result<NcWorldEvent> {
    use NcWorldEventKind as Kind;
    let World { server, arena, write: latest, .. } = systems.world.get()?;
    let about = |kind, client, entity| NcWorldEvent {
        struct_size: 0,
        kind,
        id: 0,
        client,
        entity,
        value: std::ptr::null(),
        size: 0,
        pose: NcPose::default(),
    };
    *latest = None;
    while let Some(event) = server.next_request(network) {
        arena.reset();
        match event {
            ServerEvent::Call { client, entity, payload } => {
                let id = message_id(payload.id());
                match definitions
                    .message(id)
                    .and_then(|message| message.decode(payload.bytes(), arena))
                {
                    Ok((value, size)) => {
                        return Ok(NcWorldEvent {
                            id,
                            value,
                            size,
                            ..about(Kind::Call, client.get(), entity.to_bits())
                        });
                    }
                    Err(_) => network.note_invalid_message(client.into()),
                }
            }
            ServerEvent::OwnerWrite(write) => {
                let event =
                    about(Kind::PoseProposed, write.client().get(), write.entity().to_bits());
                let proposal = write.pose().map(|pose| NcWorldEvent { pose: pose.into(), ..event });
                let proposal = proposal.or_else(|| {
                    let id = component_id(write.component()?);
                    let component = definitions.component(id).ok()?;
                    let value = component.store_new(server.proposed_values(&write)?, arena).ok()?;
                    Some(NcWorldEvent {
                        kind: Kind::ComponentProposed,
                        id,
                        value,
                        size: component.size,
                        ..event
                    })
                });
                match proposal {
                    Some(event) => {
                        *latest = Some(write);
                        return Ok(event);
                    }
                    None => server.turn_down(network, &write),
                }
            }
            ServerEvent::OwnerLeft { entity, client, outcome } => {
                let is_gone = outcome == OwnerLeaves::Despawn;
                let kind = if is_gone { Kind::OwnerLeftDespawned } else { Kind::OwnerLeftReleased };
                return Ok(about(kind, client.get(), entity.to_bits()));
            }
            _ => {}
        }
    }
    Ok(about(Kind::None, 0, 0))
}

/// Fills a struct of `size` bytes with the next event. After `nc_poll`, call it until that is `NC_WORLD_EVENT_KIND_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_poll(
    service: *mut NcService,
    out: *mut NcWorldEvent,
    size: usize,
) -> NcStatus {
    answer_tagged(service, out, size, next_event)
}

/// Tells the owner that the proposal in the latest event was not taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_refuse(service: *mut NcService) -> NcStatus {
    with(service, |service| {
        let World { server, write, .. } = service.systems.world.get()?;
        let write = write
            .take()
            .ok_or_else(|| NcStatus::InvalidState.because("the latest event is no proposal"))?;
        server.turn_down(&mut service.network, &write);
        Ok(())
    })
}

/// Sends a message, reliably, to the clients that know an entity. They show it at this tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_emit(
    service: *mut NcService,
    source: u64,
    message: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, scratch, .. }| {
        let event = definitions.message(message)?.outgoing(value, size, scratch)?;
        match systems.worker() {
            Some(worker) => Ok(worker.emit(entity(source)?, &event)?),
            None => Ok(systems.world.get()?.server.emit(network, entity(source)?, &event)?),
        }
    })
}
