use std::time::Duration;

use super::{CONTROL_CHUNKS, Connection, Outcome, Scratch};
use crate::connection::flow::{Congestion, RoundTrip};
use crate::connection::packet::{Ack, Fate, Frame};
use crate::connection::queue::{Deliveries, ReliableQueue, chunks_for};
use crate::connection::security::Protection;
use crate::connection::{Channel, ConnectionStats, Delivery, DisconnectReason};
use crate::time::Instant;
use crate::wire::DecodeError;

/// The loss in the statistics is an average over about this many packets.
const LOSS_MEMORY_PACKETS: f64 = 200.0;

/// One pass over what the transports have received.
pub(crate) struct Reading<'a> {
    pub(crate) now: Instant,
    /// The time since the last pass: the longest that a datagram can have waited.
    pub(crate) unread_for: Duration,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) deliveries: &'a mut Deliveries,
}

/// What a genuine packet brought, beside its messages.
#[derive(Debug, Default)]
pub(crate) struct Receipt {
    pub(crate) took_messages: bool,
    /// It ended a suspension, before any of its messages.
    pub(crate) woke: bool,
    pub(crate) clock: Option<ClockReading>,
    /// The connection is over, once the messages that came with this are handed on.
    pub(crate) end: Option<DisconnectReason>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockReading {
    /// The server's time in 256ths of a tick, counted from the connection's first.
    pub(crate) time: u64,
    pub(crate) round_trip: Duration,
}

/// The packet that is being read.
struct Packet {
    number: u64,
    now: Instant,
    unread_for: Duration,
    over_rate_limit: bool,
}

impl Connection {
    /// Takes in a datagram, or returns `None` if it is forged, repeated or another connection's.
    ///
    /// Over the rate limit or while suspended, messages are ignored and their packet goes unacknowledged.
    pub(crate) fn receive(
        &mut self,
        datagram: &[u8],
        over_rate_limit: bool,
        reading: &mut Reading<'_>,
    ) -> Option<Receipt> {
        let number = Protection::claimed_number(datagram)?;
        if datagram.len() > self.terms.datagram_bytes || !self.received.is_fresh(number) {
            return None;
        }
        let Reading { now, unread_for, .. } = *reading;
        let frames =
            self.protection.as_ref()?.open(number, datagram, &mut reading.scratch.datagram)?;
        self.stats.received.add(datagram.len());
        self.liveness.hear(now);

        let packet = Packet { number, now, unread_for, over_rate_limit };
        let receipt = self.read_frames(&packet, frames, reading.deliveries);
        Some(
            receipt
                .unwrap_or_else(|error| Receipt { end: Some(error.into()), ..Receipt::default() }),
        )
    }

    fn read_frames(
        &mut self,
        packet: &Packet,
        mut frames: &[u8],
        deliveries: &mut Deliveries,
    ) -> Result<Receipt, DecodeError> {
        let (mut tick, mut round_trip, mut clock) = (0, None, None);
        let (mut elicits_ack, mut has_messages, mut loading) = (false, false, false);
        let (mut has_ack, mut has_chunks) = (false, false);
        let (was_suspended, leaving) = (self.is_suspended(), self.goodbye.is_some());
        let mut declines = packet.over_rate_limit || was_suspended;
        while !frames.is_empty() {
            let frame = Frame::read(&mut frames)?;
            elicits_ack |= frame.elicits_ack();
            has_messages |= frame.holds_messages();
            has_chunks |= matches!(frame, Frame::Chunk(_));
            match frame {
                Frame::Records { .. } | Frame::Chunk(_) if declines || leaving => {}
                Frame::Records { channel, records } => {
                    self.check_open(channel)?;
                    if self.takes_its_turn(channel, packet.number) {
                        deliveries.push(channel, tick, records);
                    }
                }
                Frame::Chunk(chunk) => {
                    self.check_open(chunk.channel)?;
                    let game_chunks =
                        if self.admitted { chunks_for(self.terms.queue_bytes) } else { 0 };
                    self.reassembly.insert(
                        chunk,
                        tick,
                        CONTROL_CHUNKS + game_chunks,
                        deliveries,
                    )?;
                }
                // Each may take a walk through the whole window, and no rate limit counts them.
                Frame::Ack(_) if std::mem::replace(&mut has_ack, true) => {
                    return Err(DecodeError::Invalid("second acknowledgement in a packet"));
                }
                Frame::Ack(ack) => {
                    round_trip = self.read_ack(packet, &ack)?;
                    // A packet's messages are taken all or none.
                    declines &= has_messages || packet.over_rate_limit;
                }
                Frame::Ping | Frame::Padding(_) => {}
                Frame::Loading => loading = true,
                Frame::Tick(ticks) => tick = ticks,
                Frame::Clock(time) => {
                    clock = round_trip.map(|round_trip| ClockReading { time, round_trip })
                }
                Frame::Close { chunks, reason } => {
                    self.peer_goodbye = Some((DisconnectReason::read(reason)?, chunks));
                }
            }
        }

        if self.received.is_newest(packet.number) {
            self.liveness.set_peer_loading(loading);
        }
        if has_messages && declines {
            self.stats.rate_limited_datagrams += u64::from(packet.over_rate_limit);
        } else {
            self.received.insert(packet.number, packet.now, packet.unread_for);
        }
        // Even for an ignored packet: the ack shows it missing, and that we are still here.
        if elicits_ack {
            self.received.owe_ack(has_chunks);
        }
        let arrived = self.reassembly.total_chunks();
        let end = self.peer_goodbye.take_if(|(_, chunks)| leaving || arrived >= *chunks);
        let took_messages = has_messages && !declines && !leaving;
        let woke = was_suspended && has_ack;
        Ok(Receipt { took_messages, woke, clock, end: end.map(|(reason, _)| reason) })
    }

