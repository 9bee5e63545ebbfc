use std::collections::BTreeMap;

use netcore::replication::{
    EntityId, Pose, ReplicationConfig, ReplicationServer, RoomId, Viewpoint,
};
use netcore::{ClientId, Network, NetworkService};
use netcore_city::{Change, Frame, Kind, Row};

use super::schema::{self, Braking, Identity, PEDESTRIAN, Signal, TRAFFIC_LIGHT, VEHICLE};
use crate::Result;
use crate::modes::{ModeOptions, ServerMode, Servers};
use crate::view::{Camera, View, distance_squared};
use crate::workers::Workers;

/// A trace marks no teleports, so whatever moves faster than this is taken for one.
const TOP_VEHICLE_SPEED_M_S: f32 = 100.0;
const TOP_PEDESTRIAN_SPEED_M_S: f32 = 20.0;

pub(crate) struct ReplicateServer {
    replication: ReplicationServer,
    /// The entity of each row of the last frame.
    entities: Vec<EntityId>,
    spare_entities: Vec<EntityId>,
    lights: Vec<EntityId>,
    /// For the clients that do not see everything.
    cameras: BTreeMap<ClientId, Camera>,
    workers: Workers,
}

impl ReplicateServer {
    pub(crate) fn install(
        service: &mut NetworkService<Servers>,
        options: &ModeOptions,
        workers: Workers,
    ) -> Result<Self> {
        let mut config = ReplicationConfig::default();
        if let Some(centimetres) = options.tolerance_cm {
            config.tolerance_m = (centimetres / 100.0) as f32;
        }
        let replication = ReplicationServer::new(&schema::registry()?, config)?;
        service
            .add_module(replication.module(|game: &mut Servers| &mut game.replicate.replication))?;
        Ok(Self {
            replication,
            entities: Vec::new(),
            spare_entities: Vec::new(),
            lights: Vec::new(),
            cameras: BTreeMap::new(),
            workers,
        })
    }

    fn mirror_rows(&mut self, previous: &Frame, frame: &Frame, tick_s: f32) -> Result {
        let mut earlier = std::mem::take(&mut self.spare_entities);
        std::mem::swap(&mut earlier, &mut self.entities);
        let mut entities = earlier.drain(..);
        let mut next_entity = move || entities.next().expect("each earlier row has an entity");
        for change in frame.changes_since(previous) {
            match change {
                Change::Spawned(row) => self.spawn(row)?,
                Change::Despawned(_) => self.replication.despawn(next_entity())?,
                Change::Stayed { before, now } => {
                    self.change(next_entity(), before, now, tick_s)?
                }
            }
        }
        drop(next_entity);
        self.spare_entities = earlier;
        Ok(())
    }

    fn spawn(&mut self, row: &Row) -> Result {
        let is_pedestrian = row.kind == Kind::Pedestrian;
        let entity = self.replication.spawn(if is_pedestrian { PEDESTRIAN } else { VEHICLE })?;
        self.replication.set(entity, &Identity { id: row.id, is_pedestrian, model: row.model })?;
        if !is_pedestrian || row.braking {
            self.replication.set(entity, &Braking(row.braking))?;
        }
        self.replication.set_pose(entity, pose_of(row))?;
        self.entities.push(entity);
        Ok(())
    }

    fn change(&mut self, entity: EntityId, before: &Row, now: &Row, tick_s: f32) -> Result {
        if (before.kind, before.model) != (now.kind, now.model) {
            self.replication.despawn(entity)?;
            return self.spawn(now);
        }
        if before.braking != now.braking {
            self.replication.set(entity, &Braking(now.braking))?;
        }
        let top_speed_m_s = match now.kind {
            Kind::Vehicle => TOP_VEHICLE_SPEED_M_S,
            Kind::Pedestrian => TOP_PEDESTRIAN_SPEED_M_S,
        };
        if distance_squared(before.position, now.position) > (top_speed_m_s * tick_s).powi(2) {
            self.replication.teleport(entity, pose_of(now))?;
        } else {
            self.replication.set_pose(entity, pose_of(now))?;
        }
        self.entities.push(entity);
        Ok(())
    }

    fn mirror_lights(&mut self, previous: &Frame, frame: &Frame) -> Result {
        for index in self.lights.len()..frame.lights.len() {
            let light = self.replication.bind(TRAFFIC_LIGHT, RoomId::default(), index as u64)?;
            self.lights.push(light);
        }
        for (index, (&entity, light)) in self.lights.iter().zip(&frame.lights).enumerate() {
            if previous.lights.get(index) != Some(light) {
                self.replication.set(entity, &Signal(*light as u8))?;
            }
        }
        Ok(())
    }

    fn move_cameras(&mut self, frame: &Frame) -> Result {
        for (&client, camera) in &mut self.cameras {
            camera.follow(frame);
            let viewpoint = Viewpoint::new(camera.position(), camera.radius_m());
            self.replication.set_viewpoints(client, &[viewpoint])?;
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
        let tick_s = 1.0 / network.tick_rate().unwrap_or_default().hertz() as f32;
        self.mirror_rows(previous, frame, tick_s)?;
        self.mirror_lights(previous, frame)?;
        self.move_cameras(frame)?;
        self.send_unchanged(network);
        Ok(())
    }

    fn send_unchanged(&mut self, network: &mut Network) {
        let Self { replication, workers, .. } = self;
        replication.send_in_jobs(network, workers.thread_count(), |jobs| {
            workers.run(jobs.map(|job| || job.run()));
        });
    }
}

fn pose_of(row: &Row) -> Pose {
    Pose::with_yaw(row.position, row.yaw_degrees)
}
