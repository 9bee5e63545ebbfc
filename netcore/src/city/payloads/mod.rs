//! The payloads, with library ids from 8 to 63, on lane 16. `protocol/payloads.md` specifies them.

mod flags;
mod ids;
mod light;
mod occupancy;
mod pedestrian;
mod player;
mod vehicle;

pub use flags::VehicleStateFlags;
pub use ids::{PedestrianId, PlayerId, TrafficLightId, VehicleId};
pub use light::{TrafficLightBatch, TrafficLightSnapshot};
pub use occupancy::{
    RefusalReason, Seat, VehicleEnterRefused, VehicleEnterRequest, VehicleEntered,
    VehicleExitRefused, VehicleExitRequest, VehicleExited, VehicleSeatRequest,
};
pub use pedestrian::{
    LivePedestrian, PedestrianCustomAnim, PedestrianDespawn, PedestrianInitialStateRequest,
    PedestrianInitialStateSnapshot, PedestrianRagdoll, PedestrianSpawn, PedestrianState,
    PedestrianTransform, PedestrianTransformBatch,
};
pub use player::{CullPoint, PlayerReady};
pub use vehicle::{TrafficBatch, VehicleDespawn, VehicleInput, VehicleSnapshot, VehicleSpawn};

/// What the tick in front of a batch takes on the wire.
const TICK_BYTES: usize = 4;
