//! Vehicles and pedestrians as a client shows them, and how each is read from its components.

use super::CityClientEvent;
use super::cast::Figure;
use crate::city::systems::schema::{
    Activity, Avatar, Driver, Fallen, Light, Pedals, Pedestrian, Seated, Switches, Vehicle,
};
use crate::city::{
    Occupancy, PedestrianCustomAnim, PedestrianId, PedestrianState, Player, PlayerId,
    TrafficLightId, TrafficLightSnapshot, VehicleId, VehicleStateFlags,
};
use crate::replication::{EntityId, Pose, ReplicationClient};
use crate::wire::PackedRotation;

/// A vehicle, as it is to be drawn and heard now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShownVehicle {
    /// It stays the same, whoever drives.
    pub id: VehicleId,
    /// Its entity, for the game's own components.
    pub entity: EntityId,
    /// The game's number for its model.
    pub model: u16,
    /// Predicted if this client drives it, and interpolated if not.
    pub pose: Pose,
    /// In metres a second.
    pub velocity: [f32; 3],
    /// Forwards if positive. A player's runs from -127 to 127.
    pub throttle: i8,
    /// To the right if positive. A player's runs from -127 to 127.
    pub steering: i8,
    /// Whether its driver pulls the handbrake.
    pub handbrake: bool,
    /// Sound, physics, horn and brakes.
    pub flags: VehicleStateFlags,
    /// The player who drives it.
    pub driver: Option<PlayerId>,
}

/// A pedestrian, as it is to be drawn now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShownPedestrian {
    /// Which pedestrian.
    pub id: PedestrianId,
    /// Its entity, for the game's own components.
    pub entity: EntityId,
    /// The game's number for its looks.
    pub skin: u16,
    /// How fast its animations play; 1 is their own pace.
    pub animation_speed: f32,
    /// Interpolated, and for a short while extrapolated when the stream stops.
    pub pose: Pose,
    /// What it is doing.
    pub state: PedestrianState,
    /// Who is in charge of its animation.
    pub custom_anim: PedestrianCustomAnim,
    /// Set while it is down. After a loss, that may be a little before or after the
    /// [`Ragdoll`](CityClientEvent::Ragdoll) and [`StoodUp`](CityClientEvent::StoodUp) events.
    pub fall: Option<Fall>,
}

/// What lasts of a pedestrian's latest ragdoll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fall {
    /// How it was turned when it was hit.
    pub rotation: PackedRotation,
    /// The game's number for what hit it.
    pub damage_type: u8,
}

impl Figure for ShownVehicle {
    fn read(display: &ReplicationClient, entity: EntityId) -> Option<(u32, Self)> {
        let (Vehicle { id, model }, Switches(bits)) = (display.get(entity)?, display.get(entity)?);
        let Pedals { throttle, steering, handbrake } = display.get(entity).unwrap_or_default();
        let driver = display.get(entity).map(|Driver(player)| player);
        let (flags, pose, velocity) =
            (VehicleStateFlags::from_bits(bits)?, Pose::default(), [0.0; 3]);
        Some((
            id.0,
            Self {
                id,
                entity,
                model,
                pose,
                velocity,
                throttle,
                steering,
                handbrake,
                flags,
                driver,
            },
        ))
    }

    fn spawned(&self, _: &ReplicationClient, events: &mut Vec<CityClientEvent>) {
        events.push(CityClientEvent::VehicleSpawned { vehicle: self.id, model: self.model });
    }

    fn changed(&self, before: &Self, events: &mut Vec<CityClientEvent>) {
        match [before, self].map(|vehicle| vehicle.flags.contains(VehicleStateFlags::HORN)) {
            [false, true] => events.push(CityClientEvent::HornStarted(self.id)),
            [true, false] => events.push(CityClientEvent::HornStopped(self.id)),
            _ => {}
        }
    }

    fn despawned(id: u32) -> CityClientEvent {
        CityClientEvent::VehicleDespawned(VehicleId(id))
    }
}

impl Figure for ShownPedestrian {
    fn read(display: &ReplicationClient, entity: EntityId) -> Option<(u32, Self)> {
        let Pedestrian { id, skin, animation_speed } = display.get(entity)?;
        let Activity {
            action,
            action_flags,
            movement,
            animation,
            custom_animation,
            custom_animator_state,
        } = display.get(entity).unwrap_or_default();
        let shown = Self {
            id,
            entity,
            skin,
            animation_speed,
            pose: Pose::default(),
            state: PedestrianState { id, action, action_flags, movement, animation },
            custom_anim: PedestrianCustomAnim { id, custom_animation, custom_animator_state },
            fall: display
                .get(entity)
                .map(|Fallen { rotation, damage_type }| Fall { rotation, damage_type }),
        };
        Some((id.0, shown))
    }

    fn spawned(&self, _: &ReplicationClient, events: &mut Vec<CityClientEvent>) {
        events.push(CityClientEvent::PedestrianSpawned { pedestrian: self.id, skin: self.skin });
    }

    fn changed(&self, before: &Self, events: &mut Vec<CityClientEvent>) {
        if self.state != before.state {
            events.push(CityClientEvent::PedestrianChanged(self.state));
        }
        if self.custom_anim != before.custom_anim {
            events.push(CityClientEvent::CustomAnimChanged(self.custom_anim));
        }
    }

    fn despawned(id: u32) -> CityClientEvent {
        CityClientEvent::PedestrianDespawned(PedestrianId(id))
    }
}

impl Figure for TrafficLightSnapshot {
    fn read(display: &ReplicationClient, entity: EntityId) -> Option<(u32, Self)> {
        display.get(entity).map(|Light { id, state }| (id.0, Self { id, state }))
    }

    fn spawned(&self, _: &ReplicationClient, events: &mut Vec<CityClientEvent>) {
        events.push(CityClientEvent::Light(*self));
    }

    fn changed(&self, before: &Self, events: &mut Vec<CityClientEvent>) {
        events.extend((self != before).then_some(CityClientEvent::Light(*self)));
    }

    fn despawned(id: u32) -> CityClientEvent {
        CityClientEvent::LightRemoved(TrafficLightId(id))
    }
}

impl Figure for Player {
    fn read(display: &ReplicationClient, entity: EntityId) -> Option<(u32, Self)> {
        let (Avatar(id), client) = (display.get(entity)?, display.owner(entity)?);
        let occupancy =
            display.get(entity).map(|Seated { vehicle, seat }| Occupancy { vehicle, seat });
        Some((id.0, Self { id, entity, client, pose: Pose::default(), occupancy }))
    }

    fn spawned(&self, display: &ReplicationClient, events: &mut Vec<CityClientEvent>) {
        events.push(CityClientEvent::PlayerSpawned(self.id));
        events.extend(
            display.is_owner(self.entity).then_some(CityClientEvent::LocalPlayerSpawned(self.id)),
        );
    }

    fn changed(&self, before: &Self, events: &mut Vec<CityClientEvent>) {
        if self.occupancy != before.occupancy {
            events.extend(before.occupancy.map(|place| CityClientEvent::Exited(self.id, place)));
            events.extend(self.occupancy.map(|place| CityClientEvent::Entered(self.id, place)));
        }
    }

    fn despawned(id: u32) -> CityClientEvent {
        CityClientEvent::PlayerDespawned(PlayerId(id))
    }
}
