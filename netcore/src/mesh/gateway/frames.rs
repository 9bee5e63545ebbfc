//! Applies the workers' frames to a gateway's copy.

use super::Gateway;
use crate::mesh::framing::records;
use crate::mesh::messages::{Frame, Letter, Record, Request, State};
use crate::mesh::node::Fault;
use crate::mesh::{MeshError, NodeId};
use crate::replication::server::meshed::Relayed;
use crate::replication::server::{Proposal, Source};
use crate::replication::{ComponentId, EntityId, OwnerWrite, Pose};
use crate::service::{MessageId, Network, RawMessage, Recipient, SendError, Sendable};
use crate::time::Tick;

impl Gateway {
    pub(super) fn take_frame(
        &mut self,
        from: NodeId,
        frame: &Frame<'_>,
        network: &mut Network,
    ) -> Result<(), Fault> {
        self.note_greeted(from, frame.marks.received);
        for record in records(frame.records) {
            match record?.0 {
                Record::Changed(state) => {
                    if let Some(handle) = self.mirror.take_change(&state) {
                        self.take_state(handle, &state, frame.tick);
                    }
                }
                Record::Whole(whole) => {
                    let entity = whole.state.stamp.entity;
                    let is_new = !self.mirror.world.is_spawned(entity);
                    let Some(handle) =
                        self.mirror.take_whole((from, Source::Relayed), &whole, |_| true)?
                    else {
                        continue;
                    };
                    if is_new
                        && self.mirror.world.whereabouts(handle).1.is_some()
                        && whole.state.stretch.is_none()
                    {
                        self.mirror.drop_copy(handle);
                        return Err(
                            MeshError::Invalid("an entity with a pose needs a segment").into()
                        );
                    }
                    if is_new {
                        self.relayed.resize(self.mirror.world.handles(), Relayed::default());
                        self.relayed[handle] = Relayed::default();
                    }
                    if let Some(local_id) = whole.local_id.filter(|_| is_new) {
                        self.prediction.adopt_spawn(entity, local_id, &mut self.mirror.world);
                    }
                    self.take_state(handle, &whole.state, frame.tick);
                }
                Record::Gone(stamp) => self.mirror.take_gone(from, stamp),
                Record::Passed(stamp) => self.mirror.take_passed(stamp),
                Record::Event(stamp, letter) => {
                    let event = self.mirror.current_copy(stamp).and(open(letter, network));
                    let failed = event.is_some_and(|event| {
                        self.mirror.world.emit(network, stamp.entity, &event).is_err()
                    });
                    self.mirror.stats.dropped_messages += u64::from(failed);
                }
                Record::Message(client, letter) => {
                    self.deliver(client.map_or(Recipient::AllClients, Into::into), letter, network)
                }
                Record::Refused { client, entity, component } => {
                    let of_component =
                        |id| Proposal::Component(ComponentId(id), Default::default());
                    let content = component.map_or(Proposal::Pose(Pose::default()), of_component);
                    self.mirror.world.refuse(network, &OwnerWrite { client, entity, content });
                }
                Record::Handover { .. } => {
                    return Err(MeshError::Invalid("a gateway has no authority").into());
                }
            }
        }
        Ok(())
    }

    /// Takes in a copy's motion, and who controls it.
    fn take_state(&mut self, handle: usize, state: &State<'_>, tick: Tick) {
        if let Some(stretch) = &state.stretch {
            let origin = self.mirror.origin(handle, state.region);
            self.mirror.world.hear_stretch(
                (handle, &mut self.relayed[handle]),
                stretch,
                (tick, origin),
            );
        }
        let entity = state.stamp.entity;
        let steering =
            state.steering.filter(|steering| self.clients.contains(&steering.spell.client));
        // A later spell that died with its worker must not shut out one that was recovered.
        let is_dead = |&other: &EntityId| {
            self.mirror
                .title(other)
                .is_some_and(|title| self.node.membership.roster.is_dead(title.authority))
        };
        if let Some(dead) = steering
            .and_then(|steering| self.prediction.controlled(steering.spell.client))
            .filter(is_dead)
        {
            self.prediction.release(dead);
        }
        match steering {
            Some(steering) if self.prediction.steer(entity, steering) => {}
            // It comes again in each tick until the worker has heard.
            Some(steering) => drop(self.request(entity, Request::Release(steering.spell))),
            None => self.prediction.release(entity),
        }
    }

    fn deliver(&mut self, to: Recipient, letter: Letter<'_>, network: &mut Network) {
        let Some(message) = open(letter, network) else {
            return self.mirror.stats.dropped_messages += 1;
        };
        let channel = message.message_type().channel;
        match (network.send_on(channel, to, &message), to) {
            (Ok(()) | Err(SendError::NotConnected(_)), _) => {}
            // The worker cannot be told, and the client would be wrong for ever.
            (Err(error), Recipient::Client(client)) if channel.is_reliable() => {
                _ = network.kick(client, &error.to_string())
            }
            (Err(_), _) => self.mirror.stats.dropped_messages += 1,
        }
    }
}

fn open<'a>(letter: Letter<'a>, network: &Network) -> Option<RawMessage<'a>> {
    Some(network.message_type(MessageId::from_wire(letter.id))?.with_bytes(letter.bytes))
}
