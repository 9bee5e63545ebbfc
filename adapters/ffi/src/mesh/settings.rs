//! What every node of one mesh is made from.

use std::ffi::c_char;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use netcore::mesh::directory::{Directory, MemoryDirectory};
use netcore::mesh::{Atlas, Bounds, Cabin, MeshConfig, MeshKey, NodeSetup, Region, RegionId};
use netcore::replication::{PrefabId, Registry, RoomId};
use netcore::time::TickRate;
use netcore::transport::TransportError;
use netcore_etcd::{EtcdConfig, EtcdDirectory};
use netcore_udp::UdpClient;

use crate::arguments::{
    self, each, input, inputs, milliseconds, string, tagged_structs, to_milliseconds,
    write_defaults,
};
use crate::handle::{create, destroy, handle, with};
use crate::keys::system_seed;
use crate::prediction::input_config;
use crate::protocol::Definitions;
use crate::replication::replication_config;
use crate::status::{Result, invalid, require};
use crate::{NcInputConfig, NcKey, NcReplicationConfig, NcStatus, nc_now_ns};

/// A mesh's settings, which must be the same in every process. Start from `nc_mesh_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcMeshConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// The rate of the clock that all nodes share. Default: 20.
    pub tick_rate_hz: u32,
    /// How far past a border an entity goes before it changes regions. Default: 2.
    pub handover_margin_m: f32,
    /// How near to a region an entity must be for its worker to have a ghost. Default: 30.
    pub ghost_margin_m: f32,
    /// How long a node that is cut off from the directory counts as alive. Default: 3,000.
    pub lease_ms: u32,
    /// How often a worker saves its entities. Default: 1,000.
    pub checkpoint_interval_ms: u32,
    /// How long a tick waits for a worker's previous one. Default: 100.
    pub patience_ms: u32,
    /// How many workers must be there before a new world's regions are dealt out. Default: 1.
    pub min_workers: u32,
    /// How often regions may move from busy workers to idle ones, or 0 for never. Default: 10,000.
    pub balance_interval_ms: u32,
    /// How long a client counts as connected once its gateway is out of reach. Default: 10,000.
    pub client_grace_period_ms: u32,
    /// The Unix time when the game's clock read 0. Default: that of `nc_now_ns`.
    pub unix_time_at_origin_ns: u64,
    /// How each node replicates, or null.
    pub replication: *const NcReplicationConfig,
    /// How each node takes input, or null.
    pub input: *const NcInputConfig,
    /// How often a call or an input may be forwarded after its entity. Default: 4.
    pub max_hops: u8,
}

/// A fixed container, which is leased to one worker at a time.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcRegion {
    /// Its number.
    pub id: u32,
    /// The room that it is in.
    pub room: u32,
    /// Its lowest corner, which may be infinite.
    pub min: [f32; 3],
    /// Its highest.
    pub max: [f32; 3],
    /// The region that it is carved out of, which is added first.
    pub outer_region: u32,
    /// Whether it has one.
    pub is_nested: u8,
}

fn defaults() -> MeshConfig {
    MeshConfig::new(MeshKey::from_bytes([0; 32]), Atlas::new(), Registry::new())
}

