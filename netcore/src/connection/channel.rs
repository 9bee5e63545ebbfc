/// What is promised about a message's arrival. No mode ever delivers one twice or in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delivery {
    /// May be lost, and may overtake others. Must fit in one datagram.
    Unreliable,
    /// As `Unreliable`, but is dropped if a later message of its channel has already arrived.
    Sequenced,
    /// Always arrives, and need not wait for earlier messages that were lost.
    ReliableUnordered,
    /// Always arrives, after all earlier messages of its channel.
    ReliableOrdered,
}

/// A delivery mode and a lane. A loss or a backlog on one channel never holds up another.
///
/// Channels need no setting up. Each mode has 32 lanes: 0 to 15 are the game's, and the library
/// keeps its own messages to the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Channel(u8);

impl Channel {
    /// Lane 0 of [`Delivery::Unreliable`].
    pub const UNRELIABLE: Self = Self::new(Delivery::Unreliable, 0);
    /// Lane 0 of [`Delivery::Sequenced`].
    pub const SEQUENCED: Self = Self::new(Delivery::Sequenced, 0);
    /// Lane 0 of [`Delivery::ReliableUnordered`].
    pub const RELIABLE_UNORDERED: Self = Self::new(Delivery::ReliableUnordered, 0);
    /// Lane 0 of [`Delivery::ReliableOrdered`].
    pub const RELIABLE_ORDERED: Self = Self::new(Delivery::ReliableOrdered, 0);

    /// The highest lane that [`new`](Self::new) accepts; the one above carries the handshake.
    pub const MAX_LANE: u8 = 30;

    /// Carries the messages by which a client joins.
    pub(crate) const CONTROL: Self = Self((Delivery::ReliableOrdered as u8) << 5 | 31);

    /// The channel with this mode and lane.
    ///
    /// # Panics
    /// If `lane` is over [`MAX_LANE`](Self::MAX_LANE). In a constant, that is a compile error.
    pub const fn new(delivery: Delivery, lane: u8) -> Self {
        assert!(lane <= Self::MAX_LANE, "a channel's lane is at most 30");
        Self((delivery as u8) << 5 | lane)
    }

    /// The delivery mode.
    #[inline]
    pub const fn delivery(self) -> Delivery {
        match self.0 >> 5 {
            0 => Delivery::Unreliable,
            1 => Delivery::Sequenced,
            2 => Delivery::ReliableUnordered,
            _ => Delivery::ReliableOrdered,
        }
    }

    /// The lane.
    #[inline]
    pub const fn lane(self) -> u8 {
        self.0 & 31
    }

    /// Whether messages on this channel always arrive.
    #[inline]
    pub const fn is_reliable(self) -> bool {
        matches!(self.delivery(), Delivery::ReliableUnordered | Delivery::ReliableOrdered)
    }

    pub(crate) const fn from_byte(byte: u8) -> Option<Self> {
        if byte < 0x80 { Some(Self(byte)) } else { None }
    }

    pub(crate) const fn to_byte(self) -> u8 {
        self.0
    }
}

impl std::fmt::Debug for Channel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?} lane {}", self.delivery(), self.lane())
    }
}
