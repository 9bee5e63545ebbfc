//! The server's half: buffers each client's input, and tells it the exact state of what it predicts.

mod buffer;
mod config;
mod control;
mod feed;
mod gather;
#[cfg(feature = "mesh")]
pub(crate) mod meshed;
mod review;
mod stage;

use std::collections::BTreeMap;
use std::fmt;

use buffer::JitterBuffer;
pub use config::{InputConfig, InputStats};
use control::{Control, Driver, find_control};
use feed::{Feed, Scratch};
pub use review::InputReview;
use review::Validator;
pub(super) use stage::ServerStage;
use stage::Spawn;

use super::format::Format;
use super::packets::state::Lead;
use super::packets::{self, InputPacket, input};
use super::step::{StageOf, Step};
use crate::replication::column::Draft;
use crate::replication::{EntityId, Registry, ReplicationError, ReplicationServer};
use crate::service::{
    ClientId, Context, Event, Module, ModuleContext, Network, Protocol, ProtocolError,
};
use crate::time::{Tick, TickTime};

/// Gives the server's step function each tick's inputs, and each client the result.
///
/// In each tick call [`step`](Self::step), then [`send`](Self::send), and then the
/// [`ReplicationServer`]'s `send`. The [module's page](super) has an example.
pub struct PredictionServer {
    format: Format,
    config: InputConfig,
    /// Only the clients that have controlled or predicted something.
    pilots: BTreeMap<ClientId, Pilot>,
    /// Both in the order of their entities.
    controls: Vec<Control>,
    spawns: Vec<Spawn>,
    validator: Option<Box<Validator>>,
    stepped_tick: Option<Tick>,
    sent_tick: Option<Tick>,
    scratch: Scratch,
    draft: Box<Draft>,
    frames: Vec<u64>,
    list: Vec<EntityId>,
    /// On a gateway, input goes here and not into the buffers.
    #[cfg(feature = "mesh")]
    relay: Option<meshed::Relay>,
}

#[derive(Debug)]
struct Pilot {
    /// Counts the changes of `controlled`.
    control: u8,
    controlled: Option<EntityId>,
    buffer: JitterBuffer,
    feed: Feed,
    stats: InputStats,
}

impl Pilot {
    fn new(format: &Format, config: &InputConfig) -> Self {
        Self {
            control: 0,
            controlled: None,
            buffer: JitterBuffer::new(format, config),
            feed: Feed::new(format),
            stats: InputStats::default(),
        }
    }
}

impl PredictionServer {
    /// A server at which nothing is controlled. It takes the [`ReplicationServer`]'s registry.
    pub fn new(registry: &Registry, config: InputConfig) -> Result<Self, ReplicationError> {
        config.check()?;
        let format = Format::new(registry)?;
        Ok(Self {
            config,
            pilots: BTreeMap::new(),
            controls: Vec::new(),
            spawns: Vec::new(),
            validator: None,
            stepped_tick: None,
            sent_tick: None,
            scratch: Scratch::new(&format),
            draft: Draft::new(),
            frames: Vec::with_capacity(format.blank.len() * input::MAX_FRAMES as usize),
            list: Vec::new(),
            #[cfg(feature = "mesh")]
            relay: None,
            format,
        })
    }

    /// The module that joins this server to a service. `access` finds it in the game's state.
    pub fn module<G: 'static, A>(&self, access: A) -> impl Module<G> + use<G, A>
    where
        A: Fn(&mut G) -> &mut Self + Copy + Send + 'static,
    {
        ServerModule { access }
    }

    /// The step that makes the network's current tick, with one input for each controlled entity.
    ///
    /// A second call in one tick gives the same step again. It fails if no server is running.
    pub fn step<'a>(
        &'a mut self,
        network: &Network,
        world: &'a mut ReplicationServer,
    ) -> Result<Step<'a>, ReplicationError> {
        let running = network.next_tick_at().and(network.tick().zip(network.tick_rate()));
        let (tick, rate) = running.ok_or(ReplicationError::Invalid("no server is running"))?;
        if self.stepped_tick.replace(tick) != Some(tick) {
            self.take_inputs(tick, rate, world);
        }
        let side = StageOf::Server(ServerStage { server: self, world });
        Ok(Step { tick, rate, is_replay: false, side })
    }

    /// How a client's input is doing, once it has controlled or predicted something.
    pub fn stats(&self, client: ClientId) -> Option<InputStats> {
        self.pilots.get(&client).map(|pilot| pilot.stats)
    }

    fn take_packet(&mut self, packet: &[u8], context: &Context<'_>) {
        let sender = context.sender().client().and_then(|client| self.pilots.get_mut(&client));
        let (Some(pilot), Some(tick), Some(now)) = (sender, context.tick(), context.server_time())
        else {
            return;
        };
        if !pilot.buffer.admits_packet(tick, &self.config) {
            pilot.stats.rate_limited_packets += 1;
            return;
        }
        let control = pilot.controlled.and_then(|entity| find_control(&self.controls, entity).ok());
        let applied = control.map_or(&[][..], |index| &self.controls[index].applied);
        let Ok(header) = input::read(&self.format, packet, (tick, applied), &mut self.frames)
        else {
            pilot.stats.malformed_packets += 1;
            return;
        };
        let lead = Lead { tick: header.tick, ticks: TickTime::from(header.tick).since(now) };
        #[cfg(feature = "mesh")]
        let lead = self.relay.as_ref().map_or(lead, |relay| relay.at_the_worker(lead));
        pilot.feed.hear(header.confirmed, header.is_timed.then_some(lead));
        if header.is_timed {
            pilot.stats.lead_ticks = lead.ticks;
        }
        if header.frame_count == 0 {
            return;
        }
        if pilot.controlled.is_none() || header.control != pilot.control {
            pilot.stats.foreign_packets += 1;
        } else if header.tick.since(tick).unsigned_abs() > self.config.buffer_ticks {
            pilot.stats.untimely_packets += 1;
        } else {
            #[cfg(feature = "mesh")]
            if let Some((relay, index)) = self.relay.as_mut().zip(control) {
                return relay.push(&self.controls[index], packet);
            }
            pilot.buffer.insert_run(header.tick, tick, &self.frames);
        }
    }

    pub(crate) fn remove_client(&mut self, client: ClientId) {
        self.pilots.remove(&client);
        self.controls.retain(|control| control.driver != Driver::Client(client));
    }
}

impl fmt::Debug for PredictionServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("PredictionServer");
        fields.field("controlled", &self.controls.len()).finish_non_exhaustive()
    }
}

struct ServerModule<A> {
    access: A,
}

impl<G: 'static, A> Module<G> for ServerModule<A>
where
    A: Fn(&mut G) -> &mut PredictionServer + Copy + Send + 'static,
{
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        packets::add_to(protocol)
    }

    fn start_server(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        let access = self.access;
        (access(game).stepped_tick, access(game).sent_tick) = (None, None);
        context
            .register_fn::<InputPacket>(move |game, InputPacket(packet), context| {
                access(game).take_packet(packet, context)
            })
            .expect("the module added its messages");
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, _: &mut Network) {
        if let Event::ClientDisconnected(client, _) = *event {
            (self.access)(game).remove_client(client);
        }
    }
}
