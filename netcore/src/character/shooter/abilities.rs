//! What a character does besides moving, one thing at a time.

use std::cmp::Reverse;

use crate::replication::Replicated;

const MAX_ABILITIES: usize = 8;

/// The timing of something that a character can do. Both sides must use the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ability {
    /// How long it lasts, which is at least a tick.
    pub duration_ticks: u16,
    /// How long after its end it cannot begin again.
    pub cooldown_ticks: u16,
    /// Whether it ends as soon as it is no longer wanted.
    pub is_held: bool,
    /// It interrupts an ability whose priority is lower. Default: 0.
    pub priority: u8,
}

impl Ability {
    /// One that runs its course, such as a shot or a throw.
    pub const fn timed(duration_ticks: u16, cooldown_ticks: u16) -> Self {
        Self { duration_ticks, cooldown_ticks, is_held: false, priority: 0 }
    }

    /// One that lasts while it is wanted, such as a sprint, for up to 65,535 ticks.
    pub const fn held(cooldown_ticks: u16) -> Self {
        Self { is_held: true, ..Self::timed(u16::MAX, cooldown_ticks) }
    }

    /// Sets [`priority`](Self::priority).
    #[must_use]
    pub const fn with_priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }
}

/// Which of up to 8 abilities is in use, each known by its place in the game's table.
///
/// Movement is none of them: it runs in every step, and may read which is active. All their state is
/// here, so it rolls back with the character.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[replicated(library_id = 14, predicted)]
pub struct Abilities {
    /// Its place plus 1, or 0.
    #[replicated(min = 0, max = 8)]
    active: u8,
    uses: u16,
    #[replicated(predictors_only)]
    elapsed_ticks: u16,
    #[replicated(predictors_only)]
    cooldown_ticks: [u16; MAX_ABILITIES],
}

/// What one step did to [`Abilities`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// The ability that ran out, was let go or was interrupted.
    pub ended: Option<usize>,
    /// The ability that is in its first tick.
    pub began: Option<usize>,
}

impl Abilities {
    /// Moves on by one step. Of those that are wanted and ready, the one with the highest priority
    /// begins, or the first such, unless an ability is active that it cannot interrupt.
    ///
    /// A wish is not kept for later. A table of more than 8 does not compile.
    pub fn advance<const N: usize>(
        &mut self,
        table: &[Ability; N],
        wanted: [bool; N],
    ) -> Transition {
        const { assert!(N <= MAX_ABILITIES, "a character has at most 8 abilities") };
        self.cooldown_ticks = self.cooldown_ticks.map(|ticks| ticks.saturating_sub(1));
        let mut transition = Transition::default();
        if let Some(active) = self.active() {
            self.elapsed_ticks = self.elapsed_ticks.saturating_add(1);
            let goes_on = table.get(active).is_some_and(|ability| {
                self.elapsed_ticks < ability.duration_ticks && (wanted[active] || !ability.is_held)
            });
            if !goes_on {
                transition.ended = self.cancel(table);
            }
        }
        let to_beat = self.active().map(|active| table[active].priority);
        transition.began = (0..N)
            .filter(|&place| wanted[place] && self.cooldown_ticks[place] == 0)
            .filter(|&place| Some(table[place].priority) > to_beat)
            .min_by_key(|&place| Reverse(table[place].priority));
        if let Some(began) = transition.began {
            transition.ended = transition.ended.or(self.cancel(table));
            (self.active, self.uses) = (began as u8 + 1, self.uses.wrapping_add(1));
        }
        transition
    }

    /// Ends the active ability, as a stun does, and returns it. Its cooldown begins.
    pub fn cancel(&mut self, table: &[Ability]) -> Option<usize> {
        let ended = self.active()?;
        self.cooldown_ticks[ended] = table.get(ended).map_or(0, |ability| ability.cooldown_ticks);
        (self.active, self.elapsed_ticks) = (0, 0);
        Some(ended)
    }

    /// The ability in use. Every client knows it.
    pub fn active(&self) -> Option<usize> {
        usize::from(self.active).checked_sub(1)
    }

    /// How often any ability has begun, modulo 65,536: a key for a projectile or an effect.
    pub fn uses(&self) -> u16 {
        self.uses
    }

    /// How many ticks ago the active ability began. Other players read 0.
    pub fn elapsed_ticks(&self) -> u16 {
        self.elapsed_ticks
    }

    /// In how many ticks an ability is ready again. Other players read 0.
    pub fn cooldown_ticks(&self, ability: usize) -> u16 {
        self.cooldown_ticks.get(ability).copied().unwrap_or(0)
    }
}
