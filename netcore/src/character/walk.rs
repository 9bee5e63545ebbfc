//! Camera-relative walking, turning, jumping and gravity.

use super::Character;
use super::vector::{limit_angle, turn_degrees};
use crate::replication::Replicated;
use crate::wire::Angle16;

/// A player's controls on foot.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(library_id = 3, input)]
pub struct WalkInput {
    /// To the camera's right, from -1 to 1.
    #[replicated(min = -1, max = 1, precision = 1.0 / 15.0)]
    pub right: f32,
    /// Away from the camera, from -1 to 1.
    #[replicated(min = -1, max = 1, precision = 1.0 / 15.0)]
    pub forward: f32,
    /// Which way the camera looks.
    pub camera_yaw: Angle16,
    /// How far above the level it looks.
    pub camera_pitch: Angle16,
    /// The jump button has just gone down.
    #[replicated(press)]
    pub jump: bool,
}

/// How a character walks. Both sides must use the same. Start from [`default`](Self::default).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// At full input, in any direction. Default: 5.
    pub speed_m_s: f32,
    /// On the ground, for starting and for stopping. Default: 50.
    pub acceleration_m_s2: f32,
    /// In the air. Default: 10.
    pub air_acceleration_m_s2: f32,
    /// Whether the body looks where the camera does, as in first person. If not, it turns to where
    /// it walks. Default: no.
    pub faces_camera: bool,
    /// How fast it turns to where it walks. Default: 720.
    pub turn_degrees_s: f32,
    /// Upwards, as it leaves the ground. Default: 5.
    pub jump_speed_m_s: f32,
    /// Downwards. Default: 15.
    pub gravity_m_s2: f32,
}

impl Default for Gait {
    fn default() -> Self {
        Self {
            speed_m_s: 5.0,
            acceleration_m_s2: 50.0,
            air_acceleration_m_s2: 10.0,
            faces_camera: false,
            turn_degrees_s: 720.0,
            jump_speed_m_s: 5.0,
            gravity_m_s2: 15.0,
        }
    }
}

/// Where the game's collision query leaves a character that tried to move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Its feet.
    pub position: [f32; 3],
    /// Whether ground stopped it from going down.
    pub is_grounded: bool,
}

impl Contact {
    /// The result of a move that leaves the feet here.
    pub const fn new(position: [f32; 3], is_grounded: bool) -> Self {
        Self { position, is_grounded }
    }

    /// The result of a move in a world that is only a level floor.
    pub fn on_floor(from: [f32; 3], motion: [f32; 3], floor_height_m: f32) -> Self {
        let [x, y, z] = std::array::from_fn(|axis| from[axis] + motion[axis]);
        Self { position: [x, y.max(floor_height_m), z], is_grounded: y <= floor_height_m }
    }
}

impl Character {
    /// Walks for one step. Without input it comes to rest, and still falls.
    ///
    /// `slide` is the game's collision query: it takes the feet and a motion, and moves them as far
    /// as walls and ground allow.
    pub fn walk(
        &mut self,
        input: Option<&WalkInput>,
        gait: &Gait,
        seconds: f32,
        slide: impl FnOnce([f32; 3], [f32; 3]) -> Contact,
    ) {
        let [east, north] = input.map_or([0.0; 2], WalkInput::direction);
        match input {
            Some(input) if gait.faces_camera => {
                self.view_pitch = limit_angle(input.camera_pitch, -90.0, 90.0);
                self.yaw = input.camera_yaw;
            }
            _ if [east, north] != [0.0; 2] => {
                self.turn_towards(east.atan2(north).to_degrees(), gait.turn_degrees_s * seconds);
            }
            _ => {}
        }

        let acceleration_m_s2 =
            if self.is_grounded { gait.acceleration_m_s2 } else { gait.air_acceleration_m_s2 };
        let [x, y, z] = &mut self.velocity;
        let lacking = [east * gait.speed_m_s - *x, north * gait.speed_m_s - *z];
        let [gain_x, gain_z] = limit(lacking, acceleration_m_s2 * seconds);
        (*x, *z) = (*x + gain_x, *z + gain_z);
        if self.is_grounded && input.is_some_and(|input| input.jump) {
            *y = gait.jump_speed_m_s;
        }
        *y -= gait.gravity_m_s2 * seconds;

        let contact = slide(self.position, self.velocity.map(|speed| speed * seconds));
        let rise_m = contact.position[1] - self.position[1];
        let hit_ceiling = rise_m < self.velocity[1] * seconds / 2.0 && self.velocity[1] > 0.5;
        if contact.is_grounded || hit_ceiling {
            self.velocity[1] = 0.0;
        }
        (self.position, self.is_grounded) = (contact.position, contact.is_grounded);
    }

    fn turn_towards(&mut self, goal_degrees: f32, most_degrees: f32) {
        let turn_degrees = turn_degrees(self.yaw.to_degrees(), goal_degrees);
        let turn_degrees = turn_degrees.min(most_degrees).max(-most_degrees);
        self.yaw = Angle16::from_degrees(self.yaw.to_degrees() + turn_degrees);
    }
}

impl WalkInput {
    /// East and north, with a length of at most 1, so that a diagonal is no faster.
    fn direction(&self) -> [f32; 2] {
        let (sine, cosine) = self.camera_yaw.to_radians().sin_cos();
        let Self { right, forward, .. } = *self;
        limit([right * cosine + forward * sine, forward * cosine - right * sine], 1.0)
    }
}

fn limit([x, z]: [f32; 2], most: f32) -> [f32; 2] {
    let length = (x * x + z * z).sqrt();
    if length > most { [x, z].map(|part| part * most / length) } else { [x, z] }
}
