use std::collections::BTreeMap;

use netcore::city::{
    CityServer, CityServerConfig, PedestrianId, PedestrianState, Sight, VehicleId,
};
use netcore::replication::{Axis, Pose, Registry};
use netcore::{ClientId, Network, NetworkService};
use netcore_city::{Change, Frame, Kind, Meddling, Row};

use super::mischief::Mischief;
use super::streets::Streets;
use super::{BRAKING, Deeds};
use crate::Result;
use crate::modes::rows::{Crowd, lights, pedestrian_spawn};
use crate::modes::{ModeOptions, ServerMode, Servers};
use crate::reel::Reel;
use crate::view::{Camera, View};
use crate::workers::Workers;

const SPAWN_POINTS: usize = 256;
/// From a car in its lane to the far side of the pavement.
const KERB: Pose = Pose::with_yaw([6.0, 0.0, 0.0], -90.0);

pub(crate) struct ReplicateServer {
    pub(in crate::modes) city: CityServer,
    streets: Streets,
    crowd: Crowd,
    mischief: Mischief,
    /// For the clients that do not see everything.
    cameras: BTreeMap<ClientId, Camera>,
    workers: Workers,
}

impl ReplicateServer {
    pub(crate) fn install(
        service: &mut NetworkService<Servers>,
        options: &ModeOptions,
        reel: &Reel,
        workers: Workers,
    ) -> Result<Self> {
        let mut config = CityServerConfig::default();
        if let Some(centimetres) = options.tolerance_cm {
            config.replication.tolerance_m = (centimetres / 100.0) as f32;
        }
        config.sight.radius_m = f32::INFINITY;
        if let Some(points) = reel.frame(0)?.and_then(|frame| spawn_points(&frame)) {
            config.spawn_points = points;
        }
        let city = CityServer::new(&Registry::new(), config)?;
        service.add_module(city.module(|game: &mut Servers| &mut game.replicate.city))?;
        Ok(Self {
            city,
            streets: Streets { admits_players: reel.is_live },
            crowd: Crowd::default(),
            mischief: Mischief::default(),
            cameras: BTreeMap::new(),
            workers,
        })
    }

    pub(crate) fn deeds(&self) -> Deeds {
        self.mischief.deeds
    }

    /// The lists tell the city the rest: which vehicles have come, and who has gone.
    fn announce(&mut self, previous: &Frame, frame: &Frame) -> Result {
        for change in frame.changes_since(previous) {
            match change {
                Change::Spawned(row) => self.spawn(row)?,
                Change::Stayed { before, now }
                    if (before.kind, before.model) != (now.kind, now.model) =>
                {
                    match before.kind {
                        Kind::Vehicle => self.city.despawn_vehicle(VehicleId(before.id))?,
                        Kind::Pedestrian => {
                            self.city.despawn_pedestrian(PedestrianId(before.id))?
                        }
                    }
                    self.spawn(now)?;
                }
                Change::Stayed { before, now } if before.braking != now.braking => {
                    self.set_state(now)?
                }
                Change::Stayed { .. } | Change::Despawned(_) => {}
            }
        }
        Ok(())
    }

    fn spawn(&mut self, row: &Row) -> Result {
        if row.kind == Kind::Pedestrian {
            self.city.spawn_pedestrian_as(pedestrian_spawn(row))?;
        }
        self.set_state(row)
    }

    fn set_state(&mut self, row: &Row) -> Result {
        if row.kind == Kind::Pedestrian {
            let (id, action_flags) = (PedestrianId(row.id), if row.braking { BRAKING } else { 0 });
            self.city.set_pedestrian_state(PedestrianState {
                id,
                action_flags,
                ..Default::default()
            })?;
        }
        Ok(())
    }

    fn move_cameras(&mut self, frame: &Frame) -> Result {
        for (&client, camera) in &mut self.cameras {
            camera.follow(frame);
            let mut sight = Sight::default();
            (sight.radius_m, sight.anchor) = (camera.radius_m(), Some(camera.position()));
            self.city.set_sight(client, sight)?;
        }
        Ok(())
    }
}

impl ServerMode for ReplicateServer {
    fn welcome(&mut self, client: ClientId, view: View) {
        self.cameras.extend(Camera::new(client, view).map(|camera| (client, camera)));
    }

    fn forget(&mut self, client: ClientId) {
        self.cameras.remove(&client);
    }

    fn send(&mut self, network: &mut Network, previous: &Frame, frame: &Frame) -> Result {
        self.announce(previous, frame)?;
        self.crowd.fill(frame);
        let model_of = |id: VehicleId| frame.row(id.0).map_or(0, |row| row.model.into());
        self.city.set_traffic(&self.crowd.vehicles, model_of)?;
        self.city.set_pedestrians(&self.crowd.pedestrians)?;
        self.city.set_lights(lights(frame))?;
        self.move_cameras(frame)?;
        self.send_unchanged(network)
    }

    fn send_unchanged(&mut self, network: &mut Network) -> Result {
        let Self { city, streets, crowd, mischief, workers, .. } = self;
        city.step(network, streets)?;
        mischief.follow(city, network, &crowd.pedestrians)?;
        city.send_in_jobs(network, workers.thread_count(), |jobs| {
            workers.run(jobs.map(|job| || job.run()));
        });
        Ok(())
    }

    fn meddling(&self) -> Option<&Meddling> {
        Some(&self.mischief.meddling)
    }
}

/// On the pavement beside cars that wait at a light, so that a player has one to get into, and
/// away from the city's edge.
fn spawn_points(frame: &Frame) -> Option<Vec<Pose>> {
    let remoteness = |row: &Row| row.position[0].hypot(row.position[2]);
    let waiting = frame.rows_of(Kind::Vehicle).filter(|row| row.speed_m_s < 0.1);
    let mean = waiting.clone().map(remoteness).sum::<f32>() / waiting.clone().count() as f32;
    let waiting = waiting.filter(|row| remoteness(row) <= mean).take(SPAWN_POINTS);
    let beside = |row: &Row| KERB.within(Pose::with_yaw(row.position, row.yaw_degrees), Axis::Y);
    Some(waiting.map(beside).collect::<Vec<_>>()).filter(|points| !points.is_empty())
}
