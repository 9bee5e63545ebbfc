use crate::connection::{ConnectionConfig, MIN_DATAGRAM_BYTES, parse};
use crate::transport::Description;
use crate::wire::DecodeError;

/// The limits that one side offers, or that both have agreed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Terms {
    pub(crate) datagram_bytes: usize,
    pub(crate) message_bytes: usize,
    pub(crate) queue_bytes: usize,
}

impl Terms {
    pub(super) const WIRE_BYTES: usize = 10;

    pub(crate) fn offered(config: &ConnectionConfig, transport: Description) -> Self {
        Self {
            datagram_bytes: config.max_datagram_bytes.min(transport.max_datagram_bytes),
            message_bytes: config.max_message_bytes,
            queue_bytes: config.reliable_queue_bytes,
        }
    }

    pub(super) fn agree(self, other: Self) -> Self {
        Self {
            datagram_bytes: self.datagram_bytes.min(other.datagram_bytes),
            message_bytes: self.message_bytes.min(other.message_bytes),
            queue_bytes: self.queue_bytes.min(other.queue_bytes),
        }
    }

    pub(super) fn write(self, out: &mut Vec<u8>) {
        out.extend((self.datagram_bytes as u16).to_le_bytes());
        out.extend((self.message_bytes as u32).to_le_bytes());
        out.extend((self.queue_bytes as u32).to_le_bytes());
    }

    pub(super) fn read(input: &mut &[u8]) -> Result<Self, DecodeError> {
        let terms = Self {
            datagram_bytes: u16::from_le_bytes(parse::array(input)?).into(),
            message_bytes: u32::from_le_bytes(parse::array(input)?) as usize,
            queue_bytes: u32::from_le_bytes(parse::array(input)?) as usize,
        };
        let workable =
            terms.datagram_bytes >= MIN_DATAGRAM_BYTES && terms.message_bytes <= terms.queue_bytes;
        workable.then_some(terms).ok_or(DecodeError::Invalid("terms"))
    }
}
