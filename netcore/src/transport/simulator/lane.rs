//! One direction of a simulated link: decides each datagram's fate, and holds it until it is due.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::LinkConditions;
use super::path::Paths;
use crate::time::Instant;
use crate::transport::{Arrival, Peer};

const MAX_HELD_BYTES: usize = 128 << 20;
/// Every buffer is at least this large, so that reusing one for another datagram does not grow it.
const BUFFER_BYTES: usize = 1536;

/// What has happened in one direction of a [`Simulated`](super::Simulated) link, over all peers.
///
/// Offered plus duplicated datagrams equal those lost, dropped, delivered and still in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkCounters {
    /// Datagrams that entered the link.
    pub offered_datagrams: u64,
    /// Their bytes.
    pub offered_bytes: u64,
    /// Datagrams lost to chance, a burst, a blackout or the size limit.
    pub lost_datagrams: u64,
    /// Their bytes.
    pub lost_bytes: u64,
    /// Datagrams dropped by a full queue.
    pub dropped_datagrams: u64,
    /// Their bytes.
    pub dropped_bytes: u64,
    /// Copies that the link made.
    pub duplicated_datagrams: u64,
    /// Datagrams that left the link, copies included.
    pub delivered_datagrams: u64,
    /// Their bytes.
    pub delivered_bytes: u64,
    /// The longest datagram offered.
    pub largest_datagram_bytes: usize,
}

/// Ordered by its first two fields, of which the second is unique.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InFlight {
    due: Instant,
    serial: u64,
    peer: Peer,
    /// `None` is a close.
    datagram: Option<Vec<u8>>,
}

impl InFlight {
    fn held_bytes(&self) -> usize {
        self.datagram.as_ref().map_or(0, Vec::len).max(BUFFER_BYTES)
    }
}

pub(super) struct Lane {
    pub(super) conditions: LinkConditions,
    pub(super) counters: LinkCounters,
    dice: Dice,
    paths: Paths,
    in_flight: BinaryHeap<Reverse<InFlight>>,
    next_serial: u64,
    held_bytes: usize,
    spare_buffers: Vec<Vec<u8>>,
    delivered: Vec<u8>,
}

impl Lane {
    pub(super) fn new(conditions: LinkConditions, seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self {
            conditions,
            counters: LinkCounters::default(),
            dice: Dice(generator),
            paths: Paths::default(),
            in_flight: BinaryHeap::new(),
            next_serial: 0,
            held_bytes: 0,
            spare_buffers: Vec::new(),
            delivered: Vec::with_capacity(BUFFER_BYTES),
        }
    }

    pub(super) fn offer(&mut self, now: Instant, peer: Peer, datagram: &[u8]) {
        let Self { conditions, counters, dice, .. } = self;
        counters.offered_datagrams += 1;
        counters.offered_bytes += datagram.len() as u64;
        counters.largest_datagram_bytes = counters.largest_datagram_bytes.max(datagram.len());

        let path = self.paths.of(peer, now);
        path.in_burst = dice.happens(if path.in_burst {
            conditions.burst_continue_chance
        } else {
            conditions.burst_start_chance
        });
        let too_large = conditions.max_datagram_bytes.is_some_and(|limit| datagram.len() > limit);
        if too_large
            || conditions.is_blacked_out(now)
            || path.in_burst
            || dice.happens(conditions.loss_chance)
        {
            counters.lost_datagrams += 1;
            counters.lost_bytes += datagram.len() as u64;
            return;
        }

        let departure = conditions
            .bottleneck
            .map_or(Some(now), |narrow| path.pass(narrow, now, datagram.len()));
        let Some(departure) = departure else { return self.count_drop(datagram) };
        let duplicated = dice.happens(conditions.duplication_chance);
        counters.duplicated_datagrams += u64::from(duplicated);
        let dues = [true, duplicated].map(|travels| {
            travels.then(|| {
                let due = (departure + dice.travel_time(conditions)).max(path.close_due);
                path.last_due = path.last_due.max(due);
                due
            })
        });
        for due in dues.into_iter().flatten() {
            self.hold_datagram(due, peer, datagram);
        }
    }

    /// Sends a close down the lane behind the peer's datagrams. Returns `false` if there is no room.
    pub(super) fn offer_close(&mut self, now: Instant, peer: Peer) -> bool {
        // Closes have room of their own, so that a lane full of datagrams still keeps them in order.
        if self.held_bytes >= 2 * MAX_HELD_BYTES {
            return false;
        }
        let path = self.paths.of(peer, now);
        let due = path.last_due.max(now + self.conditions.delay);
        (path.last_due, path.close_due) = (due, due);
        self.hold(due, peer, None);
        true
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.in_flight.peek().map(|Reverse(first)| first.due)
    }

    pub(super) fn has_due(&self, now: Instant) -> bool {
        self.next_due().is_some_and(|due| due <= now)
    }

    pub(super) fn pop_due(&mut self, now: Instant) -> Option<Arrival<'_>> {
        if !self.has_due(now) {
            return None;
        }
        let Reverse(first) = self.in_flight.pop()?;
        self.held_bytes -= first.held_bytes();
        let Some(datagram) = first.datagram else { return Some(Arrival::Closed(first.peer)) };
        self.counters.delivered_datagrams += 1;
        self.counters.delivered_bytes += datagram.len() as u64;
        self.spare_buffers.push(std::mem::replace(&mut self.delivered, datagram));
        Some(Arrival::Datagram { from: first.peer, bytes: &self.delivered })
    }

    fn hold_datagram(&mut self, due: Instant, peer: Peer, datagram: &[u8]) {
        if self.held_bytes + datagram.len().max(BUFFER_BYTES) > MAX_HELD_BYTES {
            return self.count_drop(datagram);
        }
        let mut buffer =
            self.spare_buffers.pop().unwrap_or_else(|| Vec::with_capacity(BUFFER_BYTES));
        buffer.clear();
        buffer.extend_from_slice(datagram);
        self.hold(due, peer, Some(buffer));
    }

    fn hold(&mut self, due: Instant, peer: Peer, datagram: Option<Vec<u8>>) {
        let entry = InFlight { due, serial: self.next_serial, peer, datagram };
        self.next_serial += 1;
        self.held_bytes += entry.held_bytes();
        self.in_flight.push(Reverse(entry));
    }

    fn count_drop(&mut self, datagram: &[u8]) {
        self.counters.dropped_datagrams += 1;
        self.counters.dropped_bytes += datagram.len() as u64;
    }
}

struct Dice(ChaCha8Rng);

impl Dice {
    /// Even over 0 up to 1.
    fn roll(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.roll() < chance
    }

    fn travel_time(&mut self, conditions: &LinkConditions) -> Duration {
        let mut time = conditions.delay;
        if !conditions.jitter.is_zero() {
            let spread = Duration::from_nanos(
                (2.0 * conditions.jitter.as_nanos() as f64 * self.roll()) as u64,
            );
            time = time.saturating_add(spread).saturating_sub(conditions.jitter);
        }
        if self.happens(conditions.reordering_chance) {
            time = time.saturating_add(conditions.reordering_delay);
        }
        time
    }
}
