//! A player who steals one car after another, going only by what its client shows.

use std::time::Duration;

use netcore::character::WalkInput;
use netcore::city::{
    CityClient, CityClientEvent, Controls, PedestrianId, Player, Seat, ShownVehicle, VehicleId,
};
use netcore::replication::{Axis, Pose};
use netcore::wire::Angle16;
use netcore::{Instant, Network};

use super::streets::Streets;
use crate::Result;
use crate::view::distance_squared;

const DOOR_M: f32 = 3.0;
/// In choosing a car, each metre a second of its speed counts as this much further away.
const CHASE_M_PER_M_S: f32 = 8.0;
const HORN: Duration = Duration::from_millis(500);
const LONGEST_RIDE: Duration = Duration::from_secs(12);
const THROTTLE: f32 = 0.3;
const FULL_LOCK_DEGREES: f32 = 15.0;
const STANDING_M_S: f32 = 0.5;

#[derive(Debug, Default)]
pub(crate) struct Bot {
    ride: Option<Ride>,
    last_car: Option<VehicleId>,
    /// It has asked to get in or out, and has had no answer.
    is_waiting: bool,
}

#[derive(Debug)]
struct Ride {
    car: VehicleId,
    began: Instant,
    quarry: Option<PedestrianId>,
    is_over: bool,
}

impl Bot {
    pub(crate) fn frame(
        &mut self,
        city: &mut CityClient,
        network: &mut Network,
        now: Instant,
    ) -> Result {
        city.update(network, &mut Streets { admits_players: true })?;
        let Some(player) = city.local_player() else { return Ok(()) };
        city.events().iter().for_each(|event| self.hear(event, &player, now));
        match self.ride.as_ref().map(|ride| city.vehicle(ride.car)) {
            Some(Some(car)) => self.drive(&car, city, network, now),
            Some(None) => Ok(()),
            None => self.walk(player.pose, city, network),
        }
    }

    fn hear(&mut self, event: &CityClientEvent, player: &Player, now: Instant) {
        match *event {
            CityClientEvent::Entered(id, place) if id == player.id => {
                self.ride =
                    Some(Ride { car: place.vehicle, began: now, quarry: None, is_over: false });
                self.is_waiting = false;
            }
            CityClientEvent::Exited(id, place) if id == player.id => {
                (self.ride, self.last_car, self.is_waiting) = (None, Some(place.vehicle), false);
            }
            CityClientEvent::EnterRefused(..) | CityClientEvent::ExitRefused(..) => {
                self.is_waiting = false
            }
            _ => {}
        }
    }

    fn walk(&mut self, feet: Pose, city: &mut CityClient, network: &mut Network) -> Result {
        let remoteness = |car: &ShownVehicle| {
            distance_m(car.pose.position, feet.position) + CHASE_M_PER_M_S * speed_m_s(car)
        };
        let free =
            city.vehicles().filter(|car| car.driver.is_none() && Some(car.id) != self.last_car);
        let Some(car) = free.min_by(|one, other| remoteness(one).total_cmp(&remoteness(other)))
        else {
            return Ok(city.set_walking(&WalkInput::default())?);
        };
        let is_there = distance_m(car.pose.position, feet.position) < DOOR_M;
        let [east, _, north] =
            std::array::from_fn(|axis| car.pose.position[axis] - feet.position[axis]);
        let (forward, camera_yaw) =
            (if is_there { 0.0 } else { 1.0 }, Angle16::from_radians(east.atan2(north)));
        city.set_walking(&WalkInput { forward, camera_yaw, ..WalkInput::default() })?;
        city.set_driving(Controls::default())?;
        if is_there && !std::mem::replace(&mut self.is_waiting, true) {
            city.request_enter(network, car.id, Seat::DRIVER)?;
        }
        Ok(())
    }

    fn drive(
        &mut self,
        car: &ShownVehicle,
        city: &mut CityClient,
        network: &mut Network,
        now: Instant,
    ) -> Result {
        let Some(ride) = &mut self.ride else { return Ok(()) };
        let is_own_hit = |event: &CityClientEvent| matches!(event, CityClientEvent::Ragdoll(hit) if distance_m(hit.position, car.pose.position) < 5.0 + speed_m_s(car));
        ride.is_over |= now - ride.began > LONGEST_RIDE || city.events().iter().any(is_own_hit);
        if ride.is_over {
            if speed_m_s(car) < STANDING_M_S && !std::mem::replace(&mut self.is_waiting, true) {
                city.request_exit(network)?;
            }
            return Ok(city.set_driving(Controls { handbrake: 1.0, ..Controls::default() })?);
        }
        let steering = ride.aim(car, city).map_or(0.5, |degrees| degrees / FULL_LOCK_DEGREES);
        let horn = now - ride.began < HORN;
        Ok(city.set_driving(Controls { throttle: THROTTLE, steering, handbrake: 0.0, horn })?)
    }
}

impl Ride {
    /// How far to the right its quarry is. It takes another once that is behind it.
    fn aim(&mut self, car: &ShownVehicle, city: &CityClient) -> Option<f32> {
        let place = |pose: Pose| pose.relative_to(car.pose, Axis::Y).position;
        let kept = self
            .quarry
            .and_then(|id| city.pedestrian(id))
            .filter(|walker| place(walker.pose)[2] > 0.0);
        let quarry = kept.or_else(|| {
            let ahead = city.pedestrians().filter(|walker| {
                let [right_m, _, ahead_m] = place(walker.pose);
                walker.fall.is_none() && ahead_m > 5.0 + right_m.abs() / 2.0
            });
            let remoteness = |pose: Pose| distance_m(pose.position, car.pose.position);
            ahead.min_by(|one, other| remoteness(one.pose).total_cmp(&remoteness(other.pose)))
        });
        self.quarry = quarry.map(|walker| walker.id);
        let [right_m, _, ahead_m] = place(quarry?.pose);
        Some(right_m.atan2(ahead_m).to_degrees())
    }
}

fn distance_m(one: [f32; 3], other: [f32; 3]) -> f32 {
    distance_squared(one, other).sqrt()
}

fn speed_m_s(car: &ShownVehicle) -> f32 {
    distance_m(car.velocity, [0.0; 3])
}
