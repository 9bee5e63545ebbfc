//! One pedestrian, who walks from corner to corner, side-steps, lingers, and waits at crossings.
//!
//! Corners form a grid twice as fine as the junctions': every junction has four.

use fastrand::Rng;
use netcore::Wire;

use super::map::{Cell, Heading, Map, Point};
use super::signals::Signal;
use super::{TICK_RATE_HZ, TICK_S, between};
use crate::{Kind, Row};

/// From the middle of a street to the middle of its pavement.
const PAVEMENT_OFFSET_M: f32 = 6.5;
const PAVEMENT_HALF_WIDTH_M: f32 = 1.0;
const SKINS: u8 = 40;
const JOGGER_SHARE: f32 = 0.03;
/// Each tick's stride falls short of the pace by up to this share.
const STRIDE_UNEVENNESS: f32 = 0.22;
const CROSSING_HASTE: f32 = 1.3;
const SIDE_STEPS_PER_S: f32 = 0.6;
const PAUSES_PER_S: f32 = 0.004;
const GLANCES_PER_S: f32 = 0.4;

#[derive(Wire, Clone, Copy, Debug, PartialEq)]
enum Activity {
    Walking,
    Lingering { ticks_left: u32 },
    Waiting,
    Crossing,
}

#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct Walker {
    id: u32,
    skin: u8,
    activity: Activity,
    position: Point,
    heading: Heading,
    /// The corner ahead, and the spot on it that the walker is making for.
    #[wire(with = super::indices::pair)]
    corner: Cell,
    goal: Point,
    pace_m_s: f32,
    speed_m_s: f32,
    /// Metres across for each metre along, while side-stepping.
    drift: f32,
    /// How far it faces away from its heading.
    turned_degrees: f32,
}

impl Walker {
    /// A walker somewhere along a pavement.
    pub(super) fn new(id: u32, map: &Map, rng: &mut Rng) -> Self {
        let (from, heading, corner) = loop {
            let from = [(); 2].map(|()| rng.u32(..2 * map.side() as u32) as usize);
            let heading = Heading::ALL[rng.u32(..4) as usize];
            if let Some(to) =
                heading.neighbour(from, 2 * map.side()).filter(|&to| junction(to) != junction(from))
            {
                break (from, heading, to);
            }
        };
        let (mut position, goal) = (spot_on(from, map, rng), spot_on(corner, map, rng));
        let axis = heading.axis();
        position[axis] = between(rng, position[axis], goal[axis]);
        Self {
            id,
            skin: rng.u8(..SKINS),
            activity: Activity::Walking,
            position,
            heading,
            corner,
            goal,
            pace_m_s: if rng.f32() < JOGGER_SHARE {
                between(rng, 2.5, 3.8)
            } else {
                between(rng, 1.15, 1.65)
            },
            speed_m_s: 0.0,
            drift: 0.0,
            turned_degrees: 0.0,
        }
    }

    pub(super) fn step(&mut self, map: &Map, signals: &[Signal], rng: &mut Rng) {
        match self.activity {
            Activity::Walking if rng.f32() < PAUSES_PER_S * TICK_S => {
                self.activity =
                    Activity::Lingering { ticks_left: rng.u32(TICK_RATE_HZ..12 * TICK_RATE_HZ) };
            }
            Activity::Walking => self.walk(self.pace_m_s, map, rng),
            Activity::Crossing => self.walk(self.pace_m_s * CROSSING_HASTE, map, rng),
            Activity::Lingering { ticks_left: 0 } => self.set_off(Activity::Walking),
            Activity::Lingering { ticks_left } => {
                self.activity = Activity::Lingering { ticks_left: ticks_left - 1 };
                self.stand(rng);
            }
            Activity::Waiting => {
                let seconds_left =
                    signals[map.junction_index(junction(self.corner))].walk_seconds_left();
                let slowest_m_s = self.pace_m_s * CROSSING_HASTE * (1.0 - STRIDE_UNEVENNESS);
                // People do not all notice the light at once.
                if self.distance_left_m() < seconds_left * slowest_m_s && rng.f32() < 2.0 * TICK_S {
                    self.set_off(Activity::Crossing);
                } else {
                    self.stand(rng);
                }
            }
        }
    }

