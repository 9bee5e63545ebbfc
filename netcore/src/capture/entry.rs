//! What the frames after the schema hold. Bytes that a later release appends to an entry are skipped.

use std::time::Duration;

use crate::connection::{Channel, DisconnectReason, parse};
use crate::service::{ClientId, Key, MessageId, Side};
use crate::time::{Tick, TickRate, TickTime};
use crate::wire::{DecodeError, varint};

pub(super) const HEADER: u16 = 0;
pub(super) const MESSAGE_TYPE: u16 = 1;
pub(super) const DEFINITION: u16 = 2;
const MOMENT: u16 = 3;
const OPEN: u16 = 4;
const TO_CLIENT: u16 = 5;
const TO_SERVER: u16 = 6;
const LINK: u16 = 7;
const CLOSE: u16 = 8;
const END: u16 = 9;
/// A reader may skip an unknown kind from here on, and must refuse one below.
pub(super) const FIRST_SKIPPABLE: u16 = 64;

/// A connection is named by a number that rises through the file.
#[derive(Clone, Debug)]
pub(super) enum Entry<'a> {
    Moment(Moment),
    Open(u64, Terms, Option<&'a [u8]>),
    Message(u64, Carried<'a>),
    Link(u64, Link),
    Close(u64, DisconnectReason),
    End,
}

/// When the entries that follow happened.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    pub(super) time: Duration,
    pub(super) server_time: TickTime,
}

#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub(super) recorded_by: Side,
    pub(super) client: ClientId,
    pub(super) tick_rate: TickRate,
    pub(super) features: u32,
    /// The schema's definitions that the other side did not have.
    pub(super) lacking: Vec<Key>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Carried<'a> {
    pub(super) to: Side,
    pub(super) channel: Channel,
    pub(super) tick: Tick,
    pub(super) id: MessageId,
    pub(super) payload: &'a [u8],
}

/// The recording side's view of a connection. Counts run from the connection's start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) round_trip_us: u64,
    pub(super) jitter_us: u64,
    /// Datagrams, their bytes, and the datagrams that were lost.
    pub(super) sent: [u64; 3],
    pub(super) received: [u64; 3],
}

impl<'a> Entry<'a> {
    /// Appends the entry, which follows a moment in `tick`.
    pub(super) fn write(&self, tick: Tick, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
        scratch.clear();
        let mut numbers =
            |numbers: &[u64]| numbers.iter().for_each(|&number| varint::push(scratch, number));
        let kind = match self {
            Self::Moment(Moment { time, server_time }) => {
                numbers(&[time.as_micros() as u64, server_time.to_256ths_since(Tick::default())]);
                MOMENT
            }
            Self::Open(connection, terms, baseline) => {
                let is_clients = u64::from(terms.recorded_by == Side::Client);
                numbers(&[
                    *connection,
                    is_clients,
                    terms.client.get(),
                    terms.tick_rate.hertz().into(),
                ]);
                numbers(&[terms.features.into(), terms.lacking.len() as u64]);
                terms.lacking.iter().for_each(|key| numbers(&[key.to_bits().into()]));
                parse::push_run(scratch, baseline.unwrap_or_default());
                OPEN
            }
            Self::Message(connection, message) => {
                let age = tick.since(message.tick);
                let (channel, age) = (message.channel.to_byte(), (age << 1 ^ age >> 31) as u32);
                numbers(&[*connection, channel.into(), age.into(), message.id.to_wire().into()]);
                parse::push_run(scratch, message.payload);
                if message.to == Side::Client { TO_CLIENT } else { TO_SERVER }
            }
            Self::Link(connection, link) => {
                numbers(&[*connection, link.round_trip_us, link.jitter_us]);
                numbers([link.sent, link.received].as_flattened());
                LINK
            }
            Self::Close(connection, reason) => {
                numbers(&[*connection]);
                let mut bytes = Vec::new();
                reason.write(&mut bytes);
                parse::push_run(scratch, &bytes);
                CLOSE
            }
            Self::End => END,
        };
        write_raw(kind, scratch, out);
    }

    /// Reads an entry that follows a moment in `tick`, unless its kind is unknown.
    pub(super) fn read(
        kind: u16,
        mut body: &'a [u8],
        tick: Tick,
    ) -> Result<Option<Self>, DecodeError> {
        let input = &mut body;
        Ok(Some(match kind {
            MOMENT => Self::Moment(Moment {
                time: Duration::from_micros(varint::take(input)?),
                server_time: TickTime::from_256ths_since(Tick::default(), varint::take(input)?),
            }),
            OPEN => Self::Open(
                varint::take(input)?,
                Terms::read(input)?,
                Some(parse::run(input)?).filter(|baseline| !baseline.is_empty()),
            ),
            TO_CLIENT | TO_SERVER => {
                let to = if kind == TO_CLIENT { Side::Client } else { Side::Server };
                let connection = varint::take(input)?;
                let channel = Channel::from_byte(parse::number(input)?);
                let channel = channel.ok_or(DecodeError::Invalid("channel"))?;
                let age: u32 = parse::number(input)?;
                let tick = tick - (age >> 1 ^ (age & 1).wrapping_neg());
                let (id, payload) = parse::record(input)?;
                let id = MessageId::from_wire(id);
                Self::Message(connection, Carried { to, channel, tick, id, payload })
            }
            LINK => {
                let mut next = || varint::take(input);
                let (connection, round_trip_us, jitter_us) = (next()?, next()?, next()?);
                let (sent, received) = ([next()?, next()?, next()?], [next()?, next()?, next()?]);
                Self::Link(connection, Link { round_trip_us, jitter_us, sent, received })
            }
            CLOSE => Self::Close(varint::take(input)?, DisconnectReason::read(parse::run(input)?)?),
            END => Self::End,
            HEADER | MESSAGE_TYPE | DEFINITION => {
                return Err(DecodeError::Invalid("second schema"));
            }
            _ => return Ok(None),
        }))
    }
}

impl Terms {
    fn read(input: &mut &[u8]) -> Result<Self, DecodeError> {
        Ok(Self {
            recorded_by: match varint::take(input)? {
                0 => Side::Server,
                1 => Side::Client,
                _ => return Err(DecodeError::Invalid("side")),
            },
            client: ClientId::new(varint::take(input)?),
            tick_rate: TickRate::new(parse::number(input)?)
                .ok_or(DecodeError::Invalid("tick rate"))?,
            features: parse::number(input)?,
            lacking: (0..varint::take(input)?)
                .map(|_| parse::number(input).map(Key::from_bits))
                .collect::<Result<_, _>>()?,
        })
    }
}

pub(super) fn write_raw(kind: u16, body: &[u8], out: &mut Vec<u8>) {
    varint::push(out, kind.into());
    parse::push_run(out, body);
}
