//! Standing on a platform, leaving it and landing on another.

use super::platform::{heading, to_local, to_world};
use super::vector::{UP, add, add_angles, length, scale, subtract, subtract_angles};
use super::{Character, Contact, Gait, Platform, WalkInput};
use crate::prediction::Step;
use crate::replication::{EntityId, Pose, Replicated, ReplicationError};
use crate::wire::Angle16;

const MAX_ANCHOR_M: f32 = 511.0;
/// What rounding can put between a character and its anchor, near the origin.
const ROUNDING_M: f32 = 0.005;
/// A character that the game has moved further than this between two steps was teleported.
const MAX_PUSH_M: f32 = 1.0;

/// A character's tie to a [`Platform`]. It gets one when it first lands on one.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 7, predicted)]
#[non_exhaustive]
pub struct Footing {
    /// The platform that it stands on, or in the air the one that it last stood on.
    pub parent: Option<EntityId>,
    /// Its feet in that platform's space, within 511 m.
    #[replicated(min = -511, max = 511, precision = 1.0 / 1024.0, tolerance = 0.002)]
    pub anchor: [f32; 3],
    /// Its yaw, less that platform's.
    #[replicated(tolerance = 0.02)]
    pub local_yaw: Angle16,
    /// The anchor's, in metres a second. It lasts through the air, and adds to the character's own.
    #[replicated(min = -256, max = 255, precision = 1.0 / 256.0)]
    #[replicated(tolerance = 0.25, predictors_only)]
    pub parent_velocity: [f32; 3],
    /// All that platforms have turned it, which [`steer`](Self::steer) adds to the camera.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub carried_yaw: Angle16,
    /// Flips between 0 and 1 with the parent. So a display that reads a fraction knows that its
    /// anchor lies between two spaces, and means nothing.
    #[replicated(min = 0, max = 1, precision = 1)]
    parity: f32,
}

impl Footing {
    /// The input, with its camera turned as platforms have turned the character.
    #[must_use]
    pub fn steer(&self, input: &WalkInput) -> WalkInput {
        WalkInput { camera_yaw: add_angles(input.camera_yaw, self.carried_yaw), ..*input }
    }

    /// The character's position and yaw in its parent's space.
    pub fn local_pose(&self) -> Pose {
        Pose::with_yaw(self.anchor, self.local_yaw.to_degrees())
    }

    pub(super) fn is_between_parents(&self) -> bool {
        self.parity.fract() != 0.0
    }

    /// Moves the character as its platform has moved. Returns whether it stands on one.
    fn carry(&mut self, character: &mut Character, deck: Option<Platform>, seconds: f32) -> bool {
        let deck = deck.filter(|deck| self.follow_push(character, deck));
        let Some(deck) = deck.filter(|_| character.is_grounded) else {
            // Gravity works on this part, and nothing slows the rest until it lands.
            character.velocity[1] += std::mem::take(&mut self.parent_velocity[1]);
            return false;
        };
        // From the anchor, and not from the last position, whose rounding would add up.
        character.position = deck.to_world(self.anchor);
        character.yaw = add_angles(character.yaw, deck.turn());
        self.carried_yaw = add_angles(self.carried_yaw, deck.turn());
        self.parent_velocity = deck.velocity_at(self.anchor, seconds);
        true
    }

    /// Allows for the game's having moved the character since the last step. Returns whether it is
    /// still with the platform.
    fn follow_push(&mut self, character: &Character, deck: &Platform) -> bool {
        let (before, feet) = (deck.previous_pose(), character.position);
        let pushed_m = length(subtract(feet, to_world(before, self.anchor)));
        if pushed_m > MAX_PUSH_M {
            self.set_parent(None);
            self.parent_velocity = [0.0; 3];
        } else if pushed_m > ROUNDING_M + 4.0 * f32::EPSILON * length(feet) {
            self.anchor = to_local(before, feet);
        }
        self.parent.is_some()
    }

