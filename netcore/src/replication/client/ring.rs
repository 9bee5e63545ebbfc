//! An entity's newest segments, in the order of their starts.

use crate::replication::stream::{CLIENT_SEGMENTS, Segment};

pub(super) type Segments = [Segment; CLIENT_SEGMENTS];

/// Where in its segments an entity's ring lies. It is kept apart, with data that is read anyway.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    newest: u8,
    count: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Ring<'a> {
    pub(super) head: Head,
    pub(super) segments: &'a Segments,
}

impl Head {
    #[inline]
    fn place(self, steps_back: usize) -> usize {
        usize::from(self.newest).wrapping_sub(steps_back) % CLIENT_SEGMENTS
    }

    /// Returns whether the segment was news. One that is older than all of a full ring is not.
    #[inline]
    pub(super) fn insert(&mut self, segments: &mut Segments, segment: Segment) -> bool {
        let ring = Ring { head: *self, segments };
        let steps = ring.steps_to(segment.start);
        let newer = steps.unwrap_or(self.count.into());
        if newer == CLIENT_SEGMENTS
            || steps.is_some_and(|steps| ring.back(steps).start == segment.start)
        {
            return false;
        }
        self.newest = self.newest.wrapping_add(1);
        self.count = (self.count + 1).min(CLIENT_SEGMENTS as u8);
        for steps in 0..newer {
            segments[self.place(steps)] = segments[self.place(steps + 1)];
        }
        segments[self.place(newer)] = segment;
        true
    }
}

impl<'a> Ring<'a> {
    #[inline]
    pub(super) fn back(self, steps: usize) -> &'a Segment {
        &self.segments[self.head.place(steps)]
    }

    /// How many steps back the segment in force at `tick` is. Before the oldest, that one has to do.
    #[inline]
    pub(super) fn steps_at(self, tick: i64) -> usize {
        self.steps_to(tick).unwrap_or(usize::from(self.head.count).saturating_sub(1))
    }

    #[cfg(feature = "capture")]
    pub(super) fn oldest_first(self) -> impl ExactSizeIterator<Item = &'a Segment> {
        (0..self.head.count.into()).rev().map(move |steps| self.back(steps))
    }

    #[inline]
    pub(super) fn newest_start(self) -> Option<i64> {
        (self.head.count > 0).then(|| self.back(0).start)
    }

    #[inline]
    pub(super) fn newest_before(self, tick: i64) -> Option<&'a Segment> {
        self.steps_to(tick.saturating_sub(1)).map(|steps| self.back(steps))
    }

    /// Reads the ends of two neighbouring segments, to [warm](crate::replication::cache::warm) them.
    #[inline]
    pub(super) fn touch(self, steps_back: usize) -> u32 {
        self.back(steps_back.wrapping_add(1)).start as u32
            ^ self.back(steps_back).since_teleport_ticks
    }

    #[inline]
    fn steps_to(self, tick: i64) -> Option<usize> {
        (0..self.head.count.into()).find(|&steps| self.back(steps).start <= tick)
    }
}
