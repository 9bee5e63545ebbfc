//! A service's part in a mesh, and its share of each frame.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_char;

use netcore::mesh::{Gateway, MeshEvent, Worker};
use netcore::replication::{ComponentId, EntityId, Job, ReplicationServer, ServerEvent};
use netcore::{ClientId, Instant, Network, Tick};
use netcore_udp::UdpServer;

use super::NcMesh;
use crate::arguments::string;
use crate::handle::{borrow, with};
use crate::replication::World;
use crate::service::{Held, Service, Systems};
use crate::status::Result;
use crate::{NC_SERVER, NcService, NcStatus};

/// With so many events unpolled, no tick begins.
const MAX_EVENTS: usize = 4 << 20;

pub(crate) struct Node {
    pub(crate) role: Role,
    /// For `nc_world_poll`, and for `nc_mesh_poll`.
    pub(crate) requests: VecDeque<ServerEvent>,
    pub(super) events: VecDeque<MeshEvent>,
    /// It is kept here, so that saving takes no call back for each entity.
    pub(super) private: BTreeMap<(EntityId, ComponentId), Vec<u8>>,
}

pub(crate) enum Role {
    Worker(Box<Worker>),
    Gateway(Box<Gateway>),
}

/// Does the same on either kind of node.
macro_rules! on_either {
    ($role:expr, $node:ident => $body:expr) => {
        match $role {
            $crate::mesh::Role::Worker($node) => $body,
            $crate::mesh::Role::Gateway($node) => $body,
        }
    };
}
pub(super) use on_either;

impl Node {
    fn world_of(role: Role) -> World {
        let (requests, events, private) = Default::default();
        World::new(Held::InMesh(Box::new(Self { role, requests, events, private })))
    }

    pub(crate) fn replication(&self) -> &ReplicationServer {
        on_either!(&self.role, node => node.world())
    }

    pub(crate) fn replication_mut(&mut self) -> &mut ReplicationServer {
        on_either!(&mut self.role, node => node.world_mut())
    }

    pub(crate) fn worker(&mut self) -> Result<&mut Worker> {
        match &mut self.role {
            Role::Worker(worker) => Ok(worker),
            Role::Gateway(_) => Err(NcStatus::InvalidState.because("only a worker does this")),
        }
    }

    pub(super) fn gateway(&mut self) -> Result<&mut Gateway> {
        match &mut self.role {
            Role::Gateway(gateway) => Ok(gateway),
            Role::Worker(_) => Err(NcStatus::InvalidState.because("only a gateway does this")),
        }
    }

    pub(crate) fn receive(&mut self, now: Instant) {
        on_either!(&mut self.role, node => node.receive(now));
    }

    pub(crate) fn flush(&mut self, now: Instant) {
        on_either!(&mut self.role, node => node.flush(now));
    }

    pub(crate) fn next_tick(&mut self, network: &mut Network) -> Result<Option<Tick>> {
        if self.events.len() + self.requests.len() >= MAX_EVENTS {
            return Err(
                NcStatus::Full.because("call `nc_mesh_poll` and `nc_world_poll` in each tick")
            );
        }
        let tick = match &mut self.role {
            Role::Worker(worker) => worker.next_tick(),
            Role::Gateway(gateway) => gateway.next_tick(network),
        };
        while let Some(event) = tick.and_then(|_| on_either!(&mut self.role, node => node.poll())) {
            self.sort(event);
        }
        Ok(tick)
    }

    fn sort(&mut self, event: MeshEvent) {
        if let (&MeshEvent::Gained { entity, .. }, Role::Worker(worker)) = (&event, &self.role) {
            let chunks = worker.private_chunks(entity);
            self.private
                .extend(chunks.map(|(component, bytes)| ((entity, component), bytes.to_vec())));
        }
        self.requests.push_back(match event {
            MeshEvent::Call { client, entity, payload } => ServerEvent::Call {
                client: client.unwrap_or(ClientId::new(NC_SERVER)),
                entity,
                payload,
            },
            MeshEvent::OwnerWrite(write) => ServerEvent::OwnerWrite(write),
            MeshEvent::OwnerLeft { entity, client, outcome } => {
                ServerEvent::OwnerLeft { entity, client, outcome }
            }
            MeshEvent::Local(event) => event,
            other => return self.events.push_back(other),
        });
    }

