use std::ops::{BitOr, BitOrAssign};

use crate::Wire;
use crate::wire::{FlagByte, Record};

/// The switches of a [`VehicleSnapshot`](super::VehicleSnapshot), in one byte.
///
/// ```
/// use netcore::city::VehicleStateFlags as Flags;
///
/// let flags = (Flags::SOUND | Flags::HORN).with(Flags::HORN, false);
/// assert!(flags.contains(Flags::SOUND) && !flags.contains(Flags::HORN));
/// ```
#[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct VehicleStateFlags(FlagByte<4>);

impl VehicleStateFlags {
    /// No switch is on.
    pub const NONE: Self = Self::from_bits(0).unwrap();
    /// It is near enough to be heard.
    pub const SOUND: Self = Self::from_bits(1).unwrap();
    /// It is under full physics, not kinematic.
    pub const PHYSICS: Self = Self::from_bits(2).unwrap();
    /// Its horn is sounding.
    pub const HORN: Self = Self::from_bits(4).unwrap();
    /// It is braking.
    pub const BRAKING: Self = Self::from_bits(8).unwrap();

    /// Whether every switch in `flags` is on.
    #[inline]
    pub const fn contains(self, flags: Self) -> bool {
        self.0.contains(flags.0)
    }

    /// These switches, with those in `flags` turned on or off.
    #[inline]
    #[must_use]
    pub const fn with(self, flags: Self, on: bool) -> Self {
        Self(self.0.with(flags.0, on))
    }

    /// The switches in `bits`, unless it has a bit that stands for none.
    #[inline]
    pub const fn from_bits(bits: u8) -> Option<Self> {
        match FlagByte::from_bits(bits) {
            Some(byte) => Some(Self(byte)),
            None => None,
        }
    }

    /// The byte that goes on the wire.
    #[inline]
    pub const fn to_bits(self) -> u8 {
        self.0.to_bits()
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
