//! Chooses vector instructions at run time, so that one build suits every processor.

/// Runs `work`, compiled for AVX2 if this processor has it.
///
/// `work` and all that it calls must be inlined to gain anything. Other processors run it with the
/// vector instructions of their baseline, such as SSE2 or NEON.
#[inline]
pub(super) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        #[allow(unsafe_code)]
        // SAFETY: the function's only requirement is AVX2, which was just detected.
        return unsafe { with_avx2(work) };
    }
    work()
}
