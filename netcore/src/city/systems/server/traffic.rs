//! Follows the engine's list of vehicles, and derives spawns and despawns from it.

use super::CityServer;
use crate::city::systems::geometry::are_within;
use crate::city::systems::schema::{Pedals, Switches, Vehicle};
use crate::city::{CityError, VEHICLE, VehicleId, VehicleSnapshot, VehicleStateFlags};
use crate::replication::{EntityId, Pose, ReplicationError, ReplicationServer};
use crate::wire::Half3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Car {
    pub(super) entity: EntityId,
    pub(super) model: u16,
    pub(super) mode: Mode,
    pub(super) position: [f32; 3],
    pub(super) velocity: Half3,
    pub(super) flags: VehicleStateFlags,
    pedals: Pedals,
    pub(super) is_speeding: bool,
    /// Whether the list that is being read has had it.
    is_listed: bool,
    /// The count of sent ticks when a list last had it.
    pub(super) listed_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Traffic,
    Driven,
    Parked,
}

/// Traffic.
impl CityServer {
    /// Says where all of the engine's vehicles are now. Rising ids are fastest.
    ///
    /// A new id spawns, with the model that `model_of` gives, and one that is missing despawns. A
    /// vehicle that is driven or parked may be listed or not; nothing is taken from its entry. An
    /// entry that is not finite changes nothing, and the first such error is returned at the end.
    pub fn set_traffic(
        &mut self,
        vehicles: &[VehicleSnapshot],
        mut model_of: impl FnMut(VehicleId) -> u16,
    ) -> Result<(), CityError> {
        let (mut outcome, now) = (Ok(()), self.sent_ticks);
        let jump_m_per_tick = self.config.top_vehicle_speed_m_s * self.seconds_since(now);
        for snapshot in vehicles {
            let done = match self.cars.get_mut(snapshot.id.0) {
                Some(car) if car.mode == Mode::Traffic => {
                    let jump_m = jump_m_per_tick * (now - car.listed_at).max(1) as f32;
                    (car.is_listed, car.listed_at) = (true, now);
                    car.follow(&mut self.world, snapshot, jump_m)
                }
                Some(_) => Ok(()),
                None => self.spawn_vehicle(snapshot, model_of(snapshot.id)),
            };
            outcome = outcome.and(done);
        }
        self.cars.retain(|_, car| {
            let stays = std::mem::take(&mut car.is_listed) || car.mode != Mode::Traffic;
            if !stays {
                car.end(&mut self.world, &mut self.wrecks);
            }
            stays
        });
        Ok(outcome?)
    }

    /// Ends a vehicle, even one that is driven or parked. Whoever sits in it gets out in the next step.
    pub fn despawn_vehicle(&mut self, vehicle: VehicleId) -> Result<(), CityError> {
        let car = self.cars.remove(vehicle.0).ok_or(CityError::NoVehicle(vehicle))?;
        self.taken.retain(|&other| other != vehicle);
        car.end(&mut self.world, &mut self.wrecks);
        Ok(())
    }

    /// A vehicle's entity, for the game's own components.
    pub fn vehicle_entity(&self, vehicle: VehicleId) -> Option<EntityId> {
        self.cars.get(vehicle.0).map(|car| car.entity)
    }

    /// How many vehicles there are.
    pub fn vehicle_count(&self) -> usize {
        self.cars.len()
    }

    fn spawn_vehicle(
        &mut self,
        snapshot: &VehicleSnapshot,
        model: u16,
    ) -> Result<(), ReplicationError> {
        let mut car = Car {
            entity: self.world.spawn(VEHICLE)?,
            model,
            mode: Mode::Traffic,
            position: snapshot.position,
            velocity: snapshot.velocity,
            flags: snapshot.flags,
            pedals: Pedals::default(),
            is_speeding: false,
            is_listed: true,
            listed_at: self.sent_ticks,
        };
        let world = &mut self.world;
        world.set(car.entity, &Vehicle { id: snapshot.id, model })?;
        world.set(car.entity, &Switches(snapshot.flags.to_bits()))?;
        car.follow(world, snapshot, 0.0).inspect_err(|_| _ = world.despawn(car.entity))?;
        self.cars.set(snapshot.id.0, car);
        Ok(())
    }
}

impl Car {
    #[inline]
    fn follow(
        &mut self,
        world: &mut ReplicationServer,
        snapshot: &VehicleSnapshot,
        jump_m: f32,
    ) -> Result<(), ReplicationError> {
        let &VehicleSnapshot { position, velocity, yaw, throttle, steering, flags, .. } = snapshot;
        move_or_jump(
            world,
            self.entity,
            self.position,
            Pose::with_yaw(position, yaw.to_degrees()),
            jump_m,
        )?;
        (self.position, self.velocity) = (position, velocity);
        self.show(world, Pedals { throttle, steering, handbrake: false }, flags)
    }

    #[inline]
    pub(super) fn show(
        &mut self,
        world: &mut ReplicationServer,
        pedals: Pedals,
        flags: VehicleStateFlags,
    ) -> Result<(), ReplicationError> {
        if std::mem::replace(&mut self.pedals, pedals) != pedals {
            world.set(self.entity, &pedals)?;
        }
        if std::mem::replace(&mut self.flags, flags) != flags {
            world.set(self.entity, &Switches(flags.to_bits()))?;
        }
        Ok(())
    }

    fn end(self, world: &mut ReplicationServer, wrecks: &mut Vec<Self>) {
        // Its occupants are its children, and would end with it.
        if world.children(self.entity).next().is_some() {
            wrecks.push(self);
        } else {
            world.despawn(self.entity).ok();
        }
    }
}

/// Sets a pose, as a teleport if it is further than `jump_m` from the position before.
#[inline]
pub(super) fn move_or_jump(
    world: &mut ReplicationServer,
    entity: EntityId,
    before: [f32; 3],
    pose: Pose,
    jump_m: f32,
) -> Result<(), ReplicationError> {
    if are_within(before, pose.position, jump_m) {
        world.set_pose(entity, pose)
    } else {
        world.teleport(entity, pose)
    }
}
