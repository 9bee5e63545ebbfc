use super::tracker::Tracker;
use super::{Access, DEFAULT_LIMIT, Handler, messages};
use crate::city::{TrafficBatch, VehicleDespawn, VehicleId, VehicleSnapshot, VehicleSpawn};
use crate::service::{Module, ModuleContext, ProtocolError};
use crate::{Protocol, Tick};

/// News of one vehicle: one spawn, then snapshots of rising ticks, then one despawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum VehicleUpdate {
    /// It has appeared, or was there when this client joined.
    Spawned(VehicleSpawn),
    /// Its newest snapshot.
    Moved(VehicleSnapshot),
    /// It is gone.
    Despawned(VehicleId),
}

/// Hands a client's game what a [`TrafficBroadcaster`](super::TrafficBroadcaster) sends, in order.
///
/// When the client stops it forgets every vehicle, without a despawn.
#[derive(Clone, Debug)]
pub struct TrafficReceiver {
    vehicles: Tracker<VehicleSnapshot>,
}

impl Default for TrafficReceiver {
    /// With a limit of 65,536 vehicles.
    fn default() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }
}

impl TrafficReceiver {
    /// Holds at most this many vehicles, and as many snapshots that await their spawn.
    pub fn with_limit(vehicles: usize) -> Self {
        Self { vehicles: Tracker::new(vehicles) }
    }

    /// The module for the receiver that `access` finds. `handle` gets each update and its tick.
    pub fn module<G: 'static>(
        access: fn(&mut G) -> &mut Self,
        handle: fn(&mut G, Tick, VehicleUpdate),
    ) -> impl Module<G> {
        ReceiverModule(access, handle)
    }

    /// Whether this vehicle is live.
    pub fn contains(&self, id: VehicleId) -> bool {
        self.vehicles.is_live(id.0)
    }

    /// How many vehicles are live.
    pub fn count(&self) -> usize {
        self.vehicles.count()
    }

    /// How many spawns were ignored because of the limit.
    pub fn refused(&self) -> u64 {
        self.vehicles.refused()
    }
}

struct ReceiverModule<G>(Access<G, TrafficReceiver>, Handler<G, VehicleUpdate>);

impl<G: 'static> ReceiverModule<G> {
    fn register(&self, context: &mut ModuleContext<'_, G>) -> Result<(), ProtocolError> {
        let Self(access, handle) = *self;
        context.register_fn::<VehicleSpawn>(move |game, spawn, context| {
            let tick = context.message_tick();
            let Some(birth) = access(game).vehicles.spawn(spawn.id.0, tick) else { return };
            handle(game, tick, VehicleUpdate::Spawned(spawn));
            if let Some((tick, snapshot)) = birth.early_pose {
                handle(game, tick, VehicleUpdate::Moved(snapshot));
            }
        })?;
        context.register_fn::<VehicleDespawn>(move |game, VehicleDespawn { id }, context| {
            if access(game).vehicles.despawn(id.0, context.message_tick()) {
                handle(game, context.message_tick(), VehicleUpdate::Despawned(id));
            }
        })?;
        context.register_fn::<TrafficBatch>(move |game, batch, context| {
            access(game).vehicles.expire(context);
            for snapshot in batch.vehicles {
                if access(game).vehicles.accept(snapshot.id.0, batch.tick, snapshot) {
                    handle(game, batch.tick, VehicleUpdate::Moved(snapshot));
                }
            }
        })?;
        Ok(())
    }
}

impl<G: 'static> Module<G> for ReceiverModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_traffic(protocol)
    }

    fn start_client(&mut self, _: &mut G, context: &mut ModuleContext<'_, G>) {
        self.register(context).expect(messages::ADDED);
    }

    fn stop_client(&mut self, game: &mut G) {
        self.0(game).vehicles.clear();
    }
}
