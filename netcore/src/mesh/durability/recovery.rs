//! Works out which entities died with their workers.
//!
//! The oldest worker does this. It needs the checkpoints of the dead, and from each of the living a
//! ledger that was saved after it had stopped listening to them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::checkpoint::{self, Checkpoint, Legend, Line};
use crate::mesh::directory::{Change, Reply, Request};
use crate::mesh::framing::{push_bytes, records};
use crate::mesh::membership::roster::{self, Head, Roster, Settled};
use crate::mesh::membership::{Errand, Membership};
use crate::mesh::messages::{Parcel, Stamp};
use crate::mesh::{Epoch, MeshError, NodeId};
use crate::replication::EntityId;
use crate::time::Instant;
use crate::wire::DecodeError;

const RETRY_AFTER_ERROR: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(in crate::mesh) struct Recovery {
    round: Option<Round>,
    /// What waits for the next tick.
    pub(in crate::mesh) bequest: Option<Bequest>,
    /// Those whose entities live again here, until a roster shows that this is saved.
    settling: Option<Settled>,
    retry_at: Instant,
}

#[derive(Debug)]
struct Round {
    deaths: u32,
    read: BTreeMap<NodeId, Checkpoint>,
    asked: Option<(NodeId, Head)>,
}

/// The entities to bring back.
#[derive(Debug)]
pub(in crate::mesh) struct Bequest {
    pub(in crate::mesh) epoch: Epoch,
    pub(in crate::mesh) count: usize,
    /// A run of parcels from each checkpoint.
    pub(in crate::mesh) lots: Vec<(Legend, Vec<u8>)>,
    dead: Settled,
}

/// What one checkpoint shows of an entity. At one epoch, each proves that the one before is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Proof {
    Given,
    Taken,
    Held,
}

/// For each entity the strongest proof, and the lot and the parcel that it is, if it is a copy.
type Findings<'a> = BTreeMap<EntityId, ((Epoch, Proof), Option<(usize, &'a [u8])>)>;

impl Recovery {
    /// Takes the next step, on the oldest worker.
    pub(in crate::mesh) fn update(&mut self, membership: &mut Membership) -> Result<(), MeshError> {
        let Membership { desk, roster, .. } = membership;
        self.settling
            .take_if(|settling| !settling.workers.iter().any(|&dead| roster.is_estate(dead)));
        // The record of the last recovery is overwritten by the next, so its litter must go first.
        let is_blocked =
            self.bequest.is_some() || self.settling.is_some() || roster.litter().next().is_some();
        if is_blocked || desk.now < self.retry_at || roster.estates().next().is_none() {
            return Ok(());
        }
        self.round.take_if(|round| round.deaths != roster.deaths());
        let round = self.round.get_or_insert(Round {
            deaths: roster.deaths(),
            read: BTreeMap::new(),
            asked: None,
        });
        let outcome = round
            .read_on(desk.answer(Errand::Recovery), roster)
            .and_then(|()| round.is_complete(roster).then(|| round.decide(roster)).transpose());
        match outcome {
            Ok(None) if round.asked.is_some() => {}
            Ok(None) => round
                .next_request(roster)
                .into_iter()
                .for_each(|request| desk.ask(Errand::Recovery, request)),
            Ok(bequest) => (self.round, self.bequest) = (None, bequest),
            Err(error) => {
                (self.round, self.retry_at) = (None, desk.now + RETRY_AFTER_ERROR);
                return Err(error);
            }
        }
        Ok(())
    }

    pub(in crate::mesh) fn note_revived(&mut self, bequest: Bequest) {
        self.settling = Some(bequest.dead);
    }

    /// What must be committed with any checkpoint that has the recovered entities.
    pub(in crate::mesh) fn settlement(&self) -> Option<Change> {
        self.settling.as_ref().map(|settled| roster::put(roster::SETTLED_KEY, settled))
    }
}

impl Round {
    fn read_on(&mut self, reply: Option<Reply>, roster: &Roster) -> Result<(), MeshError> {
        let Some(reply) = reply else { return Ok(()) };
        let (Reply::Listed(entries), Some((worker, head))) = (reply, self.asked.take()) else {
            return Ok(());
        };
        let is_dead = roster.is_estate(worker);
        // A living worker may have replaced that checkpoint since, and is then asked again.
        if is_dead || !entries.is_empty() {
            self.read.insert(worker, Checkpoint::read(worker, &head, &entries, is_dead)?);
        }
        Ok(())
    }

    fn unread(&self, roster: &Roster) -> impl Iterator<Item = NodeId> {
        roster.estates().chain(roster.workers()).filter(|worker| !self.read.contains_key(worker))
    }

    fn is_complete(&self, roster: &Roster) -> bool {
        self.unread(roster).next().is_none()
    }

    fn next_request(&mut self, roster: &Roster) -> Option<Request> {
        let heads = self
            .unread(roster)
            .filter_map(|worker| Some((worker, &roster.heads.get(&worker)?.value)));
        let (worker, head) = { heads }
            .find(|&(worker, head)| roster.is_estate(worker) || head.deaths >= self.deaths)?;
        self.asked = Some((worker, head.clone()));
        let prefix =
            if roster.is_estate(worker) { checkpoint::prefix } else { checkpoint::ledger_prefix };
        Some(Request::List(prefix(worker, head.serial)))
    }

    fn decide(&self, roster: &Roster) -> Result<Bequest, MeshError> {
        let (mut findings, mut lots) = (Findings::new(), Vec::new());
        for (&worker, checkpoint) in &self.read {
            let legend = examine((lots.len(), worker, checkpoint), roster, &mut findings)
                .map_err(|error| roster::unreadable(&roster::head_key(worker), error))?;
            lots.push((legend, Vec::new()));
        }
        let mut count = 0;
        for (lot, parcel) in findings.into_values().filter_map(|(_, copy)| copy) {
            push_bytes(&mut lots[lot].1, parcel);
            count += 1;
        }
        let dead = Settled { workers: roster.estates().collect() };
        Ok(Bequest { epoch: Epoch::of_recovery(self.deaths), count, lots, dead })
    }
}

fn examine<'a>(
    (lot, worker, checkpoint): (usize, NodeId, &'a Checkpoint),
    roster: &Roster,
    findings: &mut Findings<'a>,
) -> Result<Legend, DecodeError> {
    let mut note = |stamp: Stamp, proof, parcel: Option<&'a [u8]>| {
        let finding = ((stamp.epoch, proof), parcel.map(|parcel| (lot, parcel)));
        let best = findings.entry(stamp.entity).or_insert(finding);
        *best = if finding.0 > best.0 { finding } else { *best };
    };
    let mut legend = Legend::default();
    let mut copies = vec![(Proof::Held, &checkpoint.entities[..])];
    for line in records(&checkpoint.ledger) {
        match line?.0 {
            Line::Legend(read) => legend = read,
            Line::Receipt(_, stamp) => note(stamp, Proof::Taken, None),
            // One between the living takes its course, and one to a worker that died earlier was
            // decided then.
            Line::Escrow(taker, parcels) => {
                if roster.is_estate(taker) || (roster.is_estate(worker) && !roster.is_dead(taker)) {
                    copies.push((Proof::Given, parcels));
                }
            }
        }
    }
    for (proof, run) in copies {
        for parcel in records::<Parcel<'_>>(run) {
            parcel.map(|(parcel, bytes)| note(parcel.whole.state.stamp, proof, Some(bytes)))?;
        }
    }
    Ok(legend)
}
