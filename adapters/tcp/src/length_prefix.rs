//! Each datagram follows its length, as `protocol/streams.md` specifies.

use std::io;

use crate::framed::Framing;

const PREFIX_BYTES: usize = 2;

/// The [`Framing`] of the TCP transport: a 16-bit little-endian length, then that many bytes.
#[derive(Debug)]
pub struct LengthPrefix {
    max_datagram_bytes: usize,
    /// The start of a frame whose end has not arrived.
    partial: Vec<u8>,
}

impl LengthPrefix {
    /// The framing for one connection, which refuses a length over `max_datagram_bytes`.
    pub fn new(max_datagram_bytes: usize) -> Self {
        Self { max_datagram_bytes, partial: Vec::new() }
    }

    /// The length of the frame that `bytes` begins, or of its prefix while that is incomplete.
    fn frame_bytes(&self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.first_chunk().map_or(0, |&prefix| u16::from_le_bytes(prefix).into());
        if length > self.max_datagram_bytes {
            let limit = self.max_datagram_bytes;
            let text = format!("the peer announced {length} bytes, and the limit is {limit}");
            return Err(io::Error::new(io::ErrorKind::InvalidData, text));
        }
        Ok(PREFIX_BYTES + length)
    }
}

impl Framing for LengthPrefix {
    fn decode(
        &mut self,
        input: &mut &[u8],
        datagram: &mut Vec<u8>,
        _output: &mut Vec<u8>,
    ) -> io::Result<bool> {
        datagram.clear();
        if self.partial.is_empty()
            && let Some(frame) = input.split_off(..self.frame_bytes(input)?)
        {
            datagram.extend_from_slice(&frame[PREFIX_BYTES..]);
            return Ok(true);
        }
        loop {
            let missing_bytes = self.frame_bytes(&self.partial)? - self.partial.len();
            if missing_bytes == 0 {
                datagram.extend_from_slice(&self.partial[PREFIX_BYTES..]);
                self.partial.clear();
                return Ok(true);
            }
            if input.is_empty() {
                return Ok(false);
            }
            let (taken, rest) = input.split_at(missing_bytes.min(input.len()));
            self.partial.reserve_exact(PREFIX_BYTES + self.max_datagram_bytes - self.partial.len());
            self.partial.extend_from_slice(taken);
            *input = rest;
        }
    }

    fn encode(&mut self, datagram: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
        let length = u16::try_from(datagram.len()).map_err(io::Error::other)?;
        output.extend_from_slice(&length.to_le_bytes());
        output.extend_from_slice(datagram);
        Ok(())
    }
}
