//! Hands vehicles from traffic to players, and back.

use super::traffic::{Car, Mode};
use super::{CityServer, CityServerEvent, DrivingAuthority, Rules};
use crate::character::Character;
use crate::city::systems::geometry::{along, length_squared};
use crate::city::systems::schema::{DriveInput, Driver, Leash, Pedals, Seated};
use crate::city::{
    Chassis, CityError, Occupancy, Player, PlayerId, Seat, VehicleId, VehicleStateFlags,
};
use crate::replication::{Axis, Pose, Replicated, Visibility};
use crate::service::{ClientId, Network};
use crate::wire::{Angle16, Half3};

/// Below this, a vehicle that was left has come to rest.
const REST_M_S: f32 = 0.05;

/// A vehicle that traffic must steer round, because a player drives it or has left it standing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Which vehicle.
    pub vehicle: VehicleId,
    /// Where it is, as of the latest step.
    pub pose: Pose,
    /// In metres a second.
    pub velocity: [f32; 3],
    /// Its switches, such as the horn.
    pub flags: VehicleStateFlags,
    /// Who drives it, unless it is parked.
    pub driver: Option<PlayerId>,
}

/// Driving.
impl CityServer {
    /// The vehicles that players drive or have parked, in the order of their ids.
    pub fn obstacles(&self) -> impl Iterator<Item = Obstacle> {
        self.taken.iter().filter_map(|&vehicle| {
            let car = self.cars.get(vehicle.0)?;
            Some(Obstacle {
                vehicle,
                pose: self.world.pose(car.entity)?,
                velocity: car.velocity.to_array(),
                flags: car.flags,
                driver: self.world.get(car.entity).map(|Driver(player)| player),
            })
        })
    }

    /// Gives a parked vehicle back to traffic, which must list it from now on, or it is despawned.
    pub fn return_to_traffic(&mut self, vehicle: VehicleId) -> Result<(), CityError> {
        let car = self.cars.get_mut(vehicle.0).ok_or(CityError::NoVehicle(vehicle))?;
        if car.mode != Mode::Parked {
            return Err(CityError::Invalid("only a parked vehicle returns to traffic"));
        }
        (car.mode, car.listed_at) = (Mode::Traffic, self.sent_ticks);
        self.taken.retain(|&other| other != vehicle);
        self.world.remove(car.entity, Chassis::ID)?;
        Ok(self.world.set_repeats_motion(car.entity, false)?)
    }

    /// Puts a vehicle that is driven or parked at `place`, at rest.
    pub fn teleport_vehicle(&mut self, vehicle: VehicleId, place: Pose) -> Result<(), CityError> {
        let car = self.cars.get_mut(vehicle.0).ok_or(CityError::NoVehicle(vehicle))?;
        if car.mode == Mode::Traffic {
            return Err(CityError::Invalid("traffic moves this vehicle"));
        }
        self.world.teleport(car.entity, place)?;
        (car.position, car.velocity) = (place.position, Half3::ZERO);
        if self.world.get::<Chassis>(car.entity).is_some() {
            self.world.set(car.entity, &car.chassis(vehicle, place))?;
        }
        if let Some(leash) = self.world.get::<Leash>(car.entity) {
            let teleports = leash.teleports.wrapping_add(1);
            self.world.set(car.entity, &Leash { teleports, ..leash })?;
        }
        Ok(())
    }

