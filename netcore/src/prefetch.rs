//! Asks for memory ahead of its use.
//!
//! A server with many clients finds none of a client's state in the cache when that client's turn
//! comes. Asking for all of it at once waits for memory once, where using it would wait line by line.

const LINE_BYTES: usize = 64;

/// Starts fetching all of `value`, though nothing that it points to.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value)).step_by(LINE_BYTES) {
        prefetch_line(start.wrapping_add(offset));
    }
}

/// Starts fetching the line at `address`, which need not be valid. It does so only on x86-64.
#[inline]
pub(crate) fn prefetch_line<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has the instruction, and no address makes it fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts fetching the two ends of a queue.
#[inline]
pub(crate) fn prefetch_ends<T>(queue: &std::collections::VecDeque<T>) {
    let (front, back) = queue.as_slices();
    prefetch_line(front.as_ptr());
    prefetch_line(if back.is_empty() { front } else { back }.as_ptr_range().end);
}

/// Gives the items, having shown each to `fetch` some time before.
///
/// The waiting for later ones then overlaps with the work on earlier ones.
#[cfg(feature = "replication")]
#[inline]
pub(crate) fn fetching_ahead<I: Iterator + Clone>(
    items: I,
    fetch: impl Fn(I::Item),
) -> impl Iterator<Item = I::Item> {
    const ITEMS_AHEAD: usize = 24;
    let mut ahead = items.clone();
    ahead.by_ref().take(ITEMS_AHEAD).for_each(&fetch);
    items.inspect(move |_| ahead.next().into_iter().for_each(&fetch))
}

/// A client's state, which takes two steps to fetch, because the first finds the rest.
pub(crate) trait Prefetch {
    fn prefetch_body(&self);
    fn prefetch_queues(&self);
}

/// Takes the first of `rest` off, and starts fetching the two after it.
#[inline]
pub(crate) fn take_first<'a, T: Prefetch>(rest: &mut &'a mut [T]) -> Option<&'a mut T> {
    let first = rest.split_off_first_mut()?;
    rest.first().inspect(|next| next.prefetch_queues());
    rest.get(1).inspect(|later| later.prefetch_body());
    Some(first)
}
