//! What netcore's tests share: simulated links, small helpers and a counting allocator.
//!
//! The allocator is installed in every test binary that uses this crate. It counts per thread, so
//! tests that run side by side do not disturb each other. The `conformance` feature adds the
//! adapters' shared harness.
//!
//! ```
//! use netcore_test_support::{allocations_during, live_bytes};
//!
//! let before = live_bytes();
//! let mut bytes = Vec::<u8>::new();
//! assert_eq!(allocations_during(|| bytes.reserve_exact(100)), 1);
//! assert_eq!(allocations_during(|| bytes.push(1)), 0);
//! assert_eq!(allocations_during(|| bytes.reserve_exact(299)), 1);
//! assert_eq!(live_bytes() - before, 300);
//! drop(std::hint::black_box(bytes));
//! assert_eq!(live_bytes(), before);
//! ```

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

mod dice;
mod links;
#[cfg(feature = "conformance")]
mod loopback;
mod values;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

pub use dice::Dice;
pub use links::{awful, distant, jittery, ms, perfect, secs};
#[cfg(feature = "conformance")]
pub use loopback::Ends;
pub use values::{degrees_between, distance, with};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

/// How often this thread allocates or reallocates while `work` runs.
pub fn allocations_during(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// The bytes that this thread has allocated, less those it has freed. Compare two readings.
pub fn live_bytes() -> isize {
    LIVE_BYTES.get()
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(allocations: usize, gained_bytes: usize, freed_bytes: usize) {
    ALLOCATIONS.set(ALLOCATIONS.get() + allocations);
    LIVE_BYTES.set(
        LIVE_BYTES.get().wrapping_add_unsigned(gained_bytes).wrapping_sub_unsigned(freed_bytes),
    );
}

// SAFETY: every call goes to `System` unchanged, and the counters neither allocate nor have destructors.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size(), 0);
        // SAFETY: the caller's promises are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, 0, layout.size());
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(1, new_size, layout.size());
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.realloc(pointer, layout, new_size) }
    }
}
