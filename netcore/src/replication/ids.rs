use std::fmt;
use std::num::NonZeroU64;

use crate::service::MessageId;
use crate::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};

/// How many bits name an entity in the stream, which bounds the entities of one server.
pub(crate) const HANDLE_BITS: u32 = 20;
const GENERATION_BITS: u32 = 28;

/// Names an entity, on the server and on every client. A server never gives the same id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(NonZeroU64);

impl EntityId {
    pub(super) const MAX_GENERATION: u32 = Self::LOCAL_GENERATION - 1;
    /// No server gives this one out, so it marks the ids of predicted spawns.
    const LOCAL_GENERATION: u32 = (1 << GENERATION_BITS) - 1;

    /// The id that [`to_bits`](Self::to_bits) gave. No id is zero.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU64::new(bits) {
            Some(bits) => Some(Self(bits)),
            None => None,
        }
    }

    /// The id as a number, whose parts mean nothing to a game.
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The handle under which it was spawned. Entities of a mesh may share it.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        (self.0.get() & ((1 << HANDLE_BITS) - 1)) as usize
    }

    /// Whether this is a client's own id for a spawn that it predicted.
    ///
    /// Such an id means nothing to the server or to other clients.
    pub const fn is_local(self) -> bool {
        (self.0.get() >> HANDLE_BITS) as u32 & Self::LOCAL_GENERATION == Self::LOCAL_GENERATION
    }

    /// The id under which a client knows what its entity with this handle spawns with this key.
    #[cfg(feature = "prediction")]
    pub(crate) fn local(handle: usize, key: u16) -> Option<Self> {
        let lineage = u64::from(key) << GENERATION_BITS | u64::from(Self::LOCAL_GENERATION);
        Self::from_bits(lineage << HANDLE_BITS | handle as u64)
            .filter(|_| handle >> HANDLE_BITS == 0)
    }

    /// What stands for this entity in the [`local`](Self::local) ids of its spawns.
    #[cfg(feature = "prediction")]
    pub(crate) fn spawner_number(self) -> usize {
        // Every worker of a mesh counts its handles from 0.
        self.index() ^ usize::from(self.origin_and_generation().0 as u8) << (HANDLE_BITS - 8)
    }

    /// The key that went into a [`local`](Self::local) id.
    #[cfg(feature = "prediction")]
    pub(crate) fn local_key(self) -> u16 {
        (self.0.get() >> (HANDLE_BITS + GENERATION_BITS)) as u16
    }

    /// Whether a server could have made this id.
    #[cfg(feature = "mesh")]
    pub(super) fn is_spawnable(self) -> bool {
        (1..=Self::MAX_GENERATION).contains(&self.origin_and_generation().1)
    }

    /// What [`new`](Self::new) was given, but for the handle.
    pub(super) fn origin_and_generation(self) -> (u16, u32) {
        let lineage = self.0.get() >> HANDLE_BITS;
        ((lineage >> GENERATION_BITS) as u16, lineage as u32 & Self::LOCAL_GENERATION)
    }

    /// The id holds its first handle, so that finding an entity takes no hashing where it was spawned.
    pub(super) fn new(origin: u16, generation: u32, handle: usize) -> Option<Self> {
        let lineage = u64::from(origin) << GENERATION_BITS | u64::from(generation);
        let possible =
            (1..=Self::MAX_GENERATION).contains(&generation) && handle >> HANDLE_BITS == 0;
        Self::from_bits(lineage << HANDLE_BITS | handle as u64).filter(|_| possible)
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "entity {:x}", self.0)
    }
}

impl Encode for EntityId {
    const LAYOUT: Layout = Layout::named("entity id");

    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_varint(self.0.get())
    }
}

impl Decode<'_> for EntityId {
    fn decode(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Self::from_bits(reader.read_varint()?).ok_or(DecodeError::Invalid("entity id"))
    }
}

/// The number that stands for a type of component. The game and the library each have a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub(crate) u16);

impl ComponentId {
    /// An id in the game's range.
    ///
    /// # Panics
    /// If `number` is over 32,767. In a constant, that is a compile error.
    pub const fn game(number: u16) -> Self {
        assert!(number <= MessageId::MAX_NUMBER, "a component id is at most 32767");
        Self(number << 1)
    }

    /// An id in the range reserved for this library. A game must not define components there.
    ///
    /// # Panics
    /// As [`game`](Self::game).
    #[doc(hidden)]
    pub const fn library(number: u16) -> Self {
        Self(Self::game(number).0 | 1)
    }

    /// The number within its range.
    pub const fn number(self) -> u16 {
        self.0 >> 1
    }

    /// Whether it is in the library's range.
    pub const fn is_library(self) -> bool {
        self.0 & 1 == 1
    }
}

impl fmt::Display for ComponentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = if self.is_library() { "library id" } else { "id" };
        write!(formatter, "component {range} {}", self.number())
    }
}

/// The number that stands for a [`Prefab`](super::Prefab).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrefabId(u16);

impl PrefabId {
    /// The id with this number.
    pub const fn new(number: u16) -> Self {
        Self(number)
    }

    /// The id's number.
    pub const fn get(self) -> u16 {
        self.0
    }
}

impl fmt::Display for PrefabId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "prefab id {}", self.0)
    }
}

/// A world of its own, such as a lobby or a match. Entities and clients start in the default, 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomId(u32);

impl RoomId {
    /// The room with this number. Rooms need no setting up.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The room's number.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for RoomId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "room {}", self.0)
    }
}
