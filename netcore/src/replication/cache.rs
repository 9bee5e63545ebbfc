//! Gets scattered data into the processor's cache before it is worked on.

/// Reads each value, for nothing but the reading.
///
/// A loop that branches on what it loads waits for memory at every step. This one does not, so its
/// loads overlap, and the real loop after it finds them in the cache.
#[inline]
pub(super) fn warm(values: impl Iterator<Item = u32>) {
    std::hint::black_box(values.fold(0, |all, value| all ^ value));
}
