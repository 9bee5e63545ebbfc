//! What a client asks of the server.

use std::ffi::c_void;

use super::NcEntityPose;
use super::entity::{Writing, entity};
use crate::arguments::{each, inputs};
use crate::handle::with;
use crate::service::Service;
use crate::{NcService, NcStatus};

/// Sends a message to the server about an entity, reliably.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_call(
    service: *mut NcService,
    target: u64,
    message: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, scratch, .. }| {
        let call = definitions.message(message)?.outgoing(value, size, scratch)?;
        Ok(systems.display.get()?.client.call(network, entity(target)?, &call)?)
    })
}

/// Proposes values of an owner-authoritative component. That is reliable, so do it only on a change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_propose(
    service: *mut NcService,
    component: u32,
    entities: *const u64,
    count: usize,
    values: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, scratch, .. }| {
        let (client, component) =
            (&mut systems.display.get()?.client, definitions.component(component)?);
        let writing = Writing { entities, count, values, size };
        writing.to(component, scratch, |entity, values| {
            client.propose_values(network, entity, component.id, values)
        })
    })
}

/// Proposes the poses of entities that their owner moves. They may be lost, so do it every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_propose_poses(
    service: *mut NcService,
    poses: *const NcEntityPose,
    count: usize,
) -> NcStatus {
    with(service, |Service { network, systems, .. }| {
        let client = &mut systems.display.get()?.client;
        each(inputs(poses, count, "poses")?, |item| {
            Ok(client.propose_pose(network, entity(item.entity)?, item.pose.into())?)
        })
    })
}

/// Asks for everything afresh. Entities stay meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_display_request_resend(service: *mut NcService) -> NcStatus {
    with(service, |Service { network, systems, .. }| {
        Ok(systems.display.get()?.client.request_resend(network)?)
    })
}
