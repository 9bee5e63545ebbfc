use smallvec::SmallVec;

use crate::service::{Message, MessageId, SendError};
use crate::wire::{self, DecodeError, EncodeError};

pub(super) const MAX_PAYLOAD_BYTES: usize = 64 << 10;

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

    pub(super) fn encode<T: Message>(value: &T, scratch: &mut Vec<u8>) -> Result<Self, SendError> {
        let (message, limit_bytes) = (T::NAME, MAX_PAYLOAD_BYTES);
        match encode_growing(scratch, limit_bytes, |writer| value.encode(writer)) {
            Ok(bytes) => Ok(Self { id: T::ID, bytes: bytes.into() }),
            Err(EncodeError::BufferFull) => Err(SendError::TooLarge { message, limit_bytes }),
            Err(cause) => Err(SendError::Encode { message, cause }),
        }
    }
}

/// Runs `write` on `buffer`, which grows until it is large enough or has reached `limit_bytes`.
pub(super) fn encode_growing(
    buffer: &mut Vec<u8>,
    limit_bytes: usize,
    mut write: impl FnMut(&mut wire::BitWriter<'_>) -> Result<(), EncodeError>,
) -> Result<&[u8], EncodeError> {
    loop {
        let room_bytes = buffer.len().min(limit_bytes);
        let mut writer = wire::BitWriter::new(&mut buffer[..room_bytes]);
        match write(&mut writer) {
            Ok(()) => {
                let length = writer.finish().len();
                return Ok(&buffer[..length]);
            }
            Err(EncodeError::BufferFull) if room_bytes < limit_bytes => {
                buffer.resize((room_bytes * 4).max(256).min(limit_bytes), 0);
            }
            Err(error) => return Err(error),
        }
    }
}
