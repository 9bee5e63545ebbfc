//! Motion that another server has worked out, and this one carries on or passes on.

use super::{Cut, History, Mover, Trail};
use crate::replication::Motion;
use crate::replication::pose::along;
use crate::replication::server::world::World;
use crate::replication::stream::Segment;

impl Trail {
    /// In metres a tick, newest first.
    pub(in crate::replication::server) fn velocities(&mut self) -> &mut [[f32; 3]; 3] {
        &mut self.recent_velocities
    }

    pub(in crate::replication::server) fn recent_velocities(&self) -> [[f32; 3]; 3] {
        self.recent_velocities
    }
}

impl Mover {
    /// Takes the rotation of the newest segment for its own.
    fn face_along(&mut self, trail: &Trail, history: &mut History) {
        self.yaw_degrees = trail.line.yaw_degrees;
        if self.motion == Motion::Full {
            history.quaternion = history.shown_quaternion;
        }
    }
}

impl World {
    /// Goes on from the segment that clients follow. Without one, the next tick is a teleport.
    pub(in crate::replication::server) fn carry_on(
        &mut self,
        handle: usize,
        segment: Option<Segment>,
    ) {
        let (mover, trail) = (&mut self.movers[handle], &mut self.trails[handle]);
        trail.last_position = mover.position;
        mover.forced = segment.is_none().then_some(Cut::Teleport);
        if let Some(segment) = segment {
            let parts = (trail, &mut self.histories[handle]);
            mover.follow(segment, (self.tick - segment.start) as f32, parts, &self.scale);
        }
    }

    /// Gives clients a worker's segment as it is, in the tick that is about to be committed.
    pub(in crate::replication::server) fn pass_on(&mut self, handle: usize, segment: Segment) {
        let mover = &mut self.movers[handle];
        let (trail, history) = (&mut self.trails[handle], &mut self.histories[handle]);
        mover.follow(segment, 0.0, (trail, history), &self.scale);
        mover.face_along(trail, history);
        trail.recent_velocities = [trail.line.velocity; 3];
        self.note_cut(handle);
    }

    /// Puts an entity where its newest segment has it at `tick`.
    #[inline]
    pub(in crate::replication::server) fn glide(&mut self, handle: usize, start: i64, tick: i64) {
        let line = &self.trails[handle].line;
        self.movers[handle].position = along(line.origin, line.velocity, (tick - start) as f32);
    }
}
