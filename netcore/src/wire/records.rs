use std::iter::FusedIterator;
use std::{fmt, slice};

use super::{
    BitReader, BitWriter, Decode, DecodeError, Encode, EncodeError, Layout, Record, bulk, varint,
};

/// A run of fixed-size records that never allocates: the sender's slice, or a view of the receive
/// buffer that was validated whole when it was decoded.
///
/// Only the size of the message limits their number. If any holds NaN or infinity, encoding fails
/// with [`EncodeError::NotFinite`].
///
/// ```
/// use netcore::wire::{self, Half3, Record, Records};
/// use netcore::Wire;
///
/// #[derive(Wire, Record, Clone, Copy, Debug, PartialEq)]
/// struct Bird {
///     id: u16,
///     velocity: Half3,
/// }
///
/// let flock = [Bird { id: 1, velocity: Half3::new([4.0, 0.5, 0.0]) }; 100];
/// for part in Records::new(&flock).split(330) {
///     let mut buffer = [0; 330];
///     let received: Records<Bird> = wire::decode(wire::encode(&part, &mut buffer)?)?;
///     assert!(received.iter().all(|bird| bird == flock[0]));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Records<'a, T>(Source<'a, T>);

#[derive(Clone, Copy)]
enum Source<'a, T> {
    Values(&'a [T]),
    Validated(&'a [u8]),
}

impl<'a, T: Record> Records<'a, T> {
    const SIZE: usize = {
        assert!(T::SIZE > 0, "a record takes at least one byte");
        T::SIZE
    };

    /// Borrows `values` for sending.
    #[inline]
    pub const fn new(values: &'a [T]) -> Self {
        Self(Source::Values(values))
    }

    /// The number of records.
    #[inline]
    pub const fn len(&self) -> usize {
        match self.0 {
            Source::Values(values) => values.len(),
            Source::Validated(bytes) => bytes.len() / Self::SIZE,
        }
    }

    /// Whether there are none.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The record at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        match self.0 {
            Source::Values(values) => values.get(index).copied(),
            Source::Validated(bytes) => bytes.chunks_exact(Self::SIZE).nth(index).map(T::load),
        }
    }

    /// The records, by value.
    #[inline]
    pub fn iter(&self) -> RecordsIter<'a, T> {
        let (values, bytes): (&[T], &[u8]) = match self.0 {
            Source::Values(values) => (values, &[]),
            Source::Validated(bytes) => (&[], bytes),
        };
        RecordsIter { values: values.iter(), bytes }
    }

    /// Copies every record to the end of `out`, faster than extending it from the iterator.
    #[inline]
    pub fn append_to(&self, out: &mut Vec<T>) {
        match self.0 {
            Source::Values(values) => out.extend_from_slice(values),
            Source::Validated(bytes) => bulk::load(bytes, out),
        }
    }

    /// Cuts the run into the fewest parts that each encode to at most `max_bytes`.
    ///
    /// There is always at least one part, and no part of a run that has records is empty, so a
    /// limit too small for one record gives parts that are over it.
    pub fn split(self, max_bytes: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        let mut part_len = (max_bytes / Self::SIZE).min(self.len());
        while part_len > 1 && varint::len(part_len as u64) + part_len * Self::SIZE > max_bytes {
            part_len -= 1;
        }
        let part_len = part_len.max(1);
        (0..self.len().div_ceil(part_len).max(1)).map(move |part| {
            let start = part * part_len;
            let end = self.len().min(start + part_len);
            Self(match self.0 {
                Source::Values(values) => Source::Values(&values[start..end]),
                Source::Validated(bytes) => {
                    Source::Validated(&bytes[start * Self::SIZE..end * Self::SIZE])
                }
            })
        })
    }
}

impl<T: Record> Encode for Records<'_, T> {
    const LAYOUT: Layout = Layout::named("records").with(T::LAYOUT);

    fn encode(&self, writer: &mut BitWriter<'_>) -> Result<(), EncodeError> {
        writer.write_varint(self.len() as u64)?;
        let values = match self.0 {
            Source::Values(values) => values,
            Source::Validated(bytes) => return writer.write_bytes(bytes),
        };
        let bytes = writer.reserve_bytes(values.len().saturating_mul(Self::SIZE))?;
        if bulk::store(values, bytes) { Ok(()) } else { Err(EncodeError::NotFinite) }
    }
}

impl<'a, T: Record> Decode<'a> for Records<'a, T> {
    fn decode(reader: &mut BitReader<'a>) -> Result<Self, DecodeError> {
        let count = usize::try_from(reader.read_varint()?).unwrap_or(usize::MAX);
        let bytes = reader.read_bytes(count.saturating_mul(Self::SIZE))?;
        if bulk::is_valid::<T>(bytes) {
            Ok(Self(Source::Validated(bytes)))
        } else {
            Err(DecodeError::Invalid("record"))
        }
    }
}

impl<T: Record> Default for Records<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl<'a, T: Record> From<&'a [T]> for Records<'a, T> {
    fn from(values: &'a [T]) -> Self {
        Self::new(values)
    }
}

impl<T: Record + PartialEq> PartialEq for Records<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl<T: Record + Eq> Eq for Records<'_, T> {}

impl<T: Record + fmt::Debug> fmt::Debug for Records<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self).finish()
    }
}

impl<'a, T: Record> IntoIterator for Records<'a, T> {
    type Item = T;
    type IntoIter = RecordsIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Record> IntoIterator for &Records<'a, T> {
    type Item = T;
    type IntoIter = RecordsIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Yields the values in [`Records`].
#[derive(Clone, Debug)]
pub struct RecordsIter<'a, T> {
    // At most one of the two has anything in it.
    values: slice::Iter<'a, T>,
    bytes: &'a [u8],
}

impl<T: Record> Iterator for RecordsIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        match self.bytes.split_off(..Records::<T>::SIZE) {
            Some(record) => Some(T::load(record)),
            None => self.values.next().copied(),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.values.len() + self.bytes.len() / Records::<T>::SIZE;
        (len, Some(len))
    }
}

impl<T: Record> ExactSizeIterator for RecordsIter<'_, T> {}

impl<T: Record> FusedIterator for RecordsIter<'_, T> {}
