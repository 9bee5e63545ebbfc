//! The payloads as plain structs. Positions are in metres, and packed numbers stay packed.

use netcore::city::*;

use super::mirror::mirrors;

/// A vehicle is near enough to be heard.
pub const NC_VEHICLE_SOUND: u8 = 1;
/// It is under full physics, not kinematic.
pub const NC_VEHICLE_PHYSICS: u8 = 2;
/// Its horn is sounding.
pub const NC_VEHICLE_HORN: u8 = 4;
/// It is braking.
pub const NC_VEHICLE_BRAKING: u8 = 8;

/// The driver's seat.
pub const NC_SEAT_DRIVER: u8 = 0;
/// In a request, the first free seat other than the driver's.
pub const NC_SEAT_ANY_PASSENGER: u8 = 255;

/// A refusal gives no reason. Those from 128 up are the game's to define.
pub const NC_REFUSAL_UNSPECIFIED: u8 = 0;
/// The vehicle does not exist.
pub const NC_REFUSAL_NO_SUCH_VEHICLE: u8 = 1;
/// It has no free seat.
pub const NC_REFUSAL_OCCUPIED: u8 = 2;
/// The player is too far from it.
pub const NC_REFUSAL_TOO_FAR: u8 = 3;
/// It is locked.
pub const NC_REFUSAL_LOCKED: u8 = 4;
/// The player is already in a vehicle.
pub const NC_REFUSAL_ALREADY_INSIDE: u8 = 5;
/// The player is not in this vehicle.
pub const NC_REFUSAL_NOT_INSIDE: u8 = 6;
/// It is moving too fast.
pub const NC_REFUSAL_MOVING: u8 = 7;

/// One vehicle at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcVehicleSnapshot {
    /// Which vehicle.
    pub id: u32,
    /// In metres.
    pub position: [f32; 3],
    /// In metres a second, from `nc_pack_half3s`.
    pub velocity: [u16; 3],
    /// From `nc_pack_yaws`.
    pub yaw: u8,
    /// Forwards if positive.
    pub throttle: i8,
    /// To the right if positive.
    pub steering: i8,
    /// `NC_VEHICLE_` switches.
    pub flags: u8,
}

/// Some or all of the vehicles at one tick. It may be lost or overtaken.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTrafficBatch {
    /// When the snapshots were taken.
    pub tick: u32,
    /// The snapshots.
    pub vehicles: *const NcVehicleSnapshot,
    /// Their number.
    pub count: usize,
}

/// A vehicle has appeared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcVehicleSpawn {
    /// Which vehicle.
    pub id: u32,
    /// The game's number for its model.
    pub model: u16,
    /// In metres.
    pub position: [f32; 3],
    /// From `nc_pack_rotations`.
    pub rotation: u32,
}

/// A vehicle or a pedestrian is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcDespawn {
    /// Which one.
    pub id: u32,
}

/// The controls of the vehicle that the sender drives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcVehicleInput {
    /// To the right if positive.
    pub steering: i8,
    /// Forwards if positive.
    pub throttle: i8,
    /// Whether it is pulled.
    pub handbrake: u8,
}

/// A pedestrian has appeared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcPedestrianSpawn {
    /// Which pedestrian.
    pub id: u32,
    /// The game's number for its looks.
    pub skin: u16,
    /// 1 is their own pace.
    pub animation_speed: f32,
    /// In metres.
    pub position: [f32; 3],
    /// From `nc_pack_rotations`.
    pub rotation: u32,
}

/// One pedestrian's pose at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcPedestrianTransform {
    /// Which pedestrian.
    pub id: u32,
    /// In metres.
    pub position: [f32; 3],
    /// From `nc_pack_rotations`.
    pub rotation: u32,
}

/// Some or all of the pedestrians' poses at one tick. It may be lost or overtaken.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPedestrianTransformBatch {
    /// When the poses were taken.
    pub tick: u32,
    /// The poses.
    pub transforms: *const NcPedestrianTransform,
    /// Their number.
    pub count: usize,
}

/// What a pedestrian is doing. The game defines the values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcPedestrianState {
    /// Which pedestrian.
    pub id: u32,
    /// Such as idle, crossing or talking.
    pub action: u8,
    /// Switches that add to the action.
    pub action_flags: u8,
    /// Such as walking or running.
    pub movement: u8,
    /// The animation that plays.
    pub animation: u8,
}

