//! LEB128 on whole bytes, for packet framing, which never leaves a byte boundary.

use super::DecodeError;

/// The number of bytes that [`push`] writes for `value`.
#[inline]
pub(crate) const fn len(value: u64) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}

#[inline]
pub(crate) fn push(out: &mut Vec<u8>, value: u64) {
    for_each_byte(value, |byte| out.push(byte));
}

/// Writes `value` to the front of `out`, which must have room for it.
#[inline]
pub(crate) fn put(out: &mut [u8], value: u64) {
    let mut index = 0;
    for_each_byte(value, |byte| {
        out[index] = byte;
        index += 1;
    });
}

#[inline]
pub(crate) fn for_each_byte(mut value: u64, mut emit: impl FnMut(u8)) {
    while value >= 0x80 {
        emit(value as u8 | 0x80);
        value >>= 7;
    }
    emit(value as u8);
}

/// Takes a varint off the front of `input`. Only the shortest form of a value is valid.
#[inline]
pub(crate) fn take(input: &mut &[u8]) -> Result<u64, DecodeError> {
    from_bytes(|| input.split_off_first().copied().ok_or(DecodeError::CutShort))
}

#[inline]
pub(crate) fn from_bytes(
    mut next: impl FnMut() -> Result<u8, DecodeError>,
) -> Result<u64, DecodeError> {
    let first = next()?;
    if first < 0x80 {
        return Ok(first.into());
    }
    let mut value = u64::from(first & 0x7f);
    for shift in (7..64).step_by(7) {
        let byte = next()?;
        if byte == 0 || (shift == 63 && byte > 1) {
            break;
        }
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(DecodeError::Invalid("varint"))
}
