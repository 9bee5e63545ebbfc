use std::time::Duration;

use super::{Effect, EffectFired};
use crate::replication::EntityId;
use crate::time::Instant;

/// Room for one kind of effect. The game makes as many visuals as there are slots, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pool {
    /// How many play at once. One more takes the slot of the oldest.
    pub slots: u16,
    /// How long each plays.
    pub lifetime: Duration,
}

impl Pool {
    /// A pool of at least one slot.
    pub const fn new(slots: u16, lifetime: Duration) -> Self {
        Self { slots, lifetime }
    }
}

/// An effect in its slot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// Its kind and its place.
    pub effect: Effect,
    /// The entity that caused it, which may be gone.
    pub source: EntityId,
    /// Which of its pool's visuals shows it.
    pub slot: usize,
    /// Whether the latest update started it.
    pub is_new: bool,
    /// How long ago that was.
    pub age: Duration,
}

/// One pool's effects. All last equally long, so the next slot in turn is free or the oldest.
#[derive(Debug)]
pub(super) struct Slots {
    slots: Vec<Option<(Instant, Playing)>>,
    lifetime: Duration,
    next: usize,
}

impl Slots {
    pub(super) fn new(pool: &Pool) -> Self {
        Self { slots: vec![None; pool.slots.into()], lifetime: pool.lifetime, next: 0 }
    }

    pub(super) fn age(&mut self, now: Instant) {
        for slot in &mut self.slots {
            slot.take_if(|(began, playing)| {
                (playing.age, playing.is_new) = (now - *began, false);
                playing.age >= self.lifetime
            });
        }
    }

    /// Returns whether that cut another short.
    pub(super) fn start(&mut self, now: Instant, fired: &EffectFired) -> bool {
        let (EffectFired { source, effect, .. }, slot) = (*fired, self.next);
        self.next = (slot + 1) % self.slots.len();
        let playing = Playing { effect, source, slot, is_new: true, age: Duration::ZERO };
        self.slots[slot].replace((now, playing)).is_some()
    }

    pub(super) fn playing(&self) -> impl Iterator<Item = Playing> {
        self.slots.iter().flatten().map(|&(_, playing)| playing)
    }

    pub(super) fn clear(&mut self) {
        self.slots.fill(None);
    }
}
