//! What a game asks of either kind of node.

use std::ffi::c_void;

use netcore::ClientId;
use netcore::mesh::{Identity, NodeId, NodeState};
use netcore::replication::EntityId;

use super::events::container_numbers;
use super::node::{Role, on_either};
use crate::arguments::{inputs, map, tagged_structs, write_tagged};
use crate::handle::with;
use crate::replication::entity;
use crate::service::{Service, client_number};
use crate::{NcService, NcStatus};

/// Where a node stands with the directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcNodeState {
    /// It has no lease yet.
    Joining,
    /// It holds a lease.
    Active,
    /// Its lease may have run out. A worker does not tick until it knows; a gateway carries on.
    Suspended,
    /// It has drained, and may be destroyed.
    Left,
}

/// A node's state, and what it has done so far.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcNodeInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Where it stands.
    pub state: NcNodeState,
    /// Its number while it is a member, or 0.
    pub node: u32,
    /// Whether a gateway hears every worker, and no entity waits to be recovered or taken over.
    pub is_whole: u8,
    /// Entities that it has handed to other workers.
    pub handovers_sent: u64,
    /// Entities that it has been handed.
    pub handovers_received: u64,
    /// Entities that it has brought back from checkpoints.
    pub recovered: u64,
    /// Checkpoints that the directory has taken.
    pub checkpoints: u64,
    /// Records, calls and inputs that were dropped for a stale epoch.
    pub stale_messages: u64,
    /// Calls and inputs that ran out of hops, of room, or of a connection.
    pub dropped_messages: u64,
    /// Ticks that began without a worker's frame, after waiting for it.
    pub late_ticks: u64,
    /// Connections to other nodes that have ended.
    pub lost_links: u64,
    /// Requests that the directory failed or left unanswered.
    pub directory_failures: u64,
}

tagged_structs!(NcNodeInfo..=directory_failures;);

/// Who and where an entity is. For one that is not there, all is zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct NcIdentity {
    /// Its id, which is the same on every node and client.
    pub entity: u64,
    /// The client that owns it, or 0.
    pub owner: u64,
    /// Rises with every change of its authority.
    pub epoch: u64,
    /// Its container, if that is an entity.
    pub parent: u64,
    /// Its container, if not.
    pub region: u32,
    /// The worker that simulates it.
    pub authority: u32,
    /// In metres a second, in the space of its pose.
    pub velocity: [f32; 3],
    /// Its kind.
    pub prefab: u16,
    /// Whether whoever plays it is a bot.
    pub is_bot: u8,
    /// Whether no client's input drives it.
    pub is_server_driven: u8,
}

impl From<Identity> for NcIdentity {
    fn from(identity: Identity) -> Self {
        let (region, parent) = container_numbers(identity.container);
        Self {
            entity: identity.id.to_bits(),
            owner: client_number(identity.owner),
            epoch: identity.epoch.get(),
            parent,
            region,
            authority: identity.authority.get(),
            velocity: identity.velocity_m_s,
            prefab: identity.prefab.get(),
            is_bot: identity.is_bot.into(),
            is_server_driven: identity.is_server_driven.into(),
        }
    }
}

/// Fills a struct of `size` bytes with a node's state. If the node has given up, this fails with the reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_info(
    service: *mut NcService,
    out: *mut NcNodeInfo,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let role = &service.systems.required_node()?.role;
        let (state, id, stats) = on_either!(role, node => (node.state(), node.id(), node.stats()));
        let info = NcNodeInfo {
            struct_size: 0,
            state: match state {
                NodeState::Failed(error) => return Err(error.into()),
                NodeState::Active => NcNodeState::Active,
                NodeState::Suspended => NcNodeState::Suspended,
                NodeState::Left => NcNodeState::Left,
                _ => NcNodeState::Joining,
            },
            node: id.map_or(0, NodeId::get),
            is_whole: matches!(role, Role::Gateway(gateway) if gateway.is_whole()).into(),
            handovers_sent: stats.handovers_sent,
            handovers_received: stats.handovers_received,
            recovered: stats.recovered,
            checkpoints: stats.checkpoints,
            stale_messages: stats.stale_messages,
            dropped_messages: stats.dropped_messages,
            late_ticks: stats.late_ticks,
            directory_failures: stats.directory_failures,
            lost_links: stats.lost_links,
        };
        write_tagged(info, out, size)
    })
}

/// Says who and where each entity is, be it a copy or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_identities(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    out: *mut NcIdentity,
) -> NcStatus {
    with(service, |service| {
        let role = &service.systems.required_node()?.role;
        let find = |bits| on_either!(role, node => node.identity(EntityId::from_bits(bits)?));
        map(entities, count, out, |bits| find(bits).map(NcIdentity::from).unwrap_or_default())
    })
}

/// Calls on an entity's authority, whose `nc_world_poll` gives it at most once, from client 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_call(
    service: *mut NcService,
    target: u64,
    message: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |Service { network, systems, definitions, scratch, .. }| {
        let call = definitions.message(message)?.outgoing(value, size, scratch)?;
        match &mut systems.required_node()?.role {
            Role::Worker(worker) => Ok(worker.call(entity(target)?, &call)?),
            Role::Gateway(gateway) => Ok(gateway.call(network, entity(target)?, &call)?),
        }
    })
}

/// Has a gateway keep a copy of only these regions, or with null of all. It always has what a client owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_gateway_watch(
    service: *mut NcService,
    regions: *const u32,
    count: usize,
) -> NcStatus {
    with(service, |service| {
        let wanted = (!regions.is_null()).then(|| inputs(regions, count, "regions")).transpose()?;
        service
            .systems
            .required_node()?
            .gateway()?
            .watch(|region| wanted.is_none_or(|wanted| wanted.contains(&region.id.get())));
        Ok(())
    })
}

/// Asks one worker to greet a client, as is done when it connects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_gateway_greet(service: *mut NcService, client: u64) -> NcStatus {
    with(service, |service| {
        Ok(service.systems.required_node()?.gateway()?.greet(ClientId::new(client))?)
    })
}
