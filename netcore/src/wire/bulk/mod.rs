//! Moves and checks runs of records: as many as it can with vector instructions, and the rest one
//! at a time.

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[path = "avx2.rs"]
mod vector;

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
#[allow(clippy::ptr_arg, clippy::extra_unused_type_parameters, reason = "mirrors `avx2.rs`")]
mod vector {
    pub(super) fn store<T>(_values: &[T], _bytes: &mut [u8]) -> usize {
        0
    }

    pub(super) fn count_valid<T>(_bytes: &[u8]) -> usize {
        0
    }

    pub(super) fn load<T>(_bytes: &[u8], _out: &mut Vec<T>) -> usize {
        0
    }
}

use super::Record;

/// [`Record::store`] for each of `values`, which fill `bytes` exactly.
#[inline]
pub(super) fn store<T: Record>(values: &[T], bytes: &mut [u8]) -> bool {
    let done = vector::store(values, bytes);
    let mut rest = values[done..].iter().zip(bytes[done * T::SIZE..].chunks_exact_mut(T::SIZE));
    rest.all(|(value, bytes)| value.store(bytes))
}

/// [`Record::is_valid`] for each record in `bytes`.
#[inline]
pub(super) fn is_valid<T: Record>(bytes: &[u8]) -> bool {
    let done = vector::count_valid::<T>(bytes);
    bytes[done * T::SIZE..].chunks_exact(T::SIZE).all(T::is_valid)
}

/// Appends [`Record::load`] of each record in `bytes` to `out`.
#[inline]
pub(super) fn load<T: Record>(bytes: &[u8], out: &mut Vec<T>) {
    let done = vector::load(bytes, out);
    out.extend(bytes[done * T::SIZE..].chunks_exact(T::SIZE).map(T::load));
}
