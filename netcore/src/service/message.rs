use std::fmt;

use super::Side;
use crate::connection::Channel;
use crate::wire::{Decode, Encode};

/// A type that can be sent. Derive it with [`#[derive(Message)]`](macro@crate::Message).
pub trait Message: Encode {
    /// Names the type on the wire. It must be unique in a protocol, and the same in every build.
    const ID: MessageId;
    /// Names the type in errors and statistics. Renaming a message breaks no compatibility.
    const NAME: &'static str;
    /// How it travels, unless a send says otherwise.
    const CHANNEL: Channel;
    /// Who may send it.
    const DIRECTION: Direction = Direction::Both;
    /// Whether a peer that lacks this message may still connect. Such a peer is never sent it.
    const OPTIONAL: bool = false;

    /// What a receiver gets: `Self`, borrowing from the receive buffer if it borrows at all.
    type View<'a>: Decode<'a>;
}

/// Which way a message may travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Either side may send it.
    Both,
    /// Only the server may send it.
    ToClient,
    /// Only a client may send it.
    ToServer,
}

impl Direction {
    #[inline]
    pub(super) const fn reaches(self, side: Side) -> bool {
        !matches!((self, side), (Self::ToClient, Side::Server) | (Self::ToServer, Side::Client))
    }
}

/// The number that stands for a message type on the wire.
///
/// The game and the library each have a range of their own. In both, numbers under 64 take one
/// byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MessageId(u16);

impl MessageId {
    /// The highest number in either range.
    pub const MAX_NUMBER: u16 = u16::MAX >> 1;

    /// An id in the game's range.
    ///
    /// # Panics
    /// If `number` is over [`MAX_NUMBER`](Self::MAX_NUMBER). In a constant, that is a compile error.
    pub const fn game(number: u16) -> Self {
        assert!(number <= Self::MAX_NUMBER, "a message id is at most 32767");
        Self(number << 1)
    }

    /// An id in the range reserved for this library. A game must not define messages there.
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

    pub(crate) const fn from_wire(number: u16) -> Self {
        Self(number)
    }

    pub(crate) const fn to_wire(self) -> u16 {
        self.0
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = if self.is_library() { "library id" } else { "id" };
        write!(formatter, "{range} {}", self.number())
    }
}
