use crate::replication::ids::HANDLE_BITS;
use crate::replication::{Axis, ReplicationError};

/// How a server replicates. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReplicationConfig {
    /// How far a client's copy of a position may stray before it is corrected. Default: 0.1.
    pub tolerance_m: f32,
    /// The same for a rotation, from 0.5 to 90. Default: 5.
    pub tolerance_degrees: f32,
    /// The axis that yaw turns about. Level motion costs less. Default: [`Axis::Y`].
    pub up: Axis,
    /// The side of a cell of the interest grid: best about a quarter of a view's radius. Default: 50.
    pub cell_m: f32,
    /// Whether a client sees its whole room until the game gives it viewpoints. Default: yes.
    pub sees_all_at_first: bool,
    /// The most to send one client in one tick, if congestion control allows it. Default: 16 KiB.
    pub max_bytes_per_tick: usize,
    /// How many entities there may be, counting those despawned in the last two seconds.
    /// Default and most: 1,048,576.
    pub max_entities: usize,
    /// Goes into every entity's id, so that the ids of different servers never meet. Default: 0.
    pub origin: u16,
}

impl Default for ReplicationConfig {
    fn default() -> Self {
        Self {
            tolerance_m: 0.1,
            tolerance_degrees: 5.0,
            up: Axis::Y,
            cell_m: 50.0,
            sees_all_at_first: true,
            max_bytes_per_tick: 16 << 10,
            max_entities: 1 << HANDLE_BITS,
            origin: 0,
        }
    }
}

impl ReplicationConfig {
    pub(crate) fn check(&self) -> Result<(), ReplicationError> {
        ReplicationError::unless([
            ((1e-4..=1e3).contains(&self.tolerance_m), "tolerance_m must be from 0.0001 to 1000"),
            (
                (0.5..=90.0).contains(&self.tolerance_degrees),
                "tolerance_degrees must be from 0.5 to 90",
            ),
            ((1e-2..=1e9).contains(&self.cell_m), "cell_m must be from 0.01 to 1e9"),
            (self.max_bytes_per_tick >= 64, "max_bytes_per_tick must be at least 64"),
            (self.max_entities <= 1 << HANDLE_BITS, "max_entities must be at most 1048576"),
        ])
    }
}
