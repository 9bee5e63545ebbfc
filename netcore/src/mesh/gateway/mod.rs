//! A server process that holds clients' connections, and no authority.

mod frames;
mod greetings;
mod module;
mod upstream;
mod watch;

use std::collections::BTreeSet;
use std::fmt;

use super::membership::News;
use super::mirror::Mirror;
use super::node::{Node, Word};
use super::{Identity, MeshConfig, MeshError, MeshEvent, MeshStats, NodeId, NodeSetup, NodeState};
use crate::prediction::PredictionServer;
use crate::replication::server::meshed::Relayed;
use crate::replication::{EntityId, Job, ReplicationServer};
use crate::service::{ClientId, Network};
use crate::time::{Instant, Tick};

/// Merges the workers' streams into a copy of the world, and serves its clients from that.
///
/// It joins a [`NetworkService`](crate::NetworkService) through its [`module`](Self::module), and
/// gives that service its ticks. Clients need nothing that they would not need for a single server.
/// The [module's page](super) has an example.
pub struct Gateway {
    config: MeshConfig,
    node: Node,
    mirror: Mirror,
    prediction: PredictionServer,
    /// By handle.
    relayed: Vec<Relayed>,
    clients: BTreeSet<ClientId>,
    greetings: greetings::Greetings,
    /// Since when every worker has been heard, and no entity has been between two.
    calm_since: Option<Tick>,
    heard: Vec<NodeId>,
    /// A bit for each region that it has a copy of.
    watched: Vec<u8>,
    buffer: Vec<u8>,
}

impl Gateway {
    /// A gateway without clients.
    pub fn new(config: MeshConfig, setup: NodeSetup) -> Result<Self, MeshError> {
        let mut mirror = Mirror::new(&config)?;
        // No worker has this number, so what the gateway's own game spawns gets ids of its own.
        mirror.world.join_mesh(0);
        Ok(Self {
            node: Node::new(&config, setup, None)?,
            mirror,
            prediction: PredictionServer::new(&config.registry, config.input.clone())?,
            relayed: Vec::new(),
            clients: BTreeSet::new(),
            greetings: Default::default(),
            calm_since: None,
            heard: Vec::new(),
            watched: vec![u8::MAX; config.atlas.regions().len().div_ceil(8)],
            buffer: Vec::new(),
            config,
        })
    }

    /// Reads what the directory and the workers have sent, and keeps the lease.
    ///
    /// A gateway whose lease ends keeps its clients and its copy, and joins again.
    pub fn receive(&mut self, now: Instant) {
        if self.node.receive(now) == Some(News::Expelled) {
            tracing::warn!("the gateway's lease has ended");
        }
        self.note_ended_links();
    }

    /// Passes on what clients have sent, and begins the service's next tick once the workers have
    /// finished it. Call it after polling the service, until it returns `None`.
    ///
    /// It takes the place of the service's own [`next_tick`](Network::next_tick).
    pub fn next_tick(&mut self, network: &mut Network) -> Option<Tick> {
        (network.state() == crate::State::Serving).then_some(())?;
        self.pass_upstream(network);
        // A worker may itself be waiting for another, and should not be given up on for that.
        let patience = self.config.patience + self.config.tick_rate.duration_of(1);
        let due = self.node.begin_tick(0, patience)?;
        network.begin_tick(self.config.tick_rate, due.tick, due.since).then_some(())?;
        self.mirror.begin_tick(due.tick);
        let mut peer = self.node.links.first();
        while let Some((from, item)) = self.node.next_item(&mut peer, Some(due.tick)) {
            let outcome = self.node.read(&item).and_then(|word| match word {
                Word::Frame(frame) => self.take_frame(from, &frame, network),
                Word::Note(_) => Err(MeshError::Invalid("a note is for a worker").into()),
            });
            self.node.finish_item((from, item), outcome);
        }
        self.note_ended_links();
        self.mirror.link_children();
        self.watch_copies();
        Some(due.tick)
    }

    /// The next event. Those of a tick that are not polled before its [`send`](Self::send) are dropped.
    pub fn poll(&mut self) -> Option<MeshEvent> {
        self.mirror.events.pop_front()
    }

    /// Ends the tick, and queues each client's packets.
    pub fn send(&mut self, network: &mut Network) {
        self.send_in_jobs(network, 1, |_| {});
    }

    /// As [`send`](Self::send), with the jobs of [`ReplicationServer::send_in_jobs`].
    pub fn send_in_jobs(
        &mut self,
        network: &mut Network,
        count: usize,
        spread: impl for<'a> FnOnce(&mut dyn Iterator<Item = Job<'a>>),
    ) {
        self.prediction.send(network, &mut self.mirror.world);
        self.mirror.world.send_in_jobs(network, count, spread);
        self.mirror.events.clear();
    }

    /// Sends the workers what is queued. Call it every frame.
    pub fn flush(&mut self, now: Instant) {
        self.node.links.flush(now);
    }

    /// Its copy of the world, whose poses are those that clients follow.
    pub fn world(&self) -> &ReplicationServer {
        &self.mirror.world
    }

    /// The same, to say who sees what. What it spawns here, only its own clients see.
    pub fn world_mut(&mut self) -> &mut ReplicationServer {
        &mut self.mirror.world
    }

    /// Its half of prediction, for who controls what and for each client's statistics.
    pub fn prediction(&self) -> &PredictionServer {
        &self.prediction
    }

    /// Who and where a worker's entity is.
    pub fn identity(&self, entity: EntityId) -> Option<Identity> {
        let handle = self.mirror.world.handle_of(entity)?;
        Some(self.mirror.identity(handle, self.mirror.titles.get(handle)?))
    }

    /// Whether it hears every worker, and no entity waits to be recovered or taken over.
    pub fn is_whole(&self) -> bool {
        self.calm_since.is_some()
    }

    /// Its number in the mesh, while it is a member.
    pub fn id(&self) -> Option<NodeId> {
        self.node.membership.id()
    }

    /// Where it stands with the directory.
    pub fn state(&self) -> NodeState {
        self.node.membership.state()
    }

    /// What it has done so far.
    pub fn stats(&self) -> MeshStats {
        self.node.complete(self.mirror.stats)
    }

    fn note_ended_links(&mut self) {
        while let Some(node) = self.node.links.ended.pop() {
            self.mirror.stats.lost_links += 1;
            self.mirror.titles.unclaim_all_of(node, self.mirror.tick);
            self.greetings.doubt_those_to(node);
        }
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Gateway");
        fields.field("id", &self.id()).field("state", &self.state()).finish_non_exhaustive()
    }
}
