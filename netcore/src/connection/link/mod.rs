//! One connection: the same machine on a server and on a client.

#[cfg(feature = "capture")]
mod capture;
mod goodbye;
mod liveness;
mod receive;
mod suspension;
mod transmit;

use std::time::Duration;

use goodbye::Goodbye;
use liveness::Liveness;
pub(crate) use receive::{ClockReading, Reading};
pub(crate) use suspension::Suspension;
pub(crate) use transmit::Path;

use super::flow::{Budget, Congestion, LINK_HEADER_BYTES, RoundTrip};
use super::handshake::{Agreement, Terms};
use super::packet::{ReceivedPackets, SentPackets};
use super::queue::{Reassembly, ReliableQueue, UnreliableQueue, chunks_for};
use super::security::{MAX_SEAL_BYTES, Protection};
use super::{Channel, ConnectionConfig, ConnectionStats, DisconnectReason, MAX_DATAGRAM_BYTES};
use crate::prefetch::prefetch_line;
use crate::time::{Instant, TickRate};
use crate::transport::Description;

/// Room for the messages by which a client joins, beside the game's own queue.
const CONTROL_CHUNKS: usize = chunks_for(256 << 10);
/// The most that surrounds one message: the seal, two small frames, a frame's and a record's header.
const MAX_OVERHEAD_BYTES: usize = MAX_SEAL_BYTES + 1 + 6 + 3 + 6;

/// The largest unreliable message that datagrams of this size carry.
pub(crate) const fn max_unreliable_bytes(datagram_bytes: usize) -> usize {
    datagram_bytes - MAX_OVERHEAD_BYTES
}

/// Working space that all of a service's connections share.
pub(crate) struct Scratch {
    frames: Vec<u8>,
    datagram: Box<[u8]>,
}

impl Default for Scratch {
    fn default() -> Self {
        // A frame that turns out not to fit is written before it is taken back.
        let frames = Vec::with_capacity(MAX_DATAGRAM_BYTES * 2);
        Self { frames, datagram: vec![0; MAX_DATAGRAM_BYTES].into() }
    }
}

/// Why a message was not queued.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    TooLarge { limit_bytes: usize },
    QueueFull { limit_bytes: usize },
}

/// The fate of a tracked message. One that counted as lost may be reported again, as arrived.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "replication"), expect(dead_code))]
pub(crate) struct Outcome {
    pub(crate) token: u32,
    pub(crate) arrived: bool,
}

/// What few packets touch is boxed, because a server fetches all the rest for each.
pub(crate) struct Connection {
    config: ConnectionConfig,
    terms: Terms,
    /// `None` while a client queues messages ahead of the key exchange, and between transports.
    protection: Option<Protection>,
    transport_resends: bool,
    /// False for a host's own client, which has no link to congest.
    metered: bool,
    /// Until then only the control channel is open.
    admitted: bool,

    reliable: ReliableQueue,
    unreliable: UnreliableQueue,
    sent: SentPackets,
    /// At most two for each tracked message, and taken before more are sent.
    outcomes: Vec<Outcome>,
    received: ReceivedPackets,
    reassembly: Reassembly,
    /// The last packet that each sequenced lane was delivered from.
    newest_sequenced: Box<[u64; 32]>,

    round_trip: RoundTrip,
    congestion: Congestion,
    budget: Budget,
    liveness: Liveness,
    next_clock_at: Instant,
    /// Packets sent before this say nothing about the round trip: they met an outage.
    measures_from: Instant,
    suspension: Option<Box<Suspension>>,
    goodbye: Option<Box<Goodbye>>,
    /// The peer's reason, which waits for this many chunks in all.
    peer_goodbye: Option<(DisconnectReason, u64)>,
    stats: ConnectionStats,
}

