//! How nodes find and prove themselves to each other.
//!
//! Gateways dial workers, and a younger worker an older. The caller pins the key that the directory
//! lists, and shows a ticket that only a holder of the mesh's secret can seal.

use std::time::Duration;

use super::Links;
use super::link::{Link, MAX_QUEUED_BYTES, Session, Wire};
use crate::connection::{ConnectionConfig, PublicKey, Ticket};
use crate::mesh::membership::roster::Roster;
use crate::mesh::messages::MAX_FRAME_BYTES;
use crate::mesh::{MeshConfig, NodeId};
use crate::service::{
    Admission, ClientConfig, ClientId, Event, NetworkService, ServerConfig, State, TicketPolicy,
};
use crate::time::Instant;

const REDIAL_AFTER: Duration = Duration::from_millis(250);
const TICKET_LIFE_S: u64 = 300;
const MAX_NODES: usize = 4096;
/// A busy node answers late, which looks like a full link. But frames cannot be thinned out, so
/// sending slower would only leave them ever further behind.
const LEAST_BITS_PER_SECOND: u64 = 100_000_000;

pub(super) fn connection_config(config: &MeshConfig) -> ConnectionConfig {
    ConnectionConfig {
        max_message_bytes: MAX_FRAME_BYTES,
        reliable_queue_bytes: MAX_QUEUED_BYTES,
        unreliable_queue_bytes: 8 << 20,
        connect_timeout: Duration::from_secs(2),
        timeout: config.lease,
        initial_bits_per_second: LEAST_BITS_PER_SECOND,
        min_bits_per_second: LEAST_BITS_PER_SECOND,
        max_bits_per_second: 10_000_000_000,
        ..ConnectionConfig::default()
    }
}

pub(in crate::mesh) fn server_config(
    config: &MeshConfig,
    unix_time_at_origin: Duration,
) -> ServerConfig {
    ServerConfig {
        connection: connection_config(config),
        tick_rate: config.tick_rate,
        max_clients: MAX_NODES,
        rate_limit: None,
        tickets: Some(TicketPolicy::new([config.key.tickets.clone()], unix_time_at_origin)),
        admission: Admission::Manual,
        ..ServerConfig::default()
    }
}

impl Links {
    /// Makes the peers those of the roster. Nothing that a dead one has sent is read from now on.
    pub(in crate::mesh) fn follow(&mut self, own: NodeId, roster: &Roster) {
        while let Some(&dead) = self.peers.keys().find(|node| !roster.members.contains_key(node)) {
            self.reset(dead);
            self.peers.remove(&dead);
        }
        let others = roster.members.iter().filter(|(node, _)| **node != own);
        for (&node, member) in
            others.filter(|(_, member)| self.listener.is_some() || member.value.door.is_some())
        {
            let wire = Wire::None { dial_at: self.now };
            self.peers.entry(node).or_insert_with(|| Link {
                door: member.value.door.clone(),
                wire,
                session: None,
            });
        }
    }

    /// Ends every connection.
    pub(in crate::mesh) fn clear(&mut self) {
        while let Some(&node) = self.peers.keys().next() {
            self.reset(node);
            self.peers.remove(&node);
        }
    }

    /// Ends a connection, and drops what has come over it. The next one starts from nothing.
    pub(in crate::mesh) fn reset(&mut self, node: NodeId) {
        let Some(link) = self.peers.get_mut(&node) else { return };
        let wire =
            std::mem::replace(&mut link.wire, Wire::None { dial_at: self.now + REDIAL_AFTER });
        if let (Wire::Accepted(client), Some(listener)) = (wire, &mut self.listener) {
            self.callers.remove(&client);
            listener.kick(client, "the link starts afresh").ok();
        }
        if link.session.take().is_some() {
            tracing::info!(%node, "a link has ended");
            self.ended.push(node);
        }
    }

    pub(in crate::mesh) fn receive(
        &mut self,
        now: Instant,
        own: Option<NodeId>,
        roster: &Roster,
        unix_time: Duration,
    ) {
        self.now = now;
        self.listen(own, roster);
        let mut next = self.first();
        while let Some(node) = next {
            if let Some(own) = own.filter(|&own| self.listener.is_none() || node < own) {
                self.dial_if_due(own, node, unix_time);
                self.hear_dialed(node);
            }
            next = self.after(node);
        }
    }

