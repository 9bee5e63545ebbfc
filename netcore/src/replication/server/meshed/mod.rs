//! What a mesh takes out of one server's world, and puts into another's.
//!
//! Entities go by their handles here. Positions come and go relative to an origin in whole metres.

mod export;
mod import;
mod relay;

pub(crate) use export::News;
pub(crate) use relay::Relayed;

use std::ops::RangeInclusive;

use super::{ReplicationServer, ServerEvent};
use crate::Wire;
use crate::replication::entity_map::IdMap;
use crate::replication::stream::{Scale, Segment};
use crate::replication::{EntityId, Pose, PrefabId, Registry, Relevance, RoomId, Rotation};
use crate::service::ClientId;
use crate::time::{Tick, TickRate};

/// The generations of one origin are dealt out in so many bits, among nodes 65,536 apart.
const GENERATION_BITS_PER_NODE: u32 = 20;

pub(crate) type Origin = [i32; 3];

/// What seldom changes about an entity, and is no component.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Traits {
    #[wire(varint)]
    pub(crate) prefab: u16,
    #[wire(varint)]
    room: u32,
    #[wire(varint)]
    placement: Option<u64>,
    relevance: Reach,
    repeats_motion: bool,
}

#[derive(Wire, Clone, Copy, Debug, PartialEq)]
enum Reach {
    Nearby,
    Always,
    Private,
}

/// An exact pose.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    position: [f32; 3],
    rotation: Turn,
}

#[derive(Wire, Clone, Copy, Debug, PartialEq)]
enum Turn {
    YawDegrees(f32),
    Quaternion([f32; 4]),
}

/// What a worker needs of an entity's motion.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Body {
    pub(crate) place: Place,
    /// In metres a tick.
    velocity: [f32; 3],
    #[wire(varint)]
    teleports: u16,
}

/// What a gateway needs of it: the segment that clients follow.
#[derive(Wire, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stretch {
    #[wire(varint)]
    age_ticks: u32,
    #[wire(varint)]
    position: [i32; 3],
    #[wire(varint)]
    velocity: [i32; 3],
    #[wire(varint)]
    rotation: u32,
    #[wire(varint)]
    since_teleport_ticks: Option<u32>,
}

impl Place {
    pub(crate) fn new(pose: Pose, origin: Origin) -> Self {
        let rotation = match pose.rotation {
            Rotation::YawDegrees(degrees) => Turn::YawDegrees(degrees),
            Rotation::Quaternion(parts) => Turn::Quaternion(parts),
        };
        Self {
            position: std::array::from_fn(|axis| pose.position[axis] - origin[axis] as f32),
            rotation,
        }
    }

    pub(crate) fn pose(self, origin: Origin) -> Pose {
        let position = std::array::from_fn(|axis| self.position[axis] + origin[axis] as f32);
        match self.rotation {
            Turn::YawDegrees(degrees) => Pose::with_yaw(position, degrees),
            Turn::Quaternion(parts) => Pose::with_quaternion(position, parts),
        }
    }
}

impl Stretch {
    fn new(segment: &Segment, tick: i64, origin: Origin, scale: &Scale) -> Self {
        let shift = steps(origin, scale);
        Self {
            age_ticks: (tick - segment.start).clamp(0, i32::MAX.into()) as u32,
            position: std::array::from_fn(|axis| segment.position[axis].wrapping_sub(shift[axis])),
            velocity: segment.velocity,
            rotation: segment.rotation,
            since_teleport_ticks: Some(segment.since_teleport_ticks)
                .filter(|&ticks| ticks != Segment::NEVER),
        }
    }

    fn segment(&self, tick: i64, origin: Origin, is_full: bool, scale: &Scale) -> Segment {
        let shift = steps(origin, scale);
        Segment {
            start: tick - i64::from(self.age_ticks),
            position: std::array::from_fn(|axis| self.position[axis].wrapping_add(shift[axis])),
            velocity: self.velocity,
            rotation: self.rotation & u32::MAX >> (32 - scale.rotation_bits(is_full)),
            since_teleport_ticks: self.since_teleport_ticks.unwrap_or(Segment::NEVER),
        }
    }
}

fn steps(origin: Origin, scale: &Scale) -> [i32; 3] {
    Scale::quantize(origin.map(|metres| metres as f32), scale.step_m)
}

impl From<Relevance> for Reach {
    fn from(relevance: Relevance) -> Self {
        match relevance {
            Relevance::Nearby => Self::Nearby,
            Relevance::Always => Self::Always,
            Relevance::Private => Self::Private,
        }
    }
}

