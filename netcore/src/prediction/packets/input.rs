//! A packet of input: the frames of a few ticks in a row, each coded against the one before.

use super::{narrow, widen};
use crate::prediction::format::{Format, Slot};
use crate::replication::FieldKind;
use crate::replication::stream::codes::{
    read_narrow, read_signed, read_unsigned, write_signed, write_unsigned,
};
use crate::time::Tick;
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError};

pub(in crate::prediction) const MAX_FRAMES: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub(in crate::prediction) struct Header {
    /// The tick of the last frame.
    pub(in crate::prediction) tick: Tick,
    /// It left as that tick began, so its arrival says how early input comes.
    pub(in crate::prediction) is_timed: bool,
    pub(in crate::prediction) control: u8,
    /// The newest state that the client has.
    pub(in crate::prediction) confirmed: Tick,
    pub(in crate::prediction) frame_count: u32,
}

/// The first frame is coded against `origin`.
pub(in crate::prediction) fn write<'a>(
    format: &Format,
    header: &Header,
    origin: &[u64],
    frames: impl Iterator<Item = &'a [u64]>,
    writer: &mut BitWriter<'_>,
) -> Result<(), EncodeError> {
    writer.write_bits(narrow(header.tick), 16)?;
    writer.write_bits(header.control.into(), 8)?;
    writer.write_bool(header.is_timed)?;
    write_unsigned(writer, header.tick.since(header.confirmed).unsigned_abs().into(), 4)?;
    write_unsigned(writer, header.frame_count.into(), 2)?;
    let mut before = None;
    for frame in frames {
        let base = before.unwrap_or(origin);
        for group in &format.groups {
            let has_changed = frame[group.clone()] != base[group.clone()];
            writer.write_bool(has_changed)?;
            for code in group.clone().filter(|_| has_changed) {
                if group.len() > 1 {
                    writer.write_bool(frame[code] != base[code])?;
                }
                if frame[code] != base[code] {
                    let from = before.map(|_| base[code]);
                    write_code(format.slots[code], from, frame[code], writer)?;
                }
            }
        }
        before = Some(frame);
    }
    Ok(())
}

/// Reads a whole packet, whose tick is taken to be the nearest to `now`. Its frames go to `frames`.
///
/// A press that it leaves out gets the count in `applied`, so that none is due.
pub(in crate::prediction) fn read(
    format: &Format,
    packet: &[u8],
    (now, applied): (Tick, &[u8]),
    frames: &mut Vec<u64>,
) -> Result<Header, DecodeError> {
    let mut reader = BitReader::new(packet);
    let tick = widen(reader.read_bits(16)?, now);
    let (control, is_timed) = (reader.read_bits(8)? as u8, reader.read_bool()?);
    let confirmed = tick - read_narrow::<u32>(&mut reader, 4)?;
    let frame_count = read_narrow(&mut reader, 2)?;
    if frame_count > MAX_FRAMES {
        return Err(DecodeError::Invalid("frame count"));
    }
    frames.clear();
    for number in 0..frame_count {
        let start = frames.len();
        match start.checked_sub(format.blank.len()) {
            Some(before) => frames.extend_from_within(before..),
            None => {
                frames.extend_from_slice(&format.blank);
                format
                    .presses()
                    .zip(applied)
                    .for_each(|(code, &count)| frames[code] = count.into());
            }
        }
        for group in &format.groups {
            let has_changed = reader.read_bool()?;
            for code in group.clone().filter(|_| has_changed) {
                if group.len() == 1 || reader.read_bool()? {
                    let value = &mut frames[start + code];
                    *value = read_code(format.slots[code], *value, number == 0, &mut reader)?;
                }
            }
        }
    }
    reader.finish().map(|()| Header { tick, is_timed, control, confirmed, frame_count })
}

/// For a field that is coded as a difference: how many codes it has, and the order of that code.
fn difference_code(kind: FieldKind) -> Option<(i64, u32)> {
    let is_scalar =
        matches!(kind, FieldKind::Integer { .. } | FieldKind::Quantized(_) | FieldKind::Angle);
    let bits = kind.max_bits() as u32;
    // A view turns by degrees in a tick, which is far more of its codes than a stick moves by.
    let order = if kind == FieldKind::Angle { bits / 2 } else { bits / 3 };
    (is_scalar && (5..=30).contains(&bits)).then(|| (kind.max_code() as i64 + 1, order))
}

fn write_code(
    slot: Slot,
    from: Option<u64>,
    code: u64,
    writer: &mut BitWriter<'_>,
) -> Result<(), EncodeError> {
    match (from, difference_code(slot.kind)) {
        _ if slot.kind == FieldKind::Bool => Ok(()),
        (Some(from), _) if slot.is_press => {
            write_unsigned(writer, (code as u8).wrapping_sub(from as u8).wrapping_sub(1).into(), 0)
        }
        (Some(from), Some((count, order))) => {
            let difference = (code as i64 - from as i64 + count / 2).rem_euclid(count) - count / 2;
            write_signed(writer, difference as i32, order)
        }
        _ => slot.kind.write(code, &[], writer),
    }
}

fn read_code(
    slot: Slot,
    from: u64,
    is_first: bool,
    reader: &mut BitReader<'_>,
) -> Result<u64, DecodeError> {
    match difference_code(slot.kind).filter(|_| !is_first) {
        _ if slot.kind == FieldKind::Bool => Ok(from ^ 1),
        Some(_) if slot.is_press => {
            Ok((from as u8).wrapping_add(read_unsigned(reader, 0)? as u8).wrapping_add(1).into())
        }
        Some((count, order)) => {
            Ok((from as i64 + i64::from(read_signed(reader, order)?)).rem_euclid(count) as u64)
        }
        None => slot.kind.read(reader, &mut Vec::new()),
    }
}
