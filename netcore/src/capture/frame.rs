//! The file's outer layer: a preamble, then frames that each show whether they are whole.

use std::ops::Range;

use super::CaptureError;

const MAGIC: [u8; 8] = *b"\x89NCAP\r\n\x1a";
const VERSION: u32 = 1;
/// A length, and a checksum of its own, so that a damaged length does not pass for a cut.
const HEAD_BYTES: usize = 8;
const TAIL_BYTES: usize = 4;
pub(super) const PREAMBLE_BYTES: usize = MAGIC.len() + 4;

pub(super) fn write_preamble(out: &mut Vec<u8>) {
    out.extend(MAGIC);
    out.extend(VERSION.to_le_bytes());
}

pub(super) fn check_preamble(file: &[u8]) -> Result<(), CaptureError> {
    if !file.iter().zip(MAGIC).all(|(&byte, wanted)| byte == wanted) {
        return Err(CaptureError::NotACapture);
    }
    match word(file, MAGIC.len()).ok_or(CaptureError::Empty)? {
        VERSION => Ok(()),
        0 => Err(CaptureError::NotACapture),
        later => Err(CaptureError::TooNew { feature: "format version", number: later.into() }),
    }
}

/// The body must be under 4 GiB.
pub(super) fn write(body: &[u8], out: &mut Vec<u8>) {
    let length = (body.len() as u32).to_le_bytes();
    out.extend(length);
    out.extend(crc32fast::hash(&length).to_le_bytes());
    out.extend_from_slice(body);
    out.extend(crc32fast::hash(body).to_le_bytes());
}

/// Where the body of the frame at `offset` lies, and the next frame, unless the file ends first.
pub(super) fn read(
    file: &[u8],
    offset: usize,
) -> Result<Option<(Range<usize>, usize)>, CaptureError> {
    let check = |bytes: &[u8], sum: u32| {
        let damaged =
            || CaptureError::Damaged { offset, reason: "its checksum is wrong".to_owned() };
        (crc32fast::hash(bytes) == sum).then_some(()).ok_or_else(damaged)
    };
    let Some((length, sum)) = word(file, offset).zip(word(file, offset + 4)) else {
        return Ok(None);
    };
    check(&length.to_le_bytes(), sum)?;
    let body = offset + HEAD_BYTES..(offset + HEAD_BYTES).saturating_add(length as usize);
    let Some(sum) = word(file, body.end) else { return Ok(None) };
    check(&file[body.clone()], sum)?;
    Ok(Some((body.clone(), body.end + TAIL_BYTES)))
}

fn word(file: &[u8], offset: usize) -> Option<u32> {
    file.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}
