use crate::prediction::snapshot::Snapshot;
use crate::time::Tick;

/// The states at the end of the latest ticks, which follow from one another.
#[derive(Debug)]
pub(super) struct History {
    states: Vec<Snapshot>,
    newest: Option<Tick>,
    count: u32,
}

impl History {
    pub(super) fn new(max_replay_ticks: u32, empty: impl Fn() -> Snapshot) -> Self {
        let capacity = (max_replay_ticks as usize + 1).next_power_of_two();
        Self { states: (0..capacity).map(|_| empty()).collect(), newest: None, count: 0 }
    }

    pub(super) fn clear(&mut self) {
        (self.newest, self.count) = (None, 0);
    }

    pub(super) fn newest(&self) -> Option<Tick> {
        self.newest
    }

    /// How many ticks before the newest it has.
    pub(super) fn depth_ticks(&self) -> u32 {
        self.count.saturating_sub(1)
    }

    pub(super) fn get(&self, tick: Tick) -> Option<&Snapshot> {
        ((self.newest?.since(tick) as u32) < self.count).then(|| &self.states[self.index(tick)])
    }

    /// Stores the state of the tick after the newest, or replaces one that it has.
    pub(super) fn store(&mut self, tick: Tick, state: &Snapshot) {
        let index = self.index(tick);
        // All at once, or each would allocate when its turn comes.
        if !self.states[index].has_room_for(state) {
            self.states.iter_mut().for_each(|slot| slot.make_room_for(state));
        }
        self.states[index].copy_from(state);
        if self.get(tick).is_none() {
            (self.newest, self.count) =
                (Some(tick), (self.count + 1).min(self.states.len() as u32));
        }
    }

    fn index(&self, tick: Tick) -> usize {
        tick.get() as usize & (self.states.len() - 1)
    }
}
