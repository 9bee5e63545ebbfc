use super::batches::{Batches, Parts, Rotation, tick_and_limit};
use super::joiners::Joiners;
use super::{Access, BroadcastError, messages};
use crate::city::roster::Roster;
use crate::city::{
    LivePedestrian, PedestrianCustomAnim, PedestrianDespawn, PedestrianId,
    PedestrianInitialStateRequest, PedestrianInitialStateSnapshot, PedestrianRagdoll,
    PedestrianSpawn, PedestrianState, PedestrianTransform, PedestrianTransformBatch,
};
use crate::service::{Module, ModuleContext, ProtocolError, SendError};
use crate::wire::{Record, Records};
use crate::{ClientId, Context, Event, Message, Network, Protocol, Tick};

/// The least time between the starts of two snapshots for one client.
const REQUEST_INTERVAL_SECONDS: u32 = 5;

/// Sends pedestrians to every client, and the live ones to each client that asks.
///
/// A client is sent one snapshot at a time, and starts at most one in five seconds; its further
/// requests become one that waits. The broadcaster forgets everything when the server stops.
#[derive(Clone, Debug, Default)]
pub struct PedestrianBroadcaster {
    pedestrians: Roster<Pedestrian>,
    askers: Vec<Asker>,
    joiners: Joiners,
    rotation: Rotation,
    part: Vec<LivePedestrian>,
}

#[derive(Clone, Copy, Debug)]
struct Pedestrian {
    live: LivePedestrian,
    animation: PedestrianCustomAnim,
}

/// A connected client that has asked for the initial state at least once.
#[derive(Clone, Copy, Debug)]
struct Asker {
    client: ClientId,
    is_waiting: bool,
    answered_at: Option<Tick>,
}