impl From<Reach> for Relevance {
    fn from(reach: Reach) -> Self {
        match reach {
            Reach::Nearby => Self::Nearby,
            Reach::Always => Self::Always,
            Reach::Private => Self::Private,
        }
    }
}

/// The server as a whole.
impl ReplicationServer {
    /// Refuses spawns until it [joins](Self::join_mesh), since their ids might be another's.
    pub(crate) fn await_mesh(&mut self) {
        self.world.generations = RangeInclusive::new(1, 0);
    }

    /// Makes an empty server part of a mesh. Node numbers are never used twice, so neither are ids.
    pub(crate) fn join_mesh(&mut self, node: u32) {
        let first = (node >> 16) << GENERATION_BITS_PER_NODE;
        self.world.config.origin = node as u16;
        self.world.generations = first + 1..=first + (1 << GENERATION_BITS_PER_NODE) - 2;
        self.world.adopted = Some(IdMap::default());
    }

    /// Before the first tick of a run, makes the world count the mesh's ticks.
    pub(crate) fn keep_time(&mut self, rate: TickRate, tick: Tick) {
        if self.sent_tick.is_none() {
            self.sent_tick = Some(tick - 1);
            self.world.restart(rate);
            self.world.tick += i64::from((tick - 1).get().wrapping_sub(self.world.tick as u32));
        }
    }

    fn count_of(&self, tick: Tick) -> i64 {
        self.world.tick + i64::from(tick.since(Tick::new(self.world.tick as u32)))
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.world.registry
    }

    /// One more than the highest handle.
    pub(crate) fn handles(&self) -> usize {
        self.world.used
    }

    pub(crate) fn vacancies(&self) -> usize {
        self.world.vacancies()
    }

    pub(crate) fn add_remote_client(&mut self, client: ClientId) {
        self.remote_clients.insert(client);
    }

    /// They must be in order.
    pub(crate) fn remove_remote_clients(&mut self, clients: &[ClientId]) {
        clients.iter().for_each(|client| _ = self.remote_clients.remove(client));
        self.disown(clients);
    }

    /// A worker's world hears from no client, so these are all of owners who have left.
    pub(crate) fn next_own_event(&mut self) -> Option<ServerEvent> {
        self.inbox.pop()
    }
}

/// One entity.
impl ReplicationServer {
    #[inline]
    pub(crate) fn handle_of(&self, entity: EntityId) -> Option<usize> {
        self.world.find(entity).ok()
    }

    #[inline]
    pub(crate) fn id_at(&self, handle: usize) -> Option<EntityId> {
        self.world.movers[handle].id
    }

    /// The id under a handle, unless that is a copy's.
    #[inline]
    pub(crate) fn own_id_at(&self, handle: usize) -> Option<EntityId> {
        self.id_at(handle).filter(|_| self.world.movers[handle].is_own())
    }

    pub(crate) fn prefab_at(&self, handle: usize) -> PrefabId {
        self.world.prefab(handle).id
    }

    #[inline]
    pub(crate) fn root_at(&self, handle: usize) -> usize {
        self.world.presences[handle].root as usize
    }

    #[inline]
    pub(crate) fn parent_at(&self, handle: usize) -> Option<usize> {
        (self.root_at(handle) != handle)
            .then(|| self.world.entities[handle].parent)?
            .map(|parent| parent as usize)
    }

    pub(crate) fn children_at(&self, handle: usize) -> impl Iterator<Item = usize> {
        self.world.children_of(handle)
    }

    /// Its room, and its position in its parent's space if it has a pose.
    #[inline]
    pub(crate) fn whereabouts(&self, handle: usize) -> (RoomId, Option<[f32; 3]>) {
        let mover = &self.world.movers[handle];
        let has_pose = mover.motion != crate::replication::Motion::None;
        (self.world.presences[handle].room, has_pose.then_some(mover.position))
    }

    /// Whether a client may be due the entity without being near it.
    #[inline]
    pub(crate) fn is_needed_anywhere(&self, handle: usize) -> bool {
        let presence = &self.world.presences[handle];
        presence.owner.is_some()
            || presence.relevance != Relevance::Nearby
            || self.whereabouts(self.root_at(handle)).1.is_none()
    }

    /// In metres a tick, newest first.
    pub(crate) fn velocities_at(&self, handle: usize) -> [[f32; 3]; 3] {
        let finite = |part: f32| if part.is_finite() { part } else { 0.0 };
        self.world.trails[handle].recent_velocities().map(|velocity| velocity.map(finite))
    }
}
