use crate::time::Tick;

/// The frames of the latest few ticks.
#[derive(Debug)]
pub(super) struct Frames {
    width: usize,
    ticks: Vec<Option<Tick>>,
    codes: Vec<u64>,
}

impl Frames {
    pub(super) fn new(width: usize, capacity_ticks: u32) -> Self {
        // A power of two, so that ticks keep their order round the ring when their count wraps.
        let capacity = (capacity_ticks as usize).next_power_of_two();
        Self { width, ticks: vec![None; capacity], codes: vec![0; capacity * width] }
    }

    pub(super) fn capacity(&self) -> usize {
        self.ticks.len()
    }

    fn index(&self, tick: Tick) -> usize {
        tick.get() as usize & (self.ticks.len() - 1)
    }

    pub(super) fn get(&self, tick: Tick) -> Option<&[u64]> {
        let index = self.index(tick);
        (self.ticks[index] == Some(tick)).then(|| &self.codes[index * self.width..][..self.width])
    }

    pub(super) fn insert(&mut self, tick: Tick, frame: &[u64]) {
        let index = self.index(tick);
        self.ticks[index] = Some(tick);
        self.codes[index * self.width..][..self.width].copy_from_slice(frame);
    }

    pub(super) fn clear(&mut self) {
        self.ticks.fill(None);
    }
}
