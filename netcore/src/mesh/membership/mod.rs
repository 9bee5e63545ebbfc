//! A node's lease, and its view of who else there is.

mod desk;
pub(super) mod roster;

use std::time::Duration;

pub(super) use desk::{Desk, Errand};
use roster::{Door, Head, Member, Roster};

use super::directory::{Change, Condition, Directory, LeaseId, Reply, Request};
use super::{MeshConfig, MeshError, NodeId, NodeState};
use crate::time::Instant;

const ROSTER_INTERVAL: Duration = Duration::from_millis(200);
/// While joining or recovering, when somebody waits for the news.
const URGENT_ROSTER_INTERVAL: Duration = Duration::from_millis(50);
/// The share of a lease that a node counts on. The rest allows for clocks that run apart, and for the
/// tick that is under way.
const TRUSTED_SHARE: f64 = 0.9;
const RENEWALS_PER_LEASE: u32 = 6;

pub(super) struct Membership {
    pub(super) desk: Desk,
    pub(super) roster: Roster,
    card: Member,
    duration: Duration,
    lease: Option<Lease>,
    /// When the request for a lease that is out, or the last one, was made.
    asked_at: Option<Instant>,
    read_at: Option<Instant>,
    id: Option<NodeId>,
    end: Option<NodeState>,
    is_leaving: bool,
}

#[derive(Clone, Copy, Debug)]
struct Lease {
    id: LeaseId,
    trusted_until: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum News {
    /// A fresh roster, with this node in it.
    Roster,
    Expelled,
}

impl Membership {
    pub(super) fn new(
        config: &MeshConfig,
        directory: Box<dyn Directory>,
        door: Option<Door>,
    ) -> Self {
        Self {
            desk: Desk::new(directory, config.lease),
            roster: Roster::default(),
            card: Member { lease: 0, charter: config.charter(), door },
            duration: config.lease,
            lease: None,
            asked_at: None,
            read_at: None,
            id: None,
            end: None,
            is_leaving: false,
        }
    }

    pub(super) fn id(&self) -> Option<NodeId> {
        self.id
    }

    /// Its id, while it is certain that the directory still counts it as alive.
    pub(super) fn active_id(&self) -> Option<NodeId> {
        let is_trusted = self.lease.is_some_and(|lease| self.desk.now < lease.trusted_until);
        self.id.filter(|_| is_trusted && !self.is_leaving)
    }

    pub(super) fn state(&self) -> NodeState {
        match (&self.end, self.id) {
            (Some(end), _) if self.lease.is_none() => end.clone(),
            (_, None) => NodeState::Joining,
            _ if self.active_id().is_some() => NodeState::Active,
            _ => NodeState::Suspended,
        }
    }

    /// A commit that the directory takes only while this node is alive.
    pub(super) fn commit(&self, also: Option<Condition>, changes: Vec<Change>) -> Request {
        let id = self.id.unwrap_or(NodeId::new(0));
        let revision = self.roster.members.get(&id).map_or(u64::MAX, |member| member.revision);
        let conditions =
            [Condition { key: roster::member_key(id), revision }].into_iter().chain(also);
        Request::Commit { conditions: conditions.collect(), changes }
    }

    /// Gives up the lease, and then stays in this state.
    pub(super) fn leave(&mut self, end: NodeState) {
        self.end.get_or_insert(end);
        (self.is_leaving, self.asked_at) = (true, None);
    }

    pub(super) fn update(&mut self, now: Instant) -> Option<News> {
        self.desk.collect(now);
        let is_gone = self.keep_lease(now);
        let news = if is_gone { Ok(Some(News::Expelled)) } else { self.keep_roster(now) };
        match news {
            Ok(Some(News::Expelled)) => {
                self.desk.forget_all();
                (self.lease, self.asked_at, self.read_at) = (None, None, None);
                let was_in = self.id.take().is_some_and(|_| !self.is_leaving);
                was_in.then_some(News::Expelled)
            }
            Ok(news) => news,
            Err(error) => {
                tracing::error!(%error, "the node gives up");
                self.leave(NodeState::Failed(error));
                None
            }
        }
    }

    /// Returns whether the lease has ended.
    fn keep_lease(&mut self, now: Instant) -> bool {
        match self.desk.answer(Errand::Lease).zip(self.asked_at) {
            Some((Reply::Leased(id, duration), asked_at)) => {
                // The directory counts from the request's arrival, which cannot be earlier.
                self.lease =
                    Some(Lease { id, trusted_until: asked_at + duration.mul_f64(TRUSTED_SHARE) });
            }
            Some((Reply::NoLease, _)) => return true,
            _ => {}
        }
        let is_due = self.asked_at.is_none_or(|at| now - at >= self.duration / RENEWALS_PER_LEASE);
        let request = match (self.lease, self.is_leaving) {
            _ if !is_due || !self.desk.is_idle(Errand::Lease) => return false,
            (None, true) => return false,
            (None, false) => Request::Grant(self.duration),
            (Some(lease), false) => Request::Renew(lease.id),
            (Some(lease), true) => Request::Revoke(lease.id),
        };
        self.asked_at = Some(now);
        self.desk.ask(Errand::Lease, request);
        false
    }

    fn keep_roster(&mut self, now: Instant) -> Result<Option<News>, MeshError> {
        let Some(lease) = self.lease.filter(|_| !self.is_leaving) else { return Ok(None) };
        let Some(Reply::Listed(entries)) = self.desk.answer(Errand::Roster) else {
            let is_urgent = self.id.is_none() || self.roster.estates().next().is_some();
            let interval = if is_urgent { URGENT_ROSTER_INTERVAL } else { ROSTER_INTERVAL };
            if self.desk.is_idle(Errand::Roster)
                && self.read_at.is_none_or(|at| now - at >= interval)
            {
                self.read_at = Some(now);
                self.desk.ask(Errand::Roster, Request::List(roster::PREFIX.into()));
            }
            return Ok(None);
        };
        self.roster = Roster::read(&entries)?;
        let own = self.roster.members.iter().find(|(_, member)| member.value.lease == lease.id.0);
        match (own, self.id) {
            (Some((&id, _)), _) => self.id = Some(id),
            (None, Some(_)) => return Ok(Some(News::Expelled)),
            (None, None) => return self.apply(lease.id).map(|()| None),
        }
        Ok(Some(News::Roster))
    }

    /// Asks for the next number. The next roster says whether it was given.
    fn apply(&mut self, lease: LeaseId) -> Result<(), MeshError> {
        let mut members = self.roster.members.iter();
        if let Some((&other, _)) =
            members.find(|(_, other)| other.value.charter != self.card.charter)
        {
            return Err(MeshError::Mismatch(other));
        }
        let joins = &self.roster.joins;
        if joins.value >= NodeId::MAX {
            return Err(MeshError::Full("a mesh has at most 16,777,215 joins in its life"));
        }
        let id = NodeId::new(joins.value + 1);
        self.card.lease = lease.0;
        let card = Change::Put {
            key: roster::member_key(id),
            value: roster::to_stored(&self.card),
            lease: Some(lease),
        };
        let head =
            self.card.door.as_ref().map(|_| roster::put(roster::head_key(id), &Head::default()));
        let request = Request::Commit {
            conditions: vec![Condition { key: roster::JOINS_KEY.into(), revision: joins.revision }],
            changes: [roster::put(roster::JOINS_KEY, &id.get()), card]
                .into_iter()
                .chain(head)
                .collect(),
        };
        self.desk.ask(Errand::Roster, request);
        Ok(())
    }
}
