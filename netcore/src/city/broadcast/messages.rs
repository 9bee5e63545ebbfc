//! The message types of each kind, which its broadcaster and its receiver both add.

use crate::Protocol;
use crate::city::{
    PedestrianCustomAnim, PedestrianDespawn, PedestrianInitialStateRequest,
    PedestrianInitialStateSnapshot, PedestrianRagdoll, PedestrianSpawn, PedestrianState,
    PedestrianTransformBatch, TrafficBatch, TrafficLightBatch, TrafficLightSnapshot,
    VehicleDespawn, VehicleSpawn,
};
use crate::service::ProtocolError;

/// Why registering a receiver in a module's start hook cannot fail.
pub(super) const ADDED: &str = "the module has added its own messages";

pub(super) fn add_traffic(protocol: &mut Protocol) -> Result<(), ProtocolError> {
    protocol.add::<VehicleSpawn>()?.add::<VehicleDespawn>()?.add::<TrafficBatch>()?;
    Ok(())
}

pub(super) fn add_pedestrians(protocol: &mut Protocol) -> Result<(), ProtocolError> {
    protocol
        .add::<PedestrianSpawn>()?
        .add::<PedestrianDespawn>()?
        .add::<PedestrianTransformBatch>()?
        .add::<PedestrianState>()?
        .add::<PedestrianCustomAnim>()?
        .add::<PedestrianRagdoll>()?
        .add::<PedestrianInitialStateRequest>()?
        .add::<PedestrianInitialStateSnapshot>()?;
    Ok(())
}

pub(super) fn add_lights(protocol: &mut Protocol) -> Result<(), ProtocolError> {
    protocol.add::<TrafficLightSnapshot>()?.add::<TrafficLightBatch>()?;
    Ok(())
}
