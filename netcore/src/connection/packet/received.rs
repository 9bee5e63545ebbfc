use std::time::Duration;

use super::{Ack, WINDOW_PACKETS};
use crate::time::Instant;

const WINDOW_WORDS: usize = WINDOW_PACKETS as usize / 64;
/// Each packet is covered by this many acknowledgements, so that losing some does no harm.
const ACKS_PER_PACKET: usize = 6;
/// A game loop that spins must not answer every packet with one of its own.
const MIN_ACK_INTERVAL: Duration = Duration::from_millis(8);
/// A side that sends unreliable messages this often lets its acks wait as long for the next of them.
const MAX_RIDE_WAIT: Duration = Duration::from_millis(36);
const MAX_PACKETS_PER_ACK: u32 = 32;

/// Which of the peer's packets have arrived: the guard against replay, and the source of acks.
#[derive(Debug)]
pub(crate) struct ReceivedPackets {
    /// A ring, with a bit for each packet number in the window.
    seen: [u64; WINDOW_WORDS],
    /// One past the largest number seen.
    end: u64,
    largest_read_at: Instant,
    largest_unread_for: Duration,
    /// The lowest number that arrived since the last ack, then between each earlier two.
    lowest_news: [u64; ACKS_PER_PACKET],
    packets_owed_an_ack: u32,
    next_ack_at: Instant,
    /// When unreliable messages last left, and whether that was soon after the time before.
    last_ride: Option<(Instant, bool)>,
    /// The peer's resends wait on the ack that is owed.
    is_urgent: bool,
    older: Box<[u8; WINDOW_PACKETS as usize / 8]>,
}

impl Default for ReceivedPackets {
    fn default() -> Self {
        Self {
            seen: [0; WINDOW_WORDS],
            end: 0,
            largest_read_at: Instant::ZERO,
            largest_unread_for: Duration::ZERO,
            lowest_news: [u64::MAX; ACKS_PER_PACKET],
            packets_owed_an_ack: 0,
            next_ack_at: Instant::ZERO,
            last_ride: None,
            is_urgent: false,
            older: Box::new([0; _]),
        }
    }
}

impl ReceivedPackets {
    /// Whether this packet is certain not to have arrived before.
    pub(crate) fn is_fresh(&self, number: u64) -> bool {
        number >= self.end || (self.end - number <= WINDOW_PACKETS && !self.has(number))
    }

    /// How many packets the peer is known to have sent.
    #[cfg(feature = "capture")]
    pub(crate) fn expected_count(&self) -> u64 {
        self.end
    }

    pub(crate) fn is_newest(&self, number: u64) -> bool {
        number >= self.end
    }

    /// Notes a fresh packet, which may have waited `unread_for` in the transport.
    pub(crate) fn insert(&mut self, number: u64, now: Instant, unread_for: Duration) {
        if self.is_newest(number) {
            for skipped in (self.end..number).take(WINDOW_PACKETS as usize) {
                let (word, bit) = place(skipped);
                self.seen[word] &= !bit;
            }
            (self.end, self.largest_read_at, self.largest_unread_for) =
                (number + 1, now, unread_for);
        }
        let (word, bit) = place(number);
        self.seen[word] |= bit;
        self.lowest_news[0] = self.lowest_news[0].min(number);
    }

    pub(crate) fn owe_ack(&mut self, is_urgent: bool) {
        self.packets_owed_an_ack = self.packets_owed_an_ack.saturating_add(1);
        self.is_urgent |= is_urgent;
    }

    /// Notes that unreliable messages leave now.
    pub(crate) fn note_ride(&mut self, now: Instant) {
        let is_steady = self.last_ride.is_some_and(|(then, _)| now - then <= MAX_RIDE_WAIT);
        self.last_ride = Some((now, is_steady));
    }

    /// The acknowledgement to send, if one is owed and it is time, or a packet is leaving anyway.
    pub(crate) fn take_ack(&mut self, now: Instant, rides_free: bool) -> Option<Ack<'_>> {
        let ride_is_near =
            self.last_ride.is_some_and(|(then, is_steady)| is_steady && now - then < MAX_RIDE_WAIT);
        let is_time = rides_free
            || (now >= self.next_ack_at && (self.is_urgent || !ride_is_near))
            || self.packets_owed_an_ack >= MAX_PACKETS_PER_ACK;
        if self.packets_owed_an_ack == 0 || !is_time {
            return None;
        }
        (self.packets_owed_an_ack, self.next_ack_at) = (0, now + MIN_ACK_INTERVAL);
        self.is_urgent = false;
        let largest = self.end.checked_sub(1)?;
        let lowest = self.lowest_news.into_iter().fold(largest, u64::min);
        let lowest = lowest.max(self.end.saturating_sub(WINDOW_PACKETS));
        self.lowest_news.rotate_right(1);
        self.lowest_news[0] = u64::MAX;

        let run = (lowest..largest).rev().take_while(|&number| self.has(number)).count() as u64;
        let older_bytes = (largest - run - lowest).div_ceil(8) as usize;
        self.older[..older_bytes].fill(0);
        for (bit, number) in (lowest..largest - run).rev().enumerate() {
            self.older[bit / 8] |= u8::from(self.has(number)) << (bit % 8);
        }
        Some(Ack {
            largest,
            delay: now - self.largest_read_at,
            unread_for: self.largest_unread_for,
            run,
            older: &self.older[..older_bytes],
        })
    }

    fn has(&self, number: u64) -> bool {
        let (word, bit) = place(number);
        self.seen[word] & bit != 0
    }
}

fn place(number: u64) -> (usize, u64) {
    ((number % WINDOW_PACKETS / 64) as usize, 1 << (number % 64))
}
