//! Fire-and-forget effects, which each client plays at most once.

mod message;
mod pool;

use std::collections::VecDeque;

pub use message::{Effect, EffectFired, Place};
use pool::Slots;
pub use pool::{Playing, Pool};

use crate::prediction::Step;
use crate::replication::{EntityId, ReplicationClient, ReplicationError, ReplicationServer};
use crate::service::{ClientId, Module, ModuleContext, Network, Protocol, ProtocolError};
use crate::time::{Instant, Tick};

/// The cap of each queue.
const MAX_QUEUED: usize = 1024;
/// Longer than the server's copy of an effect takes to come, on any link that is fit to play on.
const MEMORY_S: f32 = 2.0;

/// Sends a server's effects, and plays a client's. A host needs only one.
///
/// An effect is known by its source, kind and key. A client that fires one in a step plays it at
/// once, and then ignores it for two seconds, both in replays and from the server. Any other plays
/// when the display reaches its tick, unless it is lost on the way.
#[derive(Debug)]
pub struct Effects {
    pools: Vec<Slots>,
    outbox: Vec<EffectFired>,
    recipients: Vec<ClientId>,
    /// Each with the tick that the display must reach, unless it was predicted.
    waiting: Vec<(Option<Tick>, EffectFired)>,
    /// What this client's steps have fired, oldest first, each with the tick at which it is forgotten.
    predicted: VecDeque<(Tick, Identity)>,
    stats: EffectStats,
}

type Identity = (EntityId, u8, u16);

/// What has become of a client's effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectStats {
    /// Those that began to play.
    pub started: u64,
    /// Those of them that lost their slot before their time.
    pub cut_short: u64,
    /// Those that had no pool, or found 1,024 waiting.
    pub dropped: u64,
}

impl Effects {
    /// With a pool for each kind of effect, of which there are at most 256.
    pub fn new(pools: &[Pool]) -> Result<Self, ReplicationError> {
        if pools.len() > 256 || pools.iter().any(|pool| pool.slots == 0) {
            return Err(ReplicationError::Invalid("there are at most 256 pools, each with a slot"));
        }
        Ok(Self {
            pools: pools.iter().map(Slots::new).collect(),
            outbox: Vec::with_capacity(MAX_QUEUED),
            recipients: Vec::new(),
            waiting: Vec::with_capacity(MAX_QUEUED),
            predicted: VecDeque::with_capacity(MAX_QUEUED),
            stats: EffectStats::default(),
        })
    }

