//! Who sees what.

use std::mem::MaybeUninit;

use netcore::ClientId;
use netcore::replication::{EntityId, Frustum, RoomId, Viewpoint, Visibility};

use super::World;
use super::entity::each_entity;
use super::world::with_world;
use crate::arguments::{choose, inputs, map};
use crate::handle::with;
use crate::protocol::RELEVANCES;
use crate::{NcRelevance, NcService, NcStatus};

/// A place from which a client sees: its camera, its character, a mirror.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcViewpoint {
    /// Where it is.
    pub position: [f32; 3],
    /// How far it sees. Infinity is the whole room.
    pub radius_m: f32,
    /// With a frustum: how far it sees all round, so that turning shows no void.
    pub all_round_m: f32,
    /// The product of projection and view, column by column. Left as zeros, the client sees every way.
    pub view_projection: [f32; 16],
}

/// The game's word on whether one client sees one entity in its room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcVisibility {
    /// The entity's relevance and the client's viewpoints decide.
    Usual,
    /// It does.
    Shown,
    /// It does not, unless it is the owner.
    Hidden,
}

const VISIBILITIES: [(NcVisibility, Visibility); 3] = [
    (NcVisibility::Usual, Visibility::Usual),
    (NcVisibility::Shown, Visibility::Shown),
    (NcVisibility::Hidden, Visibility::Hidden),
];

fn viewpoint(given: &NcViewpoint) -> Viewpoint {
    let all_round = Viewpoint::new(given.position, given.radius_m);
    if given.view_projection == [0.0; 16] {
        return all_round;
    }
    let columns = std::array::from_fn(|column| given.view_projection.as_chunks().0[column]);
    all_round.with_frustum(Frustum::from_view_projection(columns), given.all_round_m)
}

/// Sets where a client sees from. With none, it sees only what needs no viewpoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_viewpoints(
    service: *mut NcService,
    client: u64,
    viewpoints: *const NcViewpoint,
    count: usize,
) -> NcStatus {
    with(service, |service| {
        let World { server, viewpoints: converted, .. } = service.systems.world.get()?;
        converted.clear();
        converted.extend(inputs(viewpoints, count, "viewpoints")?.iter().map(viewpoint));
        Ok(server.set_viewpoints(ClientId::new(client), converted)?)
    })
}

/// Moves a client to a room. From the next tick, nothing of its old room reaches it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_client_room(
    service: *mut NcService,
    client: u64,
    room: u32,
) -> NcStatus {
    with_world(service, |server| {
        Ok(server.set_client_room(ClientId::new(client), RoomId::new(room))?)
    })
}

/// Shows entities to one client or hides them, until they are despawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_visibility(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    client: u64,
    visibility: MaybeUninit<NcVisibility>,
) -> NcStatus {
    with_world(service, |server| {
        let (client, visibility) =
            (ClientId::new(client), choose(visibility, "visibility", &VISIBILITIES)?);
        each_entity(
            entities,
            count,
            |entity| Ok(server.set_visibility(entity, client, visibility)?),
        )
    })
}

/// Gives entities another relevance than their prefab's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_set_relevance(
    service: *mut NcService,
    entities: *const u64,
    count: usize,
    relevance: MaybeUninit<NcRelevance>,
) -> NcStatus {
    with_world(service, |server| {
        let relevance = choose(relevance, "relevance", &RELEVANCES)?;
        each_entity(entities, count, |entity| Ok(server.set_relevance(entity, relevance)?))
    })
}

/// Gives a flag for each entity: whether the client was meant to have it in the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_sees(
    service: *mut NcService,
    client: u64,
    entities: *const u64,
    count: usize,
    out: *mut u8,
) -> NcStatus {
    with_world(service, |server| {
        let sees = |entity| server.sees(ClientId::new(client), entity);
        map(entities, count, out, |bits| EntityId::from_bits(bits).is_some_and(sees).into())
    })
}

/// Sends a client everything afresh. That happens at most once a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_resend(service: *mut NcService, client: u64) -> NcStatus {
    with_world(service, |server| Ok(server.resend(ClientId::new(client))?))
}
