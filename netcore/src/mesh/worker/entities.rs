//! What a game asks a worker about its world.

use super::Worker;
use crate::mesh::{Identity, MeshError, NodeId, RegionId};
use crate::prediction::{PredictionServer, Step};
use crate::replication::{EntityId, ReplicationError, ReplicationServer, RoomId};
use crate::service::Network;

/// The world, and prediction.
impl Worker {
    /// Its own entities, and the ghosts.
    pub fn world(&self) -> &ReplicationServer {
        &self.mirror.world
    }

    /// The same, to change during a tick. Changing a ghost fails with
    /// [`ReadOnly`](ReplicationError::ReadOnly), and who sees what is the gateways' affair.
    ///
    /// An entity may be given a ghost as its parent. It then goes to that ghost's authority.
    pub fn world_mut(&mut self) -> &mut ReplicationServer {
        &mut self.mirror.world
    }

    /// The prediction server and the world that its calls take, to set who controls what.
    pub fn prediction_mut(&mut self) -> (&mut PredictionServer, &mut ReplicationServer) {
        (&mut self.prediction, &mut self.mirror.world)
    }

    /// The step that makes the current tick, as [`PredictionServer::step`]. It leaves ghosts out.
    pub fn step(&mut self) -> Result<Step<'_>, MeshError> {
        let listener = self.node.links.listener.as_ref().filter(|_| self.term.open_tick.is_some());
        let listener = listener.ok_or(MeshError::Invalid("no tick has begun"))?;
        Ok(self.prediction.step(listener, &mut self.mirror.world)?)
    }

    /// Its end of the links to other nodes, for the tick and the time. No game client is on it.
    pub fn network(&self) -> &Network {
        self.node.links.listener.as_ref().expect("a worker listens")
    }
}

/// Authority.
impl Worker {
    /// Whether it may act for the entity: it is no ghost, and the lease is sure to hold.
    pub fn is_authority(&self, entity: EntityId) -> bool {
        self.is_acting() && self.mirror.world.is_own(entity)
    }

    /// The entities of its world that are no ghosts.
    pub fn own_entities(&self) -> impl Iterator<Item = EntityId> {
        let world = &self.mirror.world;
        (0..world.handles()).filter_map(|handle| world.own_id_at(handle))
    }

    /// The read-only copies that it has of other workers' entities.
    pub fn ghosts(&self) -> impl Iterator<Item = EntityId> {
        let world = &self.mirror.world;
        world.entities().filter(|&entity| !world.is_own(entity))
    }

    /// Who and where an entity or a ghost is. Its container is that of the last tick's end.
    pub fn identity(&self, entity: EntityId) -> Option<Identity> {
        let handle = self.mirror.world.handle_of(entity)?;
        let mut title = match self.mirror.titles.get(handle) {
            Some(&title) => title,
            None => self.first_title(self.id()?, entity, handle),
        };
        if title.is_own {
            title.is_client_driven = self.prediction.is_client_driven(entity);
        }
        Some(self.mirror.identity(handle, &title))
    }

    /// Marks an entity as a bot's, whether that is a client or this worker's own code.
    pub fn set_bot(&mut self, entity: EntityId, is_bot: bool) -> Result<(), MeshError> {
        let handle = self.own_handle(entity)?;
        let own = self.id().ok_or(MeshError::Invalid("no tick has begun"))?;
        self.own_title(own, entity, handle).is_bot = is_bot;
        Ok(())
    }

    /// The innermost region at a position, or else the nearest.
    pub fn region_at(&self, room: RoomId, position: [f32; 3]) -> RegionId {
        let chart = &self.mirror.chart;
        chart.regions[usize::from(chart.locate(room, position))].id
    }

    /// The worker that a region is leased to.
    pub fn holder(&self, region: RegionId) -> Option<NodeId> {
        let place = self.mirror.chart.regions.iter().position(|each| each.id == region)?;
        *self.term.survey.holders.get(place)?
    }

    /// The regions that are leased to this worker.
    pub fn regions(&self) -> impl Iterator<Item = RegionId> {
        let holders = self.mirror.chart.regions.iter().zip(&self.term.survey.holders);
        holders
            .filter(|(_, holder)| holder.is_some() && **holder == self.id())
            .map(|(region, _)| region.id)
    }

    pub(super) fn own_handle(&self, entity: EntityId) -> Result<usize, ReplicationError> {
        let handle =
            self.mirror.world.handle_of(entity).ok_or(ReplicationError::NoEntity(entity))?;
        self.mirror
            .world
            .own_id_at(handle)
            .and(Some(handle))
            .ok_or(ReplicationError::ReadOnly(entity))
    }
}
