//! What a gateway tells the workers of its clients.

use super::Gateway;
use crate::connection::Channel;
use crate::mesh::links::Links;
use crate::mesh::messages::{Letter, NOTE, Note, OpenTicket, Request};
use crate::mesh::{MeshError, MeshEvent, Region};
use crate::replication::{EntityId, Payload, ReplicationError, ServerEvent};
use crate::service::{ClientId, Network, Sendable, Side};

/// For the frames of the nodes on the way, beside their round trip.
const INPUT_MARGIN_TICKS: f64 = 0.25;

/// Speaking to workers.
impl Gateway {
    /// Calls on an entity's authority, as [`Worker::call`](crate::mesh::Worker::call) does.
    pub fn call<T: Sendable>(
        &mut self,
        network: &Network,
        entity: EntityId,
        message: &T,
    ) -> Result<(), MeshError> {
        network.check_sendable(&message.message_type(), Side::Server)?;
        let payload = Payload::encode(message, &mut self.buffer)?;
        self.request(entity, Request::Call(None, Letter::of(&payload)))
    }

    /// Keeps a copy of only these regions, which at first are all. It may be called every tick.
    ///
    /// Cover what its clients can see, with a margin. It always has what a client owns, what has no
    /// pose, and what is not merely [nearby](crate::replication::Relevance::Nearby), with their families.
    pub fn watch(&mut self, mut is_wanted: impl FnMut(&Region) -> bool) {
        self.buffer.clear();
        self.buffer.extend(self.config.atlas.regions().chunks(8).map(|regions| {
            (0..)
                .zip(regions)
                .fold(0, |byte, (bit, region)| byte | u8::from(is_wanted(region)) << bit)
        }));
        if self.buffer != self.watched {
            self.watched.clone_from(&self.buffer);
            tell_all(&mut self.node.links, &Note::Watch(&self.watched));
        }
    }

    pub(super) fn request(
        &mut self,
        entity: EntityId,
        request: Request<'_>,
    ) -> Result<(), MeshError> {
        let title = self.mirror.title(entity).ok_or(ReplicationError::NoEntity(entity))?;
        self.node
            .links
            .note(title.authority, &Note::Addressed { stamp: title.stamp, hops: 0, request })
    }

    pub(super) fn add_client(&mut self, client: ClientId, network: &Network) {
        self.clients.insert(client);
        self.greetings.unsent.push_back(client);
        if let Some(note) = introduction(client, network) {
            tell_all(&mut self.node.links, &note);
        }
    }

    pub(super) fn remove_client(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.greetings.unsent.retain(|&other| other != client);
        tell_all(&mut self.node.links, &Note::Left(client));
    }

    pub(super) fn pass_upstream(&mut self, network: &mut Network) {
        self.introduce_clients(network);
        self.send_greetings();
        let Self { prediction, mirror, node, .. } = self;
        // A round trip is enough for the way to one worker, and on to its successor.
        prediction.relay_with_margin(
            node.clock.rate.ticks_in(node.links.longest_round_trip()) + INPUT_MARGIN_TICKS,
        );
        // Each packet repeats the last few frames, so one that is lost is not worth waiting for.
        prediction.take_relayed(|entity, spell, packet| {
            let Some(&title) = mirror.title(entity) else { return };
            let note = Note::Addressed {
                stamp: title.stamp,
                hops: 0,
                request: Request::Input(spell, packet),
            };
            mirror.stats.dropped_messages += u64::from(
                node.links.send(title.authority, (NOTE, Channel::UNRELIABLE), &note).is_err(),
            );
        });
        while let Some(event) = self.mirror.world.poll(network) {
            let event = match event {
                ServerEvent::Call { client, entity, payload }
                    if !self.mirror.world.is_own(entity) =>
                {
                    MeshEvent::Call { client: Some(client), entity, payload }
                }
                ServerEvent::OwnerWrite(write) if !self.mirror.world.is_own(write.entity) => {
                    MeshEvent::OwnerWrite(write)
                }
                local => MeshEvent::Local(local),
            };
            match Request::of(&event) {
                Some((entity, request)) => {
                    self.mirror.stats.dropped_messages +=
                        u64::from(self.request(entity, request).is_err())
                }
                None => self.mirror.events.push_back(event),
            }
        }
    }

    /// Begins each new connection with the regions that it watches, and all the clients.
    fn introduce_clients(&mut self, network: &Network) {
        let links = &mut self.node.links;
        while let Some((&worker, session)) = links.peers.iter_mut().find_map(|(worker, link)| {
            Some((worker, link.session.as_mut().filter(|session| !session.is_primed)?))
        }) {
            session.is_primed = true;
            links.note(worker, &Note::Watch(&self.watched)).ok();
            for note in self.clients.iter().filter_map(|&client| introduction(client, network)) {
                links.note(worker, &note).ok();
            }
        }
    }
}

fn introduction(client: ClientId, network: &Network) -> Option<Note<'_>> {
    let info = network.client_info(client)?;
    let ticket = info.ticket.as_ref().map(|ticket| OpenTicket {
        account: ticket.account,
        expires_at_unix_s: ticket.expires_at_unix_s,
        user_data: &ticket.user_data,
    });
    Some(Note::Joined { client, ticket, join_data: &info.join_data })
}

/// A worker that is out of reach hears of every client when its link begins again.
fn tell_all(links: &mut Links, note: &Note<'_>) {
    let mut next = links.first();
    while let Some(worker) = next {
        links.note(worker, note).ok();
        next = links.after(worker);
    }
}
