use std::time::Duration;

use super::WINDOW_PACKETS;
use crate::connection::{Channel, parse};
use crate::wire::{DecodeError, varint};

// A first byte under 0x80 is a channel.
const ACK: u8 = 0x80;
const PING: u8 = 0x81;
const LOADING: u8 = 0x82;
const TICK: u8 = 0x83;
const CLOCK: u8 = 0x84;
const CLOSE: u8 = 0x85;
const PADDING: u8 = 0x86;

const ACK_DELAY_UNIT_US: u64 = 250;

/// One part of a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frame<'a> {
    /// Whole unreliable or sequenced messages.
    Records {
        channel: Channel,
        records: &'a [u8],
    },
    Chunk(Chunk<'a>),
    Ack(Ack<'a>),
    /// Asks for an acknowledgement.
    Ping,
    /// The sender may fall silent for a long time.
    Loading,
    /// The tick of the messages that follow, counted from the connection's first.
    Tick(u32),
    /// The server's time in 256ths of a tick, counted from the connection's first.
    Clock(u64),
    /// A goodbye, which takes effect once this many chunks have arrived.
    Close {
        chunks: u64,
        reason: &'a [u8],
    },
    /// Stands for nothing. It ends the packet, and this many bytes follow it.
    Padding(usize),
}

/// The unit of reliable delivery: whole messages, or a piece of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chunk<'a> {
    pub(crate) channel: Channel,
    pub(crate) sequence: u64,
    pub(crate) fragment: Fragment,
    pub(crate) bytes: &'a [u8],
}

/// A chunk's place among those that must be delivered together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fragment {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Fragment {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };
}

/// Says which packets have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ack<'a> {
    pub(crate) largest: u64,
    /// The time from reading the largest to sending this.
    pub(crate) delay: Duration,
    /// How long the largest may have waited to be read.
    pub(crate) unread_for: Duration,
    /// How many packets right below the largest have all arrived.
    pub(crate) run: u64,
    /// A bit for each packet below those, newest first.
    pub(crate) older: &'a [u8],
}

impl Ack<'_> {
    pub(crate) fn lowest_covered(&self) -> u64 {
        (self.largest - self.run).saturating_sub(self.older.len() as u64 * 8)
    }

    /// Whether a packet in the covered range has arrived.
    pub(crate) fn confirms(&self, number: u64) -> bool {
        match (self.largest - number).checked_sub(self.run + 1) {
            None => true,
            Some(bit) => self.older[bit as usize / 8] >> (bit % 8) & 1 == 1,
        }
    }
}

impl<'a> Frame<'a> {
    #[inline]
    pub(crate) fn read(input: &mut &'a [u8]) -> Result<Self, DecodeError> {
        let [kind] = parse::array(input)?;
        Ok(match (kind, Channel::from_byte(kind)) {
            (_, Some(channel)) if channel.is_reliable() => Self::Chunk(read_chunk(channel, input)?),
            (_, Some(channel)) => Self::Records { channel, records: read_content(input)? },
            (ACK, _) => Self::Ack(read_ack(input)?),
            (PING, _) => Self::Ping,
            (LOADING, _) => Self::Loading,
            (TICK, _) => Self::Tick(parse::number(input)?),
            (CLOCK, _) => Self::Clock(varint::take(input)?),
            (CLOSE, _) => Self::Close { chunks: varint::take(input)?, reason: parse::run(input)? },
            (PADDING, _) => Self::Padding(std::mem::take(input).len()),
            _ => return Err(DecodeError::Invalid("frame")),
        })
    }

    #[inline]
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Records { channel, records } => {
                out.push(channel.to_byte());
                parse::push_run(out, records);
            }
            Self::Chunk(Chunk { channel, sequence, fragment, bytes }) => {
                out.push(channel.to_byte());
                varint::push(out, sequence << 1 | u64::from(fragment != Fragment::WHOLE));
                if fragment != Fragment::WHOLE {
                    varint::push(out, fragment.index.into());
                    varint::push(out, fragment.count.into());
                }
                parse::push_run(out, bytes);
            }
            Self::Ack(Ack { largest, delay, unread_for, run, older }) => {
                out.push(ACK);
                varint::push(out, largest);
                varint::push(out, saturate(delay.as_micros() / u128::from(ACK_DELAY_UNIT_US)));
                varint::push(out, saturate(unread_for.as_micros().div_ceil(1000)));
                varint::push(out, run);
                parse::push_run(out, older);
            }
            Self::Ping => out.push(PING),
            Self::Loading => out.push(LOADING),
            Self::Tick(ticks) => {
                out.push(TICK);
                varint::push(out, ticks.into());
            }
            Self::Clock(time) => {
                out.push(CLOCK);
                varint::push(out, time);
            }
            Self::Close { chunks, reason } => {
                out.push(CLOSE);
                varint::push(out, chunks);
                parse::push_run(out, reason);
            }
            Self::Padding(bytes) => {
                out.push(PADDING);
                out.resize(out.len() + bytes, 0);
            }
        }
    }

    /// Whether a packet that holds this frame must be acknowledged.
    #[inline]
    pub(crate) fn elicits_ack(&self) -> bool {
        self.holds_messages() || matches!(self, Self::Ping | Self::Close { .. })
    }

    #[inline]
    pub(crate) fn holds_messages(&self) -> bool {
        matches!(self, Self::Records { .. } | Self::Chunk(_))
    }
}

