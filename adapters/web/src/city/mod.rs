//! A session's city: the local player's controls, and the frame.

mod events;
mod physics;
mod query;

use netcore::city::{Controls, CullPoint, Seat, VehicleId};
pub use physics::roll;
use physics::{Hooks, PagePhysics};
pub(crate) use query::Crowd;
use wasm_bindgen::prelude::*;

use crate::Session;
use crate::entities::{entity, pose_of};
use crate::js::{Fields, Result};

#[wasm_bindgen]
impl Session {
    /// Predicts the player with the page's physics, moves the display on, and returns the city's events.
    #[wasm_bindgen(js_name = updateCity)]
    pub fn update_city(&mut self, hooks: &Hooks) -> Result<Vec<JsValue>> {
        let city = self.game.city_mut()?;
        if let Err(error) =
            city.update(&mut self.service, &mut PagePhysics(hooks, &self.definitions))
        {
            hooks.report(JsError::from(error).into());
        }
        Ok(city.events().iter().filter_map(events::of_city).collect())
    }

    /// Asks for a player.
    pub fn ready(&mut self) -> Result<()> {
        Ok(self.game.city_mut()?.ready(&mut self.service)?)
    }

    /// Sets the controls on foot.
    #[wasm_bindgen(js_name = setWalking)]
    pub fn set_walking(&mut self, input: &Fields) -> Result<()> {
        Ok(self.game.city_mut()?.set_walking(&input.to_walk_input())?)
    }

    /// Sets the controls at the wheel.
    #[wasm_bindgen(js_name = setDriving)]
    pub fn set_driving(&mut self, controls: &Fields) -> Result<()> {
        Ok(self.game.city_mut()?.set_driving(Controls {
            throttle: controls.or_zero("throttle"),
            steering: controls.or_zero("steering"),
            handbrake: controls.is("handbrake").into(),
            horn: controls.is("horn"),
        })?)
    }

    /// Asks for a seat.
    #[wasm_bindgen(js_name = requestEnter)]
    pub fn request_enter(&mut self, vehicle: u32, seat: u8) -> Result<()> {
        Ok(self.game.city_mut()?.request_enter(
            &mut self.service,
            VehicleId(vehicle),
            Seat(seat),
        )?)
    }

    /// Asks to get out.
    #[wasm_bindgen(js_name = requestExit)]
    pub fn request_exit(&mut self) -> Result<()> {
        Ok(self.game.city_mut()?.request_exit(&mut self.service)?)
    }

    /// Sets the camera: a position, and then the view and the projection, column by column.
    #[wasm_bindgen(js_name = setCamera)]
    pub fn set_camera(&mut self, position: &[f32], matrices: &[f32]) -> Result<()> {
        let (position, ([a, b, c, d, e, f, g, h], [])) = (position, matrices.as_chunks()) else {
            return Err(JsError::new("a camera's view and projection have 16 numbers each"));
        };
        let (view, projection) = ([*a, *b, *c, *d], [*e, *f, *g, *h]);
        let camera = CullPoint { position: position.try_into()?, view, projection };
        Ok(self.game.city_mut()?.set_camera(camera)?)
    }

    /// Samples an entity's position in place of a camera.
    pub fn follow(&mut self, id: u64) -> Result<()> {
        self.game.city_mut()?.follow(entity(id)?);
        Ok(())
    }

    /// Whether the page's own physics says where its vehicle is.
    #[wasm_bindgen(js_name = hasVehicleAuthority)]
    pub fn has_vehicle_authority(&self) -> Result<bool> {
        Ok(self.game.city()?.has_vehicle_authority())
    }

    /// Says where that is.
    #[wasm_bindgen(js_name = claimVehiclePose)]
    pub fn claim_vehicle_pose(&mut self, parts: &[f32]) -> Result<()> {
        Ok(self.game.city_mut()?.claim_vehicle_pose(pose_of(parts)?)?)
    }
}
