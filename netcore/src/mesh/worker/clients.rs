//! The gateways' clients, as a worker knows and addresses them.

use super::Worker;
use crate::connection::Ticket;
use crate::mesh::messages::{Letter, OpenTicket, Record};
use crate::mesh::mirror::Mirror;
use crate::mesh::{MeshError, MeshEvent, NodeId, RemoteClient};
use crate::replication::{EntityId, ReplicationError, ServerEvent};
use crate::service::{ClientId, Sendable, Side};

/// What one tick may hold of events and messages, for one gateway or for all.
const MAX_TICK_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub(super) struct Visitor {
    /// An entity may arrive before its owner's gateway has spoken.
    info: Option<RemoteClient>,
    /// For how many ticks no gateway has vouched for it.
    doubted_ticks: Option<i32>,
}

/// Clients.
impl Worker {
    /// The clients of all gateways.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.term
            .visitors
            .iter()
            .filter(|(_, visitor)| visitor.info.is_some())
            .map(|(&client, _)| client)
    }

    /// What its gateway has said of a client.
    pub fn client(&self, client: ClientId) -> Option<&RemoteClient> {
        self.term.visitors.get(&client)?.info.as_ref()
    }

    /// Tells the clients that know one of this worker's entities of an event, as
    /// [`ReplicationServer::emit`](crate::replication::ReplicationServer::emit) does.
    pub fn emit<T: Sendable>(&mut self, entity: EntityId, event: &T) -> Result<(), MeshError> {
        let (handle, payload) =
            (self.own_handle(entity)?, self.encode_payload(event, Side::Client)?);
        let own = self.id().ok_or(MeshError::Invalid("no tick has begun"))?;
        let stamp = self.own_title(own, entity, handle).stamp;
        self.tell_gateways(&Record::Event(stamp, Letter::of(&payload)))
    }

    /// Sends a message of up to 64 KiB to a client, with this tick. It is lost if its gateway's link is.
    pub fn send_to_client<T: Sendable>(
        &mut self,
        client: ClientId,
        message: &T,
    ) -> Result<(), MeshError> {
        let payload = self.encode_payload(message, Side::Client)?;
        self.tell_client(client, &Record::Message(Some(client), Letter::of(&payload)))
    }

    /// The same for every client of every gateway.
    pub fn broadcast_to_clients<T: Sendable>(&mut self, message: &T) -> Result<(), MeshError> {
        let payload = self.encode_payload(message, Side::Client)?;
        self.tell_gateways(&Record::Message(None, Letter::of(&payload)))
    }

    fn tell_gateways(&mut self, record: &Record<'_>) -> Result<(), MeshError> {
        check_room(&self.outbox.tail).map(|()| self.tell_all(&[], record))
    }

    pub(super) fn tell_client(
        &mut self,
        client: ClientId,
        record: &Record<'_>,
    ) -> Result<(), MeshError> {
        let gateway = self.client(client).ok_or(ReplicationError::NoClient(client))?.gateway;
        check_room(
            &self.node.links.session(gateway).ok_or(MeshError::Unreachable(gateway))?.records,
        )?;
        self.tell(gateway, record);
        Ok(())
    }

    pub(super) fn add_client(
        &mut self,
        gateway: NodeId,
        client: ClientId,
        ticket: Option<OpenTicket<'_>>,
        join_data: &[u8],
    ) {
        let ticket = ticket.map(|open| {
            Ticket::new(open.account, open.expires_at_unix_s).with_user_data(open.user_data)
        });
        let info = Some(RemoteClient { gateway, ticket, join_data: join_data.to_vec() });
        let known = self.term.visitors.insert(client, Visitor { info, doubted_ticks: None });
        self.mirror.world.add_remote_client(client);
        if known.is_none_or(|known| known.info.is_none()) {
            self.mirror.events.push_back(MeshEvent::ClientJoined(client));
        }
    }

    /// Counts the owner of an entity that has arrived as connected, for the grace period at least.
    pub(super) fn expect_client(&mut self, client: ClientId) {
        self.term.visitors.entry(client).or_insert(Visitor { info: None, doubted_ticks: Some(0) });
        self.mirror.world.add_remote_client(client);
    }

    /// It goes with the others that leave before this tick, in one pass over the entities.
    pub(super) fn note_left(&mut self, client: ClientId) {
        self.term
            .visitors
            .entry(client)
            .and_modify(|visitor| visitor.doubted_ticks = Some(i32::MAX));
    }

    pub(super) fn doubt_clients_of(&mut self, gateway: NodeId) {
        let is_its = |visitor: &&mut Visitor| {
            visitor.info.as_ref().is_some_and(|info| info.gateway == gateway)
        };
        self.term
            .visitors
            .values_mut()
            .filter(is_its)
            .for_each(|visitor| _ = visitor.doubted_ticks.get_or_insert(0));
    }

    /// It counts ticks and not time, so that a worker's own pause costs no client its entities.
    pub(super) fn doubt_clients(&mut self) {
        let grace_ticks = self.node.clock.ticks_in(self.config.client_grace_period);
        let is_overdue = |_: &ClientId, visitor: &mut Visitor| {
            visitor.doubted_ticks = visitor.doubted_ticks.map(|ticks| ticks.saturating_add(1));
            visitor.doubted_ticks > Some(grace_ticks)
        };
        let (clients, visitors): (Vec<_>, Vec<_>) =
            self.term.visitors.extract_if(.., is_overdue).unzip();
        if clients.is_empty() {
            return;
        }
        let Mirror { world, events, .. } = &mut self.mirror;
        world.remove_remote_clients(&clients);
        while let Some(ServerEvent::OwnerLeft { entity, client, outcome }) = world.next_own_event()
        {
            events.push_back(MeshEvent::OwnerLeft { entity, client, outcome });
        }
        for (client, visitor) in clients.into_iter().zip(visitors) {
            self.prediction.remove_client(client);
            events.extend(visitor.info.and(Some(MeshEvent::ClientLeft(client))));
        }
    }
}

fn check_room(run: &[u8]) -> Result<(), MeshError> {
    (run.len() < MAX_TICK_BYTES)
        .then_some(())
        .ok_or(MeshError::Full("a tick has at most 16 MiB of events and messages"))
}
