//! The city's events, as the objects that `CityEvents` in `ts/city/events.ts` declares.

use netcore::city::{CityClientEvent, Occupancy, PlayerId};
use wasm_bindgen::JsValue;

use crate::js::{self, object};

pub(super) fn of_city(event: &CityClientEvent) -> Option<JsValue> {
    let seat = |player: PlayerId, Occupancy { vehicle, seat }| {
        object! { player: player.0, vehicle: vehicle.0, seat: seat.0 }
    };
    let (kind, detail) = match *event {
        CityClientEvent::Complete => ("complete", JsValue::UNDEFINED),
        CityClientEvent::VehicleSpawned { vehicle, model } => {
            ("vehicle-spawn", object! { id: vehicle.0, model: model })
        }
        CityClientEvent::VehicleDespawned(id) => ("vehicle-despawn", id.0.into()),
        CityClientEvent::HornStarted(id) => ("horn-start", id.0.into()),
        CityClientEvent::HornStopped(id) => ("horn-stop", id.0.into()),
        CityClientEvent::PedestrianSpawned { pedestrian, skin } => {
            ("pedestrian-spawn", object! { id: pedestrian.0, skin: skin })
        }
        CityClientEvent::PedestrianDespawned(id) => ("pedestrian-despawn", id.0.into()),
        CityClientEvent::PedestrianChanged(state) => ("pedestrian-change", state.id.0.into()),
        CityClientEvent::CustomAnimChanged(anim) => ("pedestrian-change", anim.id.0.into()),
        CityClientEvent::Ragdoll(hit) => (
            "ragdoll",
            object! {
                id: hit.id.0,
                position: js::array(&hit.position),
                rotation: js::array(&hit.rotation.to_array()),
                forceDirection: js::array(&hit.force_direction),
                forceMultiplier: hit.force_multiplier,
                damageType: hit.damage_type,
            },
        ),
        CityClientEvent::StoodUp(id) => ("stand-up", id.0.into()),
        CityClientEvent::Light(light) => ("light", object! { id: light.id.0, state: light.state }),
        CityClientEvent::LightRemoved(id) => ("light-remove", id.0.into()),
        CityClientEvent::PlayerSpawned(id) => ("player-spawn", id.0.into()),
        CityClientEvent::LocalPlayerSpawned(id) => ("local-player-spawn", id.0.into()),
        CityClientEvent::PlayerDespawned(id) => ("player-despawn", id.0.into()),
        CityClientEvent::Entered(player, place) => ("enter", seat(player, place)),
        CityClientEvent::Exited(player, place) => ("exit", seat(player, place)),
        CityClientEvent::EnterRefused(id, why) => {
            ("enter-refusal", object! { vehicle: id.0, reason: why.0 })
        }
        CityClientEvent::ExitRefused(id, why) => {
            ("exit-refusal", object! { vehicle: id.0, reason: why.0 })
        }
        _ => return None,
    };
    Some(object! { kind: kind, detail: detail })
}
