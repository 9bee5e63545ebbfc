use std::time::Duration;

use super::receive::Fates;
use super::{Connection, Outcome, Scratch};
use crate::connection::DisconnectReason;
use crate::connection::flow::{Demand, LINK_HEADER_BYTES};
use crate::connection::packet::{Frame, FrameWriter};
use crate::time::Instant;
use crate::transport::{Peer, Transport};

const CLOCK_INTERVAL: Duration = Duration::from_millis(30);
/// An established clock needs few readings, and each costs bytes.
const SETTLED_CLOCK_INTERVAL: Duration = Duration::from_millis(180);
const SETTLED_AFTER_PACKETS: u64 = 32;

/// Where a connection's datagrams go.
pub(crate) struct Path<'a> {
    pub(crate) transport: &'a mut dyn Transport,
    pub(crate) peer: Peer,
    pub(crate) scratch: &'a mut Scratch,
}

/// What the transport and the congestion window still take in this flush.
struct Room {
    bytes: usize,
    /// The part of it that reliable data must leave.
    unreliable_bytes: usize,
}

impl Connection {
    /// Sends what is due and what the budget allows, and drops the unreliable data that is left.
    ///
    /// A server gives its `clock` in 256ths of a tick, counted from the connection's first.
    pub(crate) fn transmit(&mut self, now: Instant, clock: Option<u64>, path: Path<'_>) {
        // Taken out, so that the packet can be filled while it is at hand.
        let Some(protection) = self.protection.take() else { return self.idle(now) };
        self.find_losses(now);
        let reliable_bytes = self.reliable.unsent_bytes();
        let unreliable_bytes = if self.admitted { self.unreliable.queued_bytes() } else { 0 };
        if unreliable_bytes > 0 {
            self.received.note_ride(now);
        }
        self.budget.refill(
            now,
            self.bytes_per_second(),
            Demand { reliable_bytes, unreliable_bytes },
        );
        let capacity_bytes =
            path.transport.send_capacity_bytes(path.peer).min(self.window_room_bytes());
        let mut room = Room {
            bytes: capacity_bytes,
            unreliable_bytes: unreliable_bytes.min(capacity_bytes / 2),
        };

        // A train of two or three datagrams would not repay its padding.
        let pads = reliable_bytes + unreliable_bytes > 3 * self.terms.datagram_bytes;

        loop {
            let number = self.sent.next_number();
            let frame_bytes = self.terms.datagram_bytes - protection.overhead_bytes(number);
            let mut packet = FrameWriter::new(&mut path.scratch.frames, frame_bytes);
            let Some(reliable_bytes) = self.fill(now, clock, &room, &mut packet) else { break };
            if pads {
                packet.pad_if_nearly_full();
            }
            let datagram = protection.seal(number, packet.bytes(), &mut path.scratch.datagram);
            path.transport.send(now, path.peer, datagram);
            room.bytes = room.bytes.saturating_sub(datagram.len());
            self.note_sent(now, datagram.len(), reliable_bytes, packet.elicits_ack());
        }
        self.protection = Some(protection);

        if self.admitted {
            let dropped = self.drop_unreliable();
            if room.bytes > 0 && (dropped > 0 || self.reliable.unsent_bytes() > 0) {
                self.congestion.on_data_held_back();
            }
        }
    }

    /// Stands for [`transmit`](Self::transmit) while there is no way to the peer.
    pub(crate) fn idle(&mut self, now: Instant) {
        if self.admitted {
            self.find_losses(now);
            self.drop_unreliable();
        }
    }

    /// Returns how many messages were waiting.
    #[inline]
    pub(super) fn drop_unreliable(&mut self) -> u64 {
        let unsent = self.unreliable.unwritten_tokens();
        self.outcomes.extend(unsent.map(|token| Outcome { token, arrived: false }));
        let dropped = self.unreliable.clear();
        self.stats.dropped_messages += dropped;
        dropped
    }

