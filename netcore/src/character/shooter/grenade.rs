//! Grenades, which only the server simulates, because a bounce magnifies any error of prediction.

use crate::character::vector::{add, dot, length, scale, subtract};
use crate::replication::{
    EntityId, Pose, PrefabId, Replicated, ReplicationError, ReplicationServer,
};
use crate::time::Tick;

const MAX_GRENADES: usize = 4096;
/// How far from a surface a grenade stays, so that its next cast and its blast begin in the open.
const CLEARANCE_M: f32 = 0.02;
/// Slower than this, it stops on anything flatter than about 45°.
const RESTING_SPEED_M_S: f32 = 0.5;

/// What a client knows of a grenade, besides its interpolated pose.
#[derive(Replicated, Clone, Copy, Debug, PartialEq, Eq)]
#[replicated(library_id = 16)]
pub struct Grenade {
    thrower: Option<EntityId>,
    explodes_at: u32,
}

impl Grenade {
    /// Who threw it, if that entity is still there.
    pub fn thrower(&self) -> Option<EntityId> {
        self.thrower
    }

    /// The tick of its blast. It is despawned in the next.
    pub fn explodes_at(&self) -> Tick {
        Tick::new(self.explodes_at)
    }
}

/// How one kind of grenade flies. Start from [`new`](Self::new) and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ballistics {
    /// What is spawned.
    pub prefab: PrefabId,
    /// From the throw to the blast.
    pub fuse_ticks: u16,
    /// Downwards. Default: 15.
    pub gravity_m_s2: f32,
    /// The share of its speed into a surface with which it comes back. Default: 0.4.
    pub bounciness: f32,
    /// The share of its speed along a surface that a bounce takes. Default: 0.3.
    pub friction: f32,
}

impl Ballistics {
    /// The defaults, with this prefab and this fuse.
    pub const fn new(prefab: PrefabId, fuse_ticks: u16) -> Self {
        Self { prefab, fuse_ticks, gravity_m_s2: 15.0, bounciness: 0.4, friction: 0.3 }
    }
}

/// What the game's cast meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// From the start of the cast.
    pub distance_m: f32,
    /// Out of the surface, of length 1.
    pub normal: [f32; 3],
}

impl Surface {
    /// A surface this far along the cast.
    pub const fn new(distance_m: f32, normal: [f32; 3]) -> Self {
        Self { distance_m, normal }
    }
}

/// A grenade that has gone off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blast {
    /// The grenade, which lasts until the next tick, so that it can be an effect's source.
    pub entity: EntityId,
    /// Who threw it. That entity may be gone.
    pub thrower: EntityId,
    /// Where it went off.
    pub position: [f32; 3],
}

/// The server's grenades in one level, of which there are at most 4,096.
#[derive(Debug, Default)]
pub struct Grenades {
    flights: Vec<Flight>,
    blasts: Vec<Blast>,
}

#[derive(Debug)]
struct Flight {
    entity: EntityId,
    thrower: EntityId,
    explodes_at: Tick,
    position: [f32; 3],
    /// None once it has come to rest.
    velocity: Option<[f32; 3]>,
    ballistics: Ballistics,
}

impl Grenades {
    /// None is in the air yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Spawns a grenade in the thrower's room. It has no owner, so it outlasts the thrower's client.
    pub fn throw(
        &mut self,
        world: &mut ReplicationServer,
        tick: Tick,
        thrower: EntityId,
        ballistics: &Ballistics,
        position: [f32; 3],
        velocity: [f32; 3],
    ) -> Result<EntityId, ReplicationError> {
        let Ballistics { gravity_m_s2, bounciness, friction, .. } = *ballistics;
        let numbers = [position, velocity, [gravity_m_s2, bounciness, friction]];
        if !numbers.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(ReplicationError::Invalid("a throw's numbers must be finite"));
        }
        if self.flights.len() == MAX_GRENADES {
            return Err(ReplicationError::Full("4096 grenades are in the air"));
        }
        let room = world.room(thrower).ok_or(ReplicationError::NoEntity(thrower))?;
        let (entity, explodes_at) =
            (world.spawn(ballistics.prefab)?, tick + u32::from(ballistics.fuse_ticks));
        let grenade = Grenade { thrower: Some(thrower), explodes_at: explodes_at.get() };
        (world.set_room(entity, room))
            .and_then(|()| world.set(entity, &grenade))
            .and_then(|()| world.set_pose(entity, Pose::with_yaw(position, 0.0)))
            .or_else(|error| world.despawn(entity).and(Err(error)))?;
        let (velocity, ballistics) = (Some(velocity), *ballistics);
        self.flights.push(Flight { entity, thrower, explodes_at, position, velocity, ballistics });
        Ok(entity)
    }

    /// Moves them all on by one tick, and returns those that went off. One that the game has
    /// despawned never does.
    ///
    /// `cast` is the game's query: it takes a point, a direction of length 1 and a range.
    pub fn advance(
        &mut self,
        world: &mut ReplicationServer,
        tick: Tick,
        seconds: f32,
        mut cast: impl FnMut([f32; 3], [f32; 3], f32) -> Option<Surface>,
    ) -> &[Blast] {
        for spent in self.blasts.drain(..) {
            // The game may have been quicker.
            world.despawn(spent.entity).ok();
        }
        self.flights.retain_mut(|flight| {
            flight.fly(seconds, &mut cast);
            let Flight { entity, thrower, position, .. } = *flight;
            if world.set_pose(entity, Pose::with_yaw(position, 0.0)).is_err() {
                // It is gone, or the cast has sent it nowhere.
                world.despawn(entity).ok();
                return false;
            }
            let is_due = !flight.explodes_at.is_after(tick);
            self.blasts.extend(is_due.then_some(Blast { entity, thrower, position }));
            !is_due
        });
        &self.blasts
    }
}

impl Flight {
    fn fly(&mut self, seconds: f32, cast: impl FnOnce([f32; 3], [f32; 3], f32) -> Option<Surface>) {
        let Ballistics { gravity_m_s2, bounciness, friction, .. } = self.ballistics;
        let Some(velocity) = &mut self.velocity else { return };
        velocity[1] -= gravity_m_s2 * seconds;
        let speed_m_s = length(*velocity);
        if speed_m_s == 0.0 {
            return;
        }
        let (direction, range_m) = (scale(*velocity, 1.0 / speed_m_s), speed_m_s * seconds);
        let met = cast(self.position, direction, range_m).filter(|met| met.distance_m <= range_m);
        let way = scale(direction, met.map_or(range_m, |met| met.distance_m));
        self.position = add(self.position, way);
        if let Some(Surface { normal, .. }) = met {
            self.position = add(self.position, scale(normal, CLEARANCE_M));
            let inwards = scale(normal, dot(*velocity, normal));
            let along = subtract(*velocity, inwards);
            *velocity = subtract(scale(along, 1.0 - friction), scale(inwards, bounciness));
            // It falls from its clearance each time, which alone would keep it hopping.
            let hop_m_s = bounciness * (2.0 * gravity_m_s2.abs() * CLEARANCE_M).sqrt();
            if normal[1] > 0.7 && length(*velocity) < RESTING_SPEED_M_S + hop_m_s {
                self.velocity = None;
            }
        }
    }
}
