//! The step that the server and the predicting clients both run.

use super::Chassis;
use super::schema::{Claim, DriveInput, Leash, Pedals};
use crate::character::{Character, Contact, Gait, WalkInput};
use crate::city::VehicleInput;
use crate::prediction::Step;
use crate::replication::{EntityId, ReplicationError};

/// How players move. The server and each client must give the same answers, or players are corrected.
///
/// The defaults are for a flat, empty world.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Physics {
    /// How a character walks.
    fn gait(&mut self, character: EntityId) -> Gait {
        Gait::default()
    }

    /// Moves a character's feet by `motion`, as far as walls and ground allow.
    fn slide(&mut self, character: EntityId, from: [f32; 3], motion: [f32; 3]) -> Contact {
        Contact::on_floor(from, motion, 0.0)
    }

    /// Drives a player's vehicle for one step. Throttle and steering run from -127 to 127.
    fn drive(&mut self, chassis: &mut Chassis, input: VehicleInput, seconds: f32) {
        chassis.roll(input, seconds);
    }

    /// Steps whatever else the game predicts, before the players move.
    fn step(&mut self, step: &mut Step<'_>) -> Result<(), ReplicationError> {
        Ok(())
    }
}

/// The defaults of [`Physics`] and of [`Rules`](super::Rules): a flat, empty world at height 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlatGround;

impl Physics for FlatGround {}

pub(super) fn simulate(
    step: &mut Step<'_>,
    physics: &mut (impl Physics + ?Sized),
) -> Result<(), ReplicationError> {
    let own = physics.step(step);
    let seconds = step.seconds();
    // One entity's failure must not stop the others.
    let mut outcome = Ok(());
    let walked = step.each(|step, entity, character: &mut Character| {
        let (input, gait, before) =
            (step.input::<WalkInput>(entity), physics.gait(entity), *character);
        character.walk(input.as_ref(), &gait, seconds, |from, motion| {
            physics.slide(entity, from, motion)
        });
        if let Err(error) = step.set_pose(entity, character.pose()) {
            (*character, outcome) = (before, outcome.and(Err(error)));
        }
        Ok(())
    });
    let driven = step.each(|step, entity, chassis: &mut Chassis| {
        let before = *chassis;
        if let Some(mut leash) = step.get::<Leash>(entity) {
            chassis.follow(step.input::<Claim>(entity), &mut leash, seconds);
            step.set(entity, &leash)?;
        } else {
            let input = step.input::<DriveInput>(entity).unwrap_or_default();
            physics.drive(chassis, input.pedals.into(), seconds);
        }
        if let Err(error) = step.set_pose(entity, chassis.pose()) {
            (*chassis, outcome) = (before, outcome.and(Err(error)));
        }
        Ok(())
    });
    own.and(walked).and(driven).and(outcome)
}

impl From<Pedals> for VehicleInput {
    fn from(Pedals { throttle, steering, handbrake }: Pedals) -> Self {
        Self { steering, throttle, handbrake }
    }
}
