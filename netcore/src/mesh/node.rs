//! What workers and gateways have in common: a lease, links to the others, and the clock.

use std::time::Duration;

use super::clock::{Clock, Due};
use super::links::{Item, Links, server_config};
use super::membership::roster::{Door, MAX_ADDRESS_BYTES};
use super::membership::{Membership, News};
use super::messages::{Frame, Note};
use super::mirror::MAX_FRAME_AGE;
use super::{MeshConfig, MeshError, MeshStats, NodeId, NodeSetup};
use crate::connection::Entropy;
use crate::time::{Instant, Tick};
use crate::transport::Transport;
use crate::wire::{self, DecodeError};

pub(super) struct Node {
    pub(super) membership: Membership,
    pub(super) links: Links,
    pub(super) clock: Clock,
    pub(super) now: Instant,
    /// A worker that has sent no frame for this long is taken to be out of reach.
    pub(super) silence: Duration,
    pub(super) late_ticks: u64,
}

pub(super) enum Word<'a> {
    Frame(Frame<'a>),
    Note(Note<'a>),
}

/// Why a link must start afresh.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Malformed(#[from] DecodeError),
    #[error(transparent)]
    Refused(#[from] MeshError),
}

impl Node {
    /// With a transport to listen on, and the address of that, it is a worker.
    pub(super) fn new(
        config: &MeshConfig,
        setup: NodeSetup,
        listening: Option<(Box<dyn Transport>, &str)>,
    ) -> Result<Self, MeshError> {
        config.check()?;
        let mut links = Links::new(config, setup.dial, Entropy::new(setup.seed))?;
        let mut door = None;
        if let Some((transport, address)) = listening {
            MeshError::unless(
                address.len() <= MAX_ADDRESS_BYTES,
                "an address has at most 1024 bytes",
            )?;
            let listener = links.new_listener();
            listener.start_server(transport, server_config(config, setup.unix_time_at_origin))?;
            door = listener
                .public_key()
                .map(|key| Door { address: address.to_owned(), public_key: key.to_bytes() });
        }
        Ok(Self {
            membership: Membership::new(config, setup.directory, door),
            links,
            clock: Clock::new(config.tick_rate, setup.unix_time_at_origin),
            now: Instant::ZERO,
            silence: 2 * config.patience + config.tick_rate.duration_of(2),
            late_ticks: 0,
        })
    }

    pub(super) fn receive(&mut self, now: Instant) -> Option<News> {
        self.now = self.now.max(now);
        let news = self.membership.update(self.now);
        let (own, roster) = (self.membership.id(), &self.membership.roster);
        match own {
            Some(own) if news == Some(News::Roster) => self.links.follow(own, roster),
            Some(_) => {}
            None => self.links.clear(),
        }
        self.links.receive(self.now, own, roster, self.clock.unix_time(self.now));
        news
    }

    /// Begins the next tick once it is due, and the workers' frames of `behind` ticks earlier are in.
    ///
    /// Waiting keeps handovers and ghosts in step. A worker that is later than `patience` is no
    /// longer waited for until it has caught up.
    pub(super) fn begin_tick(&mut self, behind: u32, patience: Duration) -> Option<Due> {
        let due = self.clock.due(self.now)?;
        // After a stall the tick that is due moves on with the time, and so is never late.
        let gives_up = self.now - due.since >= patience || !self.clock.is_next(due);
        if self.links.awaits(due.tick - behind, gives_up) {
            self.late_ticks += u64::from(gives_up);
            gives_up.then_some(())?;
        }
        self.clock.begin(due);
        Some(due)
    }

    /// The next message of this peer or a later one: see [`Links::take`].
    pub(super) fn next_item(
        &mut self,
        peer: &mut Option<NodeId>,
        through: Option<Tick>,
    ) -> Option<(NodeId, Item)> {
        loop {
            let node = (*peer)?;
            match self.links.take(node, through) {
                Some(item) => return Some((node, item)),
                None => *peer = self.links.after(node),
            }
        }
    }

    pub(super) fn read<'a>(&self, item: &'a Item) -> Result<Word<'a>, Fault> {
        let Some(tick) = item.tick else { return Ok(Word::Note(wire::decode(&item.bytes)?)) };
        let age_ticks = self.clock.at(self.now).tick.since(tick);
        MeshError::unless(
            age_ticks <= self.clock.ticks_in(MAX_FRAME_AGE),
            "a frame has waited too long",
        )?;
        Ok(Word::Frame(wire::decode(&item.bytes)?))
    }

    pub(super) fn finish_item(&mut self, (node, item): (NodeId, Item), outcome: Result<(), Fault>) {
        self.links.recycle(item);
        if let Err(fault) = outcome {
            tracing::warn!(%node, %fault, "a link starts afresh");
            self.links.reset(node);
        }
    }

    /// Whether the worker's frames are coming in.
    pub(super) fn hears(&self, worker: NodeId) -> bool {
        self.links.has_heard(worker, self.silence)
    }

    /// Adds its own counts to a worker's or a gateway's.
    pub(super) fn complete(&self, stats: MeshStats) -> MeshStats {
        let directory_failures = self.membership.desk.failures;
        MeshStats { late_ticks: self.late_ticks, directory_failures, ..stats }
    }
}