/// Who is in charge of a pedestrian's animation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcPedestrianCustomAnim {
    /// Which pedestrian.
    pub id: u32,
    /// Whether a custom animation plays.
    pub custom_animation: u8,
    /// Whether the game's own animator state is in force.
    pub custom_animator_state: u8,
}

/// A pedestrian has been knocked down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcPedestrianRagdoll {
    /// Which pedestrian.
    pub id: u32,
    /// In metres.
    pub position: [f32; 3],
    /// From `nc_pack_rotations`.
    pub rotation: u32,
    /// Which way it is pushed.
    pub force_direction: [f32; 3],
    /// How hard.
    pub force_multiplier: f32,
    /// The game's number for what hit it.
    pub damage_type: u8,
}

/// All that a late joiner needs to know of one pedestrian.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcLivePedestrian {
    /// Its spawn, with its present pose.
    pub spawn: NcPedestrianSpawn,
    /// Its present state.
    pub state: NcPedestrianState,
}

/// Every live pedestrian, in one part or several.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcPedestrianInitialStateSnapshot {
    /// Whether the snapshot begins with this part.
    pub first: u8,
    /// Whether this part completes it.
    pub last: u8,
    /// Those in this part.
    pub pedestrians: *const NcLivePedestrian,
    /// Their number.
    pub count: usize,
}

/// What one traffic light shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcTrafficLightSnapshot {
    /// Which light.
    pub id: u32,
    /// The game's number for what it shows.
    pub state: u8,
}

/// What several traffic lights show.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTrafficLightBatch {
    /// The lights.
    pub lights: *const NcTrafficLightSnapshot,
    /// Their number.
    pub count: usize,
}

/// Where the sender's camera is and what it sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcCullPoint {
    /// In metres.
    pub position: [f32; 3],
    /// From the world to the camera, column by column.
    pub view: [f32; 16],
    /// From the camera to clip space, column by column.
    pub projection: [f32; 16],
}

/// A player asks to get into or out of a vehicle, or has done so.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcOccupancy {
    /// Which vehicle.
    pub vehicle: u32,
    /// Which player. In a request, the server must check that it is one of the sender's.
    pub player: u32,
}

/// A player may not get into or out of a vehicle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcOccupancyRefusal {
    /// Which vehicle.
    pub vehicle: u32,
    /// Which player.
    pub player: u32,
    /// An `NC_REFUSAL_`.
    pub reason: u8,
}

/// A player asks for one of a vehicle's seats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct NcSeatRequest {
    /// Which vehicle.
    pub vehicle: u32,
    /// Which player.
    pub player: u32,
    /// Which seat, counting from `NC_SEAT_DRIVER`.
    pub seat: u8,
}

mirrors! {
    NcSeatRequest = VehicleSeatRequest { vehicle player seat }
    NcVehicleSnapshot = VehicleSnapshot { id position velocity yaw throttle steering flags }
    NcVehicleSpawn = VehicleSpawn { id model position rotation }
    NcDespawn = VehicleDespawn { id }
    NcDespawn = PedestrianDespawn { id }
    NcVehicleInput = VehicleInput { steering throttle handbrake }
    NcPedestrianSpawn = PedestrianSpawn { id skin animation_speed position rotation }
    NcPedestrianTransform = PedestrianTransform { id position rotation }
    NcPedestrianState = PedestrianState { id action action_flags movement animation }
    NcPedestrianCustomAnim = PedestrianCustomAnim { id custom_animation custom_animator_state }
    NcPedestrianRagdoll = PedestrianRagdoll {
        id position rotation force_direction force_multiplier damage_type
    }
    NcLivePedestrian = LivePedestrian { spawn state }
    NcTrafficLightSnapshot = TrafficLightSnapshot { id state }
    NcCullPoint = CullPoint { position view projection }
    NcOccupancy = VehicleEnterRequest { vehicle player }
    NcOccupancy = VehicleEntered { vehicle player }
    NcOccupancy = VehicleExitRequest { vehicle player }
    NcOccupancy = VehicleExited { vehicle player }
    NcOccupancyRefusal = VehicleEnterRefused { vehicle player reason }
    NcOccupancyRefusal = VehicleExitRefused { vehicle player reason }
}
