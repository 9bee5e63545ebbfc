//! One car, and how its driver chooses a speed.

use fastrand::Rng;
use netcore::Wire;

use super::lanes::{Exit, Lane, Turn};
use super::map::Map;
use super::{TICK_S, between};
use crate::{Kind, Light, Row};

/// Centre to centre in a queue: a car of 4.5 m, and a gap.
pub(super) const SPACING_M: f32 = 6.5;
/// The id of a car that somebody else drives. No city gives it out.
const GHOST_ID: u32 = u32::MAX;
const MODELS: u8 = 24;
const BRAKING_M_S2: f32 = 3.5;
const HARD_BRAKING_M_S2: f32 = 4.5;
const EMERGENCY_BRAKING_M_S2: f32 = 7.0;
const HEADWAY_S: f32 = 0.9;
const TURN_SPEED_M_S: f32 = 6.0;
const MAX_SWAY_M: f32 = 0.3;
/// Keeps rounding from carrying a waiting car over the line.
const STOP_MARGIN_M: f32 = 0.2;

/// Something that a car must not run into: how far the car may go, and how fast the thing moves away.
#[derive(Clone, Copy, Debug)]
pub(super) struct Obstacle {
    pub(super) room_m: f32,
    pub(super) speed_m_s: f32,
}

impl Obstacle {
    /// The speed to take next, from `current_m_s`, so as to be able to stop if the obstacle brakes.
    fn safe_speed_m_s(self, current_m_s: f32) -> f32 {
        let room_m = self.room_m.max(0.0);
        let reaction = BRAKING_M_S2 * HEADWAY_S;
        let safe =
            (reaction * reaction + self.speed_m_s * self.speed_m_s + 2.0 * BRAKING_M_S2 * room_m)
                .sqrt();
        // When a light turns yellow the driver is suddenly too fast, and eats into the headway.
        (safe - reaction).max(current_m_s - EMERGENCY_BRAKING_M_S2 * TICK_S).min(room_m / TICK_S)
    }
}

#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct Car {
    pub(super) id: u32,
    /// From the start of its lane to its centre; negative while it is in the junction before.
    pub(super) along_m: f32,
    pub(super) speed_m_s: f32,
    /// The turn that led into this lane, and the lane before it.
    pub(super) entry: Exit,
    pub(super) exit: Exit,
    model: u8,
    braking: bool,
    acceleration_m_s2: f32,
    /// Its driver's share of the speed limit, which wanders.
    haste: f32,
    sway_m: f32,
    sway_slope: f32,
}

impl Car {
    pub(super) fn at_rest(id: u32, along_m: f32, exit: Exit, rng: &mut Rng) -> Self {
        let (model, acceleration_m_s2) = (rng.u8(..MODELS), between(rng, 2.0, 3.4));
        Self { id, model, acceleration_m_s2, ..Self::ghost(along_m, 0.0, exit) }
    }

    /// A car that others follow and wait for, but that is driven elsewhere.
    pub(super) fn ghost(along_m: f32, speed_m_s: f32, entry: Exit) -> Self {
        Self {
            id: GHOST_ID,
            along_m,
            speed_m_s,
            entry,
            exit: entry,
            model: 0,
            braking: true,
            acceleration_m_s2: 0.0,
            haste: 1.0,
            sway_m: 0.0,
            sway_slope: 0.0,
        }
    }

    pub(super) fn is_ghost(&self) -> bool {
        self.id == GHOST_ID
    }

    /// This car as seen by one that is `distance_m` behind it.
    pub(super) fn seen_from(&self, distance_m: f32) -> Obstacle {
        Obstacle { room_m: distance_m - SPACING_M, speed_m_s: self.speed_m_s }
    }

    /// The stop line, if this light makes the driver stop there.
    pub(super) fn stop_for(&self, light: Light, lane: &Lane) -> Option<Obstacle> {
        let room_m = lane.length_m - STOP_MARGIN_M - self.along_m;
        let too_late = self.speed_m_s * self.speed_m_s > 2.0 * HARD_BRAKING_M_S2 * room_m.max(0.0);
        let goes = light == Light::Green || (light == Light::Yellow && too_late);
        (!goes).then_some(Obstacle { room_m, speed_m_s: 0.0 })
    }

    pub(super) fn drive(&mut self, lane: &Lane, obstacles: [Option<Obstacle>; 5], rng: &mut Rng) {
        if rng.f32() < 0.3 * TICK_S {
            self.haste = between(rng, 0.8, 1.15);
        }
        let wished = (lane.speed_limit_m_s * self.haste).min(self.cornering_speed_m_s(lane));
        let eased = wished.clamp(
            self.speed_m_s - BRAKING_M_S2 * TICK_S,
            self.speed_m_s + self.acceleration_m_s2 * TICK_S,
        );
        let safe = obstacles
            .into_iter()
            .flatten()
            .map(|ahead| ahead.safe_speed_m_s(self.speed_m_s))
            .fold(eased, f32::min);
        // No foot holds a pedal still.
        let speed_m_s = (safe - 0.5 * rng.f32() * self.acceleration_m_s2 * TICK_S).max(0.0);
        self.braking = speed_m_s < 0.1 || speed_m_s < self.speed_m_s - 0.9 * TICK_S;
        self.speed_m_s = speed_m_s;

        let distance_m = speed_m_s * TICK_S;
        self.along_m += distance_m;
        self.sway_slope += distance_m
            * (between(rng, -0.004, 0.004) - 0.004 * self.sway_m - 0.05 * self.sway_slope);
        self.sway_m = (self.sway_m + self.sway_slope * distance_m).clamp(-MAX_SWAY_M, MAX_SWAY_M);
    }

    pub(super) fn row(&self, lane: &Lane, map: &Map) -> Row {
        let (point, degrees) = lane.pose(self.along_m, self.sway_m, self.entry.turn);
        Row {
            id: self.id,
            kind: Kind::Vehicle,
            model: self.model,
            braking: self.braking,
            position: map.world_position(point),
            yaw_degrees: map.world_yaw(degrees + self.sway_slope.to_degrees()),
            speed_m_s: self.speed_m_s,
        }
    }

    fn cornering_speed_m_s(&self, lane: &Lane) -> f32 {
        if self.along_m < 0.0 && self.entry.turn != Turn::Straight {
            TURN_SPEED_M_S
        } else if self.exit.turn == Turn::Straight {
            f32::INFINITY
        } else {
            (TURN_SPEED_M_S * TURN_SPEED_M_S + BRAKING_M_S2 * (lane.length_m - self.along_m)).sqrt()
        }
    }
}
