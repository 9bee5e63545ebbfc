//! The client's half: sends input ahead of the server, and simulates what it will lead to.

mod blend;
mod clock;
mod config;
mod event;
mod figures;
mod frame;
mod history;
mod inputs;
mod query;
mod stage;

use std::fmt;

use clock::InputClock;
pub use config::{PredictionConfig, PredictionStats};
pub use event::PredictionEvent;
use figures::Figures;
use frame::Frame;
use history::History;
use inputs::Inputs;
pub(super) use stage::ClientStage;

use super::format::{Format, Write, put_all};
use super::packets::{self, StatePacket, state};
use super::snapshot::Snapshot;
use crate::replication::column::Draft;
use crate::replication::{ComponentId, EntityId, Registry, Replicated, ReplicationError, Value};
use crate::service::{Context, Module, ModuleContext, Protocol, ProtocolError};
use crate::time::Tick;

/// Sends a client's input, and runs the step function ahead of the server for what the client owns.
///
/// Each frame, [`set_input`](Self::set_input), run every [`next_step`](Self::next_step), and read
/// [`poses`](Self::poses) from here, not from the
/// [`ReplicationClient`](crate::replication::ReplicationClient). The [module's page](super) has an
/// example.
pub struct PredictionClient {
    format: Format,
    config: PredictionConfig,
    /// It runs while there is something to control or to predict.
    clock: Option<InputClock>,
    inputs: Inputs,

    /// The server's newest state, and whether it is yet to be compared with the prediction.
    confirmed: Snapshot,
    confirmed_tick: Option<Tick>,
    has_news: bool,
    incoming: Snapshot,
    /// The state at the end of the newest step, or in the middle of one.
    current: Snapshot,
    history: History,
    /// Set between a frame's first call for a step and its last.
    frame: Option<Frame>,

    figures: Figures,
    events: Vec<PredictionEvent>,
    announced_control: Option<EntityId>,
    stats: PredictionStats,
    draft: Box<Draft>,
    list: Vec<EntityId>,
}

impl PredictionClient {
    /// A client that predicts nothing yet. It takes the same registry as replication does.
    pub fn new(registry: &Registry, config: PredictionConfig) -> Result<Self, ReplicationError> {
        config.check()?;
        let format = Format::new(registry)?;
        let snapshot = || Snapshot::new(format.press_count());
        Ok(Self {
            clock: None,
            inputs: Inputs::new(&format, &config),
            confirmed: snapshot(),
            confirmed_tick: None,
            has_news: false,
            incoming: snapshot(),
            current: snapshot(),
            history: History::new(config.max_replay_ticks, snapshot),
            frame: None,
            figures: Figures::default(),
            events: Vec::with_capacity(64),
            announced_control: None,
            stats: PredictionStats::default(),
            draft: Draft::new(),
            list: Vec::new(),
            format,
            config,
        })
    }

    /// The module that joins this client to a service. `access` finds it in the game's state.
    pub fn module<G: 'static, A>(&self, access: A) -> impl Module<G> + use<G, A>
    where
        A: Fn(&mut G) -> &mut Self + Copy + Send + 'static,
    {
        ClientModule { access }
    }

    /// Sets one type of input for the ticks from now on. Call it in any frame, as often as you like.
    ///
    /// Each call in which a press is true is one press, which is applied in a tick of its own, so
    /// pass "has just gone down", not "is down". While the client controls nothing, presses are lost.
    pub fn set_input<I: Replicated>(&mut self, input: &I) -> Result<(), ReplicationError> {
        self.hold((I::ID, &mut |out| input.write(out)))
    }

    /// As [`set_input`](Self::set_input), with a value for each field of a schema.
    pub fn set_input_values(
        &mut self,
        input: ComponentId,
        values: &[Value<'_>],
    ) -> Result<(), ReplicationError> {
        self.hold((input, &mut put_all(values)))
    }

    fn hold(&mut self, input: (ComponentId, Write<'_>)) -> Result<(), ReplicationError> {
        let held = &mut self.inputs.held;
        self.format.hold(held, &self.confirmed.applied, input, &mut self.draft)?;
        if self.confirmed.controlled.is_none() {
            self.format.clear_presses(held);
        }
        Ok(())
    }

    fn take_packet(&mut self, packet: &[u8], context: &Context<'_>) {
        let tick = context.message_tick();
        if self.confirmed_tick.is_some_and(|newest| !tick.is_after(newest)) {
            return;
        }
        let known = self.confirmed_tick.map(|newest| (newest, &self.confirmed));
        let Ok(lead) = state::read(&self.format, packet, tick, known, &mut self.incoming) else {
            self.stats.unusable_packets += 1;
            return;
        };
        if self.incoming.control != self.confirmed.control {
            self.inputs.begin_control(&self.format);
        }
        self.confirmed.copy_from(&self.incoming);
        (self.confirmed_tick, self.has_news) = (Some(tick), true);
        if let (Some(clock), Some(lead)) = (&mut self.clock, lead)
            && let Some(bias_ticks) = self.inputs.lead_bias_ticks(lead.tick)
        {
            clock.observe(lead.ticks - bias_ticks);
        }
    }

    /// Forgets the connection. The next frame reports what that ends.
    fn reset(&mut self) {
        self.confirmed = Snapshot::new(self.format.press_count());
        self.current.copy_from(&self.confirmed);
        self.history.clear();
        self.inputs.begin_control(&self.format);
        (self.clock, self.confirmed_tick, self.has_news, self.frame) = (None, None, false, None);
    }
}

impl fmt::Debug for PredictionClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("PredictionClient");
        fields.field("entities", &self.current.members.len()).finish_non_exhaustive()
    }
}

struct ClientModule<A> {
    access: A,
}

impl<G: 'static, A> Module<G> for ClientModule<A>
where
    A: Fn(&mut G) -> &mut PredictionClient + Copy + Send + 'static,
{
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        packets::add_to(protocol)
    }

    fn start_client(&mut self, game: &mut G, context: &mut ModuleContext<'_, G>) {
        let access = self.access;
        access(game).stats = PredictionStats::default();
        context
            .register_fn::<StatePacket>(move |game, StatePacket(packet), context| {
                access(game).take_packet(packet, context)
            })
            .expect("the module added its messages");
    }

    fn stop_client(&mut self, game: &mut G) {
        (self.access)(game).reset();
    }
}
