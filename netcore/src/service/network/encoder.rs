use crate::connection::MAX_RECORD_HEADER_BYTES;
use crate::service::{MessageType, SendError, Sendable};
use crate::wire::{encode_growing, varint};

const FIRST_CAPACITY_BYTES: usize = 2048;

/// Encodes one message at a time, into a buffer that grows to the largest so far.
#[derive(Debug)]
pub(crate) struct Encoder {
    buffer: Vec<u8>,
}

impl Default for Encoder {
    fn default() -> Self {
        Self { buffer: vec![0; MAX_RECORD_HEADER_BYTES + FIRST_CAPACITY_BYTES] }
    }
}

impl Encoder {
    /// Returns the record, and the size of the message in it.
    #[inline]
    pub(super) fn encode<T: Sendable>(
        &mut self,
        value: &T,
        limit_bytes: usize,
    ) -> Result<(&[u8], usize), SendError> {
        let MessageType { id, name, .. } = value.message_type();
        let length =
            encode_growing(&mut self.buffer, MAX_RECORD_HEADER_BYTES, limit_bytes, |writer| {
                value.encode(writer)
            })
            .map_err(|cause| SendError::of_encoding(name, limit_bytes, cause))?
            .len();
        // The header goes right before the message, so that the record is one slice.
        let id = u64::from(id.to_wire());
        let length_at = MAX_RECORD_HEADER_BYTES - varint::len(length as u64);
        let id_at = length_at - varint::len(id);
        varint::put(&mut self.buffer[length_at..], length as u64);
        varint::put(&mut self.buffer[id_at..], id);
        Ok((&self.buffer[id_at..MAX_RECORD_HEADER_BYTES + length], length))
    }
}
