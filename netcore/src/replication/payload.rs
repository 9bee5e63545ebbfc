use smallvec::SmallVec;

use crate::service::{Message, MessageId, SendError, Sendable};
use crate::wire::{self, DecodeError, encode_growing};

pub(crate) const MAX_PAYLOAD_BYTES: usize = 64 << 10;

/// The message in an entity's event or in a call, still encoded.
///
/// One of up to 64 bytes is held without allocating, and none is larger than 64 KiB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payload {
    pub(super) id: MessageId,
    pub(super) bytes: SmallVec<[u8; 64]>,
}

impl Payload {
    /// Its type's id.
    pub fn id(&self) -> MessageId {
        self.id
    }

    /// Its bytes, which nothing has validated.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether it is a `T`.
    pub fn is<T: Message>(&self) -> bool {
        self.id == T::ID
    }

    /// Validates it as a `T`, and returns the value.
    pub fn decode<T: Message>(&self) -> Result<T::View<'_>, DecodeError> {
        if self.is::<T>() {
            wire::decode(&self.bytes)
        } else {
            Err(DecodeError::Invalid("message type"))
        }
    }

    pub(crate) fn new(id: MessageId, bytes: &[u8]) -> Self {
        Self { id, bytes: bytes.into() }
    }

    pub(crate) fn encode<T: Sendable>(value: &T, scratch: &mut Vec<u8>) -> Result<Self, SendError> {
        let bytes = encode_growing(scratch, 0, MAX_PAYLOAD_BYTES, |writer| value.encode(writer))
            .map_err(|cause| {
                SendError::of_encoding(value.message_type().name, MAX_PAYLOAD_BYTES, cause)
            })?;
        Ok(Self::new(value.message_type().id, bytes))
    }
}
