//! Random choices that replay from a seed.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// From `-limit` to `limit`.
    pub(crate) fn within(&mut self, limit: f32) -> f32 {
        (self.0.next_u32() as i32) as f32 / i32::MAX as f32 * limit
    }

    pub(crate) fn chance(&mut self, chance: f32) -> bool {
        self.within(1.0).abs() < chance
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
