//! The test game's side of the server: a crowd that goes straight on, and rules that tests can set.

use netcore::ClientId;
use netcore::character::Contact;
use netcore::city::*;
use netcore::replication::{EntityId, Pose, PrefabId, ReplicationServer};
use netcore::wire::{Half3, PackedRotation};

pub(crate) const TICK_S: f32 = 0.05;

#[derive(Default)]
pub(crate) struct Engine {
    pub traffic: Vec<VehicleSnapshot>,
    pub walkers: Vec<PedestrianTransform>,
    /// Of all the walkers, northwards.
    pub walking_m_s: f32,
    pub lights: Vec<TrafficLightSnapshot>,
}

impl Engine {
    pub(crate) fn advance(&mut self, city: &mut CityServer) -> Result<(), CityError> {
        for car in &mut self.traffic {
            let velocity = car.velocity.to_array();
            (0..3).for_each(|axis| car.position[axis] += velocity[axis] * TICK_S);
        }
        self.walkers.iter_mut().for_each(|walker| walker.position[2] += self.walking_m_s * TICK_S);
        let traffic = city.set_traffic(&self.traffic, model_of);
        traffic
            .and(city.set_pedestrians(&self.walkers))
            .and(city.set_lights(self.lights.iter().copied()))
    }

    pub(crate) fn add_walker(&mut self, city: &mut CityServer, position: [f32; 3]) -> PedestrianId {
        let rotation = PackedRotation::from_yaw_degrees(90.0);
        let id = city.spawn_pedestrian(3, 1.25, position, rotation).unwrap();
        self.walkers.push(PedestrianTransform { id, position, rotation });
        id
    }
}

pub(crate) fn model_of(vehicle: VehicleId) -> u16 {
    100 + vehicle.0 as u16
}

/// A vehicle that heads north.
pub(crate) fn car(id: VehicleId, position: [f32; 3], speed_m_s: f32) -> VehicleSnapshot {
    let (velocity, flags) = (Half3::new([0.0, 0.0, speed_m_s]), VehicleStateFlags::SOUND);
    VehicleSnapshot { id, position, velocity, flags, ..Default::default() }
}

pub(crate) fn hit(id: PedestrianId, damage_type: u8) -> PedestrianRagdoll {
    PedestrianRagdoll {
        id,
        position: [1.0, 1.5, 2.0],
        rotation: PackedRotation::from_yaw_degrees(45.0),
        force_direction: [0.0, 0.5, 1.0],
        force_multiplier: 300.0,
        damage_type,
    }
}

/// What is not set is as on [`FlatGround`].
#[derive(Clone, Default)]
pub(crate) struct Law {
    pub spawns_nobody: bool,
    pub player_prefab: Option<PrefabId>,
    pub seat_count: Option<u8>,
    pub entry_refusal: Option<RefusalReason>,
    pub exit: Option<Result<[f32; 3], RefusalReason>>,
    /// Makes drivers the authority, up to this speed.
    pub limit_m_s: Option<f32>,
    pub wall_north_m: Option<f32>,
    /// The physics gives NaN for these.
    pub broken_character: Option<EntityId>,
    pub broken_vehicle: Option<VehicleId>,
}

impl Physics for Law {
    fn slide(&mut self, character: EntityId, from: [f32; 3], motion: [f32; 3]) -> Contact {
        let mut contact = FlatGround.slide(character, from, motion);
        contact.position[2] = contact.position[2].min(self.wall_north_m.unwrap_or(f32::MAX));
        if self.broken_character == Some(character) {
            contact.position[0] = f32::NAN;
        }
        contact
    }

    fn drive(&mut self, chassis: &mut Chassis, input: VehicleInput, seconds: f32) {
        FlatGround.drive(chassis, input, seconds);
        if self.broken_vehicle == Some(chassis.vehicle) {
            chassis.velocity[0] = f32::NAN;
        }
    }
}

impl Rules for Law {
    fn spawn_player(
        &mut self,
        world: &mut ReplicationServer,
        _: ClientId,
        _: &mut Pose,
    ) -> Option<EntityId> {
        (!self.spawns_nobody).then(|| world.spawn(self.player_prefab.unwrap_or(PLAYER)).unwrap())
    }

    fn seat_count(&mut self, model: u16) -> u8 {
        self.seat_count.unwrap_or(FlatGround.seat_count(model))
    }

    fn may_enter(&mut self, _: &Player, _: VehicleId, _: Seat) -> Result<(), RefusalReason> {
        self.entry_refusal.map_or(Ok(()), Err)
    }

    fn authority(&mut self, _: &Player, _: VehicleId) -> DrivingAuthority {
        let driver = self.limit_m_s.map(|max_speed_m_s| DrivingAuthority::Driver { max_speed_m_s });
        driver.unwrap_or(DrivingAuthority::Server)
    }

    fn exit_position(&mut self, player: &Player) -> Result<[f32; 3], RefusalReason> {
        self.exit.unwrap_or(FlatGround.exit_position(player))
    }
}
