//! A profile's figures over time.

use std::time::Duration;

use super::entry::Link;
use crate::service::Side;

/// A longer capture gets longer intervals.
const MAX_INTERVALS: u64 = 600;

/// One stretch of a [`Profile`](super::Profile), over all its connections.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// When it begins.
    pub start: Duration,
    /// From the server.
    pub to_client: Flow,
    /// From the clients.
    pub to_server: Flow,
    /// The mean of the smoothed round trips that were noted in it, four times a second.
    pub round_trip: Option<Duration>,
    /// The longest of them.
    pub worst_round_trip: Option<Duration>,
    /// The mean of the jitters.
    pub jitter: Option<Duration>,
}

/// What went one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flow {
    /// Messages, with their ids and lengths.
    pub message_bytes: u64,
    /// The datagrams that the recording side sent or got, with acknowledgements, resends and seals.
    pub datagram_bytes: u64,
    /// Datagrams that set out.
    pub datagrams: u64,
    /// Those that were found to be lost.
    pub lost_datagrams: u64,
}

impl Flow {
    /// The share of datagrams that were lost, from 0 to 1, if there were any.
    pub fn loss(&self) -> Option<f64> {
        (self.datagrams > 0).then(|| (self.lost_datagrams as f64 / self.datagrams as f64).min(1.0))
    }

    fn add(&mut self, other: Self) {
        self.message_bytes = self.message_bytes.saturating_add(other.message_bytes);
        self.datagram_bytes = self.datagram_bytes.saturating_add(other.datagram_bytes);
        self.datagrams = self.datagrams.saturating_add(other.datagrams);
        self.lost_datagrams = self.lost_datagrams.saturating_add(other.lost_datagrams);
    }
}

impl std::iter::Sum for Flow {
    fn sum<I: Iterator<Item = Self>>(flows: I) -> Self {
        let mut sum = Self::default();
        flows.for_each(|flow| sum.add(flow));
        sum
    }
}

pub(super) struct Timeline {
    pub(super) width: Duration,
    /// Each with its number of samples, and the sums of their round trips and jitters.
    intervals: Vec<(Interval, u128, [u128; 2])>,
    /// To the client, and to the server.
    pub(super) totals: [Flow; 2],
}

impl Timeline {
    pub(super) fn new(duration: Duration) -> Self {
        let width_s = duration.as_secs() / MAX_INTERVALS + 1;
        let count = (duration.as_micros().div_ceil(u128::from(width_s) * 1_000_000) as u64).max(1);
        let interval =
            |place| Interval { start: Duration::from_secs(place * width_s), ..Default::default() };
        let intervals = (0..count).map(|place| (interval(place), 0, [0; 2])).collect();
        Self { width: Duration::from_secs(width_s), intervals, totals: Default::default() }
    }

    pub(super) fn add_message(&mut self, time: Duration, to: Side, message_bytes: u64) {
        self.add(time, to, Flow { message_bytes, ..Flow::default() });
    }

    /// Adds a connection's samples, which are in order.
    pub(super) fn add_links(&mut self, recorded_by: Side, samples: &mut [(Duration, Link)]) {
        // A datagram that was missing, and then came, was never lost.
        let mut lowest = [u64::MAX; 2];
        for (_, link) in samples.iter_mut().rev() {
            lowest = [lowest[0].min(link.sent[2]), lowest[1].min(link.received[2])];
            [link.sent[2], link.received[2]] = lowest;
        }
        let other = if recorded_by == Side::Client { Side::Server } else { Side::Client };
        for ((_, before), &(time, link)) in samples.iter().zip(samples.iter().skip(1)) {
            let flow = |now: [u64; 3], then: [u64; 3]| {
                let [datagrams, datagram_bytes, lost_datagrams] =
                    std::array::from_fn(|part| now[part].saturating_sub(then[part]));
                Flow { message_bytes: 0, datagram_bytes, datagrams, lost_datagrams }
            };
            let received = flow(link.received, before.received);
            let datagrams = received.datagrams.saturating_add(received.lost_datagrams);
            self.add(time, recorded_by, Flow { datagrams, ..received });
            self.add(time, other, flow(link.sent, before.sent));

            let (interval, count, sums) = self.at(time);
            let round_trip = Some(Duration::from_micros(link.round_trip_us));
            interval.worst_round_trip = interval.worst_round_trip.max(round_trip);
            *count += 1;
            *sums =
                [sums[0] + u128::from(link.round_trip_us), sums[1] + u128::from(link.jitter_us)];
        }
    }

    pub(super) fn finish(self) -> Vec<Interval> {
        let intervals = self.intervals.into_iter().map(|(interval, count, sums)| {
            let [round_trip, jitter] =
                sums.map(|sum| sum.checked_div(count).map(|us| Duration::from_micros(us as u64)));
            Interval { round_trip, jitter, ..interval }
        });
        intervals.collect()
    }

    fn add(&mut self, time: Duration, to: Side, flow: Flow) {
        self.totals[usize::from(to == Side::Server)].add(flow);
        let (Interval { to_client, to_server, .. }, ..) = self.at(time);
        if to == Side::Client { to_client } else { to_server }.add(flow);
    }

    fn at(&mut self, time: Duration) -> &mut (Interval, u128, [u128; 2]) {
        let place =
            ((time.as_secs() / self.width.as_secs()) as usize).min(self.intervals.len() - 1);
        &mut self.intervals[place]
    }
}