    fn check_open(&self, channel: Channel) -> Result<(), DecodeError> {
        let open =
            channel == Channel::CONTROL || (self.admitted && channel.lane() <= Channel::MAX_LANE);
        open.then_some(()).ok_or(DecodeError::Invalid("channel"))
    }

    fn takes_its_turn(&mut self, channel: Channel, packet_number: u64) -> bool {
        if channel.delivery() != Delivery::Sequenced {
            return true;
        }
        let newest = &mut self.newest_sequenced[usize::from(channel.lane())];
        *newest = packet_number.max(*newest);
        *newest == packet_number
    }

    /// Returns the round trip, if the acknowledgement measures one.
    fn read_ack(
        &mut self,
        packet: &Packet,
        ack: &Ack<'_>,
    ) -> Result<Option<Duration>, DecodeError> {
        let now = packet.now;
        if self.is_suspended() {
            self.wake(now);
        } else if self.peer_is_silent(now) {
            self.congestion.restart_round(now);
        }
        let queued_before = self.reliable.queued_bytes();
        let Self { sent, reliable, congestion, round_trip, stats, outcomes, .. } = self;
        let mut fates = Fates { reliable, congestion, round_trip, stats, outcomes };
        let sent_at = sent.acknowledge(now, ack, |fate| fates.learn(fate))?;

        self.liveness.answer();
        if let Some(goodbye) = &mut self.goodbye
            && self.reliable.queued_bytes() < queued_before
        {
            goodbye.progress_at = now;
        }
        Ok(sent_at.filter(|&sent_at| sent_at >= self.measures_from).map(|sent_at| {
            let sample = (now - sent_at).saturating_sub(ack.delay);
            let (unread_for, jitter) =
                (packet.unread_for + ack.unread_for, self.round_trip.jitter());
            self.congestion.on_round_trip(now, sent_at, sample, unread_for, jitter);
            self.round_trip.add_sample(sample, ack.delay);
            sample
        }))
    }
}

/// The parts of a connection that care what became of its packets.
pub(super) struct Fates<'a> {
    pub(super) reliable: &'a mut ReliableQueue,
    pub(super) congestion: &'a mut Congestion,
    pub(super) round_trip: &'a mut RoundTrip,
    pub(super) stats: &'a mut ConnectionStats,
    pub(super) outcomes: &'a mut Vec<Outcome>,
}

impl Fates<'_> {
    pub(super) fn learn(&mut self, fate: Fate) {
        let stats = &mut *self.stats;
        match fate {
            Fate::Arrived { sent_at, bytes, was_given_up } => {
                self.congestion.on_arrived(sent_at, bytes, was_given_up);
                if was_given_up {
                    self.round_trip.note_late_arrival();
                    stats.lost_datagrams -= 1;
                    stats.loss = (stats.loss - 1.0 / LOSS_MEMORY_PACKETS).max(0.0);
                } else {
                    stats.loss -= stats.loss / LOSS_MEMORY_PACKETS;
                }
            }
            Fate::Lost { sent_at } => {
                self.congestion.on_lost(sent_at);
                stats.lost_datagrams += 1;
                stats.loss += (1.0 - stats.loss) / LOSS_MEMORY_PACKETS;
            }
            Fate::ChunkArrived(id) | Fate::ChunkNeedsResending(id) if !id.channel.is_reliable() => {
                let arrived = matches!(fate, Fate::ChunkArrived(_));
                self.outcomes.push(Outcome { token: id.sequence as u32, arrived });
            }
            Fate::ChunkArrived(chunk) => self.reliable.confirm(chunk),
            Fate::ChunkNeedsResending(chunk) => self.reliable.resend(chunk),
        }
    }
}
