//! What a vehicle sounds like. The engine plays the loops; this gives their pitch and volume.

use std::f32::consts::TAU;

use super::ShownVehicle;
use super::geometry::length_squared;
use crate::city::VehicleStateFlags;

/// The times in which about two thirds of a change is made. None is zero, so nothing clicks.
const REVS_RESPONSE_S: f32 = 0.12;
const VOLUME_RESPONSE_S: f32 = 0.1;
const HORN_RESPONSE_S: f32 = 0.02;
/// Below this, a layer that is fading out is off.
const SILENT: f32 = 0.002;

/// One kind of engine and gearbox. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EngineModel {
    /// Turns of the engine for one of the wheels, from first gear up. Default: five, from 13 to 3.2.
    pub gear_ratios: Vec<f32>,
    /// Default: 0.32.
    pub wheel_radius_m: f32,
    /// Default: 800.
    pub idle_rpm: f32,
    /// Default: 6,500.
    pub max_rpm: f32,
    /// Where it shifts up without throttle. At full throttle it nearly reaches `max_rpm`. Default: 2,800.
    pub shift_rpm: f32,
    /// The pitch at `idle_rpm`. Default: 0.7.
    pub idle_pitch: f32,
    /// The pitch at `max_rpm`. Default: 2.2.
    pub max_pitch: f32,
    /// The volume at idle, where 1 is that at full throttle and `max_rpm`. Default: 0.3.
    pub idle_volume: f32,
}

impl Default for EngineModel {
    fn default() -> Self {
        Self {
            gear_ratios: vec![13.0, 7.6, 5.2, 4.0, 3.2],
            wheel_radius_m: 0.32,
            idle_rpm: 800.0,
            max_rpm: 6500.0,
            shift_rpm: 2800.0,
            idle_pitch: 0.7,
            max_pitch: 2.2,
            idle_volume: 0.3,
        }
    }
}

/// How to play a vehicle's two loops now. A volume of 0 means that the loop may stop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// As a multiple of the recording's.
    pub engine_pitch: f32,
    /// From 0 to 1.
    pub engine_volume: f32,
    /// From 0 to 1. The horn lies over the engine, and changes nothing about it.
    pub horn_volume: f32,
    /// From 0, as an index of the gear ratios.
    pub gear: usize,
}

/// One vehicle's sound. Keep it with the vehicle's id, and it carries on whoever drives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VehicleAudio {
    sound: Sound,
    /// From 0 at idle to 1 at the limit. Unset until the first update, which needs no run-up.
    revs: Option<f32>,
}

impl VehicleAudio {
    /// Moves on by a frame of this length, for a vehicle as it is shown.
    pub fn follow(&mut self, engine: &EngineModel, vehicle: &ShownVehicle, seconds: f32) -> Sound {
        let (speed_m_s, throttle) =
            (length_squared(vehicle.velocity).sqrt(), f32::from(vehicle.throttle) / 127.0);
        self.update(engine, speed_m_s, throttle, vehicle.flags, seconds)
    }

    /// As [`follow`](Self::follow), with a throttle from -1 to 1. What is not finite counts as zero.
    pub fn update(
        &mut self,
        engine: &EngineModel,
        speed_m_s: f32,
        throttle: f32,
        flags: VehicleStateFlags,
        seconds: f32,
    ) -> Sound {
        let (load, seconds) = (unit(throttle.abs()), if seconds > 0.0 { seconds } else { 0.0 });
        let wheel_rpm = speed_m_s.abs() / (TAU * engine.wheel_radius_m) * 60.0;
        let wheel_rpm = if wheel_rpm.is_finite() { wheel_rpm } else { 0.0 };
        let gear = engine.gear(self.sound.gear, wheel_rpm, load);
        let rpm = wheel_rpm * engine.gear_ratios.get(gear).unwrap_or(&0.0);
        // While the wheels are too slow for it the clutch slips, and the throttle alone sets the revs.
        let goal =
            unit((rpm - engine.idle_rpm) / (engine.max_rpm - engine.idle_rpm)).max(load / 5.0);
        let revs = approach(self.revs.unwrap_or(goal), goal, seconds / REVS_RESPONSE_S);

        let loudness = engine.idle_volume + (1.0 - engine.idle_volume) * (revs + load) / 2.0;
        let volume_if =
            |switches, volume| if flags.contains(switches) { unit(volume) } else { 0.0 };
        let engine_goal = volume_if(VehicleStateFlags::SOUND, loudness);
        let horn_goal = volume_if(VehicleStateFlags::SOUND | VehicleStateFlags::HORN, 1.0);
        self.revs = Some(revs);
        self.sound = Sound {
            engine_pitch: engine.idle_pitch + (engine.max_pitch - engine.idle_pitch) * revs,
            engine_volume: approach(
                self.sound.engine_volume,
                engine_goal,
                seconds / VOLUME_RESPONSE_S,
            ),
            horn_volume: approach(self.sound.horn_volume, horn_goal, seconds / HORN_RESPONSE_S),
            gear,
        };
        self.sound
    }
}

impl EngineModel {
    /// The lowest gear under the shifting point. A lower one must be well under it, or it would hunt.
    fn gear(&self, current: usize, wheel_rpm: f32, load: f32) -> usize {
        let limit_rpm = self.shift_rpm + (0.95 * self.max_rpm - self.shift_rpm) * load;
        let suits = |(gear, ratio): (usize, &f32)| {
            wheel_rpm * ratio <= limit_rpm * if gear < current { 0.75 } else { 1.0 }
        };
        let top = self.gear_ratios.len().saturating_sub(1);
        self.gear_ratios.iter().enumerate().position(suits).unwrap_or(top)
    }
}

fn unit(value: f32) -> f32 {
    if value.is_finite() { value.clamp(0.0, 1.0) } else { 0.0 }
}

fn approach(value: f32, goal: f32, response_times: f32) -> f32 {
    let value = goal + (value - goal) * (-response_times).exp();
    if goal == 0.0 && value < SILENT { 0.0 } else { value }
}
