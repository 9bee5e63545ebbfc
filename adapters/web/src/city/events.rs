//! The city's events, as the objects that `CityEvents` in `ts/city/events.ts` declares.

use netcore::city::{CityEvent, Occupancy, PlayerId};
use wasm_bindgen::JsValue;

use crate::js::{self, object};

pub(super) fn of_city(event: &CityEvent) -> Option<JsValue> {
    let seat = |player: PlayerId, Occupancy { vehicle, seat }| {
        object! { player: player.0, vehicle: vehicle.0, seat: seat.0 }
    };
    let (kind, detail) = match *event {
        CityEvent::Complete => ("complete", JsValue::UNDEFINED),
        CityEvent::VehicleSpawned { vehicle, model } => {
            ("vehicle-spawn", object! { id: vehicle.0, model: model })
        }
        CityEvent::VehicleDespawned(id) => ("vehicle-despawn", id.0.into()),
        CityEvent::HornStarted(id) => ("horn-start", id.0.into()),
        CityEvent::HornStopped(id) => ("horn-stop", id.0.into()),
        CityEvent::PedestrianSpawned { pedestrian, skin } => {
            ("pedestrian-spawn", object! { id: pedestrian.0, skin: skin })
        }
        CityEvent::PedestrianDespawned(id) => ("pedestrian-despawn", id.0.into()),
        CityEvent::PedestrianChanged(state) => ("pedestrian-change", state.id.0.into()),
        CityEvent::CustomAnimChanged(anim) => ("pedestrian-change", anim.id.0.into()),
        CityEvent::Ragdoll(hit) => (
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
        CityEvent::StoodUp(id) => ("stand-up", id.0.into()),
        CityEvent::Light(light) => ("light", object! { id: light.id.0, state: light.state }),
        CityEvent::LightRemoved(id) => ("light-remove", id.0.into()),
        CityEvent::PlayerSpawned(id) => ("player-spawn", id.0.into()),
        CityEvent::LocalPlayerSpawned(id) => ("local-player-spawn", id.0.into()),
        CityEvent::PlayerDespawned(id) => ("player-despawn", id.0.into()),
        CityEvent::Entered(player, place) => ("enter", seat(player, place)),
        CityEvent::Exited(player, place) => ("exit", seat(player, place)),
        CityEvent::EnterRefused(id, why) => {
            ("enter-refusal", object! { vehicle: id.0, reason: why.0 })
        }
        CityEvent::ExitRefused(id, why) => {
            ("exit-refusal", object! { vehicle: id.0, reason: why.0 })
        }
        _ => return None,
    };
    Some(object! { kind: kind, detail: detail })
}
