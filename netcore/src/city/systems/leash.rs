//! How a vehicle follows a driver who is its authority.

use super::Chassis;
use super::geometry::{difference, length_squared};
use super::schema::{Claim, Leash};

/// How long unused speed is kept. Claims bunch up when frames are slow, and when input is lost.
const SLACK_S: f32 = 0.25;
/// How a vehicle slows without claims, as before the first one arrives.
const COASTING_M_S2: f32 = 5.0;
/// Evens out the same bunching in the velocity.
const VELOCITY_RESPONSE_S: f32 = 0.1;
const HIGHEST_LIMIT_M_S: f32 = 1e6;

impl Leash {
    /// A limit that is not a positive number allows no movement.
    pub(super) fn new(max_speed_m_s: f32) -> Self {
        let max_speed_m_s =
            if max_speed_m_s > 0.0 { max_speed_m_s.min(HIGHEST_LIMIT_M_S) } else { 0.0 };
        Self { max_speed_m_s, slack_m: max_speed_m_s * SLACK_S, is_taut: false, teleports: 0 }
    }

    /// Moves the vehicle to where it is claimed to be, or as far towards that as the limit allows.
    pub(super) fn pull(&mut self, chassis: &mut Chassis, claim: Option<Claim>, seconds: f32) {
        let claim = claim.filter(|claim| claim.is_made && claim.teleports == self.teleports);
        let way = match claim {
            Some(claim) => difference(claim.position, chassis.position),
            None => coasting(chassis.velocity, seconds).map(|part| part * seconds),
        };
        let (way_m, most_m) =
            (length_squared(way).sqrt(), self.max_speed_m_s * seconds + self.slack_m);
        self.is_taut = claim.is_some() && way_m > most_m;
        self.slack_m = (most_m - way_m).min(self.max_speed_m_s * SLACK_S).max(0.0);

        let share = if way_m > most_m { most_m / way_m } else { 1.0 };
        let response = claim.map_or(1.0, |_| (seconds / VELOCITY_RESPONSE_S).min(1.0));
        for (axis, metres) in way.map(|metres| metres * share).into_iter().enumerate() {
            chassis.position[axis] += metres;
            chassis.velocity[axis] += (metres / seconds - chassis.velocity[axis]) * response;
        }
        chassis.yaw = claim.map_or(chassis.yaw, |claim| claim.yaw);
    }
}

/// It is level, since nothing here knows where the ground is.
fn coasting([east, _, north]: [f32; 3], seconds: f32) -> [f32; 3] {
    let share = (1.0 - COASTING_M_S2 * seconds / east.hypot(north)).max(0.0);
    [east * share, 0.0, north * share]
}
