use std::fmt;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use netcore::Side;
use netcore::prediction::Step;

use crate::Net;

/// Gives a system in [`PredictedStep`](crate::PredictedStep) the tick that is being made.
///
/// Predicted components live in the step while it runs, so that a rollback need not touch the
/// world. Afterwards the plugin copies them, their poses, and spawns and despawns to Bevy's entities.
#[derive(SystemParam)]
pub struct Simulation<'w> {
    net: ResMut<'w, Net>,
}

impl Simulation<'_> {
    /// The step. Its poses are in netcore's axes, so make them from a [`NetPose`](crate::NetPose).
    ///
    /// # Panics
    /// If the system is in any other schedule.
    pub fn step(&mut self) -> Step<'_> {
        let side = self.net.stepping;
        let (service, halves) = self.net.split();
        let step = side.and_then(|side| match side {
            Side::Server => halves.inputs.step(service, &mut halves.server).ok(),
            Side::Client => halves.own.current_step(&halves.display),
        });
        step.expect("`Simulation` is for the systems in `PredictedStep`")
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Simulation").field("side", &self.net.stepping).finish()
    }
}
