use crate::character::vector::{UP, add, limit_angle, scale};
use crate::character::{EyeRay, WalkInput};
use crate::replication::{Motion, Prefab, PrefabId, Relevance, Replicated};
use crate::wire::Angle16;

/// A free camera. A player controls and predicts it, but it has no body, and nobody else has it.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 19, predicted)]
#[non_exhaustive]
pub struct Spectator {
    /// In metres, within 131 km of the origin.
    #[replicated(min = -131_072, max = 131_071, precision = 1.0 / 1024.0)]
    #[replicated(tolerance = 0.002, predictors_only)]
    pub position: [f32; 3],
    /// Which way it looks.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub yaw: Angle16,
    /// How far above the level.
    #[replicated(tolerance = 0.02, predictors_only)]
    pub pitch: Angle16,
}

impl Spectator {
    /// A prefab for such cameras, which only their owners see.
    pub fn prefab(id: PrefabId) -> Prefab {
        let mut prefab = Prefab::new(id, "spectator").with_motion(Motion::Full);
        prefab.relevance = Relevance::Private;
        prefab
    }

    /// One that begins with this view, such as a character's last.
    pub fn at(view: EyeRay) -> Self {
        Self { position: view.origin, yaw: view.yaw, pitch: view.pitch }
    }

    /// Flies for one step, through anything: forward is where it looks. Without input it stays.
    pub fn fly(&mut self, input: Option<&WalkInput>, speed_m_s: f32, seconds: f32) {
        let Some(&WalkInput { right, forward, camera_yaw, camera_pitch, .. }) = input else {
            return;
        };
        (self.yaw, self.pitch) = (camera_yaw, limit_angle(camera_pitch, -90.0, 90.0));
        let way = self.eye_ray().pose().rotation.rotate([right, 0.0, forward], UP);
        let factor = speed_m_s * seconds / right.hypot(forward).max(1.0);
        self.position = add(self.position, scale(way, factor));
    }

    /// What it sees. Its [`pose`](EyeRay::pose) is the one to set in the step.
    pub fn eye_ray(&self) -> EyeRay {
        EyeRay { origin: self.position, yaw: self.yaw, pitch: self.pitch }
    }
}
