//! Durations, and the simulated links that the tests play over.

use std::time::Duration;

use netcore::transport::LinkConditions;

/// That many milliseconds.
pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// That many seconds.
pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// No delay and no loss.
pub fn perfect() -> LinkConditions {
    LinkConditions::default()
}

/// A steady round trip of 100 ms.
pub fn distant() -> LinkConditions {
    perfect().with_delay(ms(50))
}

/// A round trip of 100 ms, with jitter that reorders.
pub fn jittery() -> LinkConditions {
    distant().with_jitter(ms(10))
}

/// A jittery link that also loses, duplicates and holds back datagrams.
pub fn awful() -> LinkConditions {
    jittery().with_loss(0.2).with_duplication(0.1).with_reordering(0.1, ms(120))
}
