//! Sees to it that each client is greeted by one worker.

use std::collections::{BTreeSet, VecDeque};

use super::Gateway;
use crate::mesh::messages::Note;
use crate::mesh::{MeshError, NodeId};
use crate::replication::ReplicationError;
use crate::service::ClientId;

#[derive(Debug, Default)]
pub(super) struct Greetings {
    pub(super) unsent: VecDeque<ClientId>,
    /// In the order of their sending.
    unanswered: Vec<(NodeId, ClientId)>,
    /// Their links ended first, so only the world can tell whether they arrived.
    doubtful: BTreeSet<ClientId>,
}

impl Greetings {
    pub(super) fn doubt_those_to(&mut self, worker: NodeId) {
        self.doubtful
            .extend(self.unanswered.extract_if(.., |sent| sent.0 == worker).map(|sent| sent.1));
    }
}

/// Greetings.
impl Gateway {
    /// Asks one worker to [greet](crate::mesh::MeshEvent::Greet) a client, as is done when it connects.
    pub fn greet(&mut self, client: ClientId) -> Result<(), MeshError> {
        self.clients.get(&client).ok_or(ReplicationError::NoClient(client))?;
        if !self.greetings.unsent.contains(&client) {
            self.greetings.unsent.push_back(client);
        }
        Ok(())
    }

    /// A frame says how many the worker has taken over this connection.
    pub(super) fn note_greeted(&mut self, worker: NodeId, count: u64) {
        let Some(session) = self.node.links.session_mut(worker) else { return };
        let fresh = count.saturating_sub(std::mem::replace(&mut session.greetings, count));
        self.greetings
            .unanswered
            .extract_if(.., |sent| sent.0 == worker)
            .take(fresh as usize)
            .for_each(drop);
    }

    /// Greets again those in doubt who own nothing. The mesh must be whole.
    pub(super) fn settle_doubtful_greetings(&mut self) {
        let (world, doubtful) = (&self.mirror.world, &mut self.greetings.doubtful);
        if !doubtful.is_empty() {
            world
                .entities()
                .filter_map(|entity| world.owner(entity))
                .for_each(|owner| _ = doubtful.remove(&owner));
            std::mem::take(doubtful).into_iter().for_each(|client| _ = self.greet(client));
        }
    }

    pub(super) fn send_greetings(&mut self) {
        while let Some(&client) = self.greetings.unsent.front() {
            let Some(worker) = self.greeter(client) else { return };
            if self.node.links.note(worker, &Note::Greet(client)).is_err() {
                return;
            }
            self.greetings.unsent.pop_front();
            self.greetings.unanswered.push((worker, client));
        }
    }

    /// The workers take turns, once the regions are dealt out.
    fn greeter(&self, client: ClientId) -> Option<NodeId> {
        let has_plan =
            |worker| self.node.links.session(worker).is_some_and(|session| session.plan != 0);
        let able = || {
            self.node
                .membership
                .roster
                .staying_workers()
                .filter(|&worker| self.node.hears(worker) && has_plan(worker))
        };
        able().nth(client.get().checked_rem(able().count() as u64)? as usize)
    }
}
