//! The built-in city: cars, walkers and traffic lights, from a seed.

mod car;
mod config;
mod district;
mod indices;
mod lanes;
mod map;
mod signals;
mod traffic;
mod walker;

use std::fmt;
use std::ops::Range;

use fastrand::Rng;

use config::MAX_ENTITIES;
pub use config::{CityConfig, CityTooLarge};
pub use district::{District, Ghost, Resident};
use lanes::Turn;
use map::Map;
pub use map::{StreetPlan, ground_height_m};
use signals::Signal;
use traffic::Traffic;
use walker::Walker;

use crate::{Frame, Meddling, Row, TraceError, World};

const TICK_RATE_HZ: u32 = 20;
const TICK_S: f32 = 1.0 / TICK_RATE_HZ as f32;
/// Cars start at rest, and need about a cycle of the lights to spread into queues and platoons.
const CAR_WARM_UP_TICKS: u32 = 60 * TICK_RATE_HZ;
const WALKER_WARM_UP_TICKS: u32 = 3 * TICK_RATE_HZ;
const MEAN_DRIVE_S: f32 = 600.0;
const MEAN_WALK_S: f32 = 1800.0;
const SPAWN_ATTEMPTS: usize = 16;

/// An endless simulated city at 20 Hz.
///
/// Cars follow each other, turn at random and obey the lights. Walkers keep to the pavements, and
/// cross while every car has red. Whenever one leaves, another appears elsewhere, so the counts
/// change only when a player takes a car. Stepping allocates nothing.
pub struct City {
    config: CityConfig,
    rng: Rng,
    map: Map,
    signals: Vec<Signal>,
    traffic: Traffic,
    /// In rising order of id.
    walkers: Vec<Walker>,
    /// Ids are never reused, so the comings and goings end if these run out, after years.
    unused_ids: Range<u32>,
    vehicle_rows: Vec<Row>,
    frame: Frame,
}

/// Where cars wait for one traffic light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StopLine {
    /// The point in the middle of the lane that a car's centre passes only on green or yellow.
    pub position: [f32; 3],
    /// The direction of travel, clockwise from north.
    pub yaw_degrees: f32,
}

impl City {
    /// Lays out a city and runs it until its traffic flows.
    pub fn new(config: CityConfig) -> Result<Self, CityTooLarge> {
        if config.entities() > MAX_ENTITIES {
            return Err(CityTooLarge(config.entities()));
        }
        let entities = config.entities() as u32;
        let mut rng = Rng::with_seed(config.seed);
        let map = Map::new(&config, &mut rng);
        let mut signals: Vec<_> = map.junctions().map(|_| Signal::new(&mut rng)).collect();

        // A real city's ids say nothing of kind or place, so neither do these.
        let mut ids: Vec<u32> = (0..entities).collect();
        rng.shuffle(&mut ids);
        let (vehicle_ids, walker_ids) = ids.split_at_mut(config.vehicles as usize);
        walker_ids.sort_unstable();

        let mut traffic = Traffic::new(&map, &mut rng);
        for &mut id in vehicle_ids {
            while !traffic.try_spawn(id, &mut rng) {}
        }
        for _ in 0..CAR_WARM_UP_TICKS {
            signals.iter_mut().for_each(Signal::step);
            traffic.step(&signals, &mut rng);
        }
        let walkers = walker_ids.iter().map(|&id| Walker::new(id, &map, &mut rng)).collect();

        let (unused_ids, vehicle_rows, frame) = (entities..u32::MAX, Vec::new(), Frame::default());
        let mut city =
            Self { config, rng, map, signals, traffic, walkers, unused_ids, vehicle_rows, frame };
        (0..WALKER_WARM_UP_TICKS).for_each(|_| city.step());
        city.write_frame();
        Ok(city)
    }

    /// Where its streets run.
    pub fn street_plan(&self) -> StreetPlan<'_> {
        self.map.plan()
    }

    /// Each light's stop line, in the order of [`Frame::lights`].
    pub fn stop_lines(&self) -> impl Iterator<Item = StopLine> {
        self.traffic.lanes.iter().map(|lane| {
            let (point, degrees) = lane.pose(lane.length_m, 0.0, Turn::Straight);
            StopLine {
                position: self.map.world_position(point),
                yaw_degrees: self.map.world_yaw(degrees),
            }
        })
    }

    fn step(&mut self) {
        self.signals.iter_mut().for_each(Signal::step);
        self.traffic.step(&self.signals, &mut self.rng);
        for walker in &mut self.walkers {
            walker.step(&self.map, &self.signals, &mut self.rng);
        }
    }

    fn replace_leavers(&mut self) {
        let Self { config, rng, map, traffic, walkers, unused_ids, .. } = self;
        for id in unused_ids.take(leavers(config.vehicles, MEAN_DRIVE_S, rng)) {
            if (0..SPAWN_ATTEMPTS).any(|_| traffic.try_spawn(id, rng)) {
                traffic.despawn_any(config.vehicles + 1, rng);
            }
        }
        for id in unused_ids.take(leavers(config.pedestrians, MEAN_WALK_S, rng)) {
            walkers.remove(rng.u32(..config.pedestrians) as usize);
            walkers.push(Walker::new(id, map, rng));
        }
    }

    fn write_frame(&mut self) {
        let Frame { rows, lights } = &mut self.frame;
        lights.clear();
        lights.extend(self.traffic.lights(&self.signals));

        self.traffic.write_rows(&self.map, &mut self.vehicle_rows);
        let mut vehicles = self.vehicle_rows.iter().copied().peekable();
        rows.clear();
        for walker in self.walkers.iter().map(|walker| walker.row(&self.map)) {
            while let Some(vehicle) = vehicles.next_if(|vehicle| vehicle.id < walker.id) {
                rows.push(vehicle);
            }
            rows.push(walker);
        }
        rows.extend(vehicles);
    }
}

impl World for City {
    fn tick_rate_hz(&self) -> u32 {
        TICK_RATE_HZ
    }

    fn tick_count(&self) -> Option<u32> {
        None
    }

    fn light_count(&self) -> usize {
        self.traffic.lanes.len()
    }

    fn next_frame(&mut self) -> Result<Option<&Frame>, TraceError> {
        self.replace_leavers();
        self.step();
        self.write_frame();
        Ok(Some(&self.frame))
    }

    fn meddle(&mut self, meddling: &Meddling) {
        meddling.taken.iter().for_each(|&id| self.traffic.remove(id));
        for &id in &meddling.knocked_down {
            if let Ok(index) = self.walkers.binary_search_by_key(&id, Walker::id) {
                self.walkers[index].knock_down(Meddling::DOWN_TICKS);
            }
        }
        self.traffic.obstacles.clear();
        let points = meddling.obstacles.iter().map(|&position| self.map.plan_point(position));
        self.traffic.obstacles.extend(points);
    }
}

impl fmt::Debug for City {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("City").field(&self.config).finish()
    }
}

/// How many of a crowd leave this tick: the expected number, rounded up or down by chance.
fn leavers(crowd: u32, mean_stay_s: f32, rng: &mut Rng) -> usize {
    (crowd as f32 * TICK_S / mean_stay_s + rng.f32()) as usize
}

fn between(rng: &mut Rng, from: f32, to: f32) -> f32 {
    from + (to - from) * rng.f32()
}
