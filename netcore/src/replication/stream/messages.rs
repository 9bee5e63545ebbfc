//! The messages that replication travels in.

use crate::replication::EntityId;
use crate::replication::payload::MAX_PAYLOAD_BYTES;
use crate::service::{Protocol, ProtocolError};
use crate::{Message, Wire};

/// No record is larger than this, nor than the connection's largest message.
pub(in crate::replication) const MAX_RECORD_BYTES: usize = 1 << 20;

pub(in crate::replication) fn add_to(protocol: &mut Protocol) -> Result<(), ProtocolError> {
    protocol.add::<EntityStream>()?.add::<LargeRecord>()?.add::<EntityNotice>()?;
    protocol.add::<EntityRequest>()?.add::<OwnerPose>().map(drop)
}

/// Defines an unreliable message of bits that its user writes and reads itself.
///
/// It has no length of its own, because it is all that the message holds.
macro_rules! packet_message {
    ($(#[$doc:meta])* $name:ident, $layout:literal, library_id = $id:literal, $direction:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub(crate) struct $name<'a>(pub(crate) &'a [u8]);

        const _: () = {
            use $crate::wire::{self, BitReader, BitWriter, DecodeError, EncodeError, Layout};
            use $crate::{Channel, Delivery, Direction, MessageId};

            impl wire::Encode for $name<'_> {
                const LAYOUT: Layout = Layout::named($layout);

                #[inline]
                fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
                    writer.write_bytes(self.0)
                }
            }

            impl<'a> wire::Decode<'a> for $name<'a> {
                #[inline]
                fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
                    reader.read_bytes(reader.bits_left() / 8).map(Self)
                }
            }

            impl $crate::Message for $name<'_> {
                const ID: MessageId = MessageId::library($id);
                const NAME: &'static str = stringify!($name);
                const CHANNEL: Channel = Channel::new(Delivery::Unreliable, 17);
                const DIRECTION: Direction = Direction::$direction;
                type View<'a> = $name<'a>;
            }
        };
    };
}
#[cfg(feature = "prediction")]
pub(crate) use packet_message;

packet_message! {
    /// One packet of the stream.
    EntityStream, "entity stream", library_id = 0, ToClient
}

/// A packet whose one record fits in no datagram.
#[derive(Message, Debug)]
#[message(library_id = 1, delivery = reliable_unordered, lane = 17, to_client)]
pub(in crate::replication) struct LargeRecord<'a> {
    pub(in crate::replication) token: u32,
    #[wire(max_len = MAX_RECORD_BYTES)]
    pub(in crate::replication) packet: &'a [u8],
}

/// A game's message, addressed to an entity.
#[derive(Wire, Clone, Copy, Debug)]
pub(in crate::replication) struct Addressed<'a> {
    pub(in crate::replication) entity: EntityId,
    #[wire(varint)]
    pub(in crate::replication) id: u16,
    #[wire(max_len = MAX_PAYLOAD_BYTES)]
    pub(in crate::replication) bytes: &'a [u8],
}

#[derive(Message, Debug)]
#[message(library_id = 2, lane = 17, to_client)]
pub(in crate::replication) enum EntityNotice<'a> {
    Event(Addressed<'a>),
    /// A proposal of this component, or of the pose, was not taken.
    Refused {
        entity: EntityId,
        component: Option<u16>,
    },
}

#[derive(Message, Debug)]
#[message(library_id = 3, lane = 17, to_server)]
pub(in crate::replication) enum EntityRequest<'a> {
    Call(Addressed<'a>),
    /// The id is a component's, and the bytes are all of its fields.
    Propose(Addressed<'a>),
    GotLargeRecord {
        token: u32,
    },
    Resend,
}

#[derive(Message, Clone, Copy, Debug)]
#[message(library_id = 4, delivery = sequenced, lane = 17, to_server)]
pub(in crate::replication) struct OwnerPose {
    pub(in crate::replication) entity: EntityId,
    pub(in crate::replication) position: [f32; 3],
    pub(in crate::replication) rotation: OwnerRotation,
}

#[derive(Wire, Clone, Copy, Debug)]
pub(in crate::replication) enum OwnerRotation {
    YawDegrees(f32),
    Quaternion([f32; 4]),
}
