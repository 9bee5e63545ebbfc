//! The city's physics, as the page gives it.

use netcore::character::{Contact, Gait};
use netcore::city::{Chassis, Physics, VehicleId, VehicleInput};
use netcore::prediction::Step;
use netcore::replication::{EntityId, ReplicationError};
use wasm_bindgen::prelude::*;

use crate::Definitions;
use crate::js::{self, Fields, object};
use crate::step::{self, StepCall};

#[wasm_bindgen]
extern "C" {
    /// The `Hooks` of `ts/city/physics.ts`, none of which throws.
    pub type Hooks;

    #[wasm_bindgen(method, getter)]
    fn gait(this: &Hooks) -> Fields;
    #[wasm_bindgen(method)]
    fn slide(this: &Hooks, from: JsValue, motion: JsValue) -> Fields;
    #[wasm_bindgen(method)]
    fn drive(this: &Hooks, chassis: JsValue, input: JsValue, seconds: f32) -> Fields;
    #[wasm_bindgen(method)]
    fn step(
        this: &Hooks,
        moment: JsValue,
        answer: &mut dyn FnMut(StepCall, u64, u16, Vec<JsValue>) -> Result<JsValue, JsError>,
    );
    #[wasm_bindgen(method)]
    pub(super) fn report(this: &Hooks, error: JsValue);
}

pub(super) struct PagePhysics<'a>(pub(super) &'a Hooks, pub(super) &'a Definitions);

impl Physics for PagePhysics<'_> {
    fn gait(&mut self, _: EntityId) -> Gait {
        self.0.gait().to_gait()
    }

    fn slide(&mut self, _: EntityId, from: [f32; 3], motion: [f32; 3]) -> Contact {
        self.0.slide(js::array(&from), js::array(&motion)).to_contact()
    }

    fn drive(&mut self, chassis: &mut Chassis, input: VehicleInput, seconds: f32) {
        let VehicleInput { steering, throttle, handbrake } = input;
        let input = object! { steering: steering, throttle: throttle, handbrake: handbrake };
        let driven = self.0.drive(to_object(chassis), input, seconds);
        *chassis =
            Chassis { vehicle: chassis.vehicle, model: chassis.model, ..driven.to_chassis() };
    }

    fn step(&mut self, step: &mut Step<'_>) -> Result<(), ReplicationError> {
        self.0.step(step::describe(step), &mut |call, id, key, items| {
            step::answer(step, self.1, call, (id, key, &items))
        });
        Ok(())
    }
}

/// The chassis after one step of the library's simple car, with a `vehicle` and a `model` of 0.
#[wasm_bindgen]
pub fn roll(chassis: &Fields, input: &Fields, seconds: f32) -> JsValue {
    let [steering, throttle] = ["steering", "throttle"].map(|axis| input.or_zero(axis) as i8);
    let mut chassis = chassis.to_chassis();
    chassis.roll(VehicleInput { steering, throttle, handbrake: input.is("handbrake") }, seconds);
    to_object(&chassis)
}

impl Fields {
    fn to_chassis(&self) -> Chassis {
        Chassis {
            vehicle: VehicleId::default(),
            model: 0,
            position: self.vector("position"),
            velocity: self.vector("velocity"),
            yaw: self.angle("yawDegrees"),
            yaw_rate_degrees_s: self.or_zero("yawDegreesPerSecond"),
        }
    }
}

fn to_object(chassis: &Chassis) -> JsValue {
    object! {
        vehicle: chassis.vehicle.0,
        model: chassis.model,
        position: js::array(&chassis.position),
        velocity: js::array(&chassis.velocity),
        yawDegrees: chassis.yaw.to_degrees(),
        yawDegreesPerSecond: chassis.yaw_rate_degrees_s,
    }
}
