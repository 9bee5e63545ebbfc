use super::tracker::Tracker;
use super::{Access, DEFAULT_LIMIT, Handler, messages};
use crate::city::{
    LivePedestrian, PedestrianCustomAnim, PedestrianDespawn, PedestrianId,
    PedestrianInitialStateRequest, PedestrianInitialStateSnapshot, PedestrianRagdoll,
    PedestrianSpawn, PedestrianState, PedestrianTransform, PedestrianTransformBatch,
};
use crate::service::{Module, ModuleContext, ProtocolError, SendError};
use crate::{Network, Protocol, Tick};

/// News of one pedestrian: one spawn, then poses of rising ticks and changes, then one despawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PedestrianUpdate {
    /// It has appeared, or was in the initial state. Its state is all zeros until one follows.
    Spawned(PedestrianSpawn),
    /// Its newest pose.
    Moved(PedestrianTransform),
    /// What it is doing now.
    State(PedestrianState),
    /// Who is in charge of its animation now.
    CustomAnim(PedestrianCustomAnim),
    /// It has been knocked down.
    Ragdoll(PedestrianRagdoll),
    /// It is gone.
    Despawned(PedestrianId),
}

/// Hands a client's game what a [`PedestrianBroadcaster`](super::PedestrianBroadcaster) sends.
///
/// It is silent until the game [asks](Self::request_initial_state). When the client stops it
/// forgets every pedestrian, without a despawn, and is silent again.
#[derive(Clone, Debug)]
pub struct PedestrianReceiver {
    pedestrians: Tracker<PedestrianTransform>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Silent,
    Asked,
    Loading,
    Complete,
}

impl Default for PedestrianReceiver {
    /// With a limit of 65,536 pedestrians.
    fn default() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }
}

impl PedestrianReceiver {
    /// Holds at most this many pedestrians, and as many poses that await their spawn.
    pub fn with_limit(pedestrians: usize) -> Self {
        Self { pedestrians: Tracker::new(pedestrians), stage: Stage::Silent }
    }

    /// The module for the receiver that `access` finds. `handle` gets each update and its tick.
    pub fn module<G: 'static>(
        access: fn(&mut G) -> &mut Self,
        handle: fn(&mut G, Tick, PedestrianUpdate),
    ) -> impl Module<G> {
        ReceiverModule(access, handle)
    }

    /// Asks for every live pedestrian, once the game is ready for them. It may still be connecting.
    ///
    /// Asking again starts afresh, as after reloading a level: each pedestrian is spawned anew.
    pub fn request_initial_state(&mut self, network: &mut Network) -> Result<(), SendError> {
        network.send_to_server(&PedestrianInitialStateRequest)?;
        self.restart(Stage::Asked);
        Ok(())
    }

    /// Whether all of the initial state has arrived.
    pub fn is_complete(&self) -> bool {
        self.stage == Stage::Complete
    }

    /// Whether this pedestrian is live.
    pub fn contains(&self, id: PedestrianId) -> bool {
        self.pedestrians.is_live(id.0)
    }

    /// How many pedestrians are live.
    pub fn count(&self) -> usize {
        self.pedestrians.count()
    }

    /// How many spawns were ignored because of the limit.
    pub fn refused(&self) -> u64 {
        self.pedestrians.refused()
    }

    fn restart(&mut self, stage: Stage) {
        self.pedestrians.clear();
        self.stage = stage;
    }

    fn note_part(&mut self, part: &PedestrianInitialStateSnapshot<'_>) {
        if part.first && self.stage == Stage::Asked {
            self.stage = Stage::Loading;
        }
        if part.last && self.stage == Stage::Loading {
            self.stage = Stage::Complete;
        }
    }
}

struct ReceiverModule<G>(Access<G, PedestrianReceiver>, Handler<G, PedestrianUpdate>);

impl<G> Clone for ReceiverModule<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for ReceiverModule<G> {}

impl<G: 'static> ReceiverModule<G> {
    fn register(self, context: &mut ModuleContext<'_, G>) -> Result<(), ProtocolError> {
        let Self(access, handle) = self;
        context.register_fn::<PedestrianSpawn>(move |game, spawn, context| {
            self.spawn(game, context.message_tick(), spawn);
        })?;
        context.register_fn::<PedestrianInitialStateSnapshot>(move |game, part, context| {
            let tick = context.message_tick();
            for LivePedestrian { spawn, state } in part.pedestrians {
                if state.id == spawn.id && self.spawn(game, tick, spawn) {
                    handle(game, tick, PedestrianUpdate::State(state));
                }
            }
            access(game).note_part(&part);
        })?;
        context.register_fn::<PedestrianDespawn>(move |game, despawn, context| {
            if access(game).pedestrians.despawn(despawn.id.0, context.message_tick()) {
                handle(game, context.message_tick(), PedestrianUpdate::Despawned(despawn.id));
            }
        })?;
        context.register_fn::<PedestrianTransformBatch>(move |game, batch, context| {
            if access(game).stage == Stage::Silent {
                return;
            }
            access(game).pedestrians.expire(context);
            for transform in batch.transforms {
                if access(game).pedestrians.accept(transform.id.0, batch.tick, transform) {
                    handle(game, batch.tick, PedestrianUpdate::Moved(transform));
                }
            }
        })?;
        context.register_fn::<PedestrianState>(move |game, state, context| {
            self.change(game, context.message_tick(), state.id, PedestrianUpdate::State(state));
        })?;
        context.register_fn::<PedestrianCustomAnim>(move |game, set, context| {
            self.change(game, context.message_tick(), set.id, PedestrianUpdate::CustomAnim(set));
        })?;
        context.register_fn::<PedestrianRagdoll>(move |game, hit, context| {
            self.change(game, context.message_tick(), hit.id, PedestrianUpdate::Ragdoll(hit));
        })?;
        Ok(())
    }

    /// Returns whether the pedestrian is new to the game.
    fn spawn(self, game: &mut G, tick: Tick, spawn: PedestrianSpawn) -> bool {
        let Self(access, handle) = self;
        if access(game).stage == Stage::Silent {
            return false;
        }
        let Some(birth) = access(game).pedestrians.spawn(spawn.id.0, tick) else { return false };
        handle(game, tick, PedestrianUpdate::Spawned(spawn));
        if let Some((tick, transform)) = birth.early_pose {
            handle(game, tick, PedestrianUpdate::Moved(transform));
        }
        true
    }

    /// A change to a pedestrian that is not known yet is part of the initial state still to come.
    fn change(self, game: &mut G, tick: Tick, id: PedestrianId, update: PedestrianUpdate) {
        if self.0(game).contains(id) {
            self.1(game, tick, update);
        }
    }
}

impl<G: 'static> Module<G> for ReceiverModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_pedestrians(protocol)
    }

    fn start_client(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        self.register(context).expect(messages::ADDED);
    }

    fn stop_client(&mut self, game: &mut G) {
        self.0(game).restart(Stage::Silent);
    }
}
