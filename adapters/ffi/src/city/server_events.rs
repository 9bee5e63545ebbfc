use netcore::city::{CityServerEvent, Occupancy, PlayerId};

use super::server::with_city;
use crate::arguments::fill;
use crate::{NcService, NcStatus};

/// What an event of the city's server is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcCityServerEventKind {
    /// `client`, who is ready, has `player`, whose entity is `entity`.
    PlayerSpawned,
    /// The `player` of `client` is gone. It has left its seat before.
    PlayerDespawned,
    /// `player` has taken `seat` in `vehicle`.
    Entered,
    /// `player` has left `seat` in `vehicle`.
    Exited,
    /// A player has taken the wheel of `vehicle`. Stop moving it, and treat it as an obstacle.
    TakenFromTraffic,
    /// Its driver has gone, and `vehicle` stands until it is returned.
    Parked,
    /// `player`, who is the authority, has begun to claim more than the speed limit.
    Speeding,
}

/// Something that the server's engine should know of. What its kind does not name is zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcCityServerEvent {
    /// What it is about.
    pub kind: NcCityServerEventKind,
    /// A player.
    pub player: u32,
    /// A client.
    pub client: u64,
    /// An entity.
    pub entity: u64,
    /// A vehicle.
    pub vehicle: u32,
    /// A seat.
    pub seat: u8,
}

fn convert(event: &CityServerEvent) -> Option<NcCityServerEvent> {
    use NcCityServerEventKind as Kind;
    let about = |kind, PlayerId(player)| NcCityServerEvent {
        kind,
        player,
        client: 0,
        entity: 0,
        vehicle: 0,
        seat: 0,
    };
    let seated = |kind, player, place: Occupancy| NcCityServerEvent {
        vehicle: place.vehicle.0,
        seat: place.seat.0,
        ..about(kind, player)
    };
    let of_vehicle = |kind, vehicle| NcCityServerEvent { vehicle, ..about(kind, PlayerId(0)) };
    Some(match *event {
        CityServerEvent::PlayerSpawned { client, player, entity } => NcCityServerEvent {
            client: client.get(),
            entity: entity.to_bits(),
            ..about(Kind::PlayerSpawned, player)
        },
        CityServerEvent::PlayerDespawned { client, player } => {
            NcCityServerEvent { client: client.get(), ..about(Kind::PlayerDespawned, player) }
        }
        CityServerEvent::Entered(player, place) => seated(Kind::Entered, player, place),
        CityServerEvent::Exited(player, place) => seated(Kind::Exited, player, place),
        CityServerEvent::TakenFromTraffic(vehicle) => of_vehicle(Kind::TakenFromTraffic, vehicle.0),
        CityServerEvent::Parked(vehicle) => of_vehicle(Kind::Parked, vehicle.0),
        CityServerEvent::Speeding(player) => about(Kind::Speeding, player),
        _ => return None,
    })
}

/// Lists what happened in the latest step, and between that and the one before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_city_server_events(
    service: *mut NcService,
    out: *mut NcCityServerEvent,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with_city(service, |city| fill(city.events().iter().filter_map(convert), out, capacity, count))
}
