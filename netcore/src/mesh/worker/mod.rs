//! A server process that simulates the entities of the regions that it holds.

mod arrivals;
mod cabins;
mod clients;
mod departures;
mod duties;
mod entities;
mod publish;
mod requests;
mod survey;
mod watchers;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use arrivals::Arrivals;
use clients::Visitor;
use duties::Drain;
use publish::Outbox;
use survey::{Survey, Tenure};

use super::durability::ledger::Ledger;
use super::durability::recovery::Recovery;
use super::durability::saver::Saver;
use super::framing::Pen;
use super::membership::News;
use super::mirror::Mirror;
use super::node::{Fault, Node, Word};
use super::steward::Steward;
use super::{
    MeshConfig, MeshError, MeshEvent, MeshStats, NodeId, NodeSetup, NodeState, PrivateData,
    RegionId,
};
use crate::prediction::PredictionServer;
use crate::replication::EntityId;
use crate::replication::server::Source;
use crate::service::ClientId;
use crate::time::{Instant, Tick};
use crate::transport::Transport;

/// With so many events unpolled, no tick begins.
const MAX_EVENTS: usize = 4 << 20;

/// Simulates part of a world, with read-only ghosts of what is near.
///
/// In each frame call [`receive`](Self::receive), then for each [`next_tick`](Self::next_tick) the
/// game's step and [`send`](Self::send), and then [`flush`](Self::flush). A frame should come every
/// few milliseconds, since input and handovers wait for it. The [module's page](super) has an example.
pub struct Worker {
    config: MeshConfig,
    node: Node,
    mirror: Mirror,
    prediction: PredictionServer,
    /// What begins again when it joins again.
    term: Term,
    outbox: Outbox,
    pen: Pen,
    load: Option<f32>,
    drain: Drain,
}

#[derive(Default)]
struct Term {
    has_begun: bool,
    /// While it drains: since when each tick has begun without an entity of its own.
    empty_since: Option<Tick>,
    /// The tick that has begun, and is not sent yet.
    open_tick: Option<Tick>,
    /// By handle.
    tenures: Vec<Tenure>,
    survey: Survey,
    populated: BTreeSet<RegionId>,
    /// Those handed over in the last tick.
    departed: Vec<usize>,
    arrivals: Arrivals,
    watchers: Vec<watchers::Watcher>,
    visitors: BTreeMap<ClientId, Visitor>,
    queued_request_bytes: usize,
    ledger: Ledger,
    saver: Saver,
    recovery: Recovery,
    steward: Steward,
}

/// Running.
impl Worker {
    /// A worker that listens for other nodes on `transport`, which they reach by dialling `address`.
    pub fn new(
        config: MeshConfig,
        setup: NodeSetup,
        transport: impl Transport,
        address: &str,
    ) -> Result<Self, MeshError> {
        Ok(Self {
            node: Node::new(&config, setup, Some((Box::new(transport), address)))?,
            mirror: Mirror::new(&config)?,
            prediction: PredictionServer::new(&config.registry, config.input.clone())?,
            term: Term::default(),
            outbox: Outbox::default(),
            pen: Pen::default(),
            load: None,
            drain: Drain::No,
            config,
        })
    }

    /// Reads what the directory and the other nodes have sent, and keeps the lease.
    pub fn receive(&mut self, now: Instant) {
        if self.node.clock.tick().is_none() {
            self.show_tick(self.node.clock.at(now));
        }
        match self.node.receive(now) {
            Some(News::Roster) => self.follow_roster(),
            Some(News::Expelled) => self.start_afresh(),
            None => {}
        }
        self.note_ended_links();
        self.do_duties();
        if self.term.has_begun && self.is_acting() {
            self.take_words(None);
        }
    }

