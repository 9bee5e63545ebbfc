//! Message types as values, for bindings whose types Rust never sees.

use super::{Direction, Message, MessageId};
use crate::connection::Channel;
use crate::wire::{BitWriter, Encode, EncodeError, Layout};

/// The constants of a [`Message`], as a value. A [`Format`](crate::wire::format::Format) gives the
/// layout and the bytes of one that is described at run time.
///
/// ```
/// use netcore::service::MessageType;
/// use netcore::{Channel, MessageId, Protocol, wire::Layout};
///
/// let mut ping = MessageType::new(MessageId::game(1), "Ping", Layout::named("ping"));
/// ping.channel = Channel::UNRELIABLE;
/// Protocol::new().add_type(ping)?;
/// # Ok::<(), netcore::service::ProtocolError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageType {
    /// As [`Message::ID`].
    pub id: MessageId,
    /// As [`Message::NAME`]. Errors outlive the protocol, so a binding interns or leaks it.
    pub name: &'static str,
    /// As [`Encode::LAYOUT`].
    pub layout: Layout,
    /// As [`Message::CHANNEL`].
    pub channel: Channel,
    /// As [`Message::DIRECTION`].
    pub direction: Direction,
    /// As [`Message::OPTIONAL`].
    pub optional: bool,
}

impl MessageType {
    /// A required type that travels both ways, reliably and in order.
    pub const fn new(id: MessageId, name: &'static str, layout: Layout) -> Self {
        let (channel, direction) = (Channel::RELIABLE_ORDERED, Direction::Both);
        Self { id, name, layout, channel, direction, optional: false }
    }

    /// The description of `T`.
    #[inline]
    pub const fn of<T: Message>() -> Self {
        Self {
            channel: T::CHANNEL,
            direction: T::DIRECTION,
            optional: T::OPTIONAL,
            ..Self::new(T::ID, T::NAME, T::LAYOUT)
        }
    }

    /// A message of this type that is already encoded. Nothing checks the bytes before they arrive.
    #[inline]
    pub const fn with_bytes(self, bytes: &[u8]) -> RawMessage<'_> {
        RawMessage { message_type: self, bytes }
    }
}

/// What can be sent: any [`Message`], a [`RawMessage`], or a binding's own value of a type that is known
/// only at run time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    note = "add `#[derive(Message)]` and `#[message(id = N)]` to the type"
)]
pub trait Sendable: Encode {
    /// Its type, which must be in the protocol.
    fn message_type(&self) -> MessageType;
}

impl<T: Message> Sendable for T {
    #[inline(always)]
    fn message_type(&self) -> MessageType {
        const { MessageType::of::<T>() }
    }
}

/// An encoded message, from [`MessageType::with_bytes`].
#[derive(Clone, Copy, Debug)]
pub struct RawMessage<'a> {
    message_type: MessageType,
    bytes: &'a [u8],
}

impl Encode for RawMessage<'_> {
    const LAYOUT: Layout = Layout::named("raw");

    #[inline]
    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_bytes(self.bytes)
    }
}

impl Sendable for RawMessage<'_> {
    #[inline]
    fn message_type(&self) -> MessageType {
        self.message_type
    }
}
