//! Shows other players on a platform where that is shown.

use super::Footing;
use super::vector::{self, UP, add, length, scale, subtract};
use crate::prediction::PredictionClient;
use crate::replication::{ClientEvent, EntityId, Pose, Replicated, ReplicationClient, Rotation};
use crate::time::Instant;

/// The time in which about two thirds of the change from one parent's time to another's is made.
const FADE_S: f32 = 0.25;
/// As replication's cap, and for the same reason.
const MAX_ANCESTORS: usize = 16;

/// Puts other players where they stand on a platform.
///
/// A client shows a platform ahead of the server, and other players behind it, so by their own poses
/// they would trail off its edge. This shows each at its anchor, and blends as it boards or leaves.
#[derive(Debug, Default)]
pub struct Riders {
    /// Those that have a footing, in the order of their entities.
    riders: Vec<Rider>,
    is_any_shifted: bool,
    updated_at: Option<Instant>,
}

#[derive(Debug)]
struct Rider {
    entity: EntityId,
    parent: Option<EntityId>,
    /// From its own pose to its anchor. There is none before the first update.
    to_anchor: Option<Shift>,
    /// What is left of the jumps in that.
    fading: Shift,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Shift {
    position: [f32; 3],
    yaw_degrees: f32,
}

impl Riders {
    /// Nobody rides yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Call it after each [`update`](ReplicationClient::update) of the display, whose events it reads.
    pub fn update(&mut self, now: Instant, own: &PredictionClient, display: &ReplicationClient) {
        for event in display.events() {
            if let ClientEvent::Spawned { entity, .. } | ClientEvent::ComponentAdded(entity, _) =
                *event
                && display.values(entity, Footing::ID).is_some()
                && let Err(index) = self.search(entity)
            {
                let fading = Shift::default();
                self.riders.insert(index, Rider { entity, parent: None, to_anchor: None, fading });
            }
        }
        let elapsed = self.updated_at.replace(now).map(|then| now - then).unwrap_or_default();
        let kept = (-elapsed.as_secs_f32() / FADE_S).exp();
        self.riders.retain_mut(|rider| {
            let footing = display.get::<Footing>(rider.entity);
            footing.inspect(|footing| rider.update(footing, kept, own, display)).is_some()
        });
        self.is_any_shifted = self.riders.iter().any(|rider| rider.shift().is_some());
    }

    /// Where to draw any entity: as [`PredictionClient::pose`] says, unless it or an ancestor rides.
    pub fn pose(
        &self,
        own: &PredictionClient,
        display: &ReplicationClient,
        entity: EntityId,
    ) -> Option<Pose> {
        Some(self.adjust(own, display, entity, own.pose(display, entity)?))
    }

    /// Every pose, as [`pose`](Self::pose) gives it.
    pub fn poses<'a>(
        &'a self,
        own: &'a PredictionClient,
        display: &'a ReplicationClient,
    ) -> impl Iterator<Item = (EntityId, Pose)> + 'a {
        own.poses(display).map(|(entity, pose)| (entity, self.adjust(own, display, entity, pose)))
    }

    #[inline]
    fn adjust(
        &self,
        own: &PredictionClient,
        display: &ReplicationClient,
        entity: EntityId,
        pose: Pose,
    ) -> Pose {
        if !self.is_any_shifted {
            return pose;
        }
        let lineage = std::iter::successors(Some(entity), |&child| display.parent(child));
        let root = lineage.take(MAX_ANCESTORS + 1).last().unwrap_or(entity);
        match self.search(root).ok().and_then(|index| self.riders[index].shift()) {
            Some(shift) if root == entity => shift.apply(pose),
            Some(shift) => own.pose(display, root).map_or(pose, |unshifted| {
                pose.relative_to(unshifted, UP).within(shift.apply(unshifted), UP)
            }),
            None => pose,
        }
    }

    fn search(&self, entity: EntityId) -> Result<usize, usize> {
        self.riders.binary_search_by_key(&entity, |rider| rider.entity)
    }
}

impl Rider {
    fn update(
        &mut self,
        footing: &Footing,
        kept: f32,
        own: &PredictionClient,
        display: &ReplicationClient,
    ) {
        self.fading = Shift::default().plus(self.fading, kept);
        if length(self.fading.position) < 1e-3 && self.fading.yaw_degrees.abs() < 1e-2 {
            self.fading = Shift::default();
        }
        if footing.is_between_parents() {
            return;
        }
        let is_interpolated =
            !own.is_predicted(self.entity) && display.parent(self.entity).is_none();
        let parent = footing.parent.filter(|_| is_interpolated);
        let poses =
            parent.and_then(|parent| own.pose(display, self.entity).zip(own.pose(display, parent)));
        let to_anchor = poses.map_or_else(Shift::default, |(pose, deck)| {
            Shift::between(pose, footing.local_pose().within(deck, UP))
        });
        let has_changed = std::mem::replace(&mut self.parent, parent) != parent;
        if let Some(before) = self.to_anchor.replace(to_anchor).filter(|_| has_changed) {
            self.fading = self.fading.plus(before, 1.0).plus(to_anchor, -1.0);
        }
    }

    fn shift(&self) -> Option<Shift> {
        Some(self.to_anchor?.plus(self.fading, 1.0)).filter(|&shift| shift != Shift::default())
    }
}

impl Shift {
    fn between(from: Pose, to: Pose) -> Self {
        let turn_degrees = to.rotation.to_yaw_degrees(UP) - from.rotation.to_yaw_degrees(UP);
        Self {
            position: subtract(to.position, from.position),
            yaw_degrees: vector::turn_degrees(0.0, turn_degrees),
        }
    }

    fn plus(self, other: Self, times: f32) -> Self {
        Self {
            position: add(self.position, scale(other.position, times)),
            yaw_degrees: self.yaw_degrees + other.yaw_degrees * times,
        }
    }

    fn apply(self, pose: Pose) -> Pose {
        Pose {
            position: add(pose.position, self.position),
            rotation: Rotation::YawDegrees(self.yaw_degrees).after(pose.rotation, UP),
        }
    }
}
