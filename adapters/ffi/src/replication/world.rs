//! Enabling the server's side, and sending it.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;
use netcore::city::CityServer;
use netcore::replication::{
    Job, OwnerWrite, ReplicationConfig, ReplicationError, ReplicationServer, ServerEvent, Viewpoint,
};
use netcore::{ClientId, Network};

use super::entity::{NcAxis, axis};
use crate::arguments::{self, input, tagged_structs, write_defaults, write_tagged};
use crate::handle::with;
use crate::mesh::{Node, Role};
use crate::protocol::arena;
use crate::service::{Held, System, Systems};
use crate::status::{Result, guard, invalid};
use crate::{NcService, NcStatus};

/// How a server replicates. Start from `nc_replication_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcReplicationConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// How far a client's copy of a position may stray before it is corrected. Default: 0.1.
    pub tolerance_m: f32,
    /// The same for a rotation, from 0.5 to 90. Default: 5.
    pub tolerance_degrees: f32,
    /// The axis that yaw turns about. Default: y.
    pub up: MaybeUninit<NcAxis>,
    /// The side of a cell of the interest grid: best about a quarter of a view's radius. Default: 50.
    pub cell_m: f32,
    /// The most to send one client in one tick. Default: 16 KiB.
    pub max_bytes_per_tick: u32,
    /// How many entities there may be. Default and most: 1,048,576.
    pub max_entities: u32,
    /// Goes into every entity's id, so that the ids of different servers never meet.
    pub origin: u16,
    /// Whether a client sees its whole room until it is given viewpoints. Default: yes.
    pub sees_all_at_first: u8,
}

/// How one client's stream is doing.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcStreamStats {
    /// How much of it was filled.
    pub struct_size: u32,
    /// The client's room.
    pub room: u32,
    /// The entities that it should have.
    pub entities: u32,
    /// The records that the budget kept back in the latest tick.
    pub deferred_records: u32,
    /// Records sent so far.
    pub records: u64,
    /// Bytes of the stream so far.
    pub bytes: u64,
    /// Calls and proposals that were not the client's to make, were malformed, or found no room.
    pub refused_requests: u64,
    /// Whether it has acknowledged all that there was when it entered its room.
    pub is_complete: u8,
}

tagged_structs! {
    NcReplicationConfig..=sees_all_at_first = {
        let core = ReplicationConfig::default();
        Self {
            struct_size: 0,
            tolerance_m: core.tolerance_m,
            tolerance_degrees: core.tolerance_degrees,
            up: MaybeUninit::new(NcAxis::Y),
            cell_m: core.cell_m,
            max_bytes_per_tick: core.max_bytes_per_tick as u32,
            max_entities: core.max_entities as u32,
            origin: core.origin,
            sees_all_at_first: core.sees_all_at_first.into(),
        }
    };
    NcStreamStats..=is_complete;
}

pub(crate) struct World {
    pub(crate) server: Held<ReplicationServer, CityServer, Node>,
    /// What the latest event points to.
    pub(super) arena: Bump,
    /// The latest event, if the game may refuse it.
    pub(super) write: Option<OwnerWrite>,
    pub(super) viewpoints: Vec<Viewpoint>,
}

impl World {
    pub(crate) fn new(server: Held<ReplicationServer, CityServer, Node>) -> Self {
        Self { server, arena: arena(), write: None, viewpoints: Vec::new() }
    }

    fn send(
        &mut self,
        network: &mut Network,
        max_jobs: usize,
        spread: impl for<'a> FnOnce(&mut dyn Iterator<Item = Job<'a>>),
    ) {
        match &mut self.server {
            Held::Alone(server) => server.send_in_jobs(network, max_jobs, spread),
            Held::InCity(city) => city.send_in_jobs(network, max_jobs, spread),
            Held::InMesh(node) => node.send_in_jobs(network, max_jobs, spread),
        }
    }
}

/// A worker reaches its clients through their gateways.
impl Held<ReplicationServer, CityServer, Node> {
    pub(super) fn next_request(&mut self, network: &mut Network) -> Option<ServerEvent> {
        match self {
            Self::InMesh(node) => node.requests.pop_front(),
            server => server.poll(network),
        }
    }

    pub(super) fn turn_down(&mut self, network: &mut Network, write: &OwnerWrite) {
        match self.node().map(|node| &mut node.role) {
            Some(Role::Worker(worker)) => worker.refuse(write),
            _ => self.refuse(network, write),
        }
    }
}

