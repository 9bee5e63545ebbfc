//! Hands a service's counters to the `metrics` crate. docs/capture.md lists them.

use std::time::Duration;

use metrics::{Counter, Gauge, Histogram, counter, gauge, histogram};

use super::endpoint::Endpoint;
use super::{Mode, Protocol, Side};
use crate::connection::{ConnectionStats, DisconnectReason};
use crate::time::Instant;

const INTERVAL: Duration = Duration::from_secs(1);

type Total = (&'static str, fn(&ConnectionStats) -> u64);

const TOTALS: [Total; 9] = [
    ("netcore_sent_datagrams_total", |stats| stats.sent.count),
    ("netcore_sent_bytes_total", |stats| stats.sent.bytes),
    ("netcore_received_datagrams_total", |stats| stats.received.count),
    ("netcore_received_bytes_total", |stats| stats.received.bytes),
    ("netcore_lost_datagrams_total", |stats| stats.lost_datagrams),
    ("netcore_resent_bytes_total", |stats| stats.resent_bytes),
    ("netcore_dropped_messages_total", |stats| stats.dropped_messages),
    ("netcore_invalid_messages_total", |stats| stats.invalid_messages),
    ("netcore_rate_limited_datagrams_total", |stats| stats.rate_limited_datagrams),
];
const MESSAGE_TOTALS: [&str; 4] = [
    "netcore_sent_messages_total",
    "netcore_sent_message_bytes_total",
    "netcore_received_messages_total",
    "netcore_received_message_bytes_total",
];

/// The handles are made at each start, so that publishing neither looks up nor allocates.
#[derive(Default)]
pub(super) struct Meter {
    /// The side that is counted. A host's own client counts as its server sees it.
    handles: Option<(Side, Handles)>,
    due_at: Instant,
}

struct Handles {
    /// The connection's totals, and then each message type's.
    counters: Vec<Counter>,
    connections: Gauge,
    round_trips: Histogram,
}

/// What has been published of one connection. Only differences go out, so that services add up.
pub(super) struct Published {
    totals: Box<[u64]>,
    is_connected: bool,
}

impl Published {
    pub(super) fn new(protocol: &Protocol) -> Self {
        let count = TOTALS.len() + MESSAGE_TOTALS.len() * protocol.types().len();
        Self { totals: vec![0; count].into(), is_connected: false }
    }
}

impl Meter {
    pub(super) fn start(&mut self, protocol: &Protocol, mode: Mode) {
        let side = if mode == Mode::Client { Side::Client } else { Side::Server };
        let label = label(side);
        let of_messages = protocol.types().iter().flat_map(|kind| {
            MESSAGE_TOTALS.map(|name| counter!(name, "side" => label, "message" => kind.name))
        });
        let totals = TOTALS.iter().map(|&(name, _)| counter!(name, "side" => label));
        let handles = Handles {
            counters: totals.chain(of_messages).collect(),
            connections: gauge!("netcore_connections", "side" => label),
            round_trips: histogram!("netcore_round_trip_seconds", "side" => label),
        };
        self.handles = Some((side, handles));
    }

    pub(super) fn take_turn(&mut self, now: Instant) -> bool {
        let is_due = now >= self.due_at;
        if is_due {
            self.due_at = now + INTERVAL;
        }
        is_due
    }

    pub(super) fn publish(
        &self,
        side: Side,
        endpoint: &mut Endpoint,
        protocol: &Protocol,
        is_connected: bool,
    ) {
        let Some(handles) = self.handles(side) else { return };
        let (stats, mut published) =
            (endpoint.connection.stats(), std::mem::take(&mut endpoint.published.totals));
        let of_messages = endpoint.traffic(protocol).flat_map(|each| {
            [each.sent.count, each.sent.bytes, each.received.count, each.received.bytes]
        });
        let totals = TOTALS.iter().map(|(_, total)| total(&stats)).chain(of_messages);
        for ((total, before), counter) in totals.zip(&mut published).zip(&handles.counters) {
            // A datagram that counted as lost may yet arrive, and a counter never falls.
            if total > *before {
                counter.increment(total - std::mem::replace(before, total));
            }
        }
        let was_connected = endpoint.published.is_connected;
        endpoint.published = Published { totals: published, is_connected };
        handles.connections.increment(f64::from(is_connected) - f64::from(was_connected));
        if is_connected {
            handles.round_trips.record(stats.round_trip);
        }
    }

    pub(super) fn end(
        &self,
        side: Side,
        endpoint: &mut Endpoint,
        protocol: &Protocol,
        reason: &DisconnectReason,
    ) {
        if self.handles(side).is_some() {
            self.publish(side, endpoint, protocol, false);
            // The variant's name alone: a peer's text would make labels without end.
            let mut name = format!("{reason:?}");
            name.truncate(name.find(|letter: char| !letter.is_alphabetic()).unwrap_or(name.len()));
            counter!("netcore_disconnects_total", "side" => label(side), "reason" => name)
                .increment(1);
        }
    }

    fn handles(&self, side: Side) -> Option<&Handles> {
        self.handles.as_ref().filter(|(counted, _)| *counted == side).map(|(_, handles)| handles)
    }
}

fn label(side: Side) -> &'static str {
    match side {
        Side::Server => "server",
        Side::Client => "client",
    }
}
