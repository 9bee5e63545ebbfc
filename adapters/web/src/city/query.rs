//! What a page reads from its city: the shapes of `ts/city/shown.ts`.

use netcore::city::{Correction, PedestrianId, Player, ShownPedestrian, ShownVehicle, VehicleId};
use netcore::replication::{Axis, Pose};
use wasm_bindgen::prelude::*;

use crate::Session;
use crate::columns::Columns;
use crate::entities::{pose_object, pose_of};
use crate::js::{self, Result, object};

/// The rows behind the latest columns.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    vehicles: Vec<ShownVehicle>,
    pedestrians: Vec<ShownPedestrian>,
}

fn yaw(pose: &Pose) -> [f32; 1] {
    [pose.rotation.to_yaw_degrees(Axis::Y)]
}

#[wasm_bindgen]
impl Session {
    /// Hands every vehicle to `sink`, and returns their number.
    pub fn vehicles(&mut self, sink: &Columns) -> Result<usize> {
        let rows = &mut self.crowd.vehicles;
        rows.clear();
        rows.extend(self.game.city()?.vehicles());
        let mut table = self.scratch.table(rows, sink);
        table.integers("ids", |vehicle| vehicle.id.0);
        table.integers("models", |vehicle| vehicle.model.into());
        table.integers("flags", |vehicle| vehicle.flags.to_bits().into());
        table.floats("positions", |vehicle| vehicle.pose.position);
        table.floats("yawsDegrees", |vehicle| yaw(&vehicle.pose));
        table.floats("velocities", |vehicle| vehicle.velocity);
        table.floats("throttles", |vehicle| [vehicle.throttle.into()]);
        table.floats("steerings", |vehicle| [vehicle.steering.into()]);
        Ok(rows.len())
    }

    /// Hands every pedestrian to `sink`, and returns their number.
    pub fn pedestrians(&mut self, sink: &Columns) -> Result<usize> {
        let rows = &mut self.crowd.pedestrians;
        rows.clear();
        rows.extend(self.game.city()?.pedestrians());
        let mut table = self.scratch.table(rows, sink);
        table.integers("ids", |pedestrian| pedestrian.id.0);
        table.integers("skins", |pedestrian| pedestrian.skin.into());
        table.integers("areDown", |pedestrian| pedestrian.fall.is_some().into());
        table.floats("positions", |pedestrian| pedestrian.pose.position);
        table.floats("yawsDegrees", |pedestrian| yaw(&pedestrian.pose));
        Ok(rows.len())
    }

    /// One vehicle, or `undefined`.
    pub fn vehicle(&self, id: u32) -> Result<JsValue> {
        let found = self.game.city()?.vehicle(VehicleId(id)).map(|vehicle| {
            object! {
                id: id,
                entityId: vehicle.entity.to_bits(),
                model: vehicle.model,
                pose: pose_object(vehicle.pose, Axis::Y),
                velocity: js::array(&vehicle.velocity),
                throttle: vehicle.throttle,
                steering: vehicle.steering,
                handbrake: vehicle.handbrake,
                flags: vehicle.flags.to_bits(),
                driver: vehicle.driver.map(|player| player.0),
            }
        });
        Ok(found.into())
    }

    /// One pedestrian, or `undefined`.
    pub fn pedestrian(&self, id: u32) -> Result<JsValue> {
        let found = self.game.city()?.pedestrian(PedestrianId(id)).map(|pedestrian| {
            let ShownPedestrian { state, custom_anim, .. } = pedestrian;
            object! {
                id: id,
                entityId: pedestrian.entity.to_bits(),
                skin: pedestrian.skin,
                animationSpeed: pedestrian.animation_speed,
                pose: pose_object(pedestrian.pose, Axis::Y),
                action: state.action,
                actionFlags: state.action_flags,
                movement: state.movement,
                animation: state.animation,
                customAnimation: custom_anim.custom_animation,
                customAnimatorState: custom_anim.custom_animator_state,
                fall: pedestrian.fall.map(|fall| {
                    let rotation = js::array(&fall.rotation.to_array());
                    object! { rotation: rotation, damageType: fall.damage_type }
                }),
            }
        });
        Ok(found.into())
    }

    /// The players in sight.
    pub fn players(&self) -> Result<Vec<JsValue>> {
        Ok(self.game.city()?.players().map(player_object).collect())
    }

    /// This client's own player, or `undefined`.
    #[wasm_bindgen(js_name = localPlayer)]
    pub fn local_player(&self) -> Result<JsValue> {
        Ok(self.game.city()?.local_player().map(player_object).into())
    }

    /// What to do about a vehicle that the page's own physics has at this pose, or `undefined`.
    pub fn correction(&self, vehicle: u32, parts: &[f32]) -> Result<JsValue> {
        Ok(match self.game.city()?.correction(VehicleId(vehicle), pose_of(parts)?) {
            None | Some(Correction::None) => JsValue::UNDEFINED,
            Some(Correction::Soft { velocity, yaw_rate_degrees_s }) => object! {
                kind: "soft",
                velocity: js::array(&velocity),
                yawDegreesPerSecond: yaw_rate_degrees_s,
            },
            Some(Correction::Teleport(to)) => {
                object! { kind: "teleport", pose: pose_object(to, Axis::Y) }
            }
        })
    }
}

fn player_object(player: Player) -> JsValue {
    object! {
        id: player.id.0,
        entityId: player.entity.to_bits(),
        clientId: player.client.get(),
        pose: pose_object(player.pose, Axis::Y),
        vehicle: player.occupancy.map(|place| place.vehicle.0),
        seat: player.occupancy.map(|place| place.seat.0),
    }
}
