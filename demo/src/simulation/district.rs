//! The city's rules for a part of its people, so that several servers can share them.

use std::collections::BTreeMap;

use fastrand::Rng;
use netcore::Wire;

use super::City;
use super::car::Car;
use super::lanes::{Exit, Turn};
use super::map::Map;
use super::signals::Signal;
use super::traffic::Traffic;
use super::walker::Walker;
use crate::Row;

/// In matching a ghost to a lane, a degree off its bearing counts as this far off its middle.
const MISFIT_M_PER_DEGREE: f32 = 0.05;
/// Ways into a lane merge. Where they cannot be told apart, a car came the way of those before it.
const NEW_STREAM_MISFIT_M: f32 = 1.0;

/// A [`City`]'s streets and lights, which move whichever cars and walkers they are given.
///
/// Nobody comes or goes by itself. The lights follow from the tick's number, so all districts of
/// one city agree on them without a word.
#[derive(Debug)]
pub struct District {
    rng: Rng,
    map: Map,
    signals_at_zero: Vec<Signal>,
    signals: Vec<Signal>,
    traffic: Traffic,
    /// For each junction, the lanes that end there.
    approaches: Vec<Vec<usize>>,
    cars: Vec<(usize, Car)>,
}

/// A car or a walker, with all that it takes to carry on in another district of the same city.
#[derive(Wire, Clone, Copy, Debug)]
pub struct Resident(Body);

#[derive(Wire, Clone, Copy, Debug)]
enum Body {
    Car(#[wire(with = super::indices::one)] usize, Car),
    Walker(Walker),
}

/// Another district's car, as it looks from outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ghost {
    /// Metres east, up and north.
    pub position: [f32; 3],
    /// Where it faces, clockwise from north.
    pub yaw_degrees: f32,
    /// Over the ground.
    pub speed_m_s: f32,
}

impl District {
    /// Takes a city apart. Those of a new city have the ids from 0 up to their number.
    pub fn of(city: City) -> (Self, Vec<Resident>) {
        let City { rng, map, signals, traffic, walkers, .. } = city;
        let cars = traffic.cars().map(|(lane, car)| Body::Car(lane, car));
        let residents = cars.chain(walkers.into_iter().map(Body::Walker)).map(Resident).collect();
        let mut approaches = vec![Vec::new(); map.junction_count()];
        for (index, lane) in traffic.lanes.iter().enumerate() {
            approaches[lane.junction].push(index);
        }
        let (signals_at_zero, cars) = (signals.clone(), Vec::new());
        (Self { rng, map, signals_at_zero, signals, traffic, approaches, cars }, residents)
    }

    /// Where a resident is, and how it looks.
    pub fn row(&self, resident: &Resident) -> Row {
        match &resident.0 {
            Body::Car(lane, car) => car.row(&self.traffic.lanes[*lane], &self.map),
            Body::Walker(walker) => walker.row(&self.map),
        }
    }

    /// Moves the residents on to `tick`. Their cars follow the ghosts, and wait for them at junctions.
    pub fn step<K>(
        &mut self,
        tick: u32,
        residents: &mut BTreeMap<K, Resident>,
        ghosts: impl Iterator<Item = Ghost>,
    ) {
        self.signals.clear();
        self.signals.extend(self.signals_at_zero.iter().map(|signal| signal.after(tick)));
        self.cars.clear();
        for Resident(body) in residents.values_mut() {
            match body {
                Body::Car(lane, car) => {
                    // For this step its id is its place, by which it is found again.
                    let mut car = *car;
                    car.id = self.cars.len() as u32;
                    self.cars.push((*lane, car));
                }
                Body::Walker(walker) => walker.step(&self.map, &self.signals, &mut self.rng),
            }
        }
        for ghost in ghosts {
            self.cars.extend(self.place(ghost));
        }
        self.traffic.replace_cars(self.cars.iter().copied());
        self.traffic.step(&self.signals, &mut self.rng);
        for (lane, car) in self.traffic.cars().filter(|(_, car)| !car.is_ghost()) {
            self.cars[car.id as usize] = (lane, car);
        }
        let mut moved = self.cars.iter();
        for Resident(body) in residents.values_mut() {
            if let Body::Car(lane, car) = body {
                let id = car.id;
                (*lane, *car) = *moved.next().expect("every car was listed above");
                car.id = id;
            }
        }
    }

    /// Finds a ghost's lane, among those into and out of the nearest junction.
    fn place(&self, ghost: Ghost) -> Option<(usize, Car)> {
        let (lanes, point) = (&self.traffic.lanes, self.map.plan_point(ghost.position));
        let junction = self.map.junction_index(self.map.nearest_junction(point));
        let ways = self.approaches[junction].iter().flat_map(|&from| {
            let stay = Exit { turn: Turn::Straight, lane: from };
            lanes[from].exits.iter().copied().chain([stay]).map(move |way| (from, way))
        });
        let fits = ways.map(|(from, Exit { turn, lane })| {
            let along_m = lanes[lane].nearest_m(point, turn);
            let ([x, z], degrees) = lanes[lane].pose(along_m, 0.0, turn);
            let turned = (self.map.world_yaw(degrees) - ghost.yaw_degrees).rem_euclid(360.0);
            let is_new_stream = along_m < 0.0
                && self.traffic.occupants[junction].is_some_and(|occupant| occupant != from);
            let misfit_m = (x - point[0]).hypot(z - point[1])
                + MISFIT_M_PER_DEGREE * turned.min(360.0 - turned)
                + if is_new_stream { NEW_STREAM_MISFIT_M } else { 0.0 };
            (misfit_m, (lane, Car::ghost(along_m, ghost.speed_m_s, Exit { turn, lane: from })))
        });
        fits.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, placed)| placed)
    }
}
