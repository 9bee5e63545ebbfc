//! Measures what clients show against what was true.

use hdrhistogram::Histogram;
use netcore::time::TickRate;
use netcore_city::{Change, Frame};

use crate::report::Report;
use crate::view::Camera;

const JOIN_ALLOWANCE_SECONDS: u32 = 3;

/// The first tick that counts. Those before it are left for joining: 3 s, or half of a short run.
pub(crate) fn first_measured_tick(rate: TickRate, tick_count: Option<u32>) -> u32 {
    (JOIN_ALLOWANCE_SECONDS * rate.hertz()).min(tick_count.unwrap_or(u32::MAX) / 2)
}

/// Any number of measurements, to three significant figures, in a fixed space.
#[derive(Debug)]
pub(crate) struct Spread(Histogram<u64>);

impl Default for Spread {
    fn default() -> Self {
        Self(Histogram::new_with_max(1 << 50, 3).expect("the bounds are valid"))
    }
}

impl Spread {
    /// Values are kept in whole ten-thousandths.
    const STEPS_PER_UNIT: f64 = 1e4;

    pub(crate) fn record(&mut self, value: f64) {
        self.0.saturating_record((value * Self::STEPS_PER_UNIT).ceil() as u64);
    }

    /// The value that this share of the measurements does not exceed, if there are any.
    pub(crate) fn quantile(&self, share: f64) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.value_at_quantile(share) as f64 / Self::STEPS_PER_UNIT)
    }

    fn merge(&mut self, other: &Self) {
        self.0.add(&other.0).expect("the bounds are the same");
    }
}

/// How closely some clients followed.
#[derive(Debug, Default)]
pub(crate) struct Score {
    position_cm: Spread,
    yaw_degrees: Spread,
    /// Entities that were missing, extra or of the wrong looks, and lights in the wrong state.
    wrong: u64,
    compared: u64,
    frames: u64,
    shown_entities: u64,
}

impl Score {
    /// With a camera, an entity counts only while it is in view. A vehicle that a player has taken
    /// is no extra, although the world has lost it.
    pub(crate) fn compare(
        &mut self,
        truth: &Frame,
        shown: &Frame,
        camera: Option<&Camera>,
        was_taken: impl Fn(u32) -> bool,
    ) {
        self.frames += 1;
        self.shown_entities += shown.rows.len() as u64;
        self.compared += truth.lights.len() as u64;
        let lights = truth.lights.iter().zip(&shown.lights);
        self.wrong += lights.filter(|(real, seen)| real != seen).count() as u64;
        for change in shown.changes_since(truth) {
            let (Change::Stayed { before: row, .. }
            | Change::Spawned(row)
            | Change::Despawned(row)) = change;
            let is_players = matches!(change, Change::Spawned(_)) && was_taken(row.id);
            if is_players || camera.is_some_and(|camera| !camera.sees(row)) {
                continue;
            }
            self.compared += u64::from(!matches!(change, Change::Spawned(_)));
            let Change::Stayed { before: real, now: seen } = change else {
                self.wrong += 1;
                continue;
            };
            let looks = [real, seen].map(|row| (row.kind, row.model, row.braking));
            self.wrong += u64::from(looks[0] != looks[1]);
            let offsets = real.position.iter().zip(seen.position);
            let squares = offsets.map(|(&real, seen)| (f64::from(real) - f64::from(seen)).powi(2));
            self.position_cm.record(squares.sum::<f64>().sqrt() * 100.0);
            self.yaw_degrees.record(turn_degrees(real.yaw_degrees, seen.yaw_degrees).abs().into());
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.position_cm.merge(&other.position_cm);
        self.yaw_degrees.merge(&other.yaw_degrees);
        self.wrong += other.wrong;
        self.compared += other.compared;
        self.frames += other.frames;
        self.shown_entities += other.shown_entities;
    }

    pub(crate) fn add_to(&self, report: &mut Report) {
        let wrong_percent = self.wrong as f64 / self.compared as f64 * 100.0;
        let entities = self.shown_entities as f64 / self.frames as f64;
        report
            .section("Shown")
            .figure("entities_shown", "entities a client, on average", Some(entities), "")
            .figure("position_p99_cm", "position error, p99", self.position_cm.quantile(0.99), "cm")
            .figure(
                "position_max_cm",
                "position error, worst",
                self.position_cm.quantile(1.0),
                "cm",
            )
            .figure("yaw_p99_degrees", "heading error, p99", self.yaw_degrees.quantile(0.99), "°")
            .figure("wrong_percent", "missing, extra or wrong", Some(wrong_percent), "%");
    }
}

/// The shorter turn from one heading to another.
pub(crate) fn turn_degrees(from: f32, to: f32) -> f32 {
    let turn = to - from;
    if turn.abs() <= 180.0 { turn } else { (turn + 180.0).rem_euclid(360.0) - 180.0 }
}
