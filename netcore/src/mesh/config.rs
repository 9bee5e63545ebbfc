//! What all nodes of a mesh share, and what each brings of its own.

use std::fmt;
use std::time::Duration;

use blake2::{Blake2s256, Digest};

use super::{Atlas, Directory, MeshError};
use crate::connection::{Seed, TicketKey};
use crate::prediction::InputConfig;
use crate::replication::{Registry, ReplicationConfig};
use crate::service::Protocol;
use crate::time::TickRate;
use crate::transport::{Transport, TransportError};
use crate::wire::Layout;

/// The secret by which nodes know each other. No client, and no back end that makes tickets, may have it.
#[derive(Clone, Debug)]
pub struct MeshKey {
    pub(super) tickets: TicketKey,
    /// Tells keys apart, and says nothing of the secret.
    check: u64,
}

impl MeshKey {
    /// The key with 32 random bytes as its secret.
    pub fn from_bytes(secret: [u8; 32]) -> Self {
        let hash =
            Blake2s256::new().chain_update("netcore mesh key").chain_update(secret).finalize();
        let check = u64::from_le_bytes(std::array::from_fn(|index| hash[index]));
        Self { tickets: TicketKey::new(u32::from_be_bytes(*b"mesh"), secret), check }
    }
}

/// One mesh. Build it in one function that every worker and gateway calls.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshConfig {
    /// The nodes' secret.
    pub key: MeshKey,
    /// The world's containers.
    pub atlas: Atlas,
    /// The game's components and prefabs.
    pub registry: Registry,
    /// The game's messages, for calls, events and messages to clients. Default: none.
    pub protocol: Protocol,
    /// The rate of the clock that all nodes share. Default: 20 Hz.
    pub tick_rate: TickRate,
    /// How each node replicates. The mesh sets `origin`.
    pub replication: ReplicationConfig,
    /// How each node takes input.
    pub input: InputConfig,
    /// How far past a border an entity goes before it changes regions. Default: 2.
    pub handover_margin_m: f32,
    /// How near to a region an entity must be for its worker to have a ghost. Default: 30.
    pub ghost_margin_m: f32,
    /// How long a node that is cut off from the directory counts as alive, from 1 s. Default: 3 s.
    pub lease: Duration,
    /// How often a worker saves its entities, which is about what a crash loses. Default: 1 s.
    pub checkpoint_interval: Duration,
    /// How long a tick waits for a worker's previous one, up to 400 ms. Default: 100 ms.
    pub patience: Duration,
    /// How many workers must be there before a new world's regions are dealt out. Default: 1.
    pub min_workers: usize,
    /// How often regions may move from busy workers to idle ones. Default: every 10 s.
    pub balance_interval: Option<Duration>,
    /// How often a call or an input may be forwarded after its entity. Default: 4.
    pub max_hops: u8,
    /// How long a client counts as connected once its gateway is out of reach. Default: 10 s.
    pub client_grace_period: Duration,
}

impl MeshConfig {
    /// A mesh with the defaults.
    pub fn new(key: MeshKey, atlas: Atlas, registry: Registry) -> Self {
        Self {
            key,
            atlas,
            registry,
            protocol: Protocol::new(),
            tick_rate: TickRate::default(),
            replication: ReplicationConfig::default(),
            input: InputConfig::default(),
            handover_margin_m: 2.0,
            ghost_margin_m: 30.0,
            lease: Duration::from_secs(3),
            checkpoint_interval: Duration::from_secs(1),
            patience: Duration::from_millis(100),
            min_workers: 1,
            balance_interval: Some(Duration::from_secs(10)),
            max_hops: 4,
            client_grace_period: Duration::from_secs(10),
        }
    }

    pub(super) fn check(&self) -> Result<(), MeshError> {
        let margins_m = 0.0..=self.ghost_margin_m;
        MeshError::unless(!self.atlas.regions().is_empty(), "an atlas needs a region")?;
        MeshError::unless(
            self.ghost_margin_m.is_finite() && margins_m.contains(&self.handover_margin_m),
            "handover_margin_m must be from 0 to ghost_margin_m, which must be finite",
        )?;
        let leases = Duration::from_secs(1)..=Duration::from_secs(3600);
        MeshError::unless(leases.contains(&self.lease), "lease must be from 1 s to an hour")?;
        MeshError::unless(self.patience.as_millis() <= 400, "patience must be at most 400 ms")
    }

    /// A hash of the settings on which nodes must agree.
    pub(super) fn charter(&self) -> u64 {
        let ReplicationConfig { tolerance_m, tolerance_degrees, up, .. } = self.replication;
        let floats = [tolerance_m, tolerance_degrees, self.handover_margin_m, self.ghost_margin_m];
        let numbers =
            floats.map(f32::to_bits).into_iter().chain([up as u32, self.tick_rate.hertz()]);
        let schemas = self.registry.components.iter().filter(|schema| !schema.optional);
        let prefabs = self.registry.prefabs.iter().filter(|prefab| !prefab.optional);
        let layouts = schemas
            .map(|schema| schema.layout.with_number(schema.id.0.into()))
            .chain(prefabs.map(|prefab| prefab.layout().with_number(prefab.id.get().into())));
        let settings = numbers
            .chain(self.atlas.numbers())
            .map(u64::from)
            .chain([self.key.check, self.protocol.required_fingerprint()]);
        layouts
            .fold(settings.fold(Layout::named("mesh"), Layout::with_number), Layout::with)
            .to_bits()
    }
}

pub(super) type Dial = dyn FnMut(&str) -> Result<Box<dyn Transport>, TransportError> + Send;

/// One node's ways out to the world.
pub struct NodeSetup {
    pub(super) directory: Box<dyn Directory>,
    pub(super) dial: Box<Dial>,
    pub(super) unix_time_at_origin: Duration,
    pub(super) seed: Seed,
}

impl NodeSetup {
    /// `dial` makes a client's transport to the address that a worker gave, and must not block.
    ///
    /// Ticks are counted from the Unix time, so that every node has the same. `unix_time_at_origin`
    /// is that time at [`Instant::ZERO`](crate::Instant::ZERO). The nodes' clocks should agree to
    /// within a few milliseconds, but only smoothness depends on that.
    pub fn new<T: Transport>(
        directory: impl Directory,
        mut dial: impl FnMut(&str) -> Result<T, TransportError> + Send + 'static,
        unix_time_at_origin: Duration,
        seed: Seed,
    ) -> Self {
        let dial =
            Box::new(move |address: &str| Ok(Box::new(dial(address)?) as Box<dyn Transport>));
        Self { directory: Box::new(directory), dial, unix_time_at_origin, seed }
    }
}

impl fmt::Debug for NodeSetup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("NodeSetup");
        fields.field("unix_time_at_origin", &self.unix_time_at_origin).finish_non_exhaustive()
    }
}
