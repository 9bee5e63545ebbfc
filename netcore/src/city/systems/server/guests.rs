//! The connected clients, and their players.

use super::Sight;
use crate::city::{CityError, CullPoint, Occupancy, PlayerId};
use crate::replication::{EntityId, ReplicationError};
use crate::service::ClientId;

#[derive(Debug)]
pub(super) struct Guest {
    pub(super) client: ClientId,
    pub(super) sight: Sight,
    pub(super) body: Option<Body>,
    /// How many of its requests wait for the next step.
    pub(super) request_count: u8,
    /// Kept apart, since most ticks read only the rest.
    pub(super) camera: Option<Box<CullPoint>>,
}

/// A guest's player.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub(super) id: PlayerId,
    pub(super) entity: EntityId,
    /// With the vehicle's entity, since its id may be another's by the time that a wreck is cleared.
    pub(super) seat: Option<(Occupancy, EntityId)>,
}

/// In the order of their clients' ids.
#[derive(Debug, Default)]
pub(super) struct Guests(pub(super) Vec<Guest>);

impl Guests {
    pub(super) fn add(&mut self, client: ClientId, sight: Sight) {
        if let Err(index) = self.find(client) {
            self.0
                .insert(index, Guest { client, sight, body: None, request_count: 0, camera: None });
        }
    }

    pub(super) fn remove(&mut self, client: ClientId) {
        self.0.retain(|guest| guest.client != client);
    }

    pub(super) fn get(&self, client: ClientId) -> Option<&Guest> {
        self.find(client).ok().map(|index| &self.0[index])
    }

    pub(super) fn get_mut(&mut self, client: ClientId) -> Result<&mut Guest, CityError> {
        let index = self.find(client).or(Err(ReplicationError::NoClient(client)))?;
        Ok(&mut self.0[index])
    }

    pub(super) fn body(&self, client: ClientId) -> Result<Body, CityError> {
        self.get(client).and_then(|guest| guest.body).ok_or(CityError::NoPlayer(client))
    }

    /// Who sits in this vehicle, and where.
    pub(super) fn occupants(
        &self,
        vehicle: EntityId,
    ) -> impl Iterator<Item = (ClientId, Occupancy)> {
        self.0.iter().filter_map(move |guest| {
            let (place, entity) = guest.body?.seat?;
            (entity == vehicle).then_some((guest.client, place))
        })
    }

    fn find(&self, client: ClientId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&client, |guest| guest.client)
    }
}
