//! Real time, which the library leaves to its caller.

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
