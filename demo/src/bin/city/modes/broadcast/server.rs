use netcore::city::{CityBroadcaster, PedestrianId, VehicleId, VehicleSpawn};
use netcore::wire::PackedRotation;
use netcore::{Network, NetworkService};
use netcore_city::{Change, Frame, Kind, Row};

use crate::Result;
use crate::modes::rows::{Crowd, lights, pedestrian_spawn};
use crate::modes::{ServerMode, Servers};

#[derive(Default)]
pub(crate) struct BroadcastServer {
    city: CityBroadcaster,
    crowd: Crowd,
}

impl BroadcastServer {
    pub(crate) fn install(service: &mut NetworkService<Servers>) -> Result<Self> {
        let module = CityBroadcaster::module(|game: &mut Servers| &mut game.broadcast.city);
        service.add_module(module)?;
        Ok(Self::default())
    }

    fn spawn(&mut self, network: &mut Network, row: &Row) -> Result {
        match row.kind {
            Kind::Vehicle => {
                let (model, position) = (row.model.into(), row.position);
                let rotation = PackedRotation::from_yaw_degrees(row.yaw_degrees);
                let spawn = VehicleSpawn { id: VehicleId(row.id), model, position, rotation };
                self.city.traffic.spawn(network, spawn)?;
            }
            Kind::Pedestrian => self.city.pedestrians.spawn(network, pedestrian_spawn(row))?,
        }
        Ok(())
    }

    fn despawn(&mut self, network: &mut Network, row: &Row) -> Result {
        Ok(match row.kind {
            Kind::Vehicle => self.city.traffic.despawn(network, VehicleId(row.id)),
            Kind::Pedestrian => self.city.pedestrians.despawn(network, PedestrianId(row.id)),
        }?)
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
        self.crowd.fill(frame);
        let Crowd { vehicles, pedestrians } = &self.crowd;
        Ok(self.city.broadcast(network, vehicles, pedestrians, lights(frame))?)
    }
}
