//! Answers status queries, without remembering who asked.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use super::Server;
use super::address::Address;
use crate::service::shared::Shared;
use crate::service::status::{QUERY_BYTES, Report};
use crate::time::Instant;

const ANSWERS_PER_SECOND_TO_ONE_ORIGIN: u32 = 10;
/// Origins that hash alike share an allowance, so that a stranger costs no memory.
const BUCKETS: usize = 1024;

pub(in crate::service) struct Noticeboard {
    pub(in crate::service) data: Vec<u8>,
    /// Counted at most once in a `receive`, however many ask.
    pub(super) clients: Option<usize>,
    overall: Pace,
    by_origin: Box<[Pace]>,
    answer: Vec<u8>,
}

/// When the answers given so far would have ended, had they kept to their rate.
#[derive(Clone, Copy, Default)]
struct Pace(Instant);

impl Pace {
    /// The pace after one more, if that is no more than a second's worth ahead.
    fn after_one(self, now: Instant, per_second: u32) -> Option<Self> {
        const SECOND: Duration = Duration::from_secs(1);
        let end = self.0.max(now) + SECOND.checked_div(per_second)?;
        (end - now <= SECOND).then_some(Self(end))
    }
}

impl Default for Noticeboard {
    fn default() -> Self {
        Self {
            data: Vec::new(),
            clients: None,
            overall: Pace::default(),
            by_origin: vec![Pace::default(); BUCKETS].into(),
            answer: Vec::with_capacity(QUERY_BYTES),
        }
    }
}

impl Server {
    pub(super) fn answer_query(&mut self, address: Address, nonce: u64, shared: &Shared) {
        let (now, is_admitting, board) = (shared.now, self.is_admitting, &mut self.noticeboard);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(address.origin());
        let own = &mut board.by_origin[hash as usize % BUCKETS];
        let (Some(door), Some(own_pace), Some(overall_pace)) = (
            &mut self.doors[address.door],
            own.after_one(now, ANSWERS_PER_SECOND_TO_ONE_ORIGIN),
            board.overall.after_one(now, self.config.status_answers_per_second),
        ) else {
            return;
        };
        (*own, board.overall) = (own_pace, overall_pace);

        let count = || self.guests.iter().filter(|guest| guest.holds_a_place()).count();
        let report = Report {
            clients: *board.clients.get_or_insert_with(count),
            max_clients: self.config.max_clients,
            version: shared.protocol.version(),
            is_admitting,
            data: &board.data,
        };
        report.write(nonce, &mut board.answer);
        door.transport.send(now, address.peer, &board.answer);
    }
}
