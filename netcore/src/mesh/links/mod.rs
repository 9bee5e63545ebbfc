//! A node's connections to the others.

mod connect;
mod link;

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::time::Duration;

pub(super) use connect::server_config;
pub(super) use link::{Item, Link, Session};
use link::{Spares, Wire};

use super::config::Dial;
use super::framing::Pen;
use super::messages::{FRAME, NOTE, Note, ORDERED};
use super::{MeshConfig, MeshError, MeshKey, NodeId};
use crate::connection::{Channel, ConnectionConfig, Entropy};
use crate::service::{ClientId, MessageType, Network, NetworkService, Party, Protocol, SendError};
use crate::time::{Instant, Tick};
use crate::wire::Encode;

pub(super) struct Links {
    /// A worker's own end.
    pub(super) listener: Option<NetworkService>,
    pub(super) peers: BTreeMap<NodeId, Link>,
    /// The peers whose connections have ended, until the node has taken note.
    pub(super) ended: Vec<NodeId>,
    /// The listener's clients.
    callers: BTreeMap<ClientId, NodeId>,
    knocking: Vec<ClientId>,
    protocol: Protocol,
    connection: ConnectionConfig,
    key: MeshKey,
    dial: Box<Dial>,
    entropy: Entropy,
    spares: Spares,
    pen: Pen,
    now: Instant,
}

impl Links {
    pub(super) fn new(
        config: &MeshConfig,
        dial: Box<Dial>,
        entropy: Entropy,
    ) -> Result<Self, MeshError> {
        // With the game's messages, so that nodes that would misread each other's calls never connect.
        let mut protocol = config.protocol.clone();
        protocol.add_type(FRAME)?.add_type(NOTE)?;
        config.registry.add_to(&mut protocol)?;
        Ok(Self {
            listener: None,
            peers: BTreeMap::new(),
            ended: Vec::new(),
            callers: BTreeMap::new(),
            knocking: Vec::new(),
            protocol,
            connection: connect::connection_config(config),
            key: config.key.clone(),
            dial,
            entropy,
            spares: Spares::default(),
            pen: Pen::default(),
            now: Instant::ZERO,
        })
    }

    pub(super) fn new_listener(&mut self) -> &mut NetworkService {
        self.listener.insert(NetworkService::new(self.protocol.clone(), self.entropy.seed()))
    }

    /// With [`after`](Self::after), goes through the peers without borrowing them.
    pub(super) fn first(&self) -> Option<NodeId> {
        self.peers.keys().next().copied()
    }

    pub(super) fn after(&self, node: NodeId) -> Option<NodeId> {
        self.peers.range((Excluded(node), Unbounded)).next().map(|(&next, _)| next)
    }

    pub(super) fn session(&self, node: NodeId) -> Option<&Session> {
        self.peers.get(&node)?.session.as_ref()
    }

    pub(super) fn session_mut(&mut self, node: NodeId) -> Option<&mut Session> {
        self.peers.get_mut(&node)?.session.as_mut()
    }

    /// Whether a frame of the worker's has come within this time.
    pub(super) fn has_heard(&self, node: NodeId, within: Duration) -> bool {
        let newest = self.session(node).and_then(|session| session.newest);
        newest.is_some_and(|(_, at)| self.now - at <= within)
    }

    /// Whether a worker that has kept in step has yet to send its frame of `tick`.
    pub(super) fn awaits(&mut self, tick: Tick, gives_up: bool) -> bool {
        let mut awaits = false;
        for session in self.peers.values_mut().filter_map(|link| link.session.as_mut()) {
            let behind_ticks = session.newest.map_or(i32::MAX, |(newest, _)| tick.since(newest));
            session.is_in_step |= behind_ticks <= 1;
            awaits |= session.is_in_step && behind_ticks > 0;
            session.is_in_step &= behind_ticks <= 0 || !gives_up;
        }
        awaits
    }

    /// A peer's next message, unless it is a frame of a tick after `through`. Without a tick, the
    /// next of those that wait for nothing.
    pub(super) fn take(&mut self, node: NodeId, through: Option<Tick>) -> Option<Item> {
        let session = self.session_mut(node)?;
        match through {
            Some(through) => {
                session.ordered.pop_if(|item| item.tick.is_none_or(|tick| !tick.is_after(through)))
            }
            None => session.urgent.pop_if(|_| true),
        }
    }

    pub(super) fn recycle(&mut self, item: Item) {
        self.spares.keep(item);
    }

    pub(super) fn longest_round_trip(&self) -> Duration {
        let round_trip = |link: &Link| match &link.wire {
            Wire::Dialed(service) => service.stats(Party::Server).map(|stats| stats.round_trip),
            _ => None,
        };
        self.peers
            .values()
            .filter(|link| link.session.is_some())
            .filter_map(round_trip)
            .max()
            .unwrap_or_default()
    }

    /// Sends a frame or a note. A reliable one that cannot be queued ends the connection.
    pub(super) fn send(
        &mut self,
        node: NodeId,
        (kind, channel): (MessageType, Channel),
        message: &impl Encode,
    ) -> Result<(), MeshError> {
        let link = self
            .peers
            .get_mut(&node)
            .filter(|link| link.session.as_ref().is_some_and(|session| session.is_primed));
        let (network, party): (&mut Network, Party) =
            match (link.map(|link| &mut link.wire), &mut self.listener) {
                (Some(Wire::Dialed(service)), _) => (service, Party::Server),
                (Some(&mut Wire::Accepted(client)), Some(listener)) => (listener, client.into()),
                _ => return Err(MeshError::Unreachable(node)),
            };
        match network.send_on(channel, party.into(), &kind.with_bytes(self.pen.encode(message))) {
            Ok(()) => return Ok(()),
            Err(error @ SendError::TooLarge { .. }) if !channel.is_reliable() => {
                return Err(error.into());
            }
            Err(_) if !channel.is_reliable() => {}
            Err(error) => {
                tracing::warn!(%node, %error, "a link cannot carry what it must");
                self.reset(node);
            }
        }
        Err(MeshError::Unreachable(node))
    }

    /// Sends a note in order with the frames.
    pub(super) fn note(&mut self, node: NodeId, note: &Note<'_>) -> Result<(), MeshError> {
        self.send(node, (NOTE, ORDERED), note)
    }

    pub(super) fn flush(&mut self, now: Instant) {
        self.listener.iter_mut().for_each(|listener| listener.flush(now));
        for link in self.peers.values_mut() {
            if let Wire::Dialed(service) = &mut link.wire {
                service.flush(now);
            }
        }
    }
}