    /// Sends a last word that nobody waits on: a goodbye, or the echo of the peer's.
    pub(crate) fn abandon(&mut self, now: Instant, reason: &DisconnectReason, path: Path<'_>) {
        self.suspension = None;
        self.close_at_once(now, reason);
        self.transmit(now, None, path);
    }

    pub(super) fn find_losses(&mut self, now: Instant) {
        let (reordering, timeout) = (self.round_trip.reordering(), self.resend_timeout());
        let Self { sent, reliable, congestion, round_trip, stats, outcomes, .. } = self;
        let mut fates = Fates { reliable, congestion, round_trip, stats, outcomes };
        sent.find_losses(now, reordering, |fate| fates.learn(fate));
        sent.find_overdue(now, timeout, |fate| fates.learn(fate));
    }

    /// Returns how much reliable data the packet got, or `None` if there is nothing to send.
    fn fill(
        &mut self,
        now: Instant,
        clock: Option<u64>,
        room: &Room,
        packet: &mut FrameWriter<'_>,
    ) -> Option<usize> {
        if self.liveness.is_loading {
            packet.push(Frame::Loading);
        }
        let is_leaving_anyway = self.unreliable.queued_bytes() > 0 || self.goodbye.is_some();
        let ack = self.received.take_ack(now, is_leaving_anyway);
        let has_ack = ack.is_some_and(|ack| packet.push(Frame::Ack(ack)));
        if let Some(time) = clock
            && has_ack
            && now >= self.next_clock_at
        {
            packet.push(Frame::Clock(time));
            let settled = self.stats.received.count > SETTLED_AFTER_PACKETS;
            self.next_clock_at =
                now + if settled { SETTLED_CLOCK_INTERVAL } else { CLOCK_INTERVAL };
        }

        let mut reliable_bytes = 0;
        if room.bytes > 0 && self.sent.room_for_data_packets() > 0 {
            if self.budget.allows_reliable() && room.bytes > room.unreliable_bytes {
                let length_before = packet.bytes().len();
                while let Some(chunk) = self.reliable.write_next(packet, !self.admitted) {
                    self.sent.add_chunk(chunk);
                }
                reliable_bytes = packet.bytes().len() - length_before;
            }
            if self.admitted && self.budget.allows_unreliable() {
                self.write_unreliable(packet, has_ack);
            }
        }

        let may_speak = || has_ack || self.suspension.as_ref().is_none_or(|it| it.keeps_calling);
        if !packet.elicits_ack() && may_speak() {
            if let Some(goodbye) = &mut self.goodbye {
                goodbye.write_if_due(now, packet);
            } else if self.liveness.ping_is_due(now, has_ack) {
                packet.push(Frame::Ping);
            }
        }
        (has_ack || packet.elicits_ack()).then_some(reliable_bytes)
    }

    fn write_unreliable(&mut self, packet: &mut FrameWriter<'_>, has_ack: bool) {
        self.unreliable.write(packet, |id| self.sent.add_chunk(id));
        // Only a message from before the server named a smaller datagram misses an empty packet.
        while !has_ack && !packet.elicits_ack() && self.unreliable.queued_bytes() > 0 {
            self.unreliable.skip();
            self.stats.dropped_messages += 1;
            self.unreliable.write(packet, |id| self.sent.add_chunk(id));
        }
    }

    fn note_sent(&mut self, now: Instant, bytes: usize, reliable_bytes: usize, elicits_ack: bool) {
        self.stats.sent.add(bytes);
        let mut link_bytes = bytes + LINK_HEADER_BYTES;
        if elicits_ack {
            self.budget.spend(link_bytes, reliable_bytes);
            self.liveness.ask(now);
        } else {
            // Its answer may be long in coming, so it says nothing about the link's rate.
            self.budget.spend_if_able(std::mem::take(&mut link_bytes));
        }
        self.congestion.on_sent(now, link_bytes);
        let Self { sent, reliable, congestion, round_trip, stats, outcomes, .. } = self;
        let mut fates = Fates { reliable, congestion, round_trip, stats, outcomes };
        sent.push(now, link_bytes, |fate| fates.learn(fate));
    }
}
