//! The resources through which systems reach the network.

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bevy_ecs::prelude::*;
use netcore::prediction::{PredictionClient, PredictionServer};
use netcore::replication::{
    EntityMap, Replicated, ReplicationClient, ReplicationError, ReplicationServer,
};
use netcore::{ClientId, Instant, Message, Network, NetworkService, Side, State};

use crate::NetId;
use crate::messages::Mailboxes;

/// The service, and netcore's four halves. It is there once the app's plugins have finished.
#[derive(Resource)]
pub struct Net {
    /// Never locked: it only makes the resource shareable, and every use has it exclusively.
    pub(crate) service: Mutex<NetworkService<Halves>>,
    pub(crate) halves: Halves,
    pub(crate) mailboxes: Mailboxes,
    pub(crate) originals: EntityMap<Entity>,
    pub(crate) replicas: EntityMap<Entity>,
    /// Whose step is running.
    pub(crate) stepping: Option<Side>,
}

#[derive(Debug)]
pub(crate) struct Halves {
    pub(crate) server: ReplicationServer,
    pub(crate) inputs: PredictionServer,
    pub(crate) display: ReplicationClient,
    pub(crate) own: PredictionClient,
}

impl Net {
    /// Starts and stops servers and clients, sends messages, and has the statistics.
    pub fn network(&mut self) -> &mut Network {
        self.split().0
    }

    /// Sets one type of this client's input, as [`PredictionClient::set_input`] does.
    pub fn set_input<I: Replicated>(&mut self, input: &I) -> Result<(), ReplicationError> {
        self.halves.own.set_input(input)
    }

    /// Sends an event on a server's entity to the clients that have it.
    pub fn emit<T: Message>(&mut self, entity: NetId, event: &T) -> Result<(), ReplicationError> {
        let (service, halves) = self.split();
        halves.server.emit(service, entity.0, event)
    }

    /// Sends a message from a client to a replica's original.
    pub fn call<T: Message>(&mut self, entity: NetId, message: &T) -> Result<(), ReplicationError> {
        let (service, halves) = self.split();
        halves.display.call(service, entity.0, message)
    }

    /// The server's replication, for viewpoints, rooms, visibility and proposals, and the network.
    pub fn server(&mut self) -> (&mut ReplicationServer, &mut Network) {
        let (service, halves) = self.split();
        (&mut halves.server, service)
    }

    /// The server's prediction, for a validator of input and for bots.
    pub fn prediction_server(&mut self) -> &mut PredictionServer {
        &mut self.halves.inputs
    }

    /// The client's replication, for its time, its statistics and proposals, and the network.
    pub fn client(&mut self) -> (&mut ReplicationClient, &mut Network) {
        let (service, halves) = self.split();
        (&mut halves.display, service)
    }

    /// The client's prediction, for its events and its statistics.
    pub fn prediction_client(&self) -> &PredictionClient {
        &self.halves.own
    }

    /// The server's Bevy entity for an id.
    pub fn original(&self, id: netcore::replication::EntityId) -> Option<Entity> {
        self.originals.get(id).copied()
    }

    /// The client's Bevy entity for an id.
    pub fn replica(&self, id: netcore::replication::EntityId) -> Option<Entity> {
        self.replicas.get(id).copied()
    }

    pub(crate) fn split(&mut self) -> (&mut NetworkService<Halves>, &mut Halves) {
        (unlocked(&mut self.service), &mut self.halves)
    }
}

pub(crate) fn unlocked<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for Net {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Net").field(&self.halves).finish()
    }
}

/// What the service is doing, as of this frame's receiving. It is marked as changed only when it has.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConnectionState {
    /// A host reports its server's.
    pub state: State,
    /// The id of this side's own client, while it is in.
    pub client: Option<ClientId>,
}

/// Where the network's time comes from.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// The time since this instant. The default.
    Real(std::time::Instant),
    /// This much, which a test moves on.
    Virtual(Duration),
}

impl Default for Clock {
    fn default() -> Self {
        Self::Real(std::time::Instant::now())
    }
}

impl Clock {
    pub(crate) fn now(&self) -> Instant {
        match *self {
            Self::Real(began) => began.elapsed().into(),
            Self::Virtual(time) => time.into(),
        }
    }
}
