//! The step that the server and the predicting clients both run.

use super::Chassis;
use super::schema::{Claim, DriveInput, Driver, Leash, Pedals};
use crate::character::{Character, Contact, Gait, WalkInput};
use crate::city::VehicleInput;
use crate::prediction::Step;
use crate::replication::{EntityId, Pose, Replicated, ReplicationError};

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
    ///
    /// One whose driver has gone is driven with the handbrake pulled, until it stands.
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
    let walked = advance(step, Character::pose, |step, entity, character| {
        let (input, gait) = (step.input::<WalkInput>(entity), physics.gait(entity));
        character.walk(input.as_ref(), &gait, seconds, |from, motion| {
            physics.slide(entity, from, motion)
        });
        Ok(())
    });
    let driven = advance(step, Chassis::pose, |step, entity, chassis| {
        if let Some(mut leash) = step.get::<Leash>(entity) {
            leash.pull(chassis, step.input::<Claim>(entity), seconds);
            return step.set(entity, &leash);
        }
        let input = step.input::<DriveInput>(entity).unwrap_or_default();
        // Only the server steps a vehicle that its driver has left.
        let is_left = step.server().is_some_and(|world| world.get::<Driver>(entity).is_none());
        let pedals = Pedals { handbrake: input.pedals.handbrake || is_left, ..input.pedals };
        physics.drive(chassis, pedals.into(), seconds);
        Ok(())
    });
    own.and(walked).and(driven)
}

/// Moves each entity that has a `T`. One for which that fails stays as it was, and the others go on.
fn advance<T: Replicated + Copy>(
    step: &mut Step<'_>,
    pose_of: impl Fn(&T) -> Pose,
    mut change: impl FnMut(&mut Step<'_>, EntityId, &mut T) -> Result<(), ReplicationError>,
) -> Result<(), ReplicationError> {
    let mut first_error = None;
    step.each_entity(T::ID, |step, entity| {
        let Some(before) = step.get::<T>(entity) else { return Ok(()) };
        let mut after = before;
        let moved = change(step, entity, &mut after)
            .and_then(|()| step.set_pose(entity, pose_of(&after)))
            .and_then(|()| step.set(entity, &after));
        if let Err(error) = moved {
            first_error.get_or_insert(error);
            step.set_pose(entity, pose_of(&before)).ok();
        }
        Ok(())
    })?;
    first_error.map_or(Ok(()), Err)
}

impl From<Pedals> for VehicleInput {
    fn from(Pedals { throttle, steering, handbrake }: Pedals) -> Self {
        Self { steering, throttle, handbrake }
    }
}
