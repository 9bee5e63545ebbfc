use snow::StatelessTransportState;

use crate::wire::varint;

/// The first byte of every datagram after the key exchange.
pub(crate) const SEALED: u8 = 0;
const TAG_BYTES: usize = 16;
/// The most that sealing adds: the first byte, a packet number under 2⁴⁹, and the tag.
pub(crate) const MAX_SEAL_BYTES: usize = 1 + 7 + TAG_BYTES;

/// Turns frames into a datagram that only this connection accepts, and back.
pub(crate) enum Protection {
    Encrypted(StatelessTransportState),
    /// The random id tells this connection's packets from an earlier one's at the same address.
    Plain {
        session_id: [u8; 8],
    },
}

impl Protection {
    pub(crate) fn is_encrypted(&self) -> bool {
        matches!(self, Self::Encrypted(_))
    }

    pub(crate) fn overhead_bytes(&self, number: u64) -> usize {
        let trailer_bytes = match self {
            Self::Encrypted(_) => TAG_BYTES,
            Self::Plain { session_id } => session_id.len(),
        };
        1 + varint::len(number) + trailer_bytes
    }

    /// Writes the datagram to the front of `out`, which must have room.
    pub(crate) fn seal<'a>(&self, number: u64, frames: &[u8], out: &'a mut [u8]) -> &'a [u8] {
        let datagram = &mut out[..frames.len() + self.overhead_bytes(number)];
        let (header, body) = datagram.split_at_mut(1 + varint::len(number));
        header[0] = SEALED;
        varint::put(&mut header[1..], number);
        match self {
            Self::Encrypted(keys) => {
                let written = keys.write_message_with_additional_data(number, header, frames, body);
                written.expect("the datagram has room for the tag");
            }
            Self::Plain { session_id } => {
                body[..frames.len()].copy_from_slice(frames);
                body[frames.len()..].copy_from_slice(session_id);
            }
        }
        datagram
    }

    /// The packet number that a datagram claims, which is cheap to check before opening it.
    pub(crate) fn claimed_number(datagram: &[u8]) -> Option<u64> {
        let mut rest = datagram.strip_prefix(&[SEALED])?;
        varint::take(&mut rest).ok().filter(|number| number >> 62 == 0)
    }

    /// The frames of a genuine datagram with this number.
    pub(crate) fn open<'a>(
        &self,
        number: u64,
        datagram: &'a [u8],
        scratch: &'a mut [u8],
    ) -> Option<&'a [u8]> {
        let (header, body) = datagram.split_at_checked(1 + varint::len(number))?;
        match self {
            Self::Encrypted(keys) => {
                let scratch = scratch.get_mut(..body.len())?;
                let length = keys.read_message_with_additional_data(number, header, body, scratch);
                Some(&scratch[..length.ok()?])
            }
            Self::Plain { session_id } => body.strip_suffix(session_id),
        }
    }
}
