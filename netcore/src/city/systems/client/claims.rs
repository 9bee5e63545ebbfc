//! A driver who is the authority: turns the poses of the engine's frames into a claim for each tick.

use super::CityClient;
use crate::city::systems::geometry::{along, are_within, difference};
use crate::city::systems::schema::{Claim, Leash};
use crate::city::{Chassis, CityError};
use crate::replication::{Axis, EntityId, Pose};
use crate::service::Network;
use crate::time::TickTime;
use crate::wire::Angle16;

/// The time in which two thirds of the head start fades. It must be longer than the gap between the
/// display and the prediction, or others would see the vehicle go backwards.
const HEAD_START_FADE_S: f32 = 0.75;

/// What the engine says of one vehicle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claims {
    vehicle: EntityId,
    /// How many of the server's teleports the engine has followed.
    teleports: u8,
    pose: Pose,
    /// The position in the frame before.
    before: Option<[f32; 3]>,
    /// The engine takes a moving vehicle over where it is shown, and the server's is further on.
    head_start: [f32; 3],
}

/// Driving as the authority.
impl CityClient {
    /// Whether the server has made this client the [authority](crate::city::DrivingAuthority::Driver)
    /// of the vehicle that it drives.
    pub fn has_vehicle_authority(&self) -> bool {
        self.leash().is_some()
    }

    /// Says where the engine's physics has that vehicle. Call it each frame, before the update.
    ///
    /// Start the physics from the vehicle's shown pose and velocity, and obey its
    /// [`correction`](Self::correction): after the server has teleported it, no other place counts.
    pub fn claim_vehicle_pose(&mut self, pose: Pose) -> Result<(), CityError> {
        let (vehicle, leash) =
            self.leash().ok_or(CityError::Invalid("this client is the authority of no vehicle"))?;
        if !pose.is_finite() {
            return Err(CityError::Invalid("a pose must be finite"));
        }
        let first = Claims { vehicle, teleports: 0, pose, before: None, head_start: [0.0; 3] };
        let known = self.claims.filter(|claims| claims.vehicle == vehicle).unwrap_or(first);
        let has_followed = |shown: Pose| {
            are_within(shown.position, pose.position, self.config.correction.teleport_m)
        };
        self.claims = Some(
            if known.teleports != leash.teleports && self.pose(vehicle).is_some_and(has_followed) {
                Claims { teleports: leash.teleports, ..first }
            } else {
                Claims { pose, ..known }
            },
        );
        Ok(())
    }

    /// Whether the server has teleported the vehicle, and the engine is yet to follow.
    pub(super) fn owes_teleport(&self, leash: Leash) -> bool {
        self.claims.map_or(0, |claims| claims.teleports) != leash.teleports
    }

    /// Sets the input for the tick that begins next.
    pub(super) fn set_claim(&mut self, network: &Network) {
        let frame_s = (network.now() - std::mem::replace(&mut self.predicted_at, network.now()))
            .as_secs_f32();
        if self.claims.is_none() {
            return;
        }
        let claim = self.next_claim(network, frame_s);
        // A claim about one vehicle must not move the next.
        self.claims.take_if(|_| claim.is_none());
        // It fails only for poses so far apart that their velocity overflows.
        self.own.set_input(&claim.unwrap_or_default()).ok();
    }

    fn next_claim(&mut self, network: &Network, frame_s: f32) -> Option<Claim> {
        let (vehicle, _) = self.leash()?;
        let claims = self.claims.as_mut().filter(|claims| claims.vehicle == vehicle)?;
        let (chassis, time) = (self.own.get::<Chassis>(vehicle)?, self.own.time()?);
        let (position, tick_s) = (claims.pose.position, 1.0 / network.tick_rate()?.hertz() as f32);
        // Frames do not fall on ticks, and others would see that as judder.
        let late_s = frame_s - TickTime::from(time.tick() + 1).since(time) as f32 * tick_s;
        let position = match claims.before.replace(position) {
            Some(before) => {
                let fade = (-frame_s / HEAD_START_FADE_S).exp();
                claims.head_start = claims.head_start.map(|metres| metres * fade);
                let frames = if frame_s > 0.0 { late_s.max(0.0) % tick_s / frame_s } else { 0.0 };
                along(along(position, difference(before, position), frames), claims.head_start, 1.0)
            }
            None => {
                let predicted = along(chassis.position, chassis.velocity, tick_s);
                claims.head_start =
                    difference(along(predicted, chassis.velocity, late_s), position);
                predicted
            }
        };
        let yaw = Angle16::from_degrees(claims.pose.rotation.to_yaw_degrees(Axis::Y));
        Some(Claim { is_made: true, teleports: claims.teleports, position, yaw })
    }

    fn leash(&self) -> Option<(EntityId, Leash)> {
        let vehicle = self.own.controlled()?;
        Some((vehicle, self.own.get(vehicle)?))
    }
}
