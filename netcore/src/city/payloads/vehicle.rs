use super::{TICK_BYTES, VehicleId, VehicleStateFlags};
use crate::wire::{Half3, PackedRotation, PackedYaw, Record, Records};
use crate::{Message, Tick, Wire};

/// One vehicle at one tick, in 26 bytes. It travels in a [`TrafficBatch`].
#[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct VehicleSnapshot {
    /// Which vehicle.
    pub id: VehicleId,
    /// In metres.
    pub position: [f32; 3],
    /// In metres a second.
    pub velocity: Half3,
    /// Its heading.
    pub yaw: PackedYaw,
    /// Forwards if positive, on a scale that the game chooses.
    pub throttle: i8,
    /// To the right if positive, on a scale that the game chooses.
    pub steering: i8,
    /// Sound, physics, horn and brakes.
    pub flags: VehicleStateFlags,
}

/// Some or all of the vehicles at one tick.
///
/// It may be lost or overtaken. The parts of a tick arrive in any order, so a receiver compares
/// ticks for each vehicle, not for the batch.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq)]
#[message(library_id = 8, delivery = unreliable, lane = 16, to_client)]
pub struct TrafficBatch<'a> {
    /// When the snapshots were taken.
    pub tick: Tick,
    /// The snapshots.
    pub vehicles: Records<'a, VehicleSnapshot>,
}

impl TrafficBatch<'_> {
    /// Cuts it into batches that stand alone and each encode to at most `max_bytes`, as
    /// [`Records::split`] does.
    pub fn split(self, max_bytes: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        let parts = self.vehicles.split(max_bytes.saturating_sub(TICK_BYTES));
        parts.map(move |vehicles| Self { vehicles, ..self })
    }
}

/// A vehicle has appeared.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq)]
#[message(library_id = 9, lane = 16, to_client)]
#[repr(C)]
pub struct VehicleSpawn {
    /// Which vehicle.
    pub id: VehicleId,
    /// The game's number for its model.
    pub model: u16,
    /// In metres.
    pub position: [f32; 3],
    /// How it is turned.
    pub rotation: PackedRotation,
}

/// A vehicle is gone.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 10, lane = 16, to_client)]
#[repr(C)]
pub struct VehicleDespawn {
    /// Which vehicle.
    pub id: VehicleId,
}

/// The controls of the vehicle that the sender drives.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 11, lane = 16, to_server)]
#[repr(C)]
pub struct VehicleInput {
    /// As [`VehicleSnapshot::steering`].
    pub steering: i8,
    /// As [`VehicleSnapshot::throttle`].
    pub throttle: i8,
    /// Whether the handbrake is pulled.
    pub handbrake: bool,
}
