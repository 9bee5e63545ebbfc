//! Codes that spend few bits on small numbers.

use crate::replication::ids::HANDLE_BITS;
use crate::wire::{BitReader, BitWriter, DecodeError, EncodeError};

/// A gap whose unary part would be this long is written in full instead.
const GAP_ESCAPE: u32 = 15;

/// Exp-Golomb: `n` zeros, a one, and the low `n + order` bits of `value + 2^order`.
#[inline]
pub(crate) fn write_unsigned(
    writer: &mut BitWriter<'_>,
    value: u64,
    order: u32,
) -> Result<(), EncodeError> {
    if value >> 30 != 0 {
        return write_long_unsigned(writer, value, order);
    }
    let shifted = value + (1 << order);
    let width = (shifted | 1).ilog2();
    writer.write_bits(((shifted - (1 << width)) << 1 | 1) << (width - order), 2 * width - order + 1)
}

#[cold]
fn write_long_unsigned(
    writer: &mut BitWriter<'_>,
    value: u64,
    order: u32,
) -> Result<(), EncodeError> {
    let shifted = u128::from(value) + (1 << order);
    let width = shifted.ilog2();
    let (zeros, low_bits) = (width - order, (shifted - (1 << width)) as u64);
    writer.write_bits(0, zeros)?;
    writer.write_bool(true)?;
    writer.write_bits(low_bits, width)
}

#[inline]
pub(crate) fn read_unsigned(reader: &mut BitReader<'_>, order: u32) -> Result<u64, DecodeError> {
    let ahead = reader.peek();
    let zeros = ahead.trailing_zeros();
    let width = zeros + order;
    if zeros + 1 + width > BitReader::PEEK_BITS {
        return read_long_unsigned(reader, order);
    }
    reader.skip(zeros + 1 + width)?;
    Ok((ahead >> (zeros + 1) & ((1 << width) - 1)) + (1 << width) - (1 << order))
}

#[cold]
fn read_long_unsigned(reader: &mut BitReader<'_>, order: u32) -> Result<u64, DecodeError> {
    let mut width = order;
    while !reader.read_bool()? {
        width += 1;
        if width > 64 {
            return Err(DecodeError::Invalid("number"));
        }
    }
    let value = u128::from(reader.read_bits(width)?) + (1 << width) - (1 << order);
    value.try_into().map_err(|_| DecodeError::Invalid("number"))
}

/// A number that must fit in `T`.
#[inline]
pub(crate) fn read_narrow<T: TryFrom<u64>>(
    reader: &mut BitReader<'_>,
    order: u32,
) -> Result<T, DecodeError> {
    read_unsigned(reader, order)?.try_into().map_err(|_| DecodeError::Invalid("number"))
}

/// Folds the sign in: 0, −1, 1, −2 become 0, 1, 2, 3.
#[inline]
pub(crate) fn write_signed(
    writer: &mut BitWriter<'_>,
    value: i32,
    order: u32,
) -> Result<(), EncodeError> {
    write_unsigned(writer, u64::from((value << 1 ^ value >> 31) as u32), order)
}

#[inline]
pub(crate) fn read_signed(reader: &mut BitReader<'_>, order: u32) -> Result<i32, DecodeError> {
    let folded: u32 = read_narrow(reader, order)?;
    Ok((folded >> 1) as i32 ^ -((folded & 1) as i32))
}

/// How many ticks ago something was.
#[inline]
pub(crate) fn write_age(writer: &mut BitWriter<'_>, ticks: i64) -> Result<(), EncodeError> {
    if ticks < 2 {
        return writer.write_bits(1 << ticks, ticks as u32 + 1);
    }
    writer.write_bits(0, 2)?;
    write_unsigned(writer, ticks as u64 - 2, 1)
}

#[inline]
pub(crate) fn read_age(reader: &mut BitReader<'_>) -> Result<i64, DecodeError> {
    let zeros = reader.peek().trailing_zeros();
    if zeros < 2 {
        return reader.skip(zeros + 1).map(|()| zeros.into());
    }
    reader.skip(2)?;
    // Far more than any server lives, and far less than could overflow a tick.
    let ticks = read_unsigned(reader, 1)?;
    (ticks >> 48 == 0).then(|| ticks as i64 + 2).ok_or(DecodeError::Invalid("age"))
}

/// The Rice code of the gap between two handles: its bits, and how many they are.
#[inline]
pub(crate) fn gap_code(gap: u32, order: u32) -> (u64, u32) {
    let code = |zeros: u32, width: u32| {
        ((u64::from(gap & ((1 << width) - 1)) << 1 | 1) << zeros, zeros + 1 + width)
    };
    if gap >> order < GAP_ESCAPE {
        code(gap >> order, order)
    } else {
        code(GAP_ESCAPE, HANDLE_BITS)
    }
}

/// The next gap, or `None` where only the padding of the last byte is left.
#[inline]
pub(crate) fn read_gap(
    reader: &mut BitReader<'_>,
    order: u32,
) -> Result<Option<usize>, DecodeError> {
    let ahead = reader.peek();
    let (high_part, width) = match ahead.trailing_zeros() {
        zeros @ 0..GAP_ESCAPE => (zeros << order, order),
        GAP_ESCAPE => (0, HANDLE_BITS),
        _ if reader.bits_left() < 8 => return Ok(None),
        _ => return Err(DecodeError::Invalid("gap")),
    };
    let unary_bits = ahead.trailing_zeros() + 1;
    reader.skip(unary_bits + width)?;
    Ok(Some(high_part as usize | (ahead >> unary_bits) as usize & ((1 << width) - 1)))
}
