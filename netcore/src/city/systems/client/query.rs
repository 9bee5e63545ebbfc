//! What an engine reads from a city.

use super::{CityClient, ShownPedestrian, ShownVehicle};
use crate::city::systems::schema::{Leash, Pedals};
use crate::city::{
    Chassis, Correction, PedestrianId, Player, PlayerId, TrafficLightId, TrafficLightSnapshot,
    VehicleId, VehicleStateFlags,
};
use crate::replication::{EntityId, Pose};

/// Reading. Each list is in rising order of id.
impl CityClient {
    /// The vehicles in sight.
    pub fn vehicles(&self) -> impl Iterator<Item = ShownVehicle> {
        self.cast.vehicles.iter().filter_map(|vehicle| self.place_vehicle(vehicle))
    }

    /// One of them.
    pub fn vehicle(&self, id: VehicleId) -> Option<ShownVehicle> {
        self.place_vehicle(self.cast.vehicles.get(id.0)?)
    }

    /// The pedestrians in sight.
    pub fn pedestrians(&self) -> impl Iterator<Item = ShownPedestrian> {
        self.cast.pedestrians.iter().filter_map(|pedestrian| self.place_pedestrian(pedestrian))
    }

    /// One of them.
    pub fn pedestrian(&self, id: PedestrianId) -> Option<ShownPedestrian> {
        self.place_pedestrian(self.cast.pedestrians.get(id.0)?)
    }

    /// Every traffic light.
    pub fn lights(&self) -> impl Iterator<Item = TrafficLightSnapshot> {
        self.cast.lights.iter()
    }

    /// What one of them shows.
    pub fn light(&self, id: TrafficLightId) -> Option<u8> {
        self.cast.lights.get(id.0).map(|light| light.state)
    }

    /// The players in sight. One whose vehicle has not arrived yet is left out.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.cast.players.iter().filter_map(|player| self.place_player(player))
    }

    /// One of them.
    pub fn player(&self, id: PlayerId) -> Option<Player> {
        self.place_player(self.cast.players.get(id.0)?)
    }

    /// This client's own player.
    pub fn local_player(&self) -> Option<Player> {
        self.player(self.cast.local_player?)
    }

    /// Whether the client has had [`Complete`](super::CityClientEvent::Complete).
    pub fn is_complete(&self) -> bool {
        self.display.is_complete()
    }

    /// What to do about a vehicle that the engine's own physics has at `local`.
    ///
    /// A driver who is the authority is corrected only while it claims more than the speed limit,
    /// and when the server teleports the vehicle.
    pub fn correction(&self, vehicle: VehicleId, local: Pose) -> Option<Correction> {
        let shown = self.vehicle(vehicle)?;
        Some(match self.own.get::<Leash>(shown.entity) {
            Some(leash) if self.owes_teleport(leash) => Correction::Teleport(shown.pose),
            Some(Leash { is_taut: false, .. }) => Correction::None,
            _ => self.config.correction.correct(local, shown.pose),
        })
    }

    /// Where to draw any entity, the game's own too.
    #[inline]
    pub fn pose(&self, entity: EntityId) -> Option<Pose> {
        self.own.pose(&self.display, entity)
    }

    #[inline]
    fn place_vehicle(&self, vehicle: ShownVehicle) -> Option<ShownVehicle> {
        let (entity, pose) = (vehicle.entity, self.pose(vehicle.entity)?);
        let is_own = self.own.controlled() == Some(entity);
        let Some(chassis) = is_own.then(|| self.own.get::<Chassis>(entity)).flatten() else {
            return Some(ShownVehicle {
                pose,
                velocity: self.display.velocity(entity)?,
                ..vehicle
            });
        };
        // A driver hears and sees its own controls at once.
        let pedals @ Pedals { throttle, steering, handbrake } = self.controls.pedals();
        let flags = (vehicle.flags | VehicleStateFlags::SOUND)
            .with(VehicleStateFlags::HORN, self.controls.horn)
            .with(VehicleStateFlags::BRAKING, chassis.is_braking(pedals.into()));
        let velocity = chassis.velocity;
        Some(ShownVehicle { pose, velocity, throttle, steering, handbrake, flags, ..vehicle })
    }

    #[inline]
    fn place_pedestrian(&self, pedestrian: ShownPedestrian) -> Option<ShownPedestrian> {
        Some(ShownPedestrian { pose: self.pose(pedestrian.entity)?, ..pedestrian })
    }

    fn place_player(&self, player: Player) -> Option<Player> {
        Some(Player { pose: self.pose(player.entity)?, ..player })
    }
}
