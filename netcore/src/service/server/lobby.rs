//! Shares out key exchanges and pending places, so that no one origin can take them all.

use std::collections::BTreeMap;

use super::Server;
use super::address::{Address, Origin};
use crate::connection::{Attempt, DisconnectReason};
use crate::service::ClientId;
use crate::service::shared::Shared;

const MAX_WAITING: usize = 1024;

/// The attempts of one `receive` that have proved their address, in a queue for each origin.
///
/// Those that resume a session queue and count apart, so that strangers cannot crowd them out.
#[derive(Default)]
pub(super) struct Lobby {
    queues: BTreeMap<(Origin, bool), Vec<Waiting>>,
    /// Of newcomers, and of those that resume.
    arrivals: [usize; 2],
}

struct Waiting {
    arrival: usize,
    address: Address,
    attempt: Attempt,
}

impl Lobby {
    pub(super) fn enter(&mut self, address: Address, attempt: Attempt, queue_length: usize) {
        let resumes = attempt.claim().is_some();
        let arrivals = &mut self.arrivals[usize::from(resumes)];
        if *arrivals == MAX_WAITING.max(queue_length) {
            return;
        }
        let queue = self.queues.entry((address.origin(), resumes)).or_default();
        if let Some(earlier) = queue.iter_mut().find(|waiting| waiting.address == address) {
            if attempt.began_at >= earlier.attempt.began_at {
                earlier.attempt = attempt;
            }
        } else if queue.len() < queue_length {
            queue.push(Waiting { arrival: *arrivals, address, attempt });
            *arrivals += 1;
        }
    }

    pub(super) fn forget(&mut self, address: Address) {
        for resumes in [false, true] {
            if let Some(queue) = self.queues.get_mut(&(address.origin(), resumes)) {
                queue.retain(|waiting| waiting.address != address);
            }
        }
    }

    /// The first of every queue, then the second of every queue, and so on.
    fn in_turns(self) -> impl Iterator<Item = Waiting> {
        let mut all = Vec::from_iter(self.queues.into_values().flat_map(|queue| (0..).zip(queue)));
        all.sort_by_key(|(turn, it): &(usize, _)| {
            (*turn, it.attempt.claim().is_none(), it.arrival)
        });
        all.into_iter().map(|(_, waiting)| waiting)
    }
}

/// The connections that hold no place, oldest first.
struct Census {
    pending: Vec<Pending>,
    /// The origin with the most of them, and how many.
    busiest: Option<(Origin, usize)>,
}

struct Pending {
    id: ClientId,
    address: Address,
    origin: Origin,
    is_leaving: bool,
}

impl Server {
    /// Does as many key exchanges as one `receive` may. Whoever is left over asks again.
    pub(super) fn serve_lobby(&mut self, shared: &mut Shared) {
        let (mut exchanges_left, mut census) = (self.config.handshakes_per_receive, None);
        for Waiting { address, attempt, .. } in std::mem::take(&mut self.lobby).in_turns() {
            if exchanges_left == 0 {
                return;
            }
            if attempt.claim().is_some() {
                exchanges_left -= usize::from(self.accept_return(address, attempt, shared));
            } else if self.route(address).candidate.is_some()
                || self.make_room(address, &mut census, shared)
            {
                self.accept_newcomer(address, attempt, shared);
                (exchanges_left, census) = (exchanges_left - 1, None);
            }
        }
    }

    /// Whether one more connection may be joining, after another is cut short if need be.
    fn make_room(
        &mut self,
        newcomer: Address,
        census: &mut Option<Census>,
        shared: &mut Shared,
    ) -> bool {
        let Census { pending, busiest } = census.get_or_insert_with(|| self.take_census());
        let origin = newcomer.origin();
        let own = pending.iter().filter(|other| other.origin == origin).count();
        // Ending one at the newcomer's address would have the transport let go of the newcomer.
        let mut others = pending.iter().filter(|other| other.address != newcomer);
        let yielding = if own >= self.config.max_pending_per_address {
            others.find(|other| other.is_leaving && other.origin == origin)
        } else if pending.len() >= self.config.max_pending {
            let crowd = busiest.filter(|&(_, count)| count > own + 1).map(|(origin, _)| origin);
            let leaving = others.clone().find(|other| other.is_leaving);
            leaving.or_else(|| others.find(|other| Some(other.origin) == crowd))
        } else {
            return true;
        };
        yielding.map(|other| self.end(other.id, DisconnectReason::TimedOut, shared)).is_some()
    }

    fn take_census(&self) -> Census {
        let guests = self.guests.iter().filter(|guest| !guest.holds_a_place());
        let pending = Vec::from_iter(guests.map(|guest| Pending {
            id: guest.id,
            address: guest.address,
            origin: guest.address.origin(),
            is_leaving: guest.is_leaving(),
        }));
        let mut counts = BTreeMap::new();
        pending.iter().for_each(|guest| *counts.entry(guest.origin).or_insert(0) += 1);
        Census { pending, busiest: counts.into_iter().max_by_key(|&(_, count)| count) }
    }
}
