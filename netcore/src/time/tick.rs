use std::fmt;
use std::ops::{Add, Sub};

use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};

/// One step of the server's simulation.
///
/// The count wraps round, so ticks have no `<`: compare them with [`is_after`](Self::is_after) or
/// [`since`](Self::since), which are right for ticks less than 2³¹ apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tick(u32);

impl Tick {
    /// The tick with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The tick's number.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The number of ticks from `other` to this one; negative if this one is earlier.
    #[inline]
    pub const fn since(self, other: Self) -> i32 {
        self.0.wrapping_sub(other.0) as i32
    }

    /// Whether this tick is later than `other`.
    #[inline]
    pub const fn is_after(self, other: Self) -> bool {
        self.since(other) > 0
    }
}

impl Add<u32> for Tick {
    type Output = Self;

    #[inline]
    fn add(self, ticks: u32) -> Self {
        Self(self.0.wrapping_add(ticks))
    }
}

impl Sub<u32> for Tick {
    type Output = Self;

    #[inline]
    fn sub(self, ticks: u32) -> Self {
        Self(self.0.wrapping_sub(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Encode for Tick {
    const LAYOUT: Layout = Layout::named("tick");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bits(self.0.into(), 32)
    }
}

impl Decode<'_> for Tick {
    #[inline]
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(Self(reader.read_bits(32)? as u32))
    }
}

/// A moment on the server's timeline: a tick, and how far it has got towards the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TickTime {
    /// Ticks in 32.32 fixed point, so that it wraps with [`Tick`] and never loses precision.
    fixed: u64,
}

impl TickTime {
    const ONE_TICK: f64 = (1u64 << 32) as f64;

    /// The tick that has begun.
    #[inline]
    pub const fn tick(self) -> Tick {
        Tick((self.fixed >> 32) as u32)
    }

    /// How much of that tick has passed, from 0 up to 1.
    #[inline]
    pub fn fraction(self) -> f64 {
        f64::from(self.fixed as u32) / Self::ONE_TICK
    }

    /// This moment moved by a number of ticks, backwards if it is negative.
    #[inline]
    #[must_use]
    pub fn offset_by(self, ticks: f64) -> Self {
        Self { fixed: self.fixed.wrapping_add_signed((ticks * Self::ONE_TICK) as i64) }
    }

    /// The ticks from `other` to this moment; negative if this one is earlier.
    #[inline]
    pub fn since(self, other: Self) -> f64 {
        self.fixed.wrapping_sub(other.fixed) as i64 as f64 / Self::ONE_TICK
    }

    /// The form that goes on the wire: 256ths of a tick since `base`.
    pub(crate) fn to_256ths_since(self, base: Tick) -> u64 {
        self.fixed.wrapping_sub(Self::from(base).fixed) >> 24
    }

    pub(crate) fn from_256ths_since(base: Tick, parts: u64) -> Self {
        Self { fixed: Self::from(base).fixed.wrapping_add(parts << 24) }
    }
}

impl From<Tick> for TickTime {
    #[inline]
    fn from(tick: Tick) -> Self {
        Self { fixed: u64::from(tick.0) << 32 }
    }
}