impl Connection {
    pub(crate) fn new(config: &ConnectionConfig, transport: Description, metered: bool) -> Self {
        Self {
            config: config.clone(),
            terms: Terms::offered(config, transport),
            protection: None,
            transport_resends: transport.reliable,
            metered,
            admitted: false,
            reliable: ReliableQueue::default(),
            unreliable: UnreliableQueue::default(),
            sent: SentPackets::default(),
            outcomes: Vec::new(),
            received: ReceivedPackets::default(),
            reassembly: Reassembly::default(),
            newest_sequenced: Box::default(),
            round_trip: RoundTrip::default(),
            congestion: Congestion::new(config),
            budget: Budget::default(),
            liveness: Liveness::default(),
            next_clock_at: Instant::ZERO,
            measures_from: Instant::ZERO,
            suspension: None,
            goodbye: None,
            peer_goodbye: None,
            stats: ConnectionStats::default(),
        }
    }

    pub(crate) fn establish(&mut self, now: Instant, agreement: Agreement) {
        self.terms = agreement.terms;
        self.protection = Some(agreement.protection);
        self.liveness.hear(now);
    }

    /// Opens the game's channels.
    pub(crate) fn admit(&mut self, tick_rate: TickRate) {
        self.admitted = true;
        self.budget.set_tick_interval(tick_rate.duration_of(1));
    }

    /// The largest message that this channel takes.
    #[inline]
    pub(crate) fn max_message_bytes(&self, channel: Channel) -> usize {
        if channel.is_reliable() {
            self.terms.message_bytes
        } else {
            max_unreliable_bytes(self.terms.datagram_bytes)
        }
    }

    /// Queues a record, whose message takes `message_bytes`, whole or not at all.
    #[inline]
    pub(crate) fn send(
        &mut self,
        channel: Channel,
        tick: u32,
        record: &[u8],
        message_bytes: usize,
        token: Option<u32>,
    ) -> Result<(), Refusal> {
        let limit_bytes = self.max_message_bytes(channel);
        if message_bytes > limit_bytes {
            return Err(Refusal::TooLarge { limit_bytes });
        }
        if channel.is_reliable() {
            let limit_bytes = self.terms.queue_bytes;
            let queued = self.reliable.push(channel, tick, record, chunks_for(limit_bytes));
            return queued.then_some(()).ok_or(Refusal::QueueFull { limit_bytes });
        }
        let limit_bytes = self.config.unreliable_queue_bytes;
        if self.unreliable.queued_bytes() + record.len() > limit_bytes {
            self.stats.dropped_messages += 1;
            return Err(Refusal::QueueFull { limit_bytes });
        }
        self.unreliable.push(channel, tick, record, token);
        Ok(())
    }

    /// Starts fetching the ends of the queues that every packet passes through.
    #[inline]
    pub(crate) fn prefetch_queues(&self) {
        self.sent.prefetch();
        self.reliable.prefetch();
        self.unreliable.prefetch();
        prefetch_line(self.outcomes.as_ptr());
    }

    /// How much more reliable data would fill one of so many parts of its queue.
    #[cfg(feature = "replication")]
    pub(crate) fn reliable_room_bytes(&self, parts_of_queue: usize) -> usize {
        (self.terms.queue_bytes / parts_of_queue).saturating_sub(self.reliable.queued_bytes())
    }

    /// What has become of tracked messages since the last call.
    #[cfg(feature = "replication")]
    pub(crate) fn take_outcomes(&mut self, now: Instant) -> impl Iterator<Item = Outcome> {
        self.find_losses(now);
        self.outcomes.reserve(16);
        self.outcomes.drain(..)
    }

    /// Queues a step of joining. There are few, and their sizes are checked where they are made.
    pub(crate) fn send_control(&mut self, record: &[u8]) {
        self.reliable.push(Channel::CONTROL, 0, record, usize::MAX);
    }

    /// How many bytes of further messages a flush at `now` would send.
    pub(crate) fn budget_bytes(&self, now: Instant, transport_capacity_bytes: usize) -> usize {
        let (rate, reliable_bytes) = (self.bytes_per_second(), self.reliable.unsent_bytes());
        let link_bytes = self.budget.forecast_bytes(now, rate, reliable_bytes) as usize;
        let datagram_bytes = self.terms.datagram_bytes;

        let room_bytes = transport_capacity_bytes.min(self.window_room_bytes());
        let link_bytes = link_bytes.min(room_bytes - reliable_bytes.min(room_bytes / 2));
        let packets = link_bytes.div_ceil(datagram_bytes);
        let header_bytes = packets * (MAX_OVERHEAD_BYTES + LINK_HEADER_BYTES);
        link_bytes.saturating_sub(header_bytes + self.unreliable.queued_bytes())
    }

