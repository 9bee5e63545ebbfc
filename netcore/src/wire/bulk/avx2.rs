//! Moves each record as one 32-byte window, whose excess the next record overwrites.
//!
//! Each function returns how many leading records it dealt with. It leaves the last few, whose
//! windows would overrun the buffers, and all of them if the type has no mirror, the processor has
//! no AVX2 or a record fails the screen.

#![allow(unsafe_code, reason = "field by field, encoding takes eight times as long as a copy")]

use std::arch::x86_64::{
    __m256i, _mm256_and_si256, _mm256_loadu_si256, _mm256_max_epu8, _mm256_setzero_si256,
    _mm256_storeu_si256, _mm256_subs_epu8, _mm256_testz_si256,
};
use std::arch::{asm, is_x86_feature_detected};

use crate::wire::Record;
use crate::wire::shape::{Mirror, WINDOW_BYTES};

/// How many records start a window that lies within `length_bytes` of wire form, or `None` if this
/// module cannot be used. As many windows fit in as many values, which are no smaller.
#[inline]
fn window_count<T: Record>(length_bytes: usize) -> Option<usize> {
    let size = T::SHAPE.mirror?.size;
    let count = length_bytes.checked_sub(WINDOW_BYTES)?.checked_div(size)? + 1;
    (size == T::SIZE && is_x86_feature_detected!("avx2")).then_some(count)
}

/// The caller must overwrite the rest of `bytes`, where the last window may have left padding.
#[inline]
pub(super) fn store<T: Record>(values: &[T], bytes: &mut [u8]) -> usize {
    assert_eq!(values.len() * T::SIZE, bytes.len());
    let count = window_count::<T>(bytes.len());
    // SAFETY: `window_count` found AVX2, and that this many windows fit.
    count.filter(|&count| unsafe { store_windows(values, bytes, count) }).unwrap_or(0)
}

#[inline]
pub(super) fn count_valid<T: Record>(bytes: &[u8]) -> usize {
    // SAFETY: `window_count` found AVX2, and that this many windows fit.
    let is_clean = |&count: &usize| unsafe { screen_windows::<T>(bytes, count) };
    window_count::<T>(bytes.len()).filter(is_clean).unwrap_or(0)
}

#[inline]
pub(super) fn load<T: Record>(bytes: &[u8], out: &mut Vec<T>) -> usize {
    let Some(count) = window_count::<T>(bytes.len()) else { return 0 };
    out.reserve(bytes.len().div_ceil(T::SIZE));
    // SAFETY: `window_count` found AVX2, and that this many windows fit in `bytes` and so in the
    // room just reserved. By its mirror, a `T` is whole once its first `SIZE` bytes are written.
    unsafe {
        load_windows(bytes, out.as_mut_ptr().add(out.len()), count);
        out.set_len(out.len() + count);
    }
    count
}

/// # Safety
/// `count` windows must fit in both slices.
#[target_feature(enable = "avx2")]
unsafe fn store_windows<T: Record>(values: &[T], bytes: &mut [u8], count: usize) -> bool {
    let (source, target) = (values.as_ptr(), bytes.as_mut_ptr());
    passes_screen::<T>(count, |index| {
        let window;
        // SAFETY: both windows are in bounds. The source may include padding, which an intrinsic
        // may not read; assembly may, and gives bytes of no particular value.
        unsafe {
            asm!(
                "vmovdqu {window}, ymmword ptr [{address}]",
                address = in(reg) source.add(index),
                window = out(ymm_reg) window,
                options(pure, readonly, nostack, preserves_flags),
            );
            _mm256_storeu_si256(target.add(index * T::SIZE).cast(), window);
        }
        window
    })
}

/// # Safety
/// `count` windows must fit in `bytes`.
#[target_feature(enable = "avx2")]
unsafe fn screen_windows<T: Record>(bytes: &[u8], count: usize) -> bool {
    passes_screen::<T>(count, |index| {
        // SAFETY: the window is in bounds.
        unsafe { _mm256_loadu_si256(bytes.as_ptr().add(index * T::SIZE).cast()) }
    })
}

/// # Safety
/// `count` windows must fit in `bytes` and in the memory at `target`.
#[target_feature(enable = "avx2")]
unsafe fn load_windows<T: Record>(bytes: &[u8], target: *mut T, count: usize) {
    for index in 0..count {
        // SAFETY: both windows are in bounds.
        unsafe {
            let window = _mm256_loadu_si256(bytes.as_ptr().add(index * T::SIZE).cast());
            _mm256_storeu_si256(target.add(index).cast(), window);
        }
    }
}

/// Calls `window` for each index below `count`, in order, and screens what it returns.
#[inline]
#[target_feature(enable = "avx2")]
fn passes_screen<T: Record>(count: usize, window: impl Fn(usize) -> __m256i) -> bool {
    /// Separate maxima, so that no instruction waits for the one before.
    const CHAINS: usize = 4;

    let Some(Mirror { masks, limits, .. }) = T::SHAPE.mirror else { return false };
    // SAFETY: each array is one window long.
    let [masks, limits] =
        [masks, limits].map(|row| unsafe { _mm256_loadu_si256(row.as_ptr().cast()) });
    let masked = |index| _mm256_and_si256(window(index), masks);

    let mut maxima = [_mm256_setzero_si256(); CHAINS];
    for group in 0..count / CHAINS {
        for (chain, maximum) in maxima.iter_mut().enumerate() {
            *maximum = _mm256_max_epu8(*maximum, masked(group * CHAINS + chain));
        }
    }
    let [a, b, c, d] = maxima;
    let mut maximum = _mm256_max_epu8(_mm256_max_epu8(a, b), _mm256_max_epu8(c, d));
    for index in count - count % CHAINS..count {
        maximum = _mm256_max_epu8(maximum, masked(index));
    }
    let excess = _mm256_subs_epu8(maximum, limits);
    _mm256_testz_si256(excess, excess) == 1
}
