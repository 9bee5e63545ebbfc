//! A world's frame, as the city's payloads.

use netcore::city::{
    PedestrianId, PedestrianSpawn, PedestrianTransform, TrafficLightId, TrafficLightSnapshot,
    VehicleId, VehicleSnapshot, VehicleStateFlags,
};
use netcore::wire::{Half3, PackedRotation, PackedYaw};
use netcore_city::{Frame, Kind, Row};

#[derive(Default)]
pub(super) struct Crowd {
    pub(super) vehicles: Vec<VehicleSnapshot>,
    pub(super) pedestrians: Vec<PedestrianTransform>,
}

impl Crowd {
    pub(super) fn fill(&mut self, frame: &Frame) {
        self.vehicles.clear();
        self.pedestrians.clear();
        for &Row { id, kind, position, yaw_degrees, speed_m_s, braking, .. } in &frame.rows {
            match kind {
                Kind::Vehicle => {
                    let (east, north) = yaw_degrees.to_radians().sin_cos();
                    self.vehicles.push(VehicleSnapshot {
                        id: VehicleId(id),
                        position,
                        velocity: Half3::new([east * speed_m_s, 0.0, north * speed_m_s]),
                        yaw: PackedYaw::from_degrees(yaw_degrees),
                        flags: VehicleStateFlags::NONE.with(VehicleStateFlags::BRAKING, braking),
                        ..VehicleSnapshot::default()
                    });
                }
                Kind::Pedestrian => self.pedestrians.push(PedestrianTransform {
                    id: PedestrianId(id),
                    position,
                    rotation: PackedRotation::from_yaw_degrees(yaw_degrees),
                }),
            }
        }
    }
}

pub(super) fn pedestrian_spawn(row: &Row) -> PedestrianSpawn {
    PedestrianSpawn {
        id: PedestrianId(row.id),
        skin: row.model.into(),
        animation_speed: 1.0,
        position: row.position,
        rotation: PackedRotation::from_yaw_degrees(row.yaw_degrees),
    }
}

pub(super) fn lights(frame: &Frame) -> impl Iterator<Item = TrafficLightSnapshot> {
    let lights = (0..).map(TrafficLightId).zip(&frame.lights);
    lights.map(|(id, &light)| TrafficLightSnapshot { id, state: light as u8 })
}
