use super::{DecodeError, EncodeError, varint};

/// Packs bits into a buffer, lowest bit first.
#[derive(Debug)]
pub struct BitWriter<'a> {
    buffer: &'a mut [u8],
    stored_bytes: usize,
    /// Bits not yet in `buffer`; they go there a word at a time.
    pending: u64,
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    /// Starts writing at the front of `buffer`.
    #[inline]
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, stored_bytes: 0, pending: 0, pending_bits: 0 }
    }

    /// The number of bits written so far.
    #[inline]
    pub fn bits_written(&self) -> usize {
        self.stored_bytes * 8 + self.pending_bits as usize
    }

    /// Writes the lowest `count` bits of `value`.
    ///
    /// # Panics
    /// If `count` is over 64.
    #[inline]
    pub fn write_bits(&mut self, value: u64, count: u32) -> Result<(), EncodeError> {
        let value = value & low_bits(count);
        let total_bits = self.pending_bits + count;
        if total_bits.div_ceil(8) as usize > self.buffer.len() - self.stored_bytes {
            return Err(EncodeError::BufferFull);
        }
        self.pending |= value << self.pending_bits;
        if total_bits >= 64 {
            self.buffer[self.stored_bytes..][..8].copy_from_slice(&self.pending.to_le_bytes());
            self.stored_bytes += 8;
            self.pending = value.unbounded_shr(64 - self.pending_bits);
        }
        self.pending_bits = total_bits % 64;
        Ok(())
    }

    /// Writes a `value` that has only `count` bits, if one store of a word can. Returns whether it did.
    ///
    /// Unlike [`write_bits`](Self::write_bits), it has no branch on when a word fills up.
    #[cfg(feature = "replication")]
    #[inline]
    pub(crate) fn write_in_word(&mut self, value: u64, count: u32) -> bool {
        let total_bits = self.pending_bits + count;
        let word = self.buffer.get_mut(self.stored_bytes..).and_then(<[u8]>::first_chunk_mut);
        let Some(word) = word.filter(|_| total_bits < 64) else { return false };
        let bits = self.pending | value << self.pending_bits;
        *word = bits.to_le_bytes();
        self.stored_bytes += total_bits as usize / 8;
        (self.pending, self.pending_bits) = (bits >> (total_bits & !7), total_bits % 8);
        true
    }

    /// Writes one bit.
    #[inline]
    pub fn write_bool(&mut self, value: bool) -> Result<(), EncodeError> {
        self.write_bits(value.into(), 1)
    }

    /// Writes 8 bits for each 7 that `value` needs.
    #[inline]
    pub fn write_varint(&mut self, value: u64) -> Result<(), EncodeError> {
        let mut result = Ok(());
        varint::for_each_byte(value, |byte| result = self.write_bits(byte.into(), 8));
        result
    }

    /// Pads to a byte boundary with zeros, then copies `bytes`.
    #[inline]
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.reserve_bytes(bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// Pads to a byte boundary with zeros, and hands out the next `count` bytes to be filled.
    #[inline]
    pub fn reserve_bytes(&mut self, count: usize) -> Result<&mut [u8], EncodeError> {
        self.store_pending();
        let reserved =
            self.buffer[self.stored_bytes..].get_mut(..count).ok_or(EncodeError::BufferFull)?;
        self.stored_bytes += count;
        Ok(reserved)
    }

    /// Pads to a byte boundary with zeros, and returns all that was written.
    #[inline]
    pub fn finish(mut self) -> &'a [u8] {
        self.store_pending();
        &self.buffer[..self.stored_bytes]
    }

    #[inline]
    fn store_pending(&mut self) {
        let count = self.pending_bits.div_ceil(8) as usize;
        let bytes = self.pending.to_le_bytes();
        let rest = &mut self.buffer[self.stored_bytes..];
        // A whole word is one store, where a copy of `count` bytes is a call.
        match rest.first_chunk_mut() {
            Some(word) => *word = bytes,
            None => rest[..count].copy_from_slice(&bytes[..count]),
        }
        self.stored_bytes += count;
        (self.pending, self.pending_bits) = (0, 0);
    }
}

/// Reads what a [`BitWriter`] wrote. No input makes it panic or allocate.
#[derive(Clone, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position_bits: usize,
}

impl<'a> BitReader<'a> {
    /// Starts reading at the front of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position_bits: 0 }
    }

    /// The number of bits not yet read, padding included.
    #[inline]
    pub fn bits_left(&self) -> usize {
        self.bytes.len() * 8 - self.position_bits
    }

    /// Reads `count` bits.
    ///
    /// # Panics
    /// If `count` is over 64.
    #[inline]
    pub fn read_bits(&mut self, count: u32) -> Result<u64, DecodeError> {
        let mask = low_bits(count);
        if count as usize > self.bits_left() {
            return Err(DecodeError::CutShort);
        }
        let rest = &self.bytes[self.position_bits / 8..];
        let skipped_bits = (self.position_bits % 8) as u32;
        let mut value = word_at(rest) >> skipped_bits;
        if skipped_bits + count > 64 {
            value |= u64::from(rest[8]) << (64 - skipped_bits);
        }
        self.position_bits += count as usize;
        Ok(value & mask)
    }

    /// How many of the bits that [`peek`](Self::peek) gives are sure to be right.
    #[cfg(feature = "replication")]
    pub(crate) const PEEK_BITS: u32 = 57;

    /// The next bits, lowest first, with zeros past the end.
    #[cfg(feature = "replication")]
    #[inline]
    pub(crate) fn peek(&self) -> u64 {
        word_at(&self.bytes[self.position_bits / 8..]) >> (self.position_bits % 8)
    }

    #[cfg(feature = "replication")]
    #[inline]
    pub(crate) fn skip(&mut self, count: u32) -> Result<(), DecodeError> {
        if count as usize > self.bits_left() {
            return Err(DecodeError::CutShort);
        }
        self.position_bits += count as usize;
        Ok(())
    }

    /// Reads one bit.
    #[inline]
    pub fn read_bool(&mut self) -> Result<bool, DecodeError> {
        Ok(self.read_bits(1)? == 1)
    }

    /// Reads a varint. Only the shortest form of a value is valid.
    #[inline]
    pub fn read_varint(&mut self) -> Result<u64, DecodeError> {
        varint::from_bytes(|| Ok(self.read_bits(8)? as u8))
    }

    /// Skips the padding to a byte boundary, then borrows `count` bytes.
    #[inline]
    pub fn read_bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        let padding_bits = self.position_bits.wrapping_neg() % 8;
        if padding_bits > 0 && self.read_bits(padding_bits as u32)? != 0 {
            return Err(DecodeError::Invalid("padding"));
        }
        let run = self.bytes[self.position_bits / 8..].get(..count).ok_or(DecodeError::CutShort)?;
        self.position_bits += count * 8;
        Ok(run)
    }

    /// Checks that nothing is left but the zeros that pad the last byte.
    #[inline]
    pub fn finish(mut self) -> Result<(), DecodeError> {
        match self.bits_left() {
            0 => Ok(()),
            left @ 1..8 if self.read_bits(left as u32)? == 0 => Ok(()),
            _ => Err(DecodeError::TrailingData),
        }
    }
}

/// The first eight bytes, or as many as there are.
#[inline]
fn word_at(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[inline]
const fn low_bits(count: u32) -> u64 {
    assert!(count <= 64, "at most 64 bits move at a time");
    u64::MAX.unbounded_shr(64 - count)
}
