//! A third-person camera that stays out of walls.

use super::vector::{add, limit_angle, scale};
use super::{EyeRay, WalkInput};
use crate::replication::Replicated;
use crate::wire::Angle16;

/// A camera that circles a character. It is predicted, so the server knows what the player aims
/// along, and no other client is sent it.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 5, predicted)]
pub struct OrbitCamera {
    /// Which way it looks.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub yaw: Angle16,
    /// How far above the level it looks.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub pitch: Angle16,
    /// How far behind the pivot it is now, up to 255 m.
    #[replicated(min = 0, max = 255, precision = 1.0 / 1024.0)]
    #[replicated(tolerance = 0.02, predictors_only)]
    pub distance_m: f32,
}

/// How an [`OrbitCamera`] moves. Both sides must use the same. Start from [`default`](Self::default).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orbit {
    /// How far above the feet the point is that it looks at. Default: 1.5.
    pub pivot_height_m: f32,
    /// From the pivot, when nothing is in the way. Default: 4.
    pub distance_m: f32,
    /// How far it stays in front of what is in the way. Default: 0.2.
    pub clearance_m: f32,
    /// How fast it backs off once the way is clear. It comes in at once. Default: 6.
    pub return_speed_m_s: f32,
    /// How far down it may look. Default: -80.
    pub min_pitch_degrees: f32,
    /// How far up. Default: 60.
    pub max_pitch_degrees: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            pivot_height_m: 1.5,
            distance_m: 4.0,
            clearance_m: 0.2,
            return_speed_m_s: 6.0,
            min_pitch_degrees: -80.0,
            max_pitch_degrees: 60.0,
        }
    }
}

impl OrbitCamera {
    /// Follows a character's feet for one step. Without input it keeps its angles.
    ///
    /// `cast` is the game's ray or sphere cast: it takes a point, a direction of length 1 and a
    /// range, and returns the distance to the first thing in the way.
    pub fn follow(
        &mut self,
        feet: [f32; 3],
        input: Option<&WalkInput>,
        orbit: &Orbit,
        seconds: f32,
        cast: impl FnOnce([f32; 3], [f32; 3], f32) -> Option<f32>,
    ) {
        if let Some(input) = input {
            self.yaw = input.camera_yaw;
            self.pitch =
                limit_angle(input.camera_pitch, orbit.min_pitch_degrees, orbit.max_pitch_degrees);
        }
        let pivot = self.pivot(feet, orbit);
        let (back, range_m) =
            (scale(pivot.direction(), -1.0), orbit.distance_m + orbit.clearance_m);
        let free_m = cast(pivot.origin, back, range_m).unwrap_or(range_m).min(range_m);
        let wanted_m = self.distance_m + orbit.return_speed_m_s * seconds;
        self.distance_m = wanted_m.min(free_m - orbit.clearance_m).max(0.0);
    }

    /// What it sees. To draw, take the [`smoothed`](crate::prediction::PredictionClient::smoothed)
    /// camera and the feet as they are shown.
    pub fn eye_ray(&self, feet: [f32; 3], orbit: &Orbit) -> EyeRay {
        let pivot = self.pivot(feet, orbit);
        EyeRay { origin: pivot.point_at(-self.distance_m), ..pivot }
    }

    fn pivot(&self, feet: [f32; 3], orbit: &Orbit) -> EyeRay {
        let origin = add(feet, [0.0, orbit.pivot_height_m, 0.0]);
        EyeRay { origin, yaw: self.yaw, pitch: self.pitch }
    }
}
