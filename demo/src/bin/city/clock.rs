//! Real time, which the library leaves to its caller.

use std::time::Duration;

use netcore::Instant;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock(std::time::Instant);

impl Clock {
    pub(crate) fn start() -> Self {
        Self(std::time::Instant::now())
    }

    pub(crate) fn now(self) -> Instant {
        self.0.elapsed().into()
    }

    pub(crate) fn sleep_until(self, then: Instant) {
        std::thread::sleep(then - self.now());
    }
}

/// The time that this thread has run for, in the program and in the system.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) fn thread_cpu_time() -> Option<Duration> {
    None
}
