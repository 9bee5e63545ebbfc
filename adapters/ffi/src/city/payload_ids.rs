//! The payloads as messages. `protocol/payloads.md` specifies them.

use netcore::city::*;

use super::mirror::add;
use super::payloads::*;
use crate::handle::with;
use crate::{NcProtocol, NcStatus};

/// To clients: an `NcTrafficBatch`.
pub const NC_MESSAGE_TRAFFIC_BATCH: u32 = 0x8008;
/// To clients: an `NcVehicleSpawn`.
pub const NC_MESSAGE_VEHICLE_SPAWN: u32 = 0x8009;
/// To clients: an `NcDespawn`.
pub const NC_MESSAGE_VEHICLE_DESPAWN: u32 = 0x800a;
/// To the server: an `NcVehicleInput`.
pub const NC_MESSAGE_VEHICLE_INPUT: u32 = 0x800b;
/// To clients: an `NcPedestrianSpawn`.
pub const NC_MESSAGE_PEDESTRIAN_SPAWN: u32 = 0x800c;
/// To clients: an `NcDespawn`.
pub const NC_MESSAGE_PEDESTRIAN_DESPAWN: u32 = 0x800d;
/// To clients: an `NcPedestrianTransformBatch`.
pub const NC_MESSAGE_PEDESTRIAN_TRANSFORM_BATCH: u32 = 0x800e;
/// To clients: an `NcPedestrianState`.
pub const NC_MESSAGE_PEDESTRIAN_STATE: u32 = 0x800f;
/// To clients: an `NcPedestrianCustomAnim`.
pub const NC_MESSAGE_PEDESTRIAN_CUSTOM_ANIM: u32 = 0x8010;
/// To clients: an `NcPedestrianRagdoll`.
pub const NC_MESSAGE_PEDESTRIAN_RAGDOLL: u32 = 0x8011;
/// To the server: no struct, so its size is 0.
pub const NC_MESSAGE_PEDESTRIAN_INITIAL_STATE_REQUEST: u32 = 0x8012;
/// To clients: an `NcPedestrianInitialStateSnapshot`.
pub const NC_MESSAGE_PEDESTRIAN_INITIAL_STATE_SNAPSHOT: u32 = 0x8013;
/// To clients: an `NcTrafficLightSnapshot`.
pub const NC_MESSAGE_TRAFFIC_LIGHT_SNAPSHOT: u32 = 0x8014;
/// To clients: an `NcTrafficLightBatch`.
pub const NC_MESSAGE_TRAFFIC_LIGHT_BATCH: u32 = 0x8015;
/// To the server: no struct, so its size is 0.
pub const NC_MESSAGE_PLAYER_READY: u32 = 0x8016;
/// To the server: an `NcCullPoint`.
pub const NC_MESSAGE_CULL_POINT: u32 = 0x8017;
/// To the server: an `NcOccupancy`.
pub const NC_MESSAGE_VEHICLE_ENTER_REQUEST: u32 = 0x8018;
/// To clients: an `NcOccupancy`.
pub const NC_MESSAGE_VEHICLE_ENTERED: u32 = 0x8019;
/// To clients: an `NcOccupancyRefusal`.
pub const NC_MESSAGE_VEHICLE_ENTER_REFUSED: u32 = 0x801a;
/// To the server: an `NcOccupancy`.
pub const NC_MESSAGE_VEHICLE_EXIT_REQUEST: u32 = 0x801b;
/// To clients: an `NcOccupancy`.
pub const NC_MESSAGE_VEHICLE_EXITED: u32 = 0x801c;
/// To clients: an `NcOccupancyRefusal`.
pub const NC_MESSAGE_VEHICLE_EXIT_REFUSED: u32 = 0x801d;
/// To the server: an `NcSeatRequest`.
pub const NC_MESSAGE_VEHICLE_SEAT_REQUEST: u32 = 0x801e;

/// Adds one of the city's payloads, by its `NC_MESSAGE_`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_protocol_add_payload(
    protocol: *mut NcProtocol,
    message: u32,
) -> NcStatus {
    with(protocol, |builder| {
        let add = match message {
            NC_MESSAGE_TRAFFIC_BATCH => add::<TrafficBatch, NcTrafficBatch>,
            NC_MESSAGE_VEHICLE_SPAWN => add::<VehicleSpawn, NcVehicleSpawn>,
            NC_MESSAGE_VEHICLE_DESPAWN => add::<VehicleDespawn, NcDespawn>,
            NC_MESSAGE_VEHICLE_INPUT => add::<VehicleInput, NcVehicleInput>,
            NC_MESSAGE_PEDESTRIAN_SPAWN => add::<PedestrianSpawn, NcPedestrianSpawn>,
            NC_MESSAGE_PEDESTRIAN_DESPAWN => add::<PedestrianDespawn, NcDespawn>,
            NC_MESSAGE_PEDESTRIAN_TRANSFORM_BATCH => {
                add::<PedestrianTransformBatch, NcPedestrianTransformBatch>
            }
            NC_MESSAGE_PEDESTRIAN_STATE => add::<PedestrianState, NcPedestrianState>,
            NC_MESSAGE_PEDESTRIAN_CUSTOM_ANIM => {
                add::<PedestrianCustomAnim, NcPedestrianCustomAnim>
            }
            NC_MESSAGE_PEDESTRIAN_RAGDOLL => add::<PedestrianRagdoll, NcPedestrianRagdoll>,
            NC_MESSAGE_PEDESTRIAN_INITIAL_STATE_REQUEST => add::<PedestrianInitialStateRequest, ()>,
            NC_MESSAGE_PEDESTRIAN_INITIAL_STATE_SNAPSHOT => {
                add::<PedestrianInitialStateSnapshot, NcPedestrianInitialStateSnapshot>
            }
            NC_MESSAGE_TRAFFIC_LIGHT_SNAPSHOT => {
                add::<TrafficLightSnapshot, NcTrafficLightSnapshot>
            }
            NC_MESSAGE_TRAFFIC_LIGHT_BATCH => add::<TrafficLightBatch, NcTrafficLightBatch>,
            NC_MESSAGE_PLAYER_READY => add::<PlayerReady, ()>,
            NC_MESSAGE_CULL_POINT => add::<CullPoint, NcCullPoint>,
            NC_MESSAGE_VEHICLE_ENTER_REQUEST => add::<VehicleEnterRequest, NcOccupancy>,
            NC_MESSAGE_VEHICLE_ENTERED => add::<VehicleEntered, NcOccupancy>,
            NC_MESSAGE_VEHICLE_ENTER_REFUSED => add::<VehicleEnterRefused, NcOccupancyRefusal>,
            NC_MESSAGE_VEHICLE_EXIT_REQUEST => add::<VehicleExitRequest, NcOccupancy>,
            NC_MESSAGE_VEHICLE_EXITED => add::<VehicleExited, NcOccupancy>,
            NC_MESSAGE_VEHICLE_EXIT_REFUSED => add::<VehicleExitRefused, NcOccupancyRefusal>,
            NC_MESSAGE_VEHICLE_SEAT_REQUEST => add::<VehicleSeatRequest, NcSeatRequest>,
            _ => {
                return Err(NcStatus::NotFound.because(format_args!("no payload has id {message}")));
            }
        };
        add(&mut builder.definitions)
    })
}
