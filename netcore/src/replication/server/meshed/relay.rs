//! A gateway's part in motion: it hands workers' segments to clients, and never cuts them again.

use super::{Origin, Stretch};
use crate::replication::Motion;
use crate::replication::server::ReplicationServer;
use crate::replication::stream::Segment;
use crate::time::Tick;

/// An entity's motion as its worker last gave it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Relayed {
    segment: Option<Segment>,
    is_due: bool,
    is_halted: bool,
    /// The start of the segment that clients follow.
    shown_start: Option<i64>,
}

impl Relayed {
    pub(crate) fn is_halted(&self) -> bool {
        self.is_halted
    }
}

impl ReplicationServer {
    /// Notes a segment from a frame of `tick`.
    pub(crate) fn hear_stretch(
        &self,
        (handle, relayed): (usize, &mut Relayed),
        stretch: &Stretch,
        (tick, origin): (Tick, Origin),
    ) {
        let is_full = match self.world.movers[handle].motion {
            Motion::None => return,
            motion => motion == Motion::Full,
        };
        let segment = stretch.segment(self.count_of(tick), origin, is_full, &self.world.scale);
        relayed.is_due |= relayed.segment.replace(segment) != Some(segment);
    }

    /// Moves an entity on to `tick`. One that nobody vouches for stands still, and does not drift away.
    #[inline]
    pub(crate) fn relay(
        &mut self,
        (handle, relayed): (usize, &mut Relayed),
        tick: Tick,
        is_halted: bool,
    ) {
        let Some(given) = &relayed.segment else { return };
        let now = self.count_of(tick);
        let has_turned = std::mem::replace(&mut relayed.is_halted, is_halted) != is_halted;
        if std::mem::take(&mut relayed.is_due) || (has_turned && given.velocity != [0; 3]) {
            // Clients take segments in the order of their starts.
            let segment = match relayed.shown_start {
                _ if is_halted => {
                    Segment { velocity: [0; 3], ..given.restarted(now, &self.world.scale) }
                }
                Some(shown) if given.start <= shown => given.restarted(now, &self.world.scale),
                _ => *given,
            };
            relayed.shown_start = Some(segment.start);
            self.world.pass_on(handle, segment);
        }
        self.world.glide(handle, relayed.shown_start.unwrap_or(now), now);
    }
}
