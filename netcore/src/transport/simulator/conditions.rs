//! What a simulated link does to datagrams.

use std::time::Duration;

use crate::time::Instant;

/// The faults of one direction of a link. The default is a perfect link.
///
/// A datagram meets them in this order: size limit, blackout, burst, loss, bottleneck,
/// duplication, then delay, jitter and reordering. A chance runs from 0 to 1: more counts as 1,
/// and less or NaN as 0.
///
/// ```
/// use netcore::transport::LinkConditions;
/// use std::time::Duration;
///
/// let mobile = LinkConditions::default()
///     .with_loss(0.02)
///     .with_delay(Duration::from_millis(60))
///     .with_jitter(Duration::from_millis(15))
///     .with_bandwidth(2_000_000, 64 * 1024);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct LinkConditions {
    pub(super) loss_chance: f64,
    pub(super) burst_start_chance: f64,
    pub(super) burst_continue_chance: f64,
    pub(super) delay: Duration,
    pub(super) jitter: Duration,
    pub(super) duplication_chance: f64,
    pub(super) reordering_chance: f64,
    pub(super) reordering_delay: Duration,
    pub(super) bottleneck: Option<Bottleneck>,
    pub(super) max_datagram_bytes: Option<usize>,
    blackout: Option<Blackout>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bottleneck {
    pub(super) bits_per_second: u64,
    pub(super) queue_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Blackout {
    start: Instant,
    length: Duration,
    period: Duration,
}

impl LinkConditions {
    /// Loses each datagram with this chance, whatever happened to the one before.
    pub const fn with_loss(self, chance: f64) -> Self {
        Self { loss_chance: chance, ..self }
    }

    /// Loses runs of one peer's datagrams, on top of any other loss.
    ///
    /// After each datagram that gets through, a run begins with `start_chance`. Runs are
    /// geometrically distributed, and `mean_datagrams` long on average (at least 1).
    pub const fn with_bursts(self, start_chance: f64, mean_datagrams: f64) -> Self {
        Self {
            burst_start_chance: start_chance,
            burst_continue_chance: 1.0 - 1.0 / mean_datagrams.max(1.0),
            ..self
        }
    }

    /// Delays each datagram by this much, one way.
    pub const fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Varies each delay evenly by up to this much either way, but not below zero.
    ///
    /// Datagrams that are sent close together then overtake each other.
    pub const fn with_jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Delivers a datagram twice with this chance. The copy has a delay of its own.
    pub const fn with_duplication(self, chance: f64) -> Self {
        Self { duplication_chance: chance, ..self }
    }

    /// Holds a datagram back by `extra_delay` with this chance, so that later ones overtake it.
    pub const fn with_reordering(self, chance: f64, extra_delay: Duration) -> Self {
        Self { reordering_chance: chance, reordering_delay: extra_delay, ..self }
    }

    /// Gives each peer a bottleneck of this rate, behind a queue that drops what does not fit.
    ///
    /// Only a datagram's own bytes count, not IP or UDP headers. An idle bottleneck takes a
    /// datagram of any size, and one of rate zero takes none.
    pub const fn with_bandwidth(self, bits_per_second: u64, queue_bytes: usize) -> Self {
        Self { bottleneck: Some(Bottleneck { bits_per_second, queue_bytes }), ..self }
    }

    /// Loses every datagram longer than this.
    ///
    /// A limit given to [`Simulated::new`](super::Simulated::new) also shows in the transport's
    /// description. One set later is a black hole that the layers above are not told of.
    pub const fn with_max_datagram_bytes(self, bytes: usize) -> Self {
        Self { max_datagram_bytes: Some(bytes), ..self }
    }

    /// Loses every datagram that enters the link from `start` on, for `length`.
    ///
    /// It replaces any earlier blackout.
    pub const fn with_blackout(self, start: Instant, length: Duration) -> Self {
        self.with_repeating_blackout(start, length, Duration::MAX)
    }

    /// Like [`with_blackout`](Self::with_blackout), beginning again every `period`.
    pub const fn with_repeating_blackout(
        self,
        start: Instant,
        length: Duration,
        period: Duration,
    ) -> Self {
        Self { blackout: Some(Blackout { start, length, period }), ..self }
    }

    pub(super) fn is_blacked_out(&self, now: Instant) -> bool {
        self.blackout.is_some_and(|Blackout { start, length, period }| {
            now >= start && (now - start).as_nanos() % period.as_nanos().max(1) < length.as_nanos()
        })
    }
}
