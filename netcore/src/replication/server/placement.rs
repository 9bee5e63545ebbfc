//! What lag compensation reads of the server's entities.

use super::ReplicationServer;
use crate::replication::{Axis, EntityId, Motion, Pose};

impl ReplicationServer {
    pub(crate) fn up(&self) -> Axis {
        self.world.config.up
    }

    /// The entity's pose in world space, as a client composes it, and a mark that changes when the
    /// entity or an ancestor teleports or gets another parent.
    #[inline]
    pub(crate) fn world_pose(&self, entity: EntityId) -> Option<(Pose, u64)> {
        let world = &self.world;
        let (mut pose, mut handle) = (self.pose(entity)?, entity.index());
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
