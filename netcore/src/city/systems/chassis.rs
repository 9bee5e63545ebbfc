use super::geometry::{along, heading};
use crate::city::{VehicleId, VehicleInput};
use crate::replication::{Pose, Replicated};
use crate::wire::Angle16;

const ACCELERATION_M_S2: f32 = 7.0;
const BRAKING_M_S2: f32 = 14.0;
const ROLLING_M_S2: f32 = 1.0;
const TOP_SPEED_M_S: f32 = 35.0;
const TOP_REVERSE_SPEED_M_S: f32 = 8.0;
const TIGHTEST_RADIUS_M: f32 = 5.0;
const GRIP_M_S2: f32 = 12.0;

/// The state of a vehicle that a player drives. The driver's client predicts it.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 28, predicted)]
pub struct Chassis {
    /// Which vehicle. A step leaves it as it is.
    #[replicated(predictors_only)]
    pub vehicle: VehicleId,
    /// The game's number for its model. A step leaves it as it is.
    #[replicated(predictors_only)]
    pub model: u16,
    /// In metres, within 131 km of the origin.
    #[replicated(min = -131_072, max = 131_071, precision = 1.0 / 1024.0)]
    #[replicated(tolerance = 0.005, predictors_only)]
    pub position: [f32; 3],
    /// In metres a second.
    #[replicated(min = -256, max = 255, precision = 1.0 / 512.0)]
    #[replicated(tolerance = 0.01, predictors_only)]
    pub velocity: [f32; 3],
    /// Its heading.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub yaw: Angle16,
    /// Clockwise, in degrees a second.
    #[replicated(min = -2048, max = 2047, precision = 1.0 / 64.0)]
    #[replicated(tolerance = 0.05, predictors_only)]
    pub yaw_rate_degrees_s: f32,
}

impl Chassis {
    /// Its position and its yaw.
    pub fn pose(&self) -> Pose {
        Pose::with_yaw(self.position, self.yaw.to_degrees())
    }

    /// Its speed along its heading, which is negative in reverse.
    pub fn forward_speed_m_s(&self) -> f32 {
        let [east, _, north] = heading(self.yaw.to_degrees());
        self.velocity[0] * east + self.velocity[2] * north
    }

    /// Whether this input slows it down.
    pub fn is_braking(&self, input: VehicleInput) -> bool {
        input.handbrake || f32::from(input.throttle.signum()) * self.forward_speed_m_s() < -0.1
    }

    /// Drives for one step as a simple car on level ground, which neither skids nor collides.
    pub fn roll(&mut self, input: VehicleInput, seconds: f32) {
        let [throttle, steering] =
            [input.throttle, input.steering].map(|axis| (f32::from(axis) / 127.0).max(-1.0));
        let speed_m_s = self.forward_speed_m_s();
        let (goal_m_s, rate_m_s2) = match throttle {
            _ if input.handbrake => (0.0, BRAKING_M_S2),
            _ if self.is_braking(input) => (0.0, BRAKING_M_S2 * throttle.abs()),
            0.0 => (0.0, ROLLING_M_S2),
            _ if throttle > 0.0 => (TOP_SPEED_M_S * throttle, ACCELERATION_M_S2),
            _ => (TOP_REVERSE_SPEED_M_S * throttle, ACCELERATION_M_S2),
        };
        let most_m_s = rate_m_s2 * seconds;
        let speed_m_s = speed_m_s + (goal_m_s - speed_m_s).min(most_m_s).max(-most_m_s);

        let radius_m = TIGHTEST_RADIUS_M.max(speed_m_s * speed_m_s / GRIP_M_S2);
        self.yaw_rate_degrees_s = (steering * speed_m_s / radius_m).to_degrees();
        self.yaw = Angle16::from_degrees(self.yaw.to_degrees() + self.yaw_rate_degrees_s * seconds);
        self.velocity = heading(self.yaw.to_degrees()).map(|part| part * speed_m_s);
        self.position = along(self.position, self.velocity, seconds);
    }
}
