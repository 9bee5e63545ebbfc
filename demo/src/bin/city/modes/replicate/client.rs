use netcore::city::{CityClient, CityClientConfig, CityClientEvent, VehicleStateFlags};
use netcore::replication::{Axis, Pose, Registry};
use netcore::time::TickTime;
use netcore::{Network, NetworkService, Tick};
use netcore_city::{Frame, Kind, Light, Row};

use super::{BRAKING, Deeds};
use crate::Result;
use crate::modes::{ClientMode, Clients, MAX_ENTITIES, Role};

pub(crate) struct ReplicateClient {
    pub(crate) city: CityClient,
    pub(crate) seen: Deeds,
}

impl ReplicateClient {
    pub(crate) fn install(service: &mut NetworkService<Clients>, role: Role) -> Result<Self> {
        let mut config = CityClientConfig::default();
        (config.display.buffer, config.display.max_entities) = (role.buffer(), 2 * MAX_ENTITIES);
        let city = CityClient::new(&Registry::new(), config)?;
        role.add_module(service, city.module(|game: &mut Clients| &mut game.replicate.city))?;
        Ok(Self { city, seen: Deeds::default() })
    }
}

impl ClientMode for ReplicateClient {
    fn display_time(&mut self, network: &Network) -> Option<TickTime> {
        self.city.steer(network)
    }

    fn is_complete(&self) -> bool {
        self.city.is_complete()
    }

    fn draw(&mut self, tick: Tick, frame: &mut Frame) {
        self.city.show(tick.into());
        for event in self.city.events() {
            self.seen.note(event);
            if let CityClientEvent::Light(light) = event
                && let Some(shown) = frame.lights.get_mut(light.id.0 as usize)
            {
                *shown = Light::from_byte(light.state).unwrap_or_default();
            }
        }
        let vehicles = self.city.vehicles().map(|vehicle| {
            let braking = vehicle.flags.contains(VehicleStateFlags::BRAKING);
            row(vehicle.id.0, Kind::Vehicle, vehicle.model, braking, vehicle.pose)
        });
        let pedestrians = self.city.pedestrians().map(|walker| {
            let braking = walker.state.action_flags & BRAKING != 0;
            row(walker.id.0, Kind::Pedestrian, walker.skin, braking, walker.pose)
        });
        frame.rows.clear();
        frame.rows.extend(vehicles.chain(pedestrians));
        // Each kind is in order already, and a stable sort only merges the two.
        frame.rows.sort_by_key(|row| row.id);
        // An entity that changes its kind is replaced, and the despawn may be the later to arrive.
        frame.rows.dedup_by_key(|row| row.id);
    }
}

fn row(id: u32, kind: Kind, model: u16, braking: bool, pose: Pose) -> Row {
    let (position, yaw_degrees) =
        (pose.position, pose.rotation.to_yaw_degrees(Axis::Y).rem_euclid(360.0));
    Row { id, kind, model: model as u8, braking, position, yaw_degrees, speed_m_s: 0.0 }
}
