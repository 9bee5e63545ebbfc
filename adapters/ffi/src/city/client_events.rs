use netcore::city::{CityClientEvent, Occupancy, PlayerId};

use super::client::with_city;
use super::mirror::Mirror;
use super::{NcPedestrianCustomAnim, NcPedestrianRagdoll, NcPedestrianState};
use crate::arguments::fill;
use crate::{NcService, NcStatus};

/// What an event of the city's client is about. Coming into sight counts as appearing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcCityClientEventKind {
    /// The client has all that there was in sight when it joined, or asked afresh.
    Complete,
    /// The vehicle `id`, of the model `number`, has appeared.
    VehicleSpawned,
    /// The vehicle `id` is gone.
    VehicleDespawned,
    /// Its horn has begun to sound.
    HornStarted,
    /// Its horn has fallen silent.
    HornStopped,
    /// The pedestrian `id`, with the skin `number`, has appeared.
    PedestrianSpawned,
    /// The pedestrian `id` is gone.
    PedestrianDespawned,
    /// It has a new `state`.
    PedestrianChanged,
    /// It has a new `custom_anim`.
    CustomAnimChanged,
    /// It is knocked down, as `ragdoll` says. Each impulse comes once.
    Ragdoll,
    /// It is on its feet again.
    StoodUp,
    /// The light `id` is new, or has changed, and shows `number`.
    Light,
    /// The light `id` is gone.
    LightRemoved,
    /// The player `id` has appeared.
    PlayerSpawned,
    /// That player is this client's own.
    LocalPlayerSpawned,
    /// The player `id` is gone.
    PlayerDespawned,
    /// The player `id` has taken the seat `number` in `vehicle`.
    Entered,
    /// The player `id` has left the seat `number` in `vehicle`.
    Exited,
    /// This client's player may not get into `vehicle`, for the refusal `number`.
    EnterRefused,
    /// It may not get out of `vehicle`, for the refusal `number`.
    ExitRefused,
}

/// Something that a city's display has reached. What its kind does not name is zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCityClientEvent {
    /// What it is about.
    pub kind: NcCityClientEventKind,
    /// A vehicle, a pedestrian, a light or a player.
    pub id: u32,
    /// The vehicle that a seat is in.
    pub vehicle: u32,
    /// A model, a skin, a light's state, a seat or a refusal.
    pub number: u32,
    /// What a pedestrian is doing.
    pub state: NcPedestrianState,
    /// Who is in charge of its animation.
    pub custom_anim: NcPedestrianCustomAnim,
    /// How it was hit.
    pub ragdoll: NcPedestrianRagdoll,
}

fn convert(event: &CityClientEvent) -> Option<NcCityClientEvent> {
    use NcCityClientEventKind as Kind;
    let (state, custom_anim, ragdoll) = Default::default();
    let numbered = |kind, id, number| NcCityClientEvent {
        kind,
        id,
        vehicle: 0,
        number,
        state,
        custom_anim,
        ragdoll,
    };
    let about = |kind, id| numbered(kind, id, 0);
    let at_vehicle = |kind, id, vehicle, number: u8| NcCityClientEvent {
        vehicle,
        ..numbered(kind, id, number.into())
    };
    let seated =
        |kind, PlayerId(id), place: Occupancy| at_vehicle(kind, id, place.vehicle.0, place.seat.0);
    Some(match *event {
        CityClientEvent::Complete => about(Kind::Complete, 0),
        CityClientEvent::VehicleSpawned { vehicle, model } => {
            numbered(Kind::VehicleSpawned, vehicle.0, model.into())
        }
        CityClientEvent::VehicleDespawned(id) => about(Kind::VehicleDespawned, id.0),
        CityClientEvent::HornStarted(id) => about(Kind::HornStarted, id.0),
        CityClientEvent::HornStopped(id) => about(Kind::HornStopped, id.0),
        CityClientEvent::PedestrianSpawned { pedestrian, skin } => {
            numbered(Kind::PedestrianSpawned, pedestrian.0, skin.into())
        }
        CityClientEvent::PedestrianDespawned(id) => about(Kind::PedestrianDespawned, id.0),
        CityClientEvent::PedestrianChanged(state) => {
            NcCityClientEvent { state: state.to_c(), ..about(Kind::PedestrianChanged, state.id.0) }
        }
        CityClientEvent::CustomAnimChanged(anim) => NcCityClientEvent {
            custom_anim: anim.to_c(),
            ..about(Kind::CustomAnimChanged, anim.id.0)
        },
        CityClientEvent::Ragdoll(hit) => {
            NcCityClientEvent { ragdoll: hit.to_c(), ..about(Kind::Ragdoll, hit.id.0) }
        }
        CityClientEvent::StoodUp(id) => about(Kind::StoodUp, id.0),
        CityClientEvent::Light(light) => numbered(Kind::Light, light.id.0, light.state.into()),
        CityClientEvent::LightRemoved(id) => about(Kind::LightRemoved, id.0),
        CityClientEvent::PlayerSpawned(id) => about(Kind::PlayerSpawned, id.0),
        CityClientEvent::LocalPlayerSpawned(id) => about(Kind::LocalPlayerSpawned, id.0),
        CityClientEvent::PlayerDespawned(id) => about(Kind::PlayerDespawned, id.0),
        CityClientEvent::Entered(player, place) => seated(Kind::Entered, player, place),
        CityClientEvent::Exited(player, place) => seated(Kind::Exited, player, place),
        CityClientEvent::EnterRefused(vehicle, reason) => {
            at_vehicle(Kind::EnterRefused, 0, vehicle.0, reason.0)
        }
        CityClientEvent::ExitRefused(vehicle, reason) => {
            at_vehicle(Kind::ExitRefused, 0, vehicle.0, reason.0)
        }
        _ => return None,
    })
}

/// Lists what the latest update passed, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_client_events(
    service: *mut NcService,
    out: *mut NcCityClientEvent,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.events().iter().filter_map(convert), out, capacity, count))
}
