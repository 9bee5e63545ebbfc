//! Takes byte-aligned fields off the front of a peer's data.

use crate::wire::{DecodeError, varint};

/// A varint that must fit in `T`.
#[inline]
pub(crate) fn number<T: TryFrom<u64>>(input: &mut &[u8]) -> Result<T, DecodeError> {
    T::try_from(varint::take(input)?).map_err(|_| DecodeError::Invalid("number"))
}

#[inline]
pub(crate) fn array<const N: usize>(input: &mut &[u8]) -> Result<[u8; N], DecodeError> {
    let (array, rest) = input.split_first_chunk().ok_or(DecodeError::CutShort)?;
    *input = rest;
    Ok(*array)
}

/// A varint length, and that many bytes.
#[inline]
pub(crate) fn run<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let length: usize = number(input)?;
    input.split_off(..length).ok_or(DecodeError::CutShort)
}

/// Writes what [`run`] reads.
#[inline]
pub(crate) fn push_run(out: &mut Vec<u8>, bytes: &[u8]) {
    varint::push(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// One message: its id, and its payload.
#[inline]
pub(crate) fn record<'a>(input: &mut &'a [u8]) -> Result<(u16, &'a [u8]), DecodeError> {
    Ok((number(input)?, run(input)?))
}
