use std::ops::{BitOr, BitOrAssign};

use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout, Record};

/// The switches of a [`VehicleSnapshot`](super::VehicleSnapshot), in one byte.
///
/// ```
/// use netcore::city::VehicleStateFlags as Flags;
///
/// let flags = (Flags::SOUND | Flags::HORN).with(Flags::HORN, false);
/// assert!(flags.contains(Flags::SOUND) && !flags.contains(Flags::HORN));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct VehicleStateFlags(u8);

impl VehicleStateFlags {
    /// No switch is on.
    pub const NONE: Self = Self(0);
    /// It is near enough to be heard.
    pub const SOUND: Self = Self(1);
    /// It is under full physics, not kinematic.
    pub const PHYSICS: Self = Self(2);
    /// Its horn is sounding.
    pub const HORN: Self = Self(4);
    /// It is braking.
    pub const BRAKING: Self = Self(8);

    const ALL: Self = Self(Self::SOUND.0 | Self::PHYSICS.0 | Self::HORN.0 | Self::BRAKING.0);

    /// Whether every switch in `flags` is on.
    #[inline]
    pub const fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// These switches, with those in `flags` turned on or off.
    #[inline]
    #[must_use]
    pub const fn with(self, flags: Self, on: bool) -> Self {
        Self(if on { self.0 | flags.0 } else { self.0 & !flags.0 })
    }

    /// The switches in `bits`, unless it has a bit that stands for none.
    #[inline]
    pub const fn from_bits(bits: u8) -> Option<Self> {
        if Self::ALL.contains(Self(bits)) { Some(Self(bits)) } else { None }
    }

    /// The byte that goes on the wire.
    #[inline]
    pub const fn to_bits(self) -> u8 {
        self.0
    }
}

impl BitOr for VehicleStateFlags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.with(other, true)
    }
}

impl BitOrAssign for VehicleStateFlags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Encode for VehicleStateFlags {
    const LAYOUT: Layout = Layout::named("flags").with_number(Self::ALL.0 as u64);

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.0.encode(writer)
    }
}

impl Decode<'_> for VehicleStateFlags {
    #[inline]
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Self::from_bits(u8::decode(reader)?).ok_or(DecodeError::Invalid("vehicle flags"))
    }
}

impl Record for VehicleStateFlags {
    const SIZE: usize = 1;

    #[inline]
    fn store(&self, bytes: &mut [u8]) -> bool {
        self.0.store(bytes)
    }

    #[inline]
    fn is_valid(bytes: &[u8]) -> bool {
        Self::from_bits(u8::load(bytes)).is_some()
    }

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        Self(u8::load(bytes))
    }
}