tagged_structs! {
    NcMeshConfig..=max_hops = {
        let (core, unix_time) = (defaults(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        Self {
            struct_size: 0,
            tick_rate_hz: core.tick_rate.hertz(),
            handover_margin_m: core.handover_margin_m,
            ghost_margin_m: core.ghost_margin_m,
            lease_ms: to_milliseconds(core.lease),
            checkpoint_interval_ms: to_milliseconds(core.checkpoint_interval),
            patience_ms: to_milliseconds(core.patience),
            min_workers: core.min_workers as u32,
            balance_interval_ms: core.balance_interval.map_or(0, to_milliseconds),
            client_grace_period_ms: to_milliseconds(core.client_grace_period),
            unix_time_at_origin_ns: (unix_time.as_nanos() as u64).saturating_sub(nc_now_ns()),
            replication: std::ptr::null(),
            input: std::ptr::null(),
            max_hops: core.max_hops,
        }
    };
}

/// A mesh's secret, settings, containers and directory, from which services become its nodes.
///
/// Until `nc_mesh_use_etcd`, the directory is in memory, and serves only the nodes made from this handle.
pub struct NcMesh(Mutex<Mesh>);
handle!(NcMesh(Mesh), "mesh");

pub(crate) struct Mesh {
    config: MeshConfig,
    unix_time_at_origin: Duration,
    connect: Box<dyn Fn() -> Result<Box<dyn Directory>> + Send>,
}

impl Mesh {
    pub(super) fn node(&self, definitions: &Definitions) -> Result<(MeshConfig, NodeSetup)> {
        let mut config = self.config.clone();
        (config.registry, config.protocol) =
            (definitions.registry.clone(), definitions.protocol.clone());
        let dial = |address: &str| UdpClient::connect(address).map_err(TransportError::new);
        Ok((
            config,
            NodeSetup::new((self.connect)()?, dial, self.unix_time_at_origin, system_seed()?),
        ))
    }
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_config_default(out: *mut NcMeshConfig, size: usize) -> NcStatus {
    write_defaults(out, size)
}

/// Makes a mesh without containers. Its nodes share `secret`, which no client may have. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_create(
    secret: *const NcKey,
    config: *const NcMeshConfig,
    out: *mut *mut NcMesh,
) -> NcStatus {
    create(out, || {
        let (given, mut core) = (arguments::config(config)?, defaults());
        core.key = MeshKey::from_bytes(input(secret, "secret")?.bytes);
        core.tick_rate = TickRate::new(given.tick_rate_hz)
            .ok_or_else(|| invalid("a tick rate is from 1 to 1000"))?;
        (core.replication, core.input) =
            (replication_config(given.replication)?, input_config(given.input)?);
        (core.handover_margin_m, core.ghost_margin_m) =
            (given.handover_margin_m, given.ghost_margin_m);
        (core.lease, core.patience) =
            (milliseconds(given.lease_ms), milliseconds(given.patience_ms));
        core.checkpoint_interval = milliseconds(given.checkpoint_interval_ms);
        core.balance_interval =
            (given.balance_interval_ms != 0).then(|| milliseconds(given.balance_interval_ms));
        core.client_grace_period = milliseconds(given.client_grace_period_ms);
        (core.min_workers, core.max_hops) = (given.min_workers as usize, given.max_hops);
        let memory = MemoryDirectory::new();
        Ok(Mesh {
            config: core,
            unix_time_at_origin: Duration::from_nanos(given.unix_time_at_origin_ns),
            connect: Box::new(move || Ok(Box::new(memory.client()))),
        })
    })
}

/// Frees a mesh, or with null nothing. Its nodes go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_destroy(mesh: *mut NcMesh) -> NcStatus {
    destroy(mesh)
}

/// Keeps the directory in etcd, under a prefix that ends with `/`. It waits for etcd's answer, and fails without one.
///
/// `endpoints` are URLs with commas between them. `user` and `password` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_use_etcd(
    mesh: *mut NcMesh,
    endpoints: *const c_char,
    prefix: *const c_char,
    user: *const c_char,
    password: *const c_char,
) -> NcStatus {
    with(mesh, |mesh| {
        let mut config =
            EtcdConfig::new(string(endpoints, "endpoints")?.split(','), string(prefix, "prefix")?);
        if !user.is_null() {
            config = config.with_user(string(user, "user")?, string(password, "password")?);
        }
        let connect = move || EtcdDirectory::new(config.clone()).map_err(invalid);
        connect()?.check().map_err(|error| NcStatus::System.because(error))?;
        mesh.connect = Box::new(move || Ok(Box::new(connect()?)));
        Ok(())
    })
}

/// Makes a mesh's first regions: a box cut into cells along the two level axes, numbered from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_add_grid(
    mesh: *mut NcMesh,
    min: *const f32,
    max: *const f32,
    columns: u32,
    rows: u32,
) -> NcStatus {
    with(mesh, |Mesh { config, .. }| {
        let up = config.replication.up;
        let level = |corner: &[f32]| {
            [corner[usize::from(up as usize == 0)], corner[2 - usize::from(up as usize == 2)]]
        };
        let grid = Atlas::grid(
            level(inputs(min, 3, "min")?),
            level(inputs(max, 3, "max")?),
            [columns, rows],
            up,
        )?;
        require(config.atlas.regions().is_empty(), "a grid comes before any other region")?;
        grid.regions()
            .iter()
            .try_for_each(|&region| Ok(config.atlas.add_region(region).map(drop)?))
    })
}

/// Adds regions. What is in none belongs to the nearest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_add_regions(
    mesh: *mut NcMesh,
    regions: *const NcRegion,
    count: usize,
) -> NcStatus {
    with(mesh, |Mesh { config, .. }| {
        each(inputs(regions, count, "regions")?, |given| {
            let mut region =
                Region::new(RegionId::new(given.id), Bounds::new(given.min, given.max));
            region.room = RoomId::new(given.room);
            region.parent = (given.is_nested != 0).then_some(RegionId::new(given.outer_region));
            Ok(config.atlas.add_region(region).map(drop)?)
        })
    })
}

/// Gives every entity of the prefab `carrier` a container in its own space. A rider inside becomes its child.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_mesh_add_cabin(
    mesh: *mut NcMesh,
    carrier: u16,
    min: *const f32,
    max: *const f32,
    riders: *const u16,
    count: usize,
) -> NcStatus {
    with(mesh, |Mesh { config, .. }| {
        let bounds = Bounds::new(*input(min.cast(), "min")?, *input(max.cast(), "max")?);
        let riders: Vec<_> =
            inputs(riders, count, "riders")?.iter().copied().map(PrefabId::new).collect();
        Ok(config.atlas.add_cabin(Cabin::new(PrefabId::new(carrier), bounds, riders)).map(drop)?)
    })
}