    pub(crate) fn set_loading(&mut self, now: Instant, loading: bool) {
        self.liveness.set_loading(now, loading);
    }

    pub(crate) fn peer_is_loading(&self) -> bool {
        self.liveness.peer_is_loading
    }

    /// Asks for acknowledgements often for a moment, to learn the round trip and the clock soon.
    pub(crate) fn hurry_measurements(&mut self) {
        self.liveness.hurry();
    }

    /// Whether the peer has been silent or away for too long, or a goodbye has waited long enough.
    pub(crate) fn has_expired(&self, now: Instant) -> bool {
        if let Some(suspension) = &self.suspension {
            return now >= suspension.until;
        }
        let gave_up = |goodbye: &Goodbye| {
            goodbye.has_expired(now, &self.config, self.resend_timeout(), self.reliable.is_empty())
        };
        // Both ends of a host's own connection stall together, so its silence means nothing.
        let is_silent = self.metered && self.liveness.has_expired(now, &self.config);
        is_silent || self.goodbye.as_deref().is_some_and(gave_up)
    }

    /// Says goodbye after all that is queued has arrived.
    pub(crate) fn close(&mut self, now: Instant, reason: &DisconnectReason) {
        if !self.admitted {
            return self.close_at_once(now, reason);
        }
        self.goodbye = Some(Box::new(Goodbye::new(now, reason, self.reliable.total_chunks())));
    }

    /// Says goodbye, and drops all that is queued.
    pub(crate) fn close_at_once(&mut self, now: Instant, reason: &DisconnectReason) {
        self.reliable = ReliableQueue::default();
        self.unreliable = UnreliableQueue::default();
        self.goodbye = Some(Box::new(Goodbye::new(now, reason, 0)));
    }

    pub(crate) fn note_dropped_message(&mut self) {
        self.stats.dropped_messages += 1;
    }

    pub(crate) fn note_invalid_message(&mut self) {
        self.stats.invalid_messages += 1;
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.round_trip.smoothed()
    }

    pub(crate) fn stats(&self) -> ConnectionStats {
        ConnectionStats {
            round_trip: self.round_trip.smoothed(),
            jitter: self.round_trip.jitter(),
            allowed_bits_per_second: (self.bytes_per_second() * 8.0) as u64,
            encrypted: self.protection.as_ref().is_some_and(Protection::is_encrypted),
            max_datagram_bytes: self.terms.datagram_bytes,
            reliable_queued_bytes: self.reliable.queued_bytes(),
            reliable_limit_bytes: self.terms.queue_bytes,
            resent_bytes: self.reliable.resent_bytes,
            ..self.stats
        }
    }

    /// How much more may be put in flight.
    fn window_room_bytes(&self) -> usize {
        if self.is_suspended() {
            return 0;
        }
        let by_count = self.sent.room_for_data_packets() * self.terms.datagram_bytes;
        if !self.metered {
            return by_count;
        }
        by_count.min(self.congestion.window_bytes().saturating_sub(self.sent.in_flight_bytes()))
    }

    fn bytes_per_second(&self) -> f64 {
        if !self.metered { u32::MAX.into() } else { self.congestion.bytes_per_second() }
    }

    fn peer_is_silent(&self, now: Instant) -> bool {
        let patience = (self.round_trip.timeout() * 3).max(Duration::from_millis(500));
        self.liveness.unanswered_for(now) > patience
    }

    fn resend_timeout(&self) -> Duration {
        let timeout = self.round_trip.timeout();
        // Resending into a stream that is stalled by a loss only lengthens its queue.
        if self.transport_resends { (timeout * 4).max(Duration::from_secs(1)) } else { timeout }
    }
}
