use super::batches::{Batches, Parts, Rotation, tick_and_limit};
use super::joiners::Joiners;
use super::{Access, BroadcastError, messages};
use crate::city::roster::Roster;
use crate::city::{TrafficBatch, VehicleDespawn, VehicleId, VehicleSnapshot, VehicleSpawn};
use crate::service::{Module, ProtocolError, SendError};
use crate::wire::{PackedRotation, PackedYaw};
use crate::{Event, Network, Protocol};

/// Sends vehicles to every client, and the live ones to each client that connects.
///
/// It forgets them when the server stops. [`CityBroadcaster`](super::CityBroadcaster) has an example.
#[derive(Clone, Debug, Default)]
pub struct TrafficBroadcaster {
    vehicles: Roster<Vehicle>,
    joiners: Joiners,
    rotation: Rotation,
}

#[derive(Clone, Copy, Debug)]
struct Vehicle {
    spawn: VehicleSpawn,
    /// Its newest heading, which is made a rotation only when someone joins.
    yaw: Option<PackedYaw>,
}

impl TrafficBroadcaster {
    /// The module for the broadcaster that `access` finds in the game's state.
    pub fn module<G: 'static>(access: fn(&mut G) -> &mut Self) -> impl Module<G> {
        TrafficModule(access)
    }

    /// Announces a vehicle.
    pub fn spawn(
        &mut self,
        network: &mut Network,
        spawn: VehicleSpawn,
    ) -> Result<(), BroadcastError> {
        if self.contains(spawn.id) {
            return Err(BroadcastError::AlreadySpawned(spawn.id.0));
        }
        network.broadcast_to_clients(&spawn)?;
        self.vehicles.set(spawn.id.0, Vehicle { spawn, yaw: None });
        Ok(())
    }

    /// Removes a vehicle. Its id may be used again.
    pub fn despawn(&mut self, network: &mut Network, id: VehicleId) -> Result<(), BroadcastError> {
        self.vehicles.get(id.0).ok_or(BroadcastError::NotSpawned(id.0))?;
        network.broadcast_to_clients(&VehicleDespawn { id })?;
        self.vehicles.remove(id.0);
        Ok(())
    }

    /// Sends this tick's snapshots, and more of the initial state to late joiners.
    ///
    /// Call it once a tick, with any of the live vehicles or none; rising ids are fastest. A value
    /// that is not finite fails its own batch, and the other batches still go.
    pub fn broadcast(
        &mut self,
        network: &mut Network,
        vehicles: &[VehicleSnapshot],
    ) -> Result<(), SendError> {
        let mut rotation = self.rotation;
        let batches = self.prepare(network, vehicles)?;
        let outcome = rotation.send(network, batches);
        self.rotation = rotation;
        outcome
    }

    /// Whether this vehicle is live.
    pub fn contains(&self, id: VehicleId) -> bool {
        self.vehicles.get(id.0).is_some()
    }

    /// How many vehicles are live.
    pub fn count(&self) -> usize {
        self.vehicles.len()
    }

    /// Serves the joiners, and returns the tick's batches unsent.
    pub(super) fn prepare<'a>(
        &'a mut self,
        network: &mut Network,
        vehicles: &'a [VehicleSnapshot],
    ) -> Result<impl Batches + use<'a>, SendError> {
        let (tick, limit_bytes) = tick_and_limit::<TrafficBatch>(network)?;
        self.serve_joiners(network);
        let parts = TrafficBatch { tick, vehicles: vehicles.into() }.split(limit_bytes);
        let remember = |batch: TrafficBatch<'_>| {
            for snapshot in batch.vehicles {
                if let Some(vehicle) = self.vehicles.get_mut(snapshot.id.0) {
                    (vehicle.spawn.position, vehicle.yaw) = (snapshot.position, Some(snapshot.yaw));
                }
            }
        };
        Ok(Parts { parts: parts.take(if vehicles.is_empty() { 0 } else { usize::MAX }), remember })
    }

    fn serve_joiners(&mut self, network: &mut Network) {
        self.joiners.serve(network, |network, part| {
            let mut unsent = self.vehicles.iter_from(part.first_id);
            if let Some((_, &Vehicle { spawn, yaw })) = unsent.next() {
                let turned = yaw.map(|yaw| PackedRotation::from_yaw_degrees(yaw.to_degrees()));
                let rotation = turned.unwrap_or(spawn.rotation);
                network.send_to_client(part.client, &VehicleSpawn { rotation, ..spawn })?;
            }
            Ok(unsent.next().map(|(id, _)| id))
        });
    }

    pub(super) fn observe(&mut self, event: &Event<'_>, network: &mut Network) {
        if let Event::ClientConnected(client) = *event {
            self.joiners.add(client);
            self.serve_joiners(network);
        }
    }

    pub(super) fn clear(&mut self) {
        self.vehicles.clear();
        self.joiners.clear();
    }
}

struct TrafficModule<G>(Access<G, TrafficBroadcaster>);

impl<G: 'static> Module<G> for TrafficModule<G> {
    fn add_messages(&self, protocol: &mut Protocol) -> Result<(), ProtocolError> {
        messages::add_traffic(protocol)
    }

    fn stop_server(&mut self, game: &mut G) {
        self.0(game).clear();
    }

    fn event(&mut self, game: &mut G, event: &Event<'_>, network: &mut Network) {
        self.0(game).observe(event, network);
    }
}
