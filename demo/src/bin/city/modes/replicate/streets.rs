//! The built-in city's physics and rules: open, rolling ground.

use netcore::ClientId;
use netcore::character::Contact;
use netcore::city::{Chassis, PLAYER, Physics, Rules, VehicleInput};
use netcore::replication::{EntityId, Pose, ReplicationServer};
use netcore_city::ground_height_m;

/// So that someone who walks downhill stays on the ground.
const STEP_DOWN_M: f32 = 0.05;

pub(super) struct Streets {
    /// A recording cannot give way to a player.
    pub(super) admits_players: bool,
}

impl Physics for Streets {
    fn slide(&mut self, _: EntityId, from: [f32; 3], motion: [f32; 3]) -> Contact {
        let ground_m = ground_height_m(from[0] + motion[0], from[2] + motion[2]);
        let down_m = if motion[1] <= 0.0 { STEP_DOWN_M } else { 0.0 };
        let lowered = Contact::on_floor(from, [motion[0], motion[1] - down_m, motion[2]], ground_m);
        if lowered.is_grounded { lowered } else { Contact::on_floor(from, motion, ground_m) }
    }

    fn drive(&mut self, chassis: &mut Chassis, input: VehicleInput, seconds: f32) {
        chassis.roll(input, seconds);
        chassis.position[1] = ground_height_m(chassis.position[0], chassis.position[2]);
    }
}

impl Rules for Streets {
    fn spawn_player(
        &mut self,
        world: &mut ReplicationServer,
        _: ClientId,
        _: &mut Pose,
    ) -> Option<EntityId> {
        self.admits_players.then(|| world.spawn(PLAYER).ok())?
    }
}
