//! What lag compensation and meshing read of the server's entities.

use super::ReplicationServer;
#[cfg(feature = "hit")]
use super::motion::Source;
use crate::replication::{Axis, EntityId, Motion, Pose};

impl ReplicationServer {
    pub(crate) fn up(&self) -> Axis {
        self.world.config.up
    }

    /// Whether the entity's pose is that of the tick before, because another worker moves it.
    #[cfg(feature = "hit")]
    pub(crate) fn is_a_tick_behind(&self, entity: EntityId) -> bool {
        let mover = self.world.find(entity).map(|handle| &self.world.movers[handle]);
        mover.is_ok_and(|mover| mover.source == Source::Ghost)
    }

    /// The entity's pose in world space, as a client composes it, and a mark that changes when the
    /// entity or an ancestor teleports or gets another parent.
    #[inline]
    pub(crate) fn world_pose(&self, entity: EntityId) -> Option<(Pose, u64)> {
        let world = &self.world;
        let (mut pose, mut handle) = (self.pose(entity)?, world.find(entity).ok()?);
        let mut mark = u64::from(world.movers[handle].teleports);
        while let Some(parent) = world.entities[handle].parent {
            handle = parent as usize;
            let mover = &world.movers[handle];
            // A plain sum could stay the same when the ancestors change.
            mark = mark.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(mover.teleports.into());
            if mover.motion != Motion::None {
                pose = pose.within(mover.pose(&world.histories[handle]), self.up());
            }
        }
        Some((pose, mark))
    }
}
