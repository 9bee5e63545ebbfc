//! The city's prefabs, components and messages. `protocol/city.md` specifies them.

use super::{Chassis, CityError};
use crate::Message;
use crate::character::{Character, WalkInput};
use crate::city::{
    CullPoint, PedestrianId, PedestrianRagdoll, PlayerId, PlayerReady, Seat, TrafficLightId,
    VehicleEnterRefused, VehicleEnterRequest, VehicleExitRefused, VehicleExitRequest, VehicleId,
    VehicleSeatRequest,
};
use crate::replication::{Motion, OwnerLeaves, Prefab, PrefabId, Registry, Replicated};
use crate::service::{Protocol, ProtocolError};
use crate::wire::{Angle16, PackedRotation};

/// The prefab of the city's vehicles. The city takes the prefab ids from 60 to 63.
pub const VEHICLE: PrefabId = PrefabId::new(60);
/// The prefab of the city's pedestrians.
pub const PEDESTRIAN: PrefabId = PrefabId::new(61);
/// The prefab of the city's traffic lights.
pub const TRAFFIC_LIGHT: PrefabId = PrefabId::new(62);
/// The prefab of a player, unless the game's [`Rules`](super::Rules) choose another.
pub const PLAYER: PrefabId = PrefabId::new(63);

#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 24)]
pub(super) struct Vehicle {
    pub(super) id: VehicleId,
    pub(super) model: u16,
}

/// The bits of a vehicle's flags. They change most often, so they are one field, and alone.
#[derive(Replicated, Clone, Copy, Debug, Default)]
#[replicated(library_id = 25)]
pub(super) struct Switches(#[replicated(min = 0, max = 15)] pub(super) u8);

/// A vehicle without it has its controls at rest.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[replicated(library_id = 26)]
pub(super) struct Pedals {
    pub(super) throttle: i8,
    pub(super) steering: i8,
    pub(super) handbrake: bool,
}

#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 27)]
pub(super) struct Driver(pub(super) PlayerId);

/// On a vehicle whose driver's client is the authority: how fast it may follow that one's claims.
#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 29, predicted)]
pub(super) struct Leash {
    #[replicated(predictors_only)]
    pub(super) max_speed_m_s: f32,
    /// How much further than that it may go in the next step, for having been slower of late.
    #[replicated(tolerance = 0.01, predictors_only)]
    pub(super) slack_m: f32,
    /// The latest claim was out of reach.
    #[replicated(predictors_only)]
    pub(super) is_taut: bool,
    /// Counts the server's, so that claims that are on their way cannot undo one.
    #[replicated(predictors_only)]
    pub(super) teleports: u8,
}

#[derive(Replicated, Clone, Copy, Debug, Default)]
#[replicated(library_id = 30, input)]
pub(super) struct DriveInput {
    pub(super) pedals: Pedals,
    pub(super) horn: bool,
}

/// Where the driver's own physics has the vehicle. As an input, it gets the jitter buffer too.
#[derive(Replicated, Clone, Copy, Debug, Default)]
#[replicated(library_id = 31, input)]
pub(super) struct Claim {
    pub(super) is_made: bool,
    pub(super) teleports: u8,
    #[replicated(min = -131_072, max = 131_071, precision = 1.0 / 256.0)]
    pub(super) position: [f32; 3],
    pub(super) yaw: Angle16,
}

#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 32)]
pub(super) struct Pedestrian {
    pub(super) id: PedestrianId,
    pub(super) skin: u16,
    #[replicated(min = -10, max = 10, precision = 0.01)]
    pub(super) animation_speed: f32,
}

/// A pedestrian without it has all of these at zero.
#[derive(Replicated, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[replicated(library_id = 33)]
pub(super) struct Activity {
    pub(super) action: u8,
    pub(super) action_flags: u8,
    pub(super) movement: u8,
    pub(super) animation: u8,
    pub(super) custom_animation: bool,
    pub(super) custom_animator_state: bool,
}

/// What lasts of a ragdoll's impulse, which is an event.
#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 34)]
pub(super) struct Fallen {
    pub(super) rotation: PackedRotation,
    pub(super) damage_type: u8,
}

/// An event, so that it cannot overtake the impulse as the removal of [`Fallen`] can.
#[derive(Message, Clone, Copy, Debug)]
#[message(library_id = 31, lane = 16, to_client)]
pub(super) struct PedestrianStoodUp;

#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 35)]
pub(super) struct Light {
    pub(super) id: TrafficLightId,
    pub(super) state: u8,
}

#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 36)]
pub(super) struct Avatar(pub(super) PlayerId);

#[derive(Replicated, Clone, Copy, Debug)]
#[replicated(library_id = 37)]
pub(super) struct Seated {
    pub(super) vehicle: VehicleId,
    pub(super) seat: Seat,
}

/// The game's registry, with the city's part.
pub(super) fn extend(registry: &Registry) -> Result<Registry, CityError> {
    let mut all = registry.clone();
    all.add::<Vehicle>()?.add::<Switches>()?.add::<Pedals>()?.add::<Driver>()?;
    all.add::<Chassis>()?.add::<Leash>()?.add::<DriveInput>()?.add::<Claim>()?;
    all.add::<Pedestrian>()?.add::<Activity>()?.add::<Fallen>()?.add::<Light>()?;
    all.add::<Avatar>()?.add::<Seated>()?.add::<Character>()?.add::<WalkInput>()?;

    let (mut vehicle, mut player) =
        (Prefab::new(VEHICLE, "vehicle"), Prefab::new(PLAYER, "player"));
    vehicle.owner_leaves = OwnerLeaves::Release;
    (player.repeats_motion, player.priority) = (true, 4.0);
    all.add_prefab(vehicle)?.add_prefab(player)?;
    all.add_prefab(Prefab::new(PEDESTRIAN, "pedestrian"))?;
    all.add_prefab(Prefab::new(TRAFFIC_LIGHT, "traffic light").with_motion(Motion::None))?;
    Ok(all)
}

pub(super) fn add_messages(protocol: &mut Protocol) -> Result<(), ProtocolError> {
    protocol.add::<PlayerReady>()?.add::<CullPoint>()?.add::<PedestrianRagdoll>()?;
    protocol.add::<VehicleEnterRequest>()?.add::<VehicleSeatRequest>()?;
    protocol.add::<VehicleExitRequest>()?.add::<VehicleEnterRefused>()?;
    protocol.add::<VehicleExitRefused>()?.add::<PedestrianStoodUp>().map(drop)
}

pub(super) const ADDED: &str = "the module added its messages";
