use crate::city::{
    Occupancy, PedestrianCustomAnim, PedestrianId, PedestrianRagdoll, PedestrianState, PlayerId,
    RefusalReason, TrafficLightId, TrafficLightSnapshot, VehicleId,
};

/// Something that a city's display has reached.
///
/// What is already so when something first comes into sight, such as a fall or a seat, is part of
/// how it is shown, and no event of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CityClientEvent {
    /// The client has all that there was in sight when it joined, or asked afresh.
    Complete,

    /// A vehicle has appeared, or come into sight.
    VehicleSpawned {
        /// Which vehicle.
        vehicle: VehicleId,
        /// The game's number for its model.
        model: u16,
    },
    /// A vehicle is gone, or out of sight.
    VehicleDespawned(VehicleId),
    /// A vehicle's horn has begun to sound.
    HornStarted(VehicleId),
    /// It has fallen silent.
    HornStopped(VehicleId),

    /// A pedestrian has appeared, or come into sight.
    PedestrianSpawned {
        /// Which pedestrian.
        pedestrian: PedestrianId,
        /// The game's number for its looks.
        skin: u16,
    },
    /// A pedestrian is gone, or out of sight.
    PedestrianDespawned(PedestrianId),
    /// A pedestrian is doing something else.
    PedestrianChanged(PedestrianState),
    /// Something else is in charge of a pedestrian's animation.
    CustomAnimChanged(PedestrianCustomAnim),
    /// A pedestrian is knocked down. Each impulse comes once.
    Ragdoll(PedestrianRagdoll),
    /// A fallen pedestrian is on its feet again. It never comes before that fall's `Ragdoll`.
    StoodUp(PedestrianId),

    /// A light is new to this client, or shows something else.
    Light(TrafficLightSnapshot),
    /// A light is gone.
    LightRemoved(TrafficLightId),

    /// A player has appeared, or come into sight.
    PlayerSpawned(PlayerId),
    /// That player is this client's own. It follows its `PlayerSpawned`.
    LocalPlayerSpawned(PlayerId),
    /// A player is gone, or out of sight.
    PlayerDespawned(PlayerId),
    /// A player has taken a seat.
    Entered(PlayerId, Occupancy),
    /// A player has left a seat, and walks again.
    Exited(PlayerId, Occupancy),
    /// This client's player may not get in.
    EnterRefused(VehicleId, RefusalReason),
    /// It may not get out.
    ExitRefused(VehicleId, RefusalReason),
}
