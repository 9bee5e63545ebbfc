//! One entity's poses, from their arrival until the display has passed them.

use std::collections::VecDeque;

use netcore::Tick;
use netcore::time::TickRate;
use netcore_city::{Kind, Row};

use crate::score::turn_degrees;

/// The longest delay at the highest tick rate, and some to spare. Beyond it the oldest is dropped.
const MAX_POSES: usize = 1024;
/// An entity of which nothing more is heard goes on for this long, and then stands.
const MAX_EXTRAPOLATION_SECONDS: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub(super) tick: Tick,
    pub(super) position: [f32; 3],
    pub(super) yaw_degrees: f32,
    pub(super) braking: bool,
}

#[derive(Debug)]
pub(super) struct Track {
    kind: Kind,
    model: u8,
    /// In rising order of tick, and never empty.
    poses: VecDeque<Pose>,
    despawned_at: Option<Tick>,
}

impl Track {
    pub(super) fn new(kind: Kind, model: u8, first: Pose) -> Self {
        Self { kind, model, poses: [first].into(), despawned_at: None }
    }

    /// The receivers hand poses over in order, and only the first may share the spawn's tick.
    pub(super) fn push(&mut self, pose: Pose) {
        self.poses.pop_back_if(|last| last.tick == pose.tick);
        if self.poses.len() == MAX_POSES {
            self.poses.pop_front();
        }
        self.poses.push_back(pose);
    }

    pub(super) fn end(&mut self, tick: Tick) {
        self.despawned_at = Some(tick);
    }

    pub(super) fn has_ended(&self, tick: Tick) -> bool {
        self.despawned_at.is_some_and(|end| !end.is_after(tick))
    }

    /// How it looks at `tick`, unless it has yet to appear. Earlier poses are let go.
    pub(super) fn row(&mut self, id: u32, tick: Tick, rate: TickRate) -> Option<Row> {
        // The last two stay, to extrapolate from.
        while self.poses.len() > 2 && !self.poses[1].tick.is_after(tick) {
            self.poses.pop_front();
        }
        let from = *self.poses.front().filter(|from| !from.tick.is_after(tick))?;
        let to = *self.poses.get(1).unwrap_or(&from);

        let hertz = f64::from(rate.hertz());
        let span_ticks = f64::from(to.tick.since(from.tick).max(1));
        let elapsed_ticks = f64::from(tick.since(from.tick));
        let share = elapsed_ticks.min(span_ticks + MAX_EXTRAPOLATION_SECONDS * hertz) / span_ticks;
        let step =
            [0, 1, 2].map(|axis| f64::from(to.position[axis]) - f64::from(from.position[axis]));
        let metres = step.iter().map(|along| along * along).sum::<f64>().sqrt();
        let turn = turn_degrees(from.yaw_degrees, to.yaw_degrees) * share.min(1.0) as f32;
        Some(Row {
            id,
            kind: self.kind,
            model: self.model,
            braking: if share < 1.0 { from.braking } else { to.braking },
            position: [0, 1, 2]
                .map(|axis| narrow(f64::from(from.position[axis]) + step[axis] * share)),
            yaw_degrees: from.yaw_degrees + turn,
            speed_m_s: narrow(metres * hertz / span_ticks),
        })
    }
}

/// Keeps a value finite, however far apart two poses were.
fn narrow(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