    /// The module that joins it to a service, on either side. `access` finds it in the game's state.
    pub fn module<G: 'static>(&self, access: fn(&mut G) -> &mut Self) -> impl Module<G> + use<G> {
        EffectsModule { access }
    }

    /// Fires an effect from a step, on either side, in a replay or not.
    ///
    /// Take `key` from predicted state, such as [`Abilities::uses`](super::Abilities::uses). The
    /// source must have one id on both sides, so for a projectile give its shooter.
    pub fn fire(
        &mut self,
        step: &mut Step<'_>,
        source: EntityId,
        key: u16,
        effect: Effect,
    ) -> Result<(), ReplicationError> {
        if step.server().is_some() {
            return self.announce(source, key, effect);
        }
        let (fired, tick) = (self.check(source, key, effect)?, step.tick());
        self.forget(tick);
        if !self.was_predicted(&fired) {
            if self.predicted.len() == MAX_QUEUED {
                self.predicted.pop_front();
            }
            self.predicted.push_back((tick + (MEMORY_S / step.seconds()) as u32, identity(&fired)));
            self.enqueue(None, fired);
        }
        Ok(())
    }

    /// Fires an effect on the server, outside a step. It fails while 1,024 wait to be sent.
    pub fn announce(
        &mut self,
        source: EntityId,
        key: u16,
        effect: Effect,
    ) -> Result<(), ReplicationError> {
        let fired = self.check(source, key, effect)?;
        if self.outbox.len() == MAX_QUEUED {
            return Err(ReplicationError::Full("1024 effects wait to be sent"));
        }
        self.outbox.push(fired);
        Ok(())
    }

    /// Sends each effect to the clients that have its source. Call it in each tick, before the
    /// [`ReplicationServer`]'s `send`.
    pub fn send(&mut self, network: &mut Network, world: &ReplicationServer) {
        self.recipients.clear();
        self.recipients.extend(network.clients());
        for fired in self.outbox.drain(..) {
            for &client in self.recipients.iter().filter(|&&each| world.sees(each, fired.source)) {
                // One that finds no room is as one that is lost.
                network.send_to_client(client, &fired).ok();
            }
        }
    }

    /// Starts the effects that are due, and ends those that are over. Call it once a frame, after
    /// the steps and the display's update.
    pub fn update(&mut self, now: Instant, display: &ReplicationClient) {
        self.pools.iter_mut().for_each(|pool| pool.age(now));
        let shown = display.display_time().map(|time| time.tick());
        let is_due = |due: Tick| shown.is_some_and(|shown| !due.is_after(shown));
        for (_, fired) in self.waiting.extract_if(.., |(due, _)| due.is_none_or(is_due)) {
            let pool = &mut self.pools[usize::from(fired.effect.kind)];
            self.stats.started += 1;
            self.stats.cut_short += u64::from(pool.start(now, &fired));
        }
    }

    /// The effects to show in this frame.
    pub fn playing(&self) -> impl Iterator<Item = Playing> {
        self.pools.iter().flat_map(Slots::playing)
    }

    /// What has become of this client's effects.
    pub fn stats(&self) -> EffectStats {
        self.stats
    }

    fn check(
        &self,
        source: EntityId,
        key: u16,
        effect: Effect,
    ) -> Result<EffectFired, ReplicationError> {
        let broken_rule = if usize::from(effect.kind) >= self.pools.len() {
            "an effect's kind needs a pool"
        } else if !effect.is_finite() {
            "an effect's place must be finite"
        } else if source.is_local() {
            "an effect's source cannot be a predicted spawn"
        } else {
            return Ok(EffectFired { source, key, effect });
        };
        Err(ReplicationError::Invalid(broken_rule))
    }

    fn receive(&mut self, tick: Tick, fired: EffectFired) {
        self.forget(tick);
        if !self.was_predicted(&fired) {
            self.enqueue(Some(tick), fired);
        }
    }

    fn enqueue(&mut self, due: Option<Tick>, fired: EffectFired) {
        if self.waiting.len() < MAX_QUEUED && usize::from(fired.effect.kind) < self.pools.len() {
            self.waiting.push((due, fired));
        } else {
            self.stats.dropped += 1;
        }
    }

    fn was_predicted(&self, fired: &EffectFired) -> bool {
        self.predicted.iter().any(|&(_, known)| known == identity(fired))
    }

    fn forget(&mut self, now: Tick) {
        while self.predicted.pop_front_if(|(until, _)| now.is_after(*until)).is_some() {}
    }
}

fn identity(fired: &EffectFired) -> Identity {
    (fired.source, fired.effect.kind, fired.key)
}

struct EffectsModule<G> {
    access: fn(&mut G) -> &mut Effects,
}

impl<G: 'static> Module<G> for EffectsModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        protocol.add::<EffectFired>().map(drop)
    }

    fn stop_server(&mut self, game: &mut G) {
        (self.access)(game).outbox.clear();
    }

    fn start_client(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        let access = self.access;
        context
            .register_fn::<EffectFired>(move |game, fired, context| {
                access(game).receive(context.message_tick(), fired)
            })
            .expect("the module added its message");
    }

    fn stop_client(&mut self, game: &mut G) {
        let effects = (self.access)(game);
        effects.waiting.clear();
        effects.predicted.clear();
        effects.pools.iter_mut().for_each(Slots::clear);
    }
}
