use crate::replication::Replicated;
use crate::time::{Tick, TickTime};

/// The blow that made a character go limp. It is a ragdoll for as long as it has this component.
///
/// Each client throws its own limbs from the blow, since nothing depends on where they fall. The
/// server sets and removes it. It is predicted so that the owner's step learns of it with the
/// tick's state, and stops walking after one correction.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 18, predicted)]
pub struct Ragdoll {
    since: u32,
    /// The game's number for the part that was struck.
    pub part: u16,
    /// In newton seconds, in the world's space, up to 4,095 along each axis.
    #[replicated(min = -4095, max = 4095, precision = 0.25, stepped)]
    pub impulse: [f32; 3],
}

impl Ragdoll {
    /// A blow in this tick.
    pub fn new(tick: Tick, part: u16, impulse: [f32; 3]) -> Self {
        Self { since: tick.get(), part, impulse }
    }

    /// The tick of the blow.
    pub fn since(&self) -> Tick {
        Tick::new(self.since)
    }

    /// How long it has been limp, by which a client that comes late can skip the fall.
    pub fn age_ticks(&self, time: impl Into<TickTime>) -> f64 {
        time.into().since(self.since().into()).max(0.0)
    }
}
