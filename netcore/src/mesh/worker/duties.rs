//! What a worker does for the mesh beside simulating: it saves, recovers, deals out regions and drains.

use super::Worker;
use super::departures::{Packing, Save};
use crate::mesh::durability::checkpoint::{Checkpoint, Legend};
use crate::mesh::durability::ledger::Account;
use crate::mesh::membership::roster::{Head, Load};
use crate::mesh::{MeshError, MeshEvent, NodeId, NodeState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Drain {
    No,
    /// It waits for its regions and entities to go.
    Emptying,
    /// It has stopped, and waits for its last checkpoint.
    Saving,
}

/// Load and leaving.
impl Worker {
    /// Says how busy it is, such as in milliseconds a tick. Every worker must use the same measure.
    ///
    /// Without it, its load is the number of its entities.
    pub fn set_load(&mut self, load: f32) -> Result<(), MeshError> {
        MeshError::unless((0.0..=1e12).contains(&load), "a load must be from 0 to 1e12")?;
        self.load = Some(load);
        Ok(())
    }

    /// Gives up its regions and entities while the game runs. Keep the frames going until the state
    /// is [`Left`](NodeState::Left).
    ///
    /// If no other worker stays, it saves its entities for the next one that joins.
    pub fn drain(&mut self) {
        if !self.term.has_begun {
            self.node.membership.leave(NodeState::Left);
        } else if self.drain == Drain::No {
            (self.drain, self.term.saver.is_urgent) = (Drain::Emptying, true);
        }
    }

    fn is_steward(&self) -> bool {
        self.node
            .membership
            .active_id()
            .is_some_and(|own| self.node.membership.roster.workers().next() == Some(own))
    }

    pub(super) fn follow_roster(&mut self) {
        let (is_steward, roster) = (self.is_steward(), &self.node.membership.roster);
        self.term.ledger.retain(|&peer, _| !roster.is_dead(peer) || roster.is_estate(peer));
        if is_steward {
            self.term.steward.review(&mut self.node.membership, &self.mirror.chart, &self.config);
        }
    }

    pub(super) fn do_duties(&mut self) {
        let Some(own) = self.id() else { return };
        if let Some(bytes) =
            self.term.saver.update(own, &mut self.node.membership, &mut self.term.ledger)
        {
            self.mirror.stats.checkpoints += 1;
            self.mirror.stats.checkpoint_bytes = bytes;
            if self.drain == Drain::Saving {
                self.node.membership.leave(NodeState::Left);
                self.node.links.clear();
            }
        } else if self.drain == Drain::Saving && !self.term.saver.is_busy() {
            self.drain = Drain::Emptying;
        }
        if self.is_steward()
            && let Err(error) = self.term.recovery.update(&mut self.node.membership)
        {
            tracing::error!(%error, "dead workers' entities cannot be recovered");
            self.mirror.events.push_back(MeshEvent::RecoveryFailed(error));
        }
    }

    /// Whether nothing is left that another worker could take from it. What its game goes on spawning
    /// is not waited for: that is in its last checkpoint, should that not arrive.
    fn has_drained(&self, own: NodeId) -> bool {
        let (roster, links) = (&self.node.membership.roster, &self.node.links);
        let has_said_so = roster.staying_workers().all(|worker| worker != own);
        // One that goes by an older plan may still hand something over.
        let agrees = |worker| {
            worker == own
                || links
                    .session(worker)
                    .is_some_and(|session| session.plan == self.term.survey.revision)
        };
        let is_empty = || {
            self.regions().next().is_none()
                && self.own_entities().next().is_none()
                && self.term.empty_since.is_some_and(|since| {
                    self.term
                        .ledger
                        .values()
                        .flat_map(Account::unacknowledged)
                        .all(|escrow| !since.is_after(escrow.tick))
                })
                && roster.workers().all(agrees)
        };
        has_said_so && (roster.staying_workers().next().is_none() || is_empty())
    }

    pub(super) fn save_if_due(&mut self, own: NodeId, save: Save<'_>) {
        let is_last = self.drain == Drain::Emptying && self.has_drained(own);
        let roster = &self.node.membership.roster;
        let is_awaited =
            roster.estates().next().is_some() && self.term.saver.saved_deaths < roster.deaths();
        if !self.term.saver.is_busy() {
            self.term.saver.is_urgent |= is_last || is_awaited;
        }
        if !self.term.saver.is_due(self.node.now, self.config.checkpoint_interval) {
            return;
        }
        let mut checkpoint =
            Checkpoint::new(Legend::of(&self.mirror), &self.term.ledger, &mut self.pen);
        let (mut packing, mut counts) =
            (Packing::default(), vec![0u32; self.mirror.chart.regions.len()]);
        for handle in 0..self.mirror.world.handles() {
            if let Some(title) = self.mirror.titles.get(handle).filter(|title| title.is_own) {
                counts[usize::from(title.region)] += 1;
                self.pack(handle, None, (&mut packing, save), &mut checkpoint.entities);
            }
        }
        let each = self.load.map_or(1.0, |load| load / counts.iter().sum::<u32>().max(1) as f32);
        let loads = self.mirror.chart.regions.iter().zip(counts).filter(|&(_, count)| count > 0);
        let head = Head {
            is_draining: self.drain != Drain::No,
            loads: loads
                .map(|(region, count)| Load { region: region.id, amount: each * count as f32 })
                .collect(),
            ..Head::default()
        };
        let settlement = self.term.recovery.settlement();
        self.term.saver.begin(
            (own, &mut self.node.membership),
            (&checkpoint, head),
            &self.term.ledger,
            settlement,
        );
        if is_last {
            self.drain = Drain::Saving;
        }
    }
}
