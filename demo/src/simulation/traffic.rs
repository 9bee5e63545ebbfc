//! All the cars: who follows whom, who may enter a junction, and where a new car fits.

use std::collections::VecDeque;

use fastrand::Rng;

use super::between;
use super::car::{Car, Obstacle, SPACING_M};
use super::lanes::{Exit, Lane};
use super::map::{Map, Point};
use super::signals::Signal;
use crate::{Light, Row};

/// Room for the fastest car to stop gently for one that appears ahead of it.
const SPAWN_CLEARANCE_M: f32 = 55.0;
/// Cars that a lane's queue holds beyond its own length: those in the junction before it.
const CARS_IN_JUNCTION: usize = 6;

#[derive(Debug)]
pub(super) struct Traffic {
    pub(super) lanes: Vec<Lane>,
    /// Each lane's cars, foremost first. A car joins its next lane as it passes the stop line.
    queues: Vec<VecDeque<Car>>,
    /// For each lane, the car that last left it, while that is still in the junction.
    leavers: Vec<Option<Car>>,
    /// For each junction, the lane whose cars are in it.
    pub(super) occupants: Vec<Option<usize>>,
    /// Where the cars are that players have taken.
    pub(super) obstacles: Vec<Point>,
}

impl Traffic {
    pub(super) fn new(map: &Map, rng: &mut Rng) -> Self {
        let lanes = Lane::all(map, rng);
        let queue = |lane: &Lane| {
            VecDeque::with_capacity((lane.length_m / SPACING_M) as usize + CARS_IN_JUNCTION)
        };
        Self {
            queues: lanes.iter().map(queue).collect(),
            leavers: vec![None; lanes.len()],
            occupants: vec![None; map.junction_count()],
            obstacles: Vec::new(),
            lanes,
        }
    }

    pub(super) fn lights<'a>(&'a self, signals: &'a [Signal]) -> impl Iterator<Item = Light> + 'a {
        self.lanes.iter().map(|lane| signals[lane.junction].light(lane.heading))
    }

    pub(super) fn write_rows(&self, map: &Map, rows: &mut Vec<Row>) {
        rows.clear();
        for (lane, queue) in self.lanes.iter().zip(&self.queues) {
            rows.extend(queue.iter().map(|car| car.row(lane, map)));
        }
        rows.sort_unstable_by_key(|row| row.id);
    }

    /// Puts a car at a random place, unless it would be in another's way there.
    pub(super) fn try_spawn(&mut self, id: u32, rng: &mut Rng) -> bool {
        let index = rng.u32(..self.lanes.len() as u32) as usize;
        let (lane, queue) = (&self.lanes[index], &mut self.queues[index]);
        let along_m = between(rng, SPAWN_CLEARANCE_M, lane.length_m - 1.0);
        let in_the_way = |car: &Car| {
            let behind_m = if car.speed_m_s > 0.0 { SPAWN_CLEARANCE_M } else { SPACING_M };
            (along_m - behind_m..along_m + SPACING_M).contains(&car.along_m)
        };
        if queue.iter().any(in_the_way) || self.leavers[index].is_some() {
            return false;
        }
        let place = queue.partition_point(|car| car.along_m > along_m);
        queue.insert(place, Car::at_rest(id, along_m, lane.pick_exit(rng), rng));
        true
    }

    /// Removes one of the `count` cars, each as likely as any other.
    pub(super) fn despawn_any(&mut self, count: u32, rng: &mut Rng) {
        let mut place = rng.u32(..count) as usize;
        for queue in &mut self.queues {
            if queue.remove(place).is_some() {
                return;
            }
            place -= queue.len();
        }
    }

    pub(super) fn remove(&mut self, id: u32) {
        self.queues.iter_mut().for_each(|queue| queue.retain(|car| car.id != id));
    }

    /// Every car, with its lane.
    pub(super) fn cars(&self) -> impl Iterator<Item = (usize, Car)> {
        let queues = self.queues.iter().enumerate();
        queues.flat_map(|(lane, queue)| queue.iter().map(move |&car| (lane, car)))
    }

    /// Has these cars, in any order, in place of its own.
    pub(super) fn replace_cars(&mut self, cars: impl Iterator<Item = (usize, Car)>) {
        self.queues.iter_mut().for_each(VecDeque::clear);
        for (lane, car) in cars {
            let queue = &mut self.queues[lane];
            queue.insert(queue.partition_point(|other| other.along_m > car.along_m), car);
        }
        self.survey_junctions();
    }

    pub(super) fn step(&mut self, signals: &[Signal], rng: &mut Rng) {
        for index in 0..self.lanes.len() {
            self.drive_lane(index, signals, rng);
        }
        for index in 0..self.lanes.len() {
            self.pass_stop_line(index, rng);
        }
        self.survey_junctions();
    }

    fn drive_lane(&mut self, index: usize, signals: &[Signal], rng: &mut Rng) {
        let lane = &self.lanes[index];
        let blocked = self.occupants[lane.junction].is_some_and(|occupant| occupant != index);
        let light = if blocked { Light::Red } else { signals[lane.junction].light(lane.heading) };
        let blocks = self.obstacles.iter().filter_map(|&point| lane.blocked_at_m(point));
        let mut leader: Option<Car> = None;
        for place in 0..self.queues[index].len() {
            let car = &self.queues[index][place];
            if car.is_ghost() {
                leader = Some(*car);
                continue;
            }
            let to_line_m = lane.length_m - car.along_m;
            let beyond_line = |other: &Car, way: Exit| {
                other.seen_from(to_line_m + way.turn.length_m() + other.along_m)
            };
            // A car that is crossing from another lane is covered by `blocked`.
            let last_in_next_lane =
                self.queues[car.exit.lane].back().filter(|last| last.along_m >= 0.0);
            let blocks_ahead = blocks.clone().filter(|&at_m| at_m > car.along_m);
            let obstacles = [
                blocks_ahead.reduce(f32::min).map(|at_m| Obstacle {
                    room_m: at_m - car.along_m - SPACING_M,
                    speed_m_s: 0.0,
                }),
                car.stop_for(light, lane),
                leader.map(|leader| leader.seen_from(leader.along_m - car.along_m)),
                self.leavers[index].as_ref().map(|leaver| beyond_line(leaver, leaver.entry)),
                last_in_next_lane.map(|last| beyond_line(last, car.exit)),
            ];
            let car = &mut self.queues[index][place];
            car.drive(lane, obstacles, rng);
            leader = Some(*car);
        }
    }

    fn pass_stop_line(&mut self, index: usize, rng: &mut Rng) {
        let length_m = self.lanes[index].length_m;
        if let Some(mut car) = self.queues[index].pop_front_if(|car| car.along_m > length_m) {
            let Exit { turn, lane: next } = car.exit;
            car.along_m -= length_m + turn.length_m();
            car.entry = Exit { turn, lane: index };
            car.exit = self.lanes[next].pick_exit(rng);
            self.queues[next].push_back(car);
        }
    }

    fn survey_junctions(&mut self) {
        self.leavers.fill(None);
        self.occupants.fill(None);
        let progress_m = |car: &Car| car.along_m + car.entry.turn.length_m();
        for queue in &self.queues {
            for car in queue.iter().rev().take_while(|car| car.along_m < 0.0) {
                let from = car.entry.lane;
                self.occupants[self.lanes[from].junction] = Some(from);
                if self.leavers[from].is_none_or(|other| progress_m(car) < progress_m(&other)) {
                    self.leavers[from] = Some(*car);
                }
            }
        }
    }
}
