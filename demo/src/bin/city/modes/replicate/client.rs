use netcore::replication::{Axis, ClientEvent, DisplayConfig, EntityId, ReplicationClient};
use netcore::time::TickTime;
use netcore::{Network, NetworkService, Tick};
use netcore_city::{Frame, Kind, Light, Row};

use super::schema::{self, Braking, Identity, Signal};
use crate::Result;
use crate::modes::{ClientMode, Clients, MAX_ENTITIES, Role};

pub(crate) struct ReplicateClient {
    replication: ReplicationClient,
    /// The vehicles and pedestrians, in rising order of their ids in the world.
    cast: Vec<(Identity, EntityId)>,
    /// Each light's index in a frame.
    lights: Vec<(usize, EntityId)>,
}

impl ReplicateClient {
    pub(crate) fn install(service: &mut NetworkService<Clients>, role: Role) -> Result<Self> {
        let mut config = DisplayConfig::default();
        (config.buffer, config.max_entities) = (role.buffer(), 2 * MAX_ENTITIES);
        let replication = ReplicationClient::new(&schema::registry()?, config);
        role.add_module(
            service,
            replication.module(|game: &mut Clients| &mut game.replicate.replication),
        )?;
        Ok(Self { replication, cast: Vec::new(), lights: Vec::new() })
    }

    fn take_events(&mut self) {
        let Self { replication, cast, lights } = self;
        let (cast_before, mut some_left) = (cast.len(), false);
        for event in replication.events() {
            match *event {
                ClientEvent::Spawned { entity, placement: Some(index), .. } => {
                    lights.push((index as usize, entity));
                }
                ClientEvent::Spawned { entity, .. } => {
                    cast.extend(replication.get(entity).map(|identity| (identity, entity)));
                }
                ClientEvent::Despawned { .. } => some_left = true,
                _ => {}
            }
        }
        let some_came = cast.len() > cast_before;
        if some_left {
            cast.retain(|&(_, entity)| replication.is_spawned(entity));
            lights.retain(|&(_, entity)| replication.is_spawned(entity));
        }
        if some_came {
            cast.sort_by_key(|(identity, _)| identity.id);
        }
        if some_left {
            // One that was sent afresh is listed for both its spawns.
            lights.sort();
            lights.dedup();
            cast.dedup_by_key(|&mut (_, entity)| entity);
        }
    }

    fn row(&self, identity: Identity, entity: EntityId) -> Option<Row> {
        let pose = self.replication.pose(entity)?;
        Some(Row {
            id: identity.id,
            kind: if identity.is_pedestrian { Kind::Pedestrian } else { Kind::Vehicle },
            model: identity.model,
            braking: self.replication.get(entity).is_some_and(|Braking(is_on)| is_on),
            position: pose.position,
            yaw_degrees: pose.rotation.to_yaw_degrees(Axis::Y).rem_euclid(360.0),
            speed_m_s: 0.0,
        })
    }
}

impl ClientMode for ReplicateClient {
    fn display_time(&mut self, network: &Network) -> Option<TickTime> {
        self.replication.steer(network)
    }

    fn draw(&mut self, tick: Tick, frame: &mut Frame) {
        self.replication.show(tick.into());
        self.take_events();
        frame.rows.clear();
        let rows = self.cast.iter().filter_map(|&(identity, entity)| self.row(identity, entity));
        frame.rows.extend(rows);
        // An entity that changes its looks is replaced, and the despawn may be the later to arrive.
        frame.rows.dedup_by_key(|row| row.id);
        for &(index, entity) in &self.lights {
            let state =
                self.replication.get(entity).and_then(|Signal(byte)| Light::from_byte(byte));
            if let Some(shown) = frame.lights.get_mut(index) {
                *shown = state.unwrap_or_default();
            }
        }
    }
}
