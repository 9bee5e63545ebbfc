//! Wire formats for indices, since a `usize` has none of its own.

pub(super) mod one {
    use netcore::wire::{BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout};

    pub(crate) const LAYOUT: Layout = <u32 as Encode>::LAYOUT;

    pub(crate) fn encode(index: &usize, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        (*index as u32).encode(writer)
    }

    pub(crate) fn decode(reader: &mut BitReader<'_>) -> Result<usize, DecodeError> {
        Ok(u32::decode(reader)? as usize)
    }
}

pub(super) mod pair {
    use netcore::wire::{BitReader, BitWriter, DecodeError, Encode, EncodeError, Layout};

    use super::one;

    pub(crate) const LAYOUT: Layout = <[u32; 2] as Encode>::LAYOUT;

    pub(crate) fn encode(pair: &[usize; 2], writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        pair.iter().try_for_each(|index| one::encode(index, writer))
    }

    pub(crate) fn decode(reader: &mut BitReader<'_>) -> Result<[usize; 2], DecodeError> {
        Ok([one::decode(reader)?, one::decode(reader)?])
    }
}
