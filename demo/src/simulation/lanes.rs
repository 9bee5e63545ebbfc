//! The shape of the roads: one lane each way between junctions, joined by arcs. Cars keep right.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use netcore::Wire;

use super::between;
use super::map::{Cell, Heading, Map, Point};

/// From the middle of a street to the middle of a lane.
const LANE_OFFSET_M: f32 = 1.75;
const CAR_WIDTH_M: f32 = 2.0;
/// From the middle of a junction to where a waiting car's centre stands, clear of the crossing.
const SETBACK_M: f32 = 11.5;

#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Left = -1,
    Straight = 0,
    Right = 1,
}

impl Turn {
    /// The way through the junction.
    pub(super) fn length_m(self) -> f32 {
        if self == Self::Straight { 2.0 * SETBACK_M } else { self.radius_m() * FRAC_PI_2 }
    }

    fn radius_m(self) -> f32 {
        SETBACK_M - self.side() * LANE_OFFSET_M
    }

    fn side(self) -> f32 {
        f32::from(self as i8)
    }
}

/// A way out of a lane, into another.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct Exit {
    pub(super) turn: Turn,
    #[wire(with = super::indices::one)]
    pub(super) lane: usize,
}

/// One direction of a street, from one junction to the stop line of the next.
#[derive(Debug)]
pub(super) struct Lane {
    pub(super) heading: Heading,
    pub(super) length_m: f32,
    pub(super) speed_limit_m_s: f32,
    /// The junction at its end.
    pub(super) junction: usize,
    start: Point,
    pub(super) exits: Vec<Exit>,
}

impl Lane {
    pub(super) fn all(map: &Map, rng: &mut Rng) -> Vec<Self> {
        let links_from = |from| {
            Heading::ALL.map(|heading| Some((from, heading, heading.neighbour(from, map.side())?)))
        };
        let links: Vec<(Cell, Heading, Cell)> =
            map.junctions().flat_map(links_from).flatten().collect();
        let mut leaving = vec![[None; 4]; map.junction_count()];
        for (lane, &(from, heading, _)) in links.iter().enumerate() {
            leaving[map.junction_index(from)][heading.index()] = Some(lane);
        }
        let lane = |&(from, heading, to): &(Cell, Heading, Cell)| {
            let junction = map.junction_index(to);
            let exit = |turn| {
                Some(Exit { turn, lane: leaving[junction][heading.turned(turn as i8).index()]? })
            };
            Self {
                heading,
                length_m: (map.centre(to)[heading.axis()] - map.centre(from)[heading.axis()]).abs()
                    - 2.0 * SETBACK_M,
                speed_limit_m_s: between(rng, 11.0, 15.0),
                junction,
                start: heading.offset(map.centre(from), SETBACK_M, LANE_OFFSET_M),
                exits: [Turn::Left, Turn::Straight, Turn::Right]
                    .into_iter()
                    .filter_map(exit)
                    .collect(),
            }
        };
        links.iter().map(lane).collect()
    }

    pub(super) fn pick_exit(&self, rng: &mut Rng) -> Exit {
        self.exits[rng.u32(..self.exits.len() as u32) as usize]
    }

    /// How far along it a point is, if a car there would block it.
    pub(super) fn blocked_at_m(&self, point: Point) -> Option<f32> {
        let (along, across) = (self.heading.axis(), 1 - self.heading.axis());
        let along_m = (point[along] - self.start[along]) * self.heading.sign();
        let is_in_lane = (point[across] - self.start[across]).abs() < CAR_WIDTH_M;
        (is_in_lane && (0.0..self.length_m + SETBACK_M).contains(&along_m)).then_some(along_m)
    }

    /// The `along_m` at which a car that came in by `entry` is nearest to a point.
    pub(super) fn nearest_m(&self, point: Point, entry: Turn) -> f32 {
        let towards = |heading: Heading| {
            (point[heading.axis()] - self.start[heading.axis()]) * heading.sign()
        };
        let (ahead_m, right_m) = (towards(self.heading), towards(self.heading.turned(1)));
        let along_m = if ahead_m >= 0.0 || entry == Turn::Straight {
            ahead_m
        } else {
            entry.radius_m() * ahead_m.atan2(entry.radius_m() - entry.side() * right_m)
        };
        along_m.clamp(-entry.length_m(), self.length_m)
    }

    /// The place and bearing at `along_m`, which is negative on the way in by `entry`.
    pub(super) fn pose(&self, along_m: f32, right_m: f32, entry: Turn) -> (Point, f32) {
        if along_m >= 0.0 || entry == Turn::Straight {
            return (self.heading.offset(self.start, along_m, right_m), self.heading.degrees());
        }
        let angle = along_m / entry.radius_m();
        let (sin, cos) = angle.sin_cos();
        let radius_m = entry.radius_m() - entry.side() * right_m;
        let point = self.heading.offset(
            self.start,
            radius_m * sin,
            entry.side() * (entry.radius_m() - radius_m * cos),
        );
        (point, self.heading.degrees() + entry.side() * angle.to_degrees())
    }
}