    /// Ties the character to where it has got to. `carried_to` is where its old parent put it.
    fn settle(
        &mut self,
        character: &mut Character,
        ground: Option<(EntityId, Platform)>,
        carried_to: Option<[f32; 3]>,
        seconds: f32,
    ) {
        let ground =
            ground.filter(|(_, deck)| length(deck.to_local(character.position)) < MAX_ANCHOR_M);
        let parent = ground.map(|(parent, _)| parent);
        let carried_to = carried_to.filter(|_| parent == self.parent);
        self.set_parent(parent);
        if let Some((_, deck)) = ground {
            let back = deck.pose().rotation.inverse();
            self.anchor = match carried_to {
                Some(from) => add(self.anchor, back.rotate(subtract(character.position, from), UP)),
                None => deck.to_local(character.position),
            };
            self.local_yaw = subtract_angles(character.yaw, heading(deck.pose()));
        }
        if character.is_grounded && carried_to.is_none() {
            let beneath =
                ground.map_or([0.0; 3], |(_, deck)| deck.velocity_at(self.anchor, seconds));
            let [east, _, north] = subtract(self.parent_velocity, beneath);
            character.velocity = add(character.velocity, [east, 0.0, north]);
            self.parent_velocity = beneath;
        }
    }

    fn set_parent(&mut self, parent: Option<EntityId>) {
        // Only a new anchor can be mistaken for the old parent's.
        if std::mem::replace(&mut self.parent, parent) != parent && parent.is_some() {
            self.parity = 1.0 - self.parity;
        }
    }
}

impl Character {
    /// As [`walk`](Self::walk), in a world with platforms, and returns the entity's new footing.
    ///
    /// `slide` also returns the platform that stopped the character from going down, if one did.
    /// The input is [steered](Footing::steer), so the camera turns with what the character rides.
    pub fn walk_on_platforms(
        &mut self,
        step: &mut Step<'_>,
        entity: EntityId,
        input: Option<&WalkInput>,
        gait: &Gait,
        slide: impl FnOnce(&mut Step<'_>, [f32; 3], [f32; 3]) -> (Contact, Option<EntityId>),
    ) -> Result<Footing, ReplicationError> {
        self.ride(step, entity, |step, character, footing, drift| {
            let (input, mut ground) = (input.map(|input| footing.steer(input)), None);
            character.walk(input.as_ref(), gait, step.seconds(), |from, motion| {
                let (contact, platform) = slide(step, from, add(motion, drift));
                ground = platform;
                contact
            });
            ground
        })
    }

    /// Runs one step of the game's own movement in a world with platforms, and returns the entity's
    /// new footing.
    ///
    /// `advance` gets the character where its platform has carried it, walls or not, and a motion to
    /// add to its own: what it kept from a platform that it has left. It returns the platform that
    /// the character then stands on.
    pub fn ride(
        &mut self,
        step: &mut Step<'_>,
        entity: EntityId,
        advance: impl FnOnce(&mut Step<'_>, &mut Self, &Footing, [f32; 3]) -> Option<EntityId>,
    ) -> Result<Footing, ReplicationError> {
        let (before, seconds) = (step.get::<Footing>(entity).unwrap_or_default(), step.seconds());
        let mut footing = before;
        let deck = footing.parent.and_then(|parent| step.get(parent));
        let carried_to = footing.carry(self, deck, seconds).then_some(self.position);
        let drift =
            scale(footing.parent_velocity, if carried_to.is_some() { 0.0 } else { seconds });

        let underfoot = advance(step, self, &footing, drift);
        let parent = if self.is_grounded { underfoot } else { footing.parent };
        let ground = parent.and_then(|parent| Some((parent, step.get(parent)?)));
        footing.settle(self, ground, carried_to, seconds);
        if footing != before {
            step.set(entity, &footing)?;
        }
        Ok(footing)
    }
}
