//! What players do to the world: they take its cars, and run into its people.

use std::collections::VecDeque;

use netcore::city::{
    CityServer, CityServerEvent, Obstacle, PedestrianId, PedestrianRagdoll, PedestrianTransform,
    Seat, VehicleId, VehicleStateFlags,
};
use netcore::{Network, Tick};
use netcore_city::Meddling;

use super::Deeds;
use crate::Result;
use crate::view::distance_squared;

const HIT_RADIUS_M: f32 = 2.0;
const HARMLESS_SPEED_M_S: f32 = 2.0;
/// A parked car may block a lane, so it is towed away after this long.
const PARKING_TICKS: u32 = 600;

#[derive(Default)]
pub(super) struct Mischief {
    pub(super) meddling: Meddling,
    pub(super) deeds: Deeds,
    /// Each with the tick at which that ends, soonest first.
    fallen: VecDeque<(Tick, PedestrianId)>,
    parked: VecDeque<(Tick, VehicleId)>,
    obstacles: Vec<Obstacle>,
}

impl Mischief {
    /// Follows up the city's step.
    pub(super) fn follow(
        &mut self,
        city: &mut CityServer,
        network: &Network,
        pedestrians: &[PedestrianTransform],
    ) -> Result {
        let tick = network.tick().ok_or("the server has stopped")?;
        self.take_events(city, tick);
        self.deeds.horns += city.obstacles().filter(|now| self.begins_to_honk(now)).count() as u64;
        self.obstacles.clear();
        self.obstacles.extend(city.obstacles());
        self.meddling.obstacles.clear();
        self.meddling.obstacles.extend(self.obstacles.iter().map(|car| car.pose.position));

        self.meddling.knocked_down.clear();
        for index in 0..self.obstacles.len() {
            self.run_over(self.obstacles[index], pedestrians, city, (network, tick))?;
        }
        while let Some((_, id)) = self.fallen.pop_front_if(|(end, _)| !end.is_after(tick)) {
            // It may have left the world meanwhile.
            city.stand_up(id).ok();
        }
        while let Some((_, vehicle)) = self.parked.pop_front_if(|(end, _)| !end.is_after(tick)) {
            city.despawn_vehicle(vehicle)?;
        }
        Ok(())
    }

    fn take_events(&mut self, city: &CityServer, tick: Tick) {
        self.meddling.taken.clear();
        for event in city.events() {
            match *event {
                CityServerEvent::TakenFromTraffic(vehicle) => self.meddling.taken.push(vehicle.0),
                CityServerEvent::Parked(vehicle) => {
                    self.parked.retain(|&(_, other)| other != vehicle);
                    self.parked.push_back((tick + PARKING_TICKS, vehicle));
                }
                CityServerEvent::Entered(_, place) => {
                    self.deeds.entries += 1;
                    let drives = place.seat == Seat::DRIVER;
                    self.parked.retain(|&(_, vehicle)| !drives || vehicle != place.vehicle);
                }
                CityServerEvent::Exited(..) => self.deeds.exits += 1,
                _ => {}
            }
        }
    }

    fn begins_to_honk(&self, now: &Obstacle) -> bool {
        let honks = |car: &Obstacle| {
            car.vehicle == now.vehicle && car.flags.contains(VehicleStateFlags::HORN)
        };
        honks(now) && !self.obstacles.iter().any(honks)
    }

    fn run_over(
        &mut self,
        car: Obstacle,
        pedestrians: &[PedestrianTransform],
        city: &mut CityServer,
        (network, tick): (&Network, Tick),
    ) -> Result {
        let speed_m_s = distance_squared(car.velocity, [0.0; 3]).sqrt();
        if speed_m_s < HARMLESS_SPEED_M_S {
            return Ok(());
        }
        for &PedestrianTransform { id, position, rotation } in pedestrians {
            if distance_squared(position, car.pose.position) < HIT_RADIUS_M * HIT_RADIUS_M
                && !self.fallen.iter().any(|&(_, fallen)| fallen == id)
            {
                let (force_direction, force_multiplier) =
                    (car.velocity.map(|part| part / speed_m_s), speed_m_s);
                let hit = PedestrianRagdoll {
                    id,
                    position,
                    rotation,
                    force_direction,
                    force_multiplier,
                    damage_type: 0,
                };
                city.ragdoll(network, hit)?;
                self.fallen.push_back((tick + Meddling::DOWN_TICKS, id));
                self.meddling.knocked_down.push(id.0);
                self.deeds.ragdolls += 1;
            }
        }
        Ok(())
    }
}
