//! What a node tells its game, but for the requests that `nc_world_poll` gives.

use netcore::mesh::{Container, MeshEvent};

use crate::arguments::drain;
use crate::handle::with;
use crate::service::client_number;
use crate::{NcService, NcStatus};

/// What an event of a mesh is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcMeshEventKind {
    /// Another node's entity is in this node's world now, as a read-only copy.
    Appeared,
    /// A copy is gone.
    Vanished,
    /// The entity is in `parent` now, or if that is 0, in `region`.
    ContainerChanged,
    /// Worker: it is the entity's authority from this tick on, and has its private data.
    Gained,
    /// Worker: the same, for an entity that comes from a dead worker's checkpoint.
    Recovered,
    /// Worker: the entity has gone to `node`, and is a ghost here.
    HandedOver,
    /// Worker: spawn what `region` starts with. It comes once in a world's life.
    Populate,
    /// Worker: `region` is leased to it.
    RegionGained,
    /// Worker: `region` is no longer leased to it.
    RegionLost,
    /// Worker: its lease ran out, so its world is empty now, and it joins again as a new node.
    Expelled,
    /// Worker: the client is connected to one of the gateways.
    ClientJoined,
    /// Worker: spawn the client's player. Only one worker is asked.
    Greet,
    /// Worker: the client has left.
    ClientLeft,
    /// Worker: a dead worker's checkpoint cannot be read. The log says why.
    RecoveryFailed,
    /// Gateway: a crash took the entity, or it was despawned out of reach. It is one that `client` owned if that is not 0.
    Lost,
}

/// Something that happened on a worker or a gateway.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcMeshEvent {
    /// What it is about.
    pub kind: NcMeshEventKind,
    /// A region.
    pub region: u32,
    /// An entity.
    pub entity: u64,
    /// Its container, if that is an entity.
    pub parent: u64,
    /// A client.
    pub client: u64,
    /// A worker.
    pub node: u32,
}

/// A container's region and parent, one of which is 0.
pub(super) fn container_numbers(container: Container) -> (u32, u64) {
    match container {
        Container::Region(region) => (region.get(), 0),
        Container::Entity(parent) => (0, parent.to_bits()),
    }
}

fn describe(event: MeshEvent) -> Option<NcMeshEvent> {
    use NcMeshEventKind as Kind;
    let plain = |kind| NcMeshEvent { kind, region: 0, entity: 0, parent: 0, client: 0, node: 0 };
    let of_entity = |kind, entity: netcore::replication::EntityId| NcMeshEvent {
        entity: entity.to_bits(),
        ..plain(kind)
    };
    let of_region =
        |kind, region: netcore::mesh::RegionId| NcMeshEvent { region: region.get(), ..plain(kind) };
    let of_client =
        |kind, client: netcore::ClientId| NcMeshEvent { client: client.get(), ..plain(kind) };
    Some(match event {
        MeshEvent::Appeared(entity) => of_entity(Kind::Appeared, entity),
        MeshEvent::Vanished(entity) => of_entity(Kind::Vanished, entity),
        MeshEvent::ContainerChanged { entity, to, .. } => {
            let (region, parent) = container_numbers(to);
            NcMeshEvent { region, parent, ..of_entity(Kind::ContainerChanged, entity) }
        }
        MeshEvent::Gained { entity, is_recovered: false } => of_entity(Kind::Gained, entity),
        MeshEvent::Gained { entity, is_recovered: true } => of_entity(Kind::Recovered, entity),
        MeshEvent::HandedOver { entity, to } => {
            NcMeshEvent { node: to.get(), ..of_entity(Kind::HandedOver, entity) }
        }
        MeshEvent::Populate(region) => of_region(Kind::Populate, region),
        MeshEvent::RegionGained(region) => of_region(Kind::RegionGained, region),
        MeshEvent::RegionLost(region) => of_region(Kind::RegionLost, region),
        MeshEvent::Expelled => plain(Kind::Expelled),
        MeshEvent::ClientJoined(client) => of_client(Kind::ClientJoined, client),
        MeshEvent::Greet(client) => of_client(Kind::Greet, client),
        MeshEvent::ClientLeft(client) => of_client(Kind::ClientLeft, client),
        MeshEvent::RecoveryFailed(_) => plain(Kind::RecoveryFailed),
        MeshEvent::Lost { entity, owner } => {
            NcMeshEvent { client: client_number(owner), ..of_entity(Kind::Lost, entity) }
        }
        _ => return None,
    })
}

/// Takes as many events as there is room for. At the start of each tick, call it until `count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_poll(
    service: *mut NcService,
    out: *mut NcMeshEvent,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        let events = &mut service.systems.required_node()?.events;
        drain(|| std::iter::from_fn(|| events.pop_front()).find_map(describe), out, capacity, count)
    })
}