fn saturate(units: u128) -> u64 {
    units.min(u32::MAX.into()) as u64
}

fn read_chunk<'a>(channel: Channel, input: &mut &'a [u8]) -> Result<Chunk<'a>, DecodeError> {
    let tagged = varint::take(input)?;
    let (sequence, mut fragment) = (tagged >> 1, Fragment::WHOLE);
    if tagged & 1 == 1 {
        fragment = Fragment { index: parse::number(input)?, count: parse::number(input)? };
        let Fragment { index, count } = fragment;
        if count < 2 || index >= count || u64::from(index) > sequence {
            return Err(DecodeError::Invalid("fragment"));
        }
    }
    Ok(Chunk { channel, sequence, fragment, bytes: read_content(input)? })
}

/// An empty frame would take a place in the inbox, and escape the limit on messages.
#[inline]
fn read_content<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    Some(parse::run(input)?)
        .filter(|bytes| !bytes.is_empty())
        .ok_or(DecodeError::Invalid("empty frame"))
}

fn read_ack<'a>(input: &mut &'a [u8]) -> Result<Ack<'a>, DecodeError> {
    let ack = Ack {
        largest: varint::take(input)?,
        delay: Duration::from_micros(u64::from(parse::number::<u32>(input)?) * ACK_DELAY_UNIT_US),
        unread_for: Duration::from_millis(parse::number::<u32>(input)?.into()),
        run: varint::take(input)?,
        older: parse::run(input)?,
    };
    let possible =
        ack.run <= ack.largest.min(WINDOW_PACKETS) && ack.older.len() as u64 <= WINDOW_PACKETS / 8;
    possible.then_some(ack).ok_or(DecodeError::Invalid("acknowledgement"))
}

/// Fills one packet with frames.
pub(crate) struct FrameWriter<'a> {
    bytes: &'a mut Vec<u8>,
    capacity_bytes: usize,
    tick: u32,
    elicits_ack: bool,
}

impl<'a> FrameWriter<'a> {
    pub(crate) fn new(bytes: &'a mut Vec<u8>, capacity_bytes: usize) -> Self {
        bytes.clear();
        Self { bytes, capacity_bytes, tick: 0, elicits_ack: false }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.bytes
    }

    pub(crate) fn elicits_ack(&self) -> bool {
        self.elicits_ack
    }

    /// Adds the frame if it fits.
    #[inline]
    pub(crate) fn push(&mut self, frame: Frame<'_>) -> bool {
        self.push_at(self.tick, frame)
    }

    /// Adds a frame of messages that were sent in `tick`, if it fits.
    #[inline]
    pub(crate) fn push_at(&mut self, tick: u32, frame: Frame<'_>) -> bool {
        let length_before = self.bytes.len();
        if tick != self.tick {
            Frame::Tick(tick).write(self.bytes);
        }
        frame.write(self.bytes);
        if self.bytes.len() > self.capacity_bytes {
            self.bytes.truncate(length_before);
            return false;
        }
        self.tick = tick;
        self.elicits_ack |= frame.elicits_ack();
        true
    }

    /// Fills a nearly full packet to the brim.
    ///
    /// An operating system takes a train of equal datagrams in one piece, at a tenth of the cost.
    pub(crate) fn pad_if_nearly_full(&mut self) {
        let room_bytes = self.capacity_bytes - self.bytes.len();
        if (1..=self.capacity_bytes / 25).contains(&room_bytes) {
            self.push(Frame::Padding(room_bytes - 1));
        }
    }

    /// How many bytes of records from `tick` would fit in one more frame.
    pub(crate) fn room_for_records(&self, tick: u32) -> usize {
        let tick_bytes = if tick == self.tick { 0 } else { 1 + varint::len(tick.into()) };
        self.capacity_bytes.saturating_sub(self.bytes.len() + tick_bytes + 3)
    }
}