    pub(crate) fn send_in_jobs(
        &mut self,
        network: &mut Network,
        max_jobs: usize,
        spread: impl for<'a> FnOnce(&mut dyn Iterator<Item = Job<'a>>),
    ) {
        let worker = match &mut self.role {
            Role::Worker(worker) => worker,
            Role::Gateway(gateway) => return gateway.send_in_jobs(network, max_jobs, spread),
        };
        worker.send(|entity, data| {
            let own = self
                .private
                .range((entity, ComponentId::game(0))..)
                .take_while(|(key, _)| key.0 == entity);
            for (&(_, component), bytes) in own {
                if let Err(error) = data.put_bytes(component, bytes) {
                    tracing::error!(%entity, %component, %error, "private data is left behind");
                }
            }
        });
        let authority = |entity| worker.identity(entity).map(|identity| identity.authority);
        self.private.retain(|&(entity, _), _| {
            authority(entity).is_some_and(|node| Some(node) == worker.id())
        });
    }
}

impl Systems {
    pub(crate) fn node(&mut self) -> Option<&mut Node> {
        self.world.present()?.server.node()
    }

    pub(super) fn required_node(&mut self) -> Result<&mut Node> {
        self.node().ok_or_else(|| {
            NcStatus::InvalidState.because("call `nc_worker_enable` or `nc_gateway_enable` first")
        })
    }

    pub(crate) fn worker(&mut self) -> Option<&mut Worker> {
        self.node()?.worker().ok()
    }
}

/// Makes a service, which is never started, a worker with a world and input of its own.
///
/// It listens for other nodes on UDP at `address`. They dial `public_address`, or with null where it is bound.
/// In each tick of `nc_next_tick`, poll `nc_mesh_poll` and `nc_world_poll`, step, and call `nc_world_send`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_worker_enable(
    service: *mut NcService,
    mesh: *mut NcMesh,
    address: *const c_char,
    public_address: *const c_char,
) -> NcStatus {
    with(service, |Service { systems, definitions, .. }| {
        systems.world.enable(|| {
            let (config, setup) = borrow(mesh, |mesh| mesh.node(definitions))?;
            let socket = UdpServer::bind(string(address, "address")?)
                .map_err(|error| NcStatus::System.because(error))?;
            let bound = socket.local_addr();
            let public = match public_address.is_null() {
                false => string(public_address, "public_address")?.to_owned(),
                true if bound.ip().is_unspecified() => {
                    return Err(crate::status::invalid(
                        "a worker that is bound to every address needs a public one",
                    ));
                }
                true => bound.to_string(),
            };
            Ok(Node::world_of(Role::Worker(Box::new(Worker::new(config, setup, socket, &public)?))))
        })
    })
}

/// Makes a stopped service a gateway, whose world is a copy of the workers'. Then start it as any server.
///
/// In each tick of `nc_next_tick`, poll `nc_mesh_poll`, say who sees what, and call `nc_world_send`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_gateway_enable(service: *mut NcService, mesh: *mut NcMesh) -> NcStatus {
    with(service, |Service { network, systems, definitions, .. }| {
        systems.world.enable(|| {
            let (config, setup) = borrow(mesh, |mesh| mesh.node(definitions))?;
            let gateway = Gateway::new(config, setup)?;
            network.add_module(gateway.module(|systems: &mut Systems| {
                systems
                    .required_node()
                    .and_then(Node::gateway)
                    .expect("a module's system is enabled")
            }))?;
            Ok(Node::world_of(Role::Gateway(Box::new(gateway))))
        })
    })
}
