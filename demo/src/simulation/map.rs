//! The street plan: a grid of uneven blocks, laid at an angle over rolling ground.
//!
//! Everything moves in plan coordinates, in which streets follow the axes. The angle and the hills
//! are added on the way out, so that no coordinate of a moving entity stays conveniently constant.

use fastrand::Rng;
use netcore::Wire;

use super::{CityConfig, between};

const MEAN_BLOCK_M: f32 = 185.0;
/// As crowded as a busy district: 5,000 entities on 2.8 km².
const ENTITIES_PER_BLOCK: f32 = 60.0;
const MAX_VEHICLES_PER_BLOCK: f32 = 20.0;
const HILL_HEIGHT_M: f32 = 7.0;
const HILL_SPACING_M: [f32; 2] = [830.0, 1130.0];

/// Metres along the plan's two axes.
pub(super) type Point = [f32; 2];
/// Indices along the plan's two axes.
pub(super) type Cell = [usize; 2];

/// One of the plan's four directions, clockwise from its north.
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Heading(#[wire(bits = 2)] u8);

impl Heading {
    pub(super) const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    pub(super) fn turned(self, right_turns: i8) -> Self {
        Self(self.0.wrapping_add_signed(right_turns) % 4)
    }

    pub(super) fn axis(self) -> usize {
        1 - self.index() % 2
    }

    /// Whether it runs up (1) or down (-1) its axis.
    pub(super) fn sign(self) -> f32 {
        if self.0 < 2 { 1.0 } else { -1.0 }
    }

    pub(super) fn degrees(self) -> f32 {
        f32::from(self.0) * 90.0
    }

    /// The point `ahead_m` beyond `from`, and `right_m` to the right of that.
    pub(super) fn offset(self, from: Point, ahead_m: f32, right_m: f32) -> Point {
        let [x, z] = [[0.0, 1.0], [1.0, 0.0], [0.0, -1.0], [-1.0, 0.0]][self.index()];
        [from[0] + x * ahead_m + z * right_m, from[1] + z * ahead_m - x * right_m]
    }

    /// The next cell of a square grid, unless `cell` is at its edge.
    pub(super) fn neighbour(self, mut cell: Cell, side: usize) -> Option<Cell> {
        let index = &mut cell[self.axis()];
        *index = index.checked_add_signed(self.sign() as isize).filter(|&next| next < side)?;
        Some(cell)
    }
}

/// A grid of straight streets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StreetPlan<'a> {
    /// In metres and in rising order, where streets cross the plan's own east, and its own north.
    pub streets: [&'a [f32]; 2],
    /// How far the plan is turned clockwise about the origin.
    pub angle_degrees: f32,
}

#[derive(Debug)]
pub(super) struct Map {
    /// Where the streets cross each axis.
    streets: [Vec<f32>; 2],
    angle_degrees: f32,
    angle_sin_cos: (f32, f32),
}

impl Map {
    pub(super) fn new(config: &CityConfig, rng: &mut Rng) -> Self {
        let blocks = (config.entities() as f32 / ENTITIES_PER_BLOCK)
            .max(config.vehicles as f32 / MAX_VEHICLES_PER_BLOCK);
        let blocks_a_side = blocks.sqrt().round().max(2.0);
        let streets = [(); 2].map(|()| {
            let street = |index| {
                (index as f32 - blocks_a_side / 2.0 + between(rng, -0.2, 0.2)) * MEAN_BLOCK_M
            };
            (0..=blocks_a_side as usize).map(street).collect()
        });
        let angle_degrees = between(rng, 15.0, 35.0);
        Self { streets, angle_degrees, angle_sin_cos: angle_degrees.to_radians().sin_cos() }
    }

    pub(super) fn plan(&self) -> StreetPlan<'_> {
        let streets = self.streets.each_ref().map(Vec::as_slice);
        StreetPlan { streets, angle_degrees: self.angle_degrees }
    }

    /// Junctions along each side.
    pub(super) fn side(&self) -> usize {
        self.streets[0].len()
    }

    pub(super) fn junction_count(&self) -> usize {
        self.side() * self.side()
    }

    pub(super) fn junction_index(&self, [column, row]: Cell) -> usize {
        row * self.side() + column
    }

    pub(super) fn junctions(&self) -> impl Iterator<Item = Cell> {
        (0..self.side()).flat_map(|row| (0..self.side()).map(move |column| [column, row]))
    }

    pub(super) fn nearest_junction(&self, point: Point) -> Cell {
        [0, 1].map(|axis| {
            let gaps = self.streets[axis].windows(2);
            gaps.take_while(|pair| pair[0].midpoint(pair[1]) < point[axis]).count()
        })
    }

    pub(super) fn centre(&self, [column, row]: Cell) -> Point {
        [self.streets[0][column], self.streets[1][row]]
    }

    pub(super) fn world_position(&self, [x, z]: Point) -> [f32; 3] {
        let (sin, cos) = self.angle_sin_cos;
        let [east, north] = [x * cos + z * sin, z * cos - x * sin];
        [east, ground_height_m(east, north), north]
    }

    pub(super) fn plan_point(&self, [east, _, north]: [f32; 3]) -> Point {
        let (sin, cos) = self.angle_sin_cos;
        [east * cos - north * sin, east * sin + north * cos]
    }

    /// Takes degrees on the plan, from -360 to 630, to a compass bearing.
    pub(super) fn world_yaw(&self, plan_degrees: f32) -> f32 {
        let degrees = plan_degrees + self.angle_degrees;
        let positive = if degrees < 0.0 { degrees + 360.0 } else { degrees };
        if positive >= 360.0 { positive - 360.0 } else { positive }
    }
}

/// The height of the ground in every built-in city.
pub fn ground_height_m(east_m: f32, north_m: f32) -> f32 {
    HILL_HEIGHT_M * (wave(east_m / HILL_SPACING_M[0]) + wave(north_m / HILL_SPACING_M[1]))
}

/// A smooth wave from 0 to 1 with a period of 1, much cheaper than a cosine.
fn wave(phase: f32) -> f32 {
    let fraction = phase.abs() - phase.abs() as i32 as f32;
    let ramp = (2.0 * fraction - 1.0).abs();
    ramp * ramp * (3.0 - 2.0 * ramp)
}