    /// Begins the next tick, if it was due at the latest `receive` and the lease is sure to hold.
    ///
    /// The tick waits for the other workers' previous one. [`poll`](Self::poll) before stepping.
    pub fn next_tick(&mut self) -> Option<Tick> {
        let own =
            self.id().filter(|_| self.is_acting() && self.mirror.events.len() < MAX_EVENTS)?;
        let due = self.node.begin_tick(1, self.config.patience)?;
        if !std::mem::replace(&mut self.term.has_begun, true) {
            self.mirror.world.join_mesh(own.get());
        }
        self.show_tick(due);
        self.mirror.begin_tick(due.tick);
        for handle in self.term.departed.drain(..) {
            self.mirror.world.set_source(handle, Source::Ghost);
        }
        self.follow_plan(own);
        self.take_words(Some(due.tick - 1));
        self.note_ended_links();
        self.revive(own);
        self.mirror.link_children();
        self.doubt_clients();
        let is_empty = self.drain != Drain::No && self.own_entities().next().is_none();
        self.term.empty_since = is_empty.then(|| self.term.empty_since.unwrap_or(due.tick));
        self.term.open_tick = Some(due.tick);
        Some(due.tick)
    }

    /// The next event. Call it until it returns `None`, at the start of each tick.
    pub fn poll(&mut self) -> Option<MeshEvent> {
        while let Some(event) = self.mirror.events.pop_front() {
            if let Some(event) = self.if_still_due(event) {
                return Some(event);
            }
        }
        None
    }

    /// Ends the tick: tells the other nodes of it, hands over what has left, and saves if it is time.
    ///
    /// `save` is asked for the private data of each entity that is handed over or saved. A chunk
    /// that [`PrivateData::put`] refuses is left out, and the entity goes without it.
    pub fn send(&mut self, mut save: impl FnMut(EntityId, &mut PrivateData)) {
        let Some((tick, own)) = self.term.open_tick.take().zip(self.id()) else { return };
        self.board_cabins();
        self.prediction.end_mesh_tick(tick, &self.mirror.world);
        self.mirror.world.cut_for_mesh(tick);
        self.survey(own);
        self.publish();
        self.hand_over(own, &mut save);
        self.mirror.world.end_mesh_tick();
        self.send_frames();
        self.save_if_due(own, &mut save);
        self.term.arrivals.clear();
    }

    /// Sends what is queued. Call it every frame.
    pub fn flush(&mut self, now: Instant) {
        self.node.links.flush(now);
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

    fn is_acting(&self) -> bool {
        self.node.membership.active_id().is_some() && self.drain != Drain::Saving
    }

    /// Makes a tick that of the [`network`](Self::network).
    fn show_tick(&mut self, due: super::clock::Due) {
        if let Some(listener) = &mut self.node.links.listener {
            listener.begin_tick(self.config.tick_rate, due.tick, due.since);
        }
    }

    fn take_words(&mut self, through: Option<Tick>) {
        let mut peer = self.node.links.first();
        while let Some((from, item)) = self.node.next_item(&mut peer, through) {
            let outcome: Result<(), Fault> = self.node.read(&item).and_then(|word| match word {
                Word::Frame(frame) if through.is_some() => self.take_frame(from, &frame),
                Word::Frame(_) => Err(MeshError::Invalid("a frame must be reliable").into()),
                Word::Note(note) => {
                    self.take_note(from, note, through);
                    Ok(())
                }
            });
            self.node.finish_item((from, item), outcome);
        }
    }

    fn note_ended_links(&mut self) {
        while let Some(node) = self.node.links.ended.pop() {
            self.mirror.stats.lost_links += 1;
            self.mirror.titles.unclaim_all_of(node, self.mirror.tick);
            self.doubt_clients_of(node);
            self.term.watchers.retain(|watcher| watcher.gateway != node);
        }
    }

    fn start_afresh(&mut self) {
        tracing::warn!("the worker's lease has ended");
        let stats = self.mirror.stats;
        self.mirror = Mirror::new(&self.config).expect("the same settings made one before");
        self.mirror.stats = stats;
        self.mirror.events.push_back(MeshEvent::Expelled);
        self.prediction.forget_all();
        (self.term, self.outbox) = (Term::default(), Outbox::default());
        if self.drain != Drain::No {
            self.node.membership.leave(NodeState::Left);
        }
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Worker");
        fields.field("id", &self.id()).field("state", &self.state()).finish_non_exhaustive()
    }
}