impl System for World {
    const ENABLER: &'static str = "nc_world_enable";
}

/// Runs the body of an exported function on the world alone.
#[inline]
pub(super) unsafe fn with_world(
    service: *mut NcService,
    body: impl FnOnce(&mut ReplicationServer) -> Result,
) -> NcStatus {
    with(service, |service| body(&mut service.systems.world.get()?.server))
}

pub(crate) unsafe fn replication_config(
    config: *const NcReplicationConfig,
) -> Result<ReplicationConfig> {
    let (given, mut core) = (arguments::config(config)?, ReplicationConfig::default());
    (core.tolerance_m, core.tolerance_degrees) = (given.tolerance_m, given.tolerance_degrees);
    (core.up, core.cell_m, core.origin) = (axis(given.up)?, given.cell_m, given.origin);
    core.max_bytes_per_tick = given.max_bytes_per_tick as usize;
    core.max_entities = given.max_entities as usize;
    core.sees_all_at_first = given.sees_all_at_first != 0;
    Ok(core)
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_replication_config_default(
    out: *mut NcReplicationConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Gives a stopped service the server's side of replication. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_enable(
    service: *mut NcService,
    config: *const NcReplicationConfig,
) -> NcStatus {
    with(service, |service| {
        let core = replication_config(config)?;
        service.systems.world.enable(|| {
            let server = ReplicationServer::new(&service.definitions.registry, core)?;
            service.network.add_module(
                server.module(|systems: &mut Systems| &mut *systems.world.enabled().server),
            )?;
            Ok(World::new(Held::Alone(server)))
        })
    })
}

/// Makes all changes since the last call those of the current tick, and queues each client's packets.
///
/// With a city, it sends that too. Call it once a tick, after the game's own messages, because it may use all the budget that is left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_send(service: *mut NcService) -> NcStatus {
    with(service, |service| {
        service.systems.world.get()?.send(&mut service.network, 1, |_| {});
        Ok(())
    })
}

/// The work of one `nc_world_send_in_jobs`.
#[derive(Debug)]
pub struct NcJobs<'a>(Vec<Mutex<Option<Job<'a>>>>);

/// Has the game's threads call `nc_job_run` for each index under `count`, and waits for them.
pub type NcSpread =
    Option<unsafe extern "C" fn(user: *mut c_void, jobs: *const NcJobs<'_>, count: usize)>;

/// As `nc_world_send`, with the clients split into at most `max_jobs`. One that is left runs afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_send_in_jobs(
    service: *mut NcService,
    max_jobs: usize,
    spread: NcSpread,
    user: *mut c_void,
) -> NcStatus {
    with(service, |service| {
        let spread = spread.ok_or_else(|| invalid("`spread` is null"))?;
        let (world, mut has_panicked) = (service.systems.world.get()?, false);
        world.send(&mut service.network, max_jobs, |jobs| {
            let jobs = NcJobs(jobs.map(|job| Mutex::new(Some(job))).collect());
            spread(user, &raw const jobs, jobs.0.len());
            has_panicked = jobs.0.iter().any(Mutex::is_poisoned);
            let left = jobs.0.into_iter().filter_map(|job| job.into_inner().ok()?);
            left.for_each(Job::run);
        });
        assert!(!has_panicked, "a job panicked");
        Ok(())
    })
}

/// Does one job, on the calling thread. One that is done already is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_job_run(jobs: *const NcJobs<'_>, index: usize) -> NcStatus {
    guard(|| {
        let job =
            input(jobs, "jobs")?.0.get(index).ok_or_else(|| invalid("there is no such job"))?;
        // Held while it runs, so that a panic marks it.
        let mut job = job.lock().unwrap_or_else(PoisonError::into_inner);
        job.take().into_iter().for_each(Job::run);
        Ok(())
    })
}

/// Fills a struct of `size` bytes with how a client's stream is doing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_world_stats(
    service: *mut NcService,
    client: u64,
    out: *mut NcStreamStats,
    size: usize,
) -> NcStatus {
    with_world(service, |server| {
        let client = ClientId::new(client);
        let core = server.stats(client).ok_or(ReplicationError::NoClient(client))?;
        let stats = NcStreamStats {
            struct_size: 0,
            room: server.client_room(client).unwrap_or_default().get(),
            entities: core.entities as u32,
            deferred_records: core.deferred_records as u32,
            records: core.records,
            bytes: core.bytes,
            refused_requests: core.refused_requests,
            is_complete: core.is_complete.into(),
        };
        write_tagged(stats, out, size)
    })
}
