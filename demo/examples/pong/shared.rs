//! What both sides must agree on: the court, what travels, and how a paddle moves.

use netcore::prediction::Step;
use netcore::replication::{Pose, Prefab, PrefabId, Registry, Replicated, ReplicationError};
use netcore::{Message, Protocol, Wire};

use crate::Outcome;

/// From the middle of the court to a paddle, and to a wall.
pub(crate) const HALF_LENGTH_M: f32 = 16.0;
pub(crate) const HALF_WIDTH_M: f32 = 8.0;
pub(crate) const PADDLE_REACH_M: f32 = 2.0;
pub(crate) const MAX_CHAT_BYTES: usize = 60;
const PADDLE_SPEED_M_S: f32 = 14.0;

pub(crate) const PADDLE: PrefabId = PrefabId::new(1);
pub(crate) const BALL: PrefabId = PrefabId::new(2);

#[derive(Replicated, Wire, Clone, Copy, Debug)]
pub(crate) enum End {
    Left,
    Right,
}

/// Where the player wants the paddle.
#[derive(Replicated)]
#[replicated(id = 1, input)]
pub(crate) struct Aim(#[replicated(min = -8, max = 8, precision = 0.1)] pub f32);

#[derive(Replicated)]
#[replicated(id = 2, predicted)]
pub(crate) struct Paddle {
    pub end: End,
    // The other player draws the pose, and needs no more.
    #[replicated(min = -8, max = 8, precision = 0.001, predictors_only)]
    pub y: f32,
}

/// The points of each end.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 3)]
pub(crate) struct Score(pub [u32; 2]);

#[derive(Message)]
#[message(id = 1, to_server)]
pub(crate) struct Say<'a>(#[wire(max_len = MAX_CHAT_BYTES)] pub &'a str);

/// The server names the speaker, so that nobody can speak for another.
#[derive(Message)]
#[message(id = 2, to_client)]
pub(crate) struct Said<'a>(pub End, pub &'a str);

pub(crate) fn protocol() -> Outcome<Protocol> {
    let mut protocol = Protocol::new();
    protocol.add::<Say>()?.add::<Said>()?;
    Ok(protocol)
}

pub(crate) fn registry() -> Outcome<Registry> {
    let mut registry = Registry::new();
    registry.add::<Aim>()?.add::<Paddle>()?.add::<Score>()?;
    registry.add_prefab(Prefab::new(PADDLE, "paddle"))?.add_prefab(Prefab::new(BALL, "ball"))?;
    Ok(registry)
}

/// The server runs this for both paddles, and a client runs it ahead for its own.
pub(crate) fn move_paddles(step: &mut Step<'_>) -> Result<(), ReplicationError> {
    step.each(|step, entity, paddle: &mut Paddle| {
        if let Some(Aim(y)) = step.input(entity) {
            let stride_m = PADDLE_SPEED_M_S * step.seconds();
            paddle.y += (y - paddle.y).clamp(-stride_m, stride_m);
        }
        let x = [-HALF_LENGTH_M, HALF_LENGTH_M][paddle.end as usize];
        step.set_pose(entity, Pose::at([x, paddle.y, 0.0]))
    })
}
