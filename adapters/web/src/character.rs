//! The library's walking, so that a page predicts with the very code that its server runs.

use netcore::character::{Character, Contact, Gait, WalkInput};
use wasm_bindgen::prelude::*;

use crate::js::{self, Fields, object};

#[wasm_bindgen]
extern "C" {
    /// Holds the game's collision query.
    pub type Level;

    #[wasm_bindgen(method, catch)]
    fn slide(this: &Level, from: JsValue, motion: JsValue) -> Result<Fields, JsValue>;
}

impl Fields {
    pub(crate) fn to_walk_input(&self) -> WalkInput {
        WalkInput {
            right: self.or_zero("right"),
            forward: self.or_zero("forward"),
            camera_yaw: self.angle("cameraYaw"),
            camera_pitch: self.angle("cameraPitch"),
            jump: self.is("jump"),
        }
    }

    pub(crate) fn to_contact(&self) -> Contact {
        Contact::new(self.vector("position"), self.is("isGrounded"))
    }

    pub(crate) fn to_gait(&self) -> Gait {
        let mut gait = Gait::default();
        gait.faces_camera = self.is("facesCamera");
        for (name, setting) in [
            ("speedMetresPerSecond", &mut gait.speed_m_s),
            ("accelerationMetresPerSecondSquared", &mut gait.acceleration_m_s2),
            ("airAccelerationMetresPerSecondSquared", &mut gait.air_acceleration_m_s2),
            ("turnDegreesPerSecond", &mut gait.turn_degrees_s),
            ("jumpSpeedMetresPerSecond", &mut gait.jump_speed_m_s),
            ("gravityMetresPerSecondSquared", &mut gait.gravity_m_s2),
        ] {
            *setting = self.number(name).unwrap_or(*setting);
        }
        gait
    }
}

/// The character after one step of walking.
#[wasm_bindgen]
pub fn walk(
    state: &Fields,
    input: Option<Fields>,
    gait: &Fields,
    seconds: f32,
    level: &Level,
) -> Result<JsValue, JsValue> {
    let mut character = Character {
        position: state.vector("position"),
        velocity: state.vector("velocity"),
        yaw: state.angle("yaw"),
        view_pitch: state.angle("viewPitch"),
        is_grounded: state.is("isGrounded"),
    };
    let input = input.as_ref().map(Fields::to_walk_input);
    let mut outcome = Ok(());
    character.walk(input.as_ref(), &gait.to_gait(), seconds, |from, motion| {
        match level.slide(js::array(&from), js::array(&motion)) {
            Ok(end) => end.to_contact(),
            Err(thrown) => {
                outcome = Err(thrown);
                Contact::new(from, false)
            }
        }
    });
    outcome.map(|()| {
        object! {
            position: js::array(&character.position),
            velocity: js::array(&character.velocity),
            yaw: character.yaw.to_degrees(),
            viewPitch: character.view_pitch.to_degrees(),
            isGrounded: character.is_grounded,
        }
    })
}
