//! Two clients send a city's server any requests, cull points, controls and claims.

#![no_main]

use std::time::Duration;

use netcore::city::*;
use netcore::connection::Encryption;
use netcore::replication::{EntityId, Pose, Registry};
use netcore::transport::MemoryNetwork;
use netcore::{ClientConfig, Instant, NetworkService, Protocol, Seed, ServerConfig, wire};
use netcore_fuzz::peer::steps;

/// The drivers of odd vehicles are their authority.
struct Law;

impl Physics for Law {}

impl Rules for Law {
    fn authority(&mut self, _: &Player, vehicle: VehicleId) -> DrivingAuthority {
        match vehicle.0 % 2 {
            0 => DrivingAuthority::Server,
            _ => DrivingAuthority::Driver { max_speed_m_s: 40.0 },
        }
    }
}

struct Session {
    now: Instant,
    service: NetworkService<CityServer>,
    city: CityServer,
    clients: [(NetworkService<CityClient>, CityClient); 2],
}

impl Session {
    fn new() -> Self {
        let (network, mut config) = (MemoryNetwork::new(), ServerConfig::default());
        config.connection.encryption = Encryption::Off;
        let city = CityServer::new(&Registry::new(), Default::default()).unwrap();
        let mut service = NetworkService::new(Protocol::new(), Seed::insecure(0));
        service.add_module(city.module(|city| city)).unwrap();
        service.start_server(network.server(), config).unwrap();
        let clients = [1, 2].map(|seed| {
            let mut config = ClientConfig::default();
            config.connection.encryption = Encryption::Off;
            let mut city = CityClient::new(&Registry::new(), Default::default()).unwrap();
            let mut service = NetworkService::new(Protocol::new(), Seed::insecure(seed));
            service.add_module(city.module(|city| city)).unwrap();
            service.start_client(network.client(), config).unwrap();
            city.ready(&mut service).unwrap();
            (service, city)
        });
        let mut session = Self { now: Instant::ZERO, service, city, clients };
        (0..12).for_each(|_| session.tick());
        session
    }

    fn tick(&mut self) {
        let Self { now, service, city, clients } = self;
        *now += Duration::from_millis(50);
        for (service, city) in clients {
            service.receive(*now);
            while service.poll(city).is_some() {}
            city.update(service, &mut Law).unwrap();
            service.flush(*now);
        }
        service.receive(*now);
        while service.poll(city).is_some() {}
        while service.next_tick().is_some() {
            let traffic =
                [0, 1].map(|id| VehicleSnapshot { id: VehicleId(id), ..Default::default() });
            city.set_traffic(&traffic, |_| 0).unwrap();
            city.step(service, &mut Law).unwrap();
            city.send(service);
        }
        service.flush(*now);
        check(city);
    }

    /// What fails, because the bytes are no message or the client cannot do it now, is left out.
    fn act(&mut self, choices: u8, data: &[u8]) -> Option<()> {
        let (service, city) = &mut self.clients[usize::from(choices & 1)];
        // Missing bytes are zeros, so that short inputs name what exists.
        let mut bytes = [0; 140];
        bytes.iter_mut().zip(data).for_each(|(byte, given)| *byte = *given);
        let floats = wire::decode::<[f32; 3]>(&bytes[..12]).ok();
        match choices >> 1 & 15 {
            0 => service.send_to_server(&PlayerReady).ok(),
            1 | 2 => {
                service.send_to_server(&wire::decode::<VehicleEnterRequest>(&bytes[..8]).ok()?).ok()
            }
            3 | 4 => {
                service.send_to_server(&wire::decode::<VehicleSeatRequest>(&bytes[..9]).ok()?).ok()
            }
            5 | 6 => {
                service.send_to_server(&wire::decode::<VehicleExitRequest>(&bytes[..8]).ok()?).ok()
            }
            7 | 8 => service.send_to_server(&wire::decode::<CullPoint>(&bytes).ok()?).ok(),
            9 | 10 => city.claim_vehicle_pose(Pose::with_yaw(floats?, 0.0)).ok(),
            11 => {
                let [throttle, steering, handbrake] = floats?;
                city.set_driving(Controls { throttle, steering, handbrake, horn: true }).ok()
            }
            12 => {
                let mut sight = Sight::default();
                sight.max_camera_distance_m = f32::INFINITY;
                self.city.set_sight(service.client_id()?, sight).ok()
            }
            13 => self.city.despawn_vehicle(VehicleId(bytes[0].into())).ok(),
            14 => self.city.despawn_player(service.client_id()?).ok(),
            _ => self.city.return_to_traffic(VehicleId(bytes[0].into())).ok(),
        }
    }
}

fn check(city: &CityServer) {
    let world = city.replication();
    assert_eq!(world.entity_count(), city.vehicle_count() + city.players().count());
    for player in city.players() {
        assert!(player.pose.is_finite());
        let vehicle: Option<EntityId> = player.occupancy.map(|place| {
            assert!(place.seat.0 < 4);
            assert_eq!(city.players().filter(|other| other.occupancy == Some(place)).count(), 1);
            city.vehicle_entity(place.vehicle).unwrap()
        });
        assert_eq!(world.parent(player.entity), vehicle);
        let controlled = player.driven_vehicle().and(vehicle).unwrap_or(player.entity);
        assert_eq!(city.prediction().controlled(player.client), Some(controlled));
    }
    for obstacle in city.obstacles() {
        let driver = city.players().find(|each| each.driven_vehicle() == Some(obstacle.vehicle));
        assert_eq!(obstacle.driver, driver.map(|player| player.id));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut session = Session::new();
    for (choices, data) in steps(input) {
        session.act(choices, data);
        (0..choices >> 6).for_each(|_| session.tick());
    }
    session.tick();
});