impl PedestrianBroadcaster {
    /// The module for the broadcaster that `access` finds in the game's state.
    pub fn module<G: 'static>(access: fn(&mut G) -> &mut Self) -> impl Module<G> {
        PedestrianModule(access)
    }

    /// Announces a pedestrian, whose state is all zeros and who has no custom animation.
    pub fn spawn(
        &mut self,
        network: &mut Network,
        spawn: PedestrianSpawn,
    ) -> Result<(), BroadcastError> {
        let id = spawn.id;
        if self.contains(id) {
            return Err(BroadcastError::AlreadySpawned(id.0));
        }
        network.broadcast_to_clients(&spawn)?;
        let live = LivePedestrian { spawn, state: PedestrianState { id, ..Default::default() } };
        let animation = PedestrianCustomAnim { id, ..Default::default() };
        self.pedestrians.set(id.0, Pedestrian { live, animation });
        Ok(())
    }

    /// Removes a pedestrian. Its id may be used again.
    pub fn despawn(
        &mut self,
        network: &mut Network,
        id: PedestrianId,
    ) -> Result<(), BroadcastError> {
        self.find(id)?;
        network.broadcast_to_clients(&PedestrianDespawn { id })?;
        self.pedestrians.remove(id.0);
        Ok(())
    }

    /// Sends the state if it has changed.
    pub fn set_state(
        &mut self,
        network: &mut Network,
        state: PedestrianState,
    ) -> Result<(), BroadcastError> {
        send_if_changed(network, &mut self.find(state.id)?.live.state, state)
    }

    /// Sends the switches if they have changed.
    pub fn set_custom_anim(
        &mut self,
        network: &mut Network,
        animation: PedestrianCustomAnim,
    ) -> Result<(), BroadcastError> {
        send_if_changed(network, &mut self.find(animation.id)?.animation, animation)
    }

    /// Knocks a pedestrian down. A late joiner is not told, so put what lasts in the state.
    pub fn ragdoll(
        &mut self,
        network: &mut Network,
        ragdoll: PedestrianRagdoll,
    ) -> Result<(), BroadcastError> {
        self.find(ragdoll.id)?;
        Ok(network.broadcast_to_clients(&ragdoll)?)
    }

    /// Sends this tick's poses, and more of the initial state to those who asked.
    ///
    /// Call it once a tick, with any of the live pedestrians or none; rising ids are fastest. A
    /// value that is not finite fails its own batch, and the other batches still go.
    pub fn broadcast(
        &mut self,
        network: &mut Network,
        transforms: &[PedestrianTransform],
    ) -> Result<(), SendError> {
        let mut rotation = self.rotation;
        let batches = self.prepare(network, transforms)?;
        let outcome = rotation.send(network, batches);
        self.rotation = rotation;
        outcome
    }

    /// Whether this pedestrian is live.
    pub fn contains(&self, id: PedestrianId) -> bool {
        self.pedestrians.get(id.0).is_some()
    }

    /// How many pedestrians are live.
    pub fn count(&self) -> usize {
        self.pedestrians.len()
    }

    /// Serves the joiners, and returns the tick's batches unsent.
    pub(super) fn prepare<'a>(
        &'a mut self,
        network: &mut Network,
        transforms: &'a [PedestrianTransform],
    ) -> Result<impl Batches + use<'a>, SendError> {
        let (tick, limit_bytes) = tick_and_limit::<PedestrianTransformBatch>(network)?;
        self.admit_askers(tick, network.tick_rate().unwrap_or_default().hertz());
        self.serve_joiners(network);
        let whole = PedestrianTransformBatch { tick, transforms: transforms.into() };
        let parts = whole.split(limit_bytes);
        let remember = |batch: PedestrianTransformBatch<'_>| {
            for PedestrianTransform { id, position, rotation } in batch.transforms {
                if let Some(Pedestrian { live, .. }) = self.pedestrians.get_mut(id.0) {
                    (live.spawn.position, live.spawn.rotation) = (position, rotation);
                }
            }
        };
        let most = if transforms.is_empty() { 0 } else { usize::MAX };
        Ok(Parts { parts: parts.take(most), remember })
    }

    fn find(&mut self, id: PedestrianId) -> Result<&mut Pedestrian, BroadcastError> {
        self.pedestrians.get_mut(id.0).ok_or(BroadcastError::NotSpawned(id.0))
    }

    fn admit_askers(&mut self, tick: Tick, hertz: u32) {
        for asker in self.askers.iter_mut().filter(|asker| asker.is_waiting) {
            let interval_ticks = REQUEST_INTERVAL_SECONDS * hertz;
            let is_due = asker.answered_at.is_none_or(|at| tick.since(at) as u32 >= interval_ticks);
            if is_due && !self.joiners.contains(asker.client) {
                (asker.is_waiting, asker.answered_at) = (false, Some(tick));
                self.joiners.add(asker.client);
            }
        }
    }

    fn serve_joiners(&mut self, network: &mut Network) {
        self.joiners.serve(network, |network, part| {
            let capacity = part.capacity(LivePedestrian::SIZE);
            let mut unsent = self.pedestrians.iter_from(part.first_id);
            let mut animation = None;
            self.part.clear();
            // A snapshot has no place for a custom animation, so one that plays follows its part.
            while self.part.len() < capacity
                && animation.is_none()
                && let Some((_, pedestrian)) = unsent.next()
            {
                self.part.push(pedestrian.live);
                animation = Some(pedestrian.animation)
                    .filter(|set| set.custom_animation || set.custom_animator_state);
            }
            let next_id = unsent.next().map(|(id, _)| id);
            let snapshot = PedestrianInitialStateSnapshot {
                first: part.first_id == 0,
                last: next_id.is_none(),
                pedestrians: Records::new(&self.part),
            };
            network.send_to_client(part.client, &snapshot)?;
            if let Some(animation) = animation {
                network.send_to_client(part.client, &animation)?;
            }
            Ok(next_id)
        });
    }

    pub(super) fn note_request(&mut self, context: &Context<'_>) {
        let Some(client) = context.sender().client() else { return };
        match self.askers.binary_search_by_key(&client, |asker| asker.client) {
            Ok(index) => self.askers[index].is_waiting = true,
            Err(index) => {
                self.askers.insert(index, Asker { client, is_waiting: true, answered_at: None });
            }
        }
    }

    pub(super) fn observe(&mut self, event: &Event<'_>) {
        if let Event::ClientDisconnected(client, _) = *event {
            self.askers.retain(|asker| asker.client != client);
        }
    }

    pub(super) fn clear(&mut self) {
        self.pedestrians.clear();
        self.askers.clear();
        self.joiners.clear();
    }
}

fn send_if_changed<T: Message + PartialEq>(
    network: &mut Network,
    known: &mut T,
    value: T,
) -> Result<(), BroadcastError> {
    if *known != value {
        network.broadcast_to_clients(&value)?;
        *known = value;
    }
    Ok(())
}

struct PedestrianModule<G>(Access<G, PedestrianBroadcaster>);

impl<G: 'static> Module<G> for PedestrianModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_pedestrians(protocol)
    }

    fn start_server(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        let access = self.0;
        context
            .register_fn::<PedestrianInitialStateRequest>(move |game, _, context| {
                access(game).note_request(context)
            })
            .expect(messages::ADDED);
    }

    fn stop_server(&mut self, game: &mut G) {
        self.0(game).clear();
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, _: &mut Network) {
        self.0(game).observe(event);
    }
}
