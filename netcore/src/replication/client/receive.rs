//! Reads the stream. Whatever a packet says is stored at once, because it has been acknowledged.

use super::{ClientEvent, ReplicationClient};
use crate::replication::ids::HANDLE_BITS;
use crate::replication::stream::codes::read_gap;
use crate::replication::stream::messages::{Addressed, EntityNotice, EntityRequest};
use crate::replication::stream::{Header, Status};
use crate::replication::{ComponentId, Payload};
use crate::service::{Context, MessageId, Side};
use crate::wire::{BitReader, DecodeError};

/// Why a packet could not be used.
pub(super) enum Fault {
    /// The server takes the client to have something that it has not.
    OutOfStep,
    Malformed(DecodeError),
    TooManyEntities,
}

impl From<DecodeError> for Fault {
    fn from(error: DecodeError) -> Self {
        Self::Malformed(error)
    }
}

/// The packet that is being read.
pub(super) struct Packet<'a> {
    pub(super) reader: BitReader<'a>,
    pub(super) length_bits: usize,
    pub(super) tick: i64,
    pub(super) copy: u32,
    pub(super) usual_component: u16,
    pub(super) status: Status,
    /// Where the latest list of components began.
    pub(super) fields_bit: u32,
}

impl Packet<'_> {
    #[inline]
    pub(super) fn bit(&self) -> u32 {
        (self.length_bits - self.reader.bits_left()) as u32
    }
}

impl ReplicationClient {
    pub(super) fn take_packet(
        &mut self,
        bytes: &[u8],
        large_token: Option<u32>,
        context: &mut Context<'_>,
    ) {
        let tick = self.clock.count(context.message_tick());
        if let (None, Some(now), Some(rate)) =
            (large_token, context.server_time(), context.tick_rate())
        {
            self.clock.rate = rate;
            self.clock.note_arrival(context.message_tick(), now);
        }
        let overflowed = self.timeline.is_full();
        if overflowed {
            self.clear();
        }
        let outcome = self.read_packet(bytes, tick, large_token.is_some());

        // These fail only on a connection that is ending, or so backed up that it soon will.
        if let Some(token) = large_token {
            context.send_to_server(&EntityRequest::GotLargeRecord { token }).ok();
        }
        if overflowed || outcome.is_err() {
            self.stats.unusable_packets += 1;
            self.needs_resend = true;
        }
        match outcome {
            Ok(()) | Err(Fault::OutOfStep) => {}
            Err(Fault::Malformed(error)) => {
                tracing::debug!(%error, "a malformed packet of entities")
            }
            Err(Fault::TooManyEntities) => {
                return context.stop("the server sent more than max_entities entities");
            }
        }
        // The packets that follow before the server can have heard will be no better.
        let patience_ticks = i64::from(self.clock.rate.hertz()) / 4;
        let may_ask =
            self.asked_for_resend_at.is_none_or(|asked_at| tick > asked_at + patience_ticks);
        if self.needs_resend && may_ask {
            (self.needs_resend, self.asked_for_resend_at) = (false, Some(tick));
            context.send_to_server(&EntityRequest::Resend).ok();
        }
    }

    pub(super) fn take_notice(&mut self, notice: EntityNotice<'_>, context: &Context<'_>) {
        let tick = self.clock.count(context.message_tick());
        let event = match notice {
            EntityNotice::Refused { entity, component } => {
                ClientEvent::WriteRefused(entity, component.map(ComponentId))
            }
            EntityNotice::Event(Addressed { entity, id, bytes }) => ClientEvent::Event(
                entity,
                Payload { id: MessageId::from_wire(id), bytes: bytes.into() },
            ),
        };
        let is_allowed = !matches!(&event, ClientEvent::Event(_, payload) if !context.admits(payload.id, Side::Client));
        self.stats.dropped_events +=
            u64::from(!(is_allowed && self.pending_events.push(tick, event)));
    }

    pub(super) fn read_packet(
        &mut self,
        bytes: &[u8],
        tick: i64,
        is_large: bool,
    ) -> Result<(), Fault> {
        let mut reader = BitReader::new(bytes);
        let header = Header::read(tick, &mut reader)?;
        if let Some(status) = header.status {
            self.take_status(status, tick);
        }
        let status = self.status.ok_or(Fault::OutOfStep)?;
        if tick < status.entered_at {
            return Ok(());
        }
        if !is_large {
            self.count_packet(&header, tick);
        }
        let copy = self.timeline.keep(bytes);
        let mut packet = Packet {
            reader,
            length_bits: bytes.len() * 8,
            tick,
            copy,
            usual_component: header.usual_component,
            status,
            fields_bit: 0,
        };
        let outcome = self.read_records(header.gap_order, &mut packet);
        let outcome = outcome.and(self.take_courses(&packet));
        self.timeline.release(copy);
        outcome
    }

    fn read_records(&mut self, gap_order: u32, packet: &mut Packet<'_>) -> Result<(), Fault> {
        let (mut next_handle, mut outcome) = (0, Ok(()));
        while let Some(gap) = read_gap(&mut packet.reader, gap_order)? {
            let handle = next_handle + gap;
            if handle >> HANDLE_BITS != 0 {
                return Err(DecodeError::Invalid("handle").into());
            }
            #[cfg(feature = "capture")]
            let start_bit = packet.bit();
            match self.read_record(handle, packet) {
                Ok(()) => {}
                Err(Fault::OutOfStep) => outcome = Err(Fault::OutOfStep),
                Err(fault) => return Err(fault),
            }
            #[cfg(feature = "capture")]
            self.note_span(handle, start_bit, packet);
            next_handle = handle + 1;
        }
        outcome
    }

    pub(super) fn take_status(&mut self, status: Status, tick: i64) {
        let fills_before = match self.status {
            Some(known) if known.entered_at > status.entered_at => return,
            Some(known) if known.entered_at == status.entered_at => known.fills,
            _ => {
                self.forget_entities();
                self.early_events.retain(|event| !matches!(event, ClientEvent::RoomEntered(_)));
                self.early_events.push(ClientEvent::RoomEntered(status.room));
                self.status = Some(Status { fills: 0, ..status });
                0
            }
        };
        if let Some(known) = self.status.as_mut().filter(|_| status.fills > fills_before) {
            known.fills = status.fills;
            self.complete_at = Some(tick);
        }
    }

    fn count_packet(&mut self, header: &Header, tick: i64) {
        if self.newest.is_none_or(|(newest, ..)| tick > newest) {
            self.newest = Some((tick, 0, None));
            self.stats.cut_ticks += u64::from(header.was_cut);
        }
        if let Some((_, arrived, total)) =
            self.newest.as_mut().filter(|(newest, ..)| *newest == tick)
        {
            *arrived = arrived.saturating_add(1);
            *total = total.or(header.is_last.then(|| header.part.saturating_add(1)));
            self.stats.whole_ticks += u64::from(*total == Some(*arrived));
        }
    }
}
