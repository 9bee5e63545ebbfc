//! Puts unreliable poses in order with the reliable spawns and despawns around them.

use crate::city::roster::Roster;
use crate::{Context, Tick};

/// How long a pose waits for its spawn.
const HOLD_SECONDS: u32 = 30;
/// How many waiting poses each batch checks for their age. One batch then never costs much.
const CHECKS_PER_BATCH: usize = 2;

/// Which entities are live, and the newest pose `P` of each.
#[derive(Clone, Debug)]
pub(super) struct Tracker<P> {
    live: Roster<Life<P>>,
    /// Poses of ids that are not live: ahead of their spawn, or behind their despawn.
    waiting: Roster<(Tick, P)>,
    next_check_id: u32,
    limit: usize,
    refused: u64,
}

#[derive(Clone, Copy, Debug)]
struct Life<P> {
    /// The oldest tick that is still news.
    wanted_from: Tick,
    /// Kept because it may turn out to belong to the id's next life.
    newest: Option<(Tick, P)>,
}

/// A spawn that the game is to hear of.
pub(super) struct Birth<P> {
    pub(super) early_pose: Option<(Tick, P)>,
}

impl<P: Copy> Tracker<P> {
    pub(super) fn new(limit: usize) -> Self {
        let (live, waiting) = Default::default();
        Self { live, waiting, next_check_id: 0, limit, refused: 0 }
    }

    pub(super) fn count(&self) -> usize {
        self.live.len()
    }

    pub(super) fn refused(&self) -> u64 {
        self.refused
    }

    pub(super) fn is_live(&self, id: u32) -> bool {
        self.live.get(id).is_some()
    }

    pub(super) fn clear(&mut self) {
        self.live.clear();
        self.waiting.clear();
    }

    /// Ignores a live id, of which a joiner may hear both by broadcast and in its initial state.
    pub(super) fn spawn(&mut self, id: u32, tick: Tick) -> Option<Birth<P>> {
        if self.is_live(id) {
            return None;
        }
        if self.live.len() >= self.limit {
            self.refused += 1;
            return None;
        }
        let early_pose = self.waiting.remove(id).filter(|&(taken, _)| !tick.is_after(taken));
        let wanted_from = early_pose.map_or(tick, |(taken, _)| taken + 1);
        self.live.set(id, Life { wanted_from, newest: early_pose });
        Some(Birth { early_pose })
    }

    /// Returns whether it was live.
    pub(super) fn despawn(&mut self, id: u32, tick: Tick) -> bool {
        let Some(life) = self.live.remove(id) else { return false };
        if let Some((taken, pose)) = life.newest.filter(|&(taken, _)| !tick.is_after(taken)) {
            self.hold(id, taken, pose);
        }
        true
    }

    /// Returns whether the game is to have the pose now.
    #[inline]
    pub(super) fn accept(&mut self, id: u32, tick: Tick, pose: P) -> bool {
        let Some(life) = self.live.get_mut(id) else {
            self.hold(id, tick, pose);
            return false;
        };
        let is_news = !life.wanted_from.is_after(tick);
        if is_news {
            *life = Life { wanted_from: tick + 1, newest: Some((tick, pose)) };
        }
        is_news
    }

    /// Lets go of a few poses that have waited too long. Call it for every batch.
    pub(super) fn expire(&mut self, context: &Context<'_>) {
        let hold_ticks = HOLD_SECONDS * context.tick_rate().unwrap_or_default().hertz();
        for _ in 0..CHECKS_PER_BATCH {
            let Some((id, &(taken, _))) = self.waiting.iter_from(self.next_check_id).next() else {
                self.next_check_id = 0;
                return;
            };
            if context.message_tick().since(taken).unsigned_abs() > hold_ticks {
                self.waiting.remove(id);
            }
            self.next_check_id = id.wrapping_add(1);
        }
    }

    fn hold(&mut self, id: u32, tick: Tick, pose: P) {
        let has_room = self.waiting.len() < self.limit;
        match self.waiting.get_mut(id) {
            Some(held) if tick.is_after(held.0) => *held = (tick, pose),
            None if has_room => self.waiting.set(id, (tick, pose)),
            _ => {}
        }
    }
}
