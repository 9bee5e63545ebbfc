use super::shape::{Mirror, Shape};
use super::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout, Record};

/// From 1 to 8 switches in a whole byte, for a [`Record`], which cannot hold a `bool`.
///
/// They are the lowest `COUNT` bits. A byte with any other bit set is invalid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct FlagByte<const COUNT: u32>(u8);

impl<const COUNT: u32> FlagByte<COUNT> {
    const ALL_BITS: u8 = {
        assert!(matches!(COUNT, 1..=8), "a byte holds from 1 to 8 switches");
        u8::MAX >> (8 - COUNT)
    };

    /// The switches in `bits`, unless it has a bit that stands for none.
    #[inline]
    pub const fn from_bits(bits: u8) -> Option<Self> {
        if bits <= Self::ALL_BITS { Some(Self(bits)) } else { None }
    }

    /// The byte that goes on the wire.
    #[inline]
    pub const fn to_bits(self) -> u8 {
        self.0
    }

    /// Whether all of `switches` are on.
    #[inline]
    pub const fn contains(self, switches: Self) -> bool {
        self.0 & switches.0 == switches.0
    }

    /// A copy with `switches` turned on or off.
    #[inline]
    #[must_use]
    pub const fn with(self, switches: Self, on: bool) -> Self {
        Self(if on { self.0 | switches.0 } else { self.0 & !switches.0 })
    }
}

impl<const COUNT: u32> Encode for FlagByte<COUNT> {
    const LAYOUT: Layout = Layout::named("flags").with_number(COUNT as u64);

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        self.0.encode(writer)
    }
}

impl<const COUNT: u32> Decode<'_> for FlagByte<COUNT> {
    #[inline]
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Self::from_bits(u8::decode(reader)?).ok_or(DecodeError::Invalid("flags"))
    }
}

impl<const COUNT: u32> Record for FlagByte<COUNT> {
    const SIZE: usize = 1;

    #[allow(unsafe_code)]
    // SAFETY: `Self` is a transparent wrapper of `u8`.
    const SHAPE: Shape<Self> = unsafe { Shape::new(Some(Mirror::number(1, 0xff, Self::ALL_BITS))) };

    #[inline]
    fn store(&self, bytes: &mut [u8]) -> bool {
        self.0.store(bytes)
    }

    #[inline]
    fn is_valid(bytes: &[u8]) -> bool {
        u8::load(bytes) <= Self::ALL_BITS
    }

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        Self(u8::load(bytes))
    }
}
