//! The server's half: a mirror of the game's entities, and a stream for each client.
//!
//! Work is done once for each change, in [`World::commit`]. Each client's [`Observer`] then only
//! reads the world, picks the records that its client needs, and copies their bits.

mod clients;
mod config;
mod entities;
mod entries;
mod explanation;
mod family;
mod grid;
mod interest;
mod ledger;
#[cfg(feature = "mesh")]
pub(crate) mod meshed;
#[cfg(feature = "metrics")]
mod metrics;
mod motion;
mod observer;
mod packing;
#[cfg(any(feature = "hit", feature = "mesh"))]
mod placement;
#[cfg(feature = "prediction")]
mod predicted;
mod records;
mod requests;
mod selection;
mod send;
mod view;
mod world;

use std::collections::BTreeSet;
use std::fmt;

pub use config::ReplicationConfig;
pub use explanation::{Explanation, SightReason};
pub(crate) use family::MAX_ANCESTORS;
pub use interest::{Candidate, Visibility};
#[cfg(feature = "mesh")]
pub(crate) use motion::Source;
use observer::Observer;
pub use observer::StreamStats;
use requests::Inbox;
#[cfg(feature = "mesh")]
pub(crate) use requests::Proposal;
pub use requests::{OwnerWrite, ServerEvent};
pub use send::Job;
use send::{Desk, PendingEvent};
pub use view::{Frustum, Viewpoint};
use world::World;

use super::column::Draft;
use super::stream::messages::{EntityRequest, OwnerPose};
use super::{Registry, ReplicationError};
use crate::service::{ClientId, Event, Module, ModuleContext, Network, Protocol, ProtocolError};
use crate::time::Tick;

/// Holds a quantised copy of the game's entities, and sends each client what it needs of them.
///
/// Changes take effect together, at the next [`send`](Self::send). Entities outlive a stop of the
/// service. The [module's page](super) has an example.
pub struct ReplicationServer {
    world: World,
    /// In the order of their clients' ids.
    observers: Vec<Observer>,
    /// Those ids, close together for searching.
    clients: Vec<ClientId>,
    /// On a worker of a mesh: the clients of its gateways.
    remote_clients: BTreeSet<ClientId>,
    /// One for each job that may run at once.
    desks: Vec<Desk>,
    sent_tick: Option<Tick>,
    events: Vec<PendingEvent>,
    inbox: Inbox,
    draft: Box<Draft>,
    buffer: Vec<u8>,
}

impl ReplicationServer {
    /// A server without entities.
    pub fn new(registry: &Registry, config: ReplicationConfig) -> Result<Self, ReplicationError> {
        config.check()?;
        Ok(Self {
            world: World::new(registry.clone(), config),
            observers: Vec::new(),
            clients: Vec::new(),
            remote_clients: BTreeSet::new(),
            desks: Vec::new(),
            sent_tick: None,
            events: Vec::new(),
            inbox: Inbox::default(),
            draft: Draft::new(),
            buffer: Vec::new(),
        })
    }

    /// The module that joins this server to a service. `access` finds it in the game's state.
    pub fn module<G: 'static, A>(&self, access: A) -> impl Module<G> + use<G, A>
    where
        A: Fn(&mut G) -> &mut Self + Copy + Send + 'static,
    {
        ServerModule { registry: self.world.registry.clone(), access }
    }
}

impl fmt::Debug for ReplicationServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("ReplicationServer");
        fields
            .field("entities", &self.entity_count())
            .field("clients", &self.observers.len())
            .finish_non_exhaustive()
    }
}

struct ServerModule<A> {
    registry: Registry,
    access: A,
}

impl<G: 'static, A> Module<G> for ServerModule<A>
where
    A: Fn(&mut G) -> &mut ReplicationServer + Copy + Send + 'static,
{
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        self.registry.add_to(protocol)
    }

    fn start_server(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        const ADDED: &str = "the module added its messages";
        let access = self.access;
        access(game).sent_tick = None;
        context
            .register_fn::<EntityRequest>(move |game, request, context| {
                access(game).take_request(request, context)
            })
            .expect(ADDED);
        context
            .register_fn::<OwnerPose>(move |game, pose, context| {
                access(game).take_pose(pose, context)
            })
            .expect(ADDED);
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        match *event {
            Event::ClientConnected(client) => (self.access)(game).add_client(client, network),
            Event::ClientDisconnected(client, _) => (self.access)(game).remove_client(client),
            _ => {}
        }
    }
}
