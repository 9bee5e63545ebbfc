//! Calls, proposals and input, which follow an entity to its authority.

use super::Worker;
use crate::mesh::messages::{Letter, Note, Record, Request, Stamp};
use crate::mesh::{MeshError, MeshEvent, NodeId};
use crate::replication::server::Proposal;
use crate::replication::server::meshed::Origin;
use crate::replication::{ComponentId, EntityId, OwnerWrite, Payload, ReplicationError};
use crate::service::{MessageId, Sendable, Side};
use crate::time::Tick;

/// With this much unpolled, further calls and proposals are dropped.
const MAX_QUEUED_BYTES: usize = 16 << 20;

/// Calls.
impl Worker {
    /// Calls on an entity's authority, be that this worker or a ghost's, as with damage from a shot.
    ///
    /// It arrives at most once, as a [`MeshEvent::Call`], and follows the entity through handovers.
    /// `T` must be in the mesh's protocol, and able to travel to a server.
    pub fn call<T: Sendable>(&mut self, entity: EntityId, message: &T) -> Result<(), MeshError> {
        let payload = self.encode_payload(message, Side::Server)?;
        self.pass_on(entity, Request::Call(None, Letter::of(&payload)))
    }

    /// Tells the owner that its write was not taken, so that it goes back to the server's value.
    pub fn refuse(&mut self, write: &OwnerWrite) {
        let (client, entity, component) =
            (write.client, write.entity, write.component().map(|id| id.0));
        // A client that has gone goes without.
        self.tell_client(client, &Record::Refused { client, entity, component }).ok();
    }

    pub(super) fn encode_payload<T: Sendable>(
        &mut self,
        message: &T,
        to: Side,
    ) -> Result<Payload, MeshError> {
        self.network().check_sendable(&message.message_type(), to)?;
        Ok(Payload::encode(message, &mut self.outbox.components)?)
    }

    /// Sends a request of this worker's own to the authority that it knows of.
    fn pass_on(&mut self, entity: EntityId, request: Request<'_>) -> Result<(), MeshError> {
        if self.mirror.world.is_own(entity) {
            return self.deliver(entity, request, self.mirror.tick);
        }
        let title = self.mirror.title(entity).ok_or(ReplicationError::NoEntity(entity))?;
        self.node
            .links
            .note(title.authority, &Note::Addressed { stamp: title.stamp, hops: 0, request })
    }

    /// Takes a note. `stepped` is the latest tick that was stepped, if that is not the latest begun.
    pub(super) fn take_note(&mut self, from: NodeId, note: Note<'_>, stepped: Option<Tick>) {
        match note {
            Note::Addressed { stamp, hops, request } => {
                let outcome =
                    self.take_request(stamp, hops, request, stepped.unwrap_or(self.mirror.tick));
                self.mirror.stats.dropped_messages += u64::from(outcome.is_err());
            }
            Note::Joined { client, ticket, join_data } => {
                self.add_client(from, client, ticket, join_data)
            }
            Note::Greet(client) => {
                self.node
                    .links
                    .session_mut(from)
                    .into_iter()
                    .for_each(|session| session.greetings += 1);
                self.mirror.events.push_back(MeshEvent::Greet(client));
            }
            Note::Watch(regions)
                if self.node.links.peers.get(&from).is_some_and(|link| !link.is_worker()) =>
            {
                self.take_watch(from, regions)
            }
            Note::Watch(_) => {}
            Note::Left(client) => self.note_left(client),
        }
    }

    fn take_request(
        &mut self,
        stamp: Stamp,
        hops: u8,
        request: Request<'_>,
        stepped: Tick,
    ) -> Result<(), MeshError> {
        let title =
            self.mirror.titles.last_known(stamp.entity, self.mirror.world.handle_of(stamp.entity));
        match title.copied() {
            Some(title) if title.is_own && title.stamp == stamp => {
                self.deliver(stamp.entity, request, stepped)
            }
            Some(title) if !title.is_own && title.held_epoch == Some(stamp.epoch) => {
                MeshError::unless(hops < self.config.max_hops, "it has run out of hops")?;
                self.mirror.stats.forwarded_messages += 1;
                // Behind the handover, on its channel.
                let note = Note::Addressed { stamp: title.stamp, hops: hops + 1, request };
                self.node.links.note(title.authority, &note)
            }
            _ => {
                self.mirror.stats.stale_messages += 1;
                Ok(())
            }
        }
    }

    fn deliver(
        &mut self,
        entity: EntityId,
        request: Request<'_>,
        stepped: Tick,
    ) -> Result<(), MeshError> {
        self.own_handle(entity)?;
        let propose =
            |client, content| MeshEvent::OwnerWrite(OwnerWrite { client, entity, content });
        let event = match request {
            Request::Input(spell, packet) => {
                self.prediction.take_input(entity, spell, packet, stepped);
                return Ok(());
            }
            Request::Release(spell) => {
                if self.prediction.steering(entity).is_some_and(|steering| steering.spell == spell)
                {
                    self.prediction.release(entity);
                }
                return Ok(());
            }
            Request::Call(client, Letter { id, bytes }) => MeshEvent::Call {
                client,
                entity,
                payload: Payload::new(MessageId::from_wire(id), bytes),
            },
            Request::Propose(client, Letter { id, bytes }) => {
                propose(client, Proposal::Component(ComponentId(id), bytes.into()))
            }
            Request::ProposePose(client, place) => {
                propose(client, Proposal::Pose(place.pose(Origin::default())))
            }
        };
        if self.term.queued_request_bytes >= MAX_QUEUED_BYTES {
            return Err(MeshError::Full("16 MiB of calls wait to be polled"));
        }
        self.term.queued_request_bytes +=
            Request::of(&event).map_or(0, |(_, request)| size_bytes(&request));
        self.mirror.events.push_back(event);
        Ok(())
    }

    /// An event for the game, unless it is a request whose entity has moved on since it was queued.
    pub(super) fn if_still_due(&mut self, event: MeshEvent) -> Option<MeshEvent> {
        let Some((entity, request)) = Request::of(&event) else { return Some(event) };
        self.term.queued_request_bytes -= size_bytes(&request);
        if !self.mirror.world.is_own(entity) {
            self.mirror.stats.dropped_messages += u64::from(self.pass_on(entity, request).is_err());
            return None;
        }
        match event {
            MeshEvent::OwnerWrite(write)
                if self.mirror.world.owner(entity) != Some(write.client) =>
            {
                self.refuse(&write);
                None
            }
            event => Some(event),
        }
    }
}

fn size_bytes(request: &Request<'_>) -> usize {
    let (Request::Call(_, letter) | Request::Propose(_, letter)) = request else {
        return size_of::<MeshEvent>();
    };
    size_of::<MeshEvent>() + letter.bytes.len()
}