    fn dial_if_due(&mut self, own: NodeId, node: NodeId, unix_time: Duration) {
        let Some(Link { door: Some(door), wire, .. }) = self.peers.get_mut(&node) else { return };
        if !matches!(wire, Wire::None { dial_at } if *dial_at <= self.now) {
            return;
        }
        let ticket = Ticket::new(own.get().into(), unix_time.as_secs() + TICKET_LIFE_S);
        let config = ClientConfig {
            connection: self.connection.clone(),
            pinned_key: Some(PublicKey::from_bytes(door.public_key)),
            ticket: ticket
                .with_user_data(node.get().to_le_bytes())
                .seal(&self.key.tickets, self.entropy.seed()),
            ..ClientConfig::default()
        };
        let mut service = Box::new(NetworkService::new(self.protocol.clone(), self.entropy.seed()));
        let transport = (self.dial)(&door.address).map_err(|error| error.to_string());
        *wire = match transport
            .and_then(|made| service.start_client(made, config).map_err(|error| error.to_string()))
        {
            Ok(()) => Wire::Dialed(service),
            Err(error) => {
                tracing::warn!(%node, address = door.address, error, "a worker cannot be dialled");
                Wire::None { dial_at: self.now + REDIAL_AFTER }
            }
        };
    }

    fn hear_dialed(&mut self, node: NodeId) {
        let Some(Link { wire: Wire::Dialed(service), session, .. }) = self.peers.get_mut(&node)
        else {
            return;
        };
        service.receive(self.now);
        let mut is_sound = true;
        while let Some(event) = service.poll(&mut ()) {
            match (event, &mut *session) {
                (Event::Connected(_), _) => *session = Some(Session::default()),
                (Event::Message(message), Some(session)) if is_sound => {
                    is_sound = session.hear(&message, self.now, &mut self.spares)
                }
                (Event::ConnectFailed(reason), _) => {
                    tracing::warn!(%node, %reason, "a worker did not let this node in")
                }
                _ => {}
            }
        }
        if !is_sound || service.state() == State::Stopped {
            self.reset(node);
        }
    }

    fn listen(&mut self, own: Option<NodeId>, roster: &Roster) {
        self.listener.iter_mut().for_each(|listener| listener.receive(self.now));
        while let Some(event) = self.listener.as_mut().and_then(|listener| listener.poll(&mut ())) {
            let broken = match event {
                Event::JoinRequested(client) => {
                    self.knocking.push(client);
                    continue;
                }
                Event::ClientConnected(client) => {
                    self.welcome(client, own);
                    continue;
                }
                Event::ClientDisconnected(client, _) => client,
                Event::Message(message) => {
                    let Some(client) = message.sender().client() else { continue };
                    let link = self.callers.get(&client).and_then(|node| self.peers.get_mut(node));
                    let session = link.and_then(|link| link.session.as_mut());
                    if session
                        .is_none_or(|session| session.hear(&message, self.now, &mut self.spares))
                    {
                        continue;
                    }
                    client
                }
                _ => continue,
            };
            if let Some(&node) = self.callers.get(&broken) {
                self.reset(node);
            }
        }
        let Some((listener, own)) = self.listener.as_mut().zip(own) else {
            return self.knocking.clear();
        };
        // One that this node has not yet read of in the directory waits until it has.
        self.knocking.retain(|&client| {
            match caller(listener, client, own).filter(|&node| !roster.is_dead(node)) {
                Some(node) if self.peers.contains_key(&node) => listener.accept(client).ok(),
                Some(_) => return true,
                None => listener.reject(client, "not a member of this mesh").ok(),
            };
            false
        });
    }

    fn welcome(&mut self, client: ClientId, own: Option<NodeId>) {
        let Some(listener) = &mut self.listener else { return };
        let node = own.and_then(|own| caller(listener, client, own));
        let Some(node) = node.filter(|node| self.peers.contains_key(node)) else {
            listener.kick(client, "not a member of this mesh").ok();
            return;
        };
        self.reset(node);
        self.callers.insert(client, node);
        if let Some(link) = self.peers.get_mut(&node) {
            (link.wire, link.session) = (Wire::Accepted(client), Some(Session::default()));
        }
    }
}

/// The node that a ticket for this worker names.
fn caller(listener: &NetworkService, client: ClientId, own: NodeId) -> Option<NodeId> {
    let ticket = listener.client_info(client)?.ticket.as_ref()?;
    (ticket.user_data == own.get().to_le_bytes())
        .then_some(NodeId::new(ticket.account.try_into().ok()?))
}