    /// Puts a player who has passed the checks into a seat.
    pub(super) fn seat(
        &mut self,
        player: &Player,
        place: Occupancy,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<(), CityError> {
        let (Occupancy { vehicle, seat }, &Player { id, entity, client, .. }) = (place, player);
        let car = self.cars.get_mut(vehicle.0).ok_or(CityError::NoVehicle(vehicle))?;
        let world = &mut self.world;
        world.set_parent(entity, Some(car.entity))?;
        world.set_pose(entity, Pose::default())?;
        world.remove(entity, Character::ID)?;
        world.set(entity, &Seated { vehicle, seat })?;
        // A player is shown only along with its parent, wherever its camera looks.
        world.set_visibility(car.entity, client, Visibility::Shown)?;
        self.guests
            .get_mut(client)?
            .body
            .iter_mut()
            .for_each(|body| body.seat = Some((place, car.entity)));
        self.later_events.push(CityServerEvent::Entered(id, place));
        if seat != Seat::DRIVER {
            return Ok(());
        }

        world.set_owner(car.entity, Some(client))?;
        world.set(car.entity, &Driver(id))?;
        world.set_repeats_motion(car.entity, true)?;
        let mut pose = world.pose(car.entity).unwrap_or_default();
        if car.mode == Mode::Traffic && car.listed_at != self.sent_ticks {
            // Traffic has not moved it in this tick, and now never will.
            let tick_s = 1.0 / self.rate.hertz() as f32;
            pose.position = along(pose.position, car.velocity.to_array(), tick_s);
            world.set_pose(car.entity, pose)?;
        }
        world.set(car.entity, &car.chassis(vehicle, pose))?;
        self.inputs.set_control(world, client, Some(car.entity))?;
        if std::mem::replace(&mut car.mode, Mode::Driven) == Mode::Traffic {
            self.taken.insert(self.taken.partition_point(|&other| other < vehicle), vehicle);
            self.later_events.push(CityServerEvent::TakenFromTraffic(vehicle));
        }
        if let DrivingAuthority::Driver { max_speed_m_s } = rules.authority(player, vehicle) {
            world.set(car.entity, &Leash::new(max_speed_m_s))?;
        }
        Ok(())
    }

    /// Lets a seated player out, to stand at `position` and face as its vehicle does.
    pub(super) fn get_out(
        &mut self,
        client: ClientId,
        position: [f32; 3],
    ) -> Result<(), CityError> {
        let player = self.player(client).ok_or(CityError::NoPlayer(client))?;
        self.teleport_player(client, Pose { position, ..player.pose })
    }

    /// Empties a player's seat, if it has one. The caller then stands it somewhere, or despawns it.
    pub(super) fn unseat(&mut self, client: ClientId) -> Result<(), CityError> {
        let body = self.guests.get_mut(client)?.body.as_mut().ok_or(CityError::NoPlayer(client))?;
        let Some((place, vehicle_entity)) = body.seat.take() else { return Ok(()) };
        let world = &mut self.world;
        self.later_events.push(CityServerEvent::Exited(body.id, place));
        if world.is_spawned(body.entity) {
            world.set_parent(body.entity, None)?;
            world.remove(body.entity, Seated::ID)?;
        }
        if !world.is_spawned(vehicle_entity) {
            return Ok(());
        }
        if place.seat == Seat::DRIVER {
            world.set_owner(vehicle_entity, None)?;
        }
        let car = self.cars.get_mut(place.vehicle.0);
        let Some(car) = car.filter(|car| car.entity == vehicle_entity) else { return Ok(()) };
        world.set_visibility(car.entity, client, Visibility::Usual)?;
        if place.seat == Seat::DRIVER {
            // It keeps its chassis until it has braked, since stopping dead would show as a jump.
            (car.mode, car.is_speeding) = (Mode::Parked, false);
            self.later_events.push(CityServerEvent::Parked(place.vehicle));
            for component in [Driver::ID, Leash::ID] {
                world.remove(car.entity, component)?;
            }
            let flags = car.flags.with(VehicleStateFlags::HORN | VehicleStateFlags::BRAKING, false);
            car.show(world, Pedals::default(), flags)?;
        }
        Ok(())
    }

    /// Lets everyone out of the vehicles that are gone, and then ends those.
    pub(super) fn clear_wrecks(
        &mut self,
        rules: &mut (impl Rules + ?Sized),
    ) -> Result<(), CityError> {
        let mut outcome = Ok(());
        while let Some(wreck) = self.wrecks.pop() {
            while let Some((client, _)) = { self.guests.occupants(wreck.entity).next() } {
                let exit = self.player(client).and_then(|player| rules.exit_position(&player).ok());
                let position = exit.filter(|exit| exit.iter().all(|part| part.is_finite()));
                if let Err(error) = self.get_out(client, position.unwrap_or(wreck.position)) {
                    outcome = outcome.and(Err(error));
                    self.despawn_player(client).ok();
                }
            }
            self.world.despawn(wreck.entity).ok();
        }
        outcome
    }

    /// Shows the others what each driver does with the controls, and notes where that has led.
    pub(super) fn follow_drivers(&mut self, network: &Network) -> Result<(), CityError> {
        for vehicle in &self.taken {
            let Some(car) = self.cars.get_mut(vehicle.0) else { continue };
            let Some(chassis) = self.world.get::<Chassis>(car.entity) else { continue };
            let step = self.inputs.step(network, &mut self.world)?;
            let DriveInput { pedals, horn } = step.input(car.entity).unwrap_or_default();
            (car.position, car.velocity) = (chassis.position, Half3::new(chassis.velocity));
            let flags = (car.flags | VehicleStateFlags::SOUND)
                .with(VehicleStateFlags::HORN, horn)
                .with(VehicleStateFlags::BRAKING, chassis.is_braking(pedals.into()));
            car.show(&mut self.world, pedals, flags)?;
            if car.mode == Mode::Parked && length_squared(chassis.velocity) < REST_M_S * REST_M_S {
                car.velocity = Half3::ZERO;
                self.world.remove(car.entity, Chassis::ID)?;
            }

            let is_speeding = self.world.get(car.entity).is_some_and(|leash: Leash| leash.is_taut);
            if is_speeding & !std::mem::replace(&mut car.is_speeding, is_speeding) {
                let driver = self.world.get(car.entity).map(|Driver(player)| player);
                self.later_events.extend(driver.map(CityServerEvent::Speeding));
            }
        }
        Ok(())
    }
}

impl Car {
    fn chassis(&self, vehicle: VehicleId, pose: Pose) -> Chassis {
        Chassis {
            vehicle,
            model: self.model,
            position: pose.position,
            velocity: self.velocity.to_array(),
            yaw: Angle16::from_degrees(pose.rotation.to_yaw_degrees(Axis::Y)),
            yaw_rate_degrees_s: 0.0,
        }
    }
}