    pub(super) fn id(&self) -> u32 {
        self.id
    }

    /// Stops it where it is, and afterwards it walks on, whatever the lights say.
    pub(super) fn knock_down(&mut self, ticks: u32) {
        self.activity = Activity::Lingering { ticks_left: ticks };
    }

    pub(super) fn row(&self, map: &Map) -> Row {
        Row {
            id: self.id,
            kind: Kind::Pedestrian,
            model: self.skin,
            braking: false,
            position: map.world_position(self.position),
            yaw_degrees: map.world_yaw(self.heading.degrees() + self.turned_degrees),
            speed_m_s: self.speed_m_s,
        }
    }

    fn distance_left_m(&self) -> f32 {
        (self.goal[self.heading.axis()] - self.position[self.heading.axis()]) * self.heading.sign()
    }

    fn set_off(&mut self, activity: Activity) {
        (self.activity, self.drift, self.turned_degrees) = (activity, 0.0, 0.0);
    }

    fn stand(&mut self, rng: &mut Rng) {
        self.speed_m_s = 0.0;
        if rng.f32() < GLANCES_PER_S * TICK_S {
            self.turned_degrees = between(rng, -80.0, 80.0);
        }
    }

    fn walk(&mut self, pace_m_s: f32, map: &Map, rng: &mut Rng) {
        let (along, across) = (self.heading.axis(), 1 - self.heading.axis());
        if rng.f32() < SIDE_STEPS_PER_S * TICK_S {
            self.goal[across] = spot_on(self.corner, map, rng)[across];
            self.drift = between(rng, 0.3, 1.2).copysign(self.goal[across] - self.position[across]);
            let rightwards = self.heading.turned(1).sign();
            self.turned_degrees = (self.drift * rightwards).atan().to_degrees();
        }
        self.speed_m_s = pace_m_s * (1.0 - STRIDE_UNEVENNESS * rng.f32());
        let stride_m = self.speed_m_s * TICK_S;
        self.position[along] += stride_m * self.heading.sign();
        if self.drift != 0.0 {
            self.position[across] += stride_m * self.drift;
            if (self.goal[across] - self.position[across]) * self.drift <= 0.0 {
                self.position[across] = self.goal[across];
                self.set_off(self.activity);
            }
        }
        if self.distance_left_m() <= 0.0 {
            self.choose_next_corner(map, rng);
        }
    }

    /// Never turns back, and would rather stay on the block than wait at a crossing.
    fn choose_next_corner(&mut self, map: &Map, rng: &mut Rng) {
        let (from, side) = (self.corner, 2 * map.side());
        loop {
            let heading = self.heading.turned(rng.i8(-1..=1));
            let Some(to) = heading.neighbour(from, side) else { continue };
            let on_rim = [0, side - 1].contains(&from[1 - heading.axis()]);
            let crosses_street = junction(to) == junction(from) && !on_rim;
            if !crosses_street || rng.f32() < 0.25 {
                (self.heading, self.corner, self.goal) = (heading, to, spot_on(to, map, rng));
                return self.set_off(if crosses_street {
                    Activity::Waiting
                } else {
                    Activity::Walking
                });
            }
        }
    }
}

fn junction(corner: Cell) -> Cell {
    corner.map(|index| index / 2)
}

fn spot_on(corner: Cell, map: &Map, rng: &mut Rng) -> Point {
    let centre = map.centre(junction(corner));
    [0, 1].map(|axis| {
        let offset_m =
            PAVEMENT_OFFSET_M + between(rng, -PAVEMENT_HALF_WIDTH_M, PAVEMENT_HALF_WIDTH_M);
        centre[axis] + if corner[axis] % 2 == 1 { offset_m } else { -offset_m }
    })
}
