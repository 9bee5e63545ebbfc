//! The client's half: takes in the stream at once, and shows it a little later.

#[cfg(feature = "capture")]
mod baseline;
mod clock;
mod config;
mod display;
mod event;
#[cfg(feature = "capture")]
mod follower;
#[cfg(feature = "capture")]
mod latecomer;
mod query;
mod receive;
mod records;
mod requests;
mod ring;
mod store;
mod timeline;
mod track;
#[cfg(feature = "capture")]
mod usage;

use std::fmt;
use std::time::Duration;

use clock::DisplayClock;
pub use config::DisplayConfig;
pub use event::ClientEvent;
use event::PendingEvents;
use store::Store;
use timeline::Timeline;
#[cfg(feature = "capture")]
pub(crate) use {follower::Follower, latecomer::Latecomer, usage::Usage};

use super::column::Draft;
use super::stream::messages::{EntityNotice, EntityStream, LargeRecord};
use super::stream::{Course, Status};
use super::{Registry, ReplicationError};
use crate::service::{ClientId, Event, Module, ModuleContext, Network, Protocol, ProtocolError};

/// How a client's stream is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DisplayStats {
    /// How far the display runs behind the server.
    pub delay: Duration,
    /// Whether the display is past the newest tick that has arrived.
    pub is_extrapolating: bool,
    /// Ticks of which every packet arrived before the next tick's.
    pub whole_ticks: u64,
    /// Ticks in which the server's budget kept something back.
    pub cut_ticks: u64,
    /// Packets that could not be used, and made the client ask for everything afresh.
    pub unusable_packets: u64,
    /// Entities' events that were dropped, because too many waited or their entity never came.
    pub dropped_events: u64,
}

/// Holds the entities that the server sends, and gives their state at the time on display.
///
/// The [module's page](super) has an example.
pub struct ReplicationClient {
    config: DisplayConfig,
    store: Store,
    timeline: Timeline,
    pending_events: PendingEvents,
    /// What happened in the latest update, and what has happened for the next.
    events: Vec<ClientEvent>,
    early_events: Vec<ClientEvent>,
    clock: DisplayClock,
    stats: DisplayStats,

    client_id: Option<ClientId>,
    shared_places: Vec<u16>,
    status: Option<Status>,
    /// The newest tick, and how many of its packets have come and are to come.
    newest: Option<(i64, u32, Option<u32>)>,
    /// The tick at which the client is to be told that it is filled in.
    complete_at: Option<i64>,
    is_complete: bool,
    needs_resend: bool,
    asked_for_resend_at: Option<i64>,
    draft: Box<Draft>,
    buffer: Vec<u8>,
    listed_places: Vec<usize>,
    expired: Vec<u32>,
    /// One packet's updates of motion, each with its handle and then its entity's index.
    courses: Vec<(u32, Course)>,
    /// Where one packet's records lie, while a profile is being made.
    #[cfg(feature = "capture")]
    spans: Option<Vec<usage::Span>>,
}

impl ReplicationClient {
    /// A client without entities.
    ///
    /// # Errors
    /// [`Invalid`](ReplicationError::Invalid), if a setting is out of its range.
    pub fn new(registry: &Registry, config: DisplayConfig) -> Result<Self, ReplicationError> {
        config.check()?;
        Ok(Self::unchecked(registry, config))
    }

    fn unchecked(registry: &Registry, config: DisplayConfig) -> Self {
        Self {
            config,
            store: Store::new(registry.clone()),
            timeline: Timeline::default(),
            pending_events: PendingEvents::default(),
            events: Vec::with_capacity(256),
            early_events: Vec::new(),
            clock: DisplayClock::default(),
            stats: DisplayStats::default(),
            client_id: None,
            shared_places: Vec::new(),
            status: None,
            newest: None,
            complete_at: None,
            is_complete: false,
            needs_resend: false,
            asked_for_resend_at: None,
            draft: Draft::new(),
            buffer: Vec::new(),
            listed_places: Vec::new(),
            expired: Vec::new(),
            courses: Vec::with_capacity(512),
            #[cfg(feature = "capture")]
            spans: None,
        }
    }

    /// The module that joins this client to a service. `access` finds it in the game's state.
    ///
    /// When the connection ends, what has arrived stays to be shown. The next connection clears it.
    pub fn module<G: 'static, A>(&self, access: A) -> impl Module<G> + use<G, A>
    where
        A: Fn(&mut G) -> &mut Self + Copy + Send + 'static,
    {
        ClientModule { registry: self.store.registry.clone(), access }
    }

    /// Despawns every entity, as after a connection has ended. The next update reports them.
    ///
    /// On a live connection, the client then asks for everything afresh.
    pub fn clear(&mut self) {
        self.forget_entities();
        self.needs_resend = true;
    }

    fn forget_entities(&mut self) {
        self.store.clear(&mut self.early_events);
        self.timeline.clear();
        (self.complete_at, self.is_complete, self.needs_resend) = (None, false, false);
    }

    fn connect(&mut self, client: ClientId, network: &Network) {
        self.forget_entities();
        self.pending_events = PendingEvents::default();
        self.shared_places =
            self.store.registry.shared_places(network.lacking(crate::Party::Server));
        (self.clock, self.stats) = Default::default();
        (self.client_id, self.status, self.newest, self.asked_for_resend_at) =
            (Some(client), None, None, None);
        #[cfg(feature = "capture")]
        if let Some(Err(error)) = network.replay_baseline().map(|bytes| self.restore(bytes)) {
            tracing::debug!(%error, "a replay's baseline does not suit this client");
            self.stats.unusable_packets += 1;
        }
    }
}

impl fmt::Debug for ReplicationClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ReplicationClient")
            .field("entities", &self.entity_count())
            .finish_non_exhaustive()
    }
}

struct ClientModule<A> {
    registry: Registry,
    access: A,
}

impl<G: 'static, A> Module<G> for ClientModule<A>
where
    A: Fn(&mut G) -> &mut ReplicationClient + Copy + Send + 'static,
{
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        self.registry.add_to(protocol)
    }

    fn start_client(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        const ADDED: &str = "the module added its messages";
        let access = self.access;
        context
            .register_fn::<EntityStream>(move |game, EntityStream(packet), context| {
                access(game).take_packet(packet, None, context)
            })
            .expect(ADDED);
        context
            .register_fn::<LargeRecord>(move |game, LargeRecord { token, packet }, context| {
                access(game).take_packet(packet, Some(token), context);
            })
            .expect(ADDED);
        context
            .register_fn::<EntityNotice>(move |game, notice, context| {
                access(game).take_notice(notice, context)
            })
            .expect(ADDED);
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        if let Event::Connected(client) = *event {
            (self.access)(game).connect(client, network);
        }
    }
}
