use netcore::city::{
    CityBroadcaster, PedestrianId, PedestrianSpawn, PedestrianTransform, TrafficLightId,
    TrafficLightSnapshot, VehicleId, VehicleSnapshot, VehicleSpawn, VehicleStateFlags,
};
use netcore::wire::{Half3, PackedRotation, PackedYaw};
use netcore::{Network, NetworkService};
use netcore_city::{Change, Frame, Kind, Row};

use crate::Result;
use crate::modes::{ServerMode, Servers};

#[derive(Default)]
pub(crate) struct BroadcastServer {
    city: CityBroadcaster,
    vehicles: Vec<VehicleSnapshot>,
    pedestrians: Vec<PedestrianTransform>,
}

impl BroadcastServer {
    pub(crate) fn install(service: &mut NetworkService<Servers>) -> Result<Self> {
        let module = CityBroadcaster::module(|game: &mut Servers| &mut game.broadcast.city);
        service.add_module(module)?;
        Ok(Self::default())
    }

    fn spawn(&mut self, network: &mut Network, row: &Row) -> Result {
        let (model, position) = (row.model.into(), row.position);
        let rotation = PackedRotation::from_yaw_degrees(row.yaw_degrees);
        match row.kind {
            Kind::Vehicle => {
                let spawn = VehicleSpawn { id: VehicleId(row.id), model, position, rotation };
                self.city.traffic.spawn(network, spawn)?;
            }
            Kind::Pedestrian => {
                let (id, animation_speed) = (PedestrianId(row.id), 1.0);
                let spawn =
                    PedestrianSpawn { id, skin: model, animation_speed, position, rotation };
                self.city.pedestrians.spawn(network, spawn)?;
            }
        }
        Ok(())
    }

    fn despawn(&mut self, network: &mut Network, row: &Row) -> Result {
        Ok(match row.kind {
            Kind::Vehicle => self.city.traffic.despawn(network, VehicleId(row.id)),
            Kind::Pedestrian => self.city.pedestrians.despawn(network, PedestrianId(row.id)),
        }?)
    }

    fn add_pose(&mut self, row: &Row) {
        let &Row { id, position, yaw_degrees, speed_m_s, .. } = row;
        match row.kind {
            Kind::Vehicle => {
                let (east, north) = yaw_degrees.to_radians().sin_cos();
                self.vehicles.push(VehicleSnapshot {
                    id: VehicleId(id),
                    position,
                    velocity: Half3::new([east * speed_m_s, 0.0, north * speed_m_s]),
                    yaw: PackedYaw::from_degrees(yaw_degrees),
                    flags: VehicleStateFlags::NONE.with(VehicleStateFlags::BRAKING, row.braking),
                    ..VehicleSnapshot::default()
                });
            }
            Kind::Pedestrian => self.pedestrians.push(PedestrianTransform {
                id: PedestrianId(id),
                position,
                rotation: PackedRotation::from_yaw_degrees(yaw_degrees),
            }),
        }
    }
}

impl ServerMode for BroadcastServer {
    fn send(&mut self, network: &mut Network, previous: &Frame, frame: &Frame) -> Result {
        for change in frame.changes_since(previous) {
            match change {
                Change::Spawned(row) => self.spawn(network, row)?,
                Change::Despawned(row) => self.despawn(network, row)?,
                Change::Stayed { before, now } => {
                    if (before.kind, before.model) != (now.kind, now.model) {
                        self.despawn(network, before)?;
                        self.spawn(network, now)?;
                    }
                }
            }
        }
        self.vehicles.clear();
        self.pedestrians.clear();
        frame.rows.iter().for_each(|row| self.add_pose(row));
        let lights = frame.lights.iter().zip(0..).map(|(&light, id)| TrafficLightSnapshot {
            id: TrafficLightId(id),
            state: light as u8,
        });
        Ok(self.city.broadcast(network, &self.vehicles, &self.pedestrians, lights)?)
    }
}
