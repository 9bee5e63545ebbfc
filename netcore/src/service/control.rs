//! The messages by which a client joins once there are keys, and is sent on.

use std::time::Duration;

use super::catalog::Catalog;
use super::config::MAX_JOIN_FIELD_BYTES;
use super::{ClientId, Redirect};
use crate::connection::parse;
use crate::time::{Tick, TickRate};
use crate::wire::{DecodeError, varint};

#[derive(Debug)]
pub(super) enum Control<'a> {
    Join(Join<'a>),
    /// Sent by the server if the fingerprints differ, and by the client in answer.
    Catalog(Catalog<'a>),
    Welcome(Welcome),
    /// The client has read the welcome.
    Ready,
    /// Comes before the goodbye that it explains.
    Redirect(Redirect),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Join<'a> {
    pub(super) version: u32,
    pub(super) features: u64,
    pub(super) fingerprint: u64,
    pub(super) ticket: &'a [u8],
    pub(super) join_data: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Welcome {
    pub(super) client: ClientId,
    pub(super) features: u64,
    pub(super) tick_rate: TickRate,
    /// What the connection counts its ticks from, so that they stay short on an old server.
    pub(super) first_tick: Tick,
    /// The server's time in 256ths of a tick since then.
    pub(super) clock: u64,
    /// What lets the client resume. A server that offers no such thing leaves it out.
    pub(super) resumption: Option<Resumption>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Resumption {
    pub(super) secret: [u8; 32],
    pub(super) grace_period: Duration,
}

impl<'a> Control<'a> {
    pub(super) fn to_record(&self) -> Vec<u8> {
        let out = &mut Vec::new();
        let id = match self {
            Self::Join(join) => {
                varint::push(out, join.version.into());
                varint::push(out, join.features);
                out.extend(join.fingerprint.to_le_bytes());
                parse::push_run(out, join.ticket);
                parse::push_run(out, join.join_data);
                0
            }
            Self::Catalog(catalog) => {
                catalog.write(out);
                1
            }
            Self::Welcome(welcome) => {
                let Welcome { client, features, tick_rate, first_tick, clock, resumption } =
                    welcome;
                let (hertz, first_tick) = (tick_rate.hertz().into(), first_tick.get().into());
                for number in [client.get(), *features, hertz, first_tick, *clock] {
                    varint::push(out, number);
                }
                if let Some(Resumption { secret, grace_period }) = resumption {
                    out.extend(secret);
                    let grace_ms = grace_period.as_micros().div_ceil(1000);
                    varint::push(out, grace_ms.try_into().unwrap_or(u64::MAX));
                }
                2
            }
            Self::Ready => 3,
            Self::Redirect(redirect) => {
                redirect.write(out);
                4
            }
        };
        let mut record = vec![id];
        parse::push_run(&mut record, out);
        record
    }

    /// Takes one record off `records`. What a later version adds, to a record or as one, is skipped.
    pub(super) fn read(records: &mut &'a [u8]) -> Result<Option<Self>, DecodeError> {
        let (id, mut payload) = parse::record(records)?;
        let input = &mut payload;
        Ok(Some(match id {
            0 => Self::Join(Join {
                version: parse::number(input)?,
                features: parse::number(input)?,
                fingerprint: u64::from_le_bytes(parse::array(input)?),
                ticket: join_field(input)?,
                join_data: join_field(input)?,
            }),
            1 => Self::Catalog(Catalog::read(input)?),
            2 => Self::Welcome(Welcome {
                client: ClientId::new(parse::number(input)?),
                features: parse::number(input)?,
                tick_rate: TickRate::new(parse::number(input)?)
                    .ok_or(DecodeError::Invalid("tick rate"))?,
                first_tick: Tick::new(parse::number(input)?),
                clock: parse::number(input)?,
                resumption: match input {
                    [] => None,
                    _ => Some(Resumption {
                        secret: parse::array(input)?,
                        grace_period: Duration::from_millis(parse::number(input)?),
                    }),
                },
            }),
            3 => Self::Ready,
            4 => Self::Redirect(Redirect::read(input)?),
            _ => return Ok(None),
        }))
    }
}

fn join_field<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let field = Some(parse::run(input)?).filter(|field| field.len() <= MAX_JOIN_FIELD_BYTES);
    field.ok_or(DecodeError::Invalid("ticket or join data: it is over 16 KiB"))
}

pub(super) const OUT_OF_TURN: DecodeError = DecodeError::Invalid("step of joining");
